//! The weights of the demo's model, which has one value for each pixel.

use crate::crf::grid::image::LabelledImage;
use crate::graphs::pairwise::grid_edges;
use crate::optim::vector::dot;

/// The weights, split by what they score.
#[derive(Clone, Copy)]
pub struct Weights<'a> {
    /// A bias and a slope for each label but the last.
    pub node: &'a [f64],
    /// Three for the edge features `intensities`, or two for `contrast`.
    pub edge: &'a [f64],
}

impl Weights<'_> {
    pub fn label_count(&self) -> usize {
        self.node.len() / 2 + 1
    }

    pub fn has_contrast(&self) -> bool {
        self.edge.len() == 2
    }

    /// S(y) of a standardized image's own labels, as the kernel counts it.
    pub fn score(&self, image: &LabelledImage) -> f64 {
        let (x, labels) = (image.observed(), image.labels());
        let node = |(&label, &x): (&u8, &f64)| {
            self.node.chunks(2).nth(label.into()).map_or(0.0, |w| w[0] + w[1] * x)
        };
        let edge = |[i, j]: [usize; 2]| match self.has_contrast() {
            true => dot(self.edge, &[1.0, 1.0 / (1.0 + (x[i] - x[j]).abs())]),
            false => dot(self.edge, &[1.0, x[i], x[j]]),
        };
        let agreeing = grid_edges(image.width(), image.height()).filter(|&[i, j]| labels[i] == labels[j]);
        labels.iter().zip(x).map(node).chain(agreeing.map(edge)).sum()
    }

    /// Bounds on the magnitude of a node's score and of an edge's, where no pixel exceeds `x` in magnitude.
    pub fn largest_scores(&self, x: f64) -> (f64, f64) {
        let bound = |weights: &[f64], x: f64| {
            weights[0].abs() + x * weights[1..].iter().map(|w| w.abs()).sum::<f64>()
        };
        let node = self.node.chunks(2).map(|weights| bound(weights, x)).fold(0.0, f64::max);
        (node, bound(self.edge, if self.has_contrast() { 1.0 } else { x }))
    }
}
