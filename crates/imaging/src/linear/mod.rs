//! Linear algebra.

mod banded;
mod cholesky;
mod dot;

pub use banded::Banded;
pub use cholesky::Cholesky;
pub use dot::dot;
