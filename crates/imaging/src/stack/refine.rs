//! Makes a motion exact, on the images as they are or on their finest detail, whichever gives the smaller error.
//!
//! What changes in a scene looks a little like motion, by chance. Fine detail has many more independent parts than
//! broad shapes have, so there that chance averages out better.

use super::lucas_kanade::{Growth, Update, lucas_kanade_step};
use crate::filters::high_pass;
use crate::geometry::{Matrix, Model, distance};
use crate::raster::{Image, where_known};
use crate::resampling::resample_cubic;

/// Steps end once one is shorter than this many pixels. Each leaves about a tenth of the error.
const CONVERGED: f64 = 0.05;
/// Steps that only halve an error of a few pixels settle in seven. More than this many mean that noise keeps them
/// from settling.
const MOST_STEPS: usize = 12;
/// The finest detail is what a further blur of this many pixels removes: about the top octave of a smoothed frame.
const DETAIL: f64 = 1.0;

/// Iterates from `matrix` until it converges.
///
/// Gives the last step, with the whole motion as its matrix, and the frame as it lay before that step.
pub fn refine_motion(
    template: &Image,
    frame: &Image,
    mut matrix: Matrix,
    mut model: Model,
    growth: Growth,
) -> Option<(Update, Image)> {
    let mut count = 0;
    loop {
        let aligned = resample_cubic(frame, template.size(), &matrix);
        let last = lucas_kanade_step(template, &aligned, model, growth)?;
        (matrix, model, count) = (last.matrix.then(&matrix), last.model, count + 1);
        if last.length < CONVERGED || count == MOST_STEPS {
            return Some((Update { matrix, ..last }, aligned));
        }
    }
}

/// The same for a scene that is changing, which may be measured better on its fine detail.
///
/// The correlation is that of the images as they are.
pub fn refine_in_change(
    template: &Image,
    frame: &Image,
    matrix: Matrix,
    model: Model,
    growth: Growth,
) -> Option<(Update, Image)> {
    /// Fine detail that is further than this many standard errors from the rest is the sensor's own pattern.
    const AGREEING: f64 = 5.0;
    let (whole, aligned) = refine_motion(template, frame, matrix, model, Growth::NONE)?;
    let centre = template.centre();
    let is_better = |(fine, _): &(Update, Image)| {
        fine.error < whole.error
            && distance(fine.matrix.apply(centre), whole.matrix.apply(centre)) < AGREEING * whole.error
    };
    match refine_motion(&detail_of(template), &detail_of(frame), whole.matrix, model, growth)
        .filter(is_better)
    {
        Some((fine, _)) => {
            let aligned = resample_cubic(frame, template.size(), &fine.matrix);
            Some((Update { correlation: whole.correlation, ..fine }, aligned))
        }
        None if growth == Growth::NONE => Some((whole, aligned)),
        None => refine_motion(template, frame, whole.matrix, model, growth),
    }
}

fn detail_of(image: &Image) -> Image {
    /// Within this many pixels of a side, a blur is lopsided, and would draw that side into the detail.
    const BORDER: usize = 3;
    let (mut detail, [width, height]) = (high_pass(image, DETAIL), image.size());
    let inner = width.saturating_sub(2 * BORDER);
    for (y, row) in detail.data_mut().chunks_exact_mut(width).enumerate() {
        if y < BORDER || y + BORDER >= height || inner == 0 {
            row.fill(f32::NAN);
            continue;
        }
        row[..BORDER].fill(f32::NAN);
        row[width - BORDER..].fill(f32::NAN);
        // The side of missing data is left out too.
        let line = |x: usize, y: usize| &image.data()[y * width + x..][..inner];
        let (left, right, above, below) =
            (line(0, y), line(2 * BORDER, y), line(BORDER, y - BORDER), line(BORDER, y + BORDER));
        for (x, value) in row[BORDER..][..inner].iter_mut().enumerate() {
            *value = where_known(*value, left[x] + right[x] + above[x] + below[x]);
        }
    }
    detail
}
