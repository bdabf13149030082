//! The cost volume: how well every block of the overlap matches at every nearby shift, at one resolution.
//!
//! It is measured once around a motion. Any motion near that one can then be scored and improved with no resampling.

use super::block::Block;
use super::block_matching::{
    BLOCK_SIDE, ByShift, SEARCH_RADIUS, SHIFTS, WarpedEdges, block_contrast, correlate_block,
};
use super::landmarks::{Landmark, find_landmarks};
use crate::align::prepare::{Edges, Overlap, PreparedPair};
use crate::fitting::{Constraint, Step};
use crate::geometry::{Matrix, Model, Point, Rect, Transform, distance};
use crate::raster::larger;
use crate::resampling::resample_linear;
use crate::statistics::subsample;
use std::sync::OnceLock;

/// How far from a motion a block may lie and still count for it: a standard deviation, in pixels of the level.
pub const TIGHT_SIGMA: f32 = 0.7;

/// The blocks of one level of the fixed image, matched around one motion.
pub struct CostVolume {
    pub blocks: Vec<Block>,
    /// The side of a pixel of the level, in pixels of the fixed image.
    pub step: f64,
    /// The matrix around which the blocks were matched.
    pub matrix: Matrix,
    /// The rectangle around the overlap.
    pub rect: Rect,
    landmarks: OnceLock<Vec<Landmark>>,
    support_at_centre: OnceLock<Support>,
}

/// How well the blocks bear out a motion.
#[derive(Clone, Copy, Debug, Default)]
pub struct Support {
    /// The log of the likelihood ratio against unrelated images.
    pub evidence: f64,
    /// The same, without what matches as well when slid along an edge.
    pub corner_evidence: f64,
    /// The mean correlation of the blocks, weighted by contrast, as a share of the most that it could be.
    pub agreement: f64,
}

impl CostVolume {
    /// Matches the blocks of `level` around `transform`.
    pub fn new(pair: &PreparedPair, transform: &Transform, overlap: &Overlap, level: usize) -> Self {
        /// Room for the shifts, and for the filters that find the edges.
        const MARGIN: usize = SEARCH_RADIUS + 2;
        /// Beyond this turn, a fixed pattern no longer resembles itself, so it cannot match.
        const SMALL_DEGREES: f64 = 20.0;
        let (fixed, edges) = (&pair.fixed.pyramid.levels[level], pair.fixed.edges(level));
        let moving = pair.moving.level_near(fixed.step * overlap.pose.scale);
        let to_original = fixed.to_original();
        let region = overlap.rect.mapped(&fixed.to_level());
        let room = [0, 1].map(|k| {
            fixed.image.size()[k].min(region.high[k] as usize + 2).saturating_sub(region.low[k] as usize)
        });
        let counts = room.map(|room| room / BLOCK_SIDE);
        let first = [0, 1].map(|k| region.low[k] as usize + room[k] % BLOCK_SIDE / 2);

        let inner = Matrix::translation(first.map(|first| first as f64 - MARGIN as f64)).then(&to_original);
        let size = counts.map(|count| count * BLOCK_SIDE + 2 * MARGIN);
        let warp = |transform: &Transform| {
            let outer = transform.matrix.then(&moving.to_level());
            WarpedEdges::new(Edges::new(&resample_linear(
                &moving.image,
                size,
                &inner,
                transform.bend.as_ref(),
                &outer,
            )))
        };
        let warped = warp(transform);
        let may_match_pattern =
            pair.originals.is_some() && !overlap.pose.mirrored && overlap.pose.degrees.abs() < SMALL_DEGREES;
        let opposite =
            may_match_pattern.then(|| transform.opposite()).flatten().map(|opposite| warp(&opposite));

        let mut blocks = Vec::with_capacity(counts[0] * counts[1]);
        for index in 0..counts[0] * counts[1] {
            let offset = [index % counts[0] * BLOCK_SIDE, index / counts[0] * BLOCK_SIDE];
            let (corner, warped_corner) =
                ([0, 1].map(|k| first[k] + offset[k]), offset.map(|offset| offset + MARGIN));
            let (Some(contrast), Some(warped_contrast)) =
                (block_contrast(edges, corner), block_contrast(&warped.edges, warped_corner))
            else {
                continue;
            };
            let (mut correlations, self_correlation) = correlate_block(edges, corner, &warped, warped_corner);
            if let Some(opposite) = &opposite {
                subtract_opposite(
                    &mut correlations,
                    &correlate_block(edges, corner, opposite, warped_corner).0,
                );
            }
            let at = to_original.apply(corner.map(|first| first as f64 + (BLOCK_SIDE - 1) as f64 / 2.0));
            blocks.push(Block::new(at, contrast.max(warped_contrast), correlations, self_correlation));
        }
        let (landmarks, support_at_centre) = Default::default();
        Self {
            blocks,
            step: fixed.step,
            matrix: transform.matrix,
            rect: overlap.rect,
            landmarks,
            support_at_centre,
        }
    }

