//! The losses of one row, besides the model's own.

use crate::formula::{Formula, Jet, LONGEST_FORMULA, Names};
use crate::optim::sign;
use crate::settings::Form;
use crate::{Error, Result};

/// A typed loss is in the prediction p, the target y, the residual r = p − y and the margin m = y · p.
const VARIABLES: [&str; 4] = ["p", "y", "r", "m"];

pub enum RowLoss {
    /// Least squares, or the log loss.
    Usual,
    Hinge,
    /// With the residual beyond which it grows in a straight line.
    Huber(f64),
    Absolute,
    Typed(Formula),
}

impl RowLoss {
    pub fn read(form: &mut Form) -> Result<Self> {
        let help =
            "hinge, huber, absolute, or a formula in the prediction p, the target y, r = p − y and m = y p.";
        let text = form.field("rowLoss", "Row loss", help).text(LONGEST_FORMULA, "")?;
        let delta = form
            .field("huberDelta", "Huber's δ", "The residual beyond which the loss grows in a straight line.")
            .when(text == "huber")
            .log_slider(0.05, 20.0)
            .number(1e-30..=1e30, 1.0)?;
        Ok(match text.as_str() {
            "" => Self::Usual,
            "hinge" => Self::Hinge,
            "huber" => Self::Huber(delta),
            "absolute" => Self::Absolute,
            _ => Self::Typed(Formula::parse_with(&text, &Names::of(&VARIABLES)).map_err(|mistake| {
                Error::refused(format!(
                    "{} is not hinge, huber or absolute, and as a formula it {}",
                    form.path("rowLoss"),
                    mistake.describe(&text)
                ))
            })?),
        })
    }

    /// Whether it is a loss of classes, if it says so itself.
    pub fn has_classes(&self) -> Option<bool> {
        match self {
            Self::Usual => None,
            Self::Typed(formula) => formula.uses(3).then_some(true),
            _ => Some(matches!(self, Self::Hinge)),
        }
    }

    pub fn has_kinks(&self) -> bool {
        matches!(self, Self::Hinge | Self::Absolute)
            || matches!(self, Self::Typed(formula) if formula.has_kinks())
    }

    /// The loss, and its first two derivatives in the prediction `p`. Of two classes, `y` is −1 or 1.
    pub fn at(&self, p: f64, y: f64) -> [f64; 3] {
        let r = p - y;
        match self {
            Self::Hinge => [(1.0 - y * p).max(0.0), if y * p < 1.0 { -y } else { 0.0 }, 0.0],
            Self::Absolute => [r.abs(), sign(r), 0.0],
            Self::Huber(delta) if r.abs() > *delta => [delta * (r.abs() - delta / 2.0), delta * sign(r), 0.0],
            Self::Usual | Self::Huber(_) => [0.5 * r * r, r, 1.0],
            Self::Typed(formula) => {
                let variables = [(p, 1.0), (y, 0.0), (r, 1.0), (y * p, y)];
                let jet = formula.compose(
                    &variables.map(|(value, slope)| Jet { gradient: [slope, 0.0], ..Jet::constant(value) }),
                );
                [jet.value, jet.gradient[0], jet.hessian[0][0]]
            }
        }
    }
}

/// The class with the highest score. A tie goes to the first.
pub fn best_class(scores: &[f64]) -> usize {
    (0..scores.len()).fold(0, |best, next| if scores[next] > scores[best] { next } else { best })
}

/// A score for each class, from a model's outputs. A single output is the second class's, against the first's 0.
pub fn class_scores(outputs: &[f64]) -> Vec<f64> {
    if let [odds] = *outputs { vec![0.0, odds] } else { outputs.to_vec() }
}

/// The hinge loss of several classes (Weston and Watkins 1999), and whether the class is missed. It fills in `slopes`.
pub fn hinge_of_several(outputs: &[f64], class: usize, slopes: &mut [f64]) -> (f64, bool) {
    let shortfall =
        |other: usize| if other == class { 0.0 } else { (1.0 + outputs[other] - outputs[class]).max(0.0) };
    (0..outputs.len()).for_each(|other| slopes[other] = f64::from(shortfall(other) > 0.0));
    slopes[class] = -slopes.iter().sum::<f64>();
    ((0..outputs.len()).map(shortfall).sum(), best_class(outputs) != class)
}
