//! Fits a motion to many local measurements of displacement. Keypoints, blocks, tiles and stacks all end here.

mod bend;
mod constraint;
mod gauss_newton;
mod jackknife;
mod nested_models;

pub use bend::solve_bend;
pub use constraint::Constraint;
pub use gauss_newton::Step;
pub use jackknife::Jackknife;
pub use nested_models::{nearest_in_model, simplest_sufficient};
