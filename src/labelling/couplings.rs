//! Learns the field's weights, by L-BFGS on the likelihood of the examples after one update of mean field.
//!
//! That needs no label on an example's neighbours, so strokes teach it as whole masks do.

use super::examples::Example;
use crate::optim::minimize;
use crate::optim::vector::dot;
use crate::random::{Generator, normal};
use descent_lab_labelling::{Features, Field, Messages, Network, probabilities};

/// The count of the weights that all labels share: the own weight, and then the couplings.
const SHARED: usize = 1 + Field::RANGES;
/// The own weight and the couplings are drawn towards these. That decides where the examples do not, as when no stroke
/// comes near a boundary.
const USUAL_OWN_WEIGHT: f64 = 0.5;
const USUAL_COUPLING: f64 = 0.8;
/// The penalties on the squared logarithm of a weight's ratio to its usual value, and on the square of a bias.
const WEIGHT_PENALTY: f64 = 0.02;
const BIAS_PENALTY: f64 = 1e-3;
/// The standard deviation of the noise on an example's own scores. The network has learned the examples, so without
/// the noise it would seem more reliable than it is on other pixels, and the couplings would seem needless.
const SCORE_NOISE: f64 = 1.0;
const TOLERANCE: f64 = 1e-3;
const MOST_PASSES: u64 = 20;

/// Some examples, each with the messages from around it.
pub struct Neighbourhoods {
    usual_difference: f32,
    random: Generator,
    outputs: Vec<usize>,
    /// For each example and each label, the numbers that the shared weights multiply.
    terms: Vec<[f64; SHARED]>,
}

impl Neighbourhoods {
    /// With none.
    pub fn new(usual_difference: f32, random: Generator) -> Self {
        Self { usual_difference, random, outputs: Vec::new(), terms: Vec::new() }
    }

    /// Adds examples of one window. The messages are found at half the resolution, for a quarter of the cost.
    pub fn add(&mut self, network: &Network, features: &Features, examples: &[Example]) {
        let (shares, first) =
            (probabilities(network.scores(features, 0..features.height, 1)), self.terms.len());
        let (labels, width, colours) = (shares.len(), features.width.div_ceil(2), features.halved_colours());
        let inputs = examples.iter().flat_map(|example| features.at(example.place[0], example.place[1], 0));
        let scores = network.outputs(&Vec::from_iter(inputs));
        for (at, example) in examples.iter().enumerate() {
            self.outputs.push(example.output);
            for row in &scores {
                self.terms.push([f64::from(row[at]) + SCORE_NOISE * normal(&mut self.random); SHARED]);
            }
        }
        let mut messages = Messages::new(shares, colours.iter().map(Vec::as_slice).collect(), width);
        for range in 1..SHARED {
            let means = messages.widen(self.usual_difference);
            for (terms, Example { place: [x, y], .. }) in self.terms[first..].chunks_mut(labels).zip(examples)
            {
                for (terms, means) in terms.iter_mut().zip(means) {
                    terms[range] = means[y / 2 * width + x / 2].into();
                }
            }
        }
    }

    /// The field that suits them, if each label has its share of the weight.
    pub fn fit(&self, shares: &[f64]) -> Field {
        let count = |output: usize| self.outputs.iter().filter(|&&own| own == output).count().max(1) as f64;
        let weights = Vec::from_iter(shares.iter().enumerate().map(|(output, share)| share / count(output)));
        let mut parameters = vec![0.0; SHARED + shares.len()];
        minimize(&mut parameters, TOLERANCE, MOST_PASSES, |parameters, gradient| {
            Some(self.loss(&weights, parameters, gradient))
        });
        let [own_weight, couplings @ ..] = shared_weights(&parameters).map(|weight| weight as f32);
        let biases = parameters[SHARED..].iter().map(|&bias| bias as f32).collect();
        Field { own_weight, biases, couplings, usual_difference: self.usual_difference }
    }

    /// `weights` has the weight of one example of each label.
    fn loss(&self, weights: &[f64], parameters: &[f64], gradient: &mut [f64]) -> f64 {
        let (shared, biases, mut loss) = (shared_weights(parameters), &parameters[SHARED..], 0.0);
        for (at, (slope, parameter)) in gradient.iter_mut().zip(parameters).enumerate() {
            let penalty = if at < SHARED { WEIGHT_PENALTY } else { BIAS_PENALTY };
            loss += penalty * parameter * parameter;
            *slope = 2.0 * penalty * parameter;
        }
        let mut shares = Vec::new();
        for (terms, &output) in self.terms.chunks_exact(biases.len()).zip(&self.outputs) {
            shares.clear();
            shares.extend(terms.iter().zip(biases).map(|(terms, bias)| dot(terms, &shared) + bias));
            let (own_score, weight) = (shares[output], weights[output]);
            loss += weight * (crate::crf::softmax_with_log_sum(&mut shares) - own_score);
            shares[output] -= 1.0;
            for (label, (terms, surplus)) in terms.iter().zip(&shares).enumerate() {
                gradient[SHARED + label] += weight * surplus;
                (0..SHARED).for_each(|at| gradient[at] += weight * surplus * terms[at] * shared[at]);
            }
        }
        loss
    }
}

/// The first parameters are the logarithms of the weights' ratios to their usual values, which keeps them positive.
fn shared_weights(parameters: &[f64]) -> [f64; SHARED] {
    std::array::from_fn(|at| parameters[at].exp() * if at == 0 { USUAL_OWN_WEIGHT } else { USUAL_COUPLING })
}
