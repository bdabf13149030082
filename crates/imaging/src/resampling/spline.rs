//! Smooth sampling by the cubic B-spline.
//!
//! Used without its prefilter, the spline blurs a little, and by nearly the same amount at every
//! sub-pixel offset. Bilinear sampling does not, and so draws an alignment towards certain offsets.

use crate::raster::Image;
pub use crate::raster::four;
use wide::{f32x4, i32x4};

/// The weights of four pixels in a row, for a point that is `t` past the second.
#[inline]
pub fn weights(t: f32) -> f32x4 {
    const SIXTH: f32 = 1.0 / 6.0;
    let t = f32x4::splat(t);
    let cubic = f32x4::from([-SIXTH, 0.5, -0.5, SIXTH]) * t + f32x4::from([0.5, -1.0, 0.5, 0.0]);
    (cubic * t + f32x4::from([-0.5, 0.0, 0.5, 0.0])) * t + f32x4::from([SIXTH, 4.0 * SIXTH, SIXTH, 0.0])
}

/// The sum down each column of the 4 × 4 pixels from index `start` on, with a weight for each row.
#[inline(always)]
fn column_sums(pixels: &[f32], start: usize, width: usize, weights: f32x4) -> f32x4 {
    let (square, [a, b, c, d]) = (&pixels[start..][..3 * width + 4], weights.to_array());
    let line = |n: usize| four(square, n * width);
    line(0) * a + line(1) * b + (line(2) * c + line(3) * d)
}

/// `column_sums` for four squares at once: each vector holds one column of all four.
#[inline(always)]
pub fn columns_of_four(pixels: &[f32], starts: i32x4, width: usize, down: [f32x4; 4]) -> [f32x4; 4] {
    let (starts, down) = (starts.to_array(), f32x4::transpose(down));
    f32x4::transpose([
        column_sums(pixels, starts[0] as usize, width, down[0]),
        column_sums(pixels, starts[1] as usize, width, down[1]),
        column_sums(pixels, starts[2] as usize, width, down[2]),
        column_sums(pixels, starts[3] as usize, width, down[3]),
    ])
}

/// Fills `samples`, a square of 10 × 10, from `first` on, by the two `strides` across and down.
///
/// A sample is NaN unless the sixteen pixels around it have data. Returns false if one is too near the edge.
pub fn sample_lattice(
    image: &Image,
    first: [f32; 2],
    strides: [[f32; 2]; 2],
    samples: &mut [f32; 100],
) -> bool {
    const COLUMNS: [f32; 100] = places(1);
    const ROWS: [f32; 100] = places(10);
    const fn places(period: usize) -> [f32; 100] {
        let (mut places, mut k) = ([0.0; 100], 0);
        while k < 100 {
            places[k] = (k / period % 10) as f32;
            k += 1;
        }
        places
    }
    let (width, pixels) = (image.width(), image.data());
    let ends = [width, image.height()].map(|length| f32x4::splat(length as f32 - 2.0));
    for (k, lanes) in samples.chunks_exact_mut(4).enumerate() {
        let (column, row) = (four(&COLUMNS, 4 * k), four(&ROWS, 4 * k));
        let along = |axis: usize| column * strides[0][axis] + row * strides[1][axis] + first[axis];
        let (x, y) = (along(0), along(1));
        if !(x.simd_ge(f32x4::ONE) & y.simd_ge(f32x4::ONE) & x.simd_lt(ends[0]) & y.simd_lt(ends[1])).all() {
            return false;
        }
        let (left, top) = (x.fast_trunc_int(), y.fast_trunc_int());
        let (across, down) =
            (weights_of_four(x - left.round_float()), weights_of_four(y - top.round_float()));
        let starts = (top - 1) * i32x4::splat(width as i32) + left - 1;
        let [a, b, c, d] = columns_of_four(pixels, starts, width, down);
        lanes.copy_from_slice((a * across[0] + b * across[1] + c * across[2] + d * across[3]).as_array());
    }
    true
}

