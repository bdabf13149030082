//! `descent-lab align STACK`

use crate::output::{Draft, stems};
use crate::reporter::brief;
use crate::{Job, Stop};
use descent_lab_files::{Error, FramePlan, FrameReport, Result, Stack, StackOptions, motion_table};
use descent_lab_imaging::{Interpolation, align};

/// The names of an aligned stack, and of its table of motions.
pub fn names_for(stem: &str) -> [String; 2] {
    [format!("{stem}-aligned.tif"), format!("{stem}-motions.csv")]
}

/// `files` are those in the folder `path`, or else `path` itself.
pub fn align(path: &str, files: &[String], job: &mut Job) -> std::result::Result<(), Stop> {
    let mut stack = Stack::open(files.iter().map(|file| job.system.input(file)).collect())?;
    if let Some(axes) = &job.options.axes {
        stack
            .state_axes(axes)
            .map_err(|error| Stop::Usage(error.to_string().replace("options.axes", "--axes")))?;
    }
    // Stated axes run across the files, so slices may move from one file to another.
    let is_one_file = files.len() == 1 || job.options.axes.is_some();
    let (count, reference) = (stack.frames().page_count(), job.options.reference);
    match stack.losses().pop() {
        Some(loss) if count < 2 => return Err(Error::refused(loss).into()),
        None if count < 2 => {
            return Err(Stop::Usage(format!("{path} holds one image. Give a second, or a stack.")));
        }
        _ if reference >= count => {
            return Err(Stop::Usage(format!("--reference is {reference}, but there are {count} pages.")));
        }
        _ => {}
    }
    let stems = stems(&Vec::from_iter(files.iter().map(|file| job.system.parts(file))));
    let stem =
        if files.len() > 1 { job.system.parts(path).pop().unwrap_or_default() } else { stems[0].clone() };
    let [image_name, table_name] = names_for(&stem);
    job.out.check(&table_name)?;
    if is_one_file {
        job.out.check(&image_name)?;
    }
    let mean_name = format!("{stem}-mean.tif");
    if job.options.mean {
        job.out.check(&mean_name)?;
    }
    stack.losses().iter().for_each(|loss| job.reporter.fail(path, loss));

    let align::Options { model, deformable, .. } = job.options.model.options();
    let options = StackOptions { model, deformable, reference, channel: job.options.channel };
    let reports = stack.find_motions(&options, &mut |_, done| {
        job.reporter.progress("Finding the motions", done);
        Ok(())
    })?;
    stack.remarks(&reports, reference).iter().for_each(|remark| job.reporter.warn(remark));
    let plans: Vec<FramePlan> = reports.iter().map(|report| report.plan.clone()).collect();
    if job.options.mean {
        let are_aligned = Vec::from_iter(reports.iter().map(|report| report.alignment.transform().is_some()));
        let mut on_progress = |done| {
            job.reporter.progress("Averaging", done);
            Ok(())
        };
        let mean = job.out.draft(|sink| stack.save_mean(&plans, &are_aligned, sink, &mut on_progress));
        // The frames are saved even if they have no mean.
        match mean.and_then(|(mean, ())| job.out.keep([(mean, mean_name)])) {
            Ok(outputs) => job.reporter.add(
                path,
                "Averaged the aligned frames.",
                &outputs,
                serde_json::json!({ "status": "aligned" }),
            ),
            Err(error) => job.reporter.fail(path, error),
        }
    }
    if is_one_file {
        return Ok(save_whole((path, &stem), &mut stack, &reports, &plans, None, job)?);
    }

    let interpolations = stack.interpolations(&plans, job.options.interpolation);
    for (index, (file, stem)) in files.iter().zip(&stems).enumerate() {
        job.reporter.progress("Saving", index as f64 / files.len() as f64);
        let [start, end] =
            [index, index + 1].map(|file| stack.frames().all.partition_point(|frame| frame.file < file));
        save_one_of_many(file, stem, &reports[start..end], &plans[start..end], &interpolations, job)
            .unwrap_or_else(|error| job.reporter.fail(file, error));
    }
    let names: Vec<String> = files.iter().map(|file| job.system.input(file).name).collect();
    let outputs = job
        .out
        .keep([(job.out.draft_text(&motion_table(&reports, stack.frames(), &names)?)?, table_name)])?;
    job.reporter.add_frames(path, &reports, &outputs);
    Ok(())
}

/// Saves the stack in one file as one TIFF, with its table of motions and any named `transform` file.
pub fn save_whole<'a>(
    (path, stem): (&str, &str),
    stack: &mut Stack,
    reports: &[FrameReport],
    plans: &[FramePlan],
    transform: Option<(Draft<'a>, String)>,
    job: &mut Job<'a, '_>,
) -> Result<()> {
    let (interpolations, count) =
        (stack.interpolations(plans, job.options.interpolation), stack.frames().page_count());
    let mut on_page = |page: usize, error: Option<Error>| {
        job.reporter.progress("Saving", (page + 1) as f64 / count as f64);
        error.inspect(|error| job.reporter.fail(path, format!("Page {page} is left empty. {error}")));
        Ok(())
    };
    let (image, _) = job.out.draft(|sink| stack.save(plans, &interpolations, sink, &mut on_page))?;
    let table = job.out.draft_text(&motion_table(reports, stack.frames(), &[])?)?;
    let outputs = job.out.keep([image, table].into_iter().zip(names_for(stem)).chain(transform))?;
    job.reporter.add_frames(path, reports, &outputs);
    Ok(())
}

/// Saves a file of a folder with all its pages, or not at all.
fn save_one_of_many(
    path: &str,
    stem: &str,
    reports: &[FrameReport],
    plans: &[FramePlan],
    interpolations: &[Option<Interpolation>],
    job: &mut Job,
) -> Result<()> {
    let mut file = Stack::open(vec![job.system.input(path)])?;
    // The folder also has a place for each slice that a file has lost.
    let count = file.frames().all.len().min(plans.len());
    let (reports, plans) = (&reports[..count], &plans[..count]);
    let (draft, format) = job
        .out
        .draft(|sink| file.save(plans, interpolations, sink, &mut |_, error| error.map_or(Ok(()), Err)))?;
    let outputs = job.out.keep([(draft, format!("{stem}-aligned.{}", format.extension()))])?;
    let [report] = reports else {
        job.reporter.add_frames(path, reports, &outputs);
        return Ok(());
    };
    let entry = brief(report);
    let message = entry["reason"]
        .as_str()
        .map_or("Aligned.".into(), |reason| format!("No match ({reason}), so it is saved as it is."));
    job.reporter.add(path, &message, &outputs, entry);
    Ok(())
}
