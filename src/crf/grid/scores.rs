//! The scores of one image, in the compact form that a grid allows: neighbours score only if they agree.

use crate::crf::potentials::clamp;
use crate::crf::{Budget, UNLABELLED, tuned};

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

    /// Turns the beliefs of the whole field into the negative log-likelihood of some labels, and its
    /// derivatives. Unlabelled pixels are summed over, by the same bound.
    pub fn likelihood(&self, mut free: GridBeliefs, labels: &[u8], budget: Budget) -> GridBeliefs {
        if labels.contains(&UNLABELLED) {
            let mut clamped = self.clone();
            clamp(&mut clamped.node, labels);
            let given = tuned::tree_reweighted::run(&clamped, budget);
            let slopes = free.node.iter_mut().chain(free.agreement.as_flattened_mut());
            slopes.zip(given.node.iter().chain(given.agreement.as_flattened())).for_each(|(a, b)| *a -= b);
            free.log_z -= given.log_z;
            free.converged &= given.converged;
        } else {
            for (pixel, &label) in labels.iter().enumerate() {
                let at = pixel * self.label_count + usize::from(label);
                free.node[at] -= 1.0;
                let mut score = self.node[at];
                for (edge, next) in [pixel + 1, pixel + self.width].into_iter().enumerate() {
                    let agree = f64::from(labels.get(next) == Some(&label));
                    free.agreement[pixel][edge] -= agree;
                    score += agree * self.couplings[pixel][edge];
                }
                free.log_z -= score;
            }
        }
        // Where the labels are all but certain, rounding can leave the difference just under zero.
        GridBeliefs { log_z: free.log_z.max(0.0), ..free }
    }
}

/// How many labelled pixels are guessed wrongly.
pub fn count_wrong(guesses: impl IntoIterator<Item = u8>, truth: &[u8]) -> usize {
    guesses.into_iter().zip(truth).filter(|&(guess, &label)| label != UNLABELLED && guess != label).count()
}
