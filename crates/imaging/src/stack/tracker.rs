//! Finds one frame's motion against the template.

use super::cross_correlation::best_shift;
use super::frame::Frame;
use super::lucas_kanade::Growth;
use super::refine::{refine_in_change, refine_motion};
use crate::align::{Alignment, Options, register};
use crate::geometry::{Matrix, Model, Rect, distance};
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
/// A frame that correlates under this share as well as the last may match only in part, so the search checks it.
const USUAL_SHARE: f64 = 0.6;
/// A full search costs as much as a hundred tracked frames, and seldom succeeds on noisy ones. So of the noisy
/// frames that are lost, only one in this many gets a search, until one succeeds.
const SEARCH_EVERY: usize = 32;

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
        self.error.hypot(self.template_error)
    }

    /// What [`register`] found, if it aligned the frame.
    pub fn of_search(found: &Alignment) -> Option<Self> {
        let (matrix, model) = (found.transform()?.matrix, found.model?);
        let (confidence, error) = (found.confidence, found.residual.unwrap_or(0.0));
        Some(Self { matrix, model, confidence, error, template_error: 0.0, aligned: None, correlation: 0.0 })
    }
}

/// What one frame's alignment hands on to the next.
pub struct Tracker {
    /// The model that was asked for, if any.
    asked: Option<Model>,
    /// The most general model that a frame has needed. A frame starts from the last one's motion, so it needs that too.
    model: Model,
    /// How well the last aligned frame correlated. The first frame correlates with itself by exactly 1.
    last_correlation: f64,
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
            last_correlation: 1.0,
            noisy_losses: 0,
            is_changing: false,
        }
    }

    /// The motion of `frame`, which is likely to be near `guess`. `None` if it does not match.
    pub fn find(&mut self, template: &Frame, frame: &Frame, guess: &Matrix) -> Option<Match> {
        let tracked = self.track(template, frame, guess, self.model);
        let is_usual =
            tracked.as_ref().is_some_and(|found| found.correlation >= USUAL_SHARE * self.last_correlation);
        let found = if is_usual { tracked } else { self.search_afresh(template, frame, tracked) }?;
        if found.aligned.is_some() {
            self.last_correlation = found.correlation;
            self.model = found.model;
        }
        Some(found)
    }

    /// The motion of a frame that has been seen before. There is no search, and the model stays as it is, so
    /// that all the frames that are aligned again get the same one.
    pub fn find_again(&mut self, template: &Frame, frame: &Frame, guess: &Matrix) -> Option<Match> {
        let found = Self { asked: Some(self.model), ..*self }.track(template, frame, guess, self.model)?;
        self.last_correlation = found.correlation;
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
            template_error: 0.0,
            aligned,
            correlation: 1.0,
        }
    }

    /// For a frame that was lost or matched poorly: it may have turned or zoomed too far to be tracked.
    fn search_afresh(&mut self, template: &Frame, frame: &Frame, tracked: Option<Match>) -> Option<Match> {
        let may_search =
            !frame.is_noisy() || tracked.is_none() && self.noisy_losses.is_multiple_of(SEARCH_EVERY);
        self.noisy_losses += usize::from(frame.is_noisy() && tracked.is_none());
        let options = Options { model: self.asked, ..Options::default() };
        let searched = may_search.then(|| register(&template.fine, &frame.fine, None, &options, &mut |_| {}));
        let Some(searched) = searched.as_ref().and_then(Match::of_search) else {
            // With no match yet to compare it with, a weak one is what noise gives. Otherwise it must be plain.
            return tracked
                .filter(|found| self.last_correlation == 1.0 || found.confidence >= confidence(PLAIN_PEAK));
        };
        self.noisy_losses = 0;
        let (matrix, model) = (searched.matrix, self.model.max(searched.model));
        let refined = self.track(template, frame, &matrix, model);
        // Tracking assumes that the intensities agree. Where they do not, the search's own answer stands.
        let is_alike = |found: &Match| {
            found.correlation >= USUAL_SHARE * self.last_correlation
                || corners_agree(&found.matrix, &matrix, &template.fine, SAME_MOTION)
        };
        refined.filter(is_alike).or(Some(Match { model, ..searched }))
    }

    /// Cross-correlation finds the shift from `guess`, and then Gauss-Newton refines the whole motion.
    fn track(&self, template: &Frame, frame: &Frame, guess: &Matrix, model: Model) -> Option<Match> {
        let growth = match self.asked {
            Some(_) => Growth::None,
            None if frame.is_noisy() || self.is_changing => Growth::Cautious,
            None => Growth::Free,
        };
        let guess = guess.rescaled(template.step.recip());
        let (shift, peak) =
            best_shift(&template.coarse, &resample_cubic(&frame.coarse, template.coarse.size(), &guess))?;
        let start = Matrix::translation(shift).then(&guess);
        // Broad shapes that change would pass for a turn or a stretch.
        let coarse_growth = if self.is_changing { Growth::None } else { growth };
        let (coarse, _) = refine_motion(&template.coarse, &frame.coarse, start, model, coarse_growth)?;
        let peak = if coarse.correlation >= SURE_CORRELATION { peak.max(SIGNIFICANT_PEAK) } else { peak };
        if peak < SIGNIFICANT_PEAK {
            return None;
        }
        let (rough, rough_error) = (coarse.matrix.rescaled(template.step), coarse.error * template.step);
        // The fine image of a blurred scene adds only noise, and then the coarse answer is the better.
        let refine = if self.is_changing { refine_in_change } else { refine_motion };
        let fine = refine(&template.fine, &frame.fine, rough, coarse.model, growth);
        let (matrix, model, error, aligned) = match fine.filter(|(fine, _)| fine.error < rough_error) {
            Some((fine, aligned)) => (fine.matrix, fine.model, fine.error, aligned),
            None => {
                (rough, coarse.model, rough_error, resample_cubic(&frame.fine, template.fine.size(), &rough))
            }
        };
        let (confidence, correlation) = (confidence(peak), coarse.correlation);
        Some(Match {
            matrix,
            model,
            confidence,
            error,
            template_error: 0.0,
            aligned: Some(aligned),
            correlation,
        })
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
