//! Finds one frame's motion against the template.
//!
//! Tracking is quick, but has no test of rivals and only rough ones of chance and precision. So it is trusted only to
//! carry on a match that has passed [`register`]'s tests. The first frame, and any that jumps or matches worse than
//! the last, must pass those again. Noise can make a frame fail them, and then it must match evenly all over instead.

use super::cross_correlation::{Weighting, best_shift};
use super::frame::Frame;
use super::lucas_kanade::{Growth, Update};
use super::options::Motions;
use super::refine::{refine_in_change, refine_motion};
use crate::align::{Alignment, Options, Reason, holds_throughout, register};
use crate::geometry::{Matrix, Model, Rect, distance, restrict_to};
use crate::raster::Image;
use crate::resampling::resample_cubic;

/// The correlation peak of unrelated frames is the highest of a few thousand normal values, and so about 4
/// standard deviations high. A match must reach this.
const SIGNIFICANT_PEAK: f64 = 6.0;
/// A frame that matches much worse than the last, and that no search confirms, must have a peak this high.
const PLAIN_PEAK: f64 = 2.0 * SIGNIFICANT_PEAK;
/// Tracking confirms a search if it stays within this many pixels of its answer.
const SAME_MOTION: f64 = 1.0;
/// Frames that are too small or too plain to have a high peak also match if their detail correlates this well.
const SURE_CORRELATION: f64 = 0.9;
/// A frame that correlates this well shows the same structures, so however they err, they err little.
pub const SAME_SCENE: f64 = 0.9;
/// A move of under this many pixels changes each part too little for the parts to be compared.
pub const SLIGHT: f64 = 1.0;
/// A frame that correlates under this share as well as the last may match only in part, so the search checks it.
const USUAL_SHARE: f64 = 0.6;
/// A full search costs as much as a hundred tracked frames, and seldom succeeds on noisy ones. So of the noisy
/// frames that are lost, only one in this many gets a search, until one succeeds.
const SEARCH_EVERY: usize = 32;
/// A frame has jumped if it is further from the last than this many coarse pixels, plus as many times the usual move.
const JUMP: f64 = 3.0;
/// The usual move is a running mean over about this many frames.
const MOVES_REMEMBERED: f64 = 16.0;

/// A frame's motion, and how sure it is.
#[derive(Clone)]
pub struct Match {
    /// Takes a pixel of the template to its place in the frame.
    pub matrix: Matrix,
    pub model: Model,
    /// From 0 to 1, and at least a half if the frame is aligned.
    pub confidence: f64,
    /// The standard error against the template, in pixels.
    pub error: f64,
    /// The same, judged by how far the parts of the frame disagree. It is the larger where the scene changes.
    pub regional_error: f64,
    /// The standard error of the template's own place, which the frame inherits.
    pub template_error: f64,
    /// The frame on the template's pixels. `None` if it looks too unlike the template to be added to it.
    pub aligned: Option<Image>,
    /// How well its detail correlates with the template's.
    pub correlation: f64,
}

impl Match {
    /// The standard error against the first frame, in pixels.
    pub fn total_error(&self) -> f64 {
        self.own_error().hypot(self.template_error)
    }

    /// The larger of the two standard errors against the template, where both are known.
    pub fn own_error(&self) -> f64 {
        if self.regional_error.is_finite() { self.error.max(self.regional_error) } else { self.error }
    }

    /// The motion that [`register`] found, or why it found none.
    pub fn of_search(found: &Alignment) -> Result<Self, Reason> {
        // Parts that move in different ways, as from one section to the next, are still of one scene.
        let refusal = found.reason.filter(|&reason| reason != Reason::Model);
        let (Some(best), Some(model), None) = (&found.best, found.model, refusal) else {
            return Err(refusal.unwrap_or(Reason::Unrelated));
        };
        let error = found.residual.unwrap_or(0.0);
        Ok(Self {
            confidence: found.confidence,
            error,
            regional_error: error,
            correlation: 0.0,
            ..Self::exact(best.matrix, model)
        })
    }

