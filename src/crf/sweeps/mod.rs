//! Inference and decoding as races, so that they can be watched. The racers are methods, not optimizers:
//! they all work on one fixed field, and each iteration is one sweep over it.

mod decoding;
mod elimination;
mod field;
mod inference;
mod view;
mod worked;

pub use decoding::DecodingProblem;
pub use inference::InferenceProblem;
pub use view::{DecodingScene, DecodingView, InferenceScene, InferenceView};
