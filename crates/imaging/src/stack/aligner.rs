//! The order in which frames are aligned, and when their outcomes are final.

use super::bending::{Bender, is_one_scene};
use super::first_frames::{HeldFrame, realign_first_frames, start_elsewhere};
use super::fixed_pattern::PatternCheck;
use super::follower::Follower;
use super::frame::{Frame, Steps};
use super::options::Motions;
use super::tracker::Match;
use crate::align::{Alignment, Reason};
use crate::geometry::{Bend, Matrix, Model, Transform};
use crate::raster::Raster;
use descent_lab_settings::{Error, Result};

/// The most frames in a stack, which is also the most pages in a TIFF that is read.
pub const MOST_FRAMES: usize = 1 << 16;
/// The frames that are held at the start. Their mean has a fifth of the noise of one.
const FIRST_BATCH: usize = 24;
/// Later frames are held this many at a time, until one of them has been checked for a fixed pattern.
const LATER_BATCH: usize = 8;
/// A batch ends early once its frames have this many pixels, which bounds memory.
const MOST_HELD_PIXELS: usize = 1 << 23;

/// A frame's index, with its motion from the reference. The residual is the motion's standard error.
pub type Outcome = (usize, Alignment);

/// Shrinks and smooths frames for a [`StackAligner`]. That needs no other frame, so any thread may do it, and ahead of time.
#[derive(Clone, Copy)]
pub struct Preparer(Steps);

/// What a [`Preparer`] makes of a frame.
pub struct Prepared(Frame, Steps);

impl Preparer {
    /// `None` if the frame is blank.
    pub fn prepare(self, source: &dyn Raster) -> Option<Prepared> {
        Some(Prepared(Frame::new(source, self.0)?, self.0))
    }
}

/// Aligns a stack that it is given one frame at a time: ask [`Self::wanted`] which, and [`Self::push`] it.
pub struct StackAligner {
    /// The frames still to come, with the next one last: the reference, then each side of it, going outwards.
    waiting: Vec<usize>,
    reference: usize,
    motions: Motions,
    /// It starts with the first frame that is not blank.
    movie: Option<Movie>,
}

impl StackAligner {
    /// Prepares for `count` frames, of which frame `reference` stays fixed. With no `model`, the simplest that fits
    /// is used. Fails if there are none or over [`MOST_FRAMES`], or if there is no such frame.
    pub fn new(count: usize, reference: usize, model: Option<Model>) -> Result<Self> {
        Self::with_motions(count, reference, Motions { model, ..Motions::default() })
    }

    /// The same, for frames that may also bend, or are the slices of a volume.
    pub fn with_motions(count: usize, reference: usize, motions: Motions) -> Result<Self> {
        if !(1..=MOST_FRAMES).contains(&count) {
            let allowed = format!("from 1 to the limit of {MOST_FRAMES} frames");
            return Err(Error::invalid("frames", format!("{count} frames"), allowed));
        }
        if reference >= count {
            return Err(Error::invalid("options.reference", reference, format!("from 0 to {}", count - 1)));
        }
        let (later, earlier): (Vec<_>, Vec<_>) =
            ((reference + 1..count).rev().collect(), (0..reference).collect());
        let sides = if later.len() >= earlier.len() { [earlier, later] } else { [later, earlier] };
        let waiting = sides.into_iter().flatten().chain([reference]).collect();
        Ok(Self { waiting, reference, motions, movie: None })
    }

    /// The index of the frame to push next, until all have been.
    pub fn wanted(&self) -> Option<usize> {
        self.waiting.last().copied()
    }

    /// The indices of all the frames that are still wanted, in order.
    pub fn all_wanted(&self) -> Vec<usize> {
        self.waiting.iter().rev().copied().collect()
    }

    /// What prepares frames for [`Self::push_prepared`]. There is none until a frame that is not blank has been pushed.
    pub fn preparer(&self) -> Option<Preparer> {
        self.movie.as_ref().map(|movie| Preparer(movie.steps))
    }

