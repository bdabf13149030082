//! Finds the motion of each frame of a stack.

use super::{FramePlan, Frames};
use crate::table::{number_cell, text_cell, to_csv};
use crate::{Error, Image, Motion, Result, Shape};
use descent_lab_imaging::Raster;
use descent_lab_imaging::align::Alignment;
use descent_lab_imaging::geometry::{Matrix, Model, MotionSummary};
use descent_lab_imaging::stack::StackAligner;

/// How a stack is aligned.
#[derive(Clone, Copy, Debug, Default)]
pub struct StackOptions {
    /// The family of the motions. `None` asks for the simplest that fits.
    pub model: Option<Model>,
    /// The frame of each series that stays fixed.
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
    let channels = frames.all.iter().map(|frame| frame.pages.len()).min().unwrap_or(1);
    if options.channel >= channels {
        return Err(Error::invalid(
            "options.channel",
            options.channel,
            format!("a whole number from 0 to {}", channels - 1),
        ));
    }
    let groups = frames.groups();
    let start = |group: &Vec<usize>| Ok(StackAligner::new(group.len(), options.reference, options.model)?);
    // An option that does not suit the last series is refused before any work is done on the first.
    let aligners = groups.iter().map(start).collect::<Result<Vec<_>>>()?;
    let (mut all, mut count) = (Vec::new(), 0);
    for (group, mut aligner) in groups.iter().zip(aligners) {
        let unmoved = |size| Motion::onto_size(Matrix::IDENTITY.into(), size);
        let blank = |&frame| FrameReport {
            frame,
            alignment: Alignment::BLANK,
            plan: FramePlan { motion: unmoved([1, 1]), shape: None },
            error: None,
        };
        let (mut reports, mut reference): (Vec<_>, Option<Image>) = (group.iter().map(blank).collect(), None);
        while let Some(index) = aligner.wanted() {
            let page = read(frames.all[group[index]].pages[options.channel]);
            match &page {
                Ok(page) => {
                    let motion = Motion::between(reference.get_or_insert_with(|| page.clone()), page, None);
                    reports[index].plan = FramePlan { motion, shape: Some(Shape::of(page)) };
                }
                Err(error) => reports[index].error = Some(error.to_string()),
            }
            let shown = page.ok().map(|page| page.shown());
            let mut finished = Vec::new();
            for (index, alignment) in aligner.push(shown.as_ref().map(|shown| shown as &dyn Raster)) {
                let report = &mut reports[index];
                alignment.transform().inspect(|&transform| report.plan.motion.transform = transform.clone());
                report.alignment = alignment;
                finished.push(report.clone());
            }
            count += 1;
            on_reports(&finished, f64::from(count) / frames.all.len() as f64)?;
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

/// Frames that are larger than the reference are not cropped: all are saved at the greatest width and height.
fn share_canvas(reports: &mut [FrameReport], reference: &Image) {
    let whole = reports.iter().filter_map(|report| report.plan.shape).reduce(Shape::holding);
    for FramePlan { motion, shape } in reports.iter_mut().map(|report| &mut report.plan) {
        match shape.as_mut().zip(whole) {
            Some((shape, whole)) => shape.size = whole.size,
            None => *motion = Motion::between(reference, reference, None),
        }
    }
}

/// The motions as CSV, with a row for each frame. `files` has the names of the stack's files.
pub fn motion_table(reports: &[FrameReport], frames: &Frames, files: &[String]) -> Result<String> {
    let (has_files, has_series) = (files.len() > 1, frames.groups().len() > 1);
    let terms = ["status", "reason", "confidence", "shiftX", "shiftY", "degreesClockwise", "scale"];
    let header = ["frame"]
        .into_iter()
        .chain(has_files.then_some("file"))
        .chain(has_series.then_some("series"))
        .chain(terms);
    let entries = (0..9).map(|at| format!("m{}{}", at / 3, at % 3));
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
            row
        },
    );
    to_csv([header.map(String::from).chain(entries).collect()].into_iter().chain(rows))
}
