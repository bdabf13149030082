//! Saves the mean of an aligned stack.

use super::Stack;
use super::save::FramePlan;
use crate::series::{CHANNEL, SLICE};
use crate::{
    Axes, Error, Format, Image, Metadata, Motion, Result, SampleType, Sink, WarpOptions, warp, write_images,
};
use descent_lab_imaging::{Interpolation, Layout};

impl Stack {
    /// Writes the mean of the frames that `are_aligned`, as a TIFF of 32-bit floats. It has a page for each series and
    /// channel, and for each slice of volumes in time. A pixel is the mean of the frames that cover it, and are not
    /// transparent there.
    ///
    /// `on_progress` is told the share that is done. Fails if no frame of a series is aligned.
    pub fn save_mean(
        &mut self,
        plans: &[FramePlan],
        are_aligned: &[bool],
        sink: &mut dyn Sink,
        on_progress: &mut dyn FnMut(f64) -> Result<()>,
    ) -> Result<()> {
        let frames = self.frames.clone();
        if plans.len() != frames.all.len() || are_aligned.len() != plans.len() {
            return Err(Error::refused("the files have changed since their motions were found"));
        }
        let (sources, groups) = (frames.sources(|frame| plans[frame].motion.slice_shift), frames.groups());
        let (mut pages, mut done) = (Vec::new(), 0.0);
        for (series, group) in groups.iter().enumerate() {
            let times = frames.times(group);
            let (slices, channels) =
                (times[0].len(), group.iter().map(|&frame| frames.all[frame].pages.len()).min().unwrap_or(1));
            let axes = Axes::new([(SLICE, slices), (CHANNEL, channels)]);
            for (slice, channel) in (0..slices * channels).map(|page| (page / channels, page % channels)) {
                let mut mean = Mean::default();
                for frame in times.iter().map(|volume| volume[slice]) {
                    let source = sources[frames.all[frame].pages[channel]].filter(|_| are_aligned[frame]);
                    // A page that cannot be read is reported when the stack is aligned or saved.
                    let page = source.and_then(|source| self.read(source).ok());
                    if let (Some(page), Some(shape)) = (page, plans[frame].shape) {
                        mean.add(&page, &Motion { size: shape.size, ..plans[frame].motion.clone() })?;
                    }
                    done += 1.0;
                    on_progress(done / frames.page_count() as f64)?;
                }
                let mut page = mean.finish()?;
                (page.metadata.axes, page.metadata.series) =
                    (Some(axes.clone()), (groups.len() > 1).then_some(series));
                pages.push(page);
            }
        }
        write_images(&pages, sink)
    }
}

/// A running mean of aligned pages.
#[derive(Default)]
struct Mean {
    /// The first page with the most bands.
    first: Option<Image>,
    /// Its count of bands, without alpha.
    bands: usize,
    /// The sum and the count of each number.
    totals: Vec<(f64, u32)>,
}

impl Mean {
    fn add(&mut self, page: &Image, motion: &Motion) -> Result<()> {
        let aligned = warp(
            page,
            motion,
            &WarpOptions { interpolation: Some(Interpolation::Cubic), ..WarpOptions::default() },
        )?;
        let (Layout { width, height, channels }, alpha) = (aligned.layout, aligned.alpha);
        let own = Vec::from_iter((0..channels).filter(|&band| Some(band) != alpha));
        if own.len() > 1 && self.bands > 1 && own.len() != self.bands {
            return Err(Error::refused("the frames differ in their bands, so they have no mean"));
        }
        // Among colour frames, a grey one counts in every band.
        if own.len() > self.bands {
            self.totals.resize(width * height, (0.0, 0));
            self.totals =
                self.totals.iter().flat_map(|&total| std::iter::repeat_n(total, own.len())).collect();
            (self.first, self.bands) = (Some(aligned.clone()), own.len());
        }
        // A pixel that is mostly transparent has its colour from its neighbours.
        let visible = alpha.map(|alpha| (alpha, aligned.samples.ranges(channels)[alpha][1] as f32 / 2.0));
        let values = aligned.samples.to_vec::<f32>();
        let pixels = self.totals.chunks_exact_mut(self.bands).zip(values.chunks_exact(channels));
        for (totals, pixel) in
            pixels.filter(|(_, pixel)| visible.is_none_or(|(alpha, least)| pixel[alpha] > least))
        {
            let values = own.iter().cycle().map(|&band| pixel[band]);
            for (total, value) in totals.iter_mut().zip(values).filter(|(_, value)| value.is_finite()) {
                *total = (total.0 + f64::from(value), total.1 + 1);
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<Image> {
        let first = self.first.ok_or_else(|| Error::refused("no frame was aligned, so there is no mean"))?;
        let mut mean = first.blank(Layout { channels: self.bands, ..first.layout }, SampleType::Float32)?;
        mean.alpha = None;
        let Metadata { calibration, is_rgb, image_j, .. } = first.metadata;
        // ImageJ stores signed 16 bits with an offset, and undoes that by its function 0, a straight line. It applies no
        // function to floats, so the line is applied here.
        let term = |key: &str| image_j.get(key)?.parse::<f64>().ok();
        let (offset, gain) =
            term("c0").zip(term("c1")).filter(|_| term("cf") == Some(0.0)).unwrap_or((0.0, 1.0));
        let values = self.totals.iter().map(|&(sum, count)| offset + gain * sum / f64::from(count));
        mean.samples.write(0, &Vec::from_iter(values));
        let image_j = image_j.into_iter().filter(|(key, _)| key == "spacing").collect();
        (mean.bit_depth, mean.metadata) = (
            32,
            Metadata { format: Some(Format::Tiff), calibration, is_rgb, image_j, ..Metadata::default() },
        );
        Ok(mean)
    }
}
