//! `descent-lab align FIXED MOVING...`

use crate::output::{Draft, stems};
use crate::stack::{names_for, save_whole};
use crate::{Job, Stop};
use descent_lab_files::{
    Colours, Error, FramePlan, FrameReport, Image, ImageFile, ImageName, Motion, Notes, Result, Shown, Stack,
    TransformFormat, WarpOptions, warp, write_image, write_transform,
};
use descent_lab_imaging::Raster;
use descent_lab_imaging::align::{self, Alignment, AlignmentReport, LandmarkFit, fit_landmarks};
use serde_json::json;

/// The image that the others are moved onto.
struct Fixed<'a> {
    path: &'a str,
    image: Image,
    mask: Option<Shown>,
    options: align::Options,
    /// The motion, if landmarks alone are to give it.
    marked: Option<Alignment>,
}

impl Fixed<'_> {
    fn find(&self, moving: &Image) -> (Alignment, Motion) {
        let mask = self.mask.as_ref().map(|mask| mask as &dyn Raster);
        let search =
            || align::align(&self.image.matched(), &moving.matched(), mask, &self.options, &mut |_| {});
        let found = self.marked.clone().unwrap_or_else(search);
        let motion = Motion::between(&self.image, moving, found.transform());
        (found, motion)
    }
}

pub fn align(fixed_path: &str, paths: &[String], job: &mut Job) -> std::result::Result<(), Stop> {
    let mut file = ImageFile::open(&job.system.input(fixed_path))?;
    let image = file.read(0, Colours::Colour)?;
    if let count @ 2.. = file.contents().page_count() {
        job.reporter.warn(&format!("{fixed_path} has {count} pages. The first is the fixed image."));
    }
    let read_mask = |path: &String| ImageFile::open(&job.system.input(path))?.read(0, Colours::Colour);
    let mask = job.options.mask.as_ref().map(read_mask).transpose()?;
    if let Some(mask) = mask.as_ref().filter(|mask| mask.size() != image.size()) {
        let [own, wanted] = [mask.size(), image.size()].map(|[width, height]| format!("{width} × {height}"));
        return Err(Error::refused(format!("The mask is {own} pixels, but must be {wanted}.")).into());
    }
    let mask = mask.as_ref().map(Image::shown);
    let mut fixed =
        Fixed { path: fixed_path, image, mask, options: job.options.model.options(), marked: None };
    if let Some(path) = &job.options.landmarks {
        let landmarks = crate::landmarks::read(&job.system.input(path))?;
        let LandmarkFit { alignment, errors } =
            fit_landmarks(&landmarks, job.options.model, fixed.image.size()).map_err(Error::from)?;
        let errors = Vec::from_iter(
            errors.iter().map(|error| error.map_or("unknown".into(), |error| format!("{error:.1}"))),
        );
        job.reporter
            .warn(&format!("Each landmark's error when it is left out, in pixels: {}.", errors.join(", ")));
        fixed.options.start = alignment.transform().map(|transform| transform.matrix);
        fixed.marked = (!job.options.refine).then_some(alignment);
    }

    let stems = stems(&Vec::from_iter(paths.iter().map(|path| job.system.parts(path))));
    for (index, (path, stem)) in paths.iter().zip(stems).enumerate() {
        job.reporter.progress("Aligning", index as f64 / paths.len() as f64);
        let done = Stack::open(vec![job.system.input(path)]).and_then(|mut stack| {
            stack.losses().iter().for_each(|loss| job.reporter.fail(path, loss));
            match stack.frames().page_count() {
                1 => align_image(&fixed, path, &stem, &stack.read(0)?, job),
                _ => align_pages(&fixed, path, &stem, &mut stack, job),
            }
        });
        done.unwrap_or_else(|error| job.reporter.fail(path, error));
    }
    Ok(())
}

