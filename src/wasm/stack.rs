//! Aligning a stack: a list of images, or files that are read a page at a time.

use super::align::to_result;
use super::convert::{Js, member, object, to_js, to_value, typed};
use super::files::FileType;
use super::host::{HostFile, Sink, io_error, thrown};
use super::raster::{from_image, merged, plain, read, to_image};
use super::warp::{to_motion, to_motion_or_none, with_places};
use crate::Error;
use crate::align::{self, ModelChoice};
use crate::settings::{Choice, Form};
use crate::stack::MOST_FRAMES;
use crate::table::read_points;
use descent_lab_files::{self as files, Contents, FramePlan, FrameReport, Frames, Stack, StackOptions};
use js_sys::{Array, Function, Object, Reflect};
use tsify::Ts;
use wasm_bindgen::prelude::*;

fn to_options(options: &JsValue, frames: &Frames) -> Js<StackOptions> {
    let given = to_value(options)?;
    let mut form = Form::new("options", &given)?;
    let align::Options { model, deformable, .. } =
        form.field("model", "", "").choice(ModelChoice::Auto)?.options();
    form.raw("axes", "");
    let count = frames.groups().iter().map(|group| frames.times(group).len()).min().unwrap_or(0);
    let reference = form.field("reference", "", "").whole(0..=count.clamp(1, MOST_FRAMES) - 1, 0)?;
    let channel = form.field("channel", "", "").whole(0..=MOST_FRAMES, 0)?;
    if let Some(given) = form.raw("onProgress", "").filter(|_| !member(options, "onProgress").is_function()) {
        return Err(Error::invalid("options.onProgress", given, "a function").into());
    }
    form.finish()?;
    Ok(StackOptions { model, deformable, reference, channel })
}

/// The axes that the `options` state, if they do.
fn stated_axes(options: &JsValue) -> Js<Option<String>> {
    let given = member(options, "axes");
    if given.is_undefined() || given.is_null() || given.is_string() {
        return Ok(given.as_string());
    }
    Err(Error::invalid("options.axes", to_value(&given)?, "a text such as \"T, Z=12, C=2\"").into())
}

fn result_of(FrameReport { alignment, plan, .. }: &FrameReport) -> Js {
    let result = with_places(to_result(alignment, plan.motion.size)?.js_value(), &plan.motion)?;
    Reflect::set(&result, &"shiftZ".into(), &(plan.motion.slice_shift as f64).into())?;
    Ok(result)
}

/// Gives a result for each image. Its `source` is the image that goes in its place.
#[wasm_bindgen(js_name = registerStack)]
pub fn register_stack(list: &Array, options: &JsValue) -> Js<Array> {
    // A bad frame is found now, and not after minutes of work.
    let pages = list
        .iter()
        .enumerate()
        .map(|(index, page)| to_image(&format!("frames[{index}]"), &page))
        .collect::<crate::Result<Vec<_>>>()?;
    let frames = Frames::of(&[Contents::of_pages(
        pages.iter().map(|page| (page.metadata.series, page.metadata.axes.as_ref())),
    )]);
    let frames =
        stated_axes(options)?.map_or(Ok(frames.clone()), |axes| frames.with_axes(&axes)).map_err(thrown)?;
    let (listener, mut failure) = (member(options, "onProgress").dyn_into::<Function>().ok(), None);
    let mut on_reports = |_: &[FrameReport], done: f64| {
        failure =
            listener.as_ref().and_then(|listener| listener.call1(&JsValue::UNDEFINED, &done.into()).err());
        failure.as_ref().map_or(Ok(()), |_| Err(files::Error::refused("the listener threw")))
    };
    let reports = files::find_motions(
        &frames,
        &mut |page| Ok(pages[page].clone()),
        &to_options(options, &frames)?,
        &mut on_reports,
    );
    let reports = reports.map_err(|error| failure.unwrap_or_else(|| thrown(error)))?;
    let results = reports.iter().map(result_of).collect::<Js<Vec<_>>>()?;
    let sources = frames.sources(|frame| reports[frame].plan.motion.slice_shift);
    let of_page = |(page, frame): (usize, usize)| {
        let channel = frames.all[frame].pages.iter().position(|&own| own == page).unwrap_or(0);
        let source = sources[page].map_or(JsValue::NULL, JsValue::from);
        JsValue::from(merged(&[&results[frame], &object([("source", source), ("channel", channel.into())])]))
    };
    Ok(frames.frame_of_each_page().into_iter().enumerate().map(of_page).collect())
}

