//! The blocks of the whole overlap at one resolution: the motion that they favour, and how strongly.

use super::blocks::{Block, REACH, SHIFTS, SIDE, Target, contrast_of, correlate};
use super::edges::Edges;
use super::fit::{Constraint, Fit};
use super::landmarks::{Landmark, find_landmarks};
use super::pair::{Overlap, PreparedPair};
use super::plane::{larger, resample};
use crate::geometry::Transform;
use crate::geometry::{Matrix, Model};
use crate::geometry::{Point, Rect, distance};
use std::cell::OnceCell;

/// The corner evidence from which a match is more than chance. The best of a whole search between unrelated
/// images stays well under it.
pub const BEYOND_CHANCE: f64 = 40.0;
/// Evidence that leaves no need to look for more.
pub const PLENTY: f64 = 5.0 * BEYOND_CHANCE;

/// How far from a motion a block may lie and still count for it, in pixels of the level.
const TIGHT: f32 = 0.7;

/// The spreads of the rounds of a fit. The wide ones pull in a rough guess, and the tight ones shed outliers.
pub const WIDE_TO_TIGHT: &[f32] = &[2.4, 2.0, 1.6, 1.3, 1.0, 0.8, TIGHT];
/// The same, for a motion that is nearly right.
pub const NEAR_TO_TIGHT: &[f32] = &[1.3, 1.0, 0.8, TIGHT];

/// The blocks of one level of the fixed image, matched around one motion.
pub struct Survey {
    pub blocks: Vec<Block>,
    /// The side of a pixel of the level, in pixels of the fixed image.
    pub step: f64,
    /// The matrix around which the blocks were matched.
    pub matrix: Matrix,
    /// The rectangle around the overlap.
    pub rect: Rect,
    landmarks: OnceCell<Vec<Landmark>>,
    own_support: OnceCell<Support>,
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

impl Survey {
    /// Matches the blocks of `level` around `transform`.
    pub fn new(pair: &PreparedPair, transform: &Transform, overlap: &Overlap, level: usize) -> Self {
        /// Room for the shifts, and for the filters that find the edges.
        const MARGIN: usize = REACH + 2;
        let (fixed, edges) = (&pair.fixed.pyramid.levels[level], pair.fixed.edges(level));
        let moving = pair.moving.level_near(fixed.step * overlap.pose.scale);
        let to_original = Matrix(fixed.to_original());
        let region = overlap.rect.mapped(&Matrix(fixed.to_level()));
        let lengths = [fixed.image.width(), fixed.image.height()];
        let room = [0, 1]
            .map(|k| lengths[k].min(region.high[k] as usize + 2).saturating_sub(region.low[k] as usize));
        let counts = room.map(|room| room / SIDE);
        let first = [0, 1].map(|k| region.low[k] as usize + room[k] % SIDE / 2);

        let inner = Matrix::translation(first.map(|first| first as f64 - MARGIN as f64)).then(&to_original);
        let size = counts.map(|count| count * SIDE + 2 * MARGIN);
        let target_of = |transform: &Transform| {
            let outer = transform.matrix.then(&Matrix(moving.to_level()));
            Target::new(Edges::new(&resample(&moving.image, size, &inner, transform.bend.as_ref(), &outer)))
        };
        let target = target_of(transform);
        // A fixed pattern matches a small motion just as well as the opposite one, and a scene does not.
        let is_small = !overlap.pose.mirrored && overlap.pose.degrees.abs() < 20.0;
        let opposite = (pair.originals.is_some() && is_small)
            .then(|| transform.opposite())
            .flatten()
            .map(|opposite| target_of(&opposite));
        let mut blocks = Vec::with_capacity(counts[0] * counts[1]);
        for index in 0..counts[0] * counts[1] {
            let offset = [index % counts[0] * SIDE, index / counts[0] * SIDE];
            let corner = [0, 1].map(|k| first[k] + offset[k]);
            let at = to_original.apply(corner.map(|first| first as f64 + (SIDE - 1) as f64 / 2.0));
            let offset = offset.map(|offset| offset + MARGIN);
            let (Some(own), Some(seen)) = (contrast_of(edges, corner), contrast_of(&target.edges, offset))
            else {
                continue;
            };
            let (mut correlations, ceiling) = correlate(edges, corner, &target, offset);
            if let Some(opposite) = &opposite {
                for (row, twins) in
                    correlations.iter_mut().zip(correlate(edges, corner, opposite, offset).0.iter().rev())
                {
                    row.iter_mut()
                        .zip(twins[..SHIFTS].iter().rev())
                        .for_each(|(own, twin)| *own -= twin.max(0.0));
                }
            }
            blocks.push(Block::new(at, own.max(seen), correlations, ceiling));
        }
        Self {
            blocks,
            step: fixed.step,
            matrix: transform.matrix,
            rect: overlap.rect,
            landmarks: OnceCell::new(),
            own_support: OnceCell::new(),
        }
    }

