//! A quick check for detail that lies in the same pixels of two images.

use crate::align::prepare::PreparedPair;
use crate::raster::{Image, four};
use wide::f32x4;

/// Whether the images have one size, and share some detail at either of their two finest octaves.
pub fn may_have_pattern(pair: &PreparedPair) -> bool {
    let levels = pair.fixed.pyramid.levels.iter().zip(&pair.moving.pyramid.levels);
    pair.is_one_size() && levels.step_by(2).take(2).any(|(a, b)| share_detail([&a.image, &b.image]))
}

/// Whether some of the finest detail of two images of one size is the same at the same pixels.
pub fn share_detail([a, b]: [&Image; 2]) -> bool {
    /// Detail that correlates less than this is too faint to outdo a scene.
    const NOTABLE: f64 = 0.1;
    /// So many rows give the correlation to about a hundredth.
    const ROWS: usize = 150;
    let (width, mut sums) = (a.width(), [0.0; 3]);
    for y in (1..a.height().saturating_sub(1)).step_by((a.height() / ROWS) | 1) {
        let mut of_row = [f32x4::ZERO; 3];
        for at in (1..width.saturating_sub(4)).step_by(4).map(|x| y * width + x) {
            let laplacian = |image: &Image| {
                let lanes = |start| four(image.data(), start);
                lanes(at) * 4.0 - (lanes(at - 1) + lanes(at + 1) + lanes(at - width) + lanes(at + width))
            };
            let (a, b) = (laplacian(a), laplacian(b));
            let has_data = !(a + b).is_nan();
            let (a, b) = (a & has_data, b & has_data);
            of_row = [of_row[0] + a * b, of_row[1] + a * a, of_row[2] + b * b];
        }
        sums.iter_mut().zip(of_row).for_each(|(sum, lanes)| *sum += f64::from(lanes.reduce_add()));
    }
    sums[0] / (sums[1] * sums[2]).sqrt() > NOTABLE
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two white noises that share a part of their variance have Laplacians that correlate by that part.
    #[test]
    fn detail_is_shared_from_a_tenth_of_its_variance() {
        let noise = |seed: usize, x: usize, y: usize| {
            ((((seed * 200 + y) * 200 + x) as f64).sin() * 1e6).fract() as f32
        };
        for (share, expected) in [(0.06_f32, false), (0.14, true)] {
            let image = |seed| {
                Image::from_fn(200, 200, |x, y| {
                    share.sqrt() * noise(0, x, y).abs() + (1.0 - share).sqrt() * noise(seed, x, y).abs()
                })
            };
            assert_eq!(share_detail([&image(1), &image(2)]), expected);
        }
    }
}