    /// What `matrix` does beyond the volume's own motion, within the fixed image.
    fn change_to(&self, matrix: &Matrix) -> Matrix {
        matrix.then(&self.matrix.inverse().unwrap_or(Matrix::IDENTITY))
    }

    /// Each block, with the shift that `matrix` asks of it, in pixels of the level.
    fn shifts(&self, matrix: &Matrix) -> impl Iterator<Item = (&Block, [f32; 2])> {
        /// This stands for any longer shift, and for the NaN of a place behind the horizon.
        const OUT_OF_REACH: f32 = 99.0;
        let change = self.change_to(matrix);
        self.blocks.iter().map(move |block| {
            let place = change.apply(block.at);
            let shift = [0, 1].map(|k| ((place[k] - block.at[k]) / self.step) as f32);
            (block, shift.map(|shift| if shift.abs() < OUT_OF_REACH { shift } else { OUT_OF_REACH }))
        })
    }

    /// The constraint of `block` at `shift`, in pixels of the fixed image.
    pub fn constraint(&self, block: &Block, shift: [f32; 2], sigma: f32) -> Constraint {
        let constraint = block.constraint(shift, sigma);
        Constraint { gradient: constraint.gradient.map(|slope| slope * self.step), ..constraint }
    }

    /// The Newton step from `matrix`, within `model`.
    pub fn newton_step(&self, matrix: &Matrix, model: Model, sigma: f32) -> Option<Step> {
        let constraints: Vec<_> =
            self.shifts(matrix).map(|(block, shift)| self.constraint(block, shift, sigma)).collect();
        Step::new(&constraints, model, &self.rect)
    }

    /// Raises the likelihood of the volume's motion within `model`, by one Newton step for each of `sigmas`.
    ///
    /// This is graduated non-convexity: a wide sigma pulls in a rough guess, and a tight one sheds outliers.
    pub fn fit(&self, model: Model, sigmas: &[f32]) -> Matrix {
        /// The curvature of a block is overstated, so a step is made longer. It never exceeds the sigma.
        const GAIN: f64 = 1.3;
        let mut matrix = self.matrix;
        for &sigma in sigmas {
            let Some(step) = self.newton_step(&matrix, model, sigma) else { break };
            matrix = step.applied_to(&matrix, (f64::from(sigma) * self.step / step.length()).min(GAIN));
        }
        matrix
    }

    /// How well the blocks bear out `matrix`.
    pub fn support(&self, matrix: &Matrix) -> Support {
        let measure = || self.measure_support(matrix);
        if *matrix == self.matrix { *self.support_at_centre.get_or_init(measure) } else { measure() }
    }

    /// The evidence is that of a mixture, in which a share of the blocks are inliers and the rest are unrelated.
    fn measure_support(&self, matrix: &Matrix) -> Support {
        /// The shares of inliers that are tried. The likeliest one counts.
        const SHARES: [f64; 4] = [0.06, 0.15, 0.4, 0.9];
        /// A block that is flat in one image and not in the other must count as disagreeing.
        const LEAST_SELF_CORRELATION: f32 = 0.4;
        /// Logs are slow, so one serves this many factors. Each is at most 81, so their product cannot overflow.
        const FACTORS_A_LOG: usize = 64;
        let clear = self.clear_contrast();
        let (mut logs, mut products) = ([[0.0; SHARES.len()]; 2], [[1.0_f64; SHARES.len()]; 2]);
        let (mut correlation, mut most_correlation) = (0.0, f64::MIN_POSITIVE);
        for (index, (block, shift)) in self.shifts(matrix).enumerate() {
            let ratio = block.ratio(shift, TIGHT_SIGMA);
            let at_corner =
                if ratio > 1.0 { larger(ratio / larger(block.ridge_ratio(shift), 1.0), 1.0) } else { ratio };
            let ratios = [ratio, at_corner];
            for kind in 0..2 {
                for (k, share) in SHARES.iter().enumerate() {
                    products[kind][k] *= 1.0 - share + share * f64::from(ratios[kind]);
                    if (index + 1) % FACTORS_A_LOG == 0 || index + 1 == self.blocks.len() {
                        logs[kind][k] += std::mem::replace(&mut products[kind][k], 1.0).ln();
                    }
                }
            }
            let weight = f64::from(block.contrast.min(clear)).powi(2);
            correlation += weight * f64::from(block.correlation(shift));
            most_correlation += weight * f64::from(block.self_correlation.max(LEAST_SELF_CORRELATION));
        }
        let [evidence, corner_evidence] = logs.map(|logs| logs.into_iter().fold(f64::MIN, f64::max));
        Support { evidence, corner_evidence, agreement: correlation / most_correlation }
    }