    /// Whether [`register`] bears this motion out, when it starts from it.
    pub fn passes_as_pair(&self, template: &Image, frame: &Image) -> bool {
        let options = Options { model: Some(self.model), start: Some(self.matrix), deformable: false };
        Self::of_search(&register(template, frame, None, &options, &mut |_| {}))
            .is_ok_and(|found| corners_agree(&found.matrix, &self.matrix, template, JUMP.max(found.error)))
    }

    /// A motion that is known for sure.
    pub fn exact(matrix: Matrix, model: Model) -> Self {
        Self {
            matrix,
            model,
            confidence: 1.0,
            error: 0.0,
            regional_error: 0.0,
            template_error: 0.0,
            aligned: None,
            correlation: 1.0,
        }
    }
}

/// What one frame's alignment hands on to the next.
#[derive(Clone, Copy)]
pub struct Tracker {
    pub motions: Motions,
    /// The most general model that a frame has needed. A frame starts from the last one's motion, so it needs that too.
    pub model: Model,
    /// How well the last aligned frame correlated. There is none until a frame has been aligned.
    last_correlation: Option<f64>,
    /// How far a frame usually moves from the last, in fine pixels.
    usual_move: f64,
    /// The noisy frames that were lost since a search last succeeded.
    noisy_losses: usize,
    /// Whether the scene is changing, however slightly.
    pub is_changing: bool,
    /// Whether an outline has grown or shrunk without its detail. A later change of size is more of the same.
    pub has_changing_outline: bool,
}

impl Tracker {
    pub fn new(motions: Motions) -> Self {
        let model = motions.model.unwrap_or(Model::Translation);
        Self {
            motions,
            model,
            last_correlation: None,
            usual_move: 0.0,
            noisy_losses: 0,
            is_changing: false,
            has_changing_outline: false,
        }
    }

    /// The motion of `frame`, which is likely to be near `guess`, or why it has none.
    pub fn find(&mut self, template: &Frame, frame: &Frame, guess: &Matrix) -> Result<Match, Reason> {
        let moved = |found: &Match| {
            distance(found.matrix.apply(template.fine.centre()), guess.apply(template.fine.centre()))
        };
        let mut tracked = self.track(template, frame, guess, Weighting::Contrast);
        let mut is_doubted = false;
        if tracked.as_ref().is_some_and(|found| moved(found) > JUMP * (template.step + self.usual_move)) {
            let evenly = self.track(template, frame, guess, Weighting::Even);
            is_doubted = evenly.is_none();
            tracked = evenly.or(tracked);
        }
        let found = match tracked {
            Some(found)
                if !is_doubted && self.is_usual(&found) && self.is_confirmed(template, frame, &found) =>
            {
                found
            }
            _ => {
                let searched = self.search_afresh(template, frame, guess, tracked.is_some())?;
                // A frame that matches this well near the last needs no other motion. A search may turn a round spot.
                let pixels = JUMP * template.step;
                match tracked.filter(|near| !is_doubted && near.correlation > SAME_SCENE) {
                    Some(near) if corners_agree(&near.matrix, &searched.matrix, &template.fine, pixels) => {
                        near
                    }
                    Some(_) => return Err(Reason::Ambiguous),
                    None => searched,
                }
            }
        };
        if found.aligned.is_some() {
            (self.last_correlation, self.model) = (Some(found.correlation), found.model);
            self.usual_move += (moved(&found) - self.usual_move) / MOVES_REMEMBERED;
        }
        Ok(found)
    }

    /// The motion of a frame that has been seen before. There is no search, and the model stays as it is, so
    /// that all the frames that are aligned again get the same one. A frame that `was_found` stays near its `guess`.
    pub fn find_again(
        &mut self,
        template: &Frame,
        frame: &Frame,
        guess: &Matrix,
        was_found: bool,
    ) -> Option<Match> {
        let fixed = Self { motions: Motions { model: Some(self.model), ..self.motions }, ..*self };
        let is_near = |found: &Match| {
            !was_found || corners_agree(&found.matrix, guess, &template.fine, JUMP * template.step)
        };
        // Noise was not why a clean frame was refused, and one side of an outline matches many a mean.
        let is_same_scene = |found: &Match| was_found || frame.is_noisy() || found.correlation > SAME_SCENE;
        let weighting = if was_found || frame.is_noisy() { Weighting::Contrast } else { Weighting::Even };
        let found = fixed.track(template, frame, guess, weighting).filter(is_near).filter(is_same_scene)?;
        self.last_correlation = Some(found.correlation);
        Some(found)
    }

