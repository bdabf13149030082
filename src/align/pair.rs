//! Two pictures, and the refinement of a motion between them from coarse to fine.

use super::geometry::{Pose, Rect, confine};
use super::grid::{Effort, Grid, Match};
use super::picture::Picture;
use crate::registration::{Matrix, Model};

/// The two pictures.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub fixed: &'a Picture,
    pub moving: &'a Picture,
    /// The part of the fixed picture that is compared.
    pub region: Rect,
}

/// The part of the fixed picture that a motion takes into the moving one.
pub struct Overlap {
    /// The rectangle around it.
    pub rect: Rect,
    pub area: f64,
    /// The motion at its middle.
    pub pose: Pose,
}

/// Pulls in a rough guess.
pub const ROUGH: Effort = Effort { tiles: 400, iterations: 8, tolerance: 0.15, slack: 0.1 };
/// Gives the answer.
pub const FINE: Effort = Effort { tiles: 900, iterations: 8, tolerance: 0.05, slack: 0.01 };

impl Pair<'_> {
    /// `None` if there is no overlap, or the motion folds or crushes the picture.
    pub fn overlap(&self, matrix: &Matrix) -> Option<Overlap> {
        const PROBES: usize = 10;
        let rect = self.region.intersection(&self.moving.content.mapped(&matrix.inverse()?))?;
        let (mut count, mut sum) = (0.0, [0.0; 2]);
        for k in 0..PROBES * PROBES {
            let point = rect.at([k % PROBES, k / PROBES].map(|index| (index as f64 + 0.5) / PROBES as f64));
            if self.moving.content.contains(matrix.apply(point)) {
                (count, sum) = (count + 1.0, [sum[0] + point[0], sum[1] + point[1]]);
            }
        }
        let pose = Pose::of(matrix, sum.map(|sum| sum / count));
        let area = rect.area() * count / (PROBES * PROBES) as f64;
        (count > 0.0 && (0.01..100.0).contains(&pose.scale)).then_some(Overlap { rect, area, pose })
    }

    /// The finest level of the fixed picture that the moving one can keep up with.
    pub fn finest_level(&self, overlap: &Overlap) -> usize {
        self.fixed.pyramid.nearest(self.moving.finest_step() / overlap.pose.scale)
    }

    /// The level at which the overlap is as large as a square of `side` pixels, but not a sliver.
    pub fn level_of(&self, overlap: &Overlap, side: f64) -> usize {
        let narrowest = overlap.area / overlap.rect.size()[0].max(overlap.rect.size()[1]);
        let step = (overlap.area.sqrt() / side).min(narrowest / 22.0);
        self.fixed.pyramid.nearest(step).max(self.finest_level(overlap))
    }

    /// Refines `matrix` at one resolution: that at which the overlap is about `side` pixels across.
    pub fn align_at(&self, matrix: &Matrix, model: Model, side: f64, effort: Effort) -> Option<Match> {
        let overlap = self.overlap(matrix)?;
        let grid = Grid::new(self, &overlap, self.level_of(&overlap, side), effort);
        grid.align(confine(matrix, model, overlap.pose.from), model)
    }

    /// Refines `matrix` from the resolution of [`Pair::align_at`] down, for as long as that helps.
    ///
    /// Blurred or noisy images are measured best at some coarser level. The evidence is the best level's.
    pub fn refine(&self, matrix: &Matrix, model: Model, side: f64, finest: Effort) -> Option<Match> {
        let mut best = self.align_at(matrix, model, side, ROUGH)?;
        let mut level = best.level;
        loop {
            let overlap = self.overlap(&best.matrix)?;
            let last = self.finest_level(&overlap);
            level = level.saturating_sub(if level == last + 3 { 1 } else { 2 }).max(last);
            // Weak agreement is made up for with more tiles.
            let effort = if level == last { finest } else { ROUGH };
            let tiles = effort.tiles * if best.quality < 0.5 { 4 } else { 1 };
            let grid = Grid::new(self, &overlap, level, Effort { tiles, ..effort });
            match grid.align(best.matrix, model) {
                Some(finer)
                    if finer.evidence > best.evidence
                        || finer.error < best.error && finer.evidence > (0.7 * best.evidence).min(8.0) =>
                {
                    best = Match { evidence: finer.evidence.max(best.evidence), ..finer };
                }
                _ => return Some(best),
            }
            if level == last {
                return Some(best);
            }
        }
    }
}
