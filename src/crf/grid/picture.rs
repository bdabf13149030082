//! An image with a label for each pixel.

use crate::crf::MOST_LABELS;
use crate::optim::vector::largest;
use crate::settings::Value;
use crate::{Error, Result};

/// One image may have this many pixels × labels²: 1920 × 1080 with 2 labels, 362 × 362 with 8.
const MOST_PIXEL_PAIRS: usize = 1 << 23;
/// The most pixels of any one image.
pub const MOST_IMAGE_PIXELS: usize = MOST_PIXEL_PAIRS / 4;
/// The longest side. The SIMD kernel pads each side, which would multiply the memory of a longer, thinner image.
const LONGEST_SIDE: usize = 1 << 16;
/// The most images in a data set.
pub const MOST_IMAGES: usize = 100_000;
/// The most pixels in a data set.
const MOST_PIXELS: u64 = 1 << 24;
const LARGEST_VALUE: f64 = 1e100;
/// A new image can lie any distance from the training set. Past this many deviations, nothing changes.
const LARGEST_STANDARD_VALUE: f64 = 1e6;

/// An image and its labels, row by row.
#[derive(Clone, Debug)]
pub struct Picture {
    width: usize,
    observed: Vec<f64>,
    labels: Vec<u8>,
    /// The largest magnitude in `observed`.
    largest: f64,
}

impl Picture {
    /// Fails unless both lists have `width × height` entries, the values are finite and the labels are
    /// whole numbers below 8. Errors call the two lists by `names`.
    pub fn new(
        width: usize,
        height: usize,
        observed: &[f64],
        labels: &[f64],
        names: [&str; 2],
    ) -> Result<Self> {
        let picture = Self::unlabelled(width, height, observed, names[0])?;
        Ok(Self { labels: checked_labels(width, height, labels, names[1])?, ..picture })
    }

    /// An image whose labels are not known; they stand as 0. Fails as [`Picture::new`] does.
    pub fn unlabelled(width: usize, height: usize, observed: &[f64], name: &str) -> Result<Self> {
        check_length(width, height, observed, name)?;
        if let Some(at) = observed.iter().position(|value| !(-LARGEST_VALUE..=LARGEST_VALUE).contains(value))
        {
            let allowed = format!("a finite number, within ±{LARGEST_VALUE:e}");
            return Err(Error::invalid(format!("{name}[{at}]"), Value::from(observed[at]), allowed));
        }
        Ok(Self::trusted(width, observed.to_vec(), vec![0; observed.len()]))
    }

    pub(in crate::crf) fn trusted(width: usize, observed: Vec<f64>, labels: Vec<u8>) -> Self {
        Self { width, largest: largest(&observed), observed, labels }
    }

    /// The count of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The count of rows.
    pub fn height(&self) -> usize {
        self.observed.len() / self.width
    }

    /// The pixels.
    pub fn observed(&self) -> &[f64] {
        &self.observed
    }

    /// The labels.
    pub fn labels(&self) -> &[u8] {
        &self.labels
    }

    pub(in crate::crf) fn largest(&self) -> f64 {
        self.largest
    }
}

fn check_length(width: usize, height: usize, values: &[f64], name: &str) -> Result<()> {
    if values.is_empty() || width.checked_mul(height) != Some(values.len()) {
        let allowed = format!("a list of width × height = {width} × {height} numbers");
        return Err(Error::invalid(name, format!("a list of {} numbers", values.len()), allowed));
    }
    Ok(())
}

/// The labels of one image. Fails on a wrong length, or on a number that is not a label.
pub fn checked_labels(width: usize, height: usize, labels: &[f64], name: &str) -> Result<Vec<u8>> {
    check_length(width, height, labels, name)?;
    match labels.iter().position(|label| label.fract() != 0.0 || !(0.0..MOST_LABELS as f64).contains(label)) {
        Some(at) => {
            let allowed = format!("a whole number from 0 to {}", MOST_LABELS - 1);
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
    if pixels > MOST_PIXELS {
        return Err(Error::invalid(
            "imageCount × width × height",
            pixels,
            format!("at most {MOST_PIXELS} pixels"),
        ));
    }
    Ok(())
}

/// The mean and the standard deviation of a training set.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    mean: f64,
    deviation: f64,
}

impl Scale {
    /// Over all pixels, with divisor n − 1. Images of one constant value get a deviation of 1.
    pub fn of(pictures: &[Picture]) -> Self {
        let values = || pictures.iter().flat_map(|picture| &picture.observed);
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

    pub fn standardize(self, mut picture: Picture) -> Picture {
        for value in &mut picture.observed {
            *value = ((*value - self.mean) / self.deviation)
                .clamp(-LARGEST_STANDARD_VALUE, LARGEST_STANDARD_VALUE);
        }
        Picture::trusted(picture.width, picture.observed, picture.labels)
    }

    /// A standardized value in the data's own units.
    pub fn restore(self, value: f64) -> f64 {
        self.mean + value * self.deviation
    }
}
