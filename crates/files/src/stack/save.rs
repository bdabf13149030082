//! Saves an aligned stack, a page at a time.

use super::Stack;
use super::frames::{Frame, Sequence};
use super::resample::interpolations;
use crate::series::{CHANNEL, SLICE};
use crate::threads::map_in_order;
use crate::tiff::{SeriesPlan, TiffWriter, inverted};
use crate::write::as_page_of;
use crate::{
    Allocator, Error, Format, Image, Motion, Result, Shape, Sink, WarpOptions, WhiteIsZero, palette,
    usual_alpha, warp, write_image,
};
use descent_lab_imaging::{Interpolation, Layout};

/// How a frame is to be saved.
#[derive(Clone, Debug)]
pub struct FramePlan {
    /// Its motion, which leaves it where it is if it was not aligned.
    pub motion: Motion,
    /// The size of its canvas, with its own depth. There is none if it could not be read.
    pub shape: Option<Shape>,
}

impl FramePlan {
    /// For a page that goes onto a fixed image, whose canvas it takes.
    pub fn onto_fixed(motion: Motion, page: &Image) -> Self {
        Self { shape: Some(Shape { size: motion.size, ..Shape::of(page) }), motion }
    }

    fn motion_onto(&self, size: [usize; 2]) -> Motion {
        Motion { size, ..self.motion.clone() }
    }
}

impl Stack {
    /// The interpolation for each channel: `chosen`, or else what suits most of three frames. One frame can mislead,
    /// and a movie must not change from one kind to the other as it plays.
    pub fn interpolations(
        &mut self,
        plans: &[FramePlan],
        chosen: Option<Interpolation>,
    ) -> Vec<Option<Interpolation>> {
        let motions = Vec::from_iter(plans.iter().map(|plan| &plan.motion));
        interpolations(&self.frames.clone(), &mut |page| self.read(page), &motions, chosen)
    }

    /// The plans for this stack, which is of masks or of another channel, from those of the `source` that was aligned.
    ///
    /// Fails unless it has a frame for each frame or page of the source, of the same size.
    pub fn plans_from(&mut self, source: &mut Self, plans: &[FramePlan]) -> Result<Vec<FramePlan>> {
        let (name, count) = (self.inputs[0].name.clone(), self.frames.all.len());
        let frames: Vec<usize> = match count {
            _ if count == plans.len() => (0..count).collect(),
            _ if count == source.frames.page_count() => source.frames.frame_of_each_page(),
            _ => {
                return Err(Error::refused(format!(
                    "{name} has {count} frames, but must have one for each of the {} frames.",
                    plans.len()
                )));
            }
        };
        // A drift in depth moves pages, so a stack with no axes of its own takes those of the source.
        let slices = |stack: &Self| stack.frames.axes().length(SLICE);
        if plans.iter().any(|plan| plan.motion.slice_shift != 0)
            && (slices(self) != slices(source) || count != plans.len())
        {
            let axes = source.frames.axes();
            let axes = if self.frames.page_count() == plans.len() { axes.without(CHANNEL) } else { axes };
            self.state_axes(
                &Vec::from_iter(axes.0.iter().map(|(axis, length)| format!("{axis}={length}"))).join(","),
            )?;
            return self.plans_from(source, plans);
        }
        let source_size = |source: &mut Self, frame: usize| {
            source.read(source.frames.all[frame].pages[0]).map(|page| page.size())
        };
        let mut own_plans = Vec::new();
        for (own, frame) in frames.into_iter().enumerate() {
            let (page, plan) = (self.read(self.frames.all[own].pages[0])?, &plans[frame]);
            if page.size() != plan.motion.size && source_size(source, frame).ok() != Some(page.size()) {
                let [own, wanted] = [page.size(), plan.motion.size].map(in_words);
                return Err(Error::refused(format!("{name} is {own} pixels, but the frames are {wanted}.")));
            }
            let size = plan.shape.map_or(plan.motion.size, |shape| shape.size);
            own_plans.push(FramePlan {
                motion: plan.motion.clone(),
                shape: Some(Shape { size, ..Shape::of(&page) }),
            });
        }
        Ok(own_plans)
    }

    /// The plans that move every page by one motion. Fails unless the pages have the `size` that it was found for.
    pub fn plans_onto(&mut self, motion: &Motion, size: [usize; 2]) -> Result<Vec<FramePlan>> {
        let frames = self.frames.all.clone();
        let plan = |frame: Frame| {
            let page = self.read(frame.pages[0])?;
            if page.size() != size {
                let ([own, wanted], name) =
                    ([page.size(), size].map(in_words), &self.inputs[frame.file].name);
                return Err(Error::refused(format!(
                    "{name} is {own} pixels, but must have the size of the moving image, {wanted}."
                )));
            }
            Ok(FramePlan::onto_fixed(motion.clone(), &page))
        };
        frames.into_iter().map(plan).collect()
    }

