//! Estimates how sharply a fit's loss curves, from which its default steps follow.

use super::FitProblem;
use super::steps::Steps;
use crate::optim::vector::{add_scaled, dot};

/// The curvature is estimated from about this many rows, by this many rounds of power iteration.
const SAMPLED_ROWS: usize = 1000;
const ROUNDS: usize = 12;
/// A brief estimate takes about this many cells.
const BRIEF_CELLS: usize = 50_000;
/// Methods for constraints and kinks take a pass an iteration, so a usual run has this many, up to this many rows.
const PASSES: u64 = 500;
const MOST_DRAWN: u64 = 10_000_000;

impl Steps {
    pub fn of(problem: &FitProblem) -> Self {
        let FitProblem { table, training, network, .. } = problem;
        let input = |&row: &usize| {
            let scaled = problem
                .inputs(row)
                .iter()
                .zip(&problem.input_scalings)
                .map(|(x, by)| (x - by.mean) / by.deviation);
            scaled.chain([1.0]).collect::<Vec<f64>>()
        };
        // An extended fit may be large and is mostly solved by methods that need none of this, so it is looked at briefly.
        let (is_brief, cells) = (problem.is_extended(), problem.input_scalings.len());
        let stride = training.len().div_ceil(if is_brief {
            (BRIEF_CELLS / cells).min(SAMPLED_ROWS)
        } else {
            SAMPLED_ROWS
        });
        let longest = training
            .iter()
            .step_by(if is_brief { stride } else { 1 })
            .map(input)
            .map(|row| dot(&row, &row))
            .fold(0.0, f64::max);
        let sample: Vec<_> = training.iter().step_by(stride).map(input).collect();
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
        let by_output = if is_brief { problem.loss_curvature()[1] * stretch * stretch } else { by_output };
        let rows = training.len() as u64;
        let curvature = |inputs: f64| by_output * inputs + 2.0 * problem.l2;
        if network.is_linear() {
            let length = if is_brief {
                (PASSES * rows).min(MOST_DRAWN)
            } else {
                (30 * rows).clamp(6000, 1_000_000).max(10 * rows)
            };
            let weight_size = output_size / spread.sqrt();
            return Self {
                curvature: curvature(spread),
                row_curvature: curvature(longest),
                weight_size,
                step_share: 0.02,
                length,
            };
        }
        // Hidden units are alike in part, so each adds about a quarter to the largest curvature of its layer.
        let hidden = network.layers[1..].iter().map(|layer| layer.inputs as f64).sum::<f64>();
        Self {
            curvature: curvature(spread + hidden / 4.0),
            row_curvature: curvature(longest + hidden),
            weight_size: 1.0,
            step_share: 0.01,
            length: (500 * rows).clamp(100_000, 1_000_000).max(10 * rows),
        }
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
