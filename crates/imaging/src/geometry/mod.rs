//! Motions of the plane. x runs right and y down, and the origin is the centre of the top-left pixel.

mod bend;
mod export;
mod matrix;
mod model;
mod pose;
mod shapes;
mod summary;
mod transform;
mod words;

pub use bend::Bend;
pub use export::DisplacementSpline;
pub use matrix::Matrix;
pub use model::{Model, Motion};
pub(crate) use pose::{Pose, restrict_to};
pub use shapes::Point;
pub(crate) use shapes::{Ellipse, Rect, centroid, distance, mean_distance, polar};
pub use summary::MotionSummary;
pub use transform::Transform;
