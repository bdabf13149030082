//! Blobs and corners, each with a description that survives a turn and a flip of contrast.

use super::plane::{best_first, interpolate};
use crate::geometry::Matrix;
use crate::geometry::Point;
use crate::raster::Image;
use crate::resampling::{Level, spline};
use std::f32::consts::PI;
use wide::f32x4;

/// The squared length of a description.
pub const UNIT: f32 = (1 << 24) as f32;

/// Edge strength in four directions, in each of 4 × 4 cells, split into four parts by symmetry.
///
/// A half turn negates the last two parts, and a reflection the second and the fourth. So four short dot
/// products compare two descriptions in all four poses.
pub type Description = [[i16; 16]; 4];

pub struct Keypoint {
    /// In the image's own pixels.
    pub at: Point,
    /// The step of the level where it was found.
    pub step: f64,
    /// How strong a blob it is.
    pub strength: f64,
    /// The direction of its main edge, in radians. It is known only up to a half turn.
    pub angle: f64,
    /// What surrounds it, seen at that angle.
    pub description: Description,
}

/// The `most` strongest keypoints of one level. A cell of the image gives at most one, so that a bright
/// cloud cannot crowd out the faint parts.
pub fn detect(level: &Level, most: usize) -> Vec<Keypoint> {
    const CELL: usize = 9;
    const MARGIN: usize = 6;
    let (width, height) = (level.image.width(), level.image.height());
    if width.min(height) <= 2 * MARGIN {
        return Vec::new();
    }
    let smooth = smoothed(&level.image);
    let response = blobness(&smooth);
    let to_original = Matrix(level.to_original());
    let mut blobs = Vec::new();
    for top in (MARGIN..height - MARGIN).step_by(CELL) {
        for left in (MARGIN..width - MARGIN).step_by(CELL) {
            let (mut strongest, mut found) = (1e-8, None);
            for y in top..(top + CELL).min(height - MARGIN) {
                let row = y * width + left..y * width + (left + CELL).min(width - MARGIN);
                for (at, &value) in row.clone().zip(&response[row]) {
                    let beats = |gap: usize| value > response[at - gap] && value >= response[at + gap];
                    if value > strongest && beats(1) && beats(width) && beats(width - 1) && beats(width + 1) {
                        (strongest, found) = (value, Some(at));
                    }
                }
            }
            blobs.extend(found.map(|at| (f64::from(strongest), at)));
        }
    }
    let keypoint = |at: usize| {
        let vertex = |gap: usize| {
            let (before, after) = (response[at - gap], response[at + gap]);
            0.5 * (before - after) / (before + after - 2.0 * response[at])
        };
        let place = [(at % width) as f32 + vertex(1), (at / width) as f32 + vertex(width)];
        let angle = main_direction(&smooth, at);
        let description = describe(&smooth, place, angle)?;
        let (at, strength) = (to_original.apply(place.map(f64::from)), response[at].into());
        Some(Keypoint { at, step: level.step, strength, angle: angle.into(), description })
    };
    best_first(blobs).take(most).filter_map(keypoint).collect()
}

/// A binomial blur with a deviation of 1.2 pixels. The outer three pixels are left as they are.
fn smoothed(image: &Image) -> Image {
    let mut smooth = image.clone();
    let (width, mut line) = (image.width(), vec![0.0; image.width()]);
    let mix = |result: &mut [f32], source: &[f32], gap: usize| {
        let [a, b, c, d, e, f, g] = [0, 1, 2, 3, 4, 5, 6].map(|tap| &source[tap * gap..][..result.len()]);
        for (x, mixed) in result.iter_mut().enumerate() {
            *mixed = (a[x] + g[x] + 6.0 * (b[x] + f[x]) + 15.0 * (c[x] + e[x]) + 20.0 * d[x]) / 64.0;
        }
    };
    for y in 3..image.height() - 3 {
        mix(&mut line, &image.data()[(y - 3) * width..], width);
        mix(&mut smooth.data_mut()[y * width + 3..][..width - 6], &line, 1);
    }
    smooth
}

