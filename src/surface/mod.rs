//! Surfaces: functions of one or two variables, on which a racer's whole path can be seen.

mod bottom;
mod contours;
mod overview;
mod problem;
mod rehearsal;
mod shape;
mod steps;
mod theory;
mod view;
mod window;

pub use contours::{Contour, ContourMap, HeightGrid};
pub use problem::SurfaceProblem;
pub use shape::{BuiltIn, Shape};
pub use theory::{LinearRule, StabilityMap};
pub use view::{Convergence, PredictedConvergence, SurfaceScene, SurfaceView};
pub use window::{QuadraticModel, SurfaceMap};
