//! Describes what surrounds a keypoint by histograms of its gradients, as SIFT does (Lowe, 2004).
//!
//! Unlike SIFT's, a gradient counts the same as its opposite, so a descriptor survives a flip of contrast.

use crate::raster::{Image, four};
use crate::resampling::bilinear_of_four;
use crate::statistics::parabolic_peak;
use std::f32::consts::PI;
use wide::f32x4;

/// The squared length of a descriptor.
pub const DESCRIPTOR_NORM: f32 = (1 << 24) as f32;

/// Edge strength in four directions, in each of 4 × 4 cells, split into four parts by symmetry.
///
/// A half turn negates the last two parts, and a reflection the second and the fourth. So four short dot
/// products compare two descriptors in all four poses.
pub type Descriptor = [[i16; 16]; 4];

/// The commonest direction of the slopes within five pixels of index `at`, from 0 to π.
pub fn dominant_direction(image: &Image, at: usize) -> f32 {
    const BINS: usize = 16;
    /// A slope's weight falls as a parabola, to zero at the root of this many pixels.
    const SQUARED_RADIUS: f32 = 34.0;
    let (width, pixels) = (image.width(), image.data());
    let mut votes = [0.0; BINS];
    for row in 0..11 {
        for column in [0, 4, 8] {
            let start = at + row * width + column - 5 * width - 5;
            let lanes = |start| four(pixels, start);
            let (x, y) = (lanes(start + 1) - lanes(start - 1), lanes(start + width) - lanes(start - width));
            let across = f32x4::from([-5.0, -4.0, -3.0, -2.0]) + column as f32;
            let nearness = (f32x4::splat(SQUARED_RADIUS - (row as f32 - 5.0).powi(2)) - across * across)
                .fast_max(f32x4::ZERO);
            let weights = (x * x + y * y).sqrt() * nearness;
            // The arctangent, to a third of a degree, in half turns.
            let ratio = (x.abs() - y.abs()) / (x.abs() + y.abs() + 1e-20);
            let acute = 0.25 - ratio * (0.3125 - ratio * ratio * 0.0625);
            let bins = (x * y).simd_lt(f32x4::ZERO).select(1.0 - acute, acute) * BINS as f32;
            for (bin, weight) in
                bins.trunc_int().to_array().into_iter().zip(weights.max(f32x4::ZERO).to_array())
            {
                votes[bin as usize % BINS] += weight;
            }
        }
    }
    let near = |votes: &[f32; BINS], bin: usize| [bin + BINS - 1, bin, bin + 1].map(|bin| votes[bin % BINS]);
    let votes = std::array::from_fn(|bin| near(&votes, bin).iter().sum::<f32>() + votes[bin]);
    // Numbers that are not negative are in the order of their bits.
    let best = (0..BINS).max_by_key(|&bin| votes[bin].to_bits()).unwrap_or(0);
    let [before, peak, after] = near(&votes, best);
    (best as f32 + 0.5 + parabolic_peak(before, peak, after)) * PI / BINS as f32
}

