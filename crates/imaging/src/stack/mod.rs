//! Aligning the frames of a movie, or a folder of images, to one of them.
//!
//! Each frame is compared with the running mean of those before it, which has less noise than any one frame.
//! The first few had little to be compared with, so they are held, and aligned again to the mean of one another.
//! After that only the last few are kept, so memory does not grow with the stack. `docs/stacks.md` has the method.

mod first_frames;
mod frame;
mod pattern;
mod refine;
mod shift;
mod step;
mod template;
mod track;

use crate::align::{Alignment, Reason};
use crate::geometry::{Matrix, Model};
use crate::raster::{Layout, Raster};
use descent_lab_settings::{Error, Result};
use frame::{Frame, rescaled};
use pattern::PatternCheck;
use template::Template;
use track::{Match, Tracker, tie};

/// The most frames in a stack, which is also the most pages in a TIFF that is read.
pub const MOST_FRAMES: usize = 1 << 16;
/// A larger frame is averaged down by a whole factor, which bounds time and memory.
const MOST_FINE_PIXELS: f64 = 1.1e6;
/// The coarse image is about as large as a square of this side, and no narrower than the second.
const COARSE_SIDES: [f64; 2] = [128.0, 32.0];
/// The most frames that are held at the start, and the most pixels in them all.
const MOST_HELD: [usize; 2] = [24, 1 << 23];
/// Later frames are held this many at a time, until one of them has been checked for a fixed pattern.
const CHECKED_TOGETHER: usize = 8;
/// While frames cannot be tied to the first scene, only one in this many is tried.
const TIE_EVERY: usize = 4;
/// The mean's canvas follows a view that has moved by this share of its size.
const FAR: f64 = 0.3;

/// A frame's index, with its motion from the reference. The residual is the motion's standard error.
pub type Outcome = (usize, Alignment);

/// A frame whose outcome is not yet final.
struct Held {
    index: usize,
    frame: Frame,
    found: Option<Match>,
}

/// Aligns a stack that it is given one frame at a time: ask [`Self::wanted`] which, and [`Self::push`] it.
pub struct StackAligner {
    /// The frames still to come, with the next one last: the reference, then each side of it, going outwards.
    waiting: Vec<usize>,
    reference: usize,
    tracker: Tracker,
    /// How many pixels of a frame make a fine pixel, and how many of those make a coarse one.
    steps: [f64; 2],
    template: Option<Template>,
    /// The mean as it was near the reference, for the stack's other side.
    home: Option<Template>,
    /// The last aligned frame's motion from the first frame.
    guess: Matrix,
    held: Vec<Held>,
    pattern: Option<PatternCheck>,
    /// How many frames in a row could not be tied to `home`.
    untied: usize,
    /// Takes the reference to the first frame's pixels as the mean has them. It is known once the first held frames are final.
    from_reference: Option<Matrix>,
}

impl StackAligner {
    /// Prepares for `count` frames, of which frame `reference` stays fixed. With no `model`, the simplest that fits
    /// is used. Fails if there are none or over [`MOST_FRAMES`], or if there is no such frame.
    pub fn new(count: usize, reference: usize, model: Option<Model>) -> Result<Self> {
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
        let (tracker, guess, held) = (Tracker::new(model), Matrix::IDENTITY, Vec::new());
        let (template, home, from_reference) = (None, None, None);
        Ok(Self {
            waiting,
            reference,
            tracker,
            steps: [1.0; 2],
            template,
            home,
            guess,
            held,
            pattern: None,
            untied: 0,
            from_reference,
        })
    }

    /// The index of the frame to push next, until all have been.
    pub fn wanted(&self) -> Option<usize> {
        self.waiting.last().copied()
    }

    /// Takes the wanted frame, or `None` if it could not be read. Gives the outcomes that have become final.
    pub fn push(&mut self, source: Option<&dyn Raster>) -> Vec<Outcome> {
        let Some(index) = self.waiting.pop() else { return Vec::new() };
        if index.abs_diff(self.reference) == 1 {
            self.return_to_reference();
        }
        if let (Some(source), None) = (source, &self.template) {
            self.steps = steps_for(source.layout());
        }
        let mut outcomes = Vec::new();
        match source.and_then(|source| Frame::new(source, self.steps[0], self.steps[1])) {
            None => outcomes.push((index, Alignment::BLANK)),
            Some(frame) => {
                let found = self.follow(&frame);
                self.held.push(Held { index, frame, found });
            }
        }
        let pixels: usize = self.held.iter().map(|held| held.frame.fine.data().len()).sum();
        let most = if self.from_reference.is_some() { CHECKED_TOGETHER } else { MOST_HELD[0] };
        let is_full = self.held.len() >= most || pixels >= MOST_HELD[1];
        if is_full || self.waiting.is_empty() && !self.held.is_empty() {
            outcomes.extend(self.release());
        }
        outcomes
    }

