//! Resampling an image through a mapping, a tile at a time, so that neither image is ever held whole.

use super::Interpolation;
use super::interpolation::{Rectangle, SourceTile};
use crate::raster::{Layout, Raster};
use multiversion::multiversion;
use std::ops::Range;
use wide::f64x2;

/// The width and height of the tiles of the result. They and their sources fit in a processor's cache.
const TILE: [usize; 2] = [256, 96];
/// A tile is halved while it needs more of the source's samples than this.
const MOST_HELD: usize = 1 << 19;
/// The cubic kernel is widened once a pixel of the result spans this many of the source. Under that, only the
/// finest tenth of the frequencies can alias, which the kernel itself has mostly removed.
const SHRINKS_FROM: f64 = 1.1;
/// The kernel is at most this many times its own width, which bounds the work near a horizon.
const MOST_STRETCH: f64 = 64.0;

/// Takes a pixel of the result to its place in the source.
pub trait Mapping {
    /// Fills `places` for the pixels from `first` on, along its row.
    fn map_row(&self, first: [f64; 2], places: &mut [[f64; 2]]);

    /// Whether every pixel moves by the same amount, which is much quicker to resample.
    fn is_shift(&self) -> bool {
        false
    }

    /// The place of one pixel.
    fn place(&self, pixel: [f64; 2]) -> [f64; 2] {
        let mut place = [[0.0; 2]];
        self.map_row(pixel, &mut place);
        place[0]
    }

    /// How many of the source's columns, and of its rows, one pixel of the result spans. Each is 1 unless the
    /// image shrinks along that axis.
    fn stretch(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [here, right, below] = [[x, y], [x + 1.0, y], [x, y + 1.0]].map(|pixel| self.place(pixel));
        [0, 1].map(|axis| {
            let span = (right[axis] - here[axis]).hypot(below[axis] - here[axis]);
            if span > SHRINKS_FROM { span.min(MOST_STRETCH) } else { 1.0 }
        })
    }
}

/// Three rows of three, which multiply (x, y, 1). As in OpenCV, the divisor may have either sign.
impl Mapping for [[f64; 3]; 3] {
    fn is_shift(&self) -> bool {
        matches!(self, [[1.0, 0.0, x], [0.0, 1.0, y], [0.0, 0.0, 1.0]] if x.is_finite() && y.is_finite())
    }

    fn map_row(&self, [left, y]: [f64; 2], places: &mut [[f64; 2]]) {
        let [top, middle, bottom] = self;
        let column = |k: usize| f64x2::from([top[k], middle[k]]);
        let (across, down, shift) = (column(0), column(1) * y, column(2));
        let is_affine = *bottom == [0.0, 0.0, 1.0];
        let mut x = left;
        for place in places {
            let point = across * x + down + shift;
            *place = if is_affine { point } else { point / (bottom[0] * x + bottom[1] * y + bottom[2]) }
                .to_array();
            x += 1.0;
        }
    }
}

/// What to do where the source has no data.
#[derive(Clone, Copy, Debug)]
pub enum Outside {
    /// Write this number in every channel.
    Fill(f32),
    /// Be transparent. A source without alpha gains that channel, at this value where it has data.
    Transparent(f32),
}

/// A resampling of a raster.
///
/// The source covers its pixels' whole squares, so half a pixel past the centres of the outer ones.
pub struct Warp<'a> {
    /// The image to resample.
    pub source: &'a dyn Raster,
    /// Takes a pixel of the result to its place in the source.
    pub mapping: &'a dyn Mapping,
    /// The width and height of the result.
    pub size: [usize; 2],
    /// How values are made between pixels.
    pub interpolation: Interpolation,
    /// What stands where the source has no data.
    pub outside: Outside,
    /// The least and the greatest value of each channel, or none. Cubic weights overshoot at a sharp edge.
    pub ranges: &'a [[f32; 2]],
    /// Whether to round to whole numbers.
    pub whole: bool,
}

impl<'a> Warp<'a> {
    /// A bilinear resampling with NaN outside the source, and with values that are neither clamped nor rounded.
    pub fn new(source: &'a dyn Raster, mapping: &'a dyn Mapping, size: [usize; 2]) -> Self {
        let (interpolation, outside) = (Interpolation::Linear, Outside::Fill(f32::NAN));
        Self { source, mapping, size, interpolation, outside, ranges: &[], whole: false }
    }

    /// The layout of the result.
    pub fn layout(&self) -> Layout {
        let adds_alpha = matches!(self.outside, Outside::Transparent(_)) && self.source.alpha().is_none();
        let channels = self.source.layout().channels + usize::from(adds_alpha);
        Layout { width: self.size[0], height: self.size[1], channels }
    }

    /// The whole result, interleaved.
    pub fn samples(&self) -> Vec<f32> {
        let mut samples = vec![0.0; self.layout().row_length() * self.size[1]];
        self.run(&mut |start, run| samples[start..][..run.len()].copy_from_slice(run));
        samples
    }

