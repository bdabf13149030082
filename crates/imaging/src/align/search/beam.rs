//! A beam search from coarse to fine: each round refines fewer guesses, at a finer level.

use crate::align::prepare::PreparedPair;
use crate::align::propose::Guess;
use crate::align::refine::Candidate;
use crate::align::thresholds::{NOISE_EVIDENCE, SIGNIFICANT_EVIDENCE};
use crate::geometry::{Matrix, Model};
use crate::statistics::best_first;

/// One round of refinement.
struct Round {
    /// The side of the overlap at the round's level, in pixels.
    side: f64,
    /// How many of the best go into it.
    width: usize,
    /// A few coarse blocks cannot tell a perspective.
    most_general: Model,
}

/// Each round has four times as many blocks as the last, and so takes fewer guesses.
const ROUNDS: [Round; ROUND_COUNT] = [
    Round { side: 64.0, width: 30, most_general: Model::Affine },
    Round { side: 128.0, width: 6, most_general: Model::Affine },
    Round { side: 256.0, width: 3, most_general: Model::Projective },
];
pub const ROUND_COUNT: usize = 3;

/// The candidates that have lasted through all rounds, from any method.
pub struct Beam<'a> {
    pair: PreparedPair<'a>,
    /// Whether motions near to none are left out, because they would be a fixed pattern's.
    must_move: bool,
    pub finalists: Vec<Candidate>,
}

impl<'a> Beam<'a> {
    pub fn new(pair: PreparedPair<'a>, must_move: bool) -> Self {
        Self { pair, must_move, finalists: Vec::new() }
    }

    /// The finalists, with the best first.
    pub fn ranked(&self) -> impl Iterator<Item = Candidate> + use<> {
        best_first(self.finalists.iter().map(|one| (one.merit(), *one)).collect())
    }

    /// Refines the best `guesses` within `model` from `first_round` on, and adds those that last to the finalists.
    pub fn add(&mut self, guesses: &[Guess], first_round: usize, model: Model) {
        let first = &ROUNDS[first_round];
        let chosen =
            self.select(guesses.iter().map(|guess| (guess.score, guess.matrix)).collect(), first, |matrix| {
                matrix
            });
        let improve = |matrix| self.pair.improve(matrix, model.min(first.most_general), first.side);
        let mut candidates: Vec<Candidate> =
            chosen.iter().filter_map(improve).filter(|one| self.admits(&one.matrix)).collect();
        for round in &ROUNDS[first_round + 1..] {
            self.prune(&mut candidates);
            if matches!(candidates[..], [only] if only.is_obvious) {
                break;
            }
            let chosen = self.select(
                candidates.iter().map(|one| (one.support.evidence, *one)).collect(),
                round,
                |one| &one.matrix,
            );
            let improve = |one| self.pair.improve_finer(one, model.min(round.most_general), round.side);
            candidates = chosen.into_iter().map(improve).filter(|one| self.admits(&one.matrix)).collect();
        }
        self.finalists.extend(candidates);
    }

    fn admits(&self, matrix: &Matrix) -> bool {
        !(self.must_move && self.pair.is_still(matrix))
    }

    /// Drops the candidates that are not worth a finer round.
    fn prune(&self, candidates: &mut Vec<Candidate>) {
        /// A candidate with this many times less evidence than the best will not catch up.
        const FAR_BEHIND: f64 = 5.0;
        /// One within this factor of the best goes on however weak both are, as a faint match shows only when finer.
        const CLOSE_BEHIND: f64 = 2.0;
        let best = candidates.iter().map(|one| one.support.evidence).fold(0.0, f64::max);
        let least = NOISE_EVIDENCE.max(best / FAR_BEHIND).min(best / CLOSE_BEHIND);
        candidates.retain(|one| one.support.evidence > least && !self.is_known(one));
    }

    /// Whether an earlier method has found the same motion, to within a pixel of the candidate's level.
    ///
    /// A finalist that is not beyond chance does not count, since another start may improve on it.
    fn is_known(&self, candidate: &Candidate) -> bool {
        self.pair.overlap(&candidate.matrix).is_some_and(|overlap| {
            let pixel = self.pair.step(candidate.level) * overlap.pose.scale;
            let mut sure =
                self.finalists.iter().filter(|other| other.support.corner_evidence > SIGNIFICANT_EVIDENCE);
            sure.any(|other| overlap.rect.mean_distance(&other.matrix, &candidate.matrix) < pixel)
        })
    }

    /// The best of `scored` that go into a `round`, by non-maximum suppression at its resolution.
    fn select<T: Copy>(&self, scored: Vec<(f64, T)>, round: &Round, matrix_of: fn(&T) -> &Matrix) -> Vec<T> {
        /// Block matching brings guesses together that are this many pixels apart.
        const SAME: f64 = 3.0;
        let mut kept: Vec<T> = Vec::new();
        for one in best_first(scored).filter(|one| self.admits(matrix_of(one))) {
            let Some(overlap) = self.pair.overlap(matrix_of(&one)) else { continue };
            let pixel = (overlap.moving_side() / round.side).max(1.0);
            if kept
                .iter()
                .all(|other| overlap.rect.mean_distance(matrix_of(other), matrix_of(&one)) > SAME * pixel)
            {
                kept.push(one);
            }
            if kept.len() == round.width {
                break;
            }
        }
        kept
    }
}
