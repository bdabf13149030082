//! Surfaces: functions of two variables, on which a racer's whole path can be seen.

mod contours;
mod problem;
mod shape;
mod theory;
mod view;

pub use contours::{Contour, ContourMap, HeightGrid};
pub use problem::SurfaceProblem;
pub use shape::{Shape, Terrain};
pub use theory::{LinearRule, StabilityMap};
pub use view::{Convergence, PredictedConvergence, SurfaceScene, SurfaceView};
