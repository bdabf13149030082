//! Tiles over the overlap at one resolution, and the iteration that aligns them.

use super::fit::{Fit, Spring};
use super::geometry::{Point, Rect};
use super::pair::{Overlap, Pair};
use super::tile::{Patch, SIDE, Sight};
use crate::imaging::{Image, Level};
use crate::optim::vector::dot;
use crate::registration::{Matrix, Model};

/// No answer may be this many pixels off.
pub const TOLERANCE: f64 = 3.0;

/// A motion, and how well the images bear it out.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub matrix: Matrix,
    /// The level of the fixed image at which it was measured.
    pub level: usize,
    /// The summed agreement of the tiles, in standard deviations of what unrelated tiles give.
    pub evidence: f64,
    /// The mean agreement of the tiles.
    pub quality: f64,
    /// The standard error over the whole fixed image, in its pixels.
    pub error: f64,
    /// The motions on either side that the tiles tell least from this one, [`TOLERANCE`] away.
    pub neighbours: [Matrix; 2],
}

/// How hard to work on one grid.
#[derive(Clone, Copy)]
pub struct Effort {
    pub tiles: usize,
    pub iterations: usize,
    /// The step, in the grid's pixels, under which the iteration stops.
    pub tolerance: f64,
    /// See [`Patch::compare`].
    pub slack: f32,
}

/// What one tile makes of a motion.
pub struct Look {
    /// See [`Patch::agreement`].
    pub agreement: f64,
    /// The same with the moving picture slid along the tile's grain, one way and the other.
    pub agreement_when_slid: f64,
    /// The larger of the two pictures' contrasts.
    pub contrast: f64,
}

struct Tile {
    corner: [usize; 2],
    /// `None` where the fixed image is flat.
    patch: Option<Patch>,
}

/// Tiles of one level of the fixed image, and the level of the moving image that is as fine.
pub struct Grid<'a> {
    level: usize,
    fixed: &'a Level,
    moving: &'a Level,
    whole: Rect,
    region: Rect,
    tiles: Vec<Tile>,
    /// How many tiles cover a pixel.
    pub depth: f64,
    effort: Effort,
}

impl<'a> Grid<'a> {
    pub fn new(pair: &Pair<'a>, overlap: &Overlap, level: usize, effort: Effort) -> Self {
        let fixed = &pair.fixed.pyramid.levels[level];
        let moving =
            &pair.moving.pyramid.levels[pair.moving.pyramid.nearest(fixed.step * overlap.pose.scale)];
        let to_level = Matrix(fixed.to_level());
        let region = overlap.rect.mapped(&to_level);
        // The spline and the slopes need two pixels before a tile and three after it.
        let lengths = [fixed.image.width(), fixed.image.height()];
        let first = region.low.map(|low| low as usize + 2);
        let room = [0, 1].map(|axis| {
            lengths[axis].min(region.high[axis] as usize + 1) as f64 - (first[axis] + SIDE + 3) as f64
        });
        let mut grid = Self {
            level,
            fixed,
            moving,
            whole: pair.fixed.whole,
            region: overlap.rect,
            tiles: Vec::new(),
            depth: 1.0,
            effort,
        };
        if room[0] < 0.0 || room[1] < 0.0 {
            return grid;
        }

        // Tiles overlap on a small grid. On a large one, each stands somewhere in a cell of its own.
        const FEW_TILES: f64 = 48.0;
        let area = (room[0] + 8.0) * (room[1] + 8.0) * overlap.area / overlap.rect.area();
        let pitch = (area / FEW_TILES).sqrt().clamp(4.0, 8.0).max((area / effort.tiles as f64).sqrt());
        let counts = room.map(|room| (room / pitch).round() as usize + 1);
        let choices = ((pitch / 6.0) as usize).clamp(1, 4);
        grid.depth = (8.0 / pitch).max(1.0).powi(2);
        grid.tiles.reserve(counts[0] * counts[1]);
        let place = |axis: usize, index: usize| {
            first[axis] + (room[axis] * index as f64 / (counts[axis] * choices - 1).max(1) as f64) as usize
        };
        for cell in 0..counts[0] * counts[1] {
            let [column, row] = [cell % counts[0] * choices, cell / counts[0] * choices];
            let corners =
                (0..choices * choices).map(|k| [place(0, column + k % choices), place(1, row + k / choices)]);
            let corner =
                corners.max_by_key(|&corner| roughness(&fixed.image, corner).to_bits()).unwrap_or(first);
            let mut patch = Patch::EMPTY;
            match patch.sample(&fixed.image, &Matrix::IDENTITY, corner.map(|first| first as f64)) {
                Sight::Missing => {}
                Sight::Flat => grid.tiles.push(Tile { corner, patch: None }),
                Sight::Detail => grid.tiles.push(Tile { corner, patch: Some(patch) }),
            }
        }
        grid
    }

