//! Default step sizes, from the curvature that the data give the loss.

use super::FitProblem;
use crate::optim::Family;
use crate::optim::vector::{add_scaled, dot};

/// The batch size of a racer that gives none.
pub const USUAL_BATCH: usize = 16;
/// The curvature is estimated from about this many rows, by this many rounds of power iteration.
const SAMPLED_ROWS: usize = 1000;
const ROUNDS: usize = 12;

#[derive(Clone, Copy, Default)]
pub struct Steps {
    /// The largest curvature of the mean loss, and that of the loss of any one row.
    curvature: f64,
    row_curvature: f64,
    /// About how large the parameters have to become.
    pub weight_size: f64,
    /// The share of that size which a rule that divides by the gradient's size moves in a step.
    pace: f64,
    /// How many rows a usual run draws.
    pub length: u64,
}

impl Steps {
    pub fn of(problem: &FitProblem) -> Self {
        let FitProblem { table, training, network, .. } = problem;
        let input = |&row: &usize| {
            let scaled = table
                .row(row)
                .iter()
                .zip(&problem.input_scalings)
                .map(|(x, by)| (x - by.mean) / by.deviation);
            scaled.chain([1.0]).collect::<Vec<f64>>()
        };
        let longest = training.iter().map(input).map(|row| dot(&row, &row)).fold(0.0, f64::max);
        let sample: Vec<_> =
            training.iter().step_by(training.len().div_ceil(SAMPLED_ROWS)).map(input).collect();
        let spread = largest_eigenvalue(&sample);
        let stretch = problem.output_scaling.deviation;
        let targets = training
            .iter()
            .map(|&row| ((table.targets[row] - problem.output_scaling.mean) / stretch).powi(2));
        let target_size = (targets.sum::<f64>() / training.len() as f64).sqrt();
        // The loss curves by this much in an output, at most. Log odds of a few units mean near certainty.
        let (by_output, output_size) = match table.classes.len() {
            0 => (stretch * stretch, if target_size > 0.0 { target_size } else { 1.0 }),
            2 => (0.25, 4.0),
            _ => (0.5, 4.0),
        };
        let rows = training.len() as u64;
        let curvature = |inputs: f64| by_output * inputs + 2.0 * problem.l2;
        if network.is_linear() {
            let length = (30 * rows).clamp(6000, 1_000_000).max(10 * rows);
            let weight_size = output_size / spread.sqrt();
            return Self {
                curvature: curvature(spread),
                row_curvature: curvature(longest),
                weight_size,
                pace: 0.02,
                length,
            };
        }
        // Hidden units are alike in part, so each adds about a quarter to the largest curvature of its layer.
        let hidden = network.layers[1..].iter().map(|layer| layer.inputs as f64).sum::<f64>();
        Self {
            curvature: curvature(spread + hidden / 4.0),
            row_curvature: curvature(longest + hidden),
            weight_size: 1.0,
            pace: 0.01,
            length: (500 * rows).clamp(100_000, 1_000_000).max(10 * rows),
        }
    }

    pub fn step(&self, family: Family, batch_size: usize) -> f64 {
        // A batch curves as the whole does, plus the share of one row that averaging leaves (Gower and others 2019).
        let plain =
            0.5 / (self.curvature + (self.row_curvature - self.curvature).max(0.0) / batch_size as f64);
        let step = match family {
            Family::Momentum | Family::Averaged => plain / 5.0,
            Family::Accumulated => 10.0 * self.pace * self.weight_size,
            Family::Normalized => self.pace * self.weight_size,
            _ => plain,
        };
        step.clamp(1e-27, 1e27)
    }
}

/// The largest eigenvalue of the mean outer product of some rows, each of which ends in a 1. So it is at least 1.
fn largest_eigenvalue(rows: &[Vec<f64>]) -> f64 {
    let (mut vector, mut value) = (Vec::from_iter((0..rows[0].len()).map(|k| (k as f64 + 1.0).sin())), 1.0);
    for _ in 0..ROUNDS {
        let (mut next, length) = (vec![0.0; vector.len()], dot(&vector, &vector).sqrt());
        rows.iter()
            .for_each(|row| add_scaled(&mut next, dot(row, &vector) / (length * rows.len() as f64), row));
        (value, vector) = (dot(&next, &next).sqrt(), next);
    }
    value.max(1.0)
}