    /// Whether a frame matches about as well as the last.
    fn is_usual(&self, found: &Match) -> bool {
        found.correlation >= USUAL_SHARE * self.last_correlation.unwrap_or(1.0)
    }

    /// Whether `found` carries on from an earlier match, or else passes the tests of a pair itself.
    fn is_confirmed(&self, template: &Frame, frame: &Frame, found: &Match) -> bool {
        self.last_correlation.is_some() || found.passes_as_pair(&template.fine, &frame.fine)
    }

    /// For a frame that was lost or is in doubt: it may have turned or zoomed too far to be tracked.
    fn search_afresh(
        &mut self,
        template: &Frame,
        frame: &Frame,
        guess: &Matrix,
        was_tracked: bool,
    ) -> Result<Match, Reason> {
        let is_noisy = frame.is_noisy();
        // With no match yet to compare it with, a weak one is what noise gives. Otherwise it must be plain.
        let least = confidence(if self.last_correlation.is_none() { SIGNIFICANT_PEAK } else { PLAIN_PEAK });
        let evenly = (is_noisy && was_tracked).then(|| self.track(template, frame, guess, Weighting::Even));
        if let Some(found) = evenly.flatten().filter(|found| found.confidence >= least) {
            return Ok(found);
        }
        let may_search = !is_noisy || was_tracked || self.noisy_losses.is_multiple_of(SEARCH_EVERY);
        self.noisy_losses += usize::from(is_noisy);
        if !may_search {
            return self.near_last(template, frame, guess).ok_or(Reason::Unrelated);
        }
        let options = Options { model: self.motions.model, ..Options::default() };
        let found = register(&template.fine, &frame.fine, None, &options, &mut |_| {});
        let searched = match Match::of_search(&found) {
            Ok(searched) => searched,
            Err(Reason::Unrelated) => return self.near_last(template, frame, guess).ok_or(Reason::Unrelated),
            Err(reason) => return Err(reason),
        };
        // Smoothed noise along stripes can pass for detail in a search.
        let laid = resample_cubic(
            &frame.coarse,
            template.coarse.size(),
            &searched.matrix.rescaled(template.step.recip()),
        );
        if [Weighting::Contrast, Weighting::Even]
            .iter()
            .all(|&by| best_shift(&template.coarse, &laid, by).is_none())
        {
            return Err(Reason::Ambiguous);
        }
        self.noisy_losses = 0;
        let is_proved = self.is_proved(template, frame, &searched);
        let model = if is_proved { self.model.max(searched.model) } else { self.model };
        // A turn that is too large to be tracked is kept, though the change of size that came with it is not.
        let [simple, turned] = [model, model.max(Model::Rigid)]
            .map(|model| restrict_to(&searched.matrix, model, template.fine.centre()));
        let is_turned =
            !corners_agree(&simple, &turned, &template.fine, JUMP * template.step) && !self.is_changing;
        let (start, model) = if is_turned { (turned, model.max(Model::Rigid)) } else { (simple, model) };
        let refined = Self { model, ..*self }.refine(
            template,
            frame,
            &start.rescaled(template.step.recip()),
            SIGNIFICANT_PEAK,
        );
        let refined = refined.map(|refined| Match { confidence: searched.confidence.max(0.5), ..refined });
        // Tracking assumes that the intensities agree. Where they do not, the search's own answer stands.
        let is_alike = |refined: &Match| {
            let pixels = if is_proved { SAME_MOTION } else { JUMP * template.step };
            self.is_usual(refined)
                || corners_agree(&refined.matrix, &start, &template.fine, pixels.max(searched.error))
        };
        let own = (is_proved && found.reason.is_none()).then(|| Match { model, ..searched.clone() });
        refined.filter(is_alike).or(own).ok_or(Reason::Model)
    }

