//! The model of an image: which features it has, and how its weights are tied.
//!
//! Each label but the last has a bias and a slope on each feature of a pixel. Neighbours with equal labels
//! score J, a weighted sum of the edge's features. The node weights come first, label by label.

use super::image::Scale;
use super::{GridBeliefs, GridScores, LabelledImage, surroundings};
use crate::Result;
use crate::crf::{Example, Graph, Model};
use crate::graphs::pairwise::grid_edges;
use crate::optim::vector::{add_scaled, dot};
use crate::settings::Choice;
use ndarray::{Array2, Array3, Array4, ShapeBuilder};
use std::borrow::Cow;
use std::sync::Arc;

/// What a pixel's own scores depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeFeatures {
    /// Its value in each channel, as in the demo.
    Pixel,
    /// Those values, with local means and contrast at a few scales.
    Photo,
}

impl Choice for NodeFeatures {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Pixel, "pixel", "The pixel alone"),
        (Self::Photo, "photo", "The pixel and its surroundings"),
    ];
}

/// What the coupling of two neighbours depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeFeatures {
    /// `[1, xᵢ, xⱼ]`, with i the upper or left pixel, and x the mean of the channels.
    Intensities,
    /// `[1, 1 / (1 + ‖xᵢ − xⱼ‖)]`, which is never negative.
    Contrast,
    /// `[1, exp(−‖xᵢ − xⱼ‖² / 2m)]`, where m is the mean of that square over the training set.
    Gaussian,
}

impl Choice for EdgeFeatures {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Intensities, "intensities", "Both pixels' values"),
        (Self::Contrast, "contrast", "How alike the pixels are"),
        (Self::Gaussian, "gaussian", "Whether an edge separates them"),
    ];
}

impl EdgeFeatures {
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Intensities => &["coupling", "coupling × first pixel", "coupling × second pixel"],
            Self::Contrast | Self::Gaussian => &["coupling", "coupling × likeness"],
        }
    }
}

/// The features of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features {
    /// Those of a pixel.
    pub node: NodeFeatures,
    /// Those of two neighbours.
    pub edge: EdgeFeatures,
}

/// Finds the features of standardized images, on the scales of one training set.
pub struct Extractor {
    pub features: Features,
    channels: usize,
    /// The scale of each feature of the surroundings.
    scales: Vec<Scale>,
    /// The mean squared difference between neighbours.
    mean_square: f64,
}

/// The features of one image, but for the constant 1 that each node and edge has.
pub struct ImageFeatures<'a> {
    width: usize,
    /// For each feature, its value at each pixel.
    node: Vec<Cow<'a, [f64]>>,
    /// For each feature, its value on each pixel's edges to the right and down. The first is the constant,
    /// and all are 0 where there is no edge.
    edge: Vec<Vec<[f64; 2]>>,
}

impl Extractor {
    pub fn new(features: Features, training: &[LabelledImage]) -> Self {
        let (channels, mut scales, mut mean_square) = (training[0].channels(), Vec::new(), 0.0);
        if features.node == NodeFeatures::Photo {
            scales = surroundings::scales(training);
        }
        if features.edge == EdgeFeatures::Gaussian {
            let squares = training.iter().flat_map(|image| {
                grid_edges(image.width(), image.height()).map(|[i, j]| image.squared_distance(i, j))
            });
            let (sum, count) = squares.fold((0.0, 0.0), |(sum, count), square| (sum + square, count + 1.0));
            mean_square = if sum > 0.0 { sum / count } else { 1.0 };
        }
        Self { features, channels, scales, mean_square }
    }

    pub fn channels(&self) -> usize {
        self.channels
    }

    /// How many weights each label but the last has.
    pub fn weights_per_label(&self) -> usize {
        1 + self.channels + self.scales.len()
    }

    /// The name of each weight.
    pub fn weight_names(&self, label_count: usize) -> Vec<String> {
        let mut features: Vec<String> = match self.channels {
            1 => vec!["pixel".into()],
            count => (0..count).map(|channel| format!("channel {channel}")).collect(),
        };
        if self.features.node == NodeFeatures::Photo {
            features.extend(surroundings::names(&features));
        }
        let mut names = Vec::new();
        for label in 0..label_count - 1 {
            names.push(format!("label {label} bias"));
            names.extend(features.iter().map(|feature| format!("label {label} × {feature}")));
        }
        names.extend(self.features.edge.names().iter().map(|&name| name.to_owned()));
        names
    }

    /// The same model in its general form.
    pub fn model(&self, label_count: usize) -> Result<Model> {
        let (k, free, each) = (label_count, label_count - 1, self.weights_per_label());
        let node_map =
            Array3::from_shape_fn((1, k, each), |(_, label, f)| (label < free).then_some(each * label + f));
        let edge_map = Array4::from_shape_fn((1, k, k, self.features.edge.names().len()), |(_, a, b, f)| {
            (a == b).then_some(each * free + f)
        });
        Model::new(&node_map, &edge_map)
    }

