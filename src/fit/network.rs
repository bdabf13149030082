//! Fully connected layers, and backpropagation through them. With no hidden layer it is a linear model.

use crate::optim::vector::{add_scaled, dot};
use crate::random::{Generator, normal};
use crate::settings::Choice;
use std::ops::Range;

/// What a hidden unit makes of its weighted sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    /// The hyperbolic tangent.
    Tanh,
    /// max(0, z).
    Relu,
    /// 1 / (1 + e⁻ᶻ).
    Sigmoid,
}

impl Choice for Activation {
    const ALL: &[(Self, &str, &str)] =
        &[(Self::Tanh, "tanh", "tanh"), (Self::Relu, "relu", "ReLU"), (Self::Sigmoid, "sigmoid", "Sigmoid")];
}

impl Activation {
    fn apply(self, z: f64) -> f64 {
        match self {
            // One exponential is quicker than the library's tanh, and within 10⁻¹⁵ of it.
            Self::Tanh => 1.0 - 2.0 / (1.0 + (2.0 * z).exp()),
            Self::Relu => z.max(0.0),
            Self::Sigmoid => 1.0 / (1.0 + (-z).exp()),
        }
    }

    /// The derivative, from the unit's output.
    fn slope(self, output: f64) -> f64 {
        match self {
            Self::Tanh => 1.0 - output * output,
            Self::Relu => f64::from(output > 0.0),
            Self::Sigmoid => output * (1.0 - output),
        }
    }

    /// The variance of a starting weight times its unit's count of inputs, which keeps signals of one size from
    /// layer to layer (He and others 2015). A sigmoid is a quarter as steep as tanh.
    fn variance(self) -> f64 {
        match self {
            Self::Tanh => 1.0,
            Self::Relu => 2.0,
            Self::Sigmoid => 16.0,
        }
    }
}

/// One layer's place among the parameters: a row of weights for each of its units, and then their biases.
#[derive(Clone)]
pub struct Layer {
    pub inputs: usize,
    pub weights: Range<usize>,
    pub biases: Range<usize>,
}

pub struct Network {
    pub layers: Vec<Layer>,
    pub activation: Activation,
}

/// Room for one row's pass: the input and each layer's outputs, and the loss's slope in each of them.
pub struct Pass {
    pub values: Vec<Vec<f64>>,
    pub slopes: Vec<Vec<f64>>,
}

impl Network {
    /// `sizes` counts the inputs, the units of each hidden layer, and the outputs.
    pub fn new(sizes: &[usize], activation: Activation) -> Self {
        let mut start = 0;
        let layer = |pair: &[usize]| {
            let weights = start..start + pair[0] * pair[1];
            start = weights.end + pair[1];
            Layer { inputs: pair[0], biases: weights.end..start, weights }
        };
        Self { layers: sizes.windows(2).map(layer).collect(), activation }
    }

    pub fn dimension(&self) -> usize {
        self.layers.last().map_or(0, |layer| layer.biases.end)
    }

    pub fn is_linear(&self) -> bool {
        self.layers.len() == 1
    }

    /// Random weights, and random biases in the first layer, so that its units do not all bend at the origin.
    pub fn random_start(&self, scale: f64, random: &mut Generator) -> Vec<f64> {
        let mut start = vec![0.0; self.dimension()];
        for (index, layer) in self.layers.iter().enumerate() {
            let variance = if index + 1 < self.layers.len() { self.activation.variance() } else { 1.0 };
            let end = if index == 0 { layer.biases.end } else { layer.weights.end };
            let deviation = scale * (variance / layer.inputs as f64).sqrt();
            start[layer.weights.start..end].fill_with(|| deviation * normal(random));
        }
        start
    }

    pub fn new_pass(&self) -> Pass {
        let sizes =
            [self.layers[0].inputs].into_iter().chain(self.layers.iter().map(|layer| layer.biases.len()));
        let values: Vec<_> = sizes.map(|size| vec![0.0; size]).collect();
        Pass { slopes: values.clone(), values }
    }

    /// Fills in each layer's outputs from the input, which is `pass.values[0]`.
    pub fn forward(&self, params: &[f64], pass: &mut Pass) {
        for (index, layer) in self.layers.iter().enumerate() {
            let (before, after) = pass.values.split_at_mut(index + 1);
            let units =
                params[layer.weights.clone()].chunks_exact(layer.inputs).zip(&params[layer.biases.clone()]);
            for (output, (weights, bias)) in after[0].iter_mut().zip(units) {
                let sum = dot(weights, &before[index]) + bias;
                *output = if index + 1 < self.layers.len() { self.activation.apply(sum) } else { sum };
            }
        }
    }

    /// Adds the row's gradient to `gradient`, from the loss's slopes in the outputs, which are the last of `pass.slopes`.
    pub fn backward(&self, params: &[f64], pass: &mut Pass, gradient: &mut [f64]) {
        for (index, layer) in self.layers.iter().enumerate().rev() {
            let (input, (before, after)) = (&pass.values[index], pass.slopes.split_at_mut(index + 1));
            add_scaled(&mut gradient[layer.biases.clone()], 1.0, &after[0]);
            for (row, &slope) in gradient[layer.weights.clone()].chunks_exact_mut(layer.inputs).zip(&after[0])
            {
                add_scaled(row, slope, input);
            }
            if index > 0 {
                let earlier = &mut before[index];
                earlier.fill(0.0);
                for (weights, &slope) in
                    params[layer.weights.clone()].chunks_exact(layer.inputs).zip(&after[0])
                {
                    add_scaled(earlier, slope, weights);
                }
                earlier
                    .iter_mut()
                    .zip(input)
                    .for_each(|(slope, &output)| *slope *= self.activation.slope(output));
            }
        }
    }
}
