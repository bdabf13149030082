//! Makes an image ready for alignment, and finds the features that the later stages compare.

mod clouds;
mod descriptor;
mod edges;
mod intensity;
mod keypoints;
mod margins;
mod orientation;
mod pair;
mod prepared;

pub use descriptor::DESCRIPTOR_NORM;
pub use edges::Edges;
pub use keypoints::{Keypoint, detect_keypoints};
pub use orientation::TurnedField;
pub use pair::{Overlap, PreparedPair};
pub use prepared::Prepared;
