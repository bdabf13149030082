//! Turns an image of any exposure, depth and count of bands into a few channels of a known range.

use crate::exposure::{Exposure, medians};
use crate::shades::{Shades, histogram};
use crate::{Error, Result};
use descent_lab_imaging::Raster;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Of more bands than this, only so many principal components are kept.
pub const MOST_CHANNELS: usize = 12;
/// Statistics are taken from about this many pixels of an image, in whole rows.
const SAMPLED_PIXELS: usize = 1 << 16;
/// Covariances are taken from as many pixels as cost this many multiplications, or from the above if they are fewer.
const COVARIANCE_COST: usize = 1 << 27;
/// A histogram is taken from about this many of them.
const HISTOGRAM_PIXELS: usize = 4000;
/// Another guess at an image's exposure is taken only if it has under this share of the misfit,
const CLEARLY_LESS: f32 = 0.5;
/// after this much is added to both, which is about what the chance of sampling gives.
const CHANCE_MISFIT: f32 = 0.02;
/// The rounds of the power method. The components need only be roughly principal.
const POWER_ROUNDS: usize = 30;

/// The count of an image's channels other than alpha.
pub fn band_count(image: &dyn Raster) -> usize {
    image.layout().channels - usize::from(image.alpha().is_some())
}

/// Reads the bands of a part of a row. A pixel that is transparent, or lacks a band, becomes NaN in all.
fn read_bands(image: &dyn Raster, y: usize, columns: &Range<usize>, pixels: &mut Vec<f32>) {
    let (layout, bands) = (image.layout(), band_count(image));
    pixels.resize(columns.len() * layout.channels, 0.0);
    image.read((y * layout.width + columns.start) * layout.channels, pixels);
    if let Some(alpha) = image.alpha() {
        for x in 0..columns.len() {
            let (start, is_clear) = (x * layout.channels, pixels[x * layout.channels + alpha] == 0.0);
            for band in 0..bands {
                pixels[x * bands + band] =
                    if is_clear { f32::NAN } else { pixels[start + band + usize::from(band >= alpha)] };
            }
        }
        pixels.truncate(columns.len() * bands);
    }
    if pixels.iter().fold(false, |lacks, value| lacks | !value.is_finite()) {
        let lacking =
            pixels.chunks_exact_mut(bands).filter(|pixel| pixel.iter().any(|value| !value.is_finite()));
        lacking.for_each(|pixel| pixel.fill(f32::NAN));
    }
}

/// Shows `visit` evenly spread rows that have about so many pixels in all.
fn sample_rows(image: &dyn Raster, pixels: usize, mut visit: impl FnMut(&mut [f32])) {
    let (layout, mut row) = (image.layout(), Vec::new());
    let count = pixels.div_ceil(layout.width).min(layout.height);
    for y in (0..count).map(|k| ((2 * k + 1) as u64 * layout.height as u64 / (2 * count) as u64) as usize) {
        read_bands(image, y, &(0..layout.width), &mut row);
        visit(&mut row);
    }
}

/// The bands of evenly spread pixels that have data.
fn sample(image: &dyn Raster) -> Vec<f32> {
    let (bands, mut pixels) = (band_count(image), Vec::new());
    sample_rows(image, SAMPLED_PIXELS.min(SAMPLED_PIXELS * MOST_CHANNELS / bands), |row| {
        pixels.extend(row.iter().filter(|value| !value.is_nan()));
    });
    pixels
}

/// Enough of some pixels for a histogram.
fn thinned(pixels: &[f32], bands: usize) -> Vec<f32> {
    // An odd stride does not fall into step with the rows of most images.
    pixels
        .chunks_exact(bands)
        .step_by((pixels.len() / bands / HISTOGRAM_PIXELS) | 1)
        .flatten()
        .copied()
        .collect()
}

/// A pixel whose label is known.
#[derive(Clone, Copy, Debug)]
pub struct LabelledPixel {
    /// The place of its image in the list.
    pub image: usize,
    /// Its column and its row.
    pub place: [usize; 2],
    /// The place of its label among those that are present.
    pub output: usize,
}

