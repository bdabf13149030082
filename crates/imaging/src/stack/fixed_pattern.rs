//! Checks that the frames are not held in place by a pattern that is fixed to the sensor.
//!
//! Tracking cannot tell such a pattern from the scene, and [`register`] can. That is slower, so it only checks
//! a frame now and then. Once it has found a pattern, it aligns every frame.

use super::frame::Frame;
use super::lucas_kanade::measure;
use super::options::Motions;
use super::tracker::{Match, corners_agree};
use crate::align::{Alignment, Options, Reason, UNMOVED, has_moving_layer, register, share_detail};
use crate::geometry::{Matrix, Model};
use crate::raster::{Image, or_zero, sum_terms};
use multiversion::multiversion;

/// What is known of the sensor's pattern.
pub struct PatternCheck {
    /// The first frame, which the others are compared with.
    first: Image,
    motions: Motions,
    /// How many frames have looked as if they had a pattern.
    suspicions: usize,
    /// Whether a pattern has misled the tracking.
    pub is_found: bool,
}

impl PatternCheck {
    pub fn new(first: &Frame, motions: Motions) -> Self {
        Self { first: first.sharpest().clone(), motions, suspicions: 0, is_found: false }
    }

    /// How much `frame` differs from the first as it lies. Of several, the one that differs most has moved furthest.
    pub fn difference(&self, frame: &Frame) -> f32 {
        total_change(self.first.data(), frame.sharpest().data())
    }

    /// Looks for a pattern, in a frame to which tracking gave the motion `tracked` from the first.
    pub fn check(&mut self, frame: &Frame, tracked: &Matrix) {
        let images = [&self.first, frame.sharpest()];
        if self.is_found || images[0].size() != images[1].size() {
            return;
        }
        let is_suspect = match corners_agree(tracked, &Matrix::IDENTITY, &self.first, UNMOVED) {
            // Frames that share a pattern correlate where they lie. Distant slices of a volume need not.
            true => measure(images[0], images[1]).is_some() && has_moving_layer(images),
            false => share_detail(images),
        };
        self.suspicions += usize::from(is_suspect);
        // A smooth scene that moves little looks suspect all along, so it is searched ever more seldom.
        if is_suspect && self.suspicions.is_power_of_two() {
            /// A pattern that pulls by less than this many pixels is left, as tracking is the better in noise.
            const HARMLESS: f64 = 1.0;
            let found = self.search(frame);
            self.is_found = match found.transform() {
                Some(found) => !corners_agree(&found.matrix, tracked, &self.first, HARMLESS),
                None => found.reason == Some(Reason::Ambiguous) && found.candidates.len() > 1,
            };
        }
    }

    /// The motion of the scene behind the pattern. No motion is not believed, as a faint scene would give that too.
    pub fn align(&self, frame: &Frame) -> Result<Match, Reason> {
        let found = self.search(frame);
        let has_moved =
            |found: &Match| !corners_agree(&found.matrix, &Matrix::IDENTITY, &self.first, UNMOVED);
        Match::of_search(&found)
            .ok()
            .filter(|one| found.reason.is_none() && has_moved(one))
            .ok_or(Reason::Ambiguous)
    }

    fn search(&self, frame: &Frame) -> Alignment {
        let within = |model| {
            register(
                &self.first,
                frame.sharpest(),
                None,
                &Options { model, ..Options::default() },
                &mut |_| {},
            )
        };
        let found = within(self.motions.model);
        let is_allowed = found.model <= Some(self.motions.most_general());
        if is_allowed { found } else { within(Some(Model::Rigid)) }
    }
}

#[multiversion(targets = "simd")]
fn total_change(first: &[f32], later: &[f32]) -> f32 {
    let length = first.len().min(later.len());
    let [total] =
        sum_terms([&first[..length], &later[..length]], |[first, later]| [or_zero((first - later).abs())]);
    total as f32
}
