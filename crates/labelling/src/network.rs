//! Fully connected layers with ReLU between them, on many pixels at once.
//!
//! It is the network of `descent_lab::fit` in single precision and SIMD, with the parameters in the same order, and
//! is tested against that one.

use crate::Features;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// One number for each of [`LANES`] pixels.
pub type Lanes = wide::f32x8;
/// How many pixels go through the arithmetic together.
pub const LANES: usize = 8;
/// So many units are summed together, which with their inputs fills the registers.
const UNITS: usize = 4;

/// A network and its parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    /// The count of the inputs, of the units of each hidden layer, and of the outputs.
    pub sizes: Vec<usize>,
    /// For each layer, a row of weights for each of its units, and then their biases.
    pub parameters: Vec<f32>,
}

/// Room for one pass over a batch of pixels. Each list has a row of `blocks` [`Lanes`] for each unit.
pub struct Pass {
    /// The count of pixels, divided by [`LANES`].
    pub blocks: usize,
    /// The inputs, and the outputs of each layer.
    pub values: Vec<Vec<Lanes>>,
    /// The loss's slope in the outputs of each layer.
    pub slopes: Vec<Vec<Lanes>>,
}

impl Network {
    /// Room for at least so many pixels.
    pub fn new_pass(&self, pixels: usize) -> Pass {
        let blocks = pixels.div_ceil(LANES);
        let values: Vec<_> = self.sizes.iter().map(|size| vec![Lanes::ZERO; size * blocks]).collect();
        Pass { blocks, slopes: values[1..].to_vec(), values }
    }

    /// Where a layer's weights and its biases are among the parameters.
    pub fn layer(&self, index: usize) -> (Range<usize>, Range<usize>) {
        let start = self.sizes[..=index].windows(2).map(|pair| (pair[0] + 1) * pair[1]).sum();
        let end = start + self.sizes[index] * self.sizes[index + 1];
        (start..end, end..end + self.sizes[index + 1])
    }

    /// Fills in each layer's outputs from the inputs, and gives those of the last.
    pub fn forward<'p>(&self, pass: &'p mut Pass) -> &'p mut [Lanes] {
        let last = self.sizes.len() - 1;
        for index in 0..last {
            let ((weights, biases), (before, after)) =
                (self.layer(index), pass.values.split_at_mut(index + 1));
            let (weights, biases) = (&self.parameters[weights], &self.parameters[biases]);
            multiply(weights, biases, &before[index], &mut after[0]);
            if index + 1 < last {
                after[0].iter_mut().for_each(|sum| *sum = sum.fast_max(Lanes::ZERO));
            }
        }
        &mut pass.values[last]
    }

    /// The outputs for some pixels, whose features follow one another. There is a row for each output.
    pub fn outputs(&self, features: &[f32]) -> Vec<Vec<f32>> {
        let pixels = features.len() / self.sizes[0];
        let mut pass = self.new_pass(pixels.max(1));
        let (stride, inputs) = (pass.blocks * LANES, bytemuck::cast_slice_mut::<_, f32>(&mut pass.values[0]));
        for (pixel, features) in features.chunks_exact(self.sizes[0]).enumerate() {
            inputs.chunks_exact_mut(stride).zip(features).for_each(|(row, &value)| row[pixel] = value);
        }
        let outputs: &[f32] = bytemuck::cast_slice(self.forward(&mut pass));
        outputs.chunks_exact(stride).map(|row| row[..pixels].to_vec()).collect()
    }

    /// Adds a number to each output.
    pub fn add_to_outputs(&mut self, terms: impl IntoIterator<Item = f32>) {
        let biases = self.layer(self.sizes.len() - 2).1;
        self.parameters[biases].iter_mut().zip(terms).for_each(|(bias, term)| *bias += term);
    }

    /// Writes the gradient, summed over the batch, from the last of `pass.slopes`.
    pub fn backward(&self, pass: &mut Pass, gradient: &mut [f64]) {
        let blocks = pass.blocks;
        for index in (0..self.sizes.len() - 1).rev() {
            let ((weights, biases), inputs) = (self.layer(index), &pass.values[index]);
            let (before, after) = pass.slopes.split_at_mut(index);
            for (slope, row) in gradient[biases].iter_mut().zip(after[0].chunks_exact(blocks)) {
                *slope = total(row.iter().fold(Lanes::ZERO, |sum, &one| sum + one));
            }
            correlate(&after[0], inputs, blocks, &mut gradient[weights.clone()]);
            if let Some(earlier) = before.last_mut() {
                let (count, weights) = (self.sizes[index], &self.parameters[weights]);
                let column = |input| weights.iter().skip(input).step_by(count).copied();
                multiply(&Vec::from_iter((0..count).flat_map(column)), &vec![0.0; count], &after[0], earlier);
                earlier
                    .iter_mut()
                    .zip(inputs)
                    .for_each(|(slope, input)| *slope &= input.simd_gt(Lanes::ZERO));
            }
        }
    }

    /// A plane for each output, with every 2^`scale`-th column and row of some rows.
    pub fn scores(&self, features: &Features, rows: Range<usize>, scale: usize) -> Vec<Vec<f32>> {
        let (width, rows) = (features.width.div_ceil(1 << scale), rows.step_by(1 << scale));
        let (mut pass, mut room) = (self.new_pass(width), Default::default());
        let (blocks, outputs) = (pass.blocks, self.sizes[self.sizes.len() - 1]);
        let mut planes = Vec::from_iter((0..outputs).map(|_| Vec::with_capacity(width * rows.len())));
        for y in rows {
            features.read_rows(y, scale, bytemuck::cast_slice_mut(&mut pass.values[0]), &mut room);
            for (plane, row) in planes.iter_mut().zip(self.forward(&mut pass).chunks_exact(blocks)) {
                plane.extend_from_slice(&bytemuck::cast_slice::<_, f32>(row)[..width]);
            }
        }
        planes
    }

    /// Adds to `features` what this network makes of the surroundings of each pixel.
    pub fn add_context_to(&self, features: &mut Features) {
        features.add_context(&probabilities(self.scores(features, 0..features.height, 1)));
    }
}

