//! A stack that stays in its files. It is read a page at a time: once to find the motions, and once to save it.

mod frames;
mod hyperstack;
mod mean;
mod motions;
mod resample;
mod save;

pub use frames::{Frame, Frames};
pub use motions::{FrameReport, StackOptions, find_motions, motion_table};
pub use resample::{common_interpolation, warp_pages};
pub use save::FramePlan;

use crate::{CHANNEL, Colours, Contents, Error, Image, ImageFile, Input, Result, SLICE, Shape, TIME};
use descent_lab_imaging::geometry::MotionSummary;

/// The pages of one file, or of many files in turn. Only one file is open at a time.
pub struct Stack {
    inputs: Vec<Input>,
    losses: Vec<String>,
    frames: Frames,
    open: Option<(usize, ImageFile)>,
}

impl Stack {
    /// Counts the pages of the files. One that cannot be opened keeps its place, with pages that cannot be read.
    /// Fails if none can be opened.
    pub fn open(inputs: Vec<Input>) -> Result<Self> {
        let (mut open, mut failure) = (None, None);
        let mut look = |(index, input)| match ImageFile::open(input) {
            Ok(file) => Some(open.insert((index, file)).1.contents().clone()),
            Err(error) => {
                failure.get_or_insert(error);
                None
            }
        };
        let found: Vec<Option<Contents>> = inputs.iter().enumerate().map(&mut look).collect();
        if found.iter().all(Option::is_none) {
            return Err(failure.unwrap_or_else(|| Error::refused("a stack needs at least one file")));
        }
        let loss = |(input, contents): (&Input, &Option<Contents>)| {
            let count = contents.as_ref().filter(|contents| contents.missing_pages > 0)?.page_count();
            Some(format!("{} is cut short: only its first {count} pages are whole.", input.name))
        };
        let losses = inputs.iter().zip(&found).filter_map(loss).collect();
        Ok(Self { inputs, losses, frames: Frames::of(&intended_contents(&found)), open })
    }

    /// Takes the pages of all the files to be in the order that a user has stated. See [`Frames::with_axes`].
    pub fn state_axes(&mut self, text: &str) -> Result<()> {
        self.frames = self.frames.with_axes(text)?;
        Ok(())
    }

    /// How its pages make frames and series.
    pub fn frames(&self) -> &Frames {
        &self.frames
    }

    /// A sentence for each file that is cut short, and so has lost pages.
    pub fn losses(&self) -> Vec<String> {
        self.losses.clone()
    }

    /// A sentence for each thing about these reports that a user might not expect.
    pub fn remarks(&self, reports: &[FrameReport], reference: usize) -> Vec<String> {
        let groups = self.frames.groups();
        let is_unaligned = |group: &Vec<usize>| {
            reports[self.frames.times(group)[reference][0]].alignment.transform().is_none()
        };
        let volumes =
            groups.iter().map(|group| self.frames.times(group)[0].len()).max().filter(|&slices| slices > 1);
        let deepest = reports
            .iter()
            .map(|report| report.plan.motion.slice_shift.abs())
            .max()
            .filter(|&slices| slices > 0);
        let enlarged = reports
            .iter()
            .find_map(|FrameReport { plan, .. }| plan.shape.filter(|shape| shape.size != plan.motion.size));
        let remarks = [
            (reports.len() == 1).then(|| "The file says that its pages are the channels of one frame, so there is nothing to align.".into()),
            (groups.len() > 1)
                .then(|| format!("There are {} series, and each is aligned by itself.", groups.len())),
            groups.iter().any(is_unaligned).then(|| {
                "The reference could not be aligned, so the nearest aligned frame stays fixed.".into()
            }),
            volumes.map(|slices| format!("Each time has one motion, which its {slices} slices share.")),
            deepest.map(|slices| format!("The drift in depth is up to {slices} slice{}. It is corrected, and slices that have left the volume are empty.", if slices > 1 { "s" } else { "" })),
            distortion(reports),
            enlarged.map(|Shape { size: [width, height], .. }| {
                format!("Some frames are larger than the reference, so all are saved at {width} × {height}.")
            }),
        ];
        remarks.into_iter().flatten().collect()
    }

