//! Takes out of two frames of one camera what is the same in both: hot pixels, dust, a gain pattern, a mask, a grid
//! or a watermark. What is left is what has changed.

use super::pair::PreparedPair;
use super::plane::{combine, fill_gaps, or_zero, quantile, resample, smooth};
use super::prepared::Prepared;
use crate::geometry::Matrix;
use crate::raster::Image;
use crate::resampling::{Level, Pyramid, spline::four};
use wide::f32x4;

/// Whether the images have one size, and share some detail at either of their two finest octaves.
pub fn may_have_pattern(pair: &PreparedPair) -> bool {
    let levels = pair.fixed.pyramid.levels.iter().zip(&pair.moving.pyramid.levels);
    pair.fixed.size() == pair.moving.size()
        && levels.step_by(2).take(2).any(|(a, b)| share_detail([&a.image, &b.image]))
}

/// Whether some of the finest detail of two images of one size is the same at the same pixels.
pub fn share_detail([a, b]: [&Image; 2]) -> bool {
    /// Detail that correlates less than this is too faint to outdo a scene.
    const NOTABLE: f64 = 0.1;
    /// So many rows give the correlation to about a hundredth.
    const ROWS: usize = 150;
    let (width, mut sums) = (a.width(), [0.0; 3]);
    for y in (1..a.height().saturating_sub(1)).step_by((a.height() / ROWS) | 1) {
        let mut of_row = [f32x4::ZERO; 3];
        for at in (1..width.saturating_sub(4)).step_by(4).map(|x| y * width + x) {
            let detail = |image: &Image| {
                let four = |start| four(image.data(), start);
                four(at) * 4.0 - (four(at - 1) + four(at + 1) + four(at - width) + four(at + width))
            };
            let (a, b) = (detail(a), detail(b));
            let has_data = !(a + b).is_nan();
            let (a, b) = (a & has_data, b & has_data);
            of_row = [of_row[0] + a * b, of_row[1] + a * a, of_row[2] + b * b];
        }
        sums.iter_mut().zip(of_row).for_each(|(sum, lanes)| *sum += f64::from(lanes.reduce_add()));
    }
    sums[0] / (sums[1] * sums[2]).sqrt() > NOTABLE
}

/// The images without the faults that can be mended outright.
pub fn mended(pair: &PreparedPair) -> [Prepared; 2] {
    let mut images = [pair.fixed, pair.moving].map(|image| image.pyramid.levels[0].image.clone());
    fill_shared_mask(&mut images);
    (0..2).for_each(|axis| remove_shared_stripes(&mut images, axis));
    images
        .map(|image| Prepared::from_level(Level { image, step: pair.fixed.finest_step() }, pair.fixed.whole))
}

/// Subtracts the offsets that whole columns (`axis` 0) or rows have in both images.
///
/// The median step from one line to the next is about 0 in a scene.
fn remove_shared_stripes(images: &mut [Image; 2], axis: usize) {
    const SAMPLES: usize = 100;
    /// Steps that correlate less than this between the images are the scene's, or noise.
    const SHARED: f32 = 0.8;
    let size = [images[0].width(), images[0].height()];
    let [a, b] = images.each_ref().map(|image| {
        let shade =
            |line: usize, along: usize| if axis == 0 { image.at(line, along) } else { image.at(along, line) };
        let median_step = |line: usize| {
            let along = (0..size[1 - axis]).step_by(1 + size[1 - axis] / SAMPLES);
            let steps = along.map(|along| f64::from(shade(line, along) - shade(line.max(1) - 1, along)));
            or_zero(quantile(steps.filter(|step| !step.is_nan()).collect(), 0.5) as f32)
        };
        (0..size[axis]).map(median_step).collect::<Vec<f32>>()
    });
    let dot = |a: &[f32], b: &[f32]| combine(a, b, |a, b| a * b).iter().sum::<f32>();
    if dot(&a, &b) > SHARED * (dot(&a, &a) * dot(&b, &b)).sqrt() {
        let mut offsets = combine(&a, &b, f32::midpoint);
        (1..offsets.len()).for_each(|line| offsets[line] += offsets[line - 1]);
        for image in images {
            for (y, row) in image.data_mut().chunks_exact_mut(size[0]).enumerate() {
                row.iter_mut().enumerate().for_each(|(x, shade)| *shade -= offsets[[x, y][axis]]);
            }
        }
    }
}

