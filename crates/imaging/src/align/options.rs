//! What alignment is asked for.

use crate::geometry::{Matrix, Model};

/// What to look for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The family of the matrix. `None` asks for the simplest one that fits, mirrored or not.
    pub model: Option<Model>,
    /// Whether a smooth bend follows the matrix.
    pub deformable: bool,
    /// A rough matrix. Only motions near it are tried.
    pub start: Option<Matrix>,
}
