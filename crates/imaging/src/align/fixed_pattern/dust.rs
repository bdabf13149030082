//! Looks between specks of dust for a scene that has moved.
//!
//! Dust is as soft as a scene, and may be far stronger, so the specks are left out. In what remains, a scene that has
//! shifted a little makes the difference of the frames follow the slopes of their mean, as in Lucas and Kanade's method.
//! Between still frames the difference is noise, which is independent of the mean.

use super::layers::SUBJECT_SPREAD;
use super::sharpness::STILL;
use super::spread::Spread;
use crate::align::prepare::PreparedPair;
use crate::filters::{high_pass, smooth};
use crate::geometry::Matrix;
use crate::raster::{Image, combine};
use crate::resampling::shrink_grey;
use crate::statistics::{quantile, subsample};

/// Specks are looked for at the finest level that has at most this many pixels, which bounds the time.
const MOST_PIXELS: usize = 300_000;
/// The sides of the squares that are averaged, in pixels of that level. A smooth scene shows best in large ones.
const SQUARES: [f64; 3] = [4.0, 8.0, 16.0];
/// The z-score that a shift must reach. Still frames reach it about once in 8,000 pairs.
const SIGNIFICANT_Z: f64 = 4.5;

/// Whether two frames of one size share dark specks, and what lies between those has plainly shifted further than the
/// `still` layer.
pub fn has_moved_behind_dust(pair: &PreparedPair, still: &Matrix) -> bool {
    let levels = pair.fixed.pyramid.levels.iter().zip(&pair.moving.pyramid.levels);
    let mut small = levels.filter(|(level, _)| level.image.data().len() <= MOST_PIXELS);
    let Some((first, second)) = small.next() else { return false };
    let Some(frames) = without_specks([&first.image, &second.image]) else { return false };
    let least = STILL + pair.fixed.content.mean_distance(still, &Matrix::IDENTITY);
    SQUARES.into_iter().any(|side| {
        let shift = shift_between(frames.each_ref().map(|frame| shrink_grey(frame, side)));
        shift.is_some_and(|length| length * side * first.step > least)
    })
}

/// The frames with no data on the dark specks of their mean. `None` unless those hold most of its detail.
fn without_specks(frames: [&Image; 2]) -> Option<[Image; 2]> {
    /// A speck is darker than its surroundings within about this many pixels.
    const SURROUNDINGS: f64 = 8.0;
    /// So many values give the quantiles well enough.
    const SAMPLES: usize = 4000;
    /// A normal variable passes this quantile one standard deviation above its median.
    const ONE_DEVIATION: f64 = 0.84;
    /// A speck is so many standard deviations of the bright side under the median.
    const DARK: f64 = 3.0;
    /// Once the specks are smoothed, this takes in the two or three pixels around each, where it fades out.
    const NEAR_SPECK: f32 = 0.02;
    let [first, second] = frames;
    let width = first.width();
    let mean = first.with_data(combine(first.data(), second.data(), f32::midpoint));
    let detail = smooth(high_pass(&mean, SURROUNDINGS).data().to_vec(), width, &[1]);
    let known = || subsample(&detail, SAMPLES).map(|&value| f64::from(value)).filter(|value| !value.is_nan());
    let [median, bright] = [0.5, ONE_DEVIATION].map(|share| quantile(known().collect(), share));
    let threshold = median - DARK * (bright - median);
    let power_under = |most: f64| -> f64 {
        known().filter(|&value| value < most).map(|value| (value - median).powi(2)).sum()
    };
    if 2.0 * power_under(threshold) <= power_under(f64::INFINITY) {
        return None;
    }
    let specks = detail.iter().map(|&value| f32::from(f64::from(value) < threshold));
    let near = smooth(specks.collect(), width, &[1, 2]);
    let hide = |pixel, near| if near > NEAR_SPECK { f32::NAN } else { pixel };
    Some(frames.map(|frame| frame.with_data(combine(frame.data(), &near, hide))))
}

/// The length of the least-squares shift between two frames, if it is beyond chance and is more than a subject's.
fn shift_between([first, second]: [Image; 2]) -> Option<f64> {
    /// Shading broader than this many pixels is removed, since a change of light would pass for a shift of it.
    const SHADING: f64 = 4.0;
    let [first, second] = [first, second].map(|frame| high_pass(&frame, SHADING));
    let (mut places, mut power) = (Vec::new(), 0.0);
    for y in 1..first.height().saturating_sub(1) {
        for x in 1..first.width().saturating_sub(1) {
            let [a, b] = [&first, &second].map(|frame| {
                [frame.at(x + 1, y) - frame.at(x - 1, y), frame.at(x, y + 1) - frame.at(x, y - 1)]
                    .map(|rise| f64::from(rise) / 2.0)
            });
            let difference = f64::from(first.at(x, y) - second.at(x, y));
            let terms = [0, 1].map(|axis| difference * a[axis].midpoint(b[axis]));
            if (terms[0] + terms[1]).is_finite() {
                places.push(([x as f64, y as f64], terms));
                power += (a[0] * b[0] + a[1] * b[1]) / 2.0;
            }
        }
    }
    let total = [0, 1].map(|axis| places.iter().map(|(_, terms)| terms[axis]).sum::<f64>());
    let length = total[0].hypot(total[1]);
    let along = |terms: &[f64; 2]| (terms[0] * total[0] + terms[1] * total[1]) / length;
    let deviation = places.iter().map(|(_, terms)| along(terms).powi(2)).sum::<f64>().sqrt();
    let (mut by_score, mut by_area) = (Spread::default(), Spread::default());
    for (place, terms) in &places {
        by_score.add(*place, along(terms));
        by_area.add(*place, 1.0);
    }
    let is_layer = length > SIGNIFICANT_Z * deviation && by_score.area() > SUBJECT_SPREAD * by_area.area();
    is_layer.then_some(length / power.max(0.0))
}