/// Paints out the pixels that are black in both images or white in both, if those have the same outline.
///
/// That is how files mark missing data, and how hot pixels and lettering look.
fn fill_shared_mask(images: &mut [Image; 2]) {
    let width = images[0].width();
    for extreme in [f32::min, f32::max] {
        let [a, b] = [0, 1].map(|k| {
            let end = images[k].data().iter().copied().fold(f32::NAN, extreme);
            images[k].data().iter().map(|&shade| shade == end).collect::<Vec<bool>>()
        });
        let (mut shared, mut all) = (0, 0);
        for k in width..a.len() {
            let [a, b] = [&a, &b].map(|mask| mask[k] != mask[k - 1] || mask[k] != mask[k - width]);
            (shared, all) = (shared + usize::from(a && b), all + usize::from(a || b));
        }
        if 2 * shared > all && shared > 20 {
            let mask = smooth(a.iter().zip(b).map(|(&a, b)| f32::from(a && b)).collect(), width, &[1]);
            for image in images.iter_mut() {
                // The pixels beside the mask may be mixed with it.
                image
                    .data_mut()
                    .iter_mut()
                    .zip(&mask)
                    .filter(|(_, near)| **near > 0.1)
                    .for_each(|(shade, _)| *shade = f32::NAN);
                fill_gaps(image);
            }
        }
    }
}

/// Each image with only the detail that differs from the other's, by more than noise does.
///
/// Detail is taken an octave at a time, so a speck of dust goes whole, and the scene around it stays.
pub fn what_changed(pair: &PreparedPair) -> [Prepared; 2] {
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
    [0, 1].map(|k| {
        let base = &pyramids[k].levels[0];
        let mut sum = Level { image: Image::from_fn(1, 1, |_, _| 0.0), step: 1.0 };
        for detail in octaves.iter().rev().map(|octave| &octave[k]) {
            let coarse = enlarged(&sum, detail);
            sum = like(
                detail,
                combine(detail.image.data(), coarse.data(), |fine, coarse| fine + or_zero(coarse)),
            );
        }
        let shade =
            |x, y| if octaves.is_empty() { 0.0 } else { sum.image.at(x, y) } + 0.0 * base.image.at(x, y);
        let image = Image::from_fn(base.image.width(), base.image.height(), shade);
        Prepared::from_level(Level { image, step: base.step }, pair.fixed.whole)
    })
}

/// What a level shows beyond the level an octave coarser. It is 0 where that is not known.
fn detail_of(pyramid: &Pyramid, level: usize) -> Level {
    let fine = &pyramid.levels[level];
    let coarse = enlarged(&pyramid.levels[level + 2], fine);
    like(fine, combine(fine.image.data(), coarse.data(), |fine, coarse| or_zero(fine - coarse)))
}

/// `coarse` at the pixels of `fine`. The pixels along its sides are repeated outwards.
fn enlarged(coarse: &Level, fine: &Level) -> Image {
    const BORDER: usize = 2;
    let [width, height] = [coarse.image.width(), coarse.image.height()];
    let within = |at: usize, length: usize| at.saturating_sub(BORDER).min(length - 1);
    let padded = Image::from_fn(width + 2 * BORDER, height + 2 * BORDER, |x, y| {
        coarse.image.at(within(x, width), within(y, height))
    });
    let outer = Matrix(coarse.to_level()).then(&Matrix::translation([BORDER as f64; 2]));
    resample(&padded, [fine.image.width(), fine.image.height()], &Matrix(fine.to_original()), None, &outer)
}

fn like(level: &Level, pixels: Vec<f32>) -> Level {
    let width = level.image.width();
    Level {
        image: Image::from_fn(width, level.image.height(), |x, y| pixels[y * width + x]),
        step: level.step,
    }
}

/// The share of one octave's detail to keep at each pixel: a Wiener filter on the difference of the images.
///
/// `noise` is the power of the noise in the octave before, and becomes this one's.
fn gains([a, b]: &[Level; 2], noise: &mut f32) -> Vec<f32> {
    /// Detail that differs by less than this share of its power is the same detail, under a change of light.
    const SAME: f32 = 0.12;
    /// How many times its lower quartile the local power of noise may be.
    const NOISE_SPREAD: f32 = 2.5;
    let power = |term: fn(f32, f32) -> f32| {
        smooth(combine(a.image.data(), b.image.data(), term), a.image.width(), &[1, 2])
    };
    let (difference, total) = (power(|a, b| (a - b) * (a - b)), power(|a, b| a * a + b * b));
    let sample = difference.iter().step_by((difference.len() / 2000) | 1).map(|&power| f64::from(power));
    // White noise has a quarter of its power left after each octave. The rest of the difference is the scene's.
    *noise = (*noise / 4.0).min(quantile(sample.collect(), 0.25) as f32);
    let floor = NOISE_SPREAD * *noise;
    combine(&difference, &total, |difference, total| {
        (1.0 - (floor + SAME * total) / (difference + 1e-20)).max(0.0) * f32::from(total > 0.0)
    })
}