    /// Hands the result to `write` in runs, each with the index of its first number.
    pub fn run(&self, write: &mut dyn FnMut(usize, &[f32])) {
        self.run_on(self.strips(), write);
    }

    /// The rows of the result, in strips that can be made apart from one another.
    pub fn strips(&self) -> impl DoubleEndedIterator<Item = Range<usize>> + use<> {
        cut(self.size[1], TILE[1])
    }

    /// [`Self::run`] for some of the [`Self::strips`].
    pub fn run_on(
        &self,
        strips: impl DoubleEndedIterator<Item = Range<usize>>,
        write: &mut dyn FnMut(usize, &[f32]),
    ) {
        let tiles_of =
            |rows: Range<usize>| cut(self.size[0], TILE[0]).map(move |columns| [columns, rows.clone()]);
        let mut tiles: Vec<Rectangle> = strips.flat_map(tiles_of).rev().collect();
        let is_cubic = self.interpolation == Interpolation::Cubic;
        let is_cubic_shift = is_cubic && self.mapping.is_shift();
        let (mut window, mut places, mut row) = (SourceTile::default(), Vec::new(), Vec::new());
        let (channels, result) = (self.source.layout().channels, self.layout());
        let limits = [(0, f32::NEG_INFINITY), (1, f32::INFINITY)].map(|(end, open)| {
            let of_pixel =
                (0..result.channels).map(|channel| self.ranges.get(channel).map_or(open, |range| range[end]));
            of_pixel.cycle().take(TILE[0].min(self.size[0]) * result.channels).collect()
        });
        while let Some([columns, rows]) = tiles.pop() {
            if is_cubic_shift {
                let corners = [[columns.start, rows.start], [columns.end - 1, rows.end - 1]];
                places = corners.map(|corner| self.mapping.place(corner.map(|at| at as f64))).into();
            } else {
                places.resize(columns.len() * rows.len(), [0.0; 2]);
                for (y, places) in rows.clone().zip(places.chunks_exact_mut(columns.len())) {
                    self.mapping.map_row([columns.start as f64, y as f64], places);
                }
            }
            let centre = [&columns, &rows].map(|range| (range.start + range.end - 1) as f64 / 2.0);
            let stretch = if is_cubic { self.mapping.stretch(centre) } else { [1.0; 2] };
            let needed = self.needed(&places, stretch);
            let held = (needed[0].len() * needed[1].len()).saturating_mul(channels);
            if held > MOST_HELD && columns.len() * rows.len() > 1 {
                tiles.extend(halves([columns, rows]));
                continue;
            }
            window.load(self.source, &needed, self.interpolation != Interpolation::Nearest);
            row.resize(columns.len() * result.channels, 0.0);
            for (index, y) in rows.enumerate() {
                if is_cubic_shift {
                    self.shift_row(&mut window, [columns.start, y], &mut places, &mut row);
                } else {
                    let places = &places[index * columns.len()..][..columns.len()];
                    interpolate(self, &mut window, places, stretch, &mut row);
                }
                self.finish(&mut row, &limits);
                write((y * result.width + columns.start) * result.channels, &row);
            }
        }
    }

    /// The part of the source that the kernel reaches from `places`. It is never empty.
    fn needed(&self, places: &[[f64; 2]], stretch: [f64; 2]) -> Rectangle {
        let Layout { width, height, .. } = self.source.layout();
        let (mut low, mut high) = (f64x2::splat(f64::INFINITY), f64x2::splat(f64::NEG_INFINITY));
        for place in places.iter().map(|&place| f64x2::from(place)) {
            // A place on the horizon is NaN, which fails both tests.
            (low, high) = (place.simd_lt(low).select(place, low), place.simd_gt(high).select(place, high));
        }
        let (low, high) = (low.to_array(), high.to_array());
        [(0, width), (1, height)].map(|(axis, length)| {
            let start = ((low[axis] - 2.0 * stretch[axis]) as usize).min(length - 1);
            start..((high[axis] + 2.0 * stretch[axis] + 1.0) as usize).clamp(start + 1, length)
        })
    }

    /// [`interpolate`] for a cubic shift, from the pixel `first` on. `places` is room to work in.
    fn shift_row(
        &self,
        window: &mut SourceTile,
        [left, y]: [usize; 2],
        places: &mut Vec<[f64; 2]>,
        row: &mut [f32],
    ) {
        let stride = self.layout().channels;
        let made = window.cubic_of_row(self.mapping.place([left as f64, y as f64]), row, stride);
        for rest in [0..made.start, made.end..row.len() / stride].into_iter().filter(|rest| !rest.is_empty())
        {
            places.resize(rest.len(), [0.0; 2]);
            self.mapping.map_row([(left + rest.start) as f64, y as f64], places);
            interpolate(self, window, places, [1.0; 2], &mut row[rest.start * stride..rest.end * stride]);
        }
    }

