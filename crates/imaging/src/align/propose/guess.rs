//! What every method of proposing gives.

use crate::geometry::Matrix;

/// A rough motion. Its score ranks it only among the guesses of the same method.
#[derive(Clone, Copy)]
pub struct Guess {
    pub score: f64,
    pub matrix: Matrix,
}