/// The name of the interpolation that suits all these frames of one channel, under their `results`.
#[wasm_bindgen(js_name = commonInterpolation, unchecked_return_type = "\"auto\" | \"nearest\" | \"cubic\"")]
pub fn common_interpolation(frames: &Array, results: &Array) -> String {
    let read = |index: usize| {
        let [frame, result] = [frames, results].map(|list| list.get(index as u32));
        to_image("frames", &frame).ok().zip(to_motion_or_none(&result).ok())
    };
    files::common_interpolation(frames.length() as usize, read).key().into()
}

/// A stack in its files. The reports that it gives and takes are `FrameReport`s of `www/labs/align/stack-service.js`.
#[wasm_bindgen]
pub struct StackHandle {
    stack: Stack,
    names: Vec<String>,
}

#[wasm_bindgen]
impl StackHandle {
    /// Counts the pages of the files.
    #[wasm_bindgen(constructor)]
    pub fn new(files: Vec<HostFile>) -> Js<Self> {
        let inputs: Vec<_> = files.iter().map(HostFile::to_input).collect();
        Ok(Self {
            names: inputs.iter().map(|input| input.name.clone()).collect(),
            stack: Stack::open(inputs).map_err(thrown)?,
        })
    }

    /// Takes the pages to be in the order that a user has stated.
    #[wasm_bindgen(js_name = stateAxes)]
    pub fn state_axes(&mut self, text: &str) -> Js<()> {
        self.stack.state_axes(text).map_err(thrown)
    }

    /// Decodes one of the pages of all the files.
    pub fn read(&mut self, page: usize) -> Js<Object> {
        from_image(&self.stack.read(page).map_err(thrown)?, &JsValue::UNDEFINED)
    }

    /// Gives the reports as `frames`, their `table` as CSV, and sentences on `losses` and other `remarks`.
    /// `on_reports` is called with those that have become final, and with the count of frames.
    #[wasm_bindgen(js_name = findMotions)]
    pub fn find_motions(&mut self, options: &JsValue, on_reports: &Function) -> Js {
        let frames = self.stack.frames().clone();
        let options = to_options(options, &frames)?;
        let groups = frames.groups().len();
        let sizes = frames.groups().into_iter().map(|group| frames.times(&group)[0].len());
        let slices = Vec::from_iter(sizes);
        let to_report = |report: &FrameReport| {
            let frame = &frames.all[report.frame];
            let shift = report.plan.motion.slice_shift;
            let source = if shift == 0 {
                Some(frame.pages[options.channel])
            } else {
                frames.sources(|_| shift)[frame.pages[options.channel]]
            };
            Ok(object([
                ("frame", report.frame.into()),
                ("file", frame.file.into()),
                ("series", if groups > 1 { frame.series } else { 0 }.into()),
                ("pages", to_js(&frame.pages)?),
                ("source", source.map_or(JsValue::NULL, JsValue::from)),
                ("slices", slices[if groups > 1 { frame.series } else { 0 }].into()),
                ("result", result_of(report)?),
                ("shape", plain(&report.plan.shape)?),
                ("error", plain(&report.error)?),
            ]))
        };
        let to_list = |reports: &[FrameReport]| reports.iter().map(to_report).collect::<Js<Array>>();
        let tell = |reports: &[FrameReport]| {
            on_reports.call2(&JsValue::UNDEFINED, &to_list(reports)?.into(), &frames.all.len().into())
        };
        let mut on_reports = |reports: &[FrameReport], _| {
            if reports.is_empty() { Ok(()) } else { tell(reports).map(drop).map_err(stopped) }
        };
        let reports = self.stack.find_motions(&options, &mut on_reports).map_err(thrown)?;
        Ok(object([
            ("frames", to_list(&reports)?.into()),
            ("table", files::motion_table(&reports, &frames, &self.names).map_err(thrown)?.into()),
            ("losses", to_js(&self.stack.losses())?),
            ("remarks", to_js(&self.stack.remarks(&reports, options.reference))?),
        ]))
    }

    /// Writes the stack, aligned. `on_progress` is told the share that is done.
    pub fn save(&mut self, reports: &Array, sink: &Sink, on_progress: &Function) -> Js<Ts<FileType>> {
        self.save_by(&to_plans(reports)?, sink, on_progress)
    }

