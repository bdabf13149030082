//! Resampling an image through a matrix, a block at a time.

use super::{Layout, Raster};
use std::ops::Range;

/// The most source pixels held at once, and the most pixels made at once.
const BLOCK: usize = 1 << 17;

/// What to do where the source has no data.
#[derive(Clone, Copy, Debug)]
pub enum Outside {
    /// Write this number in every channel.
    Fill(f32),
    /// Be transparent. A source without alpha gains that channel, at this value where it has data.
    Transparent(f32),
}

/// A bilinear resampling of a raster.
///
/// The source covers its pixels' whole squares, so half a pixel past the centres of the outer ones.
pub struct Warp<'a> {
    /// The image to resample.
    pub source: &'a dyn Raster,
    /// Takes a pixel (x, y, 1) of the result to its place in the source.
    pub matrix: [[f64; 3]; 3],
    /// The width and height of the result.
    pub size: [usize; 2],
    /// What stands where the source has no data.
    pub outside: Outside,
    /// Whether to round to whole numbers.
    pub whole: bool,
}

/// A rectangle of pixels: its columns and its rows.
type Block = [Range<usize>; 2];

impl Warp<'_> {
    /// The layout of the result.
    pub fn layout(&self) -> Layout {
        let source = self.source.layout();
        let channels = match self.outside {
            Outside::Fill(_) => source.channels,
            Outside::Transparent(_) => source.colours() + 1,
        };
        Layout { width: self.size[0], height: self.size[1], channels }
    }

    /// Hands the result to `write` in runs, each with the index of its first number.
    pub fn run(&self, write: &mut dyn FnMut(usize, &[f32])) {
        let mut blocks = vec![self.size.map(|length| 0..length)];
        let mut pixels = Vec::new();
        while let Some(block) = blocks.pop() {
            let window = self.window(&block);
            let area = |[columns, rows]: &Block| columns.len() * rows.len();
            if area(&block) <= BLOCK && area(&window) <= BLOCK {
                self.load(&window, &mut pixels);
                self.resample(&block, &window, &pixels, write);
                continue;
            }
            let axis = usize::from(block[1].len() > block[0].len());
            let (mut first, mut second) = (block.clone(), block);
            second[axis].start += second[axis].len() / 2;
            first[axis].end = second[axis].start;
            blocks.extend([second, first]);
        }
    }

    /// Where a pixel of the result lies in the source, and the divisor that took it there.
    fn place(&self, x: usize, y: usize) -> ([f64; 2], f64) {
        let [u, v, divisor] = self.matrix.map(|row| row[0] * x as f64 + row[1] * y as f64 + row[2]);
        ([u / divisor, v / divisor], divisor)
    }

    /// The part of the source that `block` needs.
    fn window(&self, [columns, rows]: &Block) -> Block {
        let Layout { width, height, .. } = self.source.layout();
        let ([left, right], [top, bottom]) = ([columns.start, columns.end - 1], [rows.start, rows.end - 1]);
        let corners =
            [(left, top), (right, top), (left, bottom), (right, bottom)].map(|(x, y)| self.place(x, y));
        // The corners bound a block unless the horizon runs through it.
        if corners.iter().any(|corner| corner.1 * corners[0].1 <= 0.0) && columns.len() * rows.len() > 1 {
            return [0..width, 0..height];
        }
        [(0, width), (1, height)].map(|(axis, length)| {
            let places = corners.map(|corner| corner.0[axis]);
            let low = places.into_iter().fold(f64::INFINITY, f64::min);
            let high = places.into_iter().fold(f64::NEG_INFINITY, f64::max);
            ((low - 1.0) as usize).min(length - 1)..((high + 3.0) as usize).clamp(1, length)
        })
    }

    fn load(&self, [columns, rows]: &Block, pixels: &mut Vec<f32>) {
        let Layout { width, channels, .. } = self.source.layout();
        pixels.resize(columns.len() * rows.len() * channels, 0.0);
        for (y, row) in rows.clone().zip(pixels.chunks_exact_mut((columns.len() * channels).max(1))) {
            self.source.read((y * width + columns.start) * channels, row);
        }
    }

    fn resample(&self, block: &Block, window: &Block, pixels: &[f32], write: &mut dyn FnMut(usize, &[f32])) {
        let (source, result) = (self.source.layout(), self.layout());
        let (empty, opaque) = match self.outside {
            Outside::Fill(fill) => (fill, 0.0),
            Outside::Transparent(opaque) => (0.0, opaque),
        };
        let mut row = vec![0.0; block[0].len() * result.channels];
        for y in block[1].clone() {
            for (x, pixel) in block[0].clone().zip(row.chunks_exact_mut(result.channels)) {
                let mut value =
                    interpolate(self.place(x, y).0, source, window, pixels).unwrap_or([f32::NAN; 4]);
                if !source.has_alpha() {
                    value[source.channels] = opaque + 0.0 * value[0];
                }
                for (sample, value) in pixel.iter_mut().zip(value) {
                    let value = if value.is_nan() { empty } else { value };
                    *sample = if self.whole { value.round_ties_even() } else { value };
                }
            }
            write((y * result.width + block[0].start) * result.channels, &row);
        }
    }
}

/// The channels at `place`, from the `pixels` of a `window` on the source. `None` outside the source.
fn interpolate(place: [f64; 2], source: Layout, window: &Block, pixels: &[f32]) -> Option<[f32; 4]> {
    let split = |at: f64, length: usize, held: &Range<usize>| {
        let last = (length - 1) as f64;
        let within = at.clamp(0.0, last);
        let (index, fraction) = (within as usize, (within - within.floor()) as f32);
        let is_held = index >= held.start && index + usize::from(fraction > 0.0) < held.end;
        (at > -0.5 && at < last + 0.5 && is_held).then(|| (index - held.start, fraction))
    };
    let (x, right) = split(place[0], source.width, &window[0])?;
    let (y, down) = split(place[1], source.height, &window[1])?;
    let (stride, colours) = (window[0].len(), source.colours());
    let (left, up) = (1.0 - right, 1.0 - down);
    let mut sum = [0.0; 4];
    for (offset, weight) in
        [(0, left * up), (1, right * up), (stride, left * down), (stride + 1, right * down)]
    {
        // A neighbour with no weight may be NaN, or past the edge.
        if weight > 0.0 {
            let pixel = &pixels[(y * stride + x + offset) * source.channels..][..source.channels];
            let weight = pixel.get(colours).map_or(weight, |alpha| weight * alpha);
            sum.iter_mut().zip(&pixel[..colours]).for_each(|(sum, value)| *sum += weight * value);
            sum[colours] += weight;
        }
    }
    let opacity = sum[colours];
    if source.has_alpha() && opacity > 0.0 {
        sum[..colours].iter_mut().for_each(|sum| *sum /= opacity);
    }
    Some(sum)
}
