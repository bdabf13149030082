//! Keeps the effect of a short stroke near that stroke.
//!
//! A short stroke is mostly a correction, and lies just where colour misleads. Learning from it would spoil other
//! places of that colour. So the model learns from the long strokes alone. Of all that the short ones would change,
//! only the regions that touch them are changed.

use super::labelling::{Labelling, flood};
use super::model::{Priors, StrokeModel};
use super::paint;
use super::photo::Photo;
use crate::Result;
use crate::crf::{Graph, MOST_LABELS, UNLABELLED};
use crate::imaging::Raster;

/// A stroke is short if it spans less than this share of the photograph's longer side,
const SHORT_IN_PHOTO: f64 = 0.12;
/// and less than this share of the longest stroke of its label.
const SHORT_IN_LABEL: f64 = 0.5;

/// The model of a photograph, with its corrections.
/// Fails if the strokes have another size than the image, or a value that is not a label.
pub fn stroke_model(image: &dyn Raster, strokes: &dyn Raster, priors: Priors) -> Result<StrokeModel> {
    paint::check_size(strokes.layout(), image.layout())?;
    let photo = Photo::new(image);
    let (labels, painted) = paint::shrink(strokes, &photo)?;
    let long = long_strokes(&Graph::grid(photo.width, photo.height), &painted, photo.width);
    let mut model = StrokeModel::new(photo, labels, long, priors);
    if model.labels.len() >= 2 && model.painted != painted {
        let whole = StrokeModel::new(model.photo.clone(), model.labels.clone(), painted, priors);
        let [before, after] = [&model, &whole].map(|model| Labelling::new(model, &model.trained()).labels);
        model.corrected = corrected(&model.graph, [&model.painted, &whole.painted], [&before, &after]);
    }
    Ok(model)
}

/// The paint without its short strokes. Every label keeps its longest.
fn long_strokes(graph: &Graph, painted: &[u8], width: usize) -> Vec<u8> {
    let (mut left, mut strokes, mut longest) = (painted.to_vec(), Vec::new(), [0.0; MOST_LABELS]);
    for start in 0..painted.len() {
        let label = std::mem::replace(&mut left[start], UNLABELLED);
        if label == UNLABELLED {
            continue;
        }
        // The pixels of a thin slanting stroke touch only at their corners, so it is followed across one bare pixel.
        let stroke = flood(graph, vec![start], |from, to| {
            let is_own = left[to] == label;
            if is_own {
                left[to] = UNLABELLED;
            }
            is_own || (painted[from] == label && painted[to] != label)
        });
        let span = |place: &dyn Fn(&usize) -> usize| {
            stroke.iter().map(place).max().unwrap_or(0) - stroke.iter().map(place).min().unwrap_or(0)
        };
        let length = span(&|pixel| pixel % width).max(span(&|pixel| pixel / width)) as f64;
        longest[usize::from(label)] = length.max(longest[usize::from(label)]);
        strokes.push((label, length, stroke));
    }
    let (side, mut long) = (width.max(painted.len() / width) as f64, painted.to_vec());
    for (label, length, stroke) in strokes {
        if length < (SHORT_IN_PHOTO * side).min(SHORT_IN_LABEL * longest[usize::from(label)]) {
            stroke
                .iter()
                .filter(|&&pixel| painted[pixel] == label)
                .for_each(|&pixel| long[pixel] = UNLABELLED);
        }
    }
    long
}

/// The pixels that the short strokes decide, each with its label. `paints` has the long strokes and then all, and
/// `labellings` what each of those gives.
fn corrected(graph: &Graph, paints: [&[u8]; 2], labellings: [&[u8]; 2]) -> Vec<(usize, u8)> {
    let ([long, all], [before, after]) = (paints, labellings);
    let mut is_reached = Vec::from_iter(long.iter().zip(all).map(|(long, all)| long != all));
    let short = (0..all.len()).filter(|&pixel| is_reached[pixel]).collect();
    let reached = flood(graph, short, |from, to| {
        after[to] == after[from] && after[to] != before[to] && !std::mem::replace(&mut is_reached[to], true)
    });
    reached.into_iter().map(|pixel| (pixel, after[pixel])).collect()
}
