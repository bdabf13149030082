//! Describes each pixel by filters at five scales. Each scale is held at half the resolution of the one before, as
//! in a Gaussian pyramid (Burt and Adelson 1983), and is interpolated as it is read.

use crate::filters::{compress, decimate, derivatives, extremes, lines};
use descent_lab_imaging::smooth_extended;
use std::sync::Arc;

/// The blurs of the scales have standard deviations of about 1, 2, 5, 9 and 18 pixels.
pub const SCALES: usize = 5;
/// So many channels, or labels, are described by their derivatives too. The others have only their blurred values.
const DETAILED_CHANNELS: usize = 4;
/// The derivatives at so many of the finest scales are also averaged over wider surroundings.
const POOLED_SCALES: usize = 3;
/// Local contrast compares a pixel with its surroundings at this scale.
const CONTRAST_SCALE: usize = 3;
/// Added to the local standard deviation, as a share of the image's, so that a flat region has no contrast.
const CONTRAST_FLOOR: f32 = 0.05;

/// How a feature responds when a channel is multiplied by a gain and has an offset added.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Response {
    /// As that channel does.
    Value(usize),
    /// By the square root of the gain.
    Root,
    /// Not at all.
    Invariant,
}

/// One feature, at every 2^`scale`-th column and row.
struct Plane {
    scale: usize,
    width: usize,
    values: Vec<f32>,
    response: Response,
}

impl Plane {
    /// The two rows between which row `y` of the image lies, and the share of the second.
    fn rows_around(&self, y: usize) -> (&[f32], &[f32], f32) {
        let start = (y >> self.scale) * self.width;
        let above = &self.values[start..][..self.width];
        let below = self.values.get(start + self.width..start + 2 * self.width).unwrap_or(above);
        (above, below, self.fraction(y))
    }

    fn fraction(&self, at: usize) -> f32 {
        (at & ((1 << self.scale) - 1)) as f32 / (1 << self.scale) as f32
    }

    fn at(&self, x: usize, y: usize) -> f32 {
        if self.scale == 0 {
            return self.values[y * self.width + x];
        }
        let ((above, below, down), left) = (self.rows_around(y), x >> self.scale);
        let [first, second] =
            [left, (left + 1).min(self.width - 1)].map(|at| above[at] + down * (below[at] - above[at]));
        first + self.fraction(x) * (second - first)
    }

    /// Fills `row` with every 2^`scale`-th pixel of row `y` of the image.
    fn read_row(&self, y: usize, scale: usize, row: &mut [f32], [line, doubled]: &mut [Vec<f32>; 2]) {
        let (above, below, down) = self.rows_around(y);
        if self.scale == scale {
            return row.copy_from_slice(above);
        }
        if self.scale < scale {
            let kept = above.iter().step_by(1 << (scale - self.scale));
            return row.iter_mut().zip(kept).for_each(|(value, &kept)| *value = kept);
        }
        line.clear();
        line.extend(above.iter().zip(below).map(|(above, below)| above + down * (below - above)));
        line.push(line[self.width - 1]);
        // Putting in the midpoints again and again is linear interpolation.
        for _ in scale..self.scale {
            doubled.resize(2 * line.len() - 1, 0.0);
            for (pair, (&one, &next)) in doubled.as_chunks_mut().0.iter_mut().zip(line.iter().zip(&line[1..]))
            {
                *pair = [one, 0.5 * (one + next)];
            }
            doubled[2 * line.len() - 2] = line[line.len() - 1];
            std::mem::swap(line, doubled);
        }
        row.copy_from_slice(&line[..row.len()]);
    }
}

/// The features of each pixel of one window. A clone shares their numbers.
#[derive(Clone)]
pub struct Features {
    /// The count of columns.
    pub width: usize,
    /// The count of rows.
    pub height: usize,
    planes: Vec<Arc<Plane>>,
    /// Which planes are the channels at the finest blur.
    colours: Vec<usize>,
}

