//! What the page shows of a photograph with strokes.

use super::paint::Stroke;
use super::{Segmentation, StrokesProblem};
use crate::crf::MOST_LABELS;
use crate::crf::potentials::softmax;
use crate::imaging::paint::Picture;
use crate::lab::{Edit, Lab};
use crate::race::ProblemKind;
use crate::settings::{Form, Value};
use crate::{Race, Result};
use serde::Serialize;
use std::rc::Rc;

/// A colour for each label that stands out on a photograph (Okabe and Ito's, with white for their black).
const PAINTS: [[u8; 3]; MOST_LABELS] = [
    [0, 114, 178],
    [240, 228, 66],
    [0, 158, 115],
    [204, 121, 167],
    [86, 180, 233],
    [213, 94, 0],
    [255, 255, 255],
    [230, 159, 0],
];
/// How strongly a label's colour tints the photograph, of 255.
const TINT: u8 = 110;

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
    /// The labels of the chosen racer, as a tint with outlines to lay over the photograph.
    pub overlay: Option<Picture>,
    /// What colour and texture alone say of each pixel, by each racer's weights.
    pub appearances: Vec<Picture>,
}

impl StrokesProblem {
    fn appearance(&self, weights: &[f64]) -> Picture {
        let (model, photo) = (&self.model, &self.model.photo);
        let pixel = |pixel: usize| {
            let shares = &mut model.appearance(weights, pixel)[..model.label_count()];
            softmax(shares);
            let paints = || shares.iter().zip(model.labels.iter().map(|&label| PAINTS[usize::from(label)]));
            let mixed = |channel: usize| {
                paints().map(|(share, paint)| share * f64::from(paint[channel])).sum::<f64>()
            };
            [mixed(0) as u8, mixed(1) as u8, mixed(2) as u8, 255]
        };
        Picture {
            width: photo.width,
            height: photo.height,
            pixels: (0..photo.colours.len()).map(pixel).collect(),
        }
    }

    fn overlay(&self, segmentation: Segmentation) -> Picture {
        let (width, height) = (self.image.layout.width, self.image.layout.height);
        let labels: Vec<_> = (0..height).flat_map(|y| segmentation.row(y).0).collect();
        let pixel = |(at, &label): (usize, &u8)| {
            let differs = |other: usize| labels.get(other).is_some_and(|&other| other != label);
            let beside = (at % width > 0 && differs(at - 1)) || ((at + 1) % width > 0 && differs(at + 1));
            let is_outline = beside || differs(at.wrapping_sub(width)) || differs(at + width);
            let [red, green, blue] = PAINTS[usize::from(label)];
            [red, green, blue, if is_outline { 255 } else { TINT }]
        };
        Picture { width, height, pixels: labels.iter().enumerate().map(pixel).collect() }
    }
}

impl Lab for StrokesProblem {
    const KIND: ProblemKind = ProblemKind {
        key: "strokes",
        label: "Strokes on a photograph",
        read: |form, seed| Ok(Rc::new(Self::read(form, seed)?)),
    };
    type Scene = StrokesScene;
    type View = StrokesView;

    fn scene(&self, _options: &mut Form) -> Result<StrokesScene> {
        let (layout, converter) = (self.image.layout, self.model.photo.converter);
        let pixel = |pixel: &[f32]| {
            let [red, green, blue] = converter.rgb(pixel).map(|level| (255.0 * level).round() as u8);
            [red, green, blue, 255]
        };
        let pixels = self.image.values.chunks(layout.channels).map(pixel).collect();
        Ok(StrokesScene {
            photograph: Picture { width: layout.width, height: layout.height, pixels },
            strokes: self.strokes.clone(),
            labels: self.model.labels.clone(),
            colours: PAINTS.to_vec(),
        })
    }

    /// The option `racer` says whose labels are drawn.
    fn view(&self, race: &Race, options: &mut Form) -> Result<StrokesView> {
        let runs = race.runs();
        let racer = options.field("racer", "", "").whole(0..=runs.len() - 1, 0)?;
        if self.model.check_label_count().is_err() {
            return Ok(StrokesView::default());
        }
        Ok(StrokesView {
            overlay: Some(self.segment(&runs[racer].params, &self.image, |found| self.overlay(found))?),
            appearances: runs.iter().map(|run| self.appearance(&run.params)).collect(),
        })
    }

    fn follow_edit(_problem: &Value, set: &Value) -> Vec<Edit> {
        Edit::reset(set, &["image"], &["strokes"])
    }
}
