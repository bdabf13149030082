//! What the page shows of a photograph with strokes.

use super::paint::Stroke;
use super::{Segmentation, StrokesProblem};
use crate::crf::MOST_LABELS;
use crate::crf::potentials::{best_label, softmax};
use crate::imaging::paint::Picture;
use crate::lab::{Edit, Lab};
use crate::race::ProblemKind;
use crate::settings::{Choice, Form, Value};
use crate::{Race, Result};
use descent_lab_labelling::COLOURS;
use serde::Serialize;
use std::sync::Arc;

/// The label that a cut-out leaves out.
const BACKGROUND: u8 = 0;
/// How strongly a label's colour tints the photograph.
const TINT: f32 = 0.4;

/// What is drawn of a racer's labels.
#[derive(Clone, Copy, PartialEq)]
enum Layer {
    Labels,
    CutOut,
    Photograph,
}

impl Choice for Layer {
    const ALL: &[(Self, &str, &str)] =
        &[(Self::Labels, "labels", ""), (Self::CutOut, "cutOut", ""), (Self::Photograph, "photograph", "")];
}

/// The photograph and its strokes.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct StrokesScene {
    /// The photograph.
    pub photograph: Picture,
    /// The strokes, which may be those that come with the sample.
    pub strokes: Vec<Stroke>,
    /// The labels that are painted.
    pub labels: Vec<u8>,
    /// The colour of each label that there can be.
    pub colours: Vec<[u8; 3]>,
}

/// What the racers make of the photograph. It is empty until two labels are painted.
#[derive(Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct StrokesView {
    /// The photograph with the chosen racer's labels, unless it is asked for as it is.
    pub picture: Option<Picture>,
    /// What colour and texture alone say of each pixel, by each racer's weights.
    pub appearances: Vec<Picture>,
}

impl StrokesProblem {
    fn appearance(&self, weights: &[f64]) -> Picture {
        let (model, photo) = (&self.model, &self.model.photo);
        let pixel = |pixel: usize| {
            let shares = &mut model.appearance(weights, pixel)[..model.label_count()];
            softmax(shares);
            // Grey where all labels are as likely, and the best label's paint where it is certain.
            let (best, even) = (usize::from(best_label(shares)), 1.0 / shares.len() as f64);
            let sureness = (shares[best] - even) / (1.0 - even);
            let shade = |paint: u8| (128.0 + sureness * (f64::from(paint) - 128.0)) as u8;
            let [red, green, blue] = COLOURS[usize::from(model.labels[best])].map(shade);
            [red, green, blue, 255]
        };
        Picture {
            width: photo.width,
            height: photo.height,
            pixels: (0..photo.colours.len()).map(pixel).collect(),
        }
    }

    fn photograph(&self) -> Picture {
        let (layout, converter) = (self.image.layout, self.model.photo.converter);
        let pixel = |pixel: &[f32]| {
            let [red, green, blue] = converter.rgb(pixel).map(|level| (255.0 * level).round() as u8);
            [red, green, blue, 255]
        };
        let pixels = self.image.samples.chunks(layout.channels).map(pixel).collect();
        Picture { width: layout.width, height: layout.height, pixels }
    }

    fn labelled(&self, segmentation: Segmentation, layer: Layer) -> Picture {
        let mut picture = self.photograph();
        let width = picture.width;
        let labels: Vec<_> = (0..picture.height).flat_map(|y| segmentation.row(y).0).collect();
        for (at, (pixel, &label)) in picture.pixels.iter_mut().zip(&labels).enumerate() {
            if layer == Layer::CutOut {
                pixel[3] = if label == BACKGROUND { 0 } else { 255 };
                continue;
            }
            let differs = |other: usize| labels.get(other).is_some_and(|&other| other != label);
            let beside = (at % width > 0 && differs(at - 1)) || ((at + 1) % width > 0 && differs(at + 1));
            let is_outline = beside || differs(at.wrapping_sub(width)) || differs(at + width);
            let tint = if is_outline { 1.0 } else { TINT };
            for (channel, paint) in pixel.iter_mut().zip(COLOURS[usize::from(label)]) {
                *channel = ((1.0 - tint) * f32::from(*channel) + tint * f32::from(paint)) as u8;
            }
        }
        picture
    }
}

impl Lab for StrokesProblem {
    const KIND: ProblemKind = ProblemKind {
        key: "strokes",
        label: "Strokes on a photograph",
        read: |form, seed| Ok(Arc::new(Self::read(form, seed)?)),
    };
    type Scene = StrokesScene;
    type View = StrokesView;

    fn scene(&self, _options: &mut Form) -> Result<StrokesScene> {
        Ok(StrokesScene {
            photograph: self.photograph(),
            strokes: self.strokes.clone(),
            labels: self.model.labels.clone(),
            colours: COLOURS[..MOST_LABELS].to_vec(),
        })
    }

    /// The options are `racer` and `layer`.
    fn view(&self, race: &Race, options: &mut Form) -> Result<StrokesView> {
        let runs = race.runs();
        let racer = options.field("racer", "", "").whole(0..=runs.len() - 1, 0)?;
        if self.model.check_label_count().is_err() {
            return Ok(StrokesView::default());
        }
        let layer = options.field("layer", "", "").choice(Layer::Labels)?;
        let labelled = || self.segment(&runs[racer].params, &self.image, |found| self.labelled(found, layer));
        Ok(StrokesView {
            picture: (layer != Layer::Photograph).then(labelled).transpose()?,
            appearances: runs.iter().map(|run| self.appearance(&run.params)).collect(),
        })
    }

    fn follow_edit(_problem: &Value, set: &Value) -> Vec<Edit> {
        Edit::reset(set, &["image"], &["strokes"])
    }
}
