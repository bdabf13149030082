//! The wave model: a random field whose variance is 1 and whose correlation is exp(−d²/R²).
//!
//! The field is z(x) = Σ ξₖ exp(−2‖x − uₖ‖²/R²), each wave cut at 2.5R. The centres uₖ are a Poisson
//! process of density 20/(πR²), and the heights ξₖ are normal with variance 0.2.

use super::Image;
use crate::random::{Purpose, generator, normal};
use rand::RngExt;
use std::f64::consts::PI;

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
        let (count, first) = (size.div_ceil(stride) + TAPS, -(((TAPS / 2 - 1) * stride) as f64));
        let ends = [first, first + (count * stride) as f64];
        let corners = ends
            .into_iter()
            .flat_map(|x| ends.map(|y| [origin[0] + a * x - b * y, origin[1] + b * x + a * y]));

        let mut grid = vec![0.0; count * count];
        let (mut row, mut column) = (Vec::new(), Vec::new());
        for ([u, v], height) in self.near(corners) {
            let (u, v) = (u - origin[0], v - origin[1]);
            let [x, y] = [a * u + b * v, a * v - b * u].map(|pixel| (pixel / square - first) / stride as f64);
            let left = profile(x, radius / stride as f64, count, &mut row);
            let top = profile(y, radius / stride as f64, if row.is_empty() { 0 } else { count }, &mut column);
            for (line, &weight) in grid.chunks_exact_mut(count).skip(top).zip(&column) {
                add_scaled(&mut line[left..], weight * height as f32, &row);
            }
        }
        interpolate(&grid, count, stride, size)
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

/// Writes a wave's values at the grid points in `0..count` that it reaches, and returns the first of those.
fn profile(centre: f64, radius: f64, count: usize, values: &mut Vec<f32>) -> usize {
    let first = (centre - CUT * radius).ceil().max(0.0);
    let end = ((centre + CUT * radius).floor() + 1.0).min(count as f64);
    values.clear();
    if first < end {
        // The ratio of neighbours in a Gaussian is itself geometric, which saves an exponential a point.
        let (k, d) = (-2.0 / (radius * radius), first - centre);
        let (mut value, mut ratio, factor) =
            ((k * d * d).exp(), (k * (2.0 * d + 1.0)).exp(), (2.0 * k).exp());
        values.extend((first as usize..end as usize).map(|_| {
            let here = value;
            (value, ratio) = (value * ratio, ratio * factor);
            here as f32
        }));
    }
    first as usize
}

/// Enlarges a square grid `stride` times by Lagrange interpolation.
fn interpolate(grid: &[f32], count: usize, stride: usize, size: usize) -> Image {
    let weights: Vec<[f32; TAPS]> = (0..stride)
        .map(|phase| {
            let t = (TAPS / 2 - 1) as f32 + phase as f32 / stride as f32;
            let factor =
                |i: usize, j: usize| if i == j { 1.0 } else { (t - j as f32) / (i as f32 - j as f32) };
            std::array::from_fn(|i| (0..TAPS).map(|j| factor(i, j)).product())
        })
        .collect();
    let mut rows = Vec::with_capacity(count * size);
    for line in grid.chunks_exact(count) {
        let pixels = line.windows(TAPS).flat_map(|near| {
            weights.iter().map(move |w| w.iter().zip(near).map(|(w, z)| w * z).sum::<f32>())
        });
        rows.extend(pixels.take(size));
    }
    let mut image = Image::from_fn(size, size, |_, _| 0.0);
    for (y, line) in image.data_mut().chunks_exact_mut(size).enumerate() {
        for (&weight, source) in weights[y % stride].iter().zip(rows[y / stride * size..].chunks_exact(size))
        {
            add_scaled(line, weight, source);
        }
    }
    image
}

#[inline]
fn add_scaled(sum: &mut [f32], weight: f32, values: &[f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}
