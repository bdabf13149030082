//! Finds the motions on which many correspondences agree.
//!
//! This is RANSAC with local optimization, and without chance: the surest correspondences are the seeds, as in PROSAC.
//! One seed gives a whole similarity, since keypoints have a direction and a scale.

use super::correspondences::Correspondence;
use crate::fitting::{Constraint, Step};
use crate::geometry::{Matrix, Model, Pose, Rect, distance, polar, restrict_to};
use std::ops::Range;

/// Chance gives no motion this many inliers.
pub const CLEAR_INLIERS: usize = 8;

/// A motion, and the count of the correspondences that agree with it.
#[derive(Clone, Copy)]
pub struct Consensus {
    pub matrix: Matrix,
    pub inliers: usize,
}

/// The motions with the most inliers, for correspondences that start in `region`. Each counts for one motion only.
pub fn find_consensus(matches: &[Correspondence], region: &Rect) -> Vec<Consensus> {
    /// In a scene that repeats, the true motion need not be one of the first two.
    const MOST_MOTIONS: usize = 4;
    /// A correspondence that misses a motion by this many times its uncertainty is free to count for a rival.
    const OUTLIER: f64 = 4.0;
    let (mut matches, mut motions) = (matches.to_vec(), Vec::new());
    while motions.len() < MOST_MOTIONS
        && let Some(found) = largest_consensus(&matches, region)
    {
        motions.push(found);
        if found.inliers < CLEAR_INLIERS && motions.len() > 1 {
            break;
        }
        matches.retain(|one| one.error(&found.matrix) > OUTLIER * one.uncertainty);
    }
    motions
}

impl Correspondence {
    /// How far `matrix` takes the first keypoint from the second.
    fn error(&self, matrix: &Matrix) -> f64 {
        distance(matrix.apply(self.pose.from), self.pose.to)
    }

    /// Whether the keypoints' own turn and scale are about those of `pose`.
    fn resembles(&self, pose: &Pose) -> bool {
        /// A share of a full turn, and ratios of scale. Both are wide, since one keypoint's direction is rough, and
        /// its scale is only that of its level.
        const ALIKE_TURN: f64 = 0.1;
        const ALIKE_SCALES: Range<f64> = 0.6..1.67;
        let turns = (self.pose.degrees - pose.degrees) / 360.0;
        (turns - turns.round_ties_even()).abs() < ALIKE_TURN
            && ALIKE_SCALES.contains(&(self.pose.scale / pose.scale))
    }
}

/// Grows a motion from each of the surest correspondences in turn, and keeps the one with the most inliers.
fn largest_consensus(matches: &[Correspondence], region: &Rect) -> Option<Consensus> {
    /// If one in ten is right, these many seeds hold a right one 98 times in 100.
    const SEEDS: usize = 40;
    /// A seed within this many times its uncertainty of a clear motion would only grow into that motion again.
    const EXPLAINED: f64 = 3.0;
    let mut best: Option<Consensus> = None;
    for seed in matches.iter().take(SEEDS) {
        let explains = |best: Consensus| {
            best.inliers >= CLEAR_INLIERS && seed.error(&best.matrix) < EXPLAINED * seed.uncertainty
        };
        if !best.is_some_and(explains) {
            let grown = grow(seed, matches, region);
            best = grown.filter(|grown| best.is_none_or(|best| grown.inliers > best.inliers)).or(best);
        }
    }
    best
}

/// Starts from the best similarity through `seed` and one more correspondence, and refits it to its inliers in rounds.
fn grow(seed: &Correspondence, matches: &[Correspondence], region: &Rect) -> Option<Consensus> {
    /// An inlier misses by less than this many times its uncertainty, plus an allowance.
    const INLIER: f64 = 2.0;
    /// The allowance is a share of the distance from the seed, since the motion may not be a similarity. These are
    /// the shares for choosing the start, and for each round.
    const FIRST_ALLOWANCE: f64 = 0.05;
    const ALLOWANCES: [f64; 5] = [0.12, 0.08, 0.04, 0.02, 0.0];
    /// How many second correspondences are tried for the start.
    const PARTNERS: usize = 6;
    let alike: Vec<Correspondence> =
        matches.iter().filter(|one| one.resembles(&seed.pose)).copied().collect();
    let inliers = |matrix: Matrix, allowance: f64| {
        let reach = move |one: &Correspondence| {
            INLIER * one.uncertainty + allowance * distance(one.pose.to, seed.pose.to)
        };
        alike.iter().filter(move |one| one.error(&matrix) < reach(one))
    };
    let starts = alike.iter().filter_map(|partner| similarity_through(seed, partner)).take(PARTNERS);
    let mut matrix = starts.max_by_key(|&matrix| inliers(matrix, FIRST_ALLOWANCE).count())?;
    for allowance in ALLOWANCES {
        let back = matrix.inverse()?;
        // Cauchy weights keep a far inlier from outweighing the near ones.
        let constraint = |one: &Correspondence| {
            let weight = 1.0 / (one.uncertainty.powi(2) + (one.error(&matrix) / INLIER).powi(2));
            Constraint::towards(one.pose.from, back.apply(one.pose.to), weight)
        };
        let constraints: Vec<Constraint> = inliers(matrix, allowance).map(constraint).collect();
        let model = model_for(constraints.len())?;
        matrix = restrict_to(
            &Step::new(&constraints, model, region)?.applied_to(&matrix, 1.0),
            model,
            seed.pose.from,
        );
    }
    Some(Consensus { matrix, inliers: inliers(matrix, 0.0).count() })
}

/// The similarity that fits both correspondences, if the seed's own turn and scale bear it out.
fn similarity_through(seed: &Correspondence, partner: &Correspondence) -> Option<Matrix> {
    /// Points that are fewer than this many times their uncertainty apart give no better a turn than the seed has.
    const LEAST_BASELINE: f64 = 6.0;
    let ((length, degrees), (moved_length, moved_degrees)) =
        (polar(seed.pose.from, partner.pose.from), polar(seed.pose.to, partner.pose.to));
    let degrees = moved_degrees - if seed.pose.mirrored { 180.0 - degrees } else { degrees };
    let pose = Pose { degrees, scale: moved_length / length, ..seed.pose };
    (moved_length > LEAST_BASELINE * seed.uncertainty && seed.resembles(&pose)).then(|| pose.matrix())
}

/// The most general model that so many inliers can hold steady, with several to spare.
fn model_for(inliers: usize) -> Option<Model> {
    match inliers {
        0..3 => None,
        3..8 => Some(Model::Similarity),
        8..20 => Some(Model::Affine),
        _ => Some(Model::Projective),
    }
}
