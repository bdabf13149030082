//! The shift between two small images of one size, by cross-correlation.

use crate::filters::fft::Fft;
use crate::filters::{blur, high_pass};
use crate::raster::{Image, combine};
use crate::statistics::{mean_and_deviation, parabolic_peak};

/// Shading broader than this many pixels is removed. It is mostly uneven light, which does not move.
pub const BACKGROUND: f64 = 4.0;
/// Detail is clipped at this many standard deviations, so that one hot spot cannot make a match.
const CLIP: f32 = 2.5;
/// Peaks of this share of the highest are as good as it, as in a repeating pattern. The nearest is then taken.
const AS_GOOD: f32 = 0.9;

/// How much each part of an image counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Weighting {
    /// By its contrast. This sees furthest through noise, but one bright cell outweighs many dim ones.
    Contrast,
    /// All alike, so that a high peak shows that many places agree.
    Even,
}

/// Where `second` shows what `first` shows at the origin, and the z-score of that peak: its height over the root mean
/// square of the whole correlation surface. `None` if the peak is a ridge, as that of stripes is.
pub fn best_shift(first: &Image, second: &Image, weighting: Weighting) -> Option<([f64; 2], f64)> {
    /// A peak is a ridge if it keeps this share of its height, in some direction, for this many pixels. Detail is
    /// no broader than [`BACKGROUND`], so any other peak has fallen far by then.
    const RIDGE: (f32, isize) = (0.8, 6);
    let fft = Fft::new(first.size());
    let [first, second] = [first, second].map(|image| {
        let detail = high_pass(image, BACKGROUND);
        let detail = if weighting == Weighting::Even { with_even_contrast(&detail) } else { detail };
        let (mean, deviation) = mean_and_deviation(detail.data());
        let standardized = |&value: &f32| match value.is_finite() && deviation > 0.0 {
            true => [((value - mean) / deviation).clamp(-CLIP, CLIP), 0.0],
            false => [0.0; 2],
        };
        fft.forward(fft.grid([0; 2], image.width(), detail.data().iter().map(standardized)))
    });
    let surface = fft.correlate(&second, &first);
    let peaks = surface.peaks(AS_GOOD).into_iter().map(|(height, cell)| (height, surface.shift_at(cell)));
    let (height, [x, y]) = peaks.min_by_key(|(_, [x, y])| x * x + y * y)?;
    let stays_high = |radius: isize| {
        let mut ring = (-radius..=radius).flat_map(|along| [[along, radius], [radius, along]]);
        ring.any(|[dx, dy]| surface.real(x + dx, y + dy).max(surface.real(x - dx, y - dy)) > RIDGE.0 * height)
    };
    if (1..=RIDGE.1).all(stays_high) {
        return None;
    }

    let [columns, rows] = fft.size();
    let deviation = (surface.power(0..rows) / (columns * rows) as f32).sqrt();
    let fraction = |dx: isize, dy: isize| {
        f64::from(parabolic_peak(surface.real(x - dx, y - dy), height, surface.real(x + dx, y + dy)))
    };
    Some(([x as f64 + fraction(1, 0), y as f64 + fraction(0, 1)], f64::from(height / deviation)))
}

/// `detail` over its own root mean square around each pixel.
fn with_even_contrast(detail: &Image) -> Image {
    /// This share of the whole image's deviation is added, so that rounding in a flat part is not raised to detail.
    const FLOOR: f32 = 0.02;
    let floor = FLOOR * mean_and_deviation(detail.data()).1;
    let power = blur(&detail.with_data(combine(detail.data(), detail.data(), |a, b| a * b)), BACKGROUND);
    detail.with_data(combine(detail.data(), power.data(), |value, power| value / (power.sqrt() + floor)))
}
