//! Gradient descent with a backtracking line search (Armijo 1966).

use super::vector::dot;
use super::whole_search::{Iteration, SearchMethod};
use super::wolfe::ROUNDING;
use super::{EvaluatedPoint, Family, Kind, Needs, Status, Term};
use crate::Result;
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "backtracking",
    label: "Backtracking descent",
    help: "Goes straight down the full gradient, and shortens each step until it gains enough.",
    family: Family::Searched,
    needs: Needs::SMOOTH,
    new: |_| Backtracking::default().into_rule(),
};

/// Halving this often takes any double to zero, so only a very gentle `shrink` can run out of trials.
const MOST_TRIALS: usize = 2200;

/// How a step is shortened.
#[derive(Clone, Copy, Default)]
pub struct Armijo {
    /// What a step that fails is multiplied by.
    pub shrink: f64,
    /// The share of the promised decrease that a step must deliver.
    pub sufficient: f64,
}

impl Armijo {
    /// Shortens `step` until it gains enough along `direction`, and returns it with the point that it reaches.
    /// Returns `None` once the step is too short to change the point or the value.
    pub fn search(
        self,
        Iteration { here, evaluator, stopping, .. }: &mut Iteration,
        direction: &[f64],
        mut step: f64,
    ) -> Option<(f64, EvaluatedPoint)> {
        let slope = dot(&here.gradient, direction);
        for trials in 0..MOST_TRIALS {
            let is_invisible = trials > 0 && -step * slope <= ROUNDING * here.value.abs();
            if is_invisible || stopping.is_short(&here.x, direction.iter().map(|part| step * part), 0.0) {
                break;
            }
            let trial = evaluator.along(&here.x, step, direction);
            if let Some(trial) =
                trial.filter(|trial| trial.value < here.value + self.sufficient * step * slope)
            {
                return Some((step, trial));
            }
            step *= self.shrink;
        }
        None
    }
}

#[derive(Clone, Default)]
struct Backtracking {
    armijo: Armijo,
    growth: f64,
    step: f64,
}

impl SearchMethod for Backtracking {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.armijo.shrink = form
            .field("shrink", "Shrink by", "What a step that gains too little is multiplied by.")
            .slider(0.1, 0.9)
            .number(0.001..=0.99, 0.5)?;
        self.armijo.sufficient = form
            .field(
                "sufficientDecrease",
                "Sufficient decrease",
                "The share of the gain that the slope promises which a step must deliver.",
            )
            .log_slider(1e-4, 0.5)
            .number(0.0..=0.99, 0.1)?;
        self.growth = form
            .field(
                "growth",
                "Growth",
                "A search starts from the last step times this. At 0 it always starts from the step size.",
            )
            .slider(0.0, 4.0)
            .number(0.0..=1e6, 2.0)?;
        Ok(())
    }

    fn advance(&mut self, x: &mut [f64], mut now: Iteration) -> Status {
        let downhill: Vec<f64> = now.here.gradient.iter().map(|g| -g).collect();
        let grown = self.growth * std::mem::take(&mut self.step);
        let first = if grown > 0.0 { grown } else { now.step_size };
        let Some((step, next)) = self.armijo.search(&mut now, &downhill, first) else {
            return now.at_rest();
        };
        self.step = step;
        x.copy_from_slice(&next.x);
        Status::Running
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{x'} = {x} − {α'} · {g}"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![Term::new("α", "first step that gains enough", &[self.step])]
    }
}
