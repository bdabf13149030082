//! The wave model: a random field whose variance is 1 and whose correlation is exp(−d²/R²).
//!
//! The field is z(x) = Σ ξₖ exp(−2‖x − uₖ‖²/R²), each wave cut at 2.5R. The centres uₖ are a Poisson
//! process of density 20/(πR²), and the heights ξₖ are normal with variance 0.2.

use super::Image;
use crate::random::{Purpose, generator, normal};
use rand::RngExt;
use std::f64::consts::PI;
use std::ops::Range;
use wide::f32x4;

/// How far a wave reaches, in radii.
const CUT: f64 = 2.5;
/// How many grid points one interpolated pixel is made from, along each axis.
const TAPS: usize = 6;

/// An endless field. Any part of it can be rendered, and overlapping parts agree.
#[derive(Clone, Copy, Debug)]
pub struct Waves {
    /// Which field.
    pub seed: u64,
    /// The correlation radius R.
    pub radius: f64,
}

/// A wave's centre and height.
type Wave = ([f64; 2], f64);

impl Waves {
    /// Renders the field at the point `source(x, y)` for each pixel, straight from the definition.
    pub fn render(&self, size: usize, source: impl Fn(f64, f64) -> [f64; 2]) -> Image {
        // Rendering tile by tile keeps each pixel's list of waves short.
        let tile = (2.0 * self.radius) as usize;
        let mut image = Image::from_fn(size, size, |_, _| 0.0);
        for (left, top) in
            (0..size).step_by(tile).flat_map(|top| (0..size).step_by(tile).map(move |left| (left, top)))
        {
            let (columns, rows) = (left..size.min(left + tile), top..size.min(top + tile));
            let pixels = rows.flat_map(|y| columns.clone().map(move |x| (x, y)));
            let waves = self.near(pixels.clone().map(|(x, y)| source(x as f64, y as f64)));
            for (x, y) in pixels {
                let [u, v] = source(x as f64, y as f64);
                let heights = waves.iter().map(|([cx, cy], height)| {
                    let square = ((u - cx).powi(2) + (v - cy).powi(2)) / self.radius.powi(2);
                    if square < CUT * CUT { height * (-2.0 * square).exp() } else { 0.0 }
                });
                image.data_mut()[y * size + x] = heights.sum::<f64>() as f32;
            }
        }
        image
    }

    /// The tuned twin of [`Waves::render`] for a similarity: pixel (x, y) shows the point
    /// `origin + x·[a, b] + y·[−b, a]`. It agrees to about 1e-4.
    ///
    /// A moved wave is still round, so it is the product of a row and a column. The field is smooth, so
    /// it is summed on a coarse grid and interpolated.
    pub fn render_similar(&self, size: usize, origin: [f64; 2], [a, b]: [f64; 2]) -> Image {
        let square = a * a + b * b;
        let radius = self.radius / square.sqrt();
        let stride = ((radius / 8.0) as usize).max(1);
        let (count, first) =
            (size.next_multiple_of(4).div_ceil(stride) + TAPS, -(((TAPS / 2 - 1) * stride) as f64));
        let ends = [first, first + (count * stride) as f64];
        let corners = ends
            .into_iter()
            .flat_map(|x| ends.map(|y| [origin[0] + a * x - b * y, origin[1] + b * x + a * y]));

        // The grid is held column by column, and each column is padded to whole vectors.
        let (bell, vectors) = (Bell::new(radius / stride as f64), count.div_ceil(4));
        let mut grid = vec![f32x4::ZERO; count * vectors];
        let (mut across, mut down) = (vec![0.0; count], vec![0.0; 4 * vectors]);
        for ([u, v], height) in self.near(corners) {
            let (u, v) = (u - origin[0], v - origin[1]);
            let [x, y] = [a * u + b * v, a * v - b * u].map(|pixel| (pixel / square - first) / stride as f64);
            let (columns, rows) = (bell.reach(x, count), bell.reach(y, count));
            if columns.is_empty() || rows.is_empty() {
                continue;
            }
            let rows = rows.start / 4..rows.end.div_ceil(4);
            let (across, down) = (&mut across[..columns.len()], &mut down[..4 * rows.len()]);
            bell.write(height, columns.start as f64 - x, across);
            bell.write(1.0, (4 * rows.start) as f64 - y, down);
            for (column, &weight) in columns.zip(&*across) {
                for (sum, &values) in
                    grid[column * vectors..][rows.clone()].iter_mut().zip(down.as_chunks().0)
                {
                    *sum += f32x4::new(values) * weight;
                }
            }
        }
        let columns = interpolate(&grid, vectors, stride, size.next_multiple_of(4));
        let four = |x: usize, y: usize| {
            std::array::from_fn(|lane| columns[(x + lane) * vectors + y / 4].as_array()[y % 4])
        };
        let mut rows = Vec::with_capacity(count * size.div_ceil(4));
        (0..count).for_each(|y| rows.extend((0..size).step_by(4).map(|x| f32x4::new(four(x, y)))));
        let pixels = interpolate(&rows, size.div_ceil(4), stride, size);
        Image::from_fn(size, size, |x, y| pixels[y * size.div_ceil(4) + x / 4].as_array()[x % 4])
    }