    /// Writes all the pages, aligned, as one file, and gives its format. It is a TIFF unless there is only one page.
    ///
    /// `plans` has one for each frame, and `interpolations` is from [`Self::interpolations`]. `on_page` is told of each page
    /// as it is written, with the error if it cannot be read. Such a page is left empty, unless `on_page` then fails.
    pub fn save(
        &mut self,
        plans: &[FramePlan],
        interpolations: &[Option<Interpolation>],
        sink: &mut dyn Sink,
        on_page: &mut dyn FnMut(usize, Option<Error>) -> Result<()>,
    ) -> Result<Format> {
        if plans.len() != self.frames.all.len() {
            return Err(Error::refused("the files have changed since their motions were found"));
        }
        let options = |channel: usize| WarpOptions::for_file(interpolations.get(channel).copied().flatten());
        if self.frames.page_count() == 1 {
            let motion =
                plans[0].motion_onto(plans[0].shape.map_or(plans[0].motion.size, |shape| shape.size));
            return write_image(&warp(&self.read(0)?, &motion, &options(0))?, sink);
        }
        let (frame_of, sequences) = (self.frames.frame_of_each_page(), self.frames.series.clone());
        let plan_of = |page: usize| &plans[frame_of[page]];
        let series = sequences
            .iter()
            .map(|sequence| self.plan_series(sequence, &plan_of))
            .collect::<Result<Vec<_>>>()?;
        let sources = self.frames.sources(|frame| plans[frame].motion.slice_shift);
        let mut writer = TiffWriter::new(&series, sink)?;
        let indices = sequences
            .iter()
            .zip(&series)
            .flat_map(|(sequence, plan)| sequence.pages.iter().map(move |&index| (index, plan)));
        let allocator = self.inputs[0].allocator;
        let pages = indices.map(|(index, plan)| {
            let channel = self.frames.all[frame_of[index]].pages.iter().position(|&page| page == index);
            let page = sources[index].map(|source| self.read(source));
            let bytes = page.iter().flatten().map(|page| page.samples.byte_length()).sum();
            ((index, plan, options(channel.unwrap_or(0)), page), bytes)
        });
        let resample =
            |(index, plan, options, page): (usize, &SeriesPlan, WarpOptions, Option<Result<Image>>)| {
                let (page, error) = match page {
                    Some(Ok(page)) => (
                        aligned_page(page, plan, &plan_of(index).motion_onto(plan.shape.size), options)?,
                        None,
                    ),
                    missing => (empty_page(plan, allocator)?, missing.and_then(Result::err)),
                };
                Ok((index, as_page_of(plan, page)?, error))
            };
        map_in_order(pages, resample, |made: Result<_>| {
            let (index, page, error) = made?;
            on_page(index, error)?;
            writer.push(&page)
        })?;
        Ok(Format::Tiff)
    }

    fn plan_series<'a>(
        &mut self,
        sequence: &Sequence,
        plan_of: &dyn Fn(usize) -> &'a FramePlan,
    ) -> Result<SeriesPlan> {
        let (index, first) = self.first_of(&sequence.pages)?;
        let (motion, shapes) =
            (&plan_of(index).motion, sequence.pages.iter().filter_map(|&page| plan_of(page).shape));
        let shape = shapes.reduce(Shape::holding).unwrap_or(Shape { size: motion.size, ..Shape::of(&first) });
        let mut metadata = motion.metadata_of(&first.metadata);
        if first.bands() != shape.bands {
            metadata = metadata.without_bands();
        }
        metadata.ome.take_if(|_| !sequence.has_one_naming);
        metadata.axes = Some(sequence.axes.clone());
        Ok(SeriesPlan { page_count: sequence.pages.len(), shape, metadata })
    }
}

fn in_words([width, height]: [usize; 2]) -> String {
    format!("{width} × {height}")
}

/// Fails if the series cannot hold the page whole.
fn aligned_page(page: Image, plan: &SeriesPlan, motion: &Motion, mut options: WarpOptions) -> Result<Image> {
    let holding = plan.shape.holding(Shape { size: plan.shape.size, ..Shape::of(&page) });
    if holding != plan.shape {
        return Err(Error::refused(
            "the channels of a frame differ in their number type or their bands, so one TIFF cannot hold them",
        ));
    }
    let page = with_bands(page, plan.shape.bands)?;
    // A fill spares the alpha channel, which a stack does not keep. It is what will be stored as 0.
    if !page.sample_type().is_float() && plan.metadata.no_data.is_none() {
        let black = || page.blank(Layout { width: 1, height: 1, channels: 1 }, page.sample_type());
        let is_ink = plan.metadata.white_is_zero == Some(WhiteIsZero::Inverted) && page.layout.channels == 1;
        options.fill = Some(if is_ink { inverted(&black()?)?.samples.to_vec()[0] } else { 0.0 });
    }
    warp(&page, motion, &options)
}

/// A page with as many bands as the others of its stack. A folder may mix grey files with colour ones.
fn with_bands(page: Image, bands: usize) -> Result<Image> {
    if page.bands() == bands {
        return Ok(page);
    }
    let page = if page.bands() == 1 { palette::resolved(page, crate::Colours::Colour)? } else { page };
    let (alpha, own_alpha) = (usual_alpha(bands), page.alpha);
    let own_colours = page.layout.channels - usize::from(own_alpha.is_some());
    let opaque = if page.file_type().is_float() { 1.0 } else { page.file_type().range()[1] };
    let mut wider = page.map_pixels(bands, page.sample_type(), |pixel: &[f64], made| {
        for (band, made) in made.iter_mut().enumerate() {
            *made = match band {
                _ if Some(band) == alpha => own_alpha.map_or(opaque, |own| pixel[own]),
                _ if own_colours == 1 => pixel[0],
                _ => pixel[..own_colours].get(band).copied().unwrap_or(0.0),
            };
        }
    })?;
    (wider.alpha, wider.metadata) = (alpha, page.metadata.without_bands());
    Ok(wider)
}

fn empty_page(plan: &SeriesPlan, allocator: Allocator) -> Result<Image> {
    let Shape { size: [width, height], bands: channels, sample_type } = plan.shape;
    let mut page = Image::zeros(Layout { width, height, channels }, sample_type, allocator)?;
    page.metadata = crate::Metadata { added_alpha: false, sample_type: None, ..plan.metadata.clone() };
    Ok(page)
}
