//! Surfaces: functions of one or two variables, on which a racer's whole path can be seen.

mod bottom;
mod constrained;
mod constraint;
mod contours;
mod overview;
mod problem;
mod region;
mod shape;
mod steps;
mod theory;
mod trial_runs;
mod view;
mod window;

pub use constrained::ActiveConstraint;
pub use contours::{Contour, ContourMap, HeightGrid};
pub use problem::SurfaceProblem;
pub use shape::{BuiltIn, Shape};
pub(crate) use theory::predicted_rate;
pub use theory::{LinearRule, StabilityMap};
pub use view::{Convergence, Optimality, PredictedConvergence, SurfaceScene, SurfaceView};
pub use window::{QuadraticModel, SurfaceMap};
