//! When a search goes on, and when it may stop.

use super::beam::{Beam, ROUND_COUNT};
use super::by_shades::search_by_shades;
use super::methods::{COARSE, FINE, MEDIUM, Method};
use crate::align::options::Options;
use crate::align::prepare::{Prepared, PreparedPair};
use crate::align::progress::Progress;
use crate::align::propose::Guess;
use crate::align::result::Reason;
use crate::align::verify::{Extent, Verdict, is_significant, risk_of_rival, test_rivals, verify};
use crate::geometry::{Matrix, Model};

/// The verdict on the images as they are or, if that finds nothing, without their clouds, or by their shades.
pub fn search_pair(pair: &PreparedPair, options: &Options, mut progress: Progress) -> Verdict {
    let verdict = Search::new(*pair, options).run(&Method::all(pair, options.model), progress.part(0.0..0.8));
    if verdict.reason() != Some(Reason::Unrelated) {
        return verdict;
    }
    let may_be_rigid = options.start.is_none() && options.model.is_none_or(|model| model == Model::Rigid);
    let by_shades = || may_be_rigid.then(|| search_by_shades(pair))?.filter(|found| found.reason().is_none());
    without_clouds(pair, options, progress.part(0.8..1.0)).or_else(by_shades).unwrap_or(verdict)
}

fn without_clouds(pair: &PreparedPair, options: &Options, progress: Progress) -> Option<Verdict> {
    let [fixed, moving] = [pair.fixed, pair.moving].map(Prepared::without_clouds);
    if fixed.is_none() && moving.is_none() {
        return None;
    }
    let clear =
        PreparedPair::of([fixed.as_ref().unwrap_or(pair.fixed), moving.as_ref().unwrap_or(pair.moving)]);
    let second = Search::new(clear, options).run(&Method::MAIN, progress);
    // A second try gives chance a second try too, so it must pass by a margin.
    second.is_beyond_doubt().then_some(second)
}

/// A search for the motion between two images.
pub struct Search<'a> {
    pair: PreparedPair<'a>,
    options: &'a Options,
    beam: Beam<'a>,
    /// The evidence of the finalist that was last verified, and its verdict before the test of rivals.
    verified: Option<(f64, Verdict)>,
}

impl<'a> Search<'a> {
    pub fn new(pair: PreparedPair<'a>, options: &'a Options) -> Self {
        Self { pair, options, beam: Beam::new(pair, false), verified: None }
    }

    /// A search that leaves out the motions that a fixed pattern would match at.
    pub fn for_moving_layer(pair: PreparedPair<'a>, options: &'a Options) -> Self {
        Self { beam: Beam::new(pair, true), ..Self::new(pair, options) }
    }

    /// Looks near the start if the options have one. Otherwise tries the `methods` in turn, until one is enough.
    pub fn run(mut self, methods: &[Method], mut progress: Progress) -> Verdict {
        if let Some(start) = &self.options.start {
            return self.near(start, progress);
        }
        let mut keypoint_pixels = 0;
        for (index, &method) in methods.iter().enumerate() {
            let proposal = method.propose(&self.pair, self.options.model);
            self.beam.add(&proposal.guesses, proposal.first_round, proposal.model);
            progress.report((index + 1) as f64 / methods.len() as f64);
            if let Method::Keypoints(pixels) = method {
                keypoint_pixels = pixels;
            }
            if proposal.is_exhaustive && self.may_stop(keypoint_pixels) {
                break;
            }
        }
        self.decide()
    }

    /// Whether more searching could not change the verdict, now that keypoints have been tried up to so many `pixels`.
    fn may_stop(&mut self, pixels: usize) -> bool {
        if !self.beam.ranked().next().is_some_and(|best| is_significant(&best)) {
            return false;
        }
        let verdict = self.decide();
        // A partial match may be a repeat or a reflection of one part, which finer keypoints would outdo.
        let needed = match verdict.extent {
            Extent::All | Extent::Most => COARSE,
            Extent::Scattered => MEDIUM,
            Extent::Part => FINE,
        };
        let stands_alone =
            verdict.is_obvious && !self.beam.ranked().skip(1).any(|other| is_significant(&other));
        verdict.is_beyond_doubt() && (pixels >= needed || stands_alone)
    }

    /// Looks only near `start`, which also settles which of several equal matches is meant.
    fn near(mut self, start: &Matrix, mut progress: Progress) -> Verdict {
        /// The farthest from the start that a motion may be, as a share of the overlap's side.
        const FARTHEST: f64 = 0.3;
        /// A start is rough, so it cannot rule out a rival that is up to this many times as far from it as the nearest.
        const AS_NEAR: f64 = 1.5;
        let Some(overlap) = self.pair.overlap(start) else { return Verdict::UNRELATED };
        let offset = |matrix: &Matrix| overlap.rect.mean_distance(matrix, start) / overlap.moving_side();

        // The start itself is refined first, and from the finest round first, so that one which is right stays put.
        for round in (0..ROUND_COUNT).rev() {
            self.beam.add(
                &[Guess { score: 0.0, matrix: *start }],
                round,
                self.options.model.unwrap_or(Model::Projective),
            );
            let verdict = self.decide();
            if verdict.is_beyond_doubt() && verdict.reason().is_none() {
                return verdict;
            }
        }

        for (done, method) in [0.3, 0.6].into_iter().zip(Method::near(&overlap.pose)) {
            progress.report(done);
            let mut proposal = method.propose(&self.pair, self.options.model);
            proposal.guesses.retain(|guess| offset(&guess.matrix) < FARTHEST);
            self.beam.add(&proposal.guesses, proposal.first_round, proposal.model);
        }

        // Of the motions that do about equally well, only those nearest to the start are kept.
        let Some(best) = self.beam.ranked().next() else { return Verdict::UNRELATED };
        let equals = self.beam.finalists.iter().filter(|other| risk_of_rival(other, &best) > 1.0);
        let nearest = equals.map(|other| offset(&other.matrix)).fold(offset(&best.matrix), f64::min);
        self.beam.finalists.retain(|other| offset(&other.matrix) <= AS_NEAR * nearest);
        self.verified = None;
        self.decide()
    }

    /// Verifies the best finalist, unless that has been done, and holds it against the others.
    fn decide(&mut self) -> Verdict {
        let Some(best) = self.beam.ranked().next() else { return Verdict::UNRELATED };
        self.verified.take_if(|(evidence, _)| *evidence != best.support.evidence);
        let (_, verified) = self
            .verified
            .get_or_insert_with(|| (best.support.evidence, verify(&self.pair, best, self.options.model)));
        let mut verdict = verified.clone();
        test_rivals(&mut verdict, &self.pair, &best, self.beam.ranked().skip(1));
        verdict
    }
}