    /// Takes the wanted frame, or `None` if it could not be read. Gives the outcomes that have become final.
    pub fn push(&mut self, source: Option<&dyn Raster>) -> Vec<Outcome> {
        let prepare = |source: &dyn Raster| {
            self.preparer().unwrap_or_else(|| Preparer(Steps::for_layout(source.layout()))).prepare(source)
        };
        self.push_prepared(source.and_then(prepare))
    }

    /// [`Self::push`] for a frame that has been prepared.
    pub fn push_prepared(&mut self, frame: Option<Prepared>) -> Vec<Outcome> {
        let Some(index) = self.waiting.pop() else { return Vec::new() };
        if let Some(movie) = self.movie.as_mut().filter(|_| index.abs_diff(self.reference) == 1) {
            movie.follower.return_to_keyframe();
        }
        let is_held = frame.map(|frame| self.hold(index, frame)).is_some();
        let mut outcomes = if is_held { Vec::new() } else { vec![(index, Alignment::BLANK)] };
        if let Some(movie) =
            self.movie.as_mut().filter(|movie| movie.is_batch_full() || self.waiting.is_empty())
        {
            outcomes.extend(movie.release(self.reference));
        }
        outcomes
    }

    /// Aligns a frame, and holds it until its outcome is final.
    fn hold(&mut self, index: usize, Prepared(frame, steps): Prepared) {
        match &mut self.movie {
            Some(movie) => movie.add(index, frame),
            None => self.movie = Some(Movie::new(index, frame, steps, self.motions)),
        }
    }
}

/// All that is known once there is a first frame. Motions are from its fine pixels, until they are released.
struct Movie {
    steps: Steps,
    follower: Follower,
    pattern: PatternCheck,
    held: Vec<HeldFrame>,
    /// Takes the reference to the first frame's pixels as the template has them. It is known after the first batch.
    from_reference: Option<Matrix>,
    is_deformable: bool,
    /// It starts with the first batch, if frames may bend.
    bender: Option<Bender>,
}

impl Movie {
    fn new(index: usize, frame: Frame, steps: Steps, motions: Motions) -> Self {
        let (follower, pattern) = (Follower::new(&frame, motions), PatternCheck::new(&frame, motions));
        let held = vec![HeldFrame { index, frame, found: Ok(follower.first_match()) }];
        Self {
            steps,
            follower,
            pattern,
            held,
            from_reference: None,
            is_deformable: motions.deformable,
            bender: None,
        }
    }

    fn is_first_batch(&self) -> bool {
        self.from_reference.is_none()
    }

    fn add(&mut self, index: usize, frame: Frame) {
        let found = match self.pattern.is_found {
            true => self.pattern.align(&frame),
            false => self.follower.follow(&frame, self.is_first_batch()),
        };
        self.held.push(HeldFrame { index, frame, found });
    }

    fn is_batch_full(&self) -> bool {
        let pixels: usize = self.held.iter().map(|held| held.frame.fine.data().len()).sum();
        self.held.len() >= if self.is_first_batch() { FIRST_BATCH } else { LATER_BATCH }
            || pixels >= MOST_HELD_PIXELS
    }

    /// Gives the outcomes of the held frames.
    fn release(&mut self, reference: usize) -> Vec<Outcome> {
        let motions = self.follower.tracker.motions;
        let new_start = self.is_first_batch().then(|| start_elsewhere(&mut self.held, motions)).flatten();
        if let Some((place, follower)) = new_start {
            (self.follower, self.pattern) = (follower, PatternCheck::new(&self.held[place].frame, motions));
        }
        self.check_for_pattern();
        let mut held = std::mem::take(&mut self.held);
        let stand_in = self.is_first_batch().then(|| self.settle_reference(&mut held, reference)).flatten();
        let from_reference = self.from_reference.unwrap_or(Matrix::IDENTITY);
        for (place, held) in held.iter_mut().enumerate() {
            if let Ok(found) = &mut held.found {
                found.matrix = from_reference.then(&found.matrix);
                // A product with the inverse would leave rounding errors, and the reference's pixels must stay exact.
                if Some(place) == stand_in {
                    *found = Match {
                        confidence: found.confidence,
                        aligned: found.aligned.take(),
                        ..Match::exact(Matrix::IDENTITY, found.model)
                    };
                }
            }
        }
        let bends =
            if self.is_deformable { self.bends(&held, stand_in, reference) } else { vec![None; held.len()] };
        held.into_iter()
            .zip(bends)
            .map(|(held, bend)| (held.index, self.alignment(held.found, bend)))
            .collect()
    }

