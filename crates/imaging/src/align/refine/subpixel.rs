//! Takes a motion that is right to about a pixel down to a small fraction of one, by Gauss-Newton on tiles.

use super::tile::{Patch, TILE_SIDE};
use crate::align::prepare::{Overlap, PreparedPair};
use crate::fitting::{Constraint, Step};
use crate::geometry::{Matrix, Model, Point, Rect, Transform, mean_distance};
use crate::linear::dot;
use crate::raster::Image;
use crate::resampling::Level;

/// Where filtering left less than this share of the detail, the originals show mostly the fixed pattern.
const LEFT_BY_FILTER: f32 = 0.4;

/// The count of tiles that refine a matrix. More would take longer, and gain little.
pub const MATRIX_TILES: usize = 900;
/// In an obvious match, this many are enough to find the best level, and nearly the motion.
pub const FEW_TILES: usize = MATRIX_TILES / 4;

/// A motion on which the tiles have converged.
pub struct Estimate {
    pub matrix: Matrix,
    /// The level of the fixed image at which it was measured.
    pub level: usize,
    /// The standard error where the images have detail, in pixels of the fixed image.
    pub error: f64,
    /// The constraint of each tile in the last step. There are none if the tiles found no motion.
    pub constraints: Vec<Constraint>,
}

/// Tiles of one level of the fixed image, and the level of the moving image that is as fine.
pub struct Tiles<'a> {
    level: usize,
    fixed: &'a Level,
    moving: &'a Level,
    region: Rect,
    /// The middle of each tile in the level, and what the fixed image shows there.
    tiles: Vec<(Point, Patch)>,
    /// How many tiles cover a pixel.
    pub redundancy: f64,
    /// How many would fit with no overlap.
    capacity: f64,
}

impl<'a> Tiles<'a> {
    /// Lays about `most` tiles over the overlap, or as many as there is room for.
    pub fn new(pair: &PreparedPair<'a>, overlap: &Overlap, level: usize, most: usize) -> Self {
        let [fixed, moving] = pair.originals.unwrap_or([pair.fixed, pair.moving]);
        let (fixed, filtered) = (&fixed.pyramid.levels[level], &pair.fixed.pyramid.levels[level].image);
        let moving = moving.level_near(fixed.step * overlap.pose.scale);
        let region = overlap.rect.mapped(&fixed.to_level());
        // The spline and the slopes need two pixels before a tile and three after it.
        let lengths = fixed.image.size();
        let first = region.low.map(|low| low as usize + 2);
        let room = [0, 1].map(|axis| {
            lengths[axis].min(region.high[axis] as usize + 1) as f64 - (first[axis] + TILE_SIDE + 3) as f64
        });
        let mut tiles = Self {
            level,
            fixed,
            moving,
            region: overlap.rect,
            tiles: Vec::new(),
            redundancy: 1.0,
            capacity: 1.0,
        };
        if room[0] < 0.0 || room[1] < 0.0 {
            return tiles;
        }

        // Tiles overlap in a small image. In a large one, each takes the place in its cell with most detail.
        let side = TILE_SIDE as f64;
        let area = (room[0] + side) * (room[1] + side) * overlap.area / overlap.rect.area();
        let pitch = (area / most as f64).sqrt().max(side / 2.0);
        let counts = room.map(|room| (room / pitch).round() as usize + 1);
        /// A cell's choices of place are about this many pixels apart, and at most so many along each axis.
        const CHOICE_SPACING: f64 = 6.0;
        const MOST_CHOICES: usize = 4;
        let choices = ((pitch / CHOICE_SPACING) as usize).clamp(1, MOST_CHOICES);
        tiles.redundancy = (side / pitch).max(1.0).powi(2);
        tiles.capacity = area / (side * side);
        tiles.tiles.reserve(counts[0] * counts[1]);
        let place = |axis: usize, index: usize| {
            first[axis] + (room[axis] * index as f64 / (counts[axis] * choices - 1).max(1) as f64) as usize
        };
        for cell in 0..counts[0] * counts[1] {
            let [column, row] = [cell % counts[0] * choices, cell / counts[0] * choices];
            let corners =
                (0..choices * choices).map(|k| [place(0, column + k % choices), place(1, row + k / choices)]);
            let corner = corners.max_by_key(|&corner| detail_on(filtered, corner).to_bits()).unwrap_or(first);
            let (middle, mut patch) = (corner.map(|first| first as f64 + (side - 1.0) / 2.0), Patch::EMPTY);
            let is_scene = detail_on(filtered, corner) >= LEFT_BY_FILTER * detail_on(&fixed.image, corner);
            if is_scene && patch.read(&fixed.image, corner) {
                tiles.tiles.push((middle, patch));
            }
        }
        tiles
    }

    /// The constraint of each tile under `transform`, in pixels of the fixed image.
    pub fn constraints(&self, transform: &Transform) -> Vec<Constraint> {
        let (step, offset) = (self.fixed.step, (self.fixed.step - 1.0) / 2.0);
        let to_original = |point: Point| point.map(|coordinate| coordinate * step + offset);
        let into_level = Transform {
            matrix: transform.matrix.then(&self.moving.to_level()),
            bend: transform.bend.clone(),
        };
        let (mut constraints, mut sampled) = (Vec::with_capacity(self.tiles.len()), Patch::EMPTY);
        for (middle, patch) in &self.tiles {
            if sampled.sample(&self.moving.image, |point| into_level.map(to_original(point)), *middle) {
                let comparison = patch.compare(&sampled);
                constraints.push(Constraint {
                    at: to_original(*middle),
                    hessian: comparison.hessian.map(f64::from),
                    gradient: comparison.gradient.map(|slope| f64::from(slope) * step),
                });
            }
        }
        constraints
    }

