//! What the page shows of one image.

use super::CrfProblem;
use super::objective::CrfObjective;
use crate::crf::grid::count_wrong;
use crate::crf::potentials::best_label;
use crate::crf::{Budget, Decoder, Inference, LabelledImage, Subject, draw};
use crate::imaging::paint::{LABEL_COLOURS, Picture};
use crate::lab::{Edit, Lab, Uint8Array};
use crate::race::ProblemKind;
use crate::settings::{Alternative, Choice, Form, Value};
use crate::{Error, Race, Result};
use serde::Serialize;
use std::any::Any;
use std::sync::Arc;

/// How many images of the data set, or of one batch, are drawn.
const MOST_THUMBNAILS: usize = 6;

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
    /// The count of labels.
    pub label_count: usize,
    /// The colour of each label that there can be.
    pub colours: Vec<[u8; 3]>,
    /// The decoders to choose from.
    pub decoders: Vec<Alternative>,
    /// The first few images.
    pub inputs: Vec<Picture>,
}

/// One image, and what each racer makes of it.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct CrfView {
    /// The index of the image.
    pub image: usize,
    /// The image.
    pub observed: Picture,
    /// Its true labels.
    pub truth: Picture,
    /// Each racer's answer.
    pub tiles: Vec<CrfTile>,
    /// The first few images of the chosen racer's next step, if they were asked for.
    pub drawn: Vec<Picture>,
}

/// One racer's answer.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct CrfTile {
    /// Its picture, unless the decoder cannot run.
    pub picture: Option<Picture>,
    /// A few words on it.
    pub note: String,
}

/// A new image, as one racer labels it.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct CrfLabels {
    /// The image.
    pub observed: Picture,
    /// Each pixel in the colour of its label.
    pub picture: Picture,
    /// The label of each pixel.
    pub labels: Uint8Array,
}

impl CrfProblem {
    /// Labels a new image, in the units of the data set, by one racer's weights and inference.
    /// Fails if there is no such racer, or if the image does not fit the model.
    pub fn label(&self, race: &Race, racer: usize, image: LabelledImage) -> Result<CrfLabels> {
        let (width, observed, inference) =
            (image.width(), draw::observed(&image), inference_of(race, racer)?);
        let (weights, budget) = (&race.runs()[racer].params, Budget::for_scores(inference));
        let marginals = self.crf.infer(weights, &Subject::New(image), inference, budget)?.values;
        let labels: Vec<_> = marginals.chunks(self.crf.label_count()).map(best_label).collect();
        Ok(CrfLabels { observed, picture: draw::labels(width, &labels), labels: Uint8Array(labels) })
    }

    fn observed(&self, index: usize) -> Result<Picture> {
        Ok(draw::observed(&self.crf.restore(&*self.crf.image(&Subject::Index(index))?)))
    }

    fn tile(
        &self,
        weights: &[f64],
        inference: Inference,
        index: usize,
        layer: Layer,
        decoder: Decoder,
    ) -> Result<CrfTile> {
        let (subject, budget, k) =
            (Subject::Index(index), Budget::for_scores(inference), self.crf.label_count());
        let image = self.crf.image(&subject)?;
        let (width, truth) = (image.width(), image.labels());
        let (mut marginals, mut converged) = (Vec::new(), true);
        let labels = if layer == Layer::Marginals || decoder == Decoder::Marginals {
            let found = self.crf.infer(weights, &subject, inference, budget)?;
            (marginals, converged) = (found.values, found.converged || inference == Inference::Gibbs);
            marginals.chunks(k).map(best_label).collect()
        } else {
            match self.crf.decode(weights, &subject, decoder, inference, budget) {
                Ok(decoded) => decoded.labels,
                Err(reason) => return Ok(CrfTile { picture: None, note: reason.to_string() }),
            }
        };
        let picture = match layer {
            Layer::Marginals => draw::marginals(width, k, &marginals),
            Layer::Labels => draw::labels(width, &labels),
            Layer::Errors => draw::errors(width, &labels, truth),
        };
        let doubt = if converged { "" } else { "; not converged" };
        let note = format!("{} wrong{doubt}", count_wrong(labels, truth));
        Ok(CrfTile { picture: Some(picture), note })
    }
}

fn inference_of(race: &Race, racer: usize) -> Result<Inference> {
    let objective = (race.objective(racer)? as &dyn Any).downcast_ref::<CrfObjective>();
    objective.map(CrfObjective::inference).ok_or_else(|| Error::refused("this race does not train a CRF"))
}

impl Lab for CrfProblem {
    const KIND: ProblemKind =
        ProblemKind { key: "crf", label: "CRF", read: |form, seed| Ok(Arc::new(Self::read(form, seed)?)) };
    type Scene = CrfScene;
    type View = CrfView;

    fn scene(&self, _options: &mut Form) -> Result<CrfScene> {
        Ok(CrfScene {
            training: self.crf.training().len(),
            held_out: self.crf.held_out().len(),
            label_count: self.crf.label_count(),
            colours: LABEL_COLOURS.to_vec(),
            decoders: Decoder::ALL.iter().map(|&(_, key, label)| Alternative { key, label }).collect(),
            inputs: (0..self.crf.training().len().min(MOST_THUMBNAILS))
                .map(|at| self.observed(at))
                .collect::<Result<_>>()?,
        })
    }

    /// The options are `image`, `layer`, `decoder`, `racer` and `sampled`.
    fn view(&self, race: &Race, options: &mut Form) -> Result<CrfView> {
        let (last, runs) = (self.crf.training().len() + self.crf.held_out().len() - 1, race.runs());
        let image = options.field("image", "", "").whole(0..=usize::MAX, 0)?.min(last);
        let layer = options.field("layer", "", "").choice(Layer::Marginals)?;
        let decoder = options.field("decoder", "", "").choice(Decoder::Marginals)?;
        let racer = options.field("racer", "", "").whole(0..=runs.len() - 1, 0)?;
        let next = if options.field("sampled", "", "").flag(false)? { race.next_batch(racer)? } else { None };
        let drawn = next.map_or(Vec::new(), |next| self.sampler.items(next.batch));
        let tile =
            |racer: usize| self.tile(&runs[racer].params, inference_of(race, racer)?, image, layer, decoder);
        let shown = self.crf.image(&Subject::Index(image))?;
        Ok(CrfView {
            image,
            tiles: (0..runs.len()).map(tile).collect::<Result<_>>()?,
            observed: self.observed(image)?,
            truth: draw::labels(shown.width(), shown.labels()),
            drawn: drawn
                .iter()
                .take(MOST_THUMBNAILS)
                .map(|&index| self.observed(index))
                .collect::<Result<_>>()?,
        })
    }

    fn follow_edit(_problem: &Value, set: &Value) -> Vec<Edit> {
        let mut edits = Edit::reset(set, &["data", "features", "edgeFeatures", "labelCount"], &["start"]);
        edits.extend(Edit::reset(set, &["data"], &["labelCount", "inference", "features"]));
        edits.extend(Edit::reset(set, &["features"], &["edgeFeatures"]));
        edits
    }
}
