//! The first frames of a stack had little to be compared with. So each is aligned again, to the mean of the others.

use super::follower::Follower;
use super::frame::Frame;
use super::options::Motions;
use super::scenes::first_scene;
use super::template::Template;
use super::tracker::{Match, Tracker};
use crate::align::Reason;
use crate::geometry::Matrix;
use crate::raster::Image;
use crate::resampling::resample_cubic;

/// The frames are aligned again unless all their standard errors are under this many pixels.
const EXACT: f64 = 0.03;
/// The rounds for frames that were mostly lost. The first starts from a mean that is blurred by their motion.
const ROUNDS_WHEN_LOST: usize = 3;

/// A frame whose outcome is not yet final.
pub struct HeldFrame {
    pub index: usize,
    pub frame: Frame,
    pub found: Result<Match, Reason>,
}

/// If a clean reference has matched no frame, follows the `held` frames again from the first that others do match.
///
/// Gives that frame's place among them, and the new follower.
pub fn start_elsewhere(held: &mut [HeldFrame], motions: Motions) -> Option<(usize, Follower)> {
    /// So many frames in a row must match the new start.
    const RUN: usize = 2;
    let (reference, others) = held.split_first()?;
    // Noisy frames may match only the mean of all.
    if others.iter().any(|held| held.found.is_ok()) || others.iter().all(|held| held.frame.is_noisy()) {
        return None;
    }
    let reference = reference.index;
    let follow = |follower: &mut Follower, held: &HeldFrame| {
        if held.index.abs_diff(reference) == 1 {
            follower.return_to_keyframe();
        }
        follower.follow(&held.frame, true)
    };
    let is_start = |&place: &usize| {
        let mut follower = Follower::new(&held[place].frame, motions);
        held[place + 1..].iter().take(RUN).all(|next| follow(&mut follower, next).is_ok())
    };
    let place = (1..held.len() - 1).find(is_start)?;
    let mut follower = Follower::new(&held[place].frame, motions);
    held[0].found = Err(Reason::Unrelated);
    held[place].found = Ok(follower.first_match());
    held[place + 1..].iter_mut().for_each(|next| next.found = follow(&mut follower, next));
    Some((place, follower))
}

/// Aligns the `held` frames again if that may help, and starts the `follower` afresh from their new mean.
pub fn realign_first_frames(follower: &mut Follower, held: &mut [HeldFrame]) {
    let is_exact = |held: &HeldFrame| held.found.as_ref().is_ok_and(|found| found.error < EXACT);
    // Noise calls for the mean of all, even if the scene changes a little, as living cells do.
    let is_noisy = held.iter().all(|held| held.frame.is_noisy());
    let is_steady = !follower.template.has_changed || is_noisy && follower.template.origin == [0.0; 2];
    // Clean slices are each compared with their neighbours. The mean of a volume is like none of them.
    let is_volume = follower.tracker.motions.are_slices && !is_noisy;
    if !is_steady || is_volume || held.len() <= 2 || held.iter().all(is_exact) {
        return;
    }
    let again = align_leaving_one_out(&mut follower.tracker, held);
    // If the frames do not match one another, the reference stays, and the others are flagged.
    if again.iter().flatten().count() < 2 {
        return;
    }
    let mut template = Template::new(&held[0].frame.fine);
    // Every motion is measured from the reference's, and so has that one's error too.
    template.error = again.iter().flatten().next().map_or(0.0, |reference| reference.error);
    for (held, found) in held.iter_mut().zip(again) {
        if let Some(Match { matrix, aligned: Some(aligned), .. }) = &found {
            template.add(aligned);
            follower.last = *matrix;
        }
        let reason = held.found.as_ref().err().copied().unwrap_or(Reason::Unrelated);
        held.found = found.map(|found| Match { template_error: template.error, ..found }).ok_or(reason);
    }
    (follower.keyframe, follower.template) = (template.clone(), template);
}

/// Each frame's match with the mean of the others. So a frame is never compared with its own noise.
fn align_leaving_one_out(tracker: &mut Tracker, held: &[HeldFrame]) -> Vec<Option<Match>> {
    let canvas = &held[0].frame.fine;
    // Frames that are too noisy to match one another can still match the mean of all, as they lie.
    let is_lost = 2 * held.iter().filter(|held| held.found.is_ok()).count() <= held.len();
    let mut guess = Matrix::IDENTITY;
    let contribution = |held: &HeldFrame| match &held.found {
        Ok(found) => {
            guess = found.matrix;
            found.aligned.clone()
        }
        Err(_) => is_lost.then(|| resample_cubic(&held.frame.fine, canvas.size(), &guess)),
    };
    let mut contributions: Vec<Option<Image>> = held.iter().map(contribution).collect();
    let mut template = Template::new(canvas);
    contributions.iter().flatten().for_each(|image| template.add(image));

    let mut matches: Vec<Option<Match>> = held.iter().map(|held| held.found.clone().ok()).collect();
    for _ in 0..if is_lost { ROUNDS_WHEN_LOST } else { 1 } {
        let mut guess = Matrix::IDENTITY;
        for ((HeldFrame { frame, .. }, contribution), found) in
            held.iter().zip(&mut contributions).zip(&mut matches)
        {
            // A frame that only a search could match looks too unlike the others to be tracked.
            if found.as_ref().is_some_and(|found| found.aligned.is_none()) {
                continue;
            }
            contribution.iter().for_each(|image| template.remove(image));
            guess = found.as_ref().map_or(guess, |found| found.matrix);
            let tracked = tracker.find_again(&template.frame(frame.step), frame, &guess, found.is_some());
            if tracked.is_some() || is_lost {
                *found = tracked;
            }
            *contribution = found.as_ref().map_or(contribution.take(), |found| found.aligned.clone());
            contribution.iter().for_each(|image| template.add(image));
        }
    }
    if is_lost {
        // The mean of all may hold several scenes, and each frame matches its own.
        let members =
            first_scene(&Vec::from_iter(matches.iter().map(|found| found.as_ref()?.aligned.as_ref())));
        matches
            .iter_mut()
            .zip(members)
            .filter(|(_, is_member)| !is_member)
            .for_each(|(found, _)| *found = None);
    }
    matches
}