    /// Each block, with the shift that `matrix` asks of it, in pixels of the level.
    fn shifts(&self, matrix: &Matrix) -> impl Iterator<Item = (&Block, [f32; 2])> {
        const OUT_OF_REACH: f32 = 99.0;
        let change = matrix.then(&self.matrix.inverse().unwrap_or(Matrix::IDENTITY));
        self.blocks.iter().map(move |block| {
            let place = change.apply(block.at);
            let shift = [0, 1].map(|k| ((place[k] - block.at[k]) / self.step) as f32);
            // A place behind the horizon is NaN.
            (block, shift.map(|shift| if shift.abs() < OUT_OF_REACH { shift } else { OUT_OF_REACH }))
        })
    }

    /// What `block` asks for, from `shift`, in pixels of the fixed image.
    pub fn constraint(&self, block: &Block, shift: [f32; 2], spread: f32) -> Constraint {
        let constraint = block.constraint(shift, spread);
        Constraint { pull: constraint.pull.map(|pull| pull * self.step), ..constraint }
    }

    /// The normal equations for a change of `matrix` within `model`.
    pub fn equations(&self, matrix: &Matrix, model: Model, spread: f32) -> Option<Fit> {
        let constraints: Vec<_> =
            self.shifts(matrix).map(|(block, shift)| self.constraint(block, shift, spread)).collect();
        Fit::new(&constraints, model, &self.rect)
    }

    /// Raises the likelihood of `matrix` by changes within `model`, in one Newton step for each of `spreads`.
    pub fn fit(&self, mut matrix: Matrix, model: Model, spreads: &[f32]) -> Matrix {
        /// The curvature of a block is overstated, so a step is made longer. It never exceeds the spread.
        const GAIN: f64 = 1.3;
        for &spread in spreads {
            let Some(fit) = self.equations(&matrix, model, spread) else { break };
            matrix = fit.improve(&matrix, (f64::from(spread) * self.step / fit.length()).min(GAIN));
        }
        matrix
    }

    /// How well the blocks bear out `matrix`.
    pub fn support(&self, matrix: &Matrix) -> Support {
        let measure = || self.measure_support(matrix);
        if *matrix == self.matrix { *self.own_support.get_or_init(measure) } else { measure() }
    }

    fn measure_support(&self, matrix: &Matrix) -> Support {
        /// The shares of the blocks that may be what the images have in common. The likeliest one counts.
        const SHARES: [f64; 4] = [0.06, 0.15, 0.4, 0.9];
        /// A block that is flat in one image and not in the other must count as disagreeing.
        const LEAST_CEILING: f32 = 0.4;
        let clear = self.clear_contrast();
        let (mut logs, mut agreement, mut detail) = ([[0.0; SHARES.len()]; 2], 0.0, 1e-30);
        let mut products = [[1.0_f64; SHARES.len()]; 2];
        for (index, (block, shift)) in self.shifts(matrix).enumerate() {
            let ratio = block.ratio(shift, TIGHT);
            let at_corner =
                if ratio > 1.0 { larger(ratio / larger(block.ridge(shift), 1.0), 1.0) } else { ratio };
            let ratios = [ratio, at_corner];
            for kind in 0..2 {
                for (k, share) in SHARES.iter().enumerate() {
                    products[kind][k] *= 1.0 - share + share * f64::from(ratios[kind]);
                    // Logs are slow, so one serves as many factors as cannot overflow.
                    if index % 64 == 63 || index + 1 == self.blocks.len() {
                        logs[kind][k] += std::mem::replace(&mut products[kind][k], 1.0).ln();
                    }
                }
            }
            let weight = f64::from(block.contrast.min(clear)).powi(2);
            (agreement, detail) = (
                agreement + weight * f64::from(block.correlation(shift)),
                detail + weight * f64::from(block.ceiling.max(LEAST_CEILING)),
            );
        }
        let [evidence, corner_evidence] = logs.map(|logs| logs.into_iter().fold(f64::MIN, f64::max));
        Support { evidence, corner_evidence, agreement: agreement / detail }
    }

