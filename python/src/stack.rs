//! Stacks. Python hands over one page at a time, so a movie may lie on a disk, in any form that Python can read.

use crate::align::read_warp_options;
use crate::convert::{refusal, to_value};
use crate::image::{Page, engine_error, from_image};
use crate::motion::{GivenMotion, from_alignment};
use crate::supervise::Supervision;
use descent_lab::align::ModelChoice;
use descent_lab::files::{self, Axes, Contents, Frames, Image, Series, StackOptions};
use descent_lab::settings::Form;
use descent_lab::stack::MOST_FRAMES;
use descent_lab::{Error, Progress, Result, Value};
use pyo3::prelude::*;
use std::sync::OnceLock;

type Any<'py> = Bound<'py, PyAny>;

/// The pages of a stack, and how they make frames.
#[pyclass(frozen)]
pub struct Stack {
    frames: Frames,
    /// It gives the [`Page`] of an index.
    read: Py<PyAny>,
}

/// Calls Python from the thread that does the work. The first error stops the work, and is raised once that has ended.
#[derive(Default)]
struct Caller(OnceLock<PyErr>);

impl Caller {
    fn call<T>(&self, work: impl FnOnce(Python) -> PyResult<T>) -> files::Result<T> {
        self.check()?;
        Python::attach(work).map_err(|error| files::Error::refused(self.0.get_or_init(|| error)))
    }

    fn check(&self) -> files::Result<()> {
        if self.0.get().is_some() { Err(files::Error::refused("it was stopped")) } else { Ok(()) }
    }

    fn run<T: Send>(
        py: Python,
        how: &Supervision,
        work: impl FnOnce(&Self, Progress) -> files::Result<T> + Send,
    ) -> PyResult<T> {
        let caller = Self::default();
        let result = how.run(py, |progress| work(&caller, progress).map_err(engine_error));
        caller.0.into_inner().map_or(result, Err)
    }
}

impl Stack {
    fn page(&self, index: usize, caller: &Caller) -> files::Result<Image> {
        caller.call(|py| self.read.bind(py).call1((index,))?.extract::<Page>()?.to_image())
    }

    /// The frames that share each motion.
    fn times(&self) -> Vec<Vec<usize>> {
        self.frames.groups().iter().flat_map(|group| self.frames.times(group)).collect()
    }
}

#[pymethods]
impl Stack {
    /// `series` has the count of pages in each, and its axes with their lengths, slowest first.
    #[new]
    fn new(series: Vec<(usize, Vec<(char, usize)>)>, read: Py<PyAny>) -> PyResult<Self> {
        let mut contents = Contents::default();
        for (count, axes) in series {
            let (start, axes) = (contents.page_count(), Axes::new(axes));
            if start.saturating_add(count) > MOST_PAGES {
                return Err(refusal(Error::refused(format!(
                    "the stack is over the limit of {MOST_PAGES} pages"
                ))));
            }
            let axes = axes.of_pages(count).cloned().unwrap_or_default();
            contents.series.push(Series { pages: start..start + count, axes, ..Series::default() });
        }
        Ok(Self { frames: Frames::of(&[contents]), read })
    }

    /// [`files::find_motions`], with one result for each time.
    fn find_motions<'py>(&self, options: &Any<'py>, how: Supervision) -> PyResult<Vec<Any<'py>>> {
        let (py, options) = (options.py(), read_options(&to_value("options", options)?).map_err(refusal)?);
        let reports = Caller::run(py, &how, |caller, progress| {
            let mut on_reports = |_: &[_], done| caller.check().and(Ok(progress(done)?));
            files::find_motions(&self.frames, &mut |page| self.page(page, caller), &options, &mut on_reports)
        })?;
        let result = |time: &Vec<usize>| {
            let report = &reports[time[0]];
            let mut motion = report.plan.motion.clone();
            motion.size = report.plan.shape.map_or(motion.size, |shape| shape.size);
            let result = from_alignment(py, &report.alignment, &motion)?;
            result.set_item("shiftZ", motion.slice_shift).and(Ok(result))
        };
        self.times().iter().map(result).collect()
    }

    /// The count of motions that it has.
    fn time_count(&self) -> usize {
        self.times().len()
    }

    /// [`files::warp_pages`], with a motion for each time. `write` is given the index of each page, and its image if it has one.
    fn warp(
        &self,
        motions: Vec<GivenMotion>,
        options: &Any,
        write: Py<PyAny>,
        how: Supervision,
    ) -> PyResult<()> {
        let (py, options, mut of_frames) = (options.py(), read_warp_options(options)?, Vec::new());
        for (time, given) in self.times().into_iter().zip(motions) {
            let motion = given.to_motion([1, 1])?;
            of_frames.extend(time.into_iter().map(|frame| (frame, motion.clone())));
        }
        of_frames.sort_by_key(|&(frame, _)| frame);
        let motions = Vec::from_iter(of_frames.into_iter().map(|(_, motion)| motion));
        Caller::run(py, &how, |caller, progress| {
            let mut take = |index: usize, image: Option<Image>| {
                caller.call(|py| {
                    write.call1(py, (index, image.map(|image| from_image(py, image)).transpose()?)).map(drop)
                })?;
                Ok(progress((index + 1) as f64 / self.frames.page_count() as f64)?)
            };
            files::warp_pages(
                &self.frames,
                &mut |page| self.page(page, caller),
                &motions,
                &options,
                &mut take,
            )
        })
    }
}

/// The list of a stack's pages is held whole, and takes about a gigabyte at this length.
const MOST_PAGES: usize = 1 << 22;

fn read_options(given: &Value) -> Result<StackOptions> {
    let mut form = Form::new("options", given)?;
    let wanted = form.field("model", "", "").choice(ModelChoice::Auto)?.options();
    let reference = form.field("reference", "", "").whole(0..=MOST_FRAMES, 0)?;
    let channel = form.field("channel", "", "").whole(0..=MOST_FRAMES, 0)?;
    form.finish()?;
    Ok(StackOptions { model: wanted.model, deformable: wanted.deformable, reference, channel })
}