    /// The match of a frame that has too little detail for a search, if it matches evenly about where the `last` did.
    /// That place is the other frames' evidence: chance would put the peak anywhere.
    fn near_last(&self, template: &Frame, frame: &Frame, last: &Matrix) -> Option<Match> {
        let is_near = |found: &Match| {
            corners_agree(&found.matrix, last, &template.fine, JUMP * (template.step + self.usual_move))
        };
        self.track(template, frame, last, Weighting::Even).filter(is_near)
    }

    /// Whether `found` needs no new change of size or shape, or else fine detail across the frame proves it.
    fn is_proved(&self, template: &Frame, frame: &Frame, found: &Match) -> bool {
        found.model <= self.model.max(Model::Rigid)
            || found.model <= self.motions.most_general()
                && !self.has_changing_outline
                && holds_throughout(&template.fine, &frame.fine, &found.matrix)
    }

    /// Cross-correlation finds the shift from `guess`, and then Gauss-Newton refines the whole motion.
    fn track(&self, template: &Frame, frame: &Frame, guess: &Matrix, weighting: Weighting) -> Option<Match> {
        let guess = guess.rescaled(template.step.recip());
        let laid = resample_cubic(&frame.coarse, template.coarse.size(), &guess);
        let (shift, peak) = best_shift(&template.coarse, &laid, weighting)?;
        let is_sure =
            |found: &Match| weighting == Weighting::Contrast && found.correlation >= SURE_CORRELATION;
        self.refine(template, frame, &Matrix::translation(shift).then(&guess), peak.max(SIGNIFICANT_PEAK))
            .filter(|found| peak >= SIGNIFICANT_PEAK || is_sure(found))
    }

    /// Refines a `start` between the coarse images, whose correlation `peak` has this z-score.
    fn refine(&self, template: &Frame, frame: &Frame, start: &Matrix, peak: f64) -> Option<Match> {
        let up_to = |up_to: Model| {
            let growth = Growth { up_to, is_cautious: self.is_changing || frame.is_noisy() };
            // Broad shapes that change would pass for a turn or a stretch.
            let coarse_growth = if self.is_changing { Growth::NONE } else { growth };
            let (coarse, _) =
                refine_motion(&template.coarse, &frame.coarse, *start, self.model, coarse_growth)?;
            let rough = Match {
                confidence: confidence(peak),
                error: coarse.error * template.step,
                regional_error: coarse.regional_error * template.step,
                correlation: coarse.correlation,
                ..Match::exact(coarse.matrix.rescaled(template.step), coarse.model)
            };
            // The fine image of a blurred scene adds only noise, and then the coarse answer is the better.
            let refine = if self.is_changing { refine_in_change } else { refine_motion };
            let fine = refine(&template.fine, &frame.fine, rough.matrix, rough.model, growth);
            let found = match fine.filter(|(fine, _)| fine.error < rough.error) {
                Some((Update { matrix, model, error, regional_error, .. }, _)) => {
                    Match { matrix, model, error, regional_error, ..rough }
                }
                None => rough,
            };
            // The frame as it lay before the last step has the coarse answer's bias, which would build up in the template.
            Some(Match {
                aligned: Some(resample_cubic(&frame.fine, template.fine.size(), &found.matrix)),
                ..found
            })
        };
        let found = up_to(self.motions.most_general())?;
        if self.is_proved(template, frame, &found) { Some(found) } else { up_to(Model::Rigid) }
    }
}

/// From 0 to 1, and a half for a correlation peak that is just significant.
fn confidence(peak: f64) -> f64 {
    peak / (peak + SIGNIFICANT_PEAK)
}

/// Whether two motions put the corners of `image` within so many `pixels` of each other.
pub fn corners_agree(a: &Matrix, b: &Matrix, image: &Image, pixels: f64) -> bool {
    Rect::of_image(image.size()).lattice(2).all(|corner| distance(a.apply(corner), b.apply(corner)) < pixels)
}