    /// Ends the first batch. Gives the place among the `held` frames of the one that stays fixed: the reference or,
    /// if that could not be aligned, the nearest frame that could.
    fn settle_reference(&mut self, held: &mut [HeldFrame], reference: usize) -> Option<usize> {
        if !self.pattern.is_found {
            realign_first_frames(&mut self.follower, held);
        }
        let aligned = (0..held.len()).filter(|&place| held[place].found.is_ok());
        let nearest = aligned.min_by_key(|&place| held[place].index.abs_diff(reference));
        let inverse = nearest.and_then(|place| held[place].found.as_ref().ok()?.matrix.inverse());
        self.from_reference = Some(inverse.unwrap_or(Matrix::IDENTITY));
        nearest
    }

    /// The bend of each of the `held` frames. In the first batch, the one at `stand_in` stays fixed.
    fn bends(&mut self, held: &[HeldFrame], stand_in: Option<usize>, reference: usize) -> Vec<Option<Bend>> {
        let fixed = stand_in.unwrap_or(0);
        let Some(first) = held.get(fixed) else { return Vec::new() };
        let bender = self.bender.get_or_insert_with(|| Bender::new(&first.frame));
        let mut bends = vec![Some(bender.flat()); held.len()];
        // A frame that only a search could match looks too unlike the others to be bent onto them.
        let placed = |place: usize| {
            let found = held[place].found.as_ref().ok().filter(|found| found.aligned.is_some())?;
            Some((place, (&held[place].frame, found.matrix)))
        };
        let (places, frames): (Vec<_>, Vec<_>) = (0..held.len()).filter_map(placed).unzip();
        let is_steady = frames.len() > 2 && is_one_scene(&frames);
        match places.iter().position(|&place| Some(place) == stand_in).filter(|_| is_steady) {
            Some(fixed) => places
                .iter()
                .zip(bender.start(&frames, fixed))
                .for_each(|(&place, bend)| bends[place] = Some(bend)),
            None => {
                for (place, frame) in
                    places.into_iter().zip(frames).filter(|&(place, _)| Some(place) != stand_in)
                {
                    if held[place].index.abs_diff(reference) == 1 {
                        bender.return_to_keyframe();
                    }
                    bends[place] = Some(bender.follow(frame));
                }
            }
        }
        bends
    }

    /// If a fixed pattern has misled the tracking of the held frames, aligns them afresh.
    fn check_for_pattern(&mut self) {
        if self.pattern.is_found {
            return;
        }
        // The first frame is the one that the others are compared with.
        let skipped = usize::from(self.is_first_batch());
        let (pattern, held) = (&mut self.pattern, &mut self.held[skipped..]);
        let tracked = held.iter().filter_map(|held| Some((&held.frame, held.found.as_ref().ok()?.matrix)));
        // Numbers that are not negative are in the order of their bits.
        if let Some((frame, matrix)) = tracked.max_by_key(|(frame, _)| pattern.difference(frame).to_bits()) {
            pattern.check(frame, &matrix);
        }
        if pattern.is_found {
            held.iter_mut().for_each(|held| held.found = pattern.align(&held.frame));
            // From now on, motions are from the first frame itself and not from the template.
            self.from_reference = self.from_reference.map(|_| Matrix::IDENTITY);
        }
    }

    /// What was `found` between fine pixels, in the frames' own.
    fn alignment(&self, found: std::result::Result<Match, Reason>, bend: Option<Bend>) -> Alignment {
        let (found, step) = match found {
            Ok(found) => (found, self.steps.fine),
            Err(reason) => return Alignment { reason: Some(reason), ..Alignment::BLANK },
        };
        let matrix = found.matrix.rescaled(step).normalized();
        Alignment {
            reason: None,
            best: Some(Transform { matrix, bend: bend.map(|bend| bend.rescaled(step)) }),
            model: Some(found.model),
            residual: Some(found.total_error() * step),
            confidence: found.confidence,
            ..Alignment::BLANK
        }
    }
}