    /// How far the images disagree, from the distance `by_blocks` and from the `scatter` of the tiles.
    ///
    /// The tiles decide below what blocks can measure. Noise scatters tiles too, so the blocks still bound the
    /// answer, down to half of that.
    pub fn residual(&self, by_blocks: f64, scatter: f64) -> f64 {
        let least = self.resolution();
        if by_blocks >= least { by_blocks } else { scatter.min(by_blocks.max(least / 2.0)) }
    }

    /// The least distance that the blocks can measure, in pixels of the fixed image.
    pub fn resolution(&self) -> f64 {
        0.5 * self.step
    }

    /// The contrast from which a block shows clear detail. Fainter blocks may be mere noise.
    pub fn clear_contrast(&self) -> f32 {
        const SHARE_OF_STRONGEST: f32 = 0.2;
        SHARE_OF_STRONGEST * self.blocks.iter().fold(0.0, |most, block| block.contrast.max(most))
    }

    /// The middles of the blocks that show clear detail.
    pub fn detailed(&self) -> Vec<Point> {
        let clear = self.clear_contrast();
        self.blocks.iter().filter(|block| block.contrast >= clear).map(|block| block.at).collect()
    }

    /// The middles of the blocks that match under `matrix`, and not just along an edge.
    pub fn matched(&self, matrix: &Matrix) -> Vec<Point> {
        /// One in twenty unrelated blocks does this well.
        const CLEAR_MATCH: f32 = 4.0;
        let is_matched = |(block, shift): &(&Block, _)| {
            let ratio = block.ratio(*shift, TIGHT);
            ratio > CLEAR_MATCH && ratio > CLEAR_MATCH * block.ridge(*shift)
        };
        self.shifts(matrix).filter(is_matched).map(|(block, _)| block.at).collect()
    }

    /// The places whose own shift could be measured.
    pub fn landmarks(&self) -> &[Landmark] {
        self.landmarks.get_or_init(|| find_landmarks(&self.blocks, self.step))
    }

    /// Whether over half of the detail has a landmark where `matrix` puts it, and few landmarks lie elsewhere.
    ///
    /// Noise lowers every block's correlation, and so the agreement, but it leaves the landmarks where they are.
    pub fn fits_throughout(&self, matrix: &Matrix) -> bool {
        /// The rest are owed to chance, or to the rim of what hides the scene. Depth or a bend would leave more.
        const NEARLY_ALL: f64 = 0.85;
        let change = matrix.then(&self.matrix.inverse().unwrap_or(Matrix::IDENTITY));
        let (clear, mut near, mut near_on_detail) = (self.clear_contrast(), 0, 0);
        for mark in self.landmarks() {
            if distance(change.apply(mark.at), mark.place()) < self.resolution() {
                near += 1;
                near_on_detail += usize::from(mark.contrast >= clear);
            }
        }
        2 * near_on_detail > self.detailed().len() && near as f64 > NEARLY_ALL * self.landmarks().len() as f64
    }
}

/// Up to about 60 places that match under `matrix`. If few do, places that have clear detail.
pub fn places(survey: &Survey, matrix: &Matrix) -> Vec<Point> {
    let matched = survey.matched(matrix);
    thin(if matched.len() >= 8 { matched } else { survey.detailed() })
}

/// Evenly spaced ones of many points, which are enough to compare two motions by.
pub fn thin(points: Vec<Point>) -> Vec<Point> {
    let stride = (points.len() / 60) | 1;
    points.into_iter().step_by(stride).collect()
}
