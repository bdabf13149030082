//! Automatic alignment: finds the motion between any two images, or says why there is none.
//!
//! Each stage is a folder, and uses only those above it in this list. `docs/alignment.md` describes the method.
//!
//! | Stage | Job |
//! |---|---|
//! | `prepare` | Makes each image grey and free of what would mislead, and finds its edges and keypoints |
//! | `propose` | Guesses motions from keypoints, from constellations of spots, and by exhaustive correlation |
//! | `refine` | Improves a guess by block matching, and then to a fraction of a pixel by Gauss-Newton |
//! | `verify` | Puts a motion to four tests: chance, fit, precision and rivals |
//! | `search` | Runs those three, cheapest method first, until the verdict is beyond doubt |
//! | `fixed_pattern` | Tells the scene from what is fixed to the sensor |
//! | `deform` | Adds a smooth bend to the matrix |
//!
//! `procedure.rs` puts them in order, and `thresholds.rs` has the numbers on which the verdict rests.
//! `landmarks.rs` fits a motion to points that a user has marked.

mod deform;
mod fixed_pattern;
mod landmarks;
mod options;
mod prepare;
mod procedure;
mod progress;
mod propose;
mod refine;
mod report;
mod result;
mod search;
mod thresholds;
mod verify;

pub(crate) use fixed_pattern::{has_moving_layer, share_detail};
pub use landmarks::{Landmark, LandmarkFit, MOST_LANDMARKS, fit_landmarks};
pub use options::{ModelChoice, Options};
pub(crate) use procedure::holds_throughout;
pub use procedure::{align, register};
pub use report::AlignmentReport;
pub use result::{Alignment, Reason};
pub(crate) use thresholds::{CLOSE_RIVAL, UNMOVED};
