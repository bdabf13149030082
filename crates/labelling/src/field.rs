//! The couplings between pixels, near and far, and one update of mean field under them.
//!
//! As in the dense CRF of Krähenbühl and Koltun (2011), a pixel's message is the mean of the probabilities of the pixels
//! around it that have a like colour. The means are taken by the edge-avoiding à trous filter (Dammertz and others 2010),
//! whose cost does not grow with its reach.

use serde::{Deserialize, Serialize};

/// A contrast-sensitive Potts model, with a coupling for each of several ranges.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    /// What a pixel's own scores are multiplied by.
    pub own_weight: f32,
    /// What is added to the score of each label.
    pub biases: Vec<f32>,
    /// What a pixel gains by having the label of all the like pixels within 3, 7, 15, 31 and 63 pixels.
    pub couplings: [f32; Self::RANGES],
    /// The squared difference in colour at which two pixels count a quarter as much for each other as two of one colour.
    pub usual_difference: f32,
}

impl Field {
    /// How many couplings there are.
    pub const RANGES: usize = 5;
    /// The longest range, in pixels.
    pub const REACH: usize = (2 << Self::RANGES) - 1;

    /// Turns the pixels' own scores into those under the couplings.
    pub fn couple(&self, scores: &mut [Vec<f32>], mut messages: Messages) {
        for (scores, bias) in scores.iter_mut().zip(&self.biases) {
            scores.iter_mut().for_each(|score| *score = self.own_weight * *score + bias);
        }
        // The nearest neighbours have no coupling of their own, since the couplings are learned at half the resolution.
        messages.widen(self.usual_difference);
        for coupling in self.couplings {
            for (scores, means) in scores.iter_mut().zip(messages.widen(self.usual_difference)) {
                scores.iter_mut().zip(means).for_each(|(score, mean)| *score += coupling * mean);
            }
        }
    }
}

/// Each label's probability, averaged over an ever wider range. All its planes have one size.
pub struct Messages<'a> {
    means: Vec<Vec<f32>>,
    /// Room for the next means.
    sums: Vec<Vec<f32>>,
    colours: Vec<&'a [f32]>,
    width: usize,
    /// How far apart the pixels are that the next round mixes.
    distance: usize,
}

impl<'a> Messages<'a> {
    /// Starts from a plane of probabilities for each label, and a plane for each channel of colour.
    pub fn new(probabilities: Vec<Vec<f32>>, colours: Vec<&'a [f32]>, width: usize) -> Self {
        Self { sums: probabilities.clone(), means: probabilities, colours, width, distance: 1 }
    }

    /// Mixes each pixel with eight around it, which are twice as far away as in the last round. Gives the new means.
    pub fn widen(&mut self, usual_difference: f32) -> &[Vec<f32>] {
        let (width, distance, height) = (self.width, self.distance, self.means[0].len() / self.width);
        let (mut weights, inner) = (vec![0.0; width], width.saturating_sub(distance));
        for start in (0..height).map(|y| y * width) {
            let below = start + distance * width;
            // The first pixel of each of two runs that are paired, and their length. Each pair is met once.
            let pairs = [
                ([start, start + distance], inner),
                ([start, below], width),
                ([start, below + distance], inner),
                ([start + distance, below], inner),
            ];
            for (firsts, length) in pairs {
                if length > 0 && firsts[1] < height * width {
                    self.exchange(firsts, &mut weights[..length], usual_difference);
                }
            }
        }
        // A pixel's probabilities add up to 1, so its sums add up to the total of its weights.
        for row in (0..height).map(|y| y * width..(y + 1) * width) {
            weights.fill(0.0);
            for sums in &self.sums {
                weights.iter_mut().zip(&sums[row.clone()]).for_each(|(total, sum)| *total += sum);
            }
            for (sums, means) in self.sums.iter_mut().zip(&mut self.means) {
                sums[row.clone()].iter_mut().zip(&weights).for_each(|(sum, total)| *sum /= total);
                means[row.clone()].copy_from_slice(&sums[row.clone()]);
            }
        }
        self.distance *= 2;
        &self.means
    }

    /// Adds the means of each of two runs of pixels to the sums of the other, weighted by how alike they are.
    fn exchange(&mut self, [one, other]: [usize; 2], weights: &mut [f32], usual_difference: f32) {
        weights.fill(usual_difference);
        for colour in &self.colours {
            for ((sum, a), b) in weights.iter_mut().zip(&colour[one..]).zip(&colour[other..]) {
                *sum += (a - b) * (a - b);
            }
        }
        weights.iter_mut().for_each(|weight| *weight = (usual_difference / *weight).powi(2));
        for (sums, means) in self.sums.iter_mut().zip(&self.means) {
            for (to, from) in [(one, other), (other, one)] {
                for ((sum, weight), mean) in sums[to..].iter_mut().zip(&*weights).zip(&means[from..]) {
                    *sum += weight * mean;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_round_is_the_weighted_mean_of_nine_pixels() {
        let (width, height) = (11, 7);
        let colour = Vec::from_iter((0..width * height).map(|at| ((at * at) as f32).sin()));
        let mut plain = Vec::from_iter((0..width * height).map(|at| (at % 5) as f32 / 4.0));
        let others = plain.iter().map(|share| 1.0 - share).collect();
        let mut messages = Messages::new(vec![plain.clone(), others], vec![&colour], width);
        for distance in [1, 2, 4, 8, 16] {
            let mean = |at: usize| {
                let is_tap = |one: usize, other: usize| [0, distance].contains(&one.abs_diff(other));
                let taps = (0..plain.len())
                    .filter(|tap| is_tap(tap % width, at % width) && is_tap(tap / width, at / width));
                let weight = |tap: usize| (1.0 + (colour[tap] - colour[at]).powi(2) / 0.3).powi(-2);
                taps.clone().map(|tap| weight(tap) * plain[tap]).sum::<f32>() / taps.map(weight).sum::<f32>()
            };
            plain = (0..plain.len()).map(mean).collect();
            assert!(messages.widen(0.3)[0].iter().zip(&plain).all(|(one, other)| (one - other).abs() < 1e-5));
        }
    }
}