/// The descriptor of `place`, seen at `angle`. `None` if much of the neighbourhood has no data.
pub fn describe(image: &Image, place: [f32; 2], angle: f32) -> Option<Descriptor> {
    /// Samples along a side. Between them lie 12 slopes, three to a cell.
    const SIDE: usize = 13;
    /// The pixels between samples. The image is blurred enough for that not to alias.
    const SPACING: f32 = 1.6;
    /// A keypoint is dropped if this many of its 144 slopes have no data, which is about a third.
    const TOO_MANY_MISSING: u32 = 50;
    let (sin, cos) = (SPACING * angle.sin(), SPACING * angle.cos());
    let mut samples = [0.0; 16 * SIDE];
    for (k, lanes) in samples.chunks_exact_mut(4).enumerate() {
        let (u, v) = (f32x4::from([-6.0, -5.0, -4.0, -3.0]) + (k % 4 * 4) as f32, (k / 4) as f32 - 6.0);
        let (x, y) = (u * cos + (place[0] - v * sin), u * sin + (place[1] + v * cos));
        lanes.copy_from_slice(bilinear_of_four(image, x, y).as_array());
    }

    /// How much each of the 12 slopes along a side counts in the nearest cell and in the next nearest.
    const SHARES: [[f32; 4]; 12] = {
        let (mut shares, mut k) = ([[0.0; 4]; 12], 0);
        while k < 48 {
            let nearness = 1.0 - (((k / 4) as f32 - 1.0) / 3.0 - (k % 4) as f32).abs();
            shares[k / 4][k % 4] = nearness.max(0.0);
            k += 1;
        }
        shares
    };
    let (mut cells, mut missing) = ([f32x4::ZERO; 16], 0);
    for (row, row_shares) in SHARES.iter().enumerate() {
        let mut strip = [f32x4::ZERO; 4];
        for column in [0, 4, 8] {
            let lanes = |offset: usize| four(&samples, 16 * row + column + offset);
            let (falling, rising) = (lanes(17) - lanes(0), lanes(1) - lanes(16));
            let (x, y) = (falling + rising, falling - rising);
            let length = (x * x + y * y).sqrt() + 1e-12;
            missing += length.is_nan().to_bitmask().count_ones();
            let (re, im) = ((x * x - y * y) / length, x * y * 2.0 / length);
            let directions =
                f32x4::transpose([re, im, -re, -im].map(|part| part & part.simd_gt(f32x4::ZERO)));
            for (direction, shares) in directions.into_iter().zip(&SHARES[column..]) {
                strip.iter_mut().zip(shares).for_each(|(cell, &share)| *cell += direction * share);
            }
        }
        for (k, cell) in cells.iter_mut().enumerate() {
            *cell += strip[k % 4] * row_shares[k / 4];
        }
    }
    // As in RootSIFT, square roots keep one strong edge from outweighing all the rest.
    let total = cells.iter().fold(f32x4::ZERO, |sum, cell| sum + *cell).reduce_add();
    let cells = cells.map(|cell| (cell * (DESCRIPTOR_NORM / total)).sqrt() * 0.5);
    // A reflection also makes the two diagonal directions change places.
    let reflected = |cell: usize| {
        let [a, b, c, d] = cells[cell ^ 12].to_array();
        f32x4::from([a, d, c, b])
    };
    let mut descriptor = [[0; 16]; 4];
    for (k, cell) in [0, 1, 4, 5].into_iter().enumerate() {
        let (even, odd) = (cells[cell] + cells[15 - cell], cells[cell] - cells[15 - cell]);
        let (mirror_even, mirror_odd) =
            (reflected(cell) + reflected(15 - cell), reflected(cell) - reflected(15 - cell));
        let parts = [even + mirror_even, even - mirror_even, odd + mirror_odd, odd - mirror_odd];
        for (numbers, part) in descriptor.iter_mut().zip(parts) {
            numbers[4 * k..][..4]
                .copy_from_slice(&part.fast_trunc_int().to_array().map(|number| number as i16));
        }
    }
    (missing < TOO_MANY_MISSING && total > 0.0).then_some(descriptor)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ramp(angle: f32) -> Image {
        Image::from_fn(41, 41, |x, y| x as f32 * angle.cos() + y as f32 * angle.sin())
    }

    #[test]
    fn a_ramp_has_its_own_direction_to_half_a_bin() {
        // The quick arctangent adds a third of a degree.
        for angle in [0.2, 0.9, 1.7, 2.8] {
            assert!((dominant_direction(&ramp(angle), 20 * 41 + 20) - angle).abs() < PI / 32.0 + 0.006);
        }
    }

    #[test]
    fn a_descriptor_has_its_norm_and_turns_with_the_image() {
        let [a, b] = [0.2, 1.7].map(|angle| describe(&ramp(angle), [20.0; 2], angle + 0.3).unwrap());
        let product: f32 =
            a.as_flattened().iter().zip(b.as_flattened()).map(|(&a, &b)| f32::from(a) * f32::from(b)).sum();
        assert!((product / DESCRIPTOR_NORM - 1.0).abs() < 0.01);
    }
}
