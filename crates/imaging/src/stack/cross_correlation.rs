//! The shift between two small images of one size, by cross-correlation.

use crate::filters::fft::Fft;
use crate::filters::high_pass;
use crate::raster::Image;
use crate::statistics::{mean_and_deviation, parabolic_peak};

/// Shading broader than this many pixels is removed. It is mostly uneven light, which does not move.
const BACKGROUND: f64 = 4.0;
/// Detail is clipped at this many standard deviations, so that one bright spot cannot make a match.
const CLIP: f32 = 2.5;
/// Peaks of this share of the highest are as good as it, as in a repeating pattern. The nearest is then taken.
const AS_GOOD: f32 = 0.9;

/// Where `second` shows what `first` shows at the origin, and the z-score of that peak: its height over the root mean
/// square of the whole correlation surface.
pub fn best_shift(first: &Image, second: &Image) -> Option<([f64; 2], f64)> {
    let fft = Fft::new(first.size());
    let [first, second] = [first, second].map(|image| {
        let detail = high_pass(image, BACKGROUND);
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

    let [columns, rows] = fft.size();
    let deviation = (surface.power(0..rows) / (columns * rows) as f32).sqrt();
    let fraction = |dx: isize, dy: isize| {
        f64::from(parabolic_peak(surface.real(x - dx, y - dy), height, surface.real(x + dx, y + dy)))
    };
    Some(([x as f64 + fraction(1, 0), y as f64 + fraction(0, 1)], f64::from(height / deviation)))
}
