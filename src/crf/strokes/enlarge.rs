//! Carries the labels from the working size back to the full size, a row at a time.
//!
//! Near a boundary, a pixel takes the mean marginals of the working pixels around it, weighted by how near
//! and how alike they are (joint bilateral upsampling; Kopf and others 2007). So the boundary follows the
//! edges of the full photograph.

use super::InColour;
use super::labelling::Labelling;
use super::model::StrokeModel;
use super::photo::{Photo, squared_distance};
use crate::crf::potentials::{PerLabel, best_label};
use crate::crf::{MOST_LABELS, UNLABELLED};
use crate::imaging::Raster;
use std::ops::Range;

/// A pixel looks at the working pixel that it lies in, and this many more on each side.
const REACH: usize = 2;
/// The variance, in working pixels, of the weight by distance.
const VARIANCE: f64 = 1.0;

/// The labels of a photograph, which are worked out at full size as its rows are read.
pub struct Segmentation<'a> {
    image: InColour<'a>,
    strokes: &'a dyn Raster,
    photo: Photo,
    /// The user's number for each painted label.
    labels: Vec<u8>,
    /// Indexed by `working pixel * labels.len() + painted label`.
    marginals: Vec<f32>,
    /// Whether each working pixel has another label within reach.
    is_near_boundary: Vec<bool>,
}

impl<'a> Segmentation<'a> {
    /// `image` is the model's photograph at any size, and `strokes` has that size too.
    pub(super) fn new(
        model: &StrokeModel,
        weights: &[f64],
        image: InColour<'a>,
        strokes: &'a dyn Raster,
    ) -> Self {
        let (photo, labelling) = (model.photo.clone(), Labelling::new(model, weights));
        let mut is_near_boundary = vec![false; photo.colours.len()];
        if image.layout().width > photo.width || image.layout().height > photo.height {
            for [i, _] in model.graph.edges().filter(|&[i, j]| labelling.labels[i] != labelling.labels[j]) {
                for row in around(i / photo.width, photo.height) {
                    is_near_boundary[row * photo.width..][around(i % photo.width, photo.width)].fill(true);
                }
            }
        }
        Self {
            image,
            strokes,
            photo,
            labels: model.labels.clone(),
            marginals: labelling.marginals(),
            is_near_boundary,
        }
    }

    /// One more than the highest label. A label that was not painted has no pixel.
    pub fn label_count(&self) -> usize {
        self.labels.last().map_or(0, |&last| usize::from(last) + 1)
    }

    /// The labels of row `y`, and its marginals, indexed by `column * label_count + label`.
    pub fn row(&self, y: usize) -> (Vec<u8>, Vec<f32>) {
        let (layout, photo, count) = (self.image.layout(), &self.photo, self.label_count());
        let (mut samples, mut painted) = (vec![0.0; layout.row_length()], vec![0.0; layout.width]);
        self.image.read(y * samples.len(), &mut samples);
        self.strokes.read(y * painted.len(), &mut painted);
        let (mut labels, mut marginals) = (vec![0; layout.width], vec![0.0; layout.width * count]);
        let v = photo.place(y, layout.width);
        for (x, (pixel, marginals)) in
            samples.chunks(layout.channels).zip(marginals.chunks_mut(count)).enumerate()
        {
            if painted[x] != f32::from(UNLABELLED) && (painted[x] as usize) < count {
                (labels[x], marginals[painted[x] as usize]) = (painted[x] as u8, 1.0);
                continue;
            }
            let found = self.marginals_at([photo.place(x, layout.width), v], pixel);
            labels[x] = self.labels[usize::from(best_label(&found[..self.labels.len()]))];
            self.labels
                .iter()
                .zip(found)
                .for_each(|(&label, share)| marginals[usize::from(label)] = share as f32);
        }
        (labels, marginals)
    }

    fn marginals_at(&self, [u, v]: [f64; 2], pixel: &[f32]) -> PerLabel {
        let (photo, k, mut sums) = (&self.photo, self.labels.len(), [0.0; MOST_LABELS]);
        let (column, row) = ((u as usize).min(photo.width - 1), (v as usize).min(photo.height - 1));
        let mut add = |at: usize, weight: f64| {
            sums.iter_mut()
                .zip(&self.marginals[at * k..][..k])
                .for_each(|(sum, &p)| *sum += weight * f64::from(p));
        };
        if !self.is_near_boundary[row * photo.width + column] {
            add(row * photo.width + column, 1.0);
            return sums;
        }
        let colour = photo.converter.colour(pixel);
        for y in around(row, photo.height) {
            for x in around(column, photo.width) {
                let at = y * photo.width + x;
                let distance = ((x as f64 + 0.5 - u).powi(2) + (y as f64 + 0.5 - v).powi(2)) / VARIANCE;
                let contrast = f64::from(squared_distance(colour, photo.colours[at]) / photo.mean_square);
                // The weight by colour has a heavy tail, so that a pixel unlike all others still finds a label.
                add(at, (-0.5 * distance).exp() / (1.0 + contrast).powi(2));
            }
        }
        let total: f64 = sums.iter().sum();
        sums.map(|sum| sum / total)
    }
}

/// The columns or the rows within reach of one.
fn around(at: usize, length: usize) -> Range<usize> {
    at.saturating_sub(REACH)..length.min(at + REACH + 1)
}