impl Features {
    /// Describes the channels that [`Bands::read`](crate::Bands::read) gives.
    pub fn new(channels: Vec<Vec<f32>>, width: usize) -> Self {
        let height = channels[0].len() / width;
        let mut features = Self { width, height, planes: Vec::new(), colours: Vec::new() };
        for (index, channel) in channels.into_iter().enumerate() {
            let first = features.planes.len();
            features.colours.push(first);
            features.add_pyramid(&channel, 0, Response::Value(index), index < DETAILED_CHANNELS);
            if index == 0 {
                features.add_texture(&channel, first);
                features.add_pooled_derivatives(first);
                features.add_extremes(first, |one, other| if one > other { one } else { other });
                features.add_extremes(first, |one, other| if one < other { one } else { other });
                features.add_lines(1, &decimate(&features.planes[first].values, width), Response::Root);
                derivatives(&channel, width).into_iter().for_each(|one| features.add(0, one, Response::Root));
                features.add_lines(0, &channel, Response::Root);
            }
            if index < DETAILED_CHANNELS {
                features.add(0, channel, Response::Value(index));
            }
        }
        features
    }

    /// Adds what lies around each pixel, from each label's probability at every second column and row
    /// (auto-context; Tu and Bai 2010).
    pub fn add_context(&mut self, probabilities: &[Vec<f32>]) {
        // Of two labels, one says all.
        let told = &probabilities[usize::from(probabilities.len() == 2)..];
        let is_detailed = told.len() <= DETAILED_CHANNELS;
        for plane in told {
            self.add_pyramid(plane, 1, Response::Invariant, is_detailed);
            if is_detailed {
                self.add_lines(1, plane, Response::Invariant);
            }
        }
    }

    fn width_at(&self, scale: usize) -> usize {
        self.width.div_ceil(1 << scale)
    }

    fn add(&mut self, scale: usize, values: Vec<f32>, response: Response) {
        self.planes.push(Arc::new(Plane { scale, width: self.width_at(scale), values, response }));
    }

    /// Adds a plane's blurred values at each scale from its own on, and then their derivatives.
    fn add_pyramid(&mut self, plane: &[f32], own_scale: usize, response: Response, is_detailed: bool) {
        let first = self.planes.len();
        for (scale, blurred) in (own_scale..).zip(self.pyramid(plane, own_scale)) {
            self.add(scale, blurred, response);
        }
        let of_slopes = if response == Response::Invariant { response } else { Response::Root };
        for index in (first..self.planes.len()).filter(|_| is_detailed) {
            let Plane { scale, width, ref values, .. } = *self.planes[index];
            derivatives(values, width).into_iter().for_each(|one| self.add(scale, one, of_slopes));
        }
    }

    fn pyramid(&self, plane: &[f32], own_scale: usize) -> Vec<Vec<f32>> {
        let mut levels = vec![smooth_extended(plane, self.width_at(own_scale))];
        for scale in own_scale + 1..SCALES {
            let halved = decimate(&levels[levels.len() - 1], self.width_at(scale - 1));
            levels.push(smooth_extended(&halved, self.width_at(scale)));
        }
        levels
    }

    fn add_lines(&mut self, scale: usize, plane: &[f32], response: Response) {
        lines(plane, self.width_at(scale)).into_iter().for_each(|one| self.add(scale, one, response));
    }

    /// Adds the means of a channel's fine derivatives, two scales up and at the coarsest. They tell textures apart by
    /// how many edges, ridges and spots each has. The channel's pyramid is in the planes from `first` on.
    fn add_pooled_derivatives(&mut self, first: usize) {
        for index in (first + SCALES..).take(3 * POOLED_SCALES) {
            let Plane { scale: own, ref values, .. } = *self.planes[index];
            for (scale, mean) in (own..).zip(self.pyramid(values, own)) {
                if scale == own + 2 || scale == SCALES - 1 {
                    self.add(scale, mean, Response::Root);
                }
            }
        }
    }

    /// Adds the brightest or the darkest value around each pixel, at each scale but the finest. Unlike a mean, it gives
    /// the shade of a material whatever pores or specks that has.
    fn add_extremes(&mut self, first: usize, pick: impl Fn(f32, f32) -> f32 + Copy) {
        let mut plane = extremes(&self.planes[first].values, self.width, pick);
        for scale in 1..SCALES {
            plane = extremes(&decimate(&plane, self.width_at(scale - 1)), self.width_at(scale), pick);
            self.add(scale, smooth_extended(&plane, self.width_at(scale)), Response::Value(0));
        }
    }

