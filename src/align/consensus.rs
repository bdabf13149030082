//! Pairs keypoints by their descriptions, and finds the motion on which most pairs agree.

use super::fit::{Fit, Spring};
use super::geometry::{Point, Pose, Rect, confine, distance};
use super::keypoints::{Keypoint, UNIT, likeness};
use crate::registration::{Matrix, Model};

/// A keypoint of each picture that look alike.
#[derive(Clone, Copy)]
struct Link {
    pose: Pose,
    /// How exact `pose.to` is, in pixels.
    blur: f64,
}

/// A motion that links agree on.
pub struct Consensus {
    pub matrix: Matrix,
    /// How many links agree.
    pub votes: usize,
    /// How many agree on the best other motion.
    pub rival_votes: usize,
}

/// The motion with the most votes, if any has a few.
pub fn find(fixed: &[Keypoint], moving: &[Keypoint], region: &Rect) -> Option<Consensus> {
    let links = link(fixed, moving);
    let (matrix, votes) = most_voted(&links, region)?;
    let others: Vec<Link> =
        links.iter().filter(|link| link.miss(&matrix) > 6.0 * link.blur).copied().collect();
    let rival_votes = most_voted(&others, region).map_or(0, |(_, votes)| votes);
    Some(Consensus { matrix, votes, rival_votes })
}

/// Links each keypoint of the smaller set to its best likeness, unless another place is nearly as like.
/// The surest links come first.
fn link(fixed: &[Keypoint], moving: &[Keypoint]) -> Vec<Link> {
    const MOST_COMPARISONS: usize = 6_000_000;
    const MOST_LINKS: usize = 400;
    /// Added to both squared distances, so that two perfect twins are a tie.
    const GRAIN: f32 = 0.01;
    let is_swapped = moving.len() < fixed.len();
    let (few, many) = if is_swapped { (moving, fixed) } else { (fixed, moving) };
    let mut links = Vec::new();
    for query in few.iter().step_by(1 + few.len() / (MOST_COMPARISONS / (many.len() + 1)).max(400)) {
        let (mut best, mut best_likeness, mut next_likeness) = (&many[0], 0, 0);
        for other in many {
            let [upright, turned] = &query.descriptions;
            let likeness =
                likeness(upright, &other.descriptions[0]).max(likeness(turned, &other.descriptions[0]));
            if likeness <= next_likeness {
                continue;
            }
            // The same blob at a neighbouring level is no rival.
            if distance(other.at, best.at) > 2.0 * other.step.max(best.step) {
                next_likeness = likeness.min(best_likeness);
            }
            if likeness > best_likeness {
                (best, best_likeness) = (other, likeness);
            }
        }
        let apart = |likeness: i32| 1.0 - likeness as f32 / UNIT + GRAIN;
        let ratio = apart(best_likeness) / apart(next_likeness);
        if ratio < 0.8 {
            let is_turned = likeness(&query.descriptions[0], &best.descriptions[0]) < best_likeness;
            let (from, to) = if is_swapped { (best, query) } else { (query, best) };
            let degrees = (to.angle - from.angle).to_degrees() + if is_turned { 180.0 } else { 0.0 };
            let pose = Pose { from: from.at, to: to.at, degrees, scale: to.step / from.step };
            links.push((f64::from(-ratio), Link { pose, blur: to.step }));
        }
    }
    super::best_first(links).take(MOST_LINKS).collect()
}

impl Link {
    fn miss(&self, matrix: &Matrix) -> f64 {
        distance(matrix.apply(self.pose.from), self.pose.to)
    }

    /// Whether the keypoints' own turn and scale are about those of `pose`.
    fn resembles(&self, pose: &Pose) -> bool {
        let turns = (self.pose.degrees - pose.degrees) / 360.0;
        (turns - turns.round_ties_even()).abs() < 0.1 && (0.6..1.67).contains(&(self.pose.scale / pose.scale))
    }
}

/// Grows a motion from each of the surest links in turn, and keeps the one with the most votes.
fn most_voted(links: &[Link], region: &Rect) -> Option<(Matrix, usize)> {
    const SEEDS: usize = 40;
    let mut best: Option<(Matrix, usize)> = None;
    for seed in links.iter().take(SEEDS) {
        if best.is_some_and(|(matrix, votes)| votes >= 8 && seed.miss(&matrix) < 3.0 * seed.blur) {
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
        let reach = move |link: &Link| 2.0 * link.blur + allowance * distance(link.pose.to, seed.pose.to);
        alike.iter().filter(move |link| link.miss(&matrix) < reach(link))
    };
    let arm = |a: Point, b: Point| (distance(a, b), (b[1] - a[1]).atan2(b[0] - a[0]).to_degrees());
    let through = |link: &Link| {
        let (from, to) = (arm(seed.pose.from, link.pose.from), arm(seed.pose.to, link.pose.to));
        let pose = Pose { degrees: to.1 - from.1, scale: to.0 / from.0, ..seed.pose };
        (to.0 > 6.0 * seed.blur && seed.resembles(&pose)).then(|| pose.matrix())
    };
    let mut matrix =
        alike.iter().filter_map(through).take(6).max_by_key(|&matrix| voters(matrix, 0.05).count())?;
    for allowance in [0.12, 0.08, 0.04, 0.02, 0.0] {
        let back = matrix.inverse()?;
        let spring = |link: &Link| {
            let (at, wanted) = (link.pose.from, back.apply(link.pose.to));
            let weight = 1.0 / (link.blur.powi(2) + link.miss(&matrix).powi(2) / 4.0);
            Spring {
                at,
                stiffness: [weight, 0.0, weight],
                pull: [0, 1].map(|axis| weight * (wanted[axis] - at[axis])),
            }
        };
        let springs: Vec<Spring> = voters(matrix, allowance).map(spring).collect();
        let model = match springs.len() {
            0..3 => return None,
            3..8 => Model::Similarity,
            8..20 => Model::Affine,
            _ => Model::Projective,
        };
        matrix = confine(&Fit::new(&springs, model, region)?.improve(&matrix, 1.0), model, seed.pose.from);
    }
    Some((matrix, voters(matrix, 0.0).count()))
}
