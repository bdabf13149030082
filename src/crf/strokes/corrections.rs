//! Keeps the effect of a short stroke near that stroke.
//!
//! A short stroke is mostly a correction, and lies just where colour misleads. Learning from it would spoil other
//! places of that colour. So the model learns from the long strokes alone. Of all that the short ones would change,
//! only the regions that touch them are changed.

use super::labelling::{Labelling, flood};
use super::model::{Priors, StrokeModel};
use super::paint::{self, Lines, Stroke};
use super::photo::Photo;
use crate::Result;
use crate::crf::{Graph, MOST_LABELS, UNLABELLED};
use crate::imaging::{Layout, Raster};

/// A stroke is short if it spans less than this share of the photograph's longer side,
const SHORT_IN_PHOTO: f64 = 0.12;
/// and less than this share of the longest stroke of its label.
const SHORT_IN_LABEL: f64 = 0.5;

/// Whether a stroke is short, by its span and by that of its label's longest, as shares of the photograph's longer side.
fn is_short(span: f64, longest: f64) -> bool {
    span < SHORT_IN_PHOTO.min(SHORT_IN_LABEL * longest)
}

/// The greater of the width and the height of the box around some points.
fn span(points: impl Iterator<Item = [f64; 2]> + Clone) -> f64 {
    let along = |axis: usize| {
        let places = points.clone().map(|point| point[axis]);
        places.clone().fold(f64::MIN, f64::max) - places.fold(f64::MAX, f64::min)
    };
    along(0).max(along(1))
}

/// The model of a photograph and a mask of strokes, in which strokes that touch are one.
/// Fails if the strokes have another size than the image, or a value that is not a label.
pub fn stroke_model(image: &dyn Raster, strokes: &dyn Raster, priors: Priors) -> Result<StrokeModel> {
    paint::check_size(strokes.layout(), image.layout())?;
    let photo = Photo::new(image);
    let (labels, painted) = paint::shrink(strokes, &photo)?;
    let long = long_strokes(&painted, photo.width);
    Ok(corrected_model(photo, labels, [long, painted], priors))
}

/// The model of a photograph and the lines that a brush drew. A short one is a correction even if it touches another.
pub fn line_model(image: &dyn Raster, strokes: &[Stroke], priors: Priors) -> Result<StrokeModel> {
    let (photo, Layout { width, height, .. }) = (Photo::new(image), image.layout());
    let shrink = |strokes: &[Stroke]| paint::shrink(&Lines { strokes, width, height }, &photo);
    let span_of =
        |stroke: &Stroke| (span(stroke.points.as_chunks().0.iter().copied()) + 2.0 * stroke.radius) / 1000.0;
    let mut longest = [0.0; 256];
    for stroke in strokes {
        longest[usize::from(stroke.label)] = span_of(stroke).max(longest[usize::from(stroke.label)]);
    }
    let is_kept = |stroke: &&Stroke| {
        stroke.label == UNLABELLED || !is_short(span_of(stroke), longest[usize::from(stroke.label)])
    };
    let (labels, painted) = shrink(strokes)?;
    let (kept_labels, kept) = shrink(&Vec::from_iter(strokes.iter().filter(is_kept).cloned()))?;
    // The eraser, or other paint, may have left a label with only its short lines.
    let long = long_strokes(if kept_labels == labels { &kept } else { &painted }, photo.width);
    Ok(corrected_model(photo, labels, [long, painted], priors))
}

fn corrected_model(
    photo: Photo,
    labels: Vec<u8>,
    [long, painted]: [Vec<u8>; 2],
    priors: Priors,
) -> StrokeModel {
    let mut model = StrokeModel::new(photo, labels, long, priors);
    if model.labels.len() >= 2 && model.painted != painted {
        let whole = StrokeModel::new(model.photo.clone(), model.labels.clone(), painted, priors);
        let [before, after] = [&model, &whole].map(|model| Labelling::new(model, &model.trained()).labels);
        model.corrected = corrected(&model.graph, [&model.painted, &whole.painted], [&before, &after]);
    }
    model
}

/// The paint without its short strokes. Every label keeps its longest.
fn long_strokes(painted: &[u8], width: usize) -> Vec<u8> {
    let (mut left, mut strokes, mut longest) = (painted.to_vec(), Vec::new(), [0.0; MOST_LABELS]);
    for start in 0..painted.len() {
        let label = std::mem::replace(&mut left[start], UNLABELLED);
        if label == UNLABELLED {
            continue;
        }
        let (mut stroke, mut next) = (vec![start], 0);
        while let Some(&from) = stroke.get(next) {
            // The pixels of a thin slanting stroke touch only at their corners.
            let touching = around(from, width, painted.len() / width);
            stroke
                .extend(touching.filter(|&to| {
                    left[to] == label && std::mem::replace(&mut left[to], UNLABELLED) == label
                }));
            next += 1;
        }
        let length = span(stroke.iter().map(|pixel| [pixel % width, pixel / width].map(|at| at as f64)));
        longest[usize::from(label)] = length.max(longest[usize::from(label)]);
        strokes.push((label, length, stroke));
    }
    let (side, mut long) = (width.max(painted.len() / width) as f64, painted.to_vec());
    for (label, length, stroke) in strokes {
        if is_short(length / side, longest[usize::from(label)] / side) {
            stroke.iter().for_each(|&pixel| long[pixel] = UNLABELLED);
        }
    }
    long
}

/// A pixel and the eight that touch it.
fn around(pixel: usize, width: usize, height: usize) -> impl Iterator<Item = usize> {
    let beside = |at: usize, length: usize| at.saturating_sub(1)..length.min(at + 2);
    beside(pixel / width, height).flat_map(move |y| beside(pixel % width, width).map(move |x| y * width + x))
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
