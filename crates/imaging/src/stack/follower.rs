//! Follows a movie frame by frame, and keeps the template up to date.
//!
//! A template that forgets old frames drifts, because each new frame's error moves it a little. So a *keyframe* keeps
//! the template as it was at the start, and frames are re-anchored to that for as long as they resemble it.

use super::frame::Frame;
use super::lucas_kanade::{Growth, gains_throughout, measure};
use super::options::Motions;
use super::outline::{OutlineMatch, match_by_outline};
use super::refine::refine_in_change;
use super::template::Template;
use super::tracker::{Match, SAME_SCENE, SLIGHT, Tracker};
use crate::align::{CLOSE_RIVAL, Reason, holds_throughout};
use crate::geometry::{Matrix, Rect};
use crate::raster::Image;
use crate::resampling::resample_cubic;

/// While frames cannot be re-anchored, only one in this many is tried, since a try costs as much as tracking.
const REANCHOR_EVERY: usize = 4;
/// The template's canvas follows a view that has moved by this share of its size, before too little overlaps.
const PAN_FROM: f64 = 0.3;

pub struct Follower {
    pub tracker: Tracker,
    pub template: Template,
    /// The template as it was near the reference. The stack's other side starts from it too.
    pub keyframe: Template,
    /// The last aligned frame's motion from the first frame, which is the guess for the next.
    pub last: Matrix,
    /// How many frames in a row have not been re-anchored, though the template had changed.
    unanchored: usize,
}

impl Follower {
    /// Starts with the `first` frame as the template.
    pub fn new(first: &Frame, motions: Motions) -> Self {
        let mut template = Template::new(&first.fine);
        template.update(&first.fine);
        Self {
            tracker: Tracker::new(motions),
            keyframe: template.clone(),
            template,
            last: Matrix::IDENTITY,
            unanchored: 0,
        }
    }

    /// The match of the frame that it has just started with.
    pub fn first_match(&self) -> Match {
        Match {
            aligned: Some(self.template.image().clone()),
            ..Match::exact(Matrix::IDENTITY, self.tracker.model)
        }
    }

    /// Prepares for a frame beside the reference.
    pub fn return_to_keyframe(&mut self) {
        self.last = Matrix::IDENTITY;
        if self.template.has_changed {
            self.template = self.keyframe.clone();
            self.template.has_changed = true;
        }
    }

    /// Aligns a frame to the template, and adds it to that. The match is from the first frame's pixels.
    ///
    /// In the first batch, the keyframe takes in the frame too, until the scene changes.
    pub fn follow(&mut self, frame: &Frame, is_first_batch: bool) -> Result<Match, Reason> {
        let origin = self.template.origin;
        self.tracker.is_changing = self.template.is_changing();
        let guess = Matrix::translation(origin).then(&self.last);
        let (found, is_reanchored) = self.find(frame, &guess)?;

        let matrix = Matrix::translation(origin.map(|at| -at)).then(&found.matrix);
        if let Some(aligned) = &found.aligned {
            self.last = matrix;
            self.template.update(aligned);
            match is_reanchored {
                true => self.template.reset_drift(found.total_error()),
                false => self.template.add_drift(found.own_error()),
            }
            if is_first_batch && !self.template.has_changed {
                self.keyframe = self.template.clone();
            }
            let (centre, seen) = (
                aligned.centre(),
                found.matrix.inverse().ok_or(Reason::Unrelated)?.apply(frame.fine.centre()),
            );
            let away = [seen[0] - centre[0], seen[1] - centre[1]];
            if aligned.size() == frame.fine.size()
                && (0..2).any(|axis| away[axis].abs() > PAN_FROM * 2.0 * centre[axis])
            {
                self.template.pan(away);
            }
        }
        Ok(Match { matrix, ..found })
    }

    /// A frame's match with the template, and whether that was measured against the keyframe.
    fn find(&mut self, frame: &Frame, last: &Matrix) -> Result<(Match, bool), Reason> {
        let template = self.template.frame(frame.step);
        let tracked = self.tracker.find(&template, frame, last);
        let template_error = self.template.error;
        if let Some(OutlineMatch { found, has_changed }) =
            match_by_outline(&self.tracker, &template, frame, tracked.as_ref().ok(), last)
        {
            if has_changed {
                self.tracker.has_changing_outline = true;
                // A mean of outlines of several sizes is like none of them.
                self.template.forget();
            }
            return Ok((Match { template_error, ..found }, false));
        }
        let tracked = Match { template_error, ..tracked? };
        match self.try_to_reanchor(frame, &tracked).filter(|_| !self.tracker.motions.are_slices) {
            Some(reanchored) => Ok((reanchored, true)),
            None => Ok((self.unless_unproved(tracked, frame, last)?, false)),
        }
    }

