//! What the page shows of one image.

use super::CrfProblem;
use crate::crf::potentials::best_label;
use crate::crf::{Budget, Decoder, Inference, Picture, Subject};
use crate::imaging::Image;
use crate::imaging::paint::{self, LABEL_COLOURS};
use crate::lab::{Edit, Lab};
use crate::race::ProblemKind;
use crate::settings::{Alternative, Choice, Form, Value};
use crate::{Race, Result};
use serde::Serialize;
use std::rc::Rc;

/// The image to show.
#[derive(Clone, Copy, Debug)]
pub enum Which<'a> {
    /// One of the data set. Held-out images follow the training ones.
    Index(usize),
    /// Any other, of any size, in the units of the data set.
    New(&'a Image),
}

/// One image, as some weights see it.
#[derive(Clone, Debug)]
pub struct View {
    /// The count of columns.
    pub width: usize,
    /// The count of rows.
    pub height: usize,
    /// Indexed by `pixel * label_count + label`.
    pub marginals: Vec<f32>,
    /// The decoded labels, or the reason that this decoder cannot run.
    pub decoded: std::result::Result<Vec<u8>, String>,
    /// Whether inference converged.
    pub converged: bool,
}

fn single(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| value as f32).collect()
}

impl CrfProblem {
    /// One image of the data set, in the units of the data, with its true labels. Fails if there is none.
    pub fn example(&self, index: usize) -> Result<(Image, Vec<u8>)> {
        let subject = Subject::Index(index);
        let picture = self.crf.picture(&subject)?;
        let image = Image::new(picture.width(), picture.height(), single(&self.crf.restore(&picture)))?;
        Ok((image, picture.labels().to_vec()))
    }

    /// Infers and decodes one image. [`Decoder::Marginals`] takes the largest of the marginals shown.
    /// Fails if the weights or the image do not fit, or if exact inference would take too long.
    pub fn view(
        &self,
        weights: &[f64],
        image: Which,
        inference: Inference,
        decoder: Decoder,
    ) -> Result<View> {
        let subject = match image {
            Which::Index(index) => Subject::Index(index),
            Which::New(image) => {
                let pixels: Vec<_> = image.data().iter().map(|&value| f64::from(value)).collect();
                Subject::New(Picture::unlabelled(image.width(), image.height(), &pixels, "image.data")?)
            }
        };
        let picture = self.crf.picture(&subject)?;
        let marginals = self.crf.infer(weights, &subject, inference, Budget::SCORING)?;
        let decoded = match decoder {
            Decoder::Marginals => Ok(marginals.values.chunks(self.label_count()).map(best_label).collect()),
            _ => self.crf.decode(weights, &subject, decoder, Budget::SCORING).map(|decoded| decoded.labels),
        };
        Ok(View {
            width: picture.width(),
            height: picture.height(),
            marginals: single(&marginals.values),
            decoded: decoded.map_err(|reason| reason.to_string()),
            converged: marginals.converged,
        })
    }
}

/// What is drawn of a trainer's answer.
#[derive(Clone, Copy, PartialEq)]
enum Layer {
    Marginals,
    Labels,
    Errors,
}

impl Choice for Layer {
    const ALL: &[(Self, &str, &str)] =
        &[(Self::Marginals, "marginals", ""), (Self::Labels, "labels", ""), (Self::Errors, "errors", "")];
}

/// The data set.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct CrfScene {
    /// The count of training images.
    pub training: usize,
    /// The count of held-out images.
    pub held_out: usize,
    /// The colour of each label.
    pub colours: Vec<[u8; 3]>,
    /// The decoders to choose from.
    pub decoders: Vec<Alternative>,
    /// The first few images.
    pub inputs: Vec<paint::Picture>,
}

/// One image, and what each racer makes of it.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct CrfView {
    /// The index of the image.
    pub image: usize,
    /// The image.
    pub observed: paint::Picture,
    /// Its true labels.
    pub truth: paint::Picture,
    /// Each racer's answer.
    pub tiles: Vec<CrfTile>,
    /// The first few images of the chosen racer's next step, if they were asked for.
    pub drawn: Vec<paint::Picture>,
}

