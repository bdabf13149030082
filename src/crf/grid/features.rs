//! The demo's model of an image: which features it has, and how its weights are tied.
//!
//! Each label but the last has a bias and a slope on the pixel's value. Neighbours with equal labels
//! score J, a weighted sum of the edge's features. The node weights come first, label by label.

use super::Picture;
use crate::Result;
use crate::crf::graph::grid_edges;
use crate::crf::{Example, Graph, Model};
use crate::optim::vector::dot;
use crate::settings::Choice;
use ndarray::{Array2, Array3, Array4, ShapeBuilder};
use std::rc::Rc;

/// What the coupling of two neighbours depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeFeatures {
    /// `[1, xᵢ, xⱼ]`, with i the upper or left pixel.
    Intensities,
    /// `[1, 1 / (1 + |xᵢ − xⱼ|)]`, which is never negative.
    Contrast,
}

impl Choice for EdgeFeatures {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Intensities, "intensities", "Both pixels' values"),
        (Self::Contrast, "contrast", "How alike the pixels are"),
    ];
}

impl EdgeFeatures {
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Intensities => &["coupling", "coupling × first pixel", "coupling × second pixel"],
            Self::Contrast => &["coupling", "coupling × likeness"],
        }
    }

    /// The features of one edge, padded with zero.
    fn of(self, first: f64, second: f64) -> [f64; 3] {
        match self {
            Self::Intensities => [1.0, first, second],
            Self::Contrast => [1.0, 1.0 / (1.0 + (first - second).abs()), 0.0],
        }
    }

    /// The name of each weight.
    pub(in crate::crf) fn weight_names(self, label_count: usize) -> Vec<String> {
        let nodes =
            (0..label_count - 1).flat_map(|k| [format!("label {k} bias"), format!("label {k} × pixel")]);
        nodes.chain(self.names().iter().map(|&name| name.to_owned())).collect()
    }

    pub(super) fn model(self, label_count: usize) -> Result<Model> {
        let (k, free) = (label_count, label_count - 1);
        let node_map =
            Array3::from_shape_fn((1, k, 2), |(_, label, f)| (label < free).then_some(2 * label + f));
        let edge_map = Array4::from_shape_fn((1, k, k, self.names().len()), |(_, a, b, f)| {
            (a == b).then_some(2 * free + f)
        });
        Model::new(&node_map, &edge_map)
    }

    /// The features of a standardized picture, whose grid is `graph`.
    pub(super) fn example(self, picture: &Picture, graph: Rc<Graph>) -> Example {
        let x = picture.observed();
        // Column by column, which is how a model with shared maps reads them.
        let mut node_features = Array2::ones((x.len(), 2).f());
        x.iter().enumerate().for_each(|(i, &x)| node_features[[i, 1]] = x);
        let mut edge_features = Array2::ones((graph.edge_count(), self.names().len()).f());
        for (e, [i, j]) in graph.edges().enumerate() {
            let features = self.of(x[i], x[j]);
            (1..self.names().len()).for_each(|f| edge_features[[e, f]] = features[f]);
        }
        Example { graph, node_features, edge_features }
    }
}

/// The weights, split by what they score.
#[derive(Clone, Copy)]
pub struct Weights<'a> {
    pub node: &'a [f64],
    pub edge: &'a [f64],
    pub features: EdgeFeatures,
}

impl Weights<'_> {
    pub fn label_count(&self) -> usize {
        self.node.len() / 2 + 1
    }

    /// S(y) on a standardized picture.
    pub fn score(&self, picture: &Picture, labels: &[u8]) -> f64 {
        let x = picture.observed();
        let node = |(&label, &x): (&u8, &f64)| {
            self.node.chunks(2).nth(label.into()).map_or(0.0, |w| w[0] + w[1] * x)
        };
        let agreeing = grid_edges(picture.width(), picture.height()).filter(|&[i, j]| labels[i] == labels[j]);
        labels
            .iter()
            .zip(x)
            .map(node)
            .chain(agreeing.map(|[i, j]| dot(self.edge, &self.features.of(x[i], x[j]))))
            .sum()
    }

    /// Bounds on the magnitude of a node's score and of an edge's, where no pixel exceeds `x` in magnitude.
    pub fn largest_scores(&self, x: f64) -> (f64, f64) {
        let bound = |weights: &[f64], x: f64| {
            weights[0].abs() + x * weights[1..].iter().map(|w| w.abs()).sum::<f64>()
        };
        let node = self.node.chunks(2).map(|weights| bound(weights, x)).fold(0.0, f64::max);
        (node, bound(self.edge, if self.features == EdgeFeatures::Contrast { 1.0 } else { x }))
    }
}
