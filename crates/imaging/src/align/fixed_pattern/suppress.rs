//! Filters out of two images what is the same in both, by a Wiener filter on each octave of a Laplacian pyramid.

use super::repair::repair_pattern;
use crate::align::prepare::{Prepared, PreparedPair};
use crate::filters::smooth;
use crate::geometry::Matrix;
use crate::raster::{Image, combine, or_zero, where_known};
use crate::resampling::{Level, Pyramid, resample_linear};
use crate::statistics::{quantile, subsample};

/// Two images without their fixed pattern.
pub struct Filtered {
    /// The images after [`repair_pattern`], which keep all their other detail.
    pub repaired: [Prepared; 2],
    /// What differs between those.
    pub changed: [Prepared; 2],
}

impl Filtered {
    pub fn new(pair: &PreparedPair) -> Self {
        let repaired = repair_pattern(pair);
        Self { changed: what_changed(&PreparedPair::of(repaired.each_ref())), repaired }
    }

    /// The pair in which to look for the scene.
    pub fn pair(&self) -> PreparedPair<'_> {
        PreparedPair {
            originals: Some(self.repaired.each_ref()),
            ..PreparedPair::of(self.changed.each_ref())
        }
    }

    /// The same with the fixed image and the moving one exchanged.
    pub fn swapped(self) -> Self {
        let [repaired, changed] = [self.repaired, self.changed].map(|[first, second]| [second, first]);
        Self { repaired, changed }
    }
}

/// Each image with only the detail that differs from the other's, by more than noise does.
///
/// Detail is taken an octave at a time, so a speck of dust goes whole, and the scene around it stays.
fn what_changed(pair: &PreparedPair) -> [Prepared; 2] {
    /// Detail is dropped altogether where the image has fewer pixels than this across.
    const COARSEST_SIDE: f64 = 12.0;
    let pyramids = [&pair.fixed.pyramid, &pair.moving.pyramid];
    let coarsest = pyramids[0].nearest(pair.fixed.whole.area().sqrt() / COARSEST_SIDE);
    let mut noise = f32::INFINITY;
    let mut octaves: Vec<[Level; 2]> = Vec::new();
    for level in (0..coarsest.saturating_sub(1)).step_by(2) {
        let mut details = pyramids.map(|pyramid| detail_of(pyramid, level));
        let gains = gains(&details, &mut noise);
        for detail in &mut details {
            detail.image.data_mut().iter_mut().zip(&gains).for_each(|(detail, gain)| *detail *= gain);
        }
        octaves.push(details);
    }
    // The octaves are added up again, from the coarsest.
    [0, 1].map(|k| {
        let base = &pyramids[k].levels[0];
        let mut sum = Level { image: Image::from_fn(1, 1, |_, _| 0.0), step: 1.0 };
        for detail in octaves.iter().rev().map(|octave| &octave[k]) {
            let coarse = enlarged(&sum, detail);
            sum = with_data(
                detail,
                combine(detail.image.data(), coarse.data(), |fine, coarse| fine + or_zero(coarse)),
            );
        }
        let pixel = |x, y| {
            where_known(if octaves.is_empty() { 0.0 } else { sum.image.at(x, y) }, base.image.at(x, y))
        };
        let image = Image::from_fn(base.image.width(), base.image.height(), pixel);
        Prepared::from_level(Level { image, step: base.step }, pair.fixed.whole)
    })
}

/// What a level shows beyond the level an octave coarser. It is 0 where that is not known.
fn detail_of(pyramid: &Pyramid, level: usize) -> Level {
    let fine = &pyramid.levels[level];
    let coarse = enlarged(&pyramid.levels[level + 2], fine);
    with_data(fine, combine(fine.image.data(), coarse.data(), |fine, coarse| or_zero(fine - coarse)))
}

/// `coarse` at the pixels of `fine`. The pixels along its sides are repeated outwards.
fn enlarged(coarse: &Level, fine: &Level) -> Image {
    /// The finer level reaches up to this many coarse pixels past the outer ones.
    const BORDER: usize = 2;
    let [width, height] = coarse.image.size();
    let within = |at: usize, length: usize| at.saturating_sub(BORDER).min(length - 1);
    let padded = Image::from_fn(width + 2 * BORDER, height + 2 * BORDER, |x, y| {
        coarse.image.at(within(x, width), within(y, height))
    });
    let outer = coarse.to_level().then(&Matrix::translation([BORDER as f64; 2]));
    resample_linear(&padded, fine.image.size(), &fine.to_original(), None, &outer)
}

fn with_data(level: &Level, pixels: Vec<f32>) -> Level {
    Level { image: level.image.with_data(pixels), step: level.step }
}

/// The share of one octave's detail to keep at each pixel: a Wiener filter on the difference of the images.
///
/// `noise` is the power of the noise in the octave before, and becomes this one's.
fn gains([a, b]: &[Level; 2], noise: &mut f32) -> Vec<f32> {
    /// Detail that differs by less than this share of its power is the same detail, under a change of light.
    const SAME: f32 = 0.12;
    /// How many times its lower quartile the local power of noise may be.
    const NOISE_SPREAD: f32 = 2.5;
    /// So many values give that quartile well enough.
    const SAMPLES: usize = 2000;
    let power = |term: fn(f32, f32) -> f32| {
        smooth(combine(a.image.data(), b.image.data(), term), a.image.width(), &[1, 2])
    };
    let (difference, total) = (power(|a, b| (a - b) * (a - b)), power(|a, b| a * a + b * b));
    let sample = subsample(&difference, SAMPLES).map(|&power| f64::from(power));
    // White noise has a quarter of its power left after each octave. The rest of the difference is the scene's.
    *noise = (*noise / 4.0).min(quantile(sample.collect(), 0.25) as f32);
    let floor = NOISE_SPREAD * *noise;
    combine(&difference, &total, |difference, total| {
        (1.0 - (floor + SAME * total) / (difference + 1e-20)).max(0.0) * f32::from(total > 0.0)
    })
}
