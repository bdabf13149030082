//! The value of an image between its pixels.

use super::cubic::{cubic_kernel, cubic_weights, cubic_weights_at, weigh_four};
use super::spline::{columns_of_four, four};
use crate::raster::{Raster, are_finite};
use descent_lab_settings::OptionalChoice;
use std::ops::Range;
use wide::f32x4;

/// How a value is made from the pixels near its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// The nearest pixel, which makes no new values.
    Nearest,
    /// Bilinear, from 2 × 2 pixels.
    Linear,
    /// Keys's cubic convolution (Catmull-Rom) from 4 × 4 pixels, widened where the image shrinks.
    Cubic,
}

/// `None` chooses by the image.
impl OptionalChoice for Interpolation {
    const ALL: &[(Option<Self>, &str, &str)] = &[
        (None, "auto", "Automatic"),
        (Some(Interpolation::Nearest), "nearest", "Nearest"),
        (Some(Interpolation::Linear), "linear", "Linear"),
        (Some(Interpolation::Cubic), "cubic", "Cubic"),
    ];
}

/// A rectangle of pixels: its columns and its rows.
pub(super) type Rectangle = [Range<usize>; 2];

/// A rectangle of a raster, with each channel in a plane of its own.
#[derive(Default)]
pub(super) struct SourceTile {
    origin: [f64; 2],
    size: [usize; 2],
    channels: usize,
    alpha: Option<usize>,
    /// The cubic kernel fits at places before these.
    cubic_ends: [f32x4; 2],
    /// The planes, and three numbers more, so that four can be read from anywhere.
    planes: Vec<f32>,
    row: Vec<f32>,
    /// The weights of [`SourceTile::widened`], across and down.
    weights: [Vec<f32>; 2],
}

impl SourceTile {
    /// Reads `rectangle`. With `blends`, the other channels are multiplied by alpha, so that the colour of a
    /// transparent pixel does not bleed into its neighbours.
    pub fn load(&mut self, source: &dyn Raster, [columns, rows]: &Rectangle, blends: bool) {
        let (width, channels) = (source.layout().width, source.layout().channels);
        (self.origin, self.size) = ([columns.start as f64, rows.start as f64], [columns.len(), rows.len()]);
        self.alpha = source.alpha().filter(|_| blends);
        let area = self.area();
        (self.channels, self.cubic_ends) =
            (channels, self.size.map(|length| f32x4::splat(length as f32 - 2.0)));
        self.planes.resize(area * channels + 3, 0.0);
        for (weights, length) in self.weights.iter_mut().zip(self.size) {
            weights.resize(length + 3, 0.0);
        }
        self.row.resize(columns.len() * channels, 0.0);
        for (index, y) in rows.clone().enumerate() {
            let (start, first) = ((y * width + columns.start) * channels, index * columns.len());
            if channels == 1 {
                source.read(start, &mut self.planes[first..][..columns.len()]);
                continue;
            }
            source.read(start, &mut self.row);
            for (channel, plane) in self.planes.chunks_exact_mut(area).take(channels).enumerate() {
                let alpha = self.alpha.filter(|&alpha| alpha != channel);
                for (sample, pixel) in plane[first..].iter_mut().zip(self.row.chunks_exact(channels)) {
                    *sample = pixel[channel] * alpha.map_or(1.0, |alpha| pixel[alpha]);
                }
            }
        }
    }

    #[inline]
    fn area(&self) -> usize {
        self.size[0] * self.size[1]
    }

    #[inline]
    fn nearest_index(&self, place: [f64; 2]) -> usize {
        let [x, y] =
            [0, 1].map(|axis| ((place[axis] + 0.5 - self.origin[axis]) as usize).min(self.size[axis] - 1));
        y * self.size[0] + x
    }

    #[inline]
    pub fn nearest(&self, place: [f64; 2], pixel: &mut [f32]) {
        let index = self.nearest_index(place);
        for (channel, sample) in pixel.iter_mut().enumerate() {
            *sample = self.planes[channel * self.area() + index];
        }
    }

    /// Past the centres of the outer pixels, it gives their values.
    pub fn linear(&self, place: [f64; 2], pixel: &mut [f32]) {
        let [(x, right), (y, down)] = [0, 1].map(|axis| {
            let within = (place[axis] - self.origin[axis]).clamp(0.0, (self.size[axis] - 1) as f64);
            (within as usize, (within - within.floor()) as f32)
        });
        let (stride, left, up) = (self.size[0], 1.0 - right, 1.0 - down);
        let taps = [(0, left * up), (1, right * up), (stride, left * down), (stride + 1, right * down)];
        for (channel, sample) in pixel.iter_mut().enumerate() {
            let corner = &self.planes[channel * self.area() + y * stride + x..];
            // A neighbour with no weight may be NaN, or past the edge.
            let term =
                |(offset, weight): (usize, f32)| if weight > 0.0 { weight * corner[offset] } else { 0.0 };
            *sample = term(taps[0]) + term(taps[1]) + term(taps[2]) + term(taps[3]);
        }
        self.divide_by_alpha(pixel);
    }

