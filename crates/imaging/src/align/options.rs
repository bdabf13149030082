//! What alignment is asked for.

use crate::geometry::{Matrix, Model};
use descent_lab_settings::Choice;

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

/// What a user may name as the model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ModelChoice {
    /// The simplest matrix that fits.
    Auto,
    /// A matrix of this family.
    Matrix(Model),
    /// The simplest matrix that fits, and a bend.
    Deformable,
}

impl Choice for ModelChoice {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Auto, "auto", "Any motion"),
        (Self::Matrix(Model::Translation), "translation", "Shift only"),
        (Self::Matrix(Model::Rigid), "rigid", "Shift and turn"),
        (Self::Matrix(Model::Similarity), "similarity", "Shift, turn and scale"),
        (Self::Matrix(Model::Affine), "affine", "Also stretch and shear"),
        (Self::Matrix(Model::Projective), "projective", "Also perspective"),
        (Self::Deformable, "deformable", "Also bending"),
    ];
}

impl ModelChoice {
    /// The options that ask for it, with no start.
    pub fn options(self) -> Options {
        let model = if let Self::Matrix(model) = self { Some(model) } else { None };
        Options { model, deformable: self == Self::Deformable, start: None }
    }
}
