//! What the loopy kernel takes, and what it gives.

use super::Weights;
use crate::crf::Budget;
use crate::crf::grid::image::LabelledImage;

/// One run of belief propagation.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub weights: Weights<'a>,
    /// The standardized image, with the labels that the loss is of.
    pub image: &'a LabelledImage,
    pub budget: Budget,
    pub keep_marginals: bool,
}

/// What a run found.
pub struct Readout {
    /// The Bethe estimate of log Z − S(labels).
    pub nll: f64,
    pub gradient: Vec<f64>,
    /// How many pixels have their largest marginal at a wrong label.
    pub wrong: usize,
    /// Empty unless the job asked for them.
    pub marginals: Vec<f64>,
    pub converged: bool,
}
