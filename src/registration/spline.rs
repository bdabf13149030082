//! The motion that bends: a cubic B-spline, whose parameters are the x and the y of each control point in turn.

use crate::Result;
use crate::imaging::geometry::Bend;
use crate::imaging::{Image, bilinear};
use crate::random::{Purpose, generator, normal};
use crate::settings::Form;

/// The true bend has this many cells along a side, so a grid with any multiple of it can match that exactly.
const TRUE_CELLS: usize = 4;
/// Bends are compared, and drawn, on a lattice with this many points a side.
const LATTICE: usize = 25;
/// The weight of the bending energy at a stiffness of 1, which suits images with detail of about ten pixels.
const ENERGY_WEIGHT: f64 = 1e-4;

/// The settings of the spline.
#[derive(Clone, Copy)]
pub struct SplineSettings {
    cells: usize,
    /// The root mean square of the true bend, in pixels.
    true_size: f64,
}

impl SplineSettings {
    pub fn read(form: &mut Form, is_active: bool, has_truth: bool) -> Result<Self> {
        let cells = form
            .field("cells", "Grid cells", "How many cells the spline has along the longer side.")
            .when(is_active)
            .slider(2.0, 16.0)
            .whole(1..=32, 8)?;
        let true_size = form
            .field("bend", "True bend", "How far the true bend moves the pixels, as a root mean square.")
            .when(is_active && has_truth)
            .slider(0.0, 12.0)
            .number(0.0..=100.0, 6.0)?;
        Ok(Self { cells, true_size })
    }
}

/// A grid of control points over the fixed image.
pub struct Spline {
    /// The grid, with no displacement.
    grid: Bend,
    /// The bend that the racers must find, if it is known.
    pub truth: Option<Bend>,
    size: [usize; 2],
    /// The weight of the sum of the squared second differences.
    weight: f64,
}

impl Spline {
    /// The grid for a fixed image of `size`. With a `seed`, it also draws a true bend.
    pub fn new(settings: SplineSettings, size: [usize; 2], stiffness: f64, seed: Option<u64>) -> Self {
        // Slightly more than the exact spacing, lest rounding add a cell.
        let grid_of = |cells: usize| Bend::flat(size, (size[0].max(size[1]) as f64 - 0.999) / cells as f64);
        let grid = grid_of(settings.cells);
        // The energy of a thin plate is the same on any grid with this weight.
        let weight = stiffness * ENERGY_WEIGHT / grid.spacing.powi(2);
        let mut spline = Self { grid, truth: None, size, weight };
        spline.truth = seed.map(|seed| {
            let (mut truth, mut random) = (grid_of(TRUE_CELLS), generator(seed, Purpose::Scene, u64::MAX));
            // Only the inner control points move, so that the image keeps about its outline.
            for k in 0..(TRUE_CELLS - 1).pow(2) {
                let index = (2 + k / (TRUE_CELLS - 1)) * truth.columns + 2 + k % (TRUE_CELLS - 1);
                truth.shifts[index] = [normal(&mut random), normal(&mut random)];
            }
            let scale = settings.true_size / spline.distance(&truth, &spline.grid);
            truth.shifts.as_flattened_mut().iter_mut().for_each(|shift| *shift *= scale);
            truth
        });
        spline
    }

    /// The name of each parameter.
    pub fn names(&self) -> Vec<String> {
        let columns = self.grid.columns;
        let name = |k: usize| format!("{} at {}, {}", ["x", "y"][k % 2], k / 2 % columns, k / 2 / columns);
        (0..2 * self.grid.shifts.len()).map(name).collect()
    }

    /// The count of cells, each of which holds its own share of the pixels.
    pub fn cell_count(&self) -> f64 {
        ((self.grid.columns - 3) * (self.grid.rows - 3)) as f64
    }

    /// The bend with these parameters.
    pub fn bend(&self, params: &[f64]) -> Bend {
        Bend { shifts: params.as_chunks().0.to_vec(), ..self.grid }
    }

    /// Returns the stiffness times the bending energy, and adds its gradient to `gradient`.
    pub fn penalty(&self, params: &[f64], gradient: &mut [f64]) -> f64 {
        let mut energy = 0.0;
        self.grid.for_each_curvature(|terms| {
            for axis in 0..2 {
                let curvature: f64 = terms.iter().map(|&(k, factor)| factor * params[2 * k + axis]).sum();
                energy += curvature * curvature;
                for &(k, factor) in terms {
                    gradient[2 * k + axis] += 2.0 * self.weight * curvature * factor;
                }
            }
        });
        self.weight * energy
    }

    /// The largest curvature of the penalty, which a checkerboard of control points has.
    pub fn penalty_curvature(&self) -> f64 {
        128.0 * self.weight
    }

    /// The root mean square distance between where two bends send the pixels.
    pub fn distance(&self, a: &Bend, b: &Bend) -> f64 {
        let squares = (0..LATTICE * LATTICE).map(|k| {
            let point =
                self.at([k % LATTICE, k / LATTICE].map(|index| (index as f64 + 0.5) / LATTICE as f64));
            let (a, b) = (a.at(point), b.at(point));
            (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)
        });
        (squares.sum::<f64>() / (LATTICE * LATTICE) as f64).sqrt()
    }

    /// Where `place` puts the lines of the grid, across and then down.
    pub fn lines(&self, place: impl Fn([f64; 2]) -> [f64; 2]) -> Vec<Vec<[f64; 2]>> {
        let mut lines = Vec::new();
        for (axis, cells) in [(1, self.grid.rows - 3), (0, self.grid.columns - 3)] {
            for line in 0..=cells {
                let point = |k: usize| {
                    let mut shares = [k as f64 / (LATTICE - 1) as f64; 2];
                    shares[axis] = line as f64 / cells as f64;
                    place(self.at(shares))
                };
                lines.push((0..LATTICE).map(point).collect());
            }
        }
        lines
    }

    /// The point that lies these shares of the way across and down the fixed image.
    fn at(&self, shares: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| shares[axis] * (self.size[axis] - 1) as f64)
    }
}

/// `image` as it looks through `bend`. The pixels along its sides are repeated outwards.
pub fn bent(image: &Image, bend: &Bend) -> Image {
    let last = [image.width(), image.height()].map(|length| (length - 1) as f64);
    Image::from_fn(image.width(), image.height(), |x, y| {
        let point = [x as f64, y as f64];
        let shift = bend.at(point);
        let place = [0, 1].map(|axis| (point[axis] + shift[axis]).clamp(0.0, last[axis]));
        bilinear(image, place).map_or(f32::NAN, |[value, ..]| value as f32)
    })
}
