//! Finds the motion of each frame of a stack.

use super::hyperstack::Hyperstack;
use super::{FramePlan, Frames};
use crate::table::{number_cell, text_cell, to_csv};
use crate::threads::map_in_order;
use crate::{Error, Image, Motion, Result, Shape};
use descent_lab_imaging::Raster;
use descent_lab_imaging::align::Alignment;
use descent_lab_imaging::geometry::{Matrix, Model, MotionSummary};
use descent_lab_imaging::stack::{Motions, Outcome, StackAligner};
use std::cell::RefCell;

/// How a stack is aligned.
#[derive(Clone, Copy, Debug, Default)]
pub struct StackOptions {
    /// The family of the motions. `None` asks for the simplest that fits.
    pub model: Option<Model>,
    /// Whether a smooth bend follows each matrix.
    pub deformable: bool,
    /// The frame of each series that stays fixed. Of volumes in time, it is the time.
    pub reference: usize,
    /// The channel that the motion is found on.
    pub channel: usize,
}

/// What came of one frame.
#[derive(Clone, Debug)]
pub struct FrameReport {
    /// Its index.
    pub frame: usize,
    /// Its motion from the reference, or why there is none.
    pub alignment: Alignment,
    /// How to save it.
    pub plan: FramePlan,
    /// Why it could not be read.
    pub error: Option<String>,
}

impl FrameReport {
    /// Records what was found.
    fn settle(&mut self, alignment: Alignment, slice_shift: isize) {
        if let Some(transform) = alignment.transform() {
            (self.plan.motion.transform, self.plan.motion.slice_shift) = (transform.clone(), slice_shift);
        }
        self.alignment = alignment;
    }
}

/// Gives a report for each frame. One that cannot be read or aligned does not stop the rest.
///
/// `read` gives a page. `on_reports` is told of frames as their motions become final, and of the share of the work that is
/// done. An error from it stops the work. Fails if an option is out of range, or if no frame can be read.
pub fn find_motions(
    frames: &Frames,
    read: &mut dyn FnMut(usize) -> Result<Image>,
    options: &StackOptions,
    on_reports: &mut dyn FnMut(&[FrameReport], f64) -> Result<()>,
) -> Result<Vec<FrameReport>> {
    frames.check_volumes()?;
    let channels = frames.all.iter().map(|frame| frame.pages.len()).min().unwrap_or(1);
    if options.channel >= channels {
        return Err(Error::invalid(
            "options.channel",
            options.channel,
            format!("a whole number from 0 to {}", channels - 1),
        ));
    }
    let groups = frames.groups();
    let start = |group: &Vec<usize>| {
        let are_slices = group.len() > 1 && frames.volumes(group).len() == 1;
        let motions = Motions { model: options.model, deformable: options.deformable, are_slices };
        Ok((StackAligner::with_motions(frames.times(group).len(), options.reference, motions)?, motions))
    };
    // An option that does not suit the last series is refused before any work is done on the first.
    let aligners = groups.iter().map(start).collect::<Result<Vec<_>>>()?;
    let mut all = Vec::new();
    for (group, (aligner, motions)) in groups.iter().zip(aligners) {
        let before = all.len() as f64;
        let mut tell = |reports: &[FrameReport], done: f64| {
            on_reports(reports, (before + done) / frames.all.len() as f64)
        };
        let unmoved = |size| Motion::onto_size(Matrix::IDENTITY.into(), size);
        let blank = |&frame| FrameReport {
            frame,
            alignment: Alignment::BLANK,
            plan: FramePlan { motion: unmoved([1, 1]), shape: None },
            error: None,
        };
        let (mut reports, mut reference): (Vec<_>, Option<Image>) = (group.iter().map(blank).collect(), None);
        let mut read_frame = |index: usize, reports: &mut [FrameReport]| {
            let page = read(frames.all[group[index]].pages[options.channel]);
            match &page {
                Ok(page) => {
                    let motion = Motion::between(reference.get_or_insert_with(|| page.clone()), page, None);
                    reports[index].plan = FramePlan { motion, shape: Some(Shape::of(page)) };
                }
                Err(error) => reports[index].error = Some(error.to_string()),
            }
            page.ok()
        };
        let times = frames.times(group);
        if times.len() < group.len() {
            let volume = |time: &Vec<usize>| {
                time.iter().map(|frame| group.partition_point(|own| own < frame)).collect()
            };
            let volumes: Vec<Vec<usize>> = times.iter().map(volume).collect();
            let (read, progress) = (&mut |index| read_frame(index, &mut reports), &mut |done| {
                tell(&[], done * group.len() as f64)
            });
            let found =
                Hyperstack { volumes: &volumes, reference: options.reference, motions, read, progress }
                    .align()?;
            for (volume, (alignment, slice_shift)) in volumes.iter().zip(found) {
                volume.iter().for_each(|&index| reports[index].settle(alignment.clone(), slice_shift));
            }
            tell(&reports, group.len() as f64)?;
        } else {
            // Frames are read ahead of those that are being settled.
            let (shared, mut count) = (RefCell::new(&mut reports[..]), 0.0);
            track(aligner, &mut |index| read_frame(index, &mut shared.borrow_mut()), &mut |outcomes| {
                let settle = |(index, alignment): Outcome| {
                    let report = &mut shared.borrow_mut()[index];
                    report.settle(alignment, 0);
                    report.clone()
                };
                count += 1.0;
                tell(&Vec::from_iter(outcomes.into_iter().map(settle)), count)
            })?;
        }
        let Some(reference) = reference else {
            return Err(Error::refused(reports[0].error.take().unwrap_or_default()));
        };
        share_canvas(&mut reports, &reference);
        all.extend(reports);
    }
    all.sort_by_key(|report| report.frame);
    Ok(all)
}

