//! The order of the search: cheap and decisive methods first.

use super::fit::simpler;
use super::improve::Candidate;
use super::judge::judge;
use super::pair::PreparedPair;
use super::plane::best_first;
use super::survey::BEYOND_CHANCE;
use super::sweep::Sweep;
use super::verdict::{self, Extent, Verdict};
use super::{constellation, votes};
use crate::geometry::Pose;
use crate::geometry::{Matrix, Model};

/// Every turn, and scales from a half to two.
const EVERYWHERE: Sweep = Sweep {
    side: 44.0,
    cells: 64 * 64,
    degrees: 0.0,
    scale: 1.0,
    turn_range: 180.0,
    scale_range: 2.0,
    mirrored: false,
};

/// Finer, for the small turns and changes of scale that most pairs have.
const NEARBY: Sweep =
    Sweep { side: 80.0, cells: 128 * 128, turn_range: 20.0, scale_range: 1.2, ..EVERYWHERE };

/// Around a zoom that the images' sizes suggest. It allows for a crop as well as a resizing.
const RESIZED: Sweep = Sweep { scale_range: 1.25, ..EVERYWHERE };
/// A mirrored image is nearly always the same picture flipped, so few scales are tried.
const MIRRORED: Sweep = Sweep { mirrored: true, scale_range: 1.1, ..EVERYWHERE };
/// Between two frames, a camera turns and zooms only a little.
const BETWEEN_FRAMES: Sweep = Sweep { turn_range: 6.0, scale_range: 1.05, ..NEARBY };
/// Images whose sides are in this ratio differ by about what [`NEARBY`] covers.
const LIKE_SIZES: std::ops::Range<f64> = 0.8..1.25;

/// The sides, in pixels, at which guesses are improved in turn, and how many of the best go into each round.
const ROUNDS: [(f64, usize); 3] = [(64.0, 30), (128.0, 6), (256.0, 3)];

/// The most pixels of the levels in which keypoints are looked for, at three stages of the search.
const COARSE: usize = 20_000;
const MEDIUM: usize = 80_000;
const FINE: usize = 320_000;

/// One way to propose motions.
#[derive(Clone, Copy)]
enum Method {
    /// Keypoints of the levels of up to so many pixels.
    Keypoints(usize),
    /// Keypoints of the images as they would look from the side.
    Tilted,
    Sweep(Sweep),
    Constellation,
}

/// A search for the motion between two images.
pub struct Search<'a> {
    pair: PreparedPair<'a>,
    /// The family of the answer, unless it is to be chosen.
    model: Option<Model>,
    /// Whether a motion is to be considered at all.
    admits: &'a dyn Fn(&Matrix) -> bool,
    /// The candidates that have lasted through all rounds.
    finalists: Vec<Candidate>,
    /// The verdict on the best of them, without the test of rivals, and that one's evidence.
    judged: Option<(f64, Verdict)>,
}

impl<'a> Search<'a> {
    pub fn new(pair: PreparedPair<'a>, model: Option<Model>, admits: &'a dyn Fn(&Matrix) -> bool) -> Self {
        Self { pair, model, admits, finalists: Vec::new(), judged: None }
    }

    /// Looks everywhere, until the verdict is beyond doubt.
    pub fn everywhere(self, progress: &mut dyn FnMut(f64)) -> Verdict {
        let size_ratio = (self.pair.moving.whole.area() / self.pair.fixed.whole.area()).sqrt();
        let mut methods = vec![Method::Keypoints(COARSE), Method::Keypoints(MEDIUM), Method::Sweep(NEARBY)];
        if !LIKE_SIZES.contains(&size_ratio) {
            // One image may be the other one resized.
            methods.push(Method::Sweep(Sweep { scale: size_ratio, ..RESIZED }));
        }
        methods.extend([Method::Keypoints(FINE), Method::Constellation, Method::Sweep(EVERYWHERE)]);
        if self.allows(Model::Affine) {
            methods.push(Method::Tilted);
            methods.push(Method::Sweep(MIRRORED));
        }
        self.run(&methods, progress)
    }

    /// Looks by the main methods only, as a second try.
    pub fn again(self, progress: &mut dyn FnMut(f64)) -> Verdict {
        self.run(&[Method::Keypoints(MEDIUM), Method::Sweep(EVERYWHERE)], progress)
    }

    /// Looks only by the methods that suit two frames of one camera.
    pub fn between_frames(self, progress: &mut dyn FnMut(f64)) -> Verdict {
        self.run(
            &[
                Method::Keypoints(MEDIUM),
                Method::Sweep(BETWEEN_FRAMES),
                Method::Keypoints(FINE),
                Method::Constellation,
            ],
            progress,
        )
    }

