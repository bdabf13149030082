//! Surfaces: functions of two variables, on which a racer's whole path can be seen.

mod problem;
mod shape;
mod view;

pub use problem::SurfaceProblem;
pub use shape::{Shape, Terrain};
pub use view::{SurfaceScene, SurfaceView};
