//! An answer in the form that the package returns and the command prints.

use super::options::ModelChoice;
use super::result::{Alignment, Reason};
use crate::geometry::{Bend, Matrix, MotionSummary};
use descent_lab_settings::Choice;
use serde::Serialize;

/// An [`Alignment`] as plain data.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct AlignmentReport {
    /// Whether the images were aligned.
    #[cfg_attr(target_arch = "wasm32", tsify(type = r#""aligned" | "no-match""#))]
    pub status: &'static str,
    /// Takes a pixel of the fixed image to the moving one, if they were aligned.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "number[][] | null"))]
    pub matrix: Option<Matrix>,
    /// The displacement that comes before the matrix, if there is one.
    pub bend: Option<Bend>,
    /// The model that was used.
    #[cfg_attr(
        target_arch = "wasm32",
        tsify(
            type = r#""translation" | "rigid" | "similarity" | "affine" | "projective" | "deformable" | null"#
        )
    )]
    pub model: Option<&'static str>,
    /// The same motion in plain terms.
    pub motion: Option<MotionSummary>,
    /// How far the images still disagree, in pixels of the fixed image: three quarters of the detail lies within it.
    /// A place that does not match is looked for at coarser levels, or else is judged by the nearest matches.
    /// There is none if no likeness was found.
    pub residual: Option<f64>,
    /// From 0 to 1, and at least a half exactly when aligned. It is not a probability. It says by what margin
    /// the motion passed or failed the closest of the four tests.
    pub confidence: f64,
    /// Whether no matrix does well, so that a bend is worth trying. It is false if a rival lies far off, since a
    /// bend would hide that choice. In a result of `align`, it means that a bend was tried and refused.
    pub bendable: bool,
    /// Why the images were not aligned.
    pub reason: Option<Reason>,
    /// What to try instead.
    pub advice: Option<&'static str>,
    /// The best matrix that was found, even if it was refused.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "number[][] | null"))]
    pub best: Option<Matrix>,
    /// If the match is ambiguous, the matrices to choose from. Of a repeating pattern, they include the nearest.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "number[][][]"))]
    pub candidates: Vec<Matrix>,
    /// The width of the fixed image.
    pub width: usize,
    /// Its height.
    pub height: usize,
}

impl AlignmentReport {
    /// The report of what was `found` for a fixed image of this width and height.
    pub fn new(found: &Alignment, size: [usize; 2]) -> Self {
        let transform = found.transform();
        let bend = transform.and_then(|transform| transform.bend.clone());
        let choice =
            |model| if bend.is_some() { ModelChoice::Deformable } else { ModelChoice::Matrix(model) };
        Self {
            status: if transform.is_some() { "aligned" } else { "no-match" },
            matrix: transform.map(|transform| transform.matrix),
            model: found.model.filter(|_| transform.is_some()).map(|model| choice(model).key()),
            bend,
            motion: transform.map(|transform| MotionSummary::of(transform, size)),
            residual: found.residual,
            confidence: found.confidence,
            bendable: found.bendable,
            reason: found.reason,
            advice: found.advice(),
            best: found.best.as_ref().map(|best| best.matrix),
            candidates: found.candidates.clone(),
            width: size[0],
            height: size[1],
        }
    }
}