    /// `tracked`, or else the `last` frame's motion, if the scene has changed too much to prove the difference.
    ///
    /// From one section to the next, each structure shifts its own way. Their mean is never exactly zero, and would
    /// add up along the stack to a drift that is not there.
    fn unless_unproved(&self, tracked: Match, frame: &Frame, last: &Matrix) -> Result<Match, Reason> {
        /// With nine parts to judge by, chance exceeds this many standard errors about once in a hundred frames.
        const STANDARD_ERRORS: f64 = 3.0;
        let (template, are_slices) = (self.template.image(), self.tracker.motions.are_slices);
        let has_changed = self.template.has_changed || are_slices || !frame.is_noisy();
        let moved = Rect::of_image(template.size()).mean_distance(&tracked.matrix, last);
        let is_slight = moved < SLIGHT && !(are_slices && self.template.has_changed);
        let is_same_scene = tracked.correlation > SAME_SCENE && (is_slight || !are_slices);
        let Some(aligned) = tracked.aligned.as_ref().filter(|_| has_changed && !is_same_scene) else {
            return Ok(tracked);
        };
        let unmoved = resample_cubic(&frame.fine, template.size(), last);
        let is_proved = moved > STANDARD_ERRORS * tracked.own_error()
            && (is_slight || self.is_true_move(&tracked, frame, [&unmoved, aligned])?);
        Ok(if is_proved { tracked } else { Match { matrix: *last, aligned: Some(unmoved), ..tracked } })
    }

    /// Whether `frame` has moved, given how it lies on the template if it has not, and if it has as `tracked`.
    ///
    /// An outline that leans or shrinks, as it does through a volume, fits a shift too.
    fn is_true_move(
        &self,
        tracked: &Match,
        frame: &Frame,
        [unmoved, moved]: [&Image; 2],
    ) -> Result<bool, Reason> {
        /// A frame that correlates under this share as well where it lies does not match there at all.
        const NO_MATCH: f64 = 0.25;
        let template = self.template.image();
        let correlation = |image| measure(template, image).map_or(0.0, |measured| measured.correlation);
        let share = correlation(unmoved) / correlation(moved);
        let are_slices = self.tracker.motions.are_slices && self.template.has_changed;
        match gains_throughout(template, unmoved, moved) {
            // A slight gain may be that of fibres that all lean one way, and their fine detail does not hold.
            true if are_slices && share > CLOSE_RIVAL => {
                Ok(holds_throughout(template, &frame.fine, &tracked.matrix))
            }
            true => Ok(true),
            false if share > NO_MATCH => Ok(false),
            false if are_slices && !tracked.passes_as_pair(template, &frame.fine) => Err(Reason::Ambiguous),
            false => Ok(true),
        }
    }

    /// Re-anchors a frame if the template may have drifted, and it is this frame's turn.
    fn try_to_reanchor(&mut self, frame: &Frame, tracked: &Match) -> Option<Match> {
        if !self.template.has_changed || tracked.aligned.is_none() {
            return None;
        }
        let reanchored =
            self.unanchored.is_multiple_of(REANCHOR_EVERY).then(|| self.reanchor(frame, tracked)).flatten();
        self.unanchored = if reanchored.is_some() { 0 } else { self.unanchored + 1 };
        reanchored
    }

    /// The `tracked` match with the template, measured again against the keyframe, if that is the more exact.
    fn reanchor(&self, frame: &Frame, tracked: &Match) -> Option<Match> {
        /// Where less of the first scene is left than gives this correlation, chance could pass for it.
        const RECOGNIZABLE: f64 = 0.3;
        let Self { template, keyframe, .. } = self;
        let start = Matrix::translation(template.origin.map(|at| -at)).then(&tracked.matrix);
        let (direct, _) =
            refine_in_change(keyframe.image(), &frame.fine, start, tracked.model, Growth::NONE)?;
        let is_better = direct.error.hypot(keyframe.error) < tracked.error.hypot(tracked.template_error);
        // An outline that has changed since the keyframe draws the fit to one of its sides.
        let is_true_move = || {
            let lay = |matrix| resample_cubic(&frame.fine, keyframe.image().size(), matrix);
            Rect::of_image(keyframe.image().size()).mean_distance(&start, &direct.matrix) < SLIGHT
                || gains_throughout(keyframe.image(), &lay(&start), &lay(&direct.matrix))
        };
        (is_better && direct.correlation > RECOGNIZABLE && is_true_move()).then(|| {
            let matrix = Matrix::translation(template.origin).then(&direct.matrix);
            let aligned = Some(resample_cubic(&frame.fine, template.image().size(), &matrix));
            Match {
                matrix,
                error: direct.error,
                regional_error: direct.regional_error,
                template_error: keyframe.error,
                aligned,
                ..*tracked
            }
        })
    }
}