/// What a model knows of the bands of its images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bands {
    /// That of a usual training image.
    pub(crate) exposure: Exposure,
    /// For each channel, the weight of each standardized band.
    pub(crate) components: Vec<Vec<f32>>,
    pub(crate) shades: Shades,
    /// The standardized bands of the commonest label.
    pub(crate) background: Vec<f32>,
}

impl Bands {
    /// Learns from images that have one count of bands, and from pixels of so many labels, which may be none.
    /// There must be an image.
    pub fn of(images: &[&dyn Raster], labels: usize, pixels: impl Iterator<Item = LabelledPixel>) -> Self {
        let count = band_count(images[0]);
        let own = Vec::from_iter(images.iter().map(|&image| Exposure::measure(&sample(image), count)));
        let usual = Exposure::usual(&own);
        let exposures = Vec::from_iter(own.iter().map(|own| own.balanced(&usual)));
        let components = match count {
            1 => vec![vec![1.0]],
            _ => principal_components(&covariances(images, &exposures), count),
        };
        let (mut by_label, mut pixel) = (vec![Vec::new(); labels], Vec::new());
        let is_faint = Vec::from_iter(own.iter().map(|own| own.is_faint(&usual)));
        for LabelledPixel { image, place: [x, y], output } in pixels.filter(|pixel| !is_faint[pixel.image]) {
            read_bands(images[image], y, &(x..x + 1), &mut pixel);
            exposures[image].standardize(&mut pixel);
            by_label[output].extend(pixel.iter().filter(|value| !value.is_nan()));
        }
        let typical = own.iter().position(|own| *own == usual).unwrap_or(0);
        let whole = usual.standardized(&thinned(&sample(images[typical]), count));
        let mut bands =
            Self { exposure: usual, components, shades: Shades::default(), background: Vec::new() };
        bands.shades = Shades(by_label.iter().map(|pixels| bands.histogram(pixels)).collect());
        let shares = bands.shades.shares(&bands.histogram(&whole));
        let commonest = by_label.iter().zip(shares).max_by(|one, other| one.1.total_cmp(&other.1));
        bands.background = medians(commonest.map_or(&whole, |(pixels, _)| pixels), count);
        bands
    }

    /// How many bands an image must have.
    pub fn count(&self) -> usize {
        self.exposure.0.len()
    }

    /// Finds the exposure of an image. Fails if it has another count of bands.
    ///
    /// The image's own mean and deviation serve as long as the labels have their usual shares of it. If it is empty, or
    /// is filled by what was rare, they give shades that no label has. Then it has the usual exposure, or else its
    /// median is the background.
    pub fn exposure(&self, image: &dyn Raster) -> Result<Exposure> {
        let in_words = |count| if count == 1 { "1 band".into() } else { format!("{count} bands") };
        if band_count(image) != self.count() {
            let (given, wanted): (String, String) = (in_words(band_count(image)), in_words(self.count()));
            return Err(Error::refused(format!(
                "the image has {given}, but the model was trained on images with {wanted}"
            )));
        }
        let pixels = sample(image);
        let own = Exposure::measure(&pixels, self.count()).balanced(&self.exposure);
        let pixels = thinned(&pixels, self.count());
        let moved = self.exposure.moved(&medians(&pixels, self.count()), &self.background);
        let judged = |guess: Exposure| {
            (CHANCE_MISFIT + self.shades.misfit(&self.histogram(&guess.standardized(&pixels))), guess)
        };
        let others = [self.exposure.clone()].into_iter().chain(moved).map(judged);
        Ok(others.fold(judged(own), |best, next| if next.0 < CLEARLY_LESS * best.0 { next } else { best }).1)
    }

