//! Default step sizes, from the curvature that the data give the loss.

use crate::optim::{Family, MOMENTUM_DIVISOR};

/// The batch size of a racer that gives none.
pub const USUAL_BATCH: usize = 16;
/// A plain step times the curvature. It is a quarter of the stable limit, as a network's curvature grows in training.
const OF_CURVATURE: f64 = 0.5;
/// Adagrad's moves shrink as the root of their count, so this many times the step makes them Adam's after 100.
const ACCUMULATED_FACTOR: f64 = 10.0;

#[derive(Clone, Copy, Default)]
pub struct Steps {
    /// The largest curvature of the mean loss, and that of the loss of any one row.
    pub curvature: f64,
    pub row_curvature: f64,
    /// About how large the parameters have to become.
    pub weight_size: f64,
    /// The share of that size which a rule that divides by the gradient's size moves in a step.
    pub step_share: f64,
    /// How many rows a usual run draws.
    pub length: u64,
}

impl Steps {
    pub fn step(&self, family: Family, batch_size: usize) -> f64 {
        // A batch curves as the whole does, plus the share of one row that averaging leaves (Gower and others 2019).
        let plain = OF_CURVATURE
            / (self.curvature + (self.row_curvature - self.curvature).max(0.0) / batch_size as f64);
        let step = match family {
            Family::Momentum | Family::Averaged => plain / MOMENTUM_DIVISOR,
            Family::Accumulated => ACCUMULATED_FACTOR * self.step_share * self.weight_size,
            Family::Normalized => self.step_share * self.weight_size,
            _ => plain,
        };
        step.clamp(1e-27, 1e27)
    }
}
