//! Finds one frame's motion against the mean of others.

use super::frame::{Frame, resampled, rescaled};
use super::refine::{descend, descend_in_change};
use super::shift::best_shift;
use super::step::Growth;
use super::template::Template;
use crate::align::{self, Alignment, Options};
use crate::geometry::distance;
use crate::geometry::{Matrix, Model};
use crate::raster::Image;

/// The correlation peak of unrelated frames is the highest of a few thousand normal values, and so about 4
/// standard deviations high. A match must reach this.
const BEYOND_CHANCE: f64 = 6.0;
/// Frames that are too small or too plain to have a high peak also match if their detail correlates this well.
const ALIKE: f64 = 0.9;
/// A frame that correlates under this share as well as the last may match only in part, so the search checks it.
const USUAL_SHARE: f64 = 0.6;
/// A full search costs as much as a hundred tracked frames, and seldom succeeds on noisy ones. So of the noisy
/// frames that are lost, only one in this many gets a search, until one succeeds.
const SEARCH_EVERY: usize = 32;

/// A frame's motion, and how sure it is.
#[derive(Clone)]
pub struct Match {
    /// Takes a pixel of the mean to its place in the frame.
    pub matrix: Matrix,
    pub model: Model,
    /// From 0 to 1, and at least a half if the frame is aligned.
    pub confidence: f64,
    /// The standard error against the mean, in pixels.
    pub error: f64,
    /// The standard error of the mean's own place, which the frame inherits.
    pub inherited: f64,
    /// The frame on the mean's pixels. `None` if it looks too unlike the mean to be added to it.
    pub aligned: Option<Image>,
    /// How well its detail correlates with the mean's.
    pub correlation: f64,
}

impl Match {
    /// What [`align::register`] found, if it aligned the frame.
    pub fn of_search(found: &Alignment) -> Option<Self> {
        let (matrix, model) = (found.transform()?.matrix, found.model?);
        let (confidence, error) = (found.confidence, found.residual.unwrap_or(0.0));
        Some(Self { matrix, model, confidence, error, inherited: 0.0, aligned: None, correlation: 0.0 })
    }
}

/// What one frame's alignment hands on to the next.
pub struct Tracker {
    /// The model that was asked for, if any.
    pub asked: Option<Model>,
    /// The freest model that a frame has needed. A frame starts from the last one's motion, so it needs that too.
    model: Model,
    /// How well the last aligned frame correlated.
    usual: f64,
    /// The noisy frames that were lost since a search last succeeded.
    noisy_losses: usize,
    /// Whether the scene is changing, however slightly.
    pub is_changing: bool,
}

impl Tracker {
    pub fn new(asked: Option<Model>) -> Self {
        Self {
            asked,
            model: asked.unwrap_or(Model::Translation),
            usual: 1.0,
            noisy_losses: 0,
            is_changing: false,
        }
    }

    /// The motion of `frame`, which is likely to be near `guess`. `None` if it does not match.
    pub fn find(&mut self, mean: &Frame, frame: &Frame, guess: &Matrix) -> Option<Match> {
        let tracked = self.track(mean, frame, guess, self.model);
        let is_usual = tracked.as_ref().is_some_and(|found| found.correlation >= USUAL_SHARE * self.usual);
        let found = if is_usual { tracked } else { self.second_opinion(mean, frame, tracked) }?;
        if found.aligned.is_some() {
            self.usual = found.correlation;
            self.model = found.model;
        }
        Some(found)
    }

    /// The motion of a frame that has been seen before. There is no search, and the model stays as it is, so
    /// that all the frames that are aligned again get the same one.
    pub fn find_again(&mut self, mean: &Frame, frame: &Frame, guess: &Matrix) -> Option<Match> {
        let found = Self { asked: Some(self.model), ..*self }.track(mean, frame, guess, self.model)?;
        self.usual = found.correlation;
        Some(found)
    }

    /// The match of the first frame with itself.
    pub fn unmoved(&self, frame: &Frame) -> Match {
        let (matrix, aligned) = (Matrix::IDENTITY, Some(frame.fine.clone()));
        Match {
            matrix,
            model: self.model,
            confidence: 1.0,
            error: 0.0,
            inherited: 0.0,
            aligned,
            correlation: 1.0,
        }
    }

