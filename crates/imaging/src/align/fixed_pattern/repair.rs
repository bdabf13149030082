//! Removes the two kinds of fixed pattern that can be told outright: shared masks, and stripes.

use crate::align::prepare::{Prepared, PreparedPair};
use crate::filters::{inpaint, smooth};
use crate::raster::{Image, combine, or_zero, sum_of_products};
use crate::resampling::Level;
use crate::statistics::quantile;

/// Both images, with any shared mask painted out and any shared stripes subtracted.
pub fn repair_pattern(pair: &PreparedPair) -> [Prepared; 2] {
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
    /// So many pixels of a line give its median well enough.
    const SAMPLES_A_LINE: usize = 100;
    /// Steps that correlate less than this between the images are the scene's, or noise.
    const SHARED: f32 = 0.8;
    let size = images[0].size();
    let [a, b] = images.each_ref().map(|image| {
        let pixel =
            |line: usize, along: usize| if axis == 0 { image.at(line, along) } else { image.at(along, line) };
        let median_step = |line: usize| {
            let along = (0..size[1 - axis]).step_by(1 + size[1 - axis] / SAMPLES_A_LINE);
            let steps = along.map(|along| f64::from(pixel(line, along) - pixel(line.max(1) - 1, along)));
            or_zero(quantile(steps.filter(|step| !step.is_nan()).collect(), 0.5) as f32)
        };
        (0..size[axis]).map(median_step).collect::<Vec<f32>>()
    });
    if sum_of_products(&a, &b) > SHARED * (sum_of_products(&a, &a) * sum_of_products(&b, &b)).sqrt() {
        let mut offsets = combine(&a, &b, f32::midpoint);
        (1..offsets.len()).for_each(|line| offsets[line] += offsets[line - 1]);
        for image in images {
            for (y, row) in image.data_mut().chunks_exact_mut(size[0]).enumerate() {
                row.iter_mut().enumerate().for_each(|(x, pixel)| *pixel -= offsets[[x, y][axis]]);
            }
        }
    }
}

/// Paints out the pixels that are black in both images or white in both, if those have the same outline.
///
/// That is how files mark missing data, and how hot pixels and lettering look.
fn fill_shared_mask(images: &mut [Image; 2]) {
    /// A shorter shared outline, in pixels, may be chance.
    const LEAST_OUTLINE: usize = 20;
    /// Once the mask is smoothed, this takes in the four pixels beside one of it, and not the diagonal ones.
    const NEAR_MASK: f32 = 0.1;
    let width = images[0].width();
    for extreme in [f32::min, f32::max] {
        let [a, b] = [0, 1].map(|k| {
            let end = images[k].data().iter().copied().fold(f32::NAN, extreme);
            images[k].data().iter().map(|&pixel| pixel == end).collect::<Vec<bool>>()
        });
        let (mut shared, mut all) = (0, 0);
        for k in width..a.len() {
            let [a, b] = [&a, &b].map(|mask| mask[k] != mask[k - 1] || mask[k] != mask[k - width]);
            (shared, all) = (shared + usize::from(a && b), all + usize::from(a || b));
        }
        if 2 * shared > all && shared > LEAST_OUTLINE {
            let mask = smooth(a.iter().zip(b).map(|(&a, b)| f32::from(a && b)).collect(), width, &[1]);
            for image in images.iter_mut() {
                // The pixels beside the mask may be mixed with it.
                image
                    .data_mut()
                    .iter_mut()
                    .zip(&mask)
                    .filter(|(_, near)| **near > NEAR_MASK)
                    .for_each(|(pixel, _)| *pixel = f32::NAN);
                inpaint(image);
            }
        }
    }
}
