//! An image with a label for each pixel.

use crate::crf::{MOST_LABELS, UNLABELLED};
use crate::optim::vector::largest;
use crate::settings::Value;
use crate::{Error, Result};
use std::borrow::Cow;

/// One image may have this many pixels × labels²: 1920 × 1080 with 2 labels, 362 × 362 with 8.
const MOST_PIXEL_PAIRS: usize = 1 << 23;
/// The most pixels of any one image.
pub const MOST_IMAGE_PIXELS: usize = MOST_PIXEL_PAIRS / 4;
/// The longest side. The SIMD kernel pads each side, which would multiply the memory of a longer, thinner image.
const LONGEST_SIDE: usize = 1 << 16;
/// The most images in a data set.
pub const MOST_IMAGES: usize = 100_000;
/// The most pixels in a data set.
pub const MOST_DATA_PIXELS: u64 = 1 << 24;
const LARGEST_VALUE: f64 = 1e100;
/// A new image can lie any distance from the training set. Past this many deviations, nothing changes.
const LARGEST_STANDARD_VALUE: f64 = 1e6;

/// The most channels of an image.
pub const MOST_CHANNELS: usize = 16;

/// An image and its labels, row by row. A pixel's channels stand together.
#[derive(Clone, Debug)]
pub struct LabelledImage {
    width: usize,
    channels: usize,
    observed: Vec<f64>,
    labels: Vec<u8>,
    /// The largest magnitude in `observed`.
    largest: f64,
}

impl LabelledImage {
    /// Takes the width, the height and the count of channels. Fails unless both lists fit that size, the
    /// values are finite, and each label is a whole number below 8 or is [`UNLABELLED`]. Errors call the two
    /// lists by `names`.
    pub fn new(size: [usize; 3], observed: &[f64], labels: &[f64], names: [&str; 2]) -> Result<Self> {
        let image = Self::unlabelled(size, observed, names[0])?;
        Ok(Self { labels: checked_labels(size[0], size[1], labels, names[1], true)?, ..image })
    }

    /// An image whose labels are not known. Fails as [`LabelledImage::new`] does.
    pub fn unlabelled(size: [usize; 3], observed: &[f64], name: &str) -> Result<Self> {
        check_length(size, observed, name)?;
        if let Some(at) = observed.iter().position(|value| !(-LARGEST_VALUE..=LARGEST_VALUE).contains(value))
        {
            let allowed = format!("a finite number, within ±{LARGEST_VALUE:e}");
            return Err(Error::invalid(format!("{name}[{at}]"), Value::from(observed[at]), allowed));
        }
        Ok(Self::trusted(size[0], observed.to_vec(), vec![UNLABELLED; size[0] * size[1]]))
    }

    pub(in crate::crf) fn trusted(width: usize, observed: Vec<f64>, labels: Vec<u8>) -> Self {
        Self { width, channels: observed.len() / labels.len(), largest: largest(&observed), observed, labels }
    }

    /// The count of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The count of rows.
    pub fn height(&self) -> usize {
        self.pixel_count() / self.width
    }

    /// The count of pixels.
    pub fn pixel_count(&self) -> usize {
        self.labels.len()
    }

    /// The count of values that each pixel has.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The pixels.
    pub fn observed(&self) -> &[f64] {
        &self.observed
    }

    /// The labels.
    pub fn labels(&self) -> &[u8] {
        &self.labels
    }

    /// How many pixels have a label.
    pub fn labelled_count(&self) -> usize {
        self.labels.iter().map(|&label| usize::from(label != UNLABELLED)).sum()
    }

    /// Whether its grid has loops. A single row or column is a chain.
    pub(super) fn has_loops(&self) -> bool {
        self.width.min(self.height()) > 1
    }

    pub(in crate::crf) fn largest(&self) -> f64 {
        self.largest
    }

    /// One channel of every pixel.
    pub(super) fn channel(&self, channel: usize) -> Cow<'_, [f64]> {
        self.plane(|pixel| pixel[channel])
    }

    /// The mean of each pixel's channels.
    pub(super) fn grey(&self) -> Cow<'_, [f64]> {
        self.plane(|pixel| pixel.iter().sum::<f64>() / pixel.len() as f64)
    }

    fn plane(&self, value: impl Fn(&[f64]) -> f64) -> Cow<'_, [f64]> {
        match self.channels {
            1 => Cow::Borrowed(&self.observed),
            channels => self.observed.chunks(channels).map(value).collect(),
        }
    }

    /// The squared difference of two pixels, summed over the channels.
    pub(super) fn squared_distance(&self, i: usize, j: usize) -> f64 {
        let [first, second] = [i, j].map(|pixel| &self.observed[pixel * self.channels..][..self.channels]);
        first.iter().zip(second).map(|(a, b)| (a - b) * (a - b)).sum()
    }

    /// The image with `change(scale, value)` for each value, given a scale for each channel.
    pub(super) fn rescaled(mut self, scales: &[Scale], change: fn(Scale, f64) -> f64) -> Self {
        let values = self.observed.iter_mut().zip(scales.iter().cycle());
        values.for_each(|(value, &scale)| *value = change(scale, *value));
        Self::trusted(self.width, self.observed, self.labels)
    }
}

