//! Shrinking by area average.

use crate::raster::{Grey, Image, Layout, Raster, is_known, kept_if};
use multiversion::multiversion;
use std::ops::Range;

/// Averages squares of `step` pixels a side, where `step` is at least 1 and need not be whole.
///
/// The small pixel x has its centre at (x + ½) · `step` − ½ in the source. Pixels with no data are left
/// out of an average, and colours count by their alpha.
pub fn shrink(source: &dyn Raster, step: f64) -> (Layout, Vec<f32>) {
    let large = source.layout();
    let side = |length: usize| ((length as f64 / step).round() as usize).max(1);
    let small = Layout { width: side(large.width), height: side(large.height), ..large };
    let mut result = vec![0.0; small.row_length() * small.height];
    if step == 1.0 {
        for (y, row) in result.chunks_exact_mut(small.row_length()).enumerate() {
            source.read(y * row.len(), row);
        }
        return (small, result);
    }

    let [mut row, mut opacities, mut sums, mut weights] = [1.0; 4].map(|one| vec![one; large.row_length()]);
    let columns: Vec<Vec<_>> = (0..small.width).map(|x| shares(x, step, large.width).collect()).collect();
    for (y, small_row) in result.chunks_exact_mut(small.row_length()).enumerate() {
        sums.fill(0.0);
        weights.fill(0.0);
        for (source_y, share) in shares(y, step, large.height) {
            source.read(source_y * row.len(), &mut row);
            if large.has_alpha() {
                let pixels = row.chunks_exact(large.channels);
                for (opacity, pixel) in opacities.chunks_exact_mut(large.channels).zip(pixels) {
                    opacity[..large.colours()].fill(pixel[large.colours()]);
                }
            }
            add_row(&mut sums, &mut weights, &row, &opacities, share);
        }
        for (pixel, column) in small_row.chunks_exact_mut(large.channels).zip(&columns) {
            for (channel, sample) in pixel.iter_mut().enumerate() {
                let (mut sum, mut weight) = (0.0, 0.0);
                for &(source_x, share) in column {
                    sum += share * sums[source_x * large.channels + channel];
                    weight += share * weights[source_x * large.channels + channel];
                }
                *sample = if weight == 0.0 && large.has_alpha() { 0.0 } else { sum / weight };
            }
        }
    }
    (small, result)
}

/// Adds this `share` of a row to the sums down each column, and to their weights.
#[multiversion(targets = "simd")]
fn add_row(sums: &mut [f32], weights: &mut [f32], row: &[f32], opacities: &[f32], share: f32) {
    for ((sum, weight), (&value, opacity)) in sums.iter_mut().zip(weights).zip(row.iter().zip(opacities)) {
        let [term, part] = kept_if(is_known(value), [share * opacity * value, share * opacity]);
        (*sum, *weight) = (*sum + term, *weight + part);
    }
}

/// [`shrink`], of `source` in grey.
pub fn shrink_grey(source: &dyn Raster, step: f64) -> Image {
    let (layout, pixels) = shrink(&Grey::new(source), step);
    Image::new(layout.width, layout.height, pixels).expect("shrink gives at least one pixel")
}

/// The source pixels under small pixel `index`, each with the part of it that is covered.
fn shares(index: usize, step: f64, length: usize) -> impl Iterator<Item = (usize, f32)> {
    let Range { start, end } = index as f64 * step..(index + 1) as f64 * step;
    let covered = move |at: usize| (at, (end.min(at as f64 + 1.0) - start.max(at as f64)) as f32);
    (start as usize..length.min(end.ceil() as usize)).map(covered)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn averages_by_area_and_leaves_out_missing_data() {
        let image = Image::new(6, 1, vec![3.0, 6.0, 9.0, f32::NAN, f32::NAN, 5.0]).unwrap();
        let (layout, samples) = shrink(&image, 1.5);
        assert_eq!((layout.width, layout.height), (4, 1));
        assert_eq!([samples[0], samples[1], samples[3]], [(3.0 + 3.0) / 1.5, (3.0 + 9.0) / 1.5, 5.0]);
        assert!(samples[2].is_nan());
    }
}