    /// Falls back on [`SourceTile::linear`] beside an edge, a hole or a transparent part, where cubic weights would ring.
    pub fn cubic(&self, place: [f64; 2], pixel: &mut [f32]) {
        let mut sums = |channel: usize, sums: f32x4| pixel[channel] = sums.as_array()[0];
        match self.four_cubic(&[place; 4], &mut sums) {
            true => self.settle(place, pixel),
            false => self.linear(place, pixel),
        }
    }

    /// [`SourceTile::cubic`] for four places, whose pixels are `stride` apart. It gives false, and leaves the pixels to
    /// be made again, if one is beside an edge or a hole.
    #[inline(always)]
    pub fn cubic_of_four(&self, places: &[[f64; 2]; 4], pixels: &mut [f32], stride: usize) -> bool {
        let mut total = f32x4::ZERO;
        let is_inside = self.four_cubic(places, &mut |channel, sums| {
            total += sums;
            for (k, sum) in sums.to_array().into_iter().enumerate() {
                pixels[k * stride + channel] = sum;
            }
        });
        let is_sound = is_inside && total.is_finite().all();
        if is_sound && self.alpha.is_some() {
            places
                .iter()
                .zip(pixels.chunks_exact_mut(stride))
                .for_each(|(&place, pixel)| self.settle(place, pixel));
        }
        is_sound
    }

    /// [`SourceTile::cubic`] for a row of places that are one pixel apart, from `first` on, and so share their weights.
    ///
    /// The pixels are `stride` apart. It gives those that it made, which are none if there is alpha or a hole.
    pub fn cubic_of_row(&mut self, first: [f64; 2], pixels: &mut [f32], stride: usize) -> Range<usize> {
        let [across, down] = first.map(cubic_weights_at);
        // The first pixel under the first kernel.
        let [left, top] = [0, 1].map(|axis| first[axis].floor() - 1.0 - self.origin[axis]);
        let [width, height] = self.size;
        let made = (-left) as usize..((width as f64 - 3.0 - left) as usize).min(pixels.len() / stride);
        if made.is_empty() || top < 0.0 || top + 4.0 > height as f64 || self.alpha.is_some() {
            return 0..0;
        }
        let start = top as usize * width + left as usize;
        self.row.resize(2 * made.len() + 3, 0.0);
        let (columns, sums) = self.row.split_at_mut(made.len() + 3);
        for channel in 0..self.channels {
            weigh_four(&self.planes[channel * width * height + start..], width, down, columns);
            weigh_four(columns, 1, across, sums);
            if !are_finite(sums) {
                return 0..0;
            }
            let samples = &mut pixels[made.start * stride + channel..];
            match stride {
                1 => samples[..sums.len()].copy_from_slice(sums),
                _ => samples.iter_mut().step_by(stride).zip(&*sums).for_each(|(sample, &sum)| *sample = sum),
            }
        }
        made
    }

    /// Hands `take` each channel's weighted sums at four places, unless one of them is too near the edge.
    #[inline(always)]
    fn four_cubic(&self, places: &[[f64; 2]; 4], take: &mut impl FnMut(usize, f32x4)) -> bool {
        let ([a, b, c, d], [left, top]) = (places, self.origin);
        let x = f32x4::from([
            (a[0] - left) as f32,
            (b[0] - left) as f32,
            (c[0] - left) as f32,
            (d[0] - left) as f32,
        ]);
        let y =
            f32x4::from([(a[1] - top) as f32, (b[1] - top) as f32, (c[1] - top) as f32, (d[1] - top) as f32]);
        let (width, ends) = (self.size[0], self.cubic_ends);
        if !(x.simd_ge(f32x4::ONE) & y.simd_ge(f32x4::ONE) & x.simd_lt(ends[0]) & y.simd_lt(ends[1])).all() {
            return false;
        }
        let (column, row) = (x.floor(), y.floor());
        let (across, down) = (cubic_weights(x - column), cubic_weights(y - row));
        // A window's indices are exact in single precision.
        let starts = ((row - 1.0) * width as f32 + column - 1.0).fast_trunc_int();
        for channel in 0..self.channels {
            let [a, b, c, d] = columns_of_four(&self.planes[channel * self.area()..], starts, width, down);
            take(channel, a * across[0] + b * across[1] + (c * across[2] + d * across[3]));
        }
        true
    }

