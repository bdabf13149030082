//! Makes a motion exact, on the images as they are or on their finest detail, whichever gives the smaller error.
//!
//! What changes in a scene looks a little like motion, by chance. Fine detail has many more independent parts than
//! broad shapes have, so there that chance averages out better.

use super::frame::resampled;
use super::step::{Growth, Step, step};
use crate::filters::blur;
use crate::geometry::{Matrix, Model};
use crate::raster::Image;

/// Steps end once one is shorter than this many pixels. Each leaves about a tenth of the error.
const SETTLED: f64 = 0.05;
/// Steps that only halve an error of a few pixels settle in seven. More than this many mean that noise keeps them
/// from settling.
const MOST_STEPS: usize = 12;
/// The finest detail is what a further blur of this many pixels removes: about the top octave of a smoothed frame.
const DETAIL: f64 = 1.0;

/// The last step, with the whole motion as its matrix, and the frame as it lay before that step.
pub fn descend(
    mean: &Image,
    frame: &Image,
    mut matrix: Matrix,
    mut model: Model,
    growth: Growth,
) -> Option<(Step, Image)> {
    let mut count = 0;
    loop {
        let aligned = resampled(frame, &matrix, mean);
        let last = step(mean, &aligned, model, growth)?;
        (matrix, model, count) = (last.matrix.then(&matrix), last.model, count + 1);
        if last.length < SETTLED || count == MOST_STEPS {
            return Some((Step { matrix, ..last }, aligned));
        }
    }
}

/// The same for a scene that is changing. The correlation is that of the images as they are.
pub fn descend_in_change(
    mean: &Image,
    frame: &Image,
    matrix: Matrix,
    model: Model,
    growth: Growth,
) -> Option<(Step, Image)> {
    /// Fine detail that is further than this many standard errors from the rest is the sensor's own pattern.
    const AGREEING: f64 = 5.0;
    let (plain, aligned) = descend(mean, frame, matrix, model, Growth::None)?;
    let centre = mean.centre();
    let is_better = |(fine, _): &(Step, Image)| {
        fine.error < plain.error
            && crate::geometry::distance(fine.matrix.apply(centre), plain.matrix.apply(centre))
                < AGREEING * plain.error
    };
    match descend(&detail_of(mean), &detail_of(frame), plain.matrix, model, growth).filter(is_better) {
        Some((fine, _)) => {
            let aligned = resampled(frame, &fine.matrix, mean);
            Some((Step { correlation: plain.correlation, ..fine }, aligned))
        }
        None if growth == Growth::None => Some((plain, aligned)),
        None => descend(mean, frame, plain.matrix, model, growth),
    }
}

fn detail_of(image: &Image) -> Image {
    /// Within this many pixels of a side, a blur is lopsided, and would draw that side into the detail.
    const BORDER: usize = 3;
    let (broad, [width, height]) = (blur(image, DETAIL), [image.width(), image.height()]);
    let is_inner = |at: usize, length: usize| at >= BORDER && at + BORDER < length;
    Image::from_fn(width, height, |x, y| match is_inner(x, width) && is_inner(y, height) {
        // The pixels at that distance are added with no weight, so that the side of missing data is left out too.
        true => {
            let around = image.at(x - BORDER, y)
                + image.at(x + BORDER, y)
                + image.at(x, y - BORDER)
                + image.at(x, y + BORDER);
            image.at(x, y) - broad.at(x, y) + 0.0 * around
        }
        false => f32::NAN,
    })
}
