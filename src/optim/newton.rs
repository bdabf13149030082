//! Newton's method, with backtracking.
//!
//! The plain method heads for any stationary point, a saddle or a peak included. This one takes each
//! eigenvalue of the Hessian by its magnitude, so that it always heads downhill (Greenstadt 1967).

use super::backtracking::Armijo;
use super::eigen::scaled_eigenpairs;
use super::vector::{add_scaled, dot, is_finite};
use super::whole_search::{Iteration, SearchMethod};
use super::wolfe::SUFFICIENT_DECREASE;
use super::{Family, Kind, Needs, Status, Term};
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "newton",
    label: "Newton",
    help: "Fits a quadratic with the second derivatives, and goes to its bottom.",
    family: Family::Searched,
    needs: Needs { hessian: true, ..Needs::SMOOTH },
    new: |size| Newton { direction: vec![0.0; size.dimension], ..Newton::default() }.into_rule(),
};

/// An objective offers its Hessian up to this many parameters. A step takes time as their cube.
pub const MOST_NEWTON_PARAMS: usize = 256;
/// An eigenvalue under this share of the largest may be rounding, and is raised to it.
const LEAST_CURVATURE: f64 = 1e-13;
/// A point is a saddle or a peak if an eigenvalue is negative by this share of the largest. That stands well
/// clear of the error of a Hessian that is made by differences.
const CLEARLY_NEGATIVE: f64 = 1e-6;
const HALVING: Armijo = Armijo { shrink: 0.5, sufficient: SUFFICIENT_DECREASE };

#[derive(Clone, Default)]
struct Newton {
    has_safeguards: bool,
    direction: Vec<f64>,
    step: f64,
}

/// The direction to the bottom of the quadratic model, and one of negative curvature if there is any.
fn directions(hessian: Vec<f64>, gradient: &[f64]) -> (Vec<f64>, Option<Vec<f64>>) {
    let n = gradient.len();
    let pairs = scaled_eigenpairs(hessian, n);
    let largest = pairs.iter().fold(0.0, |most, (value, _)| value.abs().max(most));
    let floor = if largest > 0.0 { LEAST_CURVATURE * largest } else { 1.0 };
    let (mut direction, mut escape) = (vec![0.0; n], None);
    for (value, vector) in pairs {
        let slope = dot(&vector, gradient);
        add_scaled(&mut direction, -slope / value.abs().max(floor), &vector);
        if value < -CLEARLY_NEGATIVE * largest {
            escape = Some(vector.iter().map(|&part| if slope > 0.0 { -part } else { part }).collect());
        }
    }
    (direction, escape)
}

impl Newton {
    /// The step as Newton took it: all the way to where the model's gradient is 0, be that a bottom, a saddle or a peak.
    fn plain_step(&mut self, x: &mut [f64], now: Iteration) -> Status {
        let Some(hessian) = now.evaluator.hessian(x) else { return Status::Stalled };
        self.direction.fill(0.0);
        for (value, vector) in scaled_eigenpairs(hessian, x.len()) {
            let slope = dot(&vector, &now.here.gradient);
            if slope != 0.0 {
                add_scaled(&mut self.direction, -slope / value, &vector);
            }
        }
        if now.stopping.is_short(x, self.direction.iter().copied(), 0.0) {
            return now.at_rest();
        }
        self.step = now.step_size;
        add_scaled(x, self.step, &self.direction);
        Status::Running
    }
}

impl SearchMethod for Newton {
    fn configure(&mut self, form: &mut Form) -> crate::Result<()> {
        self.has_safeguards = form
            .field(
                "safeguards",
                "Safeguards",
                "Turns negative curvature round, and shortens a step until it gains.",
            )
            .flag(true)?;
        Ok(())
    }

    fn advance(&mut self, x: &mut [f64], mut now: Iteration) -> Status {
        if !self.has_safeguards {
            return self.plain_step(x, now);
        }
        // Where the second derivatives are not finite, as at a crease, the step is one of gradient descent.
        let hessian = now.evaluator.hessian(x).filter(|hessian| is_finite(hessian));
        let (newton, escape) =
            directions(hessian.unwrap_or_else(|| vec![0.0; x.len() * x.len()]), &now.here.gradient);
        let (is_saddle, first) = (escape.is_some(), now.step_size);
        self.step = 0.0;
        for direction in [newton].into_iter().chain(escape).filter(|direction| is_finite(direction)) {
            let found = HALVING.search(&mut now, &direction, first);
            self.direction = direction;
            if let Some((step, next)) = found {
                self.step = step;
                x.copy_from_slice(&next.x);
                return Status::Running;
            }
        }
        if is_saddle { Status::Stalled } else { now.at_rest() }
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("d", "Newton's direction, −H⁻¹g", &self.direction),
            Term::new("α", "first step that gains enough", &[self.step]),
        ]
    }
}
