//! Automatic alignment of two images, with the types that its answers hold.

pub use descent_lab_imaging::Canvas;
pub use descent_lab_imaging::align::*;
pub use descent_lab_imaging::geometry::{Bend, DisplacementSpline, MotionSummary, Transform};
