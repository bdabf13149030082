//! Gaussian blur.

use crate::raster::{Image, combine};
use wide::f32x8;

/// Smooths with a Gaussian of standard deviation `sigma` pixels, cut at three deviations.
///
/// Each pixel becomes the weighted mean of the neighbours that have data, so NaN stays NaN and does not
/// spread, and the edges do not darken. A `sigma` that is not positive changes nothing.
pub fn blur(image: &Image, sigma: f64) -> Image {
    let mut blurred = image.clone();
    if sigma.is_nan() || sigma <= 0.0 {
        return blurred;
    }
    let (width, height) = (image.width(), image.height());
    let reach = ((3.0 * sigma).ceil() as usize).min(width.max(height));
    let taps: Vec<f32> = (0..=reach).map(|d| (-0.5 * (d as f64 / sigma).powi(2)).exp() as f32).collect();
    let total = 2.0 * taps.iter().sum::<f32>() - taps[0];
    let taps: Vec<f32> = taps.iter().map(|tap| tap / total).collect();
    let values: Vec<f32> =
        image.data().iter().map(|&value| if value.is_finite() { value } else { 0.0 }).collect();
    // With no holes, all the rows that are out of an edge's reach have the same weights, so one stands for them.
    let has_holes = image.data().iter().fold(false, |has, value| has | !value.is_finite());
    let rows = if has_holes { height } else { height.min(2 * reach + 1) };
    let presence: Vec<f32> =
        image.data()[..rows * width].iter().map(|value| if value.is_finite() { 1.0 } else { 0.0 }).collect();
    let (sums, weights) = (convolve(&values, width, &taps), convolve(&presence, width, &taps));
    for (y, (row, sums)) in
        blurred.data_mut().chunks_exact_mut(width).zip(sums.chunks_exact(width)).enumerate()
    {
        let weights = &weights[y.min(reach).max((y + rows).saturating_sub(height)) * width..][..width];
        for ((pixel, sum), weight) in row.iter_mut().zip(sums).zip(weights) {
            *pixel = if pixel.is_finite() { sum / weight } else { f32::NAN };
        }
    }
    blurred
}

/// What a [`blur`] of `sigma` pixels takes out of the image: its detail, without broad shading.
pub fn high_pass(image: &Image, sigma: f64) -> Image {
    image.with_data(combine(image.data(), blur(image, sigma).data(), |all, broad| all - broad))
}

/// Convolves columns and then rows with the symmetric kernel whose right half is `taps`. Outside is zero.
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

/// Sets each `sums[x]` to the sum of `weights[k] * values[x + k * stride]`. It makes eight at a time.
fn weighted_sums(sums: &mut [f32], weights: &[f32], values: &[f32], stride: usize) {
    let (eights, rest) = sums.as_chunks_mut::<8>();
    for (index, eight) in eights.iter_mut().enumerate() {
        let (mut total, mut at) = (f32x8::ZERO, 8 * index);
        for &weight in weights {
            total +=
                bytemuck::pod_read_unaligned::<f32x8>(bytemuck::cast_slice(&values[at..at + 8])) * weight;
            at += stride;
        }
        *eight = total.to_array();
    }
    for (x, sum) in (8 * eights.len()..).zip(rest) {
        *sum = weights.iter().zip(values[x..].iter().step_by(stride)).fold(0.0, |sum, (w, v)| sum + w * v);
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
