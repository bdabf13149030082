//! The first frames of a stack. They had little to be compared with, so they are aligned again, to one another.

use super::frame::resampled;
use super::template::Template;
use super::track::Match;
use super::{Held, Outcome, StackAligner};
use crate::geometry::Matrix;
use crate::raster::Image;

/// The held frames are aligned again unless all their standard errors are under this many pixels.
const EXACT: f64 = 0.03;
/// How often they are aligned again. The first round may start from a mean that is blurred by lost frames.
const ROUNDS: usize = 3;

impl StackAligner {
    /// Ends the start of the stack, and gives the outcomes of its frames.
    pub(super) fn release_first(&mut self) -> Vec<Outcome> {
        let is_exact = |held: &Held| held.found.as_ref().is_some_and(|found| found.error < EXACT);
        // Noise calls for the mean of all, even if the scene changes a little, as living cells do.
        let is_noisy = self.held.iter().all(|held| held.frame.is_noisy());
        let is_steady =
            |template: &Template| !template.has_changed || is_noisy && template.origin == [0.0; 2];
        if self.template.as_ref().is_some_and(is_steady)
            && !self.has_pattern()
            && self.held.len() > 2
            && !self.held.iter().all(is_exact)
        {
            self.align_held_again();
        }
        let held = std::mem::take(&mut self.held);
        // If the reference itself could not be aligned, the nearest frame that could stands in for it.
        let anchor = held
            .iter()
            .filter(|held| held.found.is_some())
            .min_by_key(|held| held.index.abs_diff(self.reference));
        let anchor_index = anchor.map(|held| held.index);
        let inverse = anchor.and_then(|held| held.found.as_ref()?.matrix.inverse());
        let from_reference = *self.from_reference.insert(inverse.unwrap_or(Matrix::IDENTITY));
        let outcome = |Held { index, found, .. }| match Some(index) == anchor_index {
            // A product with the inverse would leave rounding errors, and the reference's pixels must stay exact.
            true => self.outcome(
                index,
                found.map(|found| Match { matrix: Matrix::IDENTITY, error: 0.0, inherited: 0.0, ..found }),
                &Matrix::IDENTITY,
            ),
            false => self.outcome(index, found, &from_reference),
        };
        held.into_iter().map(outcome).collect()
    }

    /// Aligns each held frame to the mean of the others. A frame is never compared with its own noise.
    fn align_held_again(&mut self) {
        let canvas = self.held[0].frame.fine.clone();
        // Frames that are too noisy to match one another can still match the mean of all, as they lie.
        let is_lost = 2 * self.held.iter().filter(|held| held.found.is_some()).count() <= self.held.len();
        let mut guess = Matrix::IDENTITY;
        let lay = |held: &Held| match &held.found {
            Some(found) => {
                guess = found.matrix;
                found.aligned.clone()
            }
            None => is_lost.then(|| resampled(&held.frame.fine, &guess, &canvas)),
        };
        let mut laid: Vec<Option<Image>> = self.held.iter().map(lay).collect();
        let mut template = Template::new(&canvas);
        laid.iter().flatten().for_each(|image| template.add(image, 1.0));
        let mut again: Vec<Option<Match>> = self.held.iter().map(|held| held.found.clone()).collect();
        for _ in 0..if is_lost { ROUNDS } else { 1 } {
            let mut guess = Matrix::IDENTITY;
            for ((held, laid), found) in self.held.iter().zip(&mut laid).zip(&mut again) {
                if found.as_ref().is_some_and(|found| found.aligned.is_none()) {
                    continue;
                }
                laid.iter().for_each(|image| template.add(image, -1.0));
                guess = found.as_ref().map_or(guess, |found| found.matrix);
                let tracked = self.tracker.find_again(&template.frame(self.steps[1]), &held.frame, &guess);
                if tracked.is_some() || is_lost {
                    *found = tracked;
                }
                *laid = found.as_ref().map_or(laid.take(), |found| found.aligned.clone());
                laid.iter().for_each(|image| template.add(image, 1.0));
            }
        }
        // If the frames do not match one another, the reference stays, and the others are flagged.
        if again.iter().flatten().count() < 2 {
            return;
        }
        let mut template = Template::new(&canvas);
        // Every motion is measured from the reference's, and so has that one's error too.
        template.error = again.iter().flatten().next().map_or(0.0, |reference| reference.error);
        for (held, found) in self.held.iter_mut().zip(again) {
            if let Some(Match { matrix, aligned: Some(aligned), .. }) = &found {
                template.add(aligned, 1.0);
                self.guess = *matrix;
            }
            held.found = found.map(|found| Match { inherited: template.error, ..found });
        }
        (self.home, self.template) = (Some(template.clone()), Some(template));
    }
}
