//! The CRF of a photograph with strokes, and the loss that trains it.

use super::geodesic;
use super::palette::{self, CLUSTERS, Shares};
use super::photo::Photo;
use crate::crf::potentials::{PerLabel, best_label, softmax_with_log_sum};
use crate::crf::{Graph, MOST_LABELS, UNLABELLED};
use crate::optim::minimize;
use crate::optim::vector::dot;
use crate::{Error, Result};

/// Each label gives this many training pixels, so that a long stroke does not outvote a short one.
const EXAMPLES_PER_LABEL: usize = 500;
/// The share of the coupling that is left across the sharpest edge. It keeps the boundary smooth there.
const LEAST_LIKENESS: f32 = 0.05;

/// L-BFGS stops at this tolerance or this many passes. The labels stop changing well before.
const TOLERANCE: f64 = 1e-4;
const MOST_PASSES: u64 = 40;

/// The weights that are fixed. They cannot be learned from strokes, since no stroke crosses a boundary, and
/// every painted pixel is at no distance from its own label.
#[derive(Clone, Copy)]
pub struct Priors {
    /// What two neighbours of the same colour gain by agreeing.
    pub coupling: f64,
    /// How much lower a label scores on another label's strokes than on its own.
    pub nearness: f64,
    /// The L2 penalty on the learned weights.
    pub l2: f64,
}

impl Priors {
    /// They were chosen on the photographs of `bench/crf.js`, where the results change little around them.
    pub const USUAL: Self = Self { coupling: 14.0, nearness: 3.0, l2: 6e-5 };
}

/// A photograph's field. It numbers the labels that were painted from 0, and has a weight for each of them
/// and each cluster of the palette.
pub struct StrokeModel {
    pub photo: Photo,
    pub priors: Priors,
    /// The user's number for each label.
    pub labels: Vec<u8>,
    /// The label of each working pixel that is in a long stroke.
    pub painted: Vec<u8>,
    /// The pixels that the short strokes decide, each with its label.
    pub corrected: Vec<(usize, u8)>,
    pub graph: Graph,
    /// How alike the two pixels of each edge are, from 0 to about 1.
    pub likeness: Vec<f32>,
    /// Indexed by `pixel * label_count + label`.
    pub remoteness: Vec<f32>,
    pub shares: Vec<Shares>,
    /// The training pixels, with their labels.
    examples: Vec<(usize, usize)>,
}

impl StrokeModel {
    /// The field of some paint, with no corrections.
    pub fn new(photo: Photo, labels: Vec<u8>, painted: Vec<u8>, priors: Priors) -> Self {
        let mut examples = Vec::new();
        for label in 0..labels.len() {
            let pixels: Vec<_> =
                (0..painted.len()).filter(|&pixel| usize::from(painted[pixel]) == label).collect();
            examples.extend(
                (0..EXAMPLES_PER_LABEL).map(|n| (pixels[n * pixels.len() / EXAMPLES_PER_LABEL], label)),
            );
        }
        if examples.is_empty() {
            // With no strokes there is one label and nothing to learn, but a race needs an item.
            examples.push((0, 0));
        }
        let graph = Graph::grid(photo.width, photo.height);
        Self {
            likeness: graph.edges().map(|[i, j]| LEAST_LIKENESS + (-photo.contrast(i, j)).exp()).collect(),
            remoteness: geodesic::remoteness(&photo, &painted, labels.len().max(1)),
            shares: palette::shares(&photo, examples.iter().map(|&(pixel, _)| pixel)),
            photo,
            priors,
            labels,
            painted,
            graph,
            examples,
            corrected: Vec::new(),
        }
    }

    /// The weights that L-BFGS finds.
    pub fn trained(&self) -> Vec<f64> {
        let (mut weights, all) = (vec![0.0; self.weight_count()], Vec::from_iter(0..self.example_count()));
        minimize(&mut weights, TOLERANCE, MOST_PASSES, |weights, gradient| {
            Some(self.loss(weights, &all, gradient).0)
        });
        weights
    }

    /// Fails unless at least two labels are painted.
    pub fn check_label_count(&self) -> Result<()> {
        match self.labels[..] {
            [] => Err(Error::refused(format!(
                "the strokes have no labelled pixel: every value is {UNLABELLED}, which means \"not labelled\""
            ))),
            [only] => Err(Error::refused(format!(
                "the strokes have only one label, {only}. Paint at least two, such as an object and its background"
            ))),
            _ => Ok(()),
        }
    }

    pub fn label_count(&self) -> usize {
        self.labels.len().max(1)
    }

    pub fn weight_count(&self) -> usize {
        self.label_count() * CLUSTERS
    }

    pub fn example_count(&self) -> usize {
        self.examples.len()
    }

    /// The learned part of a pixel's score for each label.
    pub fn appearance(&self, weights: &[f64], pixel: usize) -> PerLabel {
        let mut scores = [0.0; MOST_LABELS];
        for (score, weights) in scores.iter_mut().zip(weights.chunks(CLUSTERS)) {
            *score = self.shares[pixel]
                .iter()
                .map(|&(at, share)| weights[usize::from(at)] * f64::from(share))
                .sum();
        }
        scores
    }

    /// The mean of −log p(label | appearance) over some examples, plus the penalty, and the share of them
    /// that get a wrong label. Writes the gradient of the first.
    pub fn loss(&self, weights: &[f64], examples: &[usize], gradient: &mut [f64]) -> (f64, f64) {
        let (l2, count, mut sum, mut wrong) = (self.priors.l2, examples.len() as f64, 0.0, 0.0);
        gradient.iter_mut().zip(weights).for_each(|(slope, weight)| *slope = 2.0 * l2 * weight);
        for (pixel, label) in examples.iter().map(|&example| self.examples[example]) {
            let scores = &mut self.appearance(weights, pixel)[..self.label_count()];
            wrong += f64::from(usize::from(best_label(scores)) != label);
            let true_score = scores[label];
            sum += softmax_with_log_sum(scores) - true_score;
            scores[label] -= 1.0;
            for (slopes, surplus) in gradient.chunks_mut(CLUSTERS).zip(scores) {
                for (at, share) in self.shares[pixel] {
                    slopes[usize::from(at)] += *surplus * f64::from(share) / count;
                }
            }
        }
        (sum / count + l2 * dot(weights, weights), wrong / count)
    }
}