    /// For a frame that was lost or matched poorly: it may have turned or zoomed too far to be tracked.
    fn second_opinion(&mut self, mean: &Frame, frame: &Frame, tracked: Option<Match>) -> Option<Match> {
        let may_search =
            !frame.is_noisy() || tracked.is_none() && self.noisy_losses.is_multiple_of(SEARCH_EVERY);
        self.noisy_losses += usize::from(frame.is_noisy() && tracked.is_none());
        let options = Options { model: self.asked, ..Options::default() };
        let searched =
            may_search.then(|| align::register(&mean.fine, &frame.fine, None, &options, &mut |_| {}));
        let Some(searched) = searched.as_ref().and_then(Match::of_search) else {
            // With no match yet to compare it with, a weak one is what noise gives. Otherwise it must be plain.
            return tracked
                .filter(|found| self.usual == 1.0 || found.confidence >= confidence(2.0 * BEYOND_CHANCE));
        };
        self.noisy_losses = 0;
        let (matrix, model) = (searched.matrix, freer(self.model, searched.model));
        let polished = self.track(mean, frame, &matrix, model);
        // Tracking assumes that the shades agree. Where they do not, the search's own answer stands.
        let is_alike = |found: &Match| {
            found.correlation >= USUAL_SHARE * self.usual || agree(&found.matrix, &matrix, &mean.fine, 1.0)
        };
        polished.filter(is_alike).or(Some(Match { model, ..searched }))
    }

    /// Cross-correlation finds the shift from `guess`, and then Gauss-Newton refines the whole motion.
    fn track(&self, mean: &Frame, frame: &Frame, guess: &Matrix, model: Model) -> Option<Match> {
        let growth = match self.asked {
            Some(_) => Growth::None,
            None if frame.is_noisy() || self.is_changing => Growth::Cautious,
            None => Growth::Free,
        };
        let guess = rescaled(guess, mean.step.recip());
        let (shift, peak) = best_shift(&mean.coarse, &resampled(&frame.coarse, &guess, &mean.coarse))?;
        let start = Matrix::translation(shift).then(&guess);
        // Broad shapes that change would pass for a turn or a stretch.
        let coarse_growth = if self.is_changing { Growth::None } else { growth };
        let (coarse, _) = descend(&mean.coarse, &frame.coarse, start, model, coarse_growth)?;
        let evidence = if coarse.correlation >= ALIKE { peak.max(BEYOND_CHANCE) } else { peak };
        if evidence < BEYOND_CHANCE {
            return None;
        }
        let (rough, rough_error) = (rescaled(&coarse.matrix, mean.step), coarse.error * mean.step);
        // The fine image of a blurred scene adds only noise, and then the coarse answer is the better.
        let refine = if self.is_changing { descend_in_change } else { descend };
        let fine = refine(&mean.fine, &frame.fine, rough, coarse.model, growth);
        let (matrix, model, error, aligned) = match fine.filter(|(fine, _)| fine.error < rough_error) {
            Some((fine, aligned)) => (fine.matrix, fine.model, fine.error, aligned),
            None => (rough, coarse.model, rough_error, resampled(&frame.fine, &rough, &mean.fine)),
        };
        let (confidence, correlation) = (confidence(evidence), coarse.correlation);
        Some(Match { matrix, model, confidence, error, inherited: 0.0, aligned: Some(aligned), correlation })
    }
}

/// `found`, which is the match of `frame` with `template`, measured again against `home` if that is the more exact.
pub fn tie(frame: &Frame, found: &Match, template: &Template, home: &Template) -> Option<Match> {
    /// Where less of the first scene is left than gives this correlation, chance could pass for it.
    const RECOGNIZABLE: f64 = 0.3;
    let start = Matrix::translation(template.origin.map(|at| -at)).then(&found.matrix);
    let (direct, _) = descend_in_change(home.image(), &frame.fine, start, found.model, Growth::None)?;
    let is_better = direct.error.hypot(home.error) < found.error.hypot(found.inherited);
    (is_better && direct.correlation > RECOGNIZABLE).then(|| {
        let matrix = Matrix::translation(template.origin).then(&direct.matrix);
        let aligned = Some(resampled(&frame.fine, &matrix, template.image()));
        Match { matrix, error: direct.error, inherited: home.error, aligned, ..*found }
    })
}

fn confidence(evidence: f64) -> f64 {
    evidence / (evidence + BEYOND_CHANCE)
}

fn freer(a: Model, b: Model) -> Model {
    if a.names().len() >= b.names().len() { a } else { b }
}

/// Whether two motions put the corners of `image` within so many `pixels` of each other.
pub fn agree(a: &Matrix, b: &Matrix, image: &Image, pixels: f64) -> bool {
    let [right, bottom] = image.centre().map(|half| 2.0 * half);
    let corners = [[0.0, 0.0], [right, 0.0], [0.0, bottom], [right, bottom]];
    corners.into_iter().all(|corner| distance(a.apply(corner), b.apply(corner)) < pixels)
}
