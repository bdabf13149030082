//! Gaussian blur.

use crate::raster::{Image, LANES, are_finite, combine, is_known};
use multiversion::multiversion;

/// Smooths with a Gaussian of standard deviation `sigma` pixels, cut at three deviations.
///
/// Each pixel becomes the weighted mean of the neighbours that have data, so NaN stays NaN and does not
/// spread, and the edges do not darken. A `sigma` that is not positive changes nothing.
pub fn blur(image: &Image, sigma: f64) -> Image {
    if sigma.is_nan() || sigma <= 0.0 {
        return image.clone();
    }
    let (width, height) = (image.width(), image.height());
    let reach = ((3.0 * sigma).ceil() as usize).min(width.max(height));
    let taps: Vec<f32> = (0..=reach).map(|d| (-0.5 * (d as f64 / sigma).powi(2)).exp() as f32).collect();
    let total = 2.0 * taps.iter().sum::<f32>() - taps[0];
    let taps: Vec<f32> = taps.iter().map(|tap| tap / total).collect();
    let (pixels, has_holes) = (image.data(), !are_finite(image.data()));
    let mut sums = match has_holes {
        true => convolve(&known_or_zero(pixels, |value| value), width, &taps),
        false => convolve(pixels, width, &taps),
    };
    // With no holes, all the rows that are out of an edge's reach have the same weights, so one stands for them.
    let rows = if has_holes { height } else { height.min(2 * reach + 1) };
    let weights = convolve(&known_or_zero(&pixels[..rows * width], |_| 1.0), width, &taps);
    for (y, (sums, pixels)) in sums.chunks_exact_mut(width).zip(pixels.chunks_exact(width)).enumerate() {
        let like = y.min(reach).max((y + rows).saturating_sub(height));
        divide_where_known(sums, &weights[like * width..][..width], pixels);
    }
    image.with_data(sums)
}

fn known_or_zero(pixels: &[f32], of: impl Fn(f32) -> f32) -> Vec<f32> {
    pixels.iter().map(|&pixel| if is_known(pixel) { of(pixel) } else { 0.0 }).collect()
}

#[multiversion(targets = "simd")]
fn divide_where_known(sums: &mut [f32], weights: &[f32], pixels: &[f32]) {
    for ((sum, weight), &pixel) in sums.iter_mut().zip(weights).zip(pixels) {
        let mean = *sum / weight;
        *sum = if is_known(pixel) { mean } else { f32::NAN };
    }
}

/// What a [`blur`] of `sigma` pixels takes out of the image: its detail, without broad shading.
pub fn high_pass(image: &Image, sigma: f64) -> Image {
    image.with_data(combine(image.data(), blur(image, sigma).data(), |all, broad| all - broad))
}

/// Convolves columns and then rows with the symmetric kernel whose right half is `taps`. Outside is zero.
#[multiversion(targets = "simd")]
fn convolve(plane: &[f32], width: usize, taps: &[f32]) -> Vec<f32> {
    let (height, reach) = (plane.len() / width, taps.len() - 1);
    let kernel: Vec<f32> = (0..=2 * reach).map(|offset| taps[offset.abs_diff(reach)]).collect();
    let mut result = vec![0.0; plane.len()];
    let mut padded = vec![0.0; width + 2 * reach];
    for (y, row) in result.chunks_exact_mut(width).enumerate() {
        let (top, end) = (y.saturating_sub(reach), height.min(y + reach + 1));
        let weights = &kernel[top + reach - y..end + reach - y];
        weighted_sums(&mut padded[reach..][..width], weights, &plane[top * width..], width);
        weighted_sums(row, &kernel, &padded, 1);
    }
    result
}

/// Sets each `sums[x]` to the sum of `weights[k] * values[x + k * stride]`.
#[inline(always)]
fn weighted_sums(sums: &mut [f32], weights: &[f32], values: &[f32], stride: usize) {
    // Each addition waits for the last, so a block has several registers of sums to work on meanwhile.
    const BLOCK: usize = 2 * LANES;
    match sums.len() {
        BLOCK.. => sums_in_blocks::<BLOCK>(sums, weights, values, stride),
        4.. => sums_in_blocks::<4>(sums, weights, values, stride),
        _ => sums_in_blocks::<1>(sums, weights, values, stride),
    }
}

/// The last block overlaps the one before it, so that it is whole.
#[inline(always)]
fn sums_in_blocks<const BLOCK: usize>(sums: &mut [f32], weights: &[f32], values: &[f32], stride: usize) {
    for block in 0..sums.len().div_ceil(BLOCK) {
        let first = (block * BLOCK).min(sums.len() - BLOCK);
        let (mut totals, mut at) = ([0.0; BLOCK], first);
        for &weight in weights {
            totals
                .iter_mut()
                .zip(&values[at..at + BLOCK])
                .for_each(|(total, value)| *total += value * weight);
            at += stride;
        }
        sums[first..][..BLOCK].copy_from_slice(&totals);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_spreads_into_the_gaussian_density() {
        let blurred = blur(&Image::from_fn(41, 31, |x, y| f32::from((x, y) == (20, 15))), 2.0);
        for (dx, dy) in [(0, 0), (1, 0), (0, 3), (2, 2)] {
            let density = (-((dx * dx + dy * dy) as f32) / 8.0).exp() / (8.0 * std::f32::consts::PI);
            assert!((blurred.at(20 + dx, 15 + dy) / density - 1.0).abs() < 0.005);
        }
    }

    #[test]
    fn edges_leave_a_constant_alone() {
        for height in 1..16 {
            let blurred = blur(&Image::from_fn(11, height, |_, _| 7.0), 1.5);
            assert!(blurred.data().iter().all(|pixel| (pixel - 7.0).abs() < 1e-5), "{height} rows");
        }
    }

    #[test]
    fn holes_and_edges_leave_a_constant_alone() {
        let image = Image::from_fn(9, 5, |x, y| if (x + y) % 4 == 0 { f32::NAN } else { 7.0 });
        for sigma in [0.0, 1e-300, 1.5, f64::INFINITY] {
            for (before, after) in image.data().iter().zip(blur(&image, sigma).data()) {
                assert!(if before.is_nan() { after.is_nan() } else { (after - 7.0).abs() < 1e-5 });
            }
        }
    }
}
