//! Resamples an image through a motion, with all that its file held.

use crate::threads::map_in_order;
use crate::{Calibration, Error, Format, Image, ItkFrame, Metadata, Result, SampleType};
use descent_lab_imaging::geometry::{Matrix, Transform};
use descent_lab_imaging::{Canvas, Interpolation, Layout, Outside, Warp};
use std::ops::Range;

/// A motion, with what it takes to lay a moving image on the fixed one.
#[derive(Clone, Debug, PartialEq)]
pub struct Motion {
    /// From the fixed image to the moving one.
    pub transform: Transform,
    /// The width and the height of the fixed image.
    pub size: [usize; 2],
    /// That of the fixed image.
    pub calibration: Option<Calibration>,
    /// Where ITK puts the pixels of the fixed image's file, and of the moving one's.
    pub itk_frames: [ItkFrame; 2],
    /// In a volume, how many slices further on the moving one shows what the fixed one shows.
    pub slice_shift: isize,
}

impl Motion {
    /// Onto a fixed image of which only the size is known.
    pub fn onto_size(transform: Transform, size: [usize; 2]) -> Self {
        Self { transform, size, calibration: None, itk_frames: Default::default(), slice_shift: 0 }
    }

    /// The motion between two images. With no `transform`, the moving one keeps its place.
    pub fn between(fixed: &Image, moving: &Image, transform: Option<&Transform>) -> Self {
        Self {
            calibration: fixed.metadata.calibration.clone(),
            itk_frames: [fixed, moving].map(|image| image.metadata.itk_frame.unwrap_or_default()),
            ..Self::onto_size(transform.cloned().unwrap_or(Matrix::IDENTITY.into()), fixed.size())
        }
    }

    /// The same motion onto a canvas that also holds all of `moving`, and the place of that canvas's first pixel in the
    /// fixed image. Fails if part of `moving` lies beyond the horizon of a perspective.
    pub fn expanded(&self, moving: &Image) -> Result<(Self, [f64; 2])> {
        let Canvas { origin, size, .. } = self.canvas().expanded(moving.size())?;
        let mut transform = self.transform.clone();
        transform.matrix = Matrix::translation(origin).then(&transform.matrix);
        if let Some(bend) = &mut transform.bend {
            bend.origin = [0, 1].map(|axis| bend.origin[axis] - origin[axis]);
        }
        let calibration = self.calibration.clone().map(|calibration| calibration.shifted(origin));
        let mut expanded = Self { transform, size, calibration, ..*self };
        // The only file with this canvas is the one that is saved.
        let saved = expanded
            .calibration_of(&moving.metadata)
            .filter(|_| moving.metadata.format == Some(Format::Tiff));
        expanded.itk_frames[0] = ItkFrame::of_tags(saved.as_ref()).unwrap_or_default();
        Ok((expanded, origin))
    }

    /// The calibration that a moving image has once it is resampled.
    pub fn calibration_of(&self, moving: &Metadata) -> Option<Calibration> {
        Calibration::after_motion(
            self.calibration.as_ref(),
            moving.calibration.as_ref(),
            &self.transform,
            self.size,
        )
    }

    /// Nearest for a map of labels, and otherwise cubic.
    pub fn interpolation_for(&self, moving: &Image) -> Interpolation {
        self.canvas().interpolation_for(moving)
    }

    /// The metadata that a moving image has once it is resampled.
    pub(crate) fn metadata_of(&self, moving: &Metadata) -> Metadata {
        let mut metadata =
            Metadata { calibration: self.calibration_of(moving), itk_frame: None, ..moving.clone() };
        // ImageJ gives the distance between slices in the unit of the pixels.
        if let [Some(old), Some(new)] = [moving, &metadata].map(|one| one.calibration.as_ref()?.unit_length())
            && let Some(spacing) = metadata.image_j.get_mut("spacing").filter(|_| old != new)
            && let Ok(distance) = spacing.parse::<f64>()
        {
            *spacing = (distance * old / new).to_string();
        }
        metadata
    }

    fn canvas(&self) -> Canvas<'_> {
        Canvas { transform: &self.transform, origin: [0.0; 2], size: self.size }
    }

    /// Whether each pixel lands exactly on another.
    fn is_whole_shift(&self) -> bool {
        let Transform { matrix, bend } = &self.transform;
        bend.is_none() && *matrix == Matrix::translation([matrix.0[0][2].round(), matrix.0[1][2].round()])
    }
}

/// How to resample.
#[derive(Clone, Copy, Debug, Default)]
pub struct WarpOptions {
    /// Unless it is given, see [`Motion::interpolation_for`].
    pub interpolation: Option<Interpolation>,
    /// What stands where there is no data. Unless it is given, that is NaN, or an alpha channel for whole numbers.
    pub fill: Option<f64>,
    /// Whether the result has the image's own number type, and not 32-bit floats.
    pub keeps_type: bool,
}

impl WarpOptions {
    /// For an image that is to be saved.
    pub fn for_file(interpolation: Option<Interpolation>) -> Self {
        Self { interpolation, fill: None, keeps_type: true }
    }
}