    /// The cubic kernel, `stretch` times as wide along each axis, so that it removes the detail that the smaller
    /// image cannot hold. Pixels with no data, and those past the edge, are left out of the mean.
    pub fn widened(&mut self, place: [f64; 2], stretch: [f64; 2], pixel: &mut [f32]) {
        let mut taps = |axis: usize| {
            let (centre, reach) = ((place[axis] - self.origin[axis]) as f32, 2.0 * stretch[axis] as f32);
            let taps = (centre - reach).ceil() as usize..((centre + reach) as usize + 1).min(self.size[axis]);
            let (mut at, end) =
                (f32x4::from([0.0, 1.0, 2.0, 3.0]) + taps.start as f32, f32x4::splat(taps.end as f32));
            let mut total = f32x4::ZERO;
            for weights in self.weights[axis].as_chunks_mut().0.iter_mut().take(taps.len().div_ceil(4)) {
                let four = cubic_kernel((at - centre) * (2.0 / reach)) & at.simd_lt(end);
                *weights = four.to_array();
                (at, total) = (at + 4.0, total + four);
            }
            (taps, total.reduce_add())
        };
        let ((columns, across), (rows, down)) = (taps(0), taps(1));
        for (channel, sample) in pixel.iter_mut().enumerate() {
            let start = channel * self.area() + rows.start * self.size[0] + columns.start;
            let size = [columns.len(), rows.len()];
            *sample = self.weighted_sum(start, size, |values| values) / (across * down);
            if !sample.is_finite()
                && self.planes[channel * self.area() + self.nearest_index(place)].is_finite()
            {
                let weight = self.weighted_sum(start, size, |values| values.is_finite() & f32x4::ONE);
                let sum = self.weighted_sum(start, size, |values| values.is_finite() & values);
                *sample = if weight > 0.5 * across * down { sum / weight } else { f32::NAN };
            }
        }
        self.settle(place, pixel);
    }

    /// The sum over a rectangle of the planes, under the weights that [`SourceTile::widened`] has set.
    #[inline(always)]
    fn weighted_sum(&self, start: usize, [columns, rows]: [usize; 2], of: impl Fn(f32x4) -> f32x4) -> f32 {
        let (mut total, mut column) = (f32x4::ZERO, 0);
        // Most kernels are five to eight pixels wide, and then take a single pass down the rows.
        while column + 4 < columns {
            let [left, right] = self.column_sums(start + column, rows, &of);
            total =
                total + left * four(&self.weights[0], column) + right * four(&self.weights[0], column + 4);
            column += 8;
        }
        if column < columns {
            let [last] = self.column_sums(start + column, rows, &of);
            total += last * four(&self.weights[0], column);
        }
        total.reduce_add()
    }

    /// The weighted sums down `N` × 4 columns, from index `start` on.
    #[inline(always)]
    fn column_sums<const N: usize>(
        &self,
        mut start: usize,
        rows: usize,
        of: impl Fn(f32x4) -> f32x4,
    ) -> [f32x4; N] {
        let mut sums = [f32x4::ZERO; N];
        for &weight in &self.weights[1][..rows] {
            let row = &self.planes[start..start + 4 * N];
            sums = std::array::from_fn(|k| sums[k] + of(four(row, 4 * k)) * weight);
            start += self.size[0];
        }
        sums
    }

    /// Finishes a pixel that cubic weights made, or makes it again linearly if it cannot be trusted.
    fn settle(&self, place: [f64; 2], pixel: &mut [f32]) {
        let is_fading = |alpha: usize| {
            let nearest = self.planes[alpha * self.area() + self.nearest_index(place)];
            nearest == 0.0 || pixel[alpha] < 0.5 * nearest
        };
        if pixel.iter().all(|sample| sample.is_finite()) && !self.alpha.is_some_and(is_fading) {
            self.divide_by_alpha(pixel);
        } else {
            self.linear(place, pixel);
        }
    }

    fn divide_by_alpha(&self, pixel: &mut [f32]) {
        if let Some(alpha) = self.alpha.filter(|&alpha| pixel[alpha] > 0.0) {
            let opacity = pixel[alpha];
            pixel.iter_mut().for_each(|sample| *sample /= opacity);
            pixel[alpha] = opacity;
        }
    }
}
