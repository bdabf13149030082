//! The order of the search: cheap and decisive methods first.

use super::best_first;
use super::geometry::Pose;
use super::grid::{Effort, Match};
use super::keypoints::{Keypoint, detect};
use super::pair::{Pair, ROUGH};
use super::survey::Support;
use super::sweep::Sweep;
use super::verdict::{CLOSE_RIVAL, ENOUGH_EVIDENCE, Reason, Verdict, is_overlay, judge};
use super::{consensus, constellation};
use crate::registration::{Matrix, Model};

/// The confidence at which the search ends early.
const SURE: f64 = 0.65;

/// Every turn, and scales from a half to two.
const EVERYWHERE: Sweep =
    Sweep { side: 44.0, cells: 64 * 64, degrees: 0.0, scale: 1.0, turn_range: 180.0, scale_range: 2.0 };

/// Finer, for small turns and changes of scale.
const NEARBY: Sweep =
    Sweep { side: 80.0, cells: 128 * 128, turn_range: 20.0, scale_range: 1.17, ..EVERYWHERE };

pub struct Search<'a> {
    pair: Pair<'a>,
    model: Model,
    progress: &'a mut dyn FnMut(f64),
    /// The keypoints of each picture so far.
    keypoints: [Vec<Keypoint>; 2],
    /// The size of the largest level that they were looked for in.
    searched_pixels: usize,
    /// The candidates that have lasted so far.
    finalists: Vec<Match>,
    /// The verdict on the best supported candidate so far.
    verdict: Verdict,
}

impl<'a> Search<'a> {
    pub fn new(pair: Pair<'a>, model: Model, progress: &'a mut dyn FnMut(f64)) -> Self {
        let verdict = Verdict::refusal(Reason::Unrelated);
        Self {
            pair,
            model,
            progress,
            keypoints: Default::default(),
            searched_pixels: 0,
            finalists: Vec::new(),
            verdict,
        }
    }

    /// Looks everywhere, until the verdict is beyond doubt.
    pub fn everywhere(mut self) -> Verdict {
        let size_ratio = (self.pair.moving.whole.area() / self.pair.fixed.whole.area()).sqrt();
        let resized = Sweep { scale: size_ratio, scale_range: 1.25, ..EVERYWHERE };
        let _ = self.by_keypoints(20_000, 0.1)
            || self.by_keypoints(80_000, 0.15)
            || self.by_keypoints(320_000, 0.2)
            || !(0.6..1.67).contains(&size_ratio) && self.by_sweep(resized, 0.2..0.25)
            || self.by_sweep(EVERYWHERE, 0.25..0.4)
            || self.by_sweep(NEARBY, 0.4..0.5)
            || self.by_keypoints(usize::MAX, 0.6)
            || self.by_constellation()
            || self.by_sweep(Sweep { side: 70.0, cells: 128 * 128, ..EVERYWHERE }, 0.6..1.0);
        if !self.verdict.support.is_clean() {
            self.rule_out_mirror();
        }
        self.verdict
    }

    /// Looks only near `start`, which also settles which of several equal matches is meant.
    pub fn around(mut self, start: &Matrix) -> Verdict {
        let Some(overlap) = self.pair.overlap(start) else { return self.verdict };
        let reach = overlap.area.sqrt() * overlap.pose.scale;
        let gap = |matrix: &Matrix| overlap.rect.gap(matrix, start) / reach;
        let pose = Pose::of(start, overlap.pose.from);
        for side in [128.0, 64.0, 32.0] {
            let model = if self.model == Model::Projective { Model::Affine } else { self.model };
            let near = self.pair.align_at(start, model, side, Effort { iterations: 20, ..ROUGH });
            self.finalists
                .extend(near.and_then(|near| self.pair.refine(&near.matrix, self.model, side, ROUGH)));
        }
        (self.progress)(0.3);
        let sweep = Sweep { degrees: pose.degrees, scale: pose.scale, ..NEARBY }.within(self.model);
        let mut guesses = sweep.run(&self.pair, &mut |done| (self.progress)(0.3 + 0.6 * done));
        guesses.retain(|(_, matrix)| gap(matrix) < 0.3);
        self.shortlist(guesses, sweep.side);
        let best = self.finalists.iter().map(|found| found.evidence).fold(0.0, f64::max);
        let equals = self.finalists.iter().filter(|found| found.evidence > 0.85 * best);
        let nearest = best_first(equals.map(|found| (-gap(&found.matrix), *found)).collect()).next();
        if let Some(nearest) = nearest {
            // Only a rival that is about as near to the start still counts.
            self.finalists.retain(|found| gap(&found.matrix) <= 1.5 * gap(&nearest.matrix));
            self.decide();
        }
        self.verdict
    }