    /// The waves that reach the box around some points. Each square of side R has its own random stream.
    fn near(&self, points: impl Iterator<Item = [f64; 2]>) -> Vec<Wave> {
        let (low, high) = points.fold(([f64::MAX; 2], [f64::MIN; 2]), |(low, high), [x, y]| {
            ([low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)])
        });
        let cells = |axis: usize| {
            (low[axis] / self.radius - CUT).floor() as i32..=(high[axis] / self.radius + CUT).floor() as i32
        };
        let mut waves = Vec::new();
        for (i, j) in cells(1).flat_map(|j| cells(0).map(move |i| (i, j))) {
            let mut random =
                generator(self.seed, Purpose::Scene, (u64::from(i as u32) << 32) | u64::from(j as u32));
            // Exponential gaps along x make a Poisson process.
            let mut x = 0.0;
            loop {
                x += random.sample::<f64, _>(rand_distr::Exp1) * PI / 20.0;
                if x >= 1.0 {
                    break;
                }
                let centre = [f64::from(i) + x, f64::from(j) + random.random::<f64>()];
                waves.push((centre.map(|c| c * self.radius), 0.2_f64.sqrt() * normal(&mut random)));
            }
        }
        waves
    }
}

/// A wave's profile along one axis of the grid.
struct Bell {
    radius: f64,
    /// The profile is exp(k · d²).
    k: f64,
    /// exp(2k).
    factor: f64,
}

impl Bell {
    fn new(radius: f64) -> Self {
        let k = -2.0 / (radius * radius);
        Self { radius, k, factor: (2.0 * k).exp() }
    }

    /// The points in `0..count` that a wave at `centre` reaches.
    fn reach(&self, centre: f64, count: usize) -> Range<usize> {
        let place = |side: f64| ((centre + side * CUT * self.radius + 1.0) as usize).min(count);
        place(-1.0)..place(1.0)
    }

    /// Writes the profile at the distances `d`, `d + 1` and so on.
    fn write(&self, height: f64, d: f64, values: &mut [f32]) {
        // The ratio of neighbours in a Gaussian is itself geometric, which saves an exponential a point.
        let (mut value, mut ratio) = (height * (self.k * d * d).exp(), (self.k * (2.0 * d + 1.0)).exp());
        for slot in values {
            // Numbers too small to matter would be subnormal, and slow.
            *slot = if value.abs() > 1e-12 { value as f32 } else { 0.0 };
            (value, ratio) = (value * ratio, ratio * self.factor);
        }
    }
}

/// Makes `count` lines, `stride` times as close as those of `grid`, by Lagrange interpolation.
fn interpolate(grid: &[f32x4], length: usize, stride: usize, count: usize) -> Vec<f32x4> {
    let mut lines = Vec::with_capacity(count * length);
    for line in 0..count {
        let t = (TAPS / 2 - 1) as f32 + (line % stride) as f32 / stride as f32;
        let factor = |i: usize, j: usize| if i == j { 1.0 } else { (t - j as f32) / (i as f32 - j as f32) };
        let weights: [f32; TAPS] = std::array::from_fn(|i| (0..TAPS).map(|j| factor(i, j)).product());
        let near: [_; TAPS] = std::array::from_fn(|i| &grid[(line / stride + i) * length..][..length]);
        lines.extend(
            (0..length).map(|at| (0..TAPS).fold(f32x4::ZERO, |sum, i| sum + near[i][at] * weights[i])),
        );
    }
    lines
}