/// Gives the `aligner` each frame, and `take` the outcomes that follow from it. Each frame is compared with those before
/// it, so that is one thread's work. The others prepare the frames that come next.
fn track(
    mut aligner: StackAligner,
    read: &mut dyn FnMut(usize) -> Option<Image>,
    take: &mut dyn FnMut(Vec<Outcome>) -> Result<()>,
) -> Result<()> {
    let preparer = loop {
        let Some(index) = aligner.wanted() else { return Ok(()) };
        let matched = read(index).map(|page| page.matched());
        take(aligner.push(matched.as_ref().map(|page| page as &dyn Raster)))?;
        if let Some(preparer) = aligner.preparer() {
            break preparer;
        }
    };
    let pages = aligner.all_wanted().into_iter().map(read).map(|page| {
        let bytes = page.as_ref().map_or(0, |page| page.samples.byte_length());
        (page, bytes)
    });
    map_in_order(pages, |page| preparer.prepare(&page?.matched()), |frame| take(aligner.push_prepared(frame)))
}

/// Frames that are larger than the reference are not cropped: all are saved at the greatest width and height.
fn share_canvas(reports: &mut [FrameReport], reference: &Image) {
    let whole = reports.iter().filter_map(|report| report.plan.shape).reduce(Shape::holding);
    for FramePlan { motion, shape } in reports.iter_mut().map(|report| &mut report.plan) {
        match shape.as_mut().zip(whole) {
            Some((shape, whole)) => shape.size = whole.size,
            None => {
                let (transform, slice_shift) = (motion.transform.clone(), motion.slice_shift);
                *motion = Motion { transform, slice_shift, ..Motion::between(reference, reference, None) };
            }
        }
    }
}

/// The motions as CSV, with a row for each frame. `files` has the names of the stack's files.
pub fn motion_table(reports: &[FrameReport], frames: &Frames, files: &[String]) -> Result<String> {
    let (has_files, has_series) = (files.len() > 1, frames.groups().len() > 1);
    let mut places = vec![None; frames.all.len()];
    for group in frames.groups() {
        for (time, volume) in frames.times(&group).iter().enumerate().filter(|(_, volume)| volume.len() > 1) {
            volume.iter().enumerate().for_each(|(slice, &frame)| places[frame] = Some([time, slice]));
        }
    }
    let has_volumes = places.iter().any(Option::is_some);
    let has_bends = reports.iter().any(|report| report.plan.motion.transform.bend.is_some());
    let terms = ["status", "reason", "confidence", "shiftX", "shiftY", "degreesClockwise", "scale"];
    let header = ["frame"]
        .into_iter()
        .chain(has_files.then_some("file"))
        .chain(has_series.then_some("series"))
        .chain(terms);
    let entries = (0..9).map(|at| format!("m{}{}", at / 3, at % 3));
    let further =
        ["time", "slice", "shiftZ"].into_iter().filter(|_| has_volumes).chain(has_bends.then_some("bend"));
    let entries = entries.chain(further.map(String::from));
    let rows = reports.iter().zip(&frames.all).map(
        |(FrameReport { frame: index, alignment, plan, error }, frame)| {
            let transform = alignment.transform();
            let motion = transform.map(|transform| MotionSummary::of(transform, plan.motion.size));
            let reason = alignment.reason.map(|reason| {
                if error.is_some() { "unreadable".into() } else { format!("{reason:?}").to_lowercase() }
            });
            let mut row = vec![index.to_string()];
            row.extend(has_files.then(|| text_cell(&files[frame.file])));
            row.extend(has_series.then(|| frame.series.to_string()));
            row.extend([
                if transform.is_some() { "aligned" } else { "no-match" }.into(),
                reason.unwrap_or_default(),
                number_cell(Some(alignment.confidence)),
            ]);
            row.extend((0..4).map(|at| {
                number_cell(
                    motion.map(|one| [one.shift_x, one.shift_y, one.degrees_clockwise, one.scale][at]),
                )
            }));
            row.extend(
                (0..9).map(|at| number_cell(transform.map(|transform| transform.matrix.0[at / 3][at % 3]))),
            );
            if has_volumes {
                row.extend([0, 1].map(|axis| number_cell(places[*index].map(|place| place[axis] as f64))));
                row.push(number_cell(transform.map(|_| plan.motion.slice_shift as f64)));
            }
            row.extend(has_bends.then(|| number_cell(motion.map(|motion| motion.bend))));
            row
        },
    );
    to_csv([header.map(String::from).chain(entries).collect()].into_iter().chain(rows))
}
