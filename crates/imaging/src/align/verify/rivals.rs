//! The test of rivals: no other motion may do nearly as well as the best.

use super::verdict::Verdict;
use crate::align::prepare::PreparedPair;
use crate::align::refine::Candidate;
use crate::align::result::Reason;
use crate::align::thresholds::{
    CLOSE_RIVAL, DECISIVE_MARGIN, MOST_RIVALS, SIGNIFICANT_EVIDENCE, SLIGHT_DISAGREEMENT,
};
use crate::geometry::{Matrix, Model, Point, mean_distance};
use crate::statistics::quantile;

/// Puts the `verdict` on `best` to the test against `others`, and records the rivals.
pub fn test_rivals(
    verdict: &mut Verdict,
    pair: &PreparedPair,
    best: &Candidate,
    others: impl Iterator<Item = Candidate>,
) {
    /// A lower risk would hardly change the confidence, so it is not worth checking that the motion is distinct.
    const NEGLIGIBLE: f64 = 0.5;
    if verdict.chance() > 1.0 {
        return;
    }
    for other in others.map(|other| at_its_best(pair, other, best)) {
        let risk = risk_of_rival(&other, best);
        if risk > NEGLIGIBLE && is_distinct(pair, &other, &best.matrix, &verdict.rivals) {
            verdict.test(risk, Reason::Ambiguous);
            verdict.rivals.extend((risk > 1.0).then_some(other.matrix));
            if verdict.rivals.len() == MOST_RIVALS {
                break;
            }
        }
    }
}

/// Over 1 if `other` does nearly as well as `best`.
pub fn risk_of_rival(other: &Candidate, best: &Candidate) -> f64 {
    /// A sure match in which this much of the detail agrees may be a repeat of the scene.
    const REPEAT_AGREEMENT: f64 = 0.5;
    // Of a symmetric scene, the motion with no mirror is the one that is meant.
    if other.matrix.is_mirrored() && !best.matrix.is_mirrored() {
        return 0.0;
    }
    let by_evidence = other.support.evidence / best.support.evidence / CLOSE_RIVAL;
    // A slight disagreement is only what resampling leaves, and favours neither.
    let disagreement = |one: &Candidate| (1.0 - one.support.agreement).max(SLIGHT_DISAGREEMENT);
    let by_disagreement = disagreement(best) / disagreement(other) / CLOSE_RIVAL;
    // A repeat may overlap less than the best one, and so have less evidence, and yet agree as well where it does.
    let is_repeat = other.is_obvious || other.support.agreement > REPEAT_AGREEMENT && is_sure(other);
    if is_repeat { by_disagreement } else { by_evidence.min(by_disagreement) }
}

fn is_sure(candidate: &Candidate) -> bool {
    candidate.support.corner_evidence > DECISIVE_MARGIN * SIGNIFICANT_EVIDENCE
}

/// Noise lowers the agreement more at a finer level, so a serious rival also gets a try at the best one's level.
fn at_its_best(pair: &PreparedPair, other: Candidate, best: &Candidate) -> Candidate {
    let is_retried = other.level != best.level && is_sure(&other);
    let retried = is_retried.then(|| pair.improve_at(&other.matrix, Model::Projective, best.level)).flatten();
    retried.filter(|retried| risk_of_rival(retried, best) > risk_of_rival(&other, best)).unwrap_or(other)
}

/// Whether `other` differs from the `best` motion and from all known `rivals`, in the places where it matches.
fn is_distinct(pair: &PreparedPair, other: &Candidate, best: &Matrix, rivals: &[Matrix]) -> bool {
    /// Motions that are nearer than this many pixels of the level are one match, fitted in two ways.
    const DISTINCT: f64 = 4.0;
    /// Two different motions may still cross, so this share of the places may be near.
    const CROSSING: f64 = 0.25;
    let Some(overlap) = pair.overlap(&other.matrix) else { return false };
    let least = DISTINCT * pair.step(other.level) * overlap.pose.scale;
    let apart = |point: Point, matrix: &Matrix| mean_distance(&[point], matrix, &other.matrix);
    // Most are the best one, found again by another method. That shows without matching any blocks.
    if overlap.rect.lattice(4).all(|point| apart(point, best) < least / 2.0) {
        return false;
    }
    let Some(points) = pair.cost_volume(&other.matrix, other.level).map(|volume| volume.test_points()) else {
        return false;
    };
    let differs = |matrix: &Matrix| {
        quantile(points.iter().map(|&point| apart(point, matrix)).collect(), CROSSING) > least
    };
    differs(best) && rivals.iter().all(differs)
}
