//! Quadratics ½xᵀAx − bᵀx in many dimensions, given by their matrix or by their spectrum.

mod problem;
mod settings;
mod spectrum;
mod view;

pub use problem::QuadraticProblem;
pub use view::{QuadraticScene, QuadraticView};
