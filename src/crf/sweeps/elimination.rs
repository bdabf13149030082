//! Exact inference on a narrow grid, by the forward-backward algorithm over whole rows.
//!
//! The pixels are summed out one by one. What is left to know of those already passed is the label of the
//! latest one in each column, so a state is a number with one digit for each column.

use crate::crf::grid::GridScores;
use crate::crf::potentials::highest;

/// The most states over all pixels: 16 MB, and some milliseconds. It admits 13 × 13 pixels with 2 labels.
const MOST_STATES: usize = 1 << 21;

/// log Z and the marginals, or `None` if the grid is too wide.
pub fn solve(scores: &GridScores) -> Option<(f64, Vec<f64>)> {
    let (k, pixels) = (scores.label_count, scores.couplings.len());
    let states =
        k.checked_pow(scores.width as u32).filter(|states| states.saturating_mul(pixels) <= MOST_STATES)?;
    let (mut log_z, mut sums) = (0.0, vec![0.0; states]);
    sums[0] = 1.0;
    let mut forward = Vec::with_capacity(pixels);
    for pixel in 0..pixels {
        let step = Step::new(scores, pixel);
        step.replace_label(&mut sums);
        step.weigh(&mut sums);
        log_z += step.top + normalize(&mut sums).ln();
        forward.push(sums.clone());
    }
    let mut marginals = vec![0.0; pixels * k];
    sums.fill(1.0);
    for (pixel, marginal) in marginals.chunks_mut(k).enumerate().rev() {
        let step = Step::new(scores, pixel);
        let runs = forward[pixel].chunks(step.place).zip(sums.chunks(step.place));
        for ((before, after), label) in runs.zip((0..k).cycle()) {
            marginal[label] += before.iter().zip(after).map(|(a, b)| a * b).sum::<f64>();
        }
        normalize(marginal);
        step.weigh(&mut sums);
        step.replace_label(&mut sums);
        normalize(&mut sums);
    }
    Some((log_z, marginals))
}

/// What one pixel does to the sums over the states.
struct Step {
    /// The value of one unit of its column's digit.
    place: usize,
    /// Its best score, and exp(score − that) for each label.
    top: f64,
    own: Vec<f64>,
    /// exp J of its edges to the left and up.
    left: f64,
    up: f64,
}

impl Step {
    fn new(scores: &GridScores, pixel: usize) -> Self {
        let (k, column) = (scores.label_count, pixel % scores.width);
        let of_pixel = &scores.node[pixel * k..][..k];
        let top = highest(of_pixel);
        let coupling = |back: usize, edge: usize| {
            pixel.checked_sub(back).map_or(1.0, |at| scores.couplings[at][edge].exp())
        };
        let own = of_pixel.iter().map(|score| (score - top).exp()).collect();
        Self { place: k.pow(column as u32), top, own, left: coupling(1, 0), up: coupling(scores.width, 1) }
    }

    /// Sums over the label of the pixel above, whose digit this pixel takes over.
    fn replace_label(&self, sums: &mut [f64]) {
        for block in sums.chunks_mut(self.place * self.own.len()) {
            for rest in 0..self.place {
                let total: f64 = block[rest..].iter().step_by(self.place).sum();
                block[rest..]
                    .iter_mut()
                    .step_by(self.place)
                    .for_each(|sum| *sum = total + (self.up - 1.0) * *sum);
            }
        }
    }

    /// Multiplies in the pixel's own score, and its coupling to the left.
    fn weigh(&self, sums: &mut [f64]) {
        let (k, lower) = (self.own.len(), self.place / self.own.len());
        for (run, label) in sums.chunks_mut(self.place).zip((0..k).cycle()) {
            run.iter_mut().for_each(|sum| *sum *= self.own[label]);
            run[label * lower..][..lower].iter_mut().for_each(|sum| *sum *= self.left);
        }
    }
}

/// Scales numbers to a sum of 1, and returns the sum that they had.
fn normalize(values: &mut [f64]) -> f64 {
    let total: f64 = values.iter().sum();
    values.iter_mut().for_each(|value| *value /= total);
    total
}
