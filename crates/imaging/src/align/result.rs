//! What alignment gives back.

use crate::geometry::{Matrix, Model, Transform};
use serde::Serialize;

/// Why two images were not aligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Reason {
    /// One image has a single shade, or no data.
    Blank,
    /// No motion makes the images agree more than chance would.
    Unrelated,
    /// Several motions fit about as well, or the detail is too faint to settle on one.
    Ambiguous,
    /// The images show the same scene, but the model cannot bring them within the tolerance.
    Model,
}

/// The answer of [`align`](super::align) and [`register`](super::register).
#[derive(Clone, Debug, PartialEq)]
pub struct Alignment {
    /// Why the images were not aligned, or `None` if they were.
    pub reason: Option<Reason>,
    /// The best motion that was found, even if it was refused.
    pub best: Option<Transform>,
    /// The family of that motion's matrix.
    pub model: Option<Model>,
    /// How far the images still disagree under that motion, in pixels of the fixed image. It is `None` if
    /// they are unrelated.
    pub residual: Option<f64>,
    /// From 0 to 1, and at least a half exactly when the images were aligned. It is not a probability.
    pub confidence: f64,
    /// If the reason is [`Reason::Ambiguous`], the motions to choose from. Each can serve as a start.
    pub candidates: Vec<Matrix>,
    /// Whether no matrix does well here, so that a bend is worth trying.
    pub bendable: bool,
}

impl Alignment {
    /// The answer when an image has a single shade, or no data.
    pub const BLANK: Self = Self {
        reason: Some(Reason::Blank),
        best: None,
        model: None,
        residual: None,
        confidence: 0.0,
        candidates: Vec::new(),
        bendable: false,
    };

    /// The motion from the fixed image to the moving one, if the images were aligned.
    pub fn transform(&self) -> Option<&Transform> {
        self.best.as_ref().filter(|_| self.reason.is_none())
    }

    /// What the user can do about a refusal, in a sentence or two.
    pub fn advice(&self) -> Option<&'static str> {
        let is_bent = self.best.as_ref().is_some_and(|best| best.bend.is_some());
        Some(match self.reason? {
            Reason::Blank => {
                "One image has a single shade, or no data. Check the file, and the mask if there is one."
            }
            Reason::Unrelated => {
                "Check that both images show the same scene. If they do, crop them to what they share, or give a \
                 rough placement as the start."
            }
            Reason::Ambiguous if self.candidates.len() > 1 => {
                "Several motions fit. Choose one as the start, or mark the region that matters with a mask."
            }
            Reason::Ambiguous => {
                "The detail is too faint or too symmetric to settle the motion. Choose a simpler model, such as a \
                 translation."
            }
            Reason::Model if self.bendable => {
                "The scene is the same, but no matrix fits all of it. Use the deformable model, or mark one flat \
                 region with a mask."
            }
            Reason::Model if is_bent => {
                "The scene is the same, but its parts move in ways that no smooth bend can follow. Mark one part \
                 with a mask."
            }
            Reason::Model => {
                "The scene is the same, but this model cannot follow its motion. Use the automatic model if you \
                 chose another, or mark one part with a mask."
            }
        })
    }
}