    /// Decodes one of the pages of all the files, with its stored values.
    pub fn read(&mut self, page: usize) -> Result<Image> {
        let &(index, page) =
            self.frames.pages.get(page).ok_or_else(|| Error::invalid("the page", page, "in the stack"))?;
        let file = match self.open.take().filter(|open| open.0 == index) {
            Some((_, file)) => file,
            None => ImageFile::open(&self.inputs[index])?,
        };
        let (_, file) = self.open.insert((index, file));
        if page >= file.contents().page_count() {
            return Err(self.inputs[index].explain(Error::refused("it is cut short"), None));
        }
        file.read(page, Colours::Stored)
    }

    /// The first page that can be read. Fails if there is none.
    pub fn first_readable(&mut self) -> Result<Image> {
        Ok(self.first_of(&Vec::from_iter(0..self.frames.page_count()))?.1)
    }

    fn first_of(&mut self, pages: &[usize]) -> Result<(usize, Image)> {
        let found = pages.iter().find_map(|&page| Some((page, self.read(page).ok()?)));
        found.map_or_else(|| Ok((pages[0], self.read(pages[0])?)), Ok)
    }

    /// [`find_motions`] for these files.
    pub fn find_motions(
        &mut self,
        options: &StackOptions,
        on_reports: &mut dyn FnMut(&[FrameReport], f64) -> Result<()>,
    ) -> Result<Vec<FrameReport>> {
        find_motions(&self.frames.clone(), &mut |page| self.read(page), options, on_reports)
    }
}

/// What each file was meant to hold. One that could not be opened, or that ends within its first volume, is taken to
/// have had the slices and channels of a whole one. Otherwise it would make the slices of all pass for times.
fn intended_contents(found: &[Option<Contents>]) -> Vec<Contents> {
    let has_depth_or_channels = |contents: &&Contents| {
        contents.series.iter().any(|one| one.axes.length(SLICE) > 1 || one.axes.length(CHANNEL) > 1)
    };
    let whole = found.iter().flatten().filter(|one| one.missing_pages == 0).find(has_depth_or_channels);
    let is_partial_volume = |own: &Contents, whole: &Contents| match (&own.series[..], &whole.series[..]) {
        ([part], [usual]) if own.missing_pages > 0 && usual.axes.length(SLICE) > 1 => {
            part.pages.len() < usual.axes.without(TIME).page_count()
        }
        _ => false,
    };
    let intended = |own: &Option<Contents>| match (own, whole) {
        (Some(own), Some(whole)) if is_partial_volume(own, whole) => whole.clone(),
        (Some(own), _) => own.clone(),
        (None, whole) => whole.cloned().unwrap_or(Contents::plain(1)),
    };
    found.iter().map(intended).collect()
}

/// A sentence on how much the frames change in size or shape, if they do. Users measure lengths on the result.
fn distortion(reports: &[FrameReport]) -> Option<String> {
    /// A smaller change, in percent, would be written as none.
    const LEAST: f64 = 0.005;
    let summary = |report: &FrameReport| {
        Some(MotionSummary::of(report.alignment.transform()?, report.plan.motion.size))
    };
    let motions: Vec<MotionSummary> = reports.iter().filter_map(summary).collect();
    let largest = |of: fn(&MotionSummary) -> f64| motions.iter().map(of).fold(0.0, f64::max);
    let size = 100.0 * largest(|motion| (motion.scale - 1.0).abs());
    let shape = 100.0 * largest(|motion| motion.stretch.max(motion.perspective) - 1.0);
    let bend = largest(|motion| motion.bend);
    let changes = [
        (size >= LEAST).then(|| format!("resized by up to {size:.2}%")),
        (shape >= LEAST).then(|| format!("stretched by up to {shape:.2}%")),
        (bend > 0.0).then(|| format!("bent by up to {bend:.1} px")),
    ];
    let changes = Vec::from_iter(changes.into_iter().flatten()).join(" and ");
    (!changes.is_empty()).then(|| {
        format!("Frames are {changes}, which changes the lengths in them. The rigid model keeps lengths.")
    })
}