    /// Iterates from `matrix`, within `model`. The standard error is that at `points`.
    pub fn fit(&self, mut matrix: Matrix, model: Model, points: &[Point]) -> Option<Estimate> {
        /// Beyond this many pixels the linearization says nothing.
        const LONGEST_STEP: f64 = 1.0;
        /// After a step this short, what is left is far shorter still.
        const SHORT_STEP: f64 = 0.015;
        /// After a step of this many standard errors, what is left adds little to the error.
        const LOST_IN_NOISE: f64 = 0.3;
        /// A start within a pixel converges in fewer. More would only follow the noise.
        const MOST_ITERATIONS: usize = 7;
        /// The bounds of the secant's gain, and of the ratio of one step to the last. They keep noise from making it wild.
        const GAINS: (f64, f64) = (0.5, 3.0);
        const MOST_REMAINING: f64 = 0.7;
        let (mut gain, mut previous) = (1.0, None);
        for iteration in 1.. {
            let constraints = self.constraints(&matrix.into());
            let step = Step::new(&constraints, model, &self.region)?;
            // The secant method sets the gain. Steps that keep their direction were too short, and steps that turn back too long.
            if let Some(previous) = previous.replace(step.params) {
                let remaining =
                    dot(&step.params, &previous) / dot(&previous, &previous).max(f64::MIN_POSITIVE);
                gain = (gain / (1.0 - remaining.min(MOST_REMAINING))).clamp(GAINS.0, GAINS.1);
            }
            let length = step.length() / self.fixed.step;
            matrix = step.applied_to(&matrix, gain.min(LONGEST_STEP / length));
            let error = step.standard_error(&constraints, points) * self.redundancy.sqrt();
            let is_short = gain * length < SHORT_STEP.max(LOST_IN_NOISE * error / self.fixed.step);
            if is_short || iteration == MOST_ITERATIONS {
                return Some(Estimate { matrix, level: self.level, error, constraints });
            }
        }
        None
    }
}

/// How far the tiles would move if each were free, as a mean weighted by their curvature. It is infinite if none
/// has any.
pub fn mean_residual(constraints: &[Constraint]) -> f64 {
    let slopes: f64 =
        constraints.iter().map(|tile| (tile.gradient[0].powi(2) + tile.gradient[1].powi(2)).sqrt()).sum();
    let total = total_curvature(constraints);
    if total > 0.0 { 2.0 * slopes / total } else { f64::INFINITY }
}

/// The mean curvature of the tiles' measure, which rises steeply as they match better.
/// It is NaN if there are none.
pub fn mean_curvature(constraints: &[Constraint]) -> f64 {
    total_curvature(constraints) / constraints.len() as f64
}

fn total_curvature(constraints: &[Constraint]) -> f64 {
    constraints.iter().fold(0.0, |sum, tile| sum + tile.hessian[0] + tile.hessian[2])
}

impl PreparedPair<'_> {
    /// Refines `matrix` from `level` down, an octave at a time, for as long as the standard error falls.
    ///
    /// Blurred or noisy images are measured best at some coarser level. With fewer than [`MATRIX_TILES`] as the `most`
    /// tiles, the level is still the one that is best for that many. `None` if the tiles determine no motion.
    pub fn refine_subpixel(
        &self,
        matrix: &Matrix,
        model: Model,
        level: usize,
        points: &[Point],
        most: usize,
    ) -> Option<Estimate> {
        let overlap = self.overlap(matrix)?;
        let refine_at = |matrix, level| {
            let tiles = Tiles::new(self, &overlap, level, most);
            let estimate = tiles.fit(matrix, model, points)?;
            // The variance falls with the count of tiles, until they overlap.
            let share = tiles.capacity.min(most as f64) / tiles.capacity.min(MATRIX_TILES as f64);
            let error = estimate.error * share.sqrt();
            Some((estimate, error))
        };
        let (finest, (mut best, mut least_error)) = (self.finest_level(&overlap), refine_at(*matrix, level)?);
        while best.level > finest {
            match refine_at(best.matrix, best.level.saturating_sub(2).max(finest)) {
                Some((finer, error))
                    if error < least_error && !is_biased_to_no_motion(&best, &finer, points) =>
                {
                    (best, least_error) = (finer, error)
                }
                _ => break,
            }
        }
        Some(best)
    }
}

/// Whether the `finer` fit has given up much of the motion that the `coarser` one was sure of.
///
/// A sensor's own pattern is strongest at the finest levels, and draws a small motion towards none.
fn is_biased_to_no_motion(coarser: &Estimate, finer: &Estimate, points: &[Point]) -> bool {
    /// The loss must be too large for chance, and a real part of the motion.
    const STANDARD_ERRORS: f64 = 4.0;
    const SHARE_OF_MOTION: f64 = 0.1;
    let [before, after] = [coarser, finer].map(|fit| mean_distance(points, &fit.matrix, &Matrix::IDENTITY));
    before - after > (STANDARD_ERRORS * coarser.error).max(SHARE_OF_MOTION * before)
}

/// A quick, rough measure of the detail on a tile. It is 0 where data is missing.
fn detail_on(image: &Image, [x, y]: [usize; 2]) -> f32 {
    // These are eight pixels around the tile's rim.
    let ring = [(0, 0), (4, 1), (7, 0), (6, 4), (7, 7), (3, 6), (0, 7), (1, 3)]
        .map(|(dx, dy)| image.at(x + dx, y + dy));
    let middle = image.at(x + 4, y + 4);
    ring.iter().map(|pixel| (pixel - middle).abs()).sum::<f32>().max(0.0)
}
