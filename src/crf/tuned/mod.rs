//! Belief propagation on image grids, with SIMD: loopy for the demo's model, and [`tree_reweighted`] for any.
//! `inference::messages` is the plain twin of the loopy kernel.
//!
//! A message is held as odds against the last label, so a sweep needs no exp and no log. The kernel
//! is written once, and runs in the cheapest arithmetic that has the range and precision for the job.

mod kernel;
mod lanes;
mod layout;
mod readout;
pub mod tree_reweighted;
mod weights;

pub use weights::Weights;

use super::{Budget, LabelledImage};
use kernel::{ANY, Kernel};
use lanes::Log;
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
    pub image: &'a LabelledImage,
    pub budget: Budget,
    pub keep_marginals: bool,
}

/// What a run found.
pub struct Readout {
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
pub fn run(job: Job) -> Option<Readout> {
    // The largest odds formed are those of two neighbours' beliefs multiplied.
    let (node, edge) = job.weights.largest_scores(job.image.largest());
    let range = 2.0 * node + 8.0 * edge;
    let is_loose = job.budget.tolerance >= SINGLE_PRECISION_TOLERANCE;
    let (single, double) = (is_loose && range <= SINGLE_RANGE, range <= DOUBLE_RANGE);
    // Each line is a copy of the kernel in the download, so only the usual cases have their own.
    let solve = match job.weights.label_count() {
        2 if single => Kernel::<f32x4, 1>::solve,
        2 if double => Kernel::<f64x4, 1>::solve,
        3 if single => Kernel::<f32x4, 2>::solve,
        _ if double => Kernel::<f64x4, ANY>::solve,
        _ if is_loose => Kernel::<Log, ANY>::solve,
        _ => return None,
    };
    Some(solve(job))
}
