//! Linear algebra.

mod banded;
mod cholesky;

pub use banded::Banded;
pub use cholesky::Cholesky;