    /// Adds the keypoints of all levels of up to `pixels`, and tries the motion that they agree on.
    ///
    /// A keypoint is linked only if it looks like no other, so a clear vote also rules out rivals.
    fn by_keypoints(&mut self, pixels: usize, progress: f64) -> bool {
        let mut is_new = false;
        for (picture, keypoints) in [self.pair.fixed, self.pair.moving].into_iter().zip(&mut self.keypoints) {
            for level in picture.pyramid.levels.iter().rev() {
                if (self.searched_pixels + 1..=pixels).contains(&level.image.data().len()) {
                    detect(level, keypoints);
                    is_new = true;
                }
            }
        }
        self.searched_pixels = pixels;
        (self.progress)(progress);
        let [fixed, moving] = &self.keypoints;
        let Some(vote) = is_new.then(|| consensus::find(fixed, moving, &self.pair.region)).flatten() else {
            return false;
        };
        if vote.votes >= 10 && vote.votes >= 3 * vote.rival_votes {
            let verdict = judge(&self.pair, &vote.matrix, self.model, 96.0);
            if verdict.evidence > self.verdict.evidence {
                self.verdict = verdict;
            }
            if verdict.confidence > SURE {
                self.verdict = verdict;
                return true;
            }
        }
        if vote.votes >= 4 {
            self.finalists.extend(self.pair.refine(&vote.matrix, self.model, 64.0, ROUGH));
        }
        false
    }

    /// A picture and its mirror image share whatever is symmetric, but no model reflects.
    fn rule_out_mirror(&mut self) {
        let [fixed, moving] = &self.keypoints;
        let mirrored: Vec<Keypoint> = moving.iter().map(Keypoint::mirrored).collect();
        let votes = |moving| consensus::find(fixed, moving, &self.pair.region).map_or(0, |vote| vote.votes);
        let reflected = votes(&mirrored);
        if reflected >= 20 && reflected > 2 * votes(moving) {
            self.verdict = Verdict::refusal(Reason::Model);
        }
    }

    /// Tries the motions that the layout of the strongest keypoints suggests.
    fn by_constellation(&mut self) -> bool {
        let [fixed, moving] = &self.keypoints;
        for guess in self.distinct(constellation::propose(fixed, moving), 4, 128.0) {
            self.finalists.extend(self.pair.refine(&guess, self.model, 128.0, ROUGH));
        }
        self.decide();
        self.verdict.confidence > SURE
    }

    /// Runs one sweep. True if the verdict is then beyond doubt.
    fn by_sweep(&mut self, sweep: Sweep, progress: std::ops::Range<f64>) -> bool {
        let report = &mut |done| (self.progress)(progress.start + done * (progress.end - progress.start));
        let guesses = sweep.within(self.model).run(&self.pair, report);
        self.shortlist(guesses, sweep.side);
        self.decide();
        self.verdict.confidence > SURE
    }

    /// Refines the best guesses in rounds, fewer and finer each time, and adds the last to the finalists.
    fn shortlist(&mut self, mut guesses: Vec<(f64, Matrix)>, side: f64) {
        let model = if self.model == Model::Projective { Model::Affine } else { self.model };
        for (count, side) in [(48, 1.5 * side), (16, 3.0 * side)] {
            let refined = self.distinct(guesses, count, side).into_iter();
            let refined = refined.filter_map(|guess| {
                self.pair.align_at(&guess, model, side, Effort { iterations: 6, ..ROUGH })
            });
            guesses = refined.map(|found| (found.evidence, found.matrix)).collect();
        }
        for guess in self.distinct(guesses, 5, 3.0 * side) {
            self.finalists.extend(self.pair.refine(&guess, self.model, 3.0 * side, ROUGH));
        }
    }

    /// The `count` best guesses that differ from each other at a resolution of `side`.
    fn distinct(&self, guesses: Vec<(f64, Matrix)>, count: usize, side: f64) -> Vec<Matrix> {
        let mut kept: Vec<Matrix> = Vec::new();
        for guess in best_first(guesses) {
            let Some(overlap) = self.pair.overlap(&guess) else { continue };
            let pixel = (overlap.area.sqrt() * overlap.pose.scale / side).max(1.0);
            if kept.iter().all(|other| overlap.rect.gap(other, &guess) > 2.5 * pixel) {
                kept.push(guess);
            }
            if kept.len() == count {
                break;
            }
        }
        kept
    }

    /// Judges the best finalist, and holds it against the others.
    fn decide(&mut self) {
        self.finalists.retain(|found| !is_overlay(&self.pair, found));
        let mut ranked = best_first(self.finalists.iter().map(|found| (found.evidence, *found)).collect());
        let Some(best) = ranked.next() else { return };
        let Some(overlap) = self.pair.overlap(&best.matrix) else { return };
        let side = overlap.area.sqrt() / self.pair.fixed.pyramid.levels[best.level].step;
        let mut verdict = judge(&self.pair, &best.matrix, self.model, side);
        let Some(overlap) = self.pair.overlap(&verdict.matrix) else { return };
        let pixel = self.pair.fixed.pyramid.levels[best.level].step * overlap.pose.scale;
        for rival in ranked.filter(|rival| overlap.rect.gap(&rival.matrix, &best.matrix) > 3.0 * pixel) {
            // A repeat of a pattern may overlap less than the best one, yet agree as well where it does.
            let is_repeat = rival.evidence > ENOUGH_EVIDENCE
                && rival.level == best.level
                && verdict.is_accepted()
                && Support::of(&self.pair, &rival.matrix).risk() < 1.2;
            let likeness = (rival.evidence / best.evidence).max(if is_repeat {
                rival.quality / best.quality
            } else {
                0.0
            });
            verdict.test(likeness / CLOSE_RIVAL, Reason::Ambiguous);
        }
        if verdict.evidence > 0.8 * self.verdict.evidence {
            self.verdict = verdict;
        }
    }
}
