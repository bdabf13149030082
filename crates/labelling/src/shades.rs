//! The shades that each label has, by which a guess at an image's exposure is judged.
//!
//! Under the right exposure, an image's histogram is a mixture of the labels' histograms, whatever their shares are.

use serde::{Deserialize, Serialize};

/// So many channels have a histogram, each with so many bins.
const CHANNELS: usize = 3;
const BINS: usize = 64;
/// Half of the bins lie within this many standard deviations of the mean. Further out they grow ever wider.
const MIDDLE: f32 = 2.0;
/// The rounds of expectation-maximization that find the labels' shares.
const ROUNDS: usize = 20;

/// The histograms of the first channels of some pixels, one after another. Together they add up to 1.
pub fn histogram(channels: &[Vec<f32>]) -> Vec<f32> {
    /// A value is spread over five bins, so that the steps between the levels of an 8-bit image leave no gaps.
    const SPREAD: [f32; 5] = [1.0, 2.0, 3.0, 2.0, 1.0];
    let mut counts = vec![0.0; Shades::length(channels.len())];
    for (counts, values) in counts.chunks_exact_mut(BINS).zip(channels) {
        for value in values {
            let place = 0.5 + 0.5 * value / (MIDDLE + value.abs());
            let first = (place * (BINS - SPREAD.len()) as f32 + 0.5) as usize;
            counts[first..].iter_mut().zip(SPREAD).for_each(|(count, share)| *count += share);
        }
    }
    let total = counts.iter().sum::<f32>().max(1.0);
    counts.iter().map(|count| count / total).collect()
}

/// A [`histogram`] for each label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shades(pub Vec<Vec<f32>>);

impl Shades {
    /// The length of the histogram of so many channels.
    pub fn length(channels: usize) -> usize {
        channels.min(CHANNELS) * BINS
    }

    fn mixture(&self, shares: &[f32], bin: usize) -> f32 {
        self.0.iter().zip(shares).map(|(own, share)| share * own[bin]).sum::<f32>().max(f32::MIN_POSITIVE)
    }

    /// The share of each label that best explains a histogram.
    pub fn shares(&self, histogram: &[f32]) -> Vec<f32> {
        let mut shares = vec![1.0; self.0.len()];
        for _ in 0..ROUNDS {
            let mixture = Vec::from_iter((0..histogram.len()).map(|bin| self.mixture(&shares, bin)));
            for (share, own) in shares.iter_mut().zip(&self.0) {
                let bins = own.iter().zip(&mixture).zip(histogram);
                *share = bins.map(|((own, all), seen)| *share * own / all * seen).sum();
            }
            let total = shares.iter().sum::<f32>().max(f32::MIN_POSITIVE);
            shares.iter_mut().for_each(|share| *share /= total);
        }
        shares
    }

    /// The squared Hellinger distance from a histogram to that mixture: 0 if they are equal, and 1 if they share no bin.
    pub fn misfit(&self, histogram: &[f32]) -> f32 {
        let shares = self.shares(histogram);
        1.0 - histogram
            .iter()
            .enumerate()
            .map(|(bin, seen)| (seen * self.mixture(&shares, bin)).sqrt())
            .sum::<f32>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_mixture_fits_and_another_shade_does_not() {
        let of = |values: &[f32]| histogram(&[values.to_vec()]);
        let (shades, mixed) = (Shades(vec![of(&[-1.0]), of(&[2.0])]), of(&[-1.0, 2.0, 2.0, 2.0]));
        assert!((shades.shares(&mixed)[1] - 0.75).abs() < 1e-5 && shades.misfit(&mixed) < 1e-5);
        assert!(shades.misfit(&of(&[0.0])) > 0.99);
    }
}