    /// Clamps each number of one row to its own limits and rounds it, and marks where the row has no data.
    fn finish(&self, row: &mut [f32], [lows, highs]: &[Vec<f32>; 2]) {
        let channels = self.source.layout().channels;
        let empty = match self.outside {
            Outside::Fill(fill) => fill,
            Outside::Transparent(opaque) => {
                if self.layout().channels > channels {
                    for pixel in row.chunks_exact_mut(channels + 1) {
                        pixel[channels] = if pixel[0].is_nan() { 0.0 } else { opaque };
                    }
                }
                0.0
            }
        };
        limit(row, lows, highs, empty, self.whole);
    }
}

/// Fills the source's channels of one row, with NaN outside the source.
#[multiversion(targets = "simd")]
fn interpolate(
    warp: &Warp,
    window: &mut SourceTile,
    places: &[[f64; 2]],
    stretch: [f64; 2],
    row: &mut [f32],
) {
    let Layout { width, height, channels } = warp.source.layout();
    let is_inside =
        |[x, y]: [f64; 2]| x > -0.5 && y > -0.5 && x < width as f64 - 0.5 && y < height as f64 - 0.5;
    let stride = row.len() / places.len();
    let is_plain_cubic = warp.interpolation == Interpolation::Cubic && stretch == [1.0; 2];
    for (places, pixels) in places.chunks(4).zip(row.chunks_mut(4 * stride)) {
        if is_plain_cubic && places.try_into().is_ok_and(|four| window.cubic_of_four(four, pixels, stride)) {
            continue;
        }
        for (k, &place) in places.iter().enumerate() {
            let pixel = &mut pixels[k * stride..][..channels];
            match warp.interpolation {
                _ if !is_inside(place) => pixel.fill(f32::NAN),
                Interpolation::Nearest => window.nearest(place, pixel),
                Interpolation::Linear => window.linear(place, pixel),
                Interpolation::Cubic if is_plain_cubic => window.cubic(place, pixel),
                Interpolation::Cubic => window.widened(place, stretch, pixel),
            }
        }
    }
}

/// Keeps each number within its own limits, puts `empty` in place of NaN, and rounds if they are to be `whole`.
#[multiversion(targets = "simd")]
fn limit(row: &mut [f32], lows: &[f32], highs: &[f32], empty: f32, whole: bool) {
    for ((sample, &least), &most) in row.iter_mut().zip(lows).zip(highs) {
        let above_least = if *sample < least { least } else { *sample };
        let clamped = if above_least > most { most } else { above_least };
        *sample = if clamped.is_nan() { empty } else { clamped };
    }
    if whole {
        row.iter_mut().for_each(|sample| *sample = sample.round_ties_even());
    }
}

/// The indices under `length`, in runs of at most `longest`.
fn cut(length: usize, longest: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
    (0..length).step_by(longest).map(move |at| at..length.min(at + longest))
}

/// A rectangle cut across its longer side.
fn halves(whole: Rectangle) -> [Rectangle; 2] {
    let axis = usize::from(whole[1].len() > whole[0].len());
    let (mut first, mut second) = (whole.clone(), whole);
    second[axis].start += second[axis].len() / 2;
    first[axis].end = second[axis].start;
    [second, first]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raster::RasterBuffer;

    /// Hides that a mapping is a shift.
    struct General([[f64; 3]; 3]);

    impl Mapping for General {
        fn map_row(&self, first: [f64; 2], places: &mut [[f64; 2]]) {
            self.0.map_row(first, places);
        }
    }

    #[test]
    fn a_shift_has_the_values_of_the_general_warp_at_edges_and_holes_too() {
        for (width, height, channels) in [(300, 110, 1), (31, 20, 3), (9, 7, 4), (3, 2, 1)] {
            let value =
                |k: usize| if k % 997 == 500 { f32::NAN } else { 2.0 + ((k * k % 1009) as f32).sin() };
            let samples = (0..width * height * channels).map(value).collect();
            let source = RasterBuffer { layout: Layout { width, height, channels }, samples };
            for [x, y] in [[2.25, -4.625], [-0.375, 0.25], [-17.75, 3.0], [1e30, 0.5], [-400.5, -1e30]] {
                let matrix = [[1.0, 0.0, x], [0.0, 1.0, y], [0.0, 0.0, 1.0]];
                let [fast, plain] = [&matrix as &dyn Mapping, &General(matrix)].map(|mapping| {
                    let (interpolation, outside) = (Interpolation::Cubic, Outside::Transparent(1.0));
                    Warp { interpolation, outside, ..Warp::new(&source, mapping, [width + 5, height]) }
                        .samples()
                });
                assert!(fast.iter().zip(plain).all(|(fast, plain)| (fast - plain).abs() < 1e-4), "{x}, {y}");
            }
        }
    }
}
