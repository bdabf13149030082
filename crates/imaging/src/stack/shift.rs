//! The shift between two small images of one size, by cross-correlation.

use super::frame::mean_and_deviation;
use crate::filters::blur;
use crate::filters::fft::Fft;
use crate::raster::Image;

/// Shading broader than this many pixels is removed. It is mostly uneven light, which does not move.
const BACKGROUND: f64 = 4.0;
/// Detail is clipped at this many standard deviations, so that one bright spot cannot make a match.
const CLIP: f32 = 2.5;
/// Peaks of this share of the highest are as good as it, as in a repeating pattern. The nearest is then taken.
const AS_GOOD: f32 = 0.9;

/// Where `second` shows what `first` shows at the origin, and how many standard deviations of the whole
/// correlation surface that peak is high.
pub fn best_shift(first: &Image, second: &Image) -> Option<([f64; 2], f64)> {
    let fft = Fft::new([first.width(), first.height()]);
    let [first, second] = [first, second].map(|image| {
        let background = blur(image, BACKGROUND);
        let detail: Vec<f32> =
            image.data().iter().zip(background.data()).map(|(all, broad)| all - broad).collect();
        let (mean, deviation) = mean_and_deviation(&detail);
        let mut grid = fft.zeros();
        for (y, row) in (0..).zip(detail.chunks_exact(image.width())) {
            for (x, value) in (0..).zip(row).filter(|(_, value)| value.is_finite() && deviation > 0.0) {
                grid.add(x, y, [((value - mean) / deviation).clamp(-CLIP, CLIP), 0.0]);
            }
        }
        fft.forward(grid)
    });
    let surface = fft.correlate(&second, &first);
    let size = fft.size().map(|length| length as isize);
    let signed =
        |peak: [isize; 2]| [0, 1].map(|axis| (peak[axis] + size[axis] / 2) % size[axis] - size[axis] / 2);
    let peaks = surface.peaks(AS_GOOD).into_iter().map(|(height, peak)| (height, signed(peak)));
    let (height, [x, y]) = peaks.min_by_key(|(_, [x, y])| x * x + y * y)?;

    let row = |y: isize| (0..size[0]).map(|x| surface.real(x, y).powi(2)).sum::<f32>();
    let deviation = ((0..size[1]).map(row).sum::<f32>() / (size[0] * size[1]) as f32).sqrt();
    // The top of the parabola through the peak and its two neighbours.
    let between = |dx: isize, dy: isize| {
        let (before, after) = (surface.real(x - dx, y - dy), surface.real(x + dx, y + dy));
        f64::from((after - before) / (4.0 * height - 2.0 * (before + after)).max(f32::MIN_POSITIVE))
    };
    Some(([x as f64 + between(1, 0), y as f64 + between(0, 1)], f64::from(height / deviation)))
}