fn align_image(fixed: &Fixed, path: &str, stem: &str, moving: &Image, job: &mut Job) -> Result<()> {
    let (found, motion) = fixed.find(moving);
    let report = AlignmentReport::new(&found, motion.size);
    let mut entry = json!(report);
    entry.as_object_mut().map(|members| members.remove("bend"));
    let Some(summary) = report.motion else {
        job.reporter.add(path, &format!("No match. {}", report.advice.unwrap_or_default()), &[], entry);
        return Ok(());
    };
    let (motion, origin) = on_canvas(motion, moving, job)?;
    origin.inspect(|origin| entry["origin"] = json!(origin));

    let transform = draft_transform(fixed, (path, stem, moving), &report, (&motion, origin), job)?;
    let (image, saved_as) = job.out.draft(|sink| {
        write_image(&warp(moving, &motion, &WarpOptions::for_file(job.options.interpolation))?, sink)
    })?;
    let outputs = job.out.keep([(image, format!("{stem}-aligned.{}", saved_as.extension())), transform])?;
    job.reporter.add(path, &summary.in_words(), &outputs, entry);
    Ok(())
}

/// The motion onto the canvas that is saved and, if that is enlarged, the place of its first pixel in the fixed image.
fn on_canvas(motion: Motion, moving: &Image, job: &Job) -> Result<(Motion, Option<[f64; 2]>)> {
    match job.options.expand {
        true => motion.expanded(moving).map(|(motion, origin)| (motion, Some(origin))),
        false => Ok((motion, None)),
    }
}

/// The file of one image's motion, and the name that it is to have.
fn draft_transform<'a>(
    fixed: &Fixed,
    (path, stem, moving): (&str, &str, &Image),
    report: &AlignmentReport,
    (motion, origin): (&Motion, Option<[f64; 2]>),
    job: &Job<'a, '_>,
) -> Result<(Draft<'a>, String)> {
    let name_of = |path: &str, image: &Image| {
        let [width, height] = image.size();
        Some(ImageName { name: Some(job.system.input(path).name), path: Some(path.into()), width, height })
    };
    let (model, confidence) = (report.model.map(String::from), Some(report.confidence));
    let notes = Notes {
        model,
        confidence,
        fixed: name_of(fixed.path, &fixed.image),
        moving: name_of(path, moving),
        origin,
    };
    let (format, allocator) = (job.options.transform, job.system.input(path).allocator);
    job.out.check(&format.file_name(stem))?;
    let (draft, ()) = job.out.draft(|sink| write_transform(motion, format, &notes, allocator, sink))?;
    Ok((draft, format.file_name(stem)))
}

/// Moves each frame of a file onto the fixed image. The channels of a frame move together.
fn align_pages(fixed: &Fixed, path: &str, stem: &str, stack: &mut Stack, job: &mut Job) -> Result<()> {
    names_for(stem).iter().try_for_each(|name| job.out.check(name))?;
    let frames = stack.frames().all.clone();
    if job.options.expand && frames.len() > 1 {
        return Err(Error::refused("--expand cannot be used on many frames, whose canvases would differ."));
    }
    if job.options.transform != TransformFormat::Json && frames.len() > 1 {
        job.reporter.warn(&format!("{path} has many frames, so their motions are saved as a table."));
    }
    let mut reports = Vec::new();
    for (index, frame) in frames.iter().enumerate() {
        let page = stack.read(frame.pages[0])?;
        let (alignment, motion) = fixed.find(&page);
        reports.push(FrameReport {
            frame: index,
            alignment,
            plan: FramePlan::onto_fixed(motion, &page),
            error: None,
        });
    }
    let mut plans: Vec<FramePlan> = reports.iter().map(|report| report.plan.clone()).collect();
    let mut transform = None;
    if let [only] = &reports[..] {
        let page = stack.read(0)?;
        let (motion, origin) = on_canvas(only.plan.motion.clone(), &page, job)?;
        if let Some([left, top]) = origin {
            job.reporter.warn(&format!("{path}: the canvas starts at ({left}, {top}) in the fixed image, which its motion is measured from."));
        }
        if only.alignment.transform().is_some() {
            let report = AlignmentReport::new(&only.alignment, fixed.image.size());
            transform = Some(draft_transform(fixed, (path, stem, &page), &report, (&motion, origin), job)?);
        }
        plans[0] = FramePlan::onto_fixed(motion, &page);
    }
    save_whole((path, stem), stack, &reports, &plans, transform, job)
}