/// The determinant of the Hessian, which is the same for a dark blob as for a light one.
fn blobness(image: &Image) -> Vec<f32> {
    let (width, pixels) = (image.width(), image.data());
    let mut response = vec![0.0; pixels.len()];
    let inner = &mut response[width + 1..pixels.len() - width - 1];
    let [nw, n, ne, w, c, e, sw, s, se] =
        std::array::from_fn(|k| &pixels[k / 3 * width + k % 3..][..inner.len()]);
    for (k, value) in inner.iter_mut().enumerate() {
        let mixed = (nw[k] + se[k] - ne[k] - sw[k]) / 4.0;
        *value = (w[k] + e[k] - 2.0 * c[k]) * (n[k] + s[k] - 2.0 * c[k]) - mixed * mixed;
    }
    response
}

/// The commonest direction of the slopes within five pixels of index `at`, from 0 to π.
fn main_direction(image: &Image, at: usize) -> f32 {
    const BINS: usize = 16;
    let (width, pixels) = (image.width(), image.data());
    let mut votes = [0.0; BINS];
    for row in 0..11 {
        for column in [0, 4, 8] {
            let start = at + row * width + column - 5 * width - 5;
            let four = |start| spline::four(pixels, start);
            let (x, y) = (four(start + 1) - four(start - 1), four(start + width) - four(start - width));
            let across = f32x4::from([-5.0, -4.0, -3.0, -2.0]) + column as f32;
            let nearness =
                (f32x4::splat(34.0 - (row as f32 - 5.0).powi(2)) - across * across).fast_max(f32x4::ZERO);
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
    let best = (0..BINS).max_by_key(|&bin| votes[bin].to_bits()).unwrap_or(0);
    let [before, peak, after] = near(&votes, best);
    (best as f32 + 0.5 + 0.5 * (before - after) / (before + after - 2.0 * peak - 1e-20)) * PI / BINS as f32
}

/// `None` if much of the neighbourhood has no data.
fn describe(image: &Image, place: [f32; 2], angle: f32) -> Option<Description> {
    /// Samples along a side. Between them lie 12 slopes, three to a cell.
    const SIDE: usize = 13;
    const SPACING: f32 = 1.6;
    let (sin, cos) = (SPACING * angle.sin(), SPACING * angle.cos());
    let mut samples = [0.0; 16 * SIDE];
    for (k, lanes) in samples.chunks_exact_mut(4).enumerate() {
        let (u, v) = (f32x4::from([-6.0, -5.0, -4.0, -3.0]) + (k % 4 * 4) as f32, (k / 4) as f32 - 6.0);
        let (x, y) = (u * cos + (place[0] - v * sin), u * sin + (place[1] + v * cos));
        lanes.copy_from_slice(interpolate(image, x, y).as_array());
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
            let four = |offset: usize| spline::four(&samples, 16 * row + column + offset);
            let (falling, rising) = (four(17) - four(0), four(1) - four(16));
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
    // Square roots, so that one strong edge does not outweigh all the rest.
    let total = cells.iter().fold(f32x4::ZERO, |sum, cell| sum + *cell).reduce_add();
    let cells = cells.map(|cell| (cell * (UNIT / total)).sqrt() * 0.5);
    // A reflection also makes the two diagonal directions change places.
    let reflected = |cell: usize| {
        let [a, b, c, d] = cells[cell ^ 12].to_array();
        f32x4::from([a, d, c, b])
    };
    let mut description = [[0; 16]; 4];
    for (k, cell) in [0, 1, 4, 5].into_iter().enumerate() {
        let (even, odd) = (cells[cell] + cells[15 - cell], cells[cell] - cells[15 - cell]);
        let (mirror_even, mirror_odd) =
            (reflected(cell) + reflected(15 - cell), reflected(cell) - reflected(15 - cell));
        let parts = [even + mirror_even, even - mirror_even, odd + mirror_odd, odd - mirror_odd];
        for (numbers, part) in description.iter_mut().zip(parts) {
            numbers[4 * k..][..4]
                .copy_from_slice(&part.fast_trunc_int().to_array().map(|number| number as i16));
        }
    }
    (missing < 50 && total > 0.0).then_some(description)
}
