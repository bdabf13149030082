//! What the page shows of inference and of decoding.

use super::decoding::Decoding;
use super::field::NoisyGrid;
use super::inference::{Inferring, State};
use super::worked::{self, WorkedMessage};
use super::{DecodingProblem, InferenceProblem};
use crate::crf::draw;
use crate::crf::grid::count_wrong;
use crate::imaging::paint::{LABEL_COLOURS, Picture};
use crate::lab::{Edit, Lab, Uint8Array};
use crate::race::ProblemKind;
use crate::settings::{Form, Value};
use crate::{Race, Result};
use serde::Serialize;
use std::sync::Arc;

/// An image with at most this many pixels, and two labels, has room to show each message.
const MOST_DIAGRAM_PIXELS: usize = 16;

/// The image that all methods work on.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct NoisyImage {
    /// The noisy image.
    pub observed: Picture,
    /// Its true labels.
    pub truth: Picture,
    /// The label that each pixel must take, or 255.
    pub fixed: Uint8Array,
    /// The colour of each label.
    pub colours: Vec<[u8; 3]>,
}

impl NoisyImage {
    fn of(field: &NoisyGrid) -> Self {
        Self {
            observed: draw::observed(&field.image),
            truth: draw::labels(field.image.width(), field.image.labels()),
            fixed: Uint8Array(field.fixed.clone()),
            colours: LABEL_COLOURS[..field.label_count()].to_vec(),
        }
    }
}

/// The field of an inference race.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct InferenceScene {
    /// The image.
    pub image: NoisyImage,
    /// The true marginals, if the image is small enough to find them.
    pub exact: Option<Picture>,
    /// The true log Z, likewise.
    pub exact_log_z: Option<f64>,
    /// The numbers of a diagram, if the image is tiny.
    pub diagram: Option<DiagramNumbers>,
}

/// A tiny field, in numbers.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct DiagramNumbers {
    /// The probability of each label of each pixel, by the pixel's own value alone.
    pub evidence: Vec<Vec<f64>>,
    /// The true marginals of each pixel.
    pub exact: Vec<Vec<f64>>,
    /// exp J, the factor for neighbours that agree.
    pub agreement: f64,
}

/// Each method's present answer.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct InferenceView {
    /// One for each racer.
    pub answers: Vec<InferenceAnswer>,
}

/// One method's present answer.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct InferenceAnswer {
    /// Its marginals.
    pub marginals: Picture,
    /// Its estimate of log Z.
    pub log_z: f64,
    /// The latest sample, if it draws any.
    pub sample: Option<Picture>,
    /// The marginals of each pixel, if the image is tiny.
    pub beliefs: Vec<Vec<f64>>,
    /// Loopy BP's messages, if the image is tiny.
    pub messages: Vec<WorkedMessage>,
}

impl InferenceProblem {
    fn has_diagram(&self) -> bool {
        self.field.image.pixel_count() <= MOST_DIAGRAM_PIXELS && self.field.label_count() == 2
    }

    fn picture_of(&self, marginals: &[f64]) -> Picture {
        draw::marginals(self.field.image.width(), self.field.label_count(), marginals)
    }

    fn by_pixel(&self, marginals: &[f64]) -> Vec<Vec<f64>> {
        marginals.chunks(self.field.label_count()).map(<[f64]>::to_vec).collect()
    }
}

impl Lab for InferenceProblem {
    const KIND: ProblemKind = ProblemKind {
        key: "inference",
        label: "CRF inference",
        read: |form, seed| Ok(Arc::new(Self::read(form, seed)?)),
    };
    type Scene = InferenceScene;
    type View = InferenceView;

    fn scene(&self, _options: &mut Form) -> Result<InferenceScene> {
        let numbers = |(_, exact): &(f64, Vec<f64>)| DiagramNumbers {
            evidence: self
                .field
                .potentials()
                .scores
                .node
                .chunks(self.field.label_count())
                .map(worked::shares)
                .collect(),
            exact: self.by_pixel(exact),
            agreement: self.field.coupling.exp(),
        };
        Ok(InferenceScene {
            image: NoisyImage::of(&self.field),
            exact: self.exact.as_ref().map(|(_, marginals)| self.picture_of(marginals)),
            exact_log_z: self.exact.as_ref().map(|&(log_z, _)| log_z),
            diagram: self.exact.as_ref().filter(|_| self.has_diagram()).map(numbers),
        })
    }

    fn view(&self, race: &Race, _options: &mut Form) -> Result<InferenceView> {
        let answer = |method: &Inferring| {
            let (log_z, marginals) = method.estimates();
            let (mut sample, mut worked) = (None, Vec::new());
            match &method.state {
                State::Gibbs(chain) => sample = Some(draw::labels(self.field.image.width(), &chain.labels)),
                State::General(counting) => {
                    sample = counting
                        .latest()
                        .map(|states| draw::labels(self.field.image.width(), &self.field.labels_of(states)));
                }
                State::Loopy { messages, .. } if self.has_diagram() => {
                    worked = worked::all(&self.field.potentials(), messages);
                }
                _ => {}
            }
            let beliefs = if self.has_diagram() { self.by_pixel(&marginals) } else { Vec::new() };
            InferenceAnswer {
                marginals: self.picture_of(&marginals),
                log_z,
                sample,
                beliefs,
                messages: worked,
            }
        };
        Ok(InferenceView { answers: race.methods()?.into_iter().map(answer).collect() })
    }

    fn follow_edit(_problem: &Value, set: &Value) -> Vec<Edit> {
        NoisyGrid::follow_edit(set)
    }
}

/// The field of a decoding race.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct DecodingScene {
    /// The image.
    pub image: NoisyImage,
    /// The energy of the true labels, unless a fixed label rules them out.
    pub true_energy: Option<f64>,
}

/// Each decoder's present labels.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct DecodingView {
    /// Each racer's labels, or with the option `errors` where they are wrong.
    pub pictures: Vec<Picture>,
    /// For each racer, an energy that no labelling is under, if it has proved one.
    pub bounds: Vec<Option<f64>>,
}

impl Lab for DecodingProblem {
    const KIND: ProblemKind = ProblemKind {
        key: "decoding",
        label: "CRF decoding",
        read: |form, seed| Ok(Arc::new(Self::read(form, seed)?)),
    };
    type Scene = DecodingScene;
    type View = DecodingView;

    fn scene(&self, _options: &mut Form) -> Result<DecodingScene> {
        let truth = self.field.image.labels();
        let is_allowed = count_wrong(truth.iter().copied(), &self.field.fixed) == 0;
        Ok(DecodingScene {
            image: NoisyImage::of(&self.field),
            true_energy: is_allowed.then(|| self.energy(truth)),
        })
    }

    fn view(&self, race: &Race, options: &mut Form) -> Result<DecodingView> {
        let (errors, image) = (options.field("errors", "", "").flag(false)?, &self.field.image);
        let picture = |method: &Decoding| match errors {
            true => draw::errors(image.width(), &method.labels, image.labels()),
            false => draw::labels(image.width(), &method.labels),
        };
        let methods = race.methods::<Decoding>()?;
        Ok(DecodingView {
            bounds: methods.iter().map(|method| method.least_energy()).collect(),
            pictures: methods.into_iter().map(picture).collect(),
        })
    }

    fn follow_edit(_problem: &Value, set: &Value) -> Vec<Edit> {
        NoisyGrid::follow_edit(set)
    }
}