    /// Iterates from `matrix`, within `model`. `None` if the tiles do not determine a motion.
    pub fn align(&self, mut matrix: Matrix, model: Model) -> Option<Match> {
        /// Beyond this many pixels the linearization says nothing.
        const LONGEST_STEP: f64 = 1.5;
        let (mut gain, mut previous) = (1.0, None);
        let mut is_last = false;
        for iteration in 1.. {
            is_last |= iteration >= self.effort.iterations;
            let (springs, agreements) = self.measure(&matrix, is_last);
            let fit = Fit::new(&springs, model, &self.region)?;
            // A secant: steps that keep their direction were too short, and steps that turn back too long.
            if let Some(previous) = previous.replace(fit.change) {
                let remaining =
                    dot(&fit.change, &previous) / dot(&previous, &previous).max(f64::MIN_POSITIVE);
                gain = (gain / (1.0 - remaining.min(0.7))).clamp(0.5, 3.0);
            }
            let length = fit.length() / self.fixed.step;
            matrix = fit.improve(&matrix, gain.min(LONGEST_STEP / length));
            if is_last {
                /// The standard deviation of the agreement of two unrelated tiles.
                const CHANCE: f64 = 0.2;
                let (count, total) = (agreements.len() as f64, agreements.iter().sum::<f64>());
                let evidence = total / (CHANCE * (count * self.depth).sqrt());
                let error = fit.standard_error(&springs, &self.whole) * self.depth.sqrt();
                let neighbours = fit.least_certain(&matrix, &self.whole, TOLERANCE);
                let quality = total / count;
                return Some(Match { matrix, level: self.level, evidence, quality, error, neighbours });
            }
            is_last = gain * length < self.effort.tolerance;
        }
        None
    }

    /// Each tile's look at `matrix`, if it has data. Sliding takes twice as long again.
    pub fn looks(&self, matrix: &Matrix, with_sliding: bool) -> Vec<Option<Look>> {
        const SLIDE: f64 = 3.0;
        let between_levels = self.between_levels(matrix);
        let mut seen = Patch::EMPTY;
        let mut look = |tile: &Tile| {
            let corner = tile.corner.map(|first| first as f64);
            let sight = seen.sample(&self.moving.image, &between_levels, corner);
            let contrast = tile.patch.as_ref().map_or(0.0, |patch| patch.contrast).max(seen.contrast).into();
            let mut look = Look { agreement: 0.0, agreement_when_slid: 0.0, contrast };
            match (&tile.patch, sight) {
                (_, Sight::Missing) => return None,
                (Some(patch), Sight::Detail) => {
                    look.agreement = patch.agreement(&seen).into();
                    let grain = patch.grain(&seen);
                    let (mut sum, mut count) = (0.0, 0.0_f32);
                    for way in [-SLIDE, SLIDE].into_iter().filter(|_| with_sliding) {
                        let slid = [0, 1].map(|axis| corner[axis] + way * f64::from(grain[axis]));
                        if let Sight::Detail = seen.sample(&self.moving.image, &between_levels, slid) {
                            (sum, count) = (sum + patch.agreement(&seen), count + 1.0);
                        }
                    }
                    look.agreement_when_slid = (sum / count.max(1.0)).into();
                }
                _ => {}
            }
            Some(look)
        };
        self.tiles.iter().map(&mut look).collect()
    }

    /// `matrix`, from the pixels of the fixed level to those of the moving one.
    fn between_levels(&self, matrix: &Matrix) -> Matrix {
        Matrix(self.fixed.to_original()).then(matrix).then(&Matrix(self.moving.to_level()))
    }

    /// Compares every tile. Gives the springs, in the fixed image's own pixels, and if asked the agreements.
    fn measure(&self, matrix: &Matrix, with_agreements: bool) -> (Vec<Spring>, Vec<f64>) {
        let (to_original, step) = (Matrix(self.fixed.to_original()), self.fixed.step);
        let between_levels = self.between_levels(matrix);
        let (mut springs, mut agreements) = (Vec::with_capacity(self.tiles.len()), Vec::new());
        let mut seen = Patch::EMPTY;
        for tile in self.tiles.iter().filter(|tile| with_agreements || tile.patch.is_some()) {
            let corner = tile.corner.map(|first| first as f64);
            match (&tile.patch, seen.sample(&self.moving.image, &between_levels, corner)) {
                (Some(patch), Sight::Detail) => {
                    let comparison = patch.compare(&seen, self.effort.slack);
                    let middle: Point = corner.map(|first| first + 3.5);
                    springs.push(Spring {
                        at: to_original.apply(middle),
                        stiffness: comparison.stiffness.map(f64::from),
                        pull: comparison.pull.map(|pull| f64::from(pull) * step),
                    });
                    if with_agreements {
                        agreements.push(f64::from(patch.agreement(&seen)));
                    }
                }
                (Some(_), Sight::Flat) | (None, Sight::Detail) => agreements.push(0.0),
                (_, Sight::Missing) | (None, Sight::Flat) => {}
            }
        }
        (springs, agreements)
    }
}

/// A quick, rough measure of the detail on a tile. It is 0 where data is missing.
fn roughness(image: &Image, [x, y]: [usize; 2]) -> f32 {
    let ring = [(0, 0), (4, 1), (7, 0), (6, 4), (7, 7), (3, 6), (0, 7), (1, 3)]
        .map(|(dx, dy)| image.at(x + dx, y + dy));
    let middle = image.at(x + 4, y + 4);
    ring.iter().map(|shade| (shade - middle).abs()).sum::<f32>().max(0.0)
}