    /// Writes the mean of the aligned frames, as a TIFF.
    #[wasm_bindgen(js_name = saveMean)]
    pub fn save_mean(&mut self, reports: &Array, sink: &Sink, on_progress: &Function) -> Js<()> {
        let (plans, are_aligned) = (to_plans(reports)?, are_aligned(reports));
        let mut tell =
            |done: f64| on_progress.call1(&JsValue::UNDEFINED, &done.into()).map(drop).map_err(stopped);
        sink.fill(|sink| self.stack.save_mean(&plans, &are_aligned, sink, &mut tell))
    }

    /// The same as [`Self::save`] for a stack of masks or of another channel, by the reports of the `source` that was aligned.
    #[wasm_bindgen(js_name = saveLike)]
    pub fn save_like(
        &mut self,
        source: &mut StackHandle,
        reports: &Array,
        sink: &Sink,
        on_progress: &Function,
    ) -> Js<Ts<FileType>> {
        self.check_whole()?;
        let plans = self.stack.plans_from(&mut source.stack, &to_plans(reports)?).map_err(thrown)?;
        self.save_by(&plans, sink, on_progress)
    }

    /// The same, with one result of `register` for every page. They must have the size of that result's `moving` image.
    #[wasm_bindgen(js_name = saveOnto)]
    pub fn save_onto(
        &mut self,
        result: &JsValue,
        moving: &JsValue,
        sink: &Sink,
        on_progress: &Function,
    ) -> Js<Ts<FileType>> {
        self.check_whole()?;
        let plans = self
            .stack
            .plans_onto(&to_motion("result", result, [1, 1])?, to_image("moving", moving)?.size())
            .map_err(thrown)?;
        self.save_by(&plans, sink, on_progress)
    }

    /// A table of points in the frames, as CSV with their aligned places.
    #[wasm_bindgen(js_name = movePoints)]
    pub fn move_points(&mut self, name: &str, table: &[u8], reports: &Array) -> Js<String> {
        let motions: Vec<_> = to_plans(reports)?
            .into_iter()
            .zip(are_aligned(reports))
            .map(|(plan, has_match)| has_match.then_some(plan.motion))
            .collect();
        let page = self.stack.first_readable().map_err(thrown)?;
        files::move_points(&read_points(name, table)?, &motions, &self.stack.frames().axes(), &page)
            .map_err(thrown)
    }

    fn check_whole(&self) -> Js<()> {
        self.stack.losses().pop().map_or(Ok(()), |loss| Err(Error::refused(loss).into()))
    }

    fn save_by(&mut self, plans: &[FramePlan], sink: &Sink, on_progress: &Function) -> Js<Ts<FileType>> {
        let (interpolations, frame_of) =
            (self.stack.interpolations(plans, None), self.stack.frames().frame_of_each_page());
        let mut on_page = |page: usize, error: Option<files::Error>| match error {
            // A frame that was reported as unreadable is left empty. Any other loss must not pass in silence.
            Some(error) if plans[frame_of[page]].shape.is_some() => Err(error),
            _ => on_progress
                .call1(&JsValue::UNDEFINED, &((page + 1) as f64 / frame_of.len() as f64).into())
                .map(drop)
                .map_err(stopped),
        };
        typed(&sink.fill(|sink| self.stack.save(plans, &interpolations, sink, &mut on_page))?.into())
    }
}

fn stopped(thrown: JsValue) -> files::Error {
    files::Error::Io(io_error(thrown))
}

fn are_aligned(reports: &Array) -> Vec<bool> {
    reports.iter().map(|report| !member(&member(&report, "result"), "matrix").is_null()).collect()
}

fn to_plans(reports: &Array) -> Js<Vec<FramePlan>> {
    let to_plan = |report| {
        Ok(FramePlan {
            motion: to_motion_or_none(&member(&report, "result"))?,
            shape: read("shape", &member(&report, "shape"))?,
        })
    };
    reports.iter().map(to_plan).collect()
}

/// A table of points in a moving image, as CSV with their places in the fixed one.
#[wasm_bindgen(js_name = movePoints)]
pub fn move_points(name: &str, table: &[u8], result: &JsValue, moving: &JsValue) -> Js<String> {
    let motions = [Some(to_motion("result", result, [1, 1])?)];
    files::move_points(
        &read_points(name, table)?,
        &motions,
        &Default::default(),
        &to_image("moving", moving)?,
    )
    .map_err(thrown)
}
