//! What the alignment of a stack is asked for.

use crate::geometry::Model;

/// Which motions the frames of a stack may have.
#[derive(Clone, Copy, Debug, Default)]
pub struct Motions {
    /// The family of the matrices. `None` asks for the simplest that the frames prove.
    pub model: Option<Model>,
    /// Whether a smooth bend follows each matrix.
    pub deformable: bool,
    /// Whether the frames are the slices of a volume. Those change size or shape only if the `model` says so.
    pub are_slices: bool,
}

impl Motions {
    /// The most general model that a frame may have.
    pub(super) fn most_general(&self) -> Model {
        self.model.unwrap_or(if self.are_slices { Model::Rigid } else { Model::Projective })
    }
}