/// Turns a plane of scores for each label into one of probabilities.
pub fn probabilities(mut planes: Vec<Vec<f32>>) -> Vec<Vec<f32>> {
    /// So many [`Lanes`] of each plane are worked on at once.
    const BLOCKS: usize = 64;
    const RUN: usize = BLOCKS * LANES;
    let (mut lanes, length) = (vec![Lanes::ZERO; BLOCKS * planes.len()], planes[0].len());
    for run in (0..length).step_by(RUN).map(|start| start..length.min(start + RUN)) {
        let rows = bytemuck::cast_slice_mut::<_, f32>(&mut lanes).chunks_exact_mut(RUN);
        rows.zip(&planes).for_each(|(row, plane)| row[..run.len()].copy_from_slice(&plane[run.clone()]));
        softmax(&mut lanes, BLOCKS);
        let rows = bytemuck::cast_slice::<_, f32>(&lanes).chunks_exact(RUN);
        rows.zip(&mut planes).for_each(|(row, plane)| plane[run.clone()].copy_from_slice(&row[..run.len()]));
    }
    planes
}

/// Turns scores into probabilities. There is a row of `blocks` for each label.
pub fn softmax(scores: &mut [Lanes], blocks: usize) {
    /// A score that is further behind gives a probability so small that arithmetic on it is slow.
    const FURTHEST_BEHIND: f32 = -30.0;
    let count = scores.len() / blocks;
    for block in 0..blocks {
        let places = (0..count).map(|label| label * blocks + block);
        let highest = places.clone().fold(scores[block], |highest, at| highest.fast_max(scores[at]));
        let mut sum = Lanes::ZERO;
        for at in places.clone() {
            scores[at] = (scores[at] - highest).fast_max(Lanes::splat(FURTHEST_BEHIND)).exp();
            sum += scores[at];
        }
        places.for_each(|at| scores[at] /= sum);
    }
}

/// Adds the lanes in one order, so that every machine gives the same sum.
fn total(lanes: Lanes) -> f64 {
    let [a, b, c, d, e, f, g, h] = lanes.to_array();
    f64::from(((a + e) + (c + g)) + ((b + f) + (d + h)))
}

/// The rows from `first` on. Past the end, the last row repeats.
#[inline(always)]
fn rows_from<T>(matrix: &[T], length: usize, first: usize) -> [&[T]; UNITS] {
    std::array::from_fn(|unit| &matrix[((first + unit) * length).min(matrix.len() - length)..][..length])
}

/// outputs = weights × inputs + biases.
fn multiply(weights: &[f32], biases: &[f32], inputs: &[Lanes], outputs: &mut [Lanes]) {
    let (count, blocks) = (weights.len() / biases.len(), outputs.len() / biases.len());
    let mut column = vec![Lanes::ZERO; count];
    for block in 0..blocks {
        column.iter_mut().zip(inputs.chunks_exact(blocks)).for_each(|(input, row)| *input = row[block]);
        for first in (0..biases.len()).step_by(UNITS) {
            let sums = weighted_sums(rows_from(weights, count, first), &column);
            for (unit, sum) in (first..biases.len()).zip(sums) {
                outputs[unit * blocks + block] = sum + biases[unit];
            }
        }
    }
}

/// Sets each unit's row of `products` to the sums, over the batch, of its slope times each input.
fn correlate(slopes: &[Lanes], inputs: &[Lanes], blocks: usize, products: &mut [f64]) {
    let (units, count) = (slopes.len() / blocks, inputs.len() / blocks);
    for first in (0..units).step_by(UNITS) {
        let rows = rows_from(slopes, blocks, first);
        for (input, values) in inputs.chunks_exact(blocks).enumerate() {
            for (unit, sum) in (first..units).zip(weighted_sums(rows, values)) {
                products[unit * count + input] = total(sum);
            }
        }
    }
}

/// The dot product of each row with `values`.
#[inline(always)]
fn weighted_sums<T: Copy + Into<Lanes>>([a, b, c, d]: [&[T]; UNITS], values: &[Lanes]) -> [Lanes; UNITS] {
    let mut sums = [Lanes::ZERO; UNITS];
    for ((((&value, &a), &b), &c), &d) in values.iter().zip(a).zip(b).zip(c).zip(d) {
        sums[0] += value * a.into();
        sums[1] += value * b.into();
        sums[2] += value * c.into();
        sums[3] += value * d.into();
    }
    sums
}
