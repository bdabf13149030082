//! Fits a motion to many local measurements of displacement. Keypoints, blocks, tiles and stacks all end here.

mod constraint;
mod gauss_newton;
mod nested_models;

pub use constraint::Constraint;
pub use gauss_newton::{NormalEquations, Step};
pub use nested_models::{forward_selection, nearest_in_model};
