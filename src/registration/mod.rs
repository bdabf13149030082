//! Image registration: motions, measures of likeness, the paper's problem, and automatic alignment.

mod matrix;
mod measure;
mod model;

pub use matrix::Matrix;
pub use measure::Measure;
pub use model::{Model, Motion};
