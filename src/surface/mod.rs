//! Surfaces: functions of two variables, on which a racer's whole path can be seen.

mod problem;
mod shape;

pub use problem::{KIND, SurfaceProblem};
pub use shape::{Shape, Terrain};
