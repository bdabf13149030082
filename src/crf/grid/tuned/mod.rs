//! Inference on image grids, with SIMD: loopy belief propagation for the demo's model, [`tree_reweighted`] for any,
//! and mean field and Gibbs sampling for two labels.
//! `inference::messages` is the plain twin of the loopy kernel.
//!
//! A message is held as odds against the last label, so a sweep needs no exp and no log. The kernel
//! is written once, and runs in the cheapest arithmetic that has the range and precision for the job.

mod ising;
mod job;
mod kernel;
mod lanes;
mod layout;
mod readout;
pub mod tree_reweighted;
mod weights;

pub use ising::Ising;
pub use job::{Job, Readout};
pub use weights::Weights;

use kernel::{ANY, Kernel};
use lanes::Log;
use wide::{f32x4, f64x4};

/// Single precision cannot tell whether a tighter tolerance has been met.
const SINGLE_PRECISION_TOLERANCE: f64 = 1e-5;
/// The logarithms of the largest odds that each precision can hold, with room for sums over labels.
const SINGLE_RANGE: f64 = 80.0;
const DOUBLE_RANGE: f64 = 700.0;

/// Runs the job, unless it wants both huge weights and a tight tolerance, which only the plain twin has.
pub fn run(job: Job) -> Option<Readout> {
    // The largest odds formed are those of two neighbours' beliefs multiplied.
    let (node, edge) = job.weights.largest_scores(job.image.largest());
    let range = 2.0 * node + 8.0 * edge;
    let is_loose = job.budget.tolerance >= SINGLE_PRECISION_TOLERANCE;
    let (single, double) = (is_loose && range <= SINGLE_RANGE, range <= DOUBLE_RANGE);
    // The usual counts of labels have kernels of their own, whose loops have a known length.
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