    fn histogram(&self, standardized: &[f32]) -> Vec<f32> {
        let channel = |weights: &Vec<f32>| {
            standardized.chunks_exact(self.count()).map(|pixel| dot(pixel, weights)).collect()
        };
        histogram(&Vec::from_iter(self.components.iter().map(channel)))
    }

    /// The channels of a window, and whether each of its pixels has data. Those that have none take the mean.
    pub fn read(
        &self,
        image: &dyn Raster,
        exposure: &Exposure,
        [columns, rows]: &[Range<usize>; 2],
    ) -> (Vec<Vec<f32>>, Vec<bool>) {
        let size = columns.len() * rows.len();
        let mut channels = Vec::from_iter(self.components.iter().map(|_| Vec::with_capacity(size)));
        let (mut has_data, mut row) = (Vec::with_capacity(size), Vec::new());
        for y in rows.clone() {
            read_bands(image, y, columns, &mut row);
            exposure.standardize(&mut row);
            has_data.extend(row.chunks_exact(self.count()).map(|pixel| !pixel[0].is_nan()));
            row.iter_mut().for_each(|value| *value = if value.is_nan() { 0.0 } else { *value });
            for (channel, weights) in channels.iter_mut().zip(&self.components) {
                channel.extend(row.chunks_exact(self.count()).map(|pixel| dot(pixel, weights)));
            }
        }
        (channels, has_data)
    }
}

/// The covariances of the standardized bands between each pixel and the next. Noise is not shared by neighbours,
/// so unlike in the usual covariance, a band of pure noise counts for nothing.
fn covariances(images: &[&dyn Raster], exposures: &[Exposure]) -> Vec<f32> {
    let count = band_count(images[0]);
    let (mut sums, mut pairs) = (vec![0.0; count * count], 0_usize);
    let pixels = (COVARIANCE_COST / (count * count)).min(SAMPLED_PIXELS).div_ceil(images.len());
    for (&image, exposure) in images.iter().zip(exposures) {
        sample_rows(image, pixels, |row| {
            exposure.standardize(row);
            let neighbours = row.chunks_exact(count).zip(row.chunks_exact(count).skip(1));
            for (one, next) in neighbours.filter(|(one, next)| !(one[0] + next[0]).is_nan()) {
                pairs += 1;
                for (sums, value) in sums.chunks_exact_mut(count).zip(one) {
                    sums.iter_mut().zip(next).for_each(|(sum, other)| *sum += value * other);
                }
            }
        });
    }
    let symmetric =
        |at: usize| (sums[at] + sums[at % count * count + at / count]) / (2 * pairs.max(1)) as f32;
    (0..count * count).map(symmetric).collect()
}

fn dot(one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

/// The leading eigenvectors of a symmetric matrix, by the power method, scaled so that the first component has a
/// variance near 1.
fn principal_components(covariances: &[f32], count: usize) -> Vec<Vec<f32>> {
    /// Added to each eigenvalue, so that there is still a direction where bands are flat or copies of each other.
    const SHIFT: f32 = 1e-3;
    let times = |vector: &[f32]| {
        Vec::from_iter(
            covariances.chunks_exact(count).zip(vector).map(|(row, own)| dot(row, vector) + SHIFT * own),
        )
    };
    let mut found: Vec<Vec<f32>> = Vec::new();
    for index in 0..count.min(MOST_CHANNELS) {
        // Each start leans to another band, and has some of all.
        let mut vector = Vec::from_iter((0..count).map(|band| 1.0 / (1 + band.abs_diff(index)) as f32));
        for _ in 0..POWER_ROUNDS {
            vector = times(&vector);
            for earlier in &found {
                let shared = dot(&vector, earlier);
                vector.iter_mut().zip(earlier).for_each(|(own, earlier)| *own -= shared * earlier);
            }
            let length = dot(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
            vector.iter_mut().for_each(|weight| *weight /= length);
        }
        found.push(vector);
    }
    let deviation = dot(&times(&found[0]), &found[0]).max(1.0).sqrt();
    found.iter_mut().flatten().for_each(|weight| *weight /= deviation);
    found
}