fn check_length([width, height, channels]: [usize; 3], values: &[f64], name: &str) -> Result<()> {
    if values.is_empty() || width.saturating_mul(height).saturating_mul(channels) != values.len() {
        let allowed = match channels {
            1 => format!("a list of width × height = {width} × {height} numbers"),
            _ => format!("a list of width × height × channels = {width} × {height} × {channels} numbers"),
        };
        return Err(Error::invalid(name, format!("a list of {} numbers", values.len()), allowed));
    }
    Ok(())
}

/// The labels of one image. Fails on a wrong length, or on a number that is not a label.
pub fn checked_labels(
    width: usize,
    height: usize,
    labels: &[f64],
    name: &str,
    may_be_partial: bool,
) -> Result<Vec<u8>> {
    check_length([width, height, 1], labels, name)?;
    let fits = |&label: &f64| {
        (label.fract() == 0.0 && (0.0..MOST_LABELS as f64).contains(&label))
            || (may_be_partial && label == f64::from(UNLABELLED))
    };
    match labels.iter().position(|label| !fits(label)) {
        Some(at) => {
            let or_none = if may_be_partial { ", or 255 for no label" } else { "" };
            let allowed = format!("a whole number from 0 to {}{or_none}", MOST_LABELS - 1);
            Err(Error::invalid(format!("{name}[{at}]"), Value::from(labels[at]), allowed))
        }
        None => Ok(labels.iter().map(|&label| label as u8).collect()),
    }
}

/// Fails if one image of this size is too large.
pub fn check_image_size(width: usize, height: usize, label_count: usize) -> Result<()> {
    let most = MOST_PIXEL_PAIRS / (label_count * label_count);
    if width.saturating_mul(height) > most || width.max(height) > LONGEST_SIDE {
        let allowed = format!("at most {most} pixels with {label_count} labels, and {LONGEST_SIDE} a side");
        return Err(Error::invalid("an image's width × height", format!("{width} × {height}"), allowed));
    }
    Ok(())
}

/// Fails if a data set of this many pixels is too large.
pub fn check_total_size(pixels: u64) -> Result<()> {
    if pixels > MOST_DATA_PIXELS {
        return Err(Error::invalid(
            "imageCount × width × height",
            pixels,
            format!("at most {MOST_DATA_PIXELS} pixels"),
        ));
    }
    Ok(())
}

/// The mean and the standard deviation of a training set.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub mean: f64,
    pub deviation: f64,
}

impl Scale {
    /// Over one channel of all pixels, with divisor n − 1. Images of one constant value get a deviation of 1.
    pub fn of(images: &[LabelledImage], channel: usize) -> Self {
        let values =
            || images.iter().flat_map(|image| image.observed[channel..].iter().step_by(image.channels));
        // In units of the spread about one pixel, so that no square overflows or vanishes.
        let (first, count) = (values().next().copied().unwrap_or(0.0), values().count() as f64);
        let spread = values().fold(0.0, |most: f64, value| most.max((value - first).abs()));
        if spread < 1e-290 {
            return Self { mean: first, deviation: 1.0 };
        }
        let mean = first + values().map(|value| value - first).sum::<f64>() / count;
        let squares: f64 = values().map(|value| ((value - mean) / spread).powi(2)).sum();
        Self { mean, deviation: spread * (squares / (count - 1.0)).sqrt() }
    }

    /// How many standard deviations a value is from the mean.
    pub fn standardize(self, value: f64) -> f64 {
        ((value - self.mean) / self.deviation).clamp(-LARGEST_STANDARD_VALUE, LARGEST_STANDARD_VALUE)
    }

    /// A standardized value in the data's own units.
    pub fn restore(self, value: f64) -> f64 {
        self.mean + value * self.deviation
    }
}

/// How many pixels some images have in all.
pub fn pixel_count(images: &[LabelledImage]) -> usize {
    images.iter().map(LabelledImage::pixel_count).sum()
}

/// How many of those have a label.
pub fn labelled_count(images: &[LabelledImage]) -> usize {
    images.iter().map(LabelledImage::labelled_count).sum()
}