/// One racer's answer.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct CrfTile {
    /// Its picture, unless the decoder cannot run.
    pub picture: Option<paint::Picture>,
    /// A few words on it.
    pub note: String,
}

impl Lab for CrfProblem {
    const KIND: ProblemKind =
        ProblemKind { key: "crf", label: "CRF", read: |form, seed| Ok(Rc::new(Self::read(form, seed)?)) };
    type Scene = CrfScene;
    type View = CrfView;

    fn scene(&self, _options: &mut Form) -> Result<CrfScene> {
        let (training, held_out) = self.image_count();
        Ok(CrfScene {
            training,
            held_out,
            colours: LABEL_COLOURS.to_vec(),
            decoders: Decoder::ALL.iter().map(|&(_, key, label)| Alternative { key, label }).collect(),
            inputs: inputs(self, 0..(training + held_out).min(5))?,
        })
    }

    /// The options are `image`, `layer`, `decoder`, `racer` and `sampled`.
    fn view(&self, race: &Race, options: &mut Form) -> Result<CrfView> {
        let ((training, held_out), runs) = (self.image_count(), race.runs());
        let image = options.field("image", "", "").whole(0..=usize::MAX, 0)?.min(training + held_out - 1);
        let layer = options.field("layer", "", "").choice(Layer::Marginals)?;
        let decoder = options.field("decoder", "", "").choice(Decoder::Marginals)?;
        let decoder = if layer == Layer::Marginals { Decoder::Marginals } else { decoder };
        let racer = options.field("racer", "", "").whole(0..=runs.len() - 1, 0)?;
        let next = if options.field("sampled", "", "").flag(false)? { race.next_batch(racer)? } else { None };
        let drawn = next.map_or(Vec::new(), |next| self.sampler.items(next.batch));
        let (observed, truth) = self.example(image)?;
        let tiles = runs.iter().map(|run| {
            Ok(tile(&self.view(&run.params, Which::Index(image), Inference::Lbp, decoder)?, &truth, layer))
        });
        Ok(CrfView {
            image,
            tiles: tiles.collect::<Result<_>>()?,
            observed: paint::grey(&observed),
            truth: paint::labels(observed.width(), &truth),
            drawn: inputs(self, drawn.into_iter().take(6))?,
        })
    }

    fn follow_edit(_problem: &Value, set: &Value) -> Vec<Edit> {
        let mut edits = Edit::reset(set, &["data", "edgeFeatures", "labelCount"], &["start"]);
        edits.extend(Edit::reset(set, &["data"], &["labelCount"]));
        edits
    }
}

fn inputs(problem: &CrfProblem, images: impl Iterator<Item = usize>) -> Result<Vec<paint::Picture>> {
    images.map(|image| Ok(paint::grey(&problem.example(image)?.0))).collect()
}

/// A trainer's picture, unless its decoder cannot run, and a few words on it.
fn tile(view: &View, truth: &[u8], layer: Layer) -> CrfTile {
    let decoded = match &view.decoded {
        Ok(decoded) => decoded,
        Err(reason) => return CrfTile { picture: None, note: reason.clone() },
    };
    let (count, is_wrong) = (view.marginals.len() / truth.len(), |at: usize| decoded[at] != truth[at]);
    let picture = match layer {
        Layer::Marginals => {
            paint::mixture(view.width, view.height, count, |at, k| f64::from(view.marginals[at * count + k]))
        }
        Layer::Labels => paint::labels(view.width, decoded),
        Layer::Errors => paint::errors(view.width, view.height, is_wrong),
    };
    let wrong = (0..truth.len()).filter(|&at| is_wrong(at)).count();
    let doubt = if view.converged { "" } else { "; BP did not converge" };
    CrfTile { picture: Some(picture), note: format!("{wrong} of {} wrong{doubt}", truth.len()) }
}