    /// Looks only near `start`, which also settles which of several equal matches is meant.
    pub fn around(mut self, start: &Matrix, progress: &mut dyn FnMut(f64)) -> Verdict {
        /// The farthest from the start that a motion may be, as a share of the overlap's side.
        const FARTHEST: f64 = 0.3;
        let Some(overlap) = self.pair.overlap(start) else { return Verdict::UNRELATED };
        let gap =
            |matrix: &Matrix| overlap.rect.gap(matrix, start) / (overlap.area.sqrt() * overlap.pose.scale);
        // The finest round comes first, so that a start which is right stays where it is.
        for round in (0..ROUNDS.len()).rev() {
            self.compete(vec![(0.0, *start)], round, self.model.unwrap_or(Model::Projective));
            if let Some(verdict) =
                self.decide().filter(|verdict| verdict.is_beyond_doubt() && verdict.reason().is_none())
            {
                return verdict;
            }
        }
        let Pose { degrees, scale, mirrored, .. } = overlap.pose;
        let sweep = Sweep { degrees, scale, mirrored, ..NEARBY };
        for (done, method) in [(0.3, Method::Keypoints(MEDIUM)), (0.6, Method::Sweep(sweep))] {
            progress(done);
            self.propose(method, &|matrix| gap(matrix) < FARTHEST);
        }
        let Some(best) = self.ranked().next() else { return Verdict::UNRELATED };
        let equals = self.finalists.iter().filter(|other| verdict::rivalry(other, &best) > 1.0);
        let nearest = equals.map(|other| gap(&other.matrix)).fold(gap(&best.matrix), f64::min);
        /// A start is rough, so it cannot rule out a rival that is up to this many times as far from it.
        const AS_NEAR: f64 = 1.5;
        self.finalists.retain(|other| gap(&other.matrix) <= AS_NEAR * nearest);
        self.judged = None;
        self.decide().unwrap_or(Verdict::UNRELATED)
    }

    fn allows(&self, model: Model) -> bool {
        self.model.is_none_or(|own| simpler(own, model) == model)
    }

    fn run(mut self, methods: &[Method], progress: &mut dyn FnMut(f64)) -> Verdict {
        let mut finest_tried = 0;
        for (index, &method) in methods.iter().enumerate() {
            let is_conclusive = self.propose(method, &|_| true);
            progress((index + 1) as f64 / methods.len() as f64);
            if let Method::Keypoints(pixels) = method {
                finest_tried = pixels;
            }
            let is_promising = self.ranked().next().is_some_and(|best| verdict::is_promising(&best));
            // A partial match may be a repeat or a reflection of one part, which finer keypoints would outdo.
            let needed = |extent| match extent {
                Extent::Most => COARSE,
                Extent::Scattered => MEDIUM,
                Extent::Part => FINE,
            };
            if is_conclusive
                && is_promising
                && let Some(verdict) = self.decide().filter(Verdict::is_beyond_doubt)
                && (finest_tried >= needed(verdict.extent) || verdict.is_obvious && self.has_lone_match())
            {
                break;
            }
        }
        self.decide().unwrap_or(Verdict::UNRELATED)
    }

    /// Whether no finalist but the best is more than chance.
    fn has_lone_match(&self) -> bool {
        self.ranked().skip(1).all(|other| !verdict::is_promising(&other))
    }

    /// Adds the finalists of one method. Returns whether it would also have found any rival to them.
    fn propose(&mut self, method: Method, is_wanted: &dyn Fn(&Matrix) -> bool) -> bool {
        let PreparedPair { fixed, moving, .. } = self.pair;
        let (mut guesses, first_round, model, is_conclusive) = match method {
            Method::Keypoints(pixels) => {
                let voted = votes::upright(&self.pair, pixels);
                let is_clear = voted.is_clear();
                (voted.0, 1, Model::Projective, is_clear)
            }
            Method::Tilted => (votes::tilted(&self.pair, FINE / 2).0, 1, Model::Projective, true),
            Method::Sweep(sweep) => {
                let model = self.model.unwrap_or(Model::Projective);
                (sweep.within(model).run(&self.pair), 0, model, true)
            }
            Method::Constellation => {
                let [fixed, moving] = [fixed, moving].map(|image| image.keypoints(FINE));
                let guesses = [false, true].map(|mirrored| constellation::propose(&fixed, &moving, mirrored));
                (guesses.concat(), 1, Model::Similarity, true)
            }
        };
        guesses.retain(|(_, matrix)| is_wanted(matrix));
        self.compete(guesses, first_round, model);
        is_conclusive
    }

