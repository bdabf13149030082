//! Follows a movie frame by frame, and keeps the template up to date.
//!
//! A template that forgets old frames drifts, because each new frame's error moves it a little. So a *keyframe* keeps
//! the template as it was at the start, and frames are re-anchored to that for as long as they resemble it.

use super::frame::Frame;
use super::lucas_kanade::Growth;
use super::refine::refine_in_change;
use super::template::Template;
use super::tracker::{Match, Tracker};
use crate::geometry::{Matrix, Model};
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
    pub fn new(first: &Frame, model: Option<Model>) -> Self {
        let mut template = Template::new(&first.fine);
        template.update(&first.fine);
        Self {
            tracker: Tracker::new(model),
            keyframe: template.clone(),
            template,
            last: Matrix::IDENTITY,
            unanchored: 0,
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
    pub fn follow(&mut self, frame: &Frame, is_first_batch: bool) -> Option<Match> {
        let origin = self.template.origin;
        self.tracker.is_changing = self.template.is_changing();
        let guess = Matrix::translation(origin).then(&self.last);
        let tracked = self.tracker.find(&self.template.frame(frame.step), frame, &guess)?;
        let tracked = Match { template_error: self.template.error, ..tracked };
        let reanchored = self.try_to_reanchor(frame, &tracked);
        let is_reanchored = reanchored.is_some();
        let found = reanchored.unwrap_or(tracked);

        let matrix = Matrix::translation(origin.map(|at| -at)).then(&found.matrix);
        if let Some(aligned) = &found.aligned {
            self.last = matrix;
            self.template.update(aligned);
            match is_reanchored {
                true => self.template.reset_drift(found.total_error()),
                false => self.template.add_drift(found.error),
            }
            if is_first_batch && !self.template.has_changed {
                self.keyframe = self.template.clone();
            }
            let (centre, seen) = (aligned.centre(), found.matrix.inverse()?.apply(frame.fine.centre()));
            let away = [seen[0] - centre[0], seen[1] - centre[1]];
            if aligned.size() == frame.fine.size()
                && (0..2).any(|axis| away[axis].abs() > PAN_FROM * 2.0 * centre[axis])
            {
                self.template.pan(away);
            }
        }
        Some(Match { matrix, ..found })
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
            refine_in_change(keyframe.image(), &frame.fine, start, tracked.model, Growth::None)?;
        let is_better = direct.error.hypot(keyframe.error) < tracked.total_error();
        (is_better && direct.correlation > RECOGNIZABLE).then(|| {
            let matrix = Matrix::translation(template.origin).then(&direct.matrix);
            let aligned = Some(resample_cubic(&frame.fine, template.image().size(), &matrix));
            Match { matrix, error: direct.error, template_error: keyframe.error, aligned, ..*tracked }
        })
    }
}