    fn return_to_reference(&mut self) {
        self.guess = Matrix::IDENTITY;
        if self.template.as_ref().is_some_and(|template| template.has_changed) {
            self.template = self.home.clone();
            self.template.iter_mut().for_each(|template| template.has_changed = true);
        }
    }

    /// Aligns a frame to the mean, and adds it to that. The match is from the first frame's pixels.
    fn follow(&mut self, frame: &Frame) -> Option<Match> {
        if let Some(pattern) = self.pattern.as_ref().filter(|pattern| pattern.is_found) {
            return pattern.align(frame);
        }
        let Some(template) = &mut self.template else {
            self.pattern = Some(PatternCheck::new(frame, self.tracker.asked));
            self.template.insert(Template::new(&frame.fine)).follow(&frame.fine);
            self.home = self.template.clone();
            return Some(self.tracker.unmoved(frame));
        };
        let [x, y] = template.origin;
        let guess = Matrix::translation([x, y]).then(&self.guess);
        self.tracker.is_changing = template.is_changing();
        let mut found = self.tracker.find(&template.frame(self.steps[1]), frame, &guess)?;
        found.inherited = template.error;
        // A mean that forgets its frames gathers their errors. What is left of the first scene can undo those.
        let may_tie = template.has_changed && found.aligned.is_some();
        let home = self.home.as_ref().filter(|_| may_tie && self.untied.is_multiple_of(TIE_EVERY));
        let tied = home.and_then(|home| tie(frame, &found, template, home));
        let is_tied = tied.is_some();
        self.untied = if is_tied { 0 } else { self.untied + usize::from(may_tie) };
        let found = tied.unwrap_or(found);
        let matrix = Matrix::translation([-x, -y]).then(&found.matrix);
        if let Some(aligned) = &found.aligned {
            self.guess = matrix;
            template.follow(aligned);
            match is_tied {
                true => template.anchor(found.error.hypot(found.inherited)),
                false => template.inherit(found.error),
            }
            if !template.has_changed && self.from_reference.is_none() {
                self.home = Some(template.clone());
            }
            let (centre, seen) = (aligned.centre(), found.matrix.inverse()?.apply(frame.fine.centre()));
            let away = [seen[0] - centre[0], seen[1] - centre[1]];
            if centre == frame.fine.centre() && (0..2).any(|axis| away[axis].abs() > FAR * 2.0 * centre[axis])
            {
                template.pan(away);
            }
        }
        Some(Match { matrix, ..found })
    }

    /// Gives the outcomes of the held frames.
    fn release(&mut self) -> Vec<Outcome> {
        self.check_for_pattern();
        let Some(from_reference) = self.from_reference else { return self.release_first() };
        let held = std::mem::take(&mut self.held);
        held.into_iter().map(|held| self.outcome(held.index, held.found, &from_reference)).collect()
    }

    /// If a fixed pattern has misled the tracking of the held frames, aligns them afresh.
    fn check_for_pattern(&mut self) {
        let Some(pattern) = self.pattern.as_mut().filter(|pattern| !pattern.is_found) else { return };
        // The first frame is the one that the others are compared with.
        let held = &mut self.held[usize::from(self.from_reference.is_none())..];
        let tracked = held.iter().filter_map(|held| Some((&held.frame, held.found.as_ref()?.matrix)));
        // Numbers that are not negative are in the order of their bits.
        if let Some((frame, matrix)) = tracked.max_by_key(|(frame, _)| pattern.difference(frame).to_bits()) {
            pattern.check(frame, &matrix);
        }
        if pattern.is_found {
            held.iter_mut().for_each(|held| held.found = pattern.align(&held.frame));
            self.from_reference = self.from_reference.map(|_| Matrix::IDENTITY);
        }
    }

    fn has_pattern(&self) -> bool {
        self.pattern.as_ref().is_some_and(|pattern| pattern.is_found)
    }

    fn outcome(&self, index: usize, found: Option<Match>, from_reference: &Matrix) -> Outcome {
        let Some(Match { matrix, model, confidence, error, inherited, .. }) = found else {
            let reason = Some(if self.has_pattern() { Reason::Ambiguous } else { Reason::Unrelated });
            return (index, Alignment { reason, ..Alignment::BLANK });
        };
        let Matrix(rows) = rescaled(&from_reference.then(&matrix), self.steps[0]);
        let best = Some(Matrix(rows.map(|row| row.map(|entry| entry / rows[2][2] + 0.0))).into());
        let (model, residual) = (Some(model), Some(error.hypot(inherited) * self.steps[0]));
        (index, Alignment { reason: None, best, model, residual, confidence, ..Alignment::BLANK })
    }
}

fn steps_for(Layout { width, height, .. }: Layout) -> [f64; 2] {
    let (side, narrowest) = (((width * height) as f64).sqrt(), width.min(height) as f64);
    let fine = (side / MOST_FINE_PIXELS.sqrt()).ceil();
    let coarse = (side / fine / COARSE_SIDES[0]).ceil().min((narrowest / fine / COARSE_SIDES[1]).floor());
    [fine, coarse.max(1.0)]
}
