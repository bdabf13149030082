//! Finds the smooth bend that is left once the matrix is known: a free-form deformation by cubic B-splines.

mod estimate;

pub use estimate::{deform, no_bend, test_against_bend};