    pub fn of<'a>(&self, image: &'a LabelledImage) -> ImageFeatures<'a> {
        let mut node: Vec<_> = (0..self.channels).map(|channel| image.channel(channel)).collect();
        if self.features.node == NodeFeatures::Photo {
            for (mut plane, scale) in surroundings::planes(image).into_iter().zip(&self.scales) {
                plane.iter_mut().for_each(|value| *value = scale.standardize(*value));
                node.push(plane.into());
            }
        }
        let mut edge = vec![on_edges(image, |_, _| 1.0)];
        match self.features.edge {
            EdgeFeatures::Intensities => {
                let grey = image.grey();
                edge.extend([on_edges(image, |i, _| grey[i]), on_edges(image, |_, j| grey[j])]);
            }
            EdgeFeatures::Contrast => {
                edge.push(on_edges(image, |i, j| 1.0 / (1.0 + image.squared_distance(i, j).sqrt())));
            }
            EdgeFeatures::Gaussian => {
                edge.push(on_edges(image, |i, j| {
                    (-0.5 * image.squared_distance(i, j) / self.mean_square).exp()
                }));
            }
        }
        ImageFeatures { width: image.width(), node, edge }
    }
}

/// A feature of each pixel's edges to the right and down, from the pixels at their two ends.
fn on_edges(image: &LabelledImage, feature: impl Fn(usize, usize) -> f64) -> Vec<[f64; 2]> {
    let (width, count) = (image.width(), image.pixel_count());
    let mut values = vec![[0.0; 2]; count];
    for start in (0..count).step_by(width) {
        (start..start + width - 1).for_each(|i| values[i][0] = feature(i, i + 1));
    }
    (0..count - width).for_each(|i| values[i][1] = feature(i, i + width));
    values
}

impl ImageFeatures<'_> {
    /// The scores that some weights give. It is the compact twin of [`Model::potentials`].
    pub fn scores(&self, weights: &[f64]) -> GridScores {
        let (node_weights, edge_weights) = weights.split_at(weights.len() - self.edge.len());
        let (each, pixels) = (1 + self.node.len(), self.edge[0].len());
        let k = node_weights.len() / each + 1;
        let (mut node, mut couplings) = (vec![0.0; pixels * k], vec![[0.0; 2]; pixels]);
        for (label, weights) in node_weights.chunks(each).enumerate() {
            node.chunks_exact_mut(k).for_each(|scores| scores[label] = weights[0]);
            for (plane, weight) in self.node.iter().zip(&weights[1..]) {
                node.chunks_exact_mut(k).zip(&**plane).for_each(|(scores, x)| scores[label] += weight * x);
            }
        }
        for (plane, &weight) in self.edge.iter().zip(edge_weights) {
            add_scaled(couplings.as_flattened_mut(), weight, plane.as_flattened());
        }
        GridScores { width: self.width, label_count: k, node, couplings }
    }

    /// The gradient in the weights, from the derivative along each score. It is the twin of [`Model::gradient`].
    pub fn gradient(&self, slopes: &GridBeliefs) -> Vec<f64> {
        let (k, mut gradient) = (slopes.node.len() / slopes.agreement.len(), Vec::new());
        for label in 0..k - 1 {
            let of_label: Vec<_> = slopes.node.chunks_exact(k).map(|slopes| slopes[label]).collect();
            gradient.push(of_label.iter().sum());
            gradient.extend(self.node.iter().map(|plane| dot(plane, &of_label)));
        }
        gradient
            .extend(self.edge.iter().map(|plane| dot(plane.as_flattened(), slopes.agreement.as_flattened())));
        gradient
    }

    /// The input of the general model. `graph` must be this image's grid.
    pub fn example(&self, graph: Arc<Graph>) -> Example {
        // Column by column, which is how a model with shared maps reads them.
        let mut node_features = Array2::ones((graph.node_count(), 1 + self.node.len()).f());
        for (f, plane) in self.node.iter().enumerate() {
            node_features.column_mut(1 + f).iter_mut().zip(&**plane).for_each(|(to, &from)| *to = from);
        }
        let mut edge_features = Array2::ones((graph.edge_count(), self.edge.len()).f());
        for (f, plane) in self.edge.iter().enumerate().skip(1) {
            let values = graph.edges().map(|[i, j]| plane[i][usize::from(j == i + self.width)]);
            edge_features.column_mut(f).iter_mut().zip(values).for_each(|(to, from)| *to = from);
        }
        Example { graph, node_features, edge_features }
    }
}
