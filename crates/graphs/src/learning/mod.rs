//! Learning a graph's tables from samples: by counting, or by descending the likelihood.

mod counting;
mod likelihood;
mod samples;

pub use likelihood::Likelihood;
pub use samples::Samples;