/// The moving image on the fixed one's pixels. No band leaves the range of values that it had.
///
/// Fails if the result is too large, or if its number type cannot hold the fill.
pub fn warp(moving: &Image, motion: &Motion, options: &WarpOptions) -> Result<Image> {
    let own = moving.sample_type();
    let sample_type = if options.keeps_type { own } else { SampleType::Float32 };
    let interpolation = match options.interpolation {
        // A copy keeps even the numbers that a 32-bit float would round.
        _ if options.keeps_type && motion.is_whole_shift() => Interpolation::Nearest,
        chosen => chosen.unwrap_or_else(|| motion.interpolation_for(moving)),
    };
    // Only cubic weights overshoot.
    let ranges = if interpolation == Interpolation::Cubic {
        moving.samples.ranges(moving.layout.channels)
    } else {
        Vec::new()
    };
    let canvas = motion.canvas();
    let outside = outside(options.fill, sample_type)?;
    let ranges = Vec::from_iter(ranges.iter().map(|range| range.map(|end| end as f32)));
    let whole = !sample_type.is_float();
    let resampling =
        || Warp { interpolation, outside, ranges: &ranges, whole, ..Warp::new(moving, &canvas, canvas.size) };
    let mut result = moving.blank(resampling().layout().check("the result")?, sample_type)?;
    resample(resampling, &mut result)?;
    let is_rounded = |row: &[f64]| row.iter().any(|&value| (f64::from(value as f32) - value).abs() > 0.0);
    if interpolation == Interpolation::Nearest && own.is_wide() && moving.any_row(|_, row| is_rounded(row)) {
        result = with_exact_values(
            &result,
            moving,
            &canvas,
            if options.keeps_type { own } else { SampleType::Float64 },
        )?;
    }

    let adds_alpha = result.layout.channels > moving.layout.channels;
    result.alpha = if adds_alpha { Some(moving.layout.channels) } else { moving.alpha };
    result.metadata = motion.metadata_of(&moving.metadata);
    result.metadata.added_alpha |= adds_alpha;
    let of_file = moving.stored_type();
    let is_plain =
        of_file == SampleType::Float32 || (of_file == result.sample_type() && of_file != SampleType::Float64);
    result.metadata.sample_type = (!is_plain).then_some(of_file);
    Ok(result)
}

/// Fills `result`. The strips of a large one are shared among the threads, each with a [`Warp`] of its own.
fn resample<'a>(resampling: impl Fn() -> Warp<'a> + Sync, result: &mut Image) -> Result<()> {
    /// A smaller image takes a few milliseconds, and is most often one of many that have a thread each.
    const SHARED_FROM: usize = 1 << 20;
    let length = result.layout.row_length();
    if cfg!(target_arch = "wasm32") || length * result.layout.height < SHARED_FROM {
        resampling().run(&mut |start, run| result.samples.write(start, run));
        return Ok(());
    }
    let make = |rows: Range<usize>| {
        let (first, mut strip) = (rows.start * length, vec![0.0; rows.len() * length]);
        let mut write = |start: usize, run: &[f32]| strip[start - first..][..run.len()].copy_from_slice(run);
        resampling().run_on(std::iter::once(rows), &mut write);
        (first, strip)
    };
    let strips = resampling().strips().map(|rows| (rows.clone(), rows.len() * length * size_of::<f32>()));
    map_in_order(strips, make, |(first, strip)| {
        result.samples.write(first, &strip);
        Ok(())
    })
}

fn outside(fill: Option<f64>, sample_type: SampleType) -> Result<Outside> {
    let [least, most] = sample_type.range();
    match fill {
        _ if sample_type.is_float() => Ok(Outside::Fill(fill.unwrap_or(f64::NAN) as f32)),
        None => Ok(Outside::Transparent(most as f32)),
        Some(fill) if (least..=most).contains(&fill) => Ok(Outside::Fill(fill as f32)),
        Some(fill) => Err(Error::invalid("options.fill", fill, format!("a number from {least} to {most}"))),
    }
}

/// Resampling computes in 32-bit floats, which round labels over 2²⁴. Such an image is resampled again as words of 16
/// bits, which nearest interpolation only copies.
fn with_exact_values(
    rounded: &Image,
    moving: &Image,
    canvas: &Canvas,
    sample_type: SampleType,
) -> Result<Image> {
    let (own, channels) = (moving.sample_type(), moving.layout.channels);
    let layout = Layout { channels: channels * own.size() / 2, ..moving.layout };
    let words =
        Image { alpha: None, ..Image::new(layout, moving.samples.reinterpreted(SampleType::Uint16))? };
    let copying = Warp {
        interpolation: Interpolation::Nearest,
        outside: Outside::Fill(0.0),
        ..Warp::new(&words, canvas, canvas.size)
    };
    let mut copied = words.blank(copying.layout(), SampleType::Uint16)?.samples;
    copying.run(&mut |start, run| copied.write(start, run));
    let (copied, mut exact) = (copied.reinterpreted(own), vec![0.0; canvas.size[0] * channels]);
    rounded.map_rows(rounded.layout.channels, sample_type, |y, row: &[f64], made| {
        copied.read(y * exact.len(), &mut exact);
        made.copy_from_slice(row);
        let pairs = made
            .chunks_exact_mut(rounded.layout.channels)
            .zip(exact.chunks_exact(channels))
            .flat_map(|(made, exact)| made.iter_mut().zip(exact));
        // Outside the source the words are 0, and the result has its fill already.
        pairs.filter(|(_, exact): &(_, &f64)| exact.abs() > 0.0).for_each(|(made, &exact)| *made = exact);
    })
}
