//! Further evaluations within one iteration.

use super::vector::is_finite;
use super::{Answer, Batch};

/// A point with its value and gradient.
#[derive(Clone, Debug, Default)]
pub struct EvaluatedPoint {
    /// The point.
    pub x: Vec<f64>,
    /// The value there.
    pub value: f64,
    /// The gradient there.
    pub gradient: Vec<f64>,
}

impl EvaluatedPoint {
    /// The answer at `x`, unless it has no finite value and gradient.
    pub fn of(x: &[f64], answer: &Answer) -> Option<Self> {
        let value = answer.value.filter(|value| value.is_finite() && is_finite(&answer.gradient))?;
        Some(Self { x: x.to_vec(), value, gradient: answer.gradient.clone() })
    }
}

/// The objective, for a rule that evaluates it by itself. Each call adds to the racer's cost.
pub trait Evaluator {
    /// The batch of this iteration's first answer.
    fn batch(&self) -> Batch;

    /// The answer for a batch at `point`, or `None` where there is none.
    fn evaluate(&mut self, point: &[f64], batch: Batch) -> Option<&Answer>;

    /// The second derivatives of the whole objective at `point`, row by row, if it has them.
    /// They cost as much as one full gradient for each parameter.
    fn hessian(&mut self, point: &[f64]) -> Option<Vec<f64>>;

    /// Adds the cost of this many full gradients, for work that the rule does by itself.
    fn charge(&mut self, _gradients: u64) {}

    /// The whole objective, `step` times `direction` away from `origin`, if it is finite there.
    fn along(&mut self, origin: &[f64], step: f64, direction: &[f64]) -> Option<EvaluatedPoint> {
        let point: Vec<f64> = origin.iter().zip(direction).map(|(x, d)| x + step * d).collect();
        EvaluatedPoint::of(&point, self.evaluate(&point, Batch::All)?)
    }
}
