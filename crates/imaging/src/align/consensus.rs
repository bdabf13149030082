//! Finds the motions on which many links between keypoints agree.

use super::fit::{Constraint, Fit};
use super::links::Link;
use crate::geometry::{Matrix, Model};
use crate::geometry::{Point, Pose, Rect, confine, distance};
use std::ops::Range;

/// Chance gives no motion this many votes.
pub const CLEAR_VOTES: usize = 8;
/// A link that misses the best motion by this many times its uncertainty may vote for a rival.
const CLEAR_MISS: f64 = 4.0;
/// Two links resemble each other within this share of a full turn, and these ratios of scale. Both are wide, since
/// one keypoint's direction is rough, and its scale is only that of its level.
const ALIKE_TURN: f64 = 0.1;
const ALIKE_SCALES: Range<f64> = 0.6..1.67;
/// How far a link may miss in each round of growing, as a share of its distance from the seed.
const ALLOWANCES: [f64; 5] = [0.12, 0.08, 0.04, 0.02, 0.0];

/// The motions with the most votes, each with its votes. A link votes for one motion only.
pub fn propose(links: &[Link], region: &Rect) -> Vec<(usize, Matrix)> {
    /// In a scene that repeats, the true motion need not be one of the first two.
    const MOST_MOTIONS: usize = 4;
    let (mut links, mut motions) = (links.to_vec(), Vec::new());
    while motions.len() < MOST_MOTIONS
        && let Some((matrix, votes)) = most_voted(&links, region)
    {
        motions.push((votes, matrix));
        if votes < CLEAR_VOTES && motions.len() > 1 {
            break;
        }
        links.retain(|link| link.miss(&matrix) > CLEAR_MISS * link.uncertainty);
    }
    motions
}

impl Link {
    fn miss(&self, matrix: &Matrix) -> f64 {
        distance(matrix.apply(self.pose.from), self.pose.to)
    }

    /// Whether the keypoints' own turn and scale are about those of `pose`.
    fn resembles(&self, pose: &Pose) -> bool {
        let turns = (self.pose.degrees - pose.degrees) / 360.0;
        (turns - turns.round_ties_even()).abs() < ALIKE_TURN
            && ALIKE_SCALES.contains(&(self.pose.scale / pose.scale))
    }
}

/// Grows a motion from each of the surest links in turn, and keeps the one with the most votes.
fn most_voted(links: &[Link], region: &Rect) -> Option<(Matrix, usize)> {
    const SEEDS: usize = 40;
    let mut best: Option<(Matrix, usize)> = None;
    for seed in links.iter().take(SEEDS) {
        if best.is_some_and(|(matrix, votes)| {
            votes >= CLEAR_VOTES && seed.miss(&matrix) < 3.0 * seed.uncertainty
        }) {
            continue;
        }
        if let Some(grown) =
            grow(seed, links, region).filter(|grown| best.is_none_or(|best| grown.1 > best.1))
        {
            best = Some(grown);
        }
    }
    best
}

/// Starts from the best similarity through `seed` and one more link, then frees it as votes come in.
fn grow(seed: &Link, links: &[Link], region: &Rect) -> Option<(Matrix, usize)> {
    let alike: Vec<Link> = links.iter().filter(|link| link.resembles(&seed.pose)).copied().collect();
    // The allowance grows with distance from the seed, since the motion may not be a similarity.
    let voters = |matrix: Matrix, allowance: f64| {
        let reach =
            move |link: &Link| 2.0 * link.uncertainty + allowance * distance(link.pose.to, seed.pose.to);
        alike.iter().filter(move |link| link.miss(&matrix) < reach(link))
    };
    let arm = |a: Point, b: Point| (distance(a, b), (b[1] - a[1]).atan2(b[0] - a[0]).to_degrees());
    let through = |link: &Link| {
        let (from, to) = (arm(seed.pose.from, link.pose.from), arm(seed.pose.to, link.pose.to));
        let degrees = to.1 - if seed.pose.mirrored { 180.0 - from.1 } else { from.1 };
        let pose = Pose { degrees, scale: to.0 / from.0, ..seed.pose };
        (to.0 > 6.0 * seed.uncertainty && seed.resembles(&pose)).then(|| pose.matrix())
    };
    let mut matrix =
        alike.iter().filter_map(through).take(6).max_by_key(|&matrix| voters(matrix, 0.05).count())?;
    for allowance in ALLOWANCES {
        let back = matrix.inverse()?;
        let constraint = |link: &Link| {
            let (at, wanted) = (link.pose.from, back.apply(link.pose.to));
            let weight = 1.0 / (link.uncertainty.powi(2) + link.miss(&matrix).powi(2) / 4.0);
            Constraint {
                at,
                stiffness: [weight, 0.0, weight],
                pull: [0, 1].map(|axis| weight * (wanted[axis] - at[axis])),
            }
        };
        let constraints: Vec<Constraint> = voters(matrix, allowance).map(constraint).collect();
        let model = match constraints.len() {
            0..3 => return None,
            3..8 => Model::Similarity,
            8..20 => Model::Affine,
            _ => Model::Projective,
        };
        matrix =
            confine(&Fit::new(&constraints, model, region)?.improve(&matrix, 1.0), model, seed.pose.from);
    }
    Some((matrix, voters(matrix, 0.0).count()))
}
