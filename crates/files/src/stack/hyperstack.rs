//! Finds one motion for each time of a stack of volumes, and its drift in depth.
//!
//! The motion within the plane is found on the mean of each volume's slices. The drift in depth is found next, from the
//! slices themselves. If there is any, the motions are found again, on only those slices that the volumes share.
//!
//! The means of different slices of a pattern can match in the wrong place. The slices themselves show that, and a time
//! that still lies wrongly at the end is ambiguous.

use crate::{Image, Result};
use descent_lab_imaging::Raster;
use descent_lab_imaging::align::{Alignment, Reason};
use descent_lab_imaging::stack::{
    Depth, DepthTracker, Motions, Projection, SliceDetail, StackAligner, Volume,
};
use std::ops::Range;

/// The files are read up to this many times.
const PASSES: usize = 4;

/// The volumes of one series. Only one slice is held at full size at a time.
pub struct Hyperstack<'a> {
    /// The frames of each time, slice by slice.
    pub volumes: &'a [Vec<usize>],
    /// The time that stays fixed.
    pub reference: usize,
    pub motions: Motions,
    /// Gives a frame, if it can be read.
    pub read: &'a mut dyn FnMut(usize) -> Option<Image>,
    /// It is told the share of the work that is done, and may stop the work.
    pub progress: &'a mut dyn FnMut(f64) -> Result<()>,
}

impl Hyperstack<'_> {
    /// The motion of each time, and how many slices further on it shows what the reference shows.
    pub fn align(mut self) -> Result<Vec<(Alignment, isize)>> {
        let depth = self.volumes[0].len() as isize;
        let mut found = self.align_projections(0, |_| 0..depth)?;
        let mut depths = self.follow_depth(1, &found)?;
        let shifts = Vec::from_iter(depths.iter().map(|depth| depth.shift));
        let was_placed = Vec::from_iter(found.iter().map(|found| found.transform().is_some()));
        let [least, most] = [isize::min, isize::max].map(|pick| shifts.iter().copied().fold(0, pick));
        if least < most {
            // After a long drift few slices are common to all, and then each time keeps what it shares with the reference.
            let common = Some(-least..depth - most).filter(|common| 2 * common.len() as isize >= depth);
            let shared = |time: usize| {
                let Range { start, end } = common.clone().unwrap_or(0..depth);
                Some((start + shifts[time]).max(0)..(end + shifts[time]).min(depth))
                    .filter(|slices| 2 * slices.len() as isize >= depth)
                    .unwrap_or(0..depth)
            };
            found = self.align_projections(2, shared)?;
            let is_new = |time: usize| !was_placed[time] && found[time].transform().is_some();
            if (0..found.len()).any(|time| depths[time].is_misplaced || is_new(time)) {
                depths = self.follow_depth(3, &found)?;
            }
        }
        let outcome = |(found, depth): (Alignment, Depth)| match depth.is_misplaced {
            true => (Alignment { reason: Some(Reason::Ambiguous), ..Alignment::BLANK }, 0),
            false => (found, depth.shift),
        };
        Ok(found.into_iter().zip(depths).map(outcome).collect())
    }

    fn report(&mut self, pass: usize, times_done: usize) -> Result<()> {
        (self.progress)(
            (pass * self.volumes.len() + times_done) as f64 / (PASSES * self.volumes.len() + 1) as f64,
        )
    }

    /// Aligns the means of these `slices` of each time.
    fn align_projections(
        &mut self,
        pass: usize,
        slices: impl Fn(usize) -> Range<isize>,
    ) -> Result<Vec<Alignment>> {
        let mut aligner = StackAligner::with_motions(self.volumes.len(), self.reference, self.motions)?;
        let (mut found, mut done) = (vec![Alignment::BLANK; self.volumes.len()], 0);
        while let Some(time) = aligner.wanted() {
            let mut projection = Projection::default();
            for page in slices(time).filter_map(|slice| (self.read)(self.volumes[time][slice as usize])) {
                projection.add(&page.matched());
            }
            for (time, alignment) in aligner.push(projection.mean().as_ref().map(|mean| mean as &dyn Raster))
            {
                found[time] = alignment;
            }
            done += 1;
            self.report(pass, done)?;
        }
        Ok(found)
    }

    /// The drift in depth of each time, once the motions that were `found` are undone.
    fn follow_depth(&mut self, pass: usize, found: &[Alignment]) -> Result<Vec<Depth>> {
        let (mut depths, mut size, mut done) = (vec![Depth::default(); found.len()], None, 0);
        let aligned = (0..found.len()).filter(|&time| found[time].transform().is_some());
        let Some(fixed) = aligned.min_by_key(|time| time.abs_diff(self.reference)) else { return Ok(depths) };
        let mut volume_of = |this: &mut Self, time: usize| -> Option<Volume> {
            let matrix = found[time].transform()?.matrix;
            let slice = |&frame: &usize| {
                let page = (this.read)(frame)?;
                Some(SliceDetail::new(&page.matched(), &matrix, *size.get_or_insert(page.size())))
            };
            Some(this.volumes[time].iter().map(slice).collect())
        };
        let start = DepthTracker::new(volume_of(self, fixed).unwrap_or_default());
        for side in [Vec::from_iter(fixed + 1..found.len()), Vec::from_iter((0..fixed).rev())] {
            let mut tracker = start.clone();
            for time in side {
                depths[time] = volume_of(self, time).map(|volume| tracker.follow(volume)).unwrap_or_default();
                done += 1;
                self.report(pass, done)?;
            }
        }
        Ok(depths)
    }
}
