//! The scores of one image, in the compact form that a grid allows: neighbours score only if they agree.

use crate::crf::UNLABELLED;

/// A score for each label of each pixel, and a coupling for each pair of neighbours.
#[derive(Clone)]
pub struct GridScores {
    pub width: usize,
    pub label_count: usize,
    /// Indexed by `pixel * label_count + label`.
    pub node: Vec<f64>,
    /// The couplings of each pixel's edges to the right and down, or 0 where there is no edge.
    pub couplings: Vec<[f64; 2]>,
}

/// The logarithm of a sum over labellings, and its derivative along each of the [`GridScores`].
pub struct GridBeliefs {
    pub log_z: f64,
    /// The probability of each label of each pixel.
    pub node: Vec<f64>,
    /// The probability that each edge's pixels agree. It means nothing where there is no edge.
    pub agreement: Vec<[f64; 2]>,
    pub converged: bool,
}

impl GridScores {
    pub fn height(&self) -> usize {
        self.couplings.len() / self.width
    }
}

/// How many labelled pixels are guessed wrongly.
pub fn count_wrong(guesses: impl IntoIterator<Item = u8>, truth: &[u8]) -> usize {
    guesses.into_iter().zip(truth).filter(|&(guess, &label)| label != UNLABELLED && guess != label).count()
}
