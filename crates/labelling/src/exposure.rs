//! The exposure of an image, which is taken out of it before it is labelled.

use serde::{Deserialize, Serialize};

/// An image with less than this share of the usual contrast is taken to be nearly empty, and not to be dim.
/// Stretching it further would turn its noise into objects.
const LEAST_CONTRAST: f32 = 0.5;
/// A band whose deviation is further than this factor from that of the shared gain has an exposure of its own.
const MOST_IMBALANCE: f32 = 1.5;
/// A value is cut off at so many standard deviations, so that a hot pixel does not swamp its surroundings.
const FURTHEST: f32 = 30.0;

/// The middle value, or 0 if there is none.
fn median(values: impl Iterator<Item = f32>) -> f32 {
    let mut values = Vec::from_iter(values);
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f32::total_cmp).1 }
}

/// The median of each band of some pixels.
pub fn medians(pixels: &[f32], bands: usize) -> Vec<f32> {
    (0..bands).map(|band| median(pixels.iter().skip(band).step_by(bands).copied())).collect()
}

/// For each band of an image, the value that becomes 0 and the difference that becomes 1: a mean and a standard deviation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exposure(pub(crate) Vec<[f32; 2]>);

impl Exposure {
    /// The mean and the standard deviation of each band of some pixels.
    pub(crate) fn measure(pixels: &[f32], bands: usize) -> Self {
        let (mut sums, count) = (vec![[0.0_f64; 2]; bands], (pixels.len() / bands).max(1) as f64);
        // The sums are taken about the first pixel, so that a large offset costs no precision.
        let origin = Vec::from_iter((0..bands).map(|band| pixels.get(band).map_or(0.0, |&at| f64::from(at))));
        for pixel in pixels.chunks_exact(bands) {
            for ((sums, &value), origin) in sums.iter_mut().zip(pixel).zip(&origin) {
                let offset = f64::from(value) - origin;
                *sums = [sums[0] + offset, sums[1] + offset * offset];
            }
        }
        let moments = |(sums, origin): (&[f64; 2], f64)| {
            let [mean, square] = sums.map(|sum| sum / count);
            [(origin + mean) as f32, ((square - mean * mean).max(0.0).sqrt() as f32).max(f32::MIN_POSITIVE)]
        };
        Self(sums.iter().zip(origin).map(moments).collect())
    }

    /// Of several, the one whose contrast is in the middle.
    pub(crate) fn usual(all: &[Self]) -> Self {
        let middle = median(all.iter().map(Self::total_deviation));
        all.iter().find(|one| one.total_deviation() == middle).unwrap_or(&all[0]).clone()
    }

    fn total_deviation(&self) -> f32 {
        self.0.iter().map(|[_, deviation]| deviation).sum()
    }

    /// The standard deviation under which a band counts as nearly empty. A dim image has a low mean too.
    fn least_deviation(own: [f32; 2], usual: [f32; 2]) -> f32 {
        let size = |pair: [f32; 2]| pair.map(|part| f64::from(part).powi(2)).iter().sum::<f64>().sqrt();
        LEAST_CONTRAST * usual[1] * (size(own) / size(usual)).min(1.0) as f32
    }

    /// Whether its image has too little contrast to tell its exposure by.
    pub(crate) fn is_faint(&self, usual: &Self) -> bool {
        let least = self.0.iter().zip(&usual.0).map(|(&own, &usual)| Self::least_deviation(own, usual));
        self.total_deviation() < least.sum()
    }

    /// Exposure scales all bands alike, while what is in view changes one band's deviation against another's.
    /// So the bands share one gain, as far as their own deviations allow.
    pub(crate) fn balanced(&self, usual: &Self) -> Self {
        let gain = self.total_deviation() / usual.total_deviation();
        let band = |(&own, &usual): (&[f32; 2], &[f32; 2])| {
            let shared = (gain * usual[1]).min(own[1] * MOST_IMBALANCE).max(own[1] / MOST_IMBALANCE);
            [own[0], shared.max(Self::least_deviation(own, usual))]
        };
        Self(self.0.iter().zip(&usual.0).map(band).collect())
    }

    /// This one with another offset, and then with another gain too. Under both, a pixel of the values `from` gets the
    /// standardized values `to`.
    pub(crate) fn moved(&self, from: &[f32], to: &[f32]) -> [Self; 2] {
        let unmoved: f32 = self.0.iter().zip(to).map(|([mean, deviation], to)| mean + to * deviation).sum();
        let ratio = from.iter().sum::<f32>() / unmoved;
        [1.0, if ratio.is_normal() && ratio > 0.0 { ratio } else { 1.0 }].map(|gain| {
            let deviations = self.0.iter().map(|[_, deviation]| (gain * deviation).max(f32::MIN_POSITIVE));
            let band = |(deviation, (from, to)): (f32, (&f32, &f32))| [from - to * deviation, deviation];
            Self(deviations.zip(from.iter().zip(to)).map(band).collect())
        })
    }

    pub(crate) fn standardize(&self, pixels: &mut [f32]) {
        for pixel in pixels.chunks_exact_mut(self.0.len()) {
            for (value, [mean, deviation]) in pixel.iter_mut().zip(&self.0) {
                *value = ((*value - mean) / deviation).clamp(-FURTHEST, FURTHEST);
            }
        }
    }

    pub(crate) fn standardized(&self, pixels: &[f32]) -> Vec<f32> {
        let mut pixels = pixels.to_vec();
        self.standardize(&mut pixels);
        pixels
    }
}