    /// The least distance that the blocks can measure, in pixels of the fixed image.
    pub fn resolution(&self) -> f64 {
        0.5 * self.step
    }

    /// The contrast from which a block shows clear detail.
    pub fn clear_contrast(&self) -> f32 {
        /// Blocks that are fainter than this share of the strongest may be mere noise.
        const SHARE_OF_STRONGEST: f32 = 0.2;
        SHARE_OF_STRONGEST * self.blocks.iter().fold(0.0, |most, block| block.contrast.max(most))
    }

    /// The middles of the blocks that show clear detail.
    pub fn detailed(&self) -> Vec<Point> {
        let clear = self.clear_contrast();
        self.blocks.iter().filter(|block| block.contrast >= clear).map(|block| block.at).collect()
    }

    /// The middles of the blocks that match under the volume's motion, and not just along an edge.
    pub fn inliers(&self) -> Vec<Point> {
        /// One in twenty unrelated blocks has a likelihood ratio this high.
        const CLEAR_MATCH: f32 = 4.0;
        let is_inlier = |(block, shift): &(&Block, _)| {
            let ratio = block.ratio(*shift, TIGHT_SIGMA);
            ratio > CLEAR_MATCH && ratio > CLEAR_MATCH * block.ridge_ratio(*shift)
        };
        self.shifts(&self.matrix).filter(is_inlier).map(|(block, _)| block.at).collect()
    }

    /// The points at which to compare motions near the volume's: some inliers or, if those are few, some detail.
    pub fn test_points(&self) -> Vec<Point> {
        /// Twice as many as determine a perspective.
        const ENOUGH: usize = 8;
        let inliers = self.inliers();
        thinned(&if inliers.len() >= ENOUGH { inliers } else { self.detailed() })
    }

    /// The places whose own shift could be measured.
    pub fn landmarks(&self) -> &[Landmark] {
        self.landmarks.get_or_init(|| find_landmarks(&self.blocks, self.step))
    }

    /// Whether over half of the detail has a landmark where `matrix` puts it, and few landmarks lie elsewhere.
    ///
    /// Noise lowers every block's correlation, and so the agreement, but it leaves the landmarks where they are.
    pub fn fits_throughout(&self, matrix: &Matrix) -> bool {
        /// The other landmarks are owed to chance, or to the rim of what hides the scene. Depth or a bend leaves more.
        const LEAST_FITTING: f64 = 0.85;
        let (change, clear) = (self.change_to(matrix), self.clear_contrast());
        let (mut near, mut near_on_detail) = (0, 0);
        for mark in self.landmarks() {
            if distance(change.apply(mark.at), mark.place()) < self.resolution() {
                near += 1;
                near_on_detail += usize::from(mark.contrast >= clear);
            }
        }
        2 * near_on_detail > self.detailed().len()
            && near as f64 > LEAST_FITTING * self.landmarks().len() as f64
    }
}

/// Takes off each correlation that of the opposite shift under the opposite motion.
///
/// What is left of a fixed pattern matches a small motion just as well as the opposite one, and a scene does not.
fn subtract_opposite(correlations: &mut ByShift, opposite: &ByShift) {
    for (row, opposite) in correlations.iter_mut().zip(opposite.iter().rev()) {
        row.iter_mut()
            .zip(opposite[..SHIFTS].iter().rev())
            .for_each(|(value, opposite)| *value -= opposite.max(0.0));
    }
}

/// Evenly spaced ones of many points.
pub fn thinned(points: &[Point]) -> Vec<Point> {
    /// About this many are enough to compare two motions by.
    const COUNT: usize = 60;
    subsample(points, COUNT).copied().collect()
}
