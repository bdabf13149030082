//! Learns the field's weights, by L-BFGS on the likelihood of the examples after one sweep of mean field.
//!
//! That needs no label on an example's neighbours, so strokes teach it as whole masks do.

use super::examples::Example;
use crate::optim::minimize;
use descent_lab_labelling::{Features, Field, LANES, Network, likeness, softmax};

/// An example and its four neighbours.
const PIXELS: usize = 5;
/// The penalty on the squared distance of the weights from [`START`]. It decides where the examples do not, as when
/// no stroke comes near a boundary.
const PENALTY: f64 = 1e-3;
/// The logarithms of the field's three weights, which keep them positive: about 1, 0.2 and 0.4.
const START: [f64; 3] = [0.0, -1.5, -1.0];
const TOLERANCE: f64 = 1e-4;
const MOST_PASSES: u64 = 20;

/// Some examples, each with its neighbours.
#[derive(Default)]
pub struct Neighbourhoods {
    outputs: Vec<usize>,
    /// The features of each pixel.
    features: Vec<f32>,
    /// Each neighbour's squared difference in colour from its example.
    differences: Vec<f32>,
}

impl Neighbourhoods {
    /// At the edge of an image, the example stands in for the neighbour that it lacks.
    pub fn add(&mut self, features: &Features, Example { place: [x, y], output }: Example) {
        let (right, below) = ((x + 1).min(features.width - 1), (y + 1).min(features.height - 1));
        self.outputs.push(output);
        self.features.extend(features.at(x, y, 0));
        for [column, row] in [[x.saturating_sub(1), y], [right, y], [x, y.saturating_sub(1)], [x, below]] {
            self.features.extend(features.at(column, row, 0));
            self.differences.push(features.difference(y * features.width + x, row * features.width + column));
        }
    }

    /// The field that suits a network's scores.
    pub fn fit(&self, network: &Network) -> Field {
        /// Keeps a flat image from dividing by zero.
        const LEAST_DIFFERENCE: f32 = 1e-6;
        let usual_difference =
            (self.differences.iter().sum::<f32>() / self.differences.len() as f32).max(LEAST_DIFFERENCE);
        let (terms, mut logarithms) = (self.terms(network, usual_difference), START);
        minimize(&mut logarithms, TOLERANCE, MOST_PASSES, |logarithms, gradient| {
            Some(self.loss(&terms, logarithms, gradient))
        });
        let [own_weight, coupling, like_coupling] = logarithms.map(|logarithm| logarithm.exp() as f32);
        Field { own_weight, coupling, like_coupling, usual_difference }
    }

    /// For each example and each label, the three numbers that the field's weights multiply.
    fn terms(&self, network: &Network, usual_difference: f32) -> Vec<[f64; 3]> {
        let stride = (PIXELS * self.outputs.len()).next_multiple_of(LANES);
        let shares = &mut network.outputs(&self.features)[..];
        let scores: Vec<f32> = bytemuck::cast_slice(shares).to_vec();
        softmax(shares, stride / LANES);
        let (shares, mut terms): (&[f32], _) = (bytemuck::cast_slice(shares), Vec::new());
        for (example, differences) in self.differences.chunks_exact(PIXELS - 1).enumerate() {
            for at in (PIXELS * example..scores.len()).step_by(stride) {
                let around = &shares[at + 1..at + PIXELS];
                let alike = around
                    .iter()
                    .zip(differences)
                    .map(|(share, &one)| share * likeness(one, usual_difference));
                terms.push([scores[at], around.iter().sum(), alike.sum()].map(f64::from));
            }
        }
        terms
    }

    fn loss(&self, terms: &[[f64; 3]], logarithms: &[f64], gradient: &mut [f64]) -> f64 {
        let weights: [f64; 3] = std::array::from_fn(|at| logarithms[at].exp());
        let (count, mut loss, mut shares) = (self.outputs.len() as f64, 0.0, Vec::new());
        for at in 0..START.len() {
            loss += PENALTY * (logarithms[at] - START[at]).powi(2);
            gradient[at] = 2.0 * PENALTY * (logarithms[at] - START[at]);
        }
        for (terms, &output) in terms.chunks_exact(terms.len() / self.outputs.len()).zip(&self.outputs) {
            shares.clear();
            shares.extend(terms.iter().map(|terms| crate::optim::vector::dot(terms, &weights)));
            let own_score = shares[output];
            loss += (crate::crf::softmax_with_log_sum(&mut shares) - own_score) / count;
            shares[output] -= 1.0;
            for (terms, surplus) in terms.iter().zip(&shares) {
                (0..START.len()).for_each(|at| gradient[at] += surplus * terms[at] * weights[at] / count);
            }
        }
        loss
    }
}
