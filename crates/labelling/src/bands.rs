//! Turns an image of any exposure, depth and count of bands into a few channels of a known range.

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
/// An image with less than this share of the usual contrast is taken to be nearly empty, and not to be dim.
/// Stretching it further would turn its noise into objects.
const LEAST_CONTRAST: f32 = 0.5;
/// Under the first share of the usual contrast an image counts as wholly empty, and over the second as not at all.
const EMPTY_CONTRAST: [f32; 2] = [0.2, 0.3];
/// A band whose deviation is further than this factor from that of the shared gain has an exposure of its own.
const MOST_IMBALANCE: f32 = 1.5;
/// A value is cut off at so many standard deviations, so that a hot pixel does not swamp its surroundings.
const FURTHEST: f32 = 30.0;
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

/// The mean and the standard deviation of each band of one image.
#[derive(Clone, Debug)]
pub struct Exposure(Vec<[f32; 2]>);

impl Exposure {
    fn measure(image: &dyn Raster) -> Self {
        let (bands, mut count) = (band_count(image), 0.0);
        // The sums are taken about the first pixel, so that a large offset costs no precision.
        let (mut sums, mut origin) = (vec![[0.0_f64; 2]; bands], None);
        sample_rows(image, SAMPLED_PIXELS, |row| {
            for pixel in row.chunks_exact(bands).filter(|pixel| !pixel[0].is_nan()) {
                count += 1.0;
                for ((sums, &value), &origin) in
                    sums.iter_mut().zip(pixel).zip(origin.get_or_insert_with(|| pixel.to_vec()).iter())
                {
                    let offset = f64::from(value) - f64::from(origin);
                    *sums = [sums[0] + offset, sums[1] + offset * offset];
                }
            }
        });
        let moments = |(sums, origin): (&[f64; 2], f32)| {
            let [mean, square] = sums.map(|sum| sum / f64::max(count, 1.0));
            [(f64::from(origin) + mean) as f32, (square - mean * mean).max(0.0).sqrt() as f32]
        };
        Self(sums.iter().zip(origin.unwrap_or(vec![0.0; bands])).map(moments).collect())
    }

    fn standardize(&self, pixels: &mut [f32]) {
        for pixel in pixels.chunks_exact_mut(self.0.len()) {
            for (value, [mean, deviation]) in pixel.iter_mut().zip(&self.0) {
                *value = ((*value - mean) / deviation).clamp(-FURTHEST, FURTHEST);
            }
        }
    }
}

/// What a model knows of the bands of its images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bands {
    /// The usual standard deviation of each band.
    pub(crate) deviations: Vec<f32>,
    /// The same, as a share of the band's root mean square.
    pub(crate) contrasts: Vec<f32>,
    /// For each channel, the weight of each standardized band.
    pub(crate) components: Vec<Vec<f32>>,
}

impl Bands {
    /// Learns from images that have one count of bands. There must be at least one.
    pub fn of(images: &[&dyn Raster]) -> Self {
        let (count, exposures) =
            (band_count(images[0]), Vec::from_iter(images.iter().map(|&image| Exposure::measure(image))));
        let medians = |of: fn([f32; 2]) -> f32| {
            let median = |band: usize| {
                let mut values = Vec::from_iter(exposures.iter().map(|exposure| of(exposure.0[band])));
                values.sort_by(f32::total_cmp);
                values[values.len() / 2]
            };
            (0..count).map(median).collect()
        };
        let mut bands = Self {
            deviations: medians(|[_, deviation]| deviation),
            contrasts: medians(|[mean, deviation]| {
                deviation / root_mean_square(mean, deviation).max(f32::MIN_POSITIVE)
            }),
            components: vec![vec![1.0]],
        };
        if count > 1 {
            bands.components = principal_components(&bands.covariances(images, exposures), count);
        }
        bands
    }

    /// How many bands an image must have.
    pub fn count(&self) -> usize {
        self.deviations.len()
    }

    /// Measures an image. Fails if it has another count of bands.
    pub fn exposure(&self, image: &dyn Raster) -> Result<Exposure> {
        let in_words = |count| if count == 1 { "1 band".into() } else { format!("{count} bands") };
        if band_count(image) != self.count() {
            let (given, wanted): (String, String) = (in_words(band_count(image)), in_words(self.count()));
            return Err(Error::refused(format!(
                "the image has {given}, but the model was trained on images with {wanted}"
            )));
        }
        Ok(self.limited(Exposure::measure(image)))
    }

    /// Exposure scales all bands alike, while what is in view changes one band's deviation against another's.
    /// So the bands share one gain, as far as their own deviations allow.
    fn limited(&self, mut exposure: Exposure) -> Exposure {
        let usual_total = self.deviations.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let gain = exposure.0.iter().map(|[_, deviation]| deviation).sum::<f32>() / usual_total;
        for (([mean, deviation], usual), contrast) in
            exposure.0.iter_mut().zip(&self.deviations).zip(&self.contrasts)
        {
            let least = LEAST_CONTRAST * usual.min(contrast * root_mean_square(*mean, *deviation));
            let shared = (gain * usual).min(*deviation * MOST_IMBALANCE).max(*deviation / MOST_IMBALANCE);
            *deviation = shared.max(least).max(f32::MIN_POSITIVE);
            // The mean of an empty image is that of one label, so it moves towards the mean that training had.
            let [all, none] = EMPTY_CONTRAST.map(|share| share / LEAST_CONTRAST * least);
            if shared < none {
                let emptiness = ((none - shared) / (none - all)).min(1.0);
                let usual_mean =
                    (usual / contrast * (1.0 - contrast * contrast).abs().sqrt()).copysign(*mean);
                *deviation += emptiness * (least / LEAST_CONTRAST - *deviation);
                *mean += emptiness * (usual_mean - *mean).max(-*deviation).min(*deviation);
            }
        }
        exposure
    }

    /// The covariances of the standardized bands between each pixel and the next. Noise is not shared by neighbours,
    /// so unlike in the usual covariance, a band of pure noise counts for nothing.
    fn covariances(&self, images: &[&dyn Raster], exposures: Vec<Exposure>) -> Vec<f32> {
        let count = self.count();
        let (mut sums, mut pairs) = (vec![0.0; count * count], 0_usize);
        let pixels = (COVARIANCE_COST / (count * count)).min(SAMPLED_PIXELS).div_ceil(images.len());
        for (&image, exposure) in images.iter().zip(exposures) {
            let exposure = self.limited(exposure);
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

fn root_mean_square(mean: f32, deviation: f32) -> f32 {
    (f64::from(mean) * f64::from(mean) + f64::from(deviation) * f64::from(deviation)).sqrt() as f32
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
