//! Decides whether a motion may be called right. It must pass four tests: chance, fit, precision and rivals.

mod candidate;
mod chance;
mod precision;
mod residual;
mod rivals;
mod verdict;

pub use candidate::verify;
pub use chance::is_significant;
pub use precision::risk_of_imprecision;
pub use residual::{measure_residual, overall_residual};
pub use rivals::{risk_of_rival, test_rivals};
pub use verdict::{Answer, Extent, Verdict};