    /// Adds how much a channel varies around each pixel. Its pyramid is in the planes from `first` on.
    fn add_texture(&mut self, channel: &[f32], first: usize) {
        let grain: Vec<f32> =
            channel.iter().zip(&self.planes[first].values).map(|(a, b)| (a - b).abs()).collect();
        for (scale, mut energy) in self.pyramid(&grain, 0).into_iter().enumerate().skip(1) {
            energy.iter_mut().for_each(|energy| *energy = compress(*energy));
            self.add(scale, energy, Response::Root);
        }
        let squares: Vec<f32> = channel.iter().map(|value| value * value).collect();
        let first_deviation = self.planes.len();
        for (scale, mut squares) in self.pyramid(&squares, 0).into_iter().enumerate().skip(1) {
            for (square, mean) in squares.iter_mut().zip(&self.planes[first + scale].values) {
                *square = (*square - mean * mean).abs().sqrt().sqrt();
            }
            self.add(scale, squares, Response::Root);
        }
        let (mut contrast, mut room) = (self.planes[first].values.clone(), Default::default());
        let (mut means, mut roots) = (vec![0.0; self.width], vec![0.0; self.width]);
        for (y, row) in contrast.chunks_exact_mut(self.width).enumerate() {
            self.planes[first + CONTRAST_SCALE].read_row(y, 0, &mut means, &mut room);
            self.planes[first_deviation + CONTRAST_SCALE - 1].read_row(y, 0, &mut roots, &mut room);
            for ((value, mean), root) in row.iter_mut().zip(&means).zip(&roots) {
                *value = (*value - mean) / (root * root + CONTRAST_FLOOR);
            }
        }
        self.add(0, contrast, Response::Invariant);
    }

    /// Each feature's scale, from 0 for the finest, and how it responds to exposure.
    pub fn kinds(&self) -> Vec<(usize, Response)> {
        self.planes.iter().map(|plane| (plane.scale, plane.response)).collect()
    }

    /// How many numbers it holds.
    pub(crate) fn footprint(&self) -> usize {
        self.planes.iter().map(|plane| plane.values.len()).sum()
    }

    /// The features of one pixel, from the feature `first` on.
    pub fn at(&self, x: usize, y: usize, first: usize) -> impl Iterator<Item = f32> {
        self.planes[first..].iter().map(move |plane| plane.at(x, y))
    }

    /// The squared difference in colour between a pixel and the one that is two columns before it.
    pub fn difference(&self, x: usize, y: usize) -> f32 {
        let [one, other] = [x, x.saturating_sub(2)].map(|column| y * self.width + column);
        self.colours().map(|plane| (plane[one] - plane[other]).powi(2)).sum()
    }

    /// The colours of every second column and row.
    pub fn halved_colours(&self) -> Vec<Vec<f32>> {
        self.colours().map(|plane| decimate(plane, self.width)).collect()
    }

    pub(crate) fn colours(&self) -> impl Iterator<Item = &[f32]> {
        self.colours.iter().map(|&index| &self.planes[index].values[..])
    }

    /// Gives each feature an equal part of `rows`, and starts that with every 2^`scale`-th pixel of row `y`.
    pub(crate) fn read_rows(&self, y: usize, scale: usize, rows: &mut [f32], room: &mut [Vec<f32>; 2]) {
        let stride = rows.len() / self.planes.len();
        for (plane, row) in self.planes.iter().zip(rows.chunks_exact_mut(stride)) {
            plane.read_row(y, scale, &mut row[..self.width_at(scale)], room);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_has_the_features_of_its_pixels() {
        for (width, height) in [(37, 22), (1, 5), (16, 1)] {
            let channel = (0..width * height).map(|at| ((at * at) as f32).sin()).collect();
            let features = Features::new(vec![channel], width);
            let mut rows = vec![0.0; features.planes.len() * width];
            for (scale, y) in (0..height).map(|y| (0, y)).chain((0..height).step_by(2).map(|y| (1, y))) {
                features.read_rows(y, scale, &mut rows, &mut Default::default());
                for x in (0..width).step_by(1 << scale) {
                    let mut pairs = features.at(x, y, 0).zip(rows.chunks(width));
                    assert!(pairs.all(|(plain, row)| (plain - row[x >> scale]).abs() < 1e-5));
                }
            }
        }
    }
}
