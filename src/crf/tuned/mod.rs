//! Loopy belief propagation on image grids, with SIMD. `inference::messages` is its plain twin.
//!
//! A message is held as odds against the last label, so a sweep needs no exp and no log. The kernel
//! is written once, and runs in the cheapest arithmetic that has the range and precision for the job.

mod kernel;
mod lanes;
mod layout;
mod readout;

use super::grid::{Picture, Weights};
use super::{Budget, MOST_LABELS};
use kernel::Field;
use lanes::{Log, Odds};
use wide::{f32x4, f64x4};

/// Single precision cannot tell whether a tighter tolerance has been met.
const SINGLE_PRECISION_TOLERANCE: f64 = 1e-5;
/// The logarithms of the largest odds that each precision can hold, with room for sums over labels.
const SINGLE_RANGE: f64 = 80.0;
const DOUBLE_RANGE: f64 = 700.0;

/// One run of belief propagation.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub weights: Weights<'a>,
    /// The standardized image, with the labels that the loss is of.
    pub picture: &'a Picture,
    pub budget: Budget,
    pub keep_marginals: bool,
}

/// What a run found.
pub struct Tally {
    /// The Bethe estimate of log Z − S(labels).
    pub nll: f64,
    pub gradient: Vec<f64>,
    /// How many pixels have their largest marginal at a wrong label.
    pub wrong: usize,
    /// Empty unless the job asked for them.
    pub marginals: Vec<f64>,
    pub converged: bool,
}

/// Runs the job, unless it wants both huge weights and a tight tolerance, which only the plain twin has.
pub fn run(job: Job) -> Option<Tally> {
    // The largest odds formed are those of two neighbours' beliefs multiplied.
    let (node, edge) = job.weights.largest_scores(job.picture.largest());
    let range = 2.0 * node + 8.0 * edge;
    match job.budget.tolerance >= SINGLE_PRECISION_TOLERANCE {
        true if range <= SINGLE_RANGE => Some(run_in::<f32x4>(job)),
        _ if range <= DOUBLE_RANGE => Some(run_in::<f64x4>(job)),
        true => Some(run_in::<Log>(job)),
        false => None,
    }
}

fn run_in<O: Odds>(job: Job) -> Tally {
    match job.weights.label_count() {
        2 => Field::<O, 1>::solve(job),
        _ => Field::<O, { MOST_LABELS - 1 }>::solve(job),
    }
}