/// [`sample_lattice`] at the pixels' own centres, from the one at `first` on. That needs only a short blur.
pub fn sample_pixels(image: &Image, [x, y]: [usize; 2], samples: &mut [f32; 100]) -> bool {
    let (width, pixels) = (image.width(), image.data());
    if x < 1 || y < 1 || x + 11 >= width || y + 11 >= image.height() {
        return false;
    }
    let blur = |before: f32x4, here: f32x4, after: f32x4| (before + after + here * 4.0) * (1.0 / 6.0);
    let mut line = [0.0; 12];
    for (row, result) in samples.chunks_exact_mut(10).enumerate() {
        let above = (y + row - 1) * width + x - 1;
        for (k, lanes) in line.chunks_exact_mut(4).enumerate() {
            let below = |rows: usize| four(pixels, above + rows * width + 4 * k);
            lanes.copy_from_slice(blur(below(0), below(1), below(2)).as_array());
        }
        for at in [0, 4, 6] {
            let mixed = blur(four(&line, at), four(&line, at + 1), four(&line, at + 2));
            result[at..at + 4].copy_from_slice(mixed.as_array());
        }
    }
    true
}

/// [`weights`] for four points at once: each vector holds one tap of all four.
#[inline]
fn weights_of_four(t: f32x4) -> [f32x4; 4] {
    let rest = f32x4::ONE - t;
    let outer = |t: f32x4| t * t * t * (1.0 / 6.0);
    let inner = |t: f32x4| (t * 0.5 - 1.0) * t * t + 2.0 / 3.0;
    [outer(rest), inner(t), inner(rest), outer(t)]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The plain twin of [`sample_lattice`], from the definition of the cubic B-spline.
    fn sample(image: &Image, x: f32, y: f32) -> f32 {
        let basis =
            |t: f32| ((2.0 - t.abs()).max(0.0).powi(3) - 4.0 * (1.0 - t.abs()).max(0.0).powi(3)) / 6.0;
        let term = |(k, pixel): (usize, &f32)| {
            pixel * basis(x - (k % image.width()) as f32) * basis(y - (k / image.width()) as f32)
        };
        image.data().iter().enumerate().map(term).sum()
    }

    #[test]
    fn the_lattice_has_the_values_of_the_plain_spline() {
        let image = Image::from_fn(31, 27, |x, y| ((x * x + 3 * y * y) as f32).sin());
        let (strides, mut samples) = ([[1.1, 0.4], [-0.5, 0.9]], [0.0; 100]);
        assert!(sample_lattice(&image, [9.3, 4.6], strides, &mut samples));
        for (k, fast) in samples.into_iter().enumerate() {
            let (column, row) = ((k % 10) as f32, (k / 10) as f32);
            let plain = sample(&image, 9.3 + 1.1 * column - 0.5 * row, 4.6 + 0.4 * column + 0.9 * row);
            assert!((fast - plain).abs() < 1e-4);
        }
        for first in [[5.3, 4.6], [9.3, 14.0], [f32::NAN, 4.6]] {
            assert!(!sample_lattice(&image, first, strides, &mut samples));
        }
    }

    #[test]
    fn so_have_the_pixels_own_centres() {
        let image = Image::from_fn(31, 27, |x, y| ((x * x + 3 * y * y) as f32).sin());
        let mut samples = [0.0; 100];
        for [x, y] in [[1, 1], [19, 15]] {
            assert!(sample_pixels(&image, [x, y], &mut samples));
            for (k, fast) in samples.into_iter().enumerate() {
                assert!((fast - sample(&image, (x + k % 10) as f32, (y + k / 10) as f32)).abs() < 1e-4);
            }
        }
        for first in [[0, 1], [1, 0], [20, 15], [19, 16]] {
            assert!(!sample_pixels(&image, first, &mut samples));
        }
    }
}