    /// Improves the best guesses in rounds, fewer and finer each time, and adds the last to the finalists.
    fn compete(&mut self, guesses: Vec<(f64, Matrix)>, first_round: usize, model: Model) {
        /// Fitting alone finds this much evidence between any two images.
        const HOPELESS: f64 = 8.0;
        /// A guess with this many times less evidence than the best is not worth a finer round.
        const FAR_BEHIND: f64 = 5.0;
        /// One within this factor of the best goes on however weak both are, as a faint match shows only when finer.
        const CLOSE_BEHIND: f64 = 2.0;
        let mut candidates: Vec<Candidate> = Vec::new();
        for (round, &(side, count)) in ROUNDS.iter().enumerate().skip(first_round) {
            // A few coarse blocks cannot tell a perspective.
            let model = if round < 2 { simpler(model, Model::Affine) } else { model };
            if round > first_round {
                let best = candidates.iter().map(|one| one.support.evidence).fold(0.0, f64::max);
                let least = HOPELESS.max(best / FAR_BEHIND).min(best / CLOSE_BEHIND);
                candidates.retain(|one| one.support.evidence > least && !self.is_finalist(one));
                if matches!(candidates[..], [only] if only.is_obvious) {
                    break;
                }
            }
            candidates = if round == first_round {
                let guesses = guesses.iter().map(|&(score, matrix)| (score, (matrix, ()))).collect();
                let improve = |(matrix, ())| self.pair.improve(&matrix, model, side);
                self.distinct(guesses, count, side).into_iter().filter_map(improve).collect()
            } else {
                let scored =
                    candidates.iter().map(|one| (one.support.evidence, (one.matrix, *one))).collect();
                let sharpen = |(_, candidate)| self.pair.sharpen(candidate, model, side);
                self.distinct(scored, count, side).into_iter().map(sharpen).collect()
            };
            candidates.retain(|candidate| (self.admits)(&candidate.matrix));
        }
        self.finalists.extend(candidates);
    }

    /// Whether an earlier method has found the same motion, to within a pixel of the candidate's level.
    ///
    /// A finalist that is not beyond chance does not count, since another start may improve on it.
    fn is_finalist(&self, candidate: &Candidate) -> bool {
        self.pair.overlap(&candidate.matrix).is_some_and(|overlap| {
            let pixel = self.pair.fixed.pyramid.levels[candidate.level].step * overlap.pose.scale;
            let mut sure =
                self.finalists.iter().filter(|other| other.support.corner_evidence > BEYOND_CHANCE);
            sure.any(|other| overlap.rect.gap(&other.matrix, &candidate.matrix) < pixel)
        })
    }

    /// The `count` best of `scored` that differ from each other at a resolution of `side`.
    fn distinct<T: Copy>(
        &self,
        scored: Vec<(f64, (Matrix, T))>,
        count: usize,
        side: f64,
    ) -> Vec<(Matrix, T)> {
        /// Block matching brings guesses together that are this many pixels apart.
        const SAME: f64 = 3.0;
        let mut kept: Vec<(Matrix, T)> = Vec::new();
        for guess in best_first(scored).filter(|guess| (self.admits)(&guess.0)) {
            let Some(overlap) = self.pair.overlap(&guess.0) else { continue };
            let pixel = (overlap.area.sqrt() * overlap.pose.scale / side).max(1.0);
            if kept.iter().all(|other| overlap.rect.gap(&other.0, &guess.0) > SAME * pixel) {
                kept.push(guess);
            }
            if kept.len() == count {
                break;
            }
        }
        kept
    }

    fn ranked(&self) -> impl Iterator<Item = Candidate> + use<> {
        best_first(self.finalists.iter().map(|one| (verdict::merit(one), *one)).collect())
    }

    /// Judges the best finalist, and holds it against the others.
    fn decide(&mut self) -> Option<Verdict> {
        let best = self.ranked().next()?;
        if self.judged.as_ref().is_none_or(|(evidence, _)| *evidence != best.support.evidence) {
            self.judged = Some((best.support.evidence, judge(&self.pair, best, self.model)));
        }
        let mut verdict = self.judged.as_ref()?.1.clone();
        verdict.test_rivals(&self.pair, &best, self.ranked().skip(1));
        Some(verdict)
    }
}
