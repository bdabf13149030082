//! The CRF of the noisy-X demo, over a data set of images.

mod cone;
pub(super) mod data;
mod features;
pub(super) mod picture;
mod query;

pub use features::EdgeFeatures;
pub(super) use features::Weights;
pub use picture::Picture;
pub use query::Query;

use super::inference::enumeration::labelling_count;
use super::potentials::best_label;
use super::tuned::{self, Job};
use super::{Budget, Decoded, Decoder, Example, Graph, Inference, Loss, Method, Model};
use crate::optim::vector::{add_scaled, dot};
use crate::random::{Generator, Purpose, generator};
use crate::settings::Value;
use crate::{Error, Result};
use cone::Cone;
use picture::Scale;
use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

/// The largest magnitude of a weight.
pub(super) const LARGEST_WEIGHT: f64 = 1e9;
/// The most labellings that exact methods may walk in one pass over the training set.
const MOST_LABELLINGS_A_PASS: f64 = (1 << 26) as f64;
/// The most labels that Gibbs sampling may draw in one call.
const MOST_DRAWS: f64 = 1e9;

/// The image that a question is about.
#[derive(Clone, Debug)]
pub enum Subject {
    /// One of the data set. Held-out images follow the training ones.
    Index(usize),
    /// Any other, in the units of the data set.
    New(Picture),
}

/// A loss, over one image or many.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// Its value, if it has one.
    pub value: Option<f64>,
    /// Its gradient in the weights.
    pub gradient: Vec<f64>,
    /// On how many images inference did not converge.
    pub unconverged: usize,
}

impl Evaluation {
    pub(super) fn zero(weight_count: usize) -> Self {
        Self { value: Some(0.0), gradient: vec![0.0; weight_count], unconverged: 0 }
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.value = self.value.zip(other.value).map(|(a, b)| a + b);
        add_scaled(&mut self.gradient, 1.0, &other.gradient);
        self.unconverged += other.unconverged;
    }

    /// Adds `l2 · ‖w‖²`.
    pub(super) fn penalize(&mut self, l2: f64, weights: &[f64]) {
        self.value = self.value.map(|value| value + l2 * dot(weights, weights));
        add_scaled(&mut self.gradient, 2.0 * l2, weights);
    }
}

/// What inference says of one image.
#[derive(Clone, Debug)]
pub struct Marginals {
    /// The logarithm of the normalizer, or the method's estimate of it.
    pub log_z: f64,
    /// Indexed by `pixel * label_count + label`.
    pub values: Vec<f64>,
    /// Whether the method converged.
    pub converged: bool,
}

/// The demo's model with its data. Loopy BP runs in the SIMD kernel; all else in the general [`Model`].
pub struct GridCrf {
    /// Standardized; the training set, then the held-out images.
    pictures: Vec<Picture>,
    training_count: usize,
    scale: Scale,
    features: EdgeFeatures,
    model: Model,
    seed: u64,
    /// The width and graph of the last image, which the next one most often shares.
    last_grid: RefCell<Option<(usize, Rc<Graph>)>>,
    cone: OnceCell<Cone>,
}

impl GridCrf {
    /// Takes images, of which the last `held_out` are not trained on. `seed` drives Gibbs sampling.
    /// Fails if none is left to train on, if a label is not below `label_count`, or if the data is too large.
    pub fn new(
        pictures: Vec<Picture>,
        held_out: usize,
        label_count: usize,
        features: EdgeFeatures,
        seed: u64,
    ) -> Result<Self> {
        data::check(&pictures, held_out, label_count)?;
        let training_count = pictures.len() - held_out;
        let scale = Scale::of(&pictures[..training_count]);
        Ok(Self {
            pictures: pictures.into_iter().map(|picture| scale.standardize(picture)).collect(),
            training_count,
            scale,
            features,
            model: features.model(label_count)?,
            seed,
            last_grid: RefCell::default(),
            cone: OnceCell::new(),
        })
    }

    /// The count of labels.
    pub fn label_count(&self) -> usize {
        self.model.label_count()
    }

    /// The name of each weight.
    pub fn weight_names(&self) -> Vec<String> {
        self.features.weight_names(self.label_count())
    }

    /// The training images, standardized.
    pub fn training(&self) -> &[Picture] {
        &self.pictures[..self.training_count]
    }

    /// The held-out images, standardized.
    pub fn held_out(&self) -> &[Picture] {
        &self.pictures[self.training_count..]
    }

    /// The loss summed over the training set, plus `l2 · ‖w‖²`.
    /// Fails on weights that do not fit, or if the method cannot run or would take too long.
    pub fn evaluate(&self, weights: &[f64], method: &Method, l2: f64) -> Result<Evaluation> {
        self.check_method(method)?;
        let mut sum = Evaluation::zero(self.model.weight_count());
        for (number, picture) in (0..).zip(self.training()) {
            sum.add(&self.loss(weights, picture, method, &mut Vec::new(), number)?);
        }
        sum.penalize(l2, weights);
        Ok(sum)
    }

    /// The marginals of one image. Fails on input that does not fit, or if the method would take too long.
    pub fn infer(
        &self,
        weights: &[f64],
        subject: &Subject,
        inference: Inference,
        budget: Budget,
    ) -> Result<Marginals> {
        let (picture, split) = (self.picture(subject)?, self.split(weights)?);
        if inference == Inference::Lbp
            && let Some(tally) =
                tuned::run(Job { weights: split, picture: &picture, budget, keep_marginals: true })
        {
            let log_z = tally.nll + split.score(&picture, picture.labels());
            return Ok(Marginals { log_z, values: tally.marginals, converged: tally.converged });
        }
        if inference == Inference::Gibbs {
            check_draws("maxSweeps", budget.max_sweeps, picture.observed().len())?;
        }
        let example = self.features_of(&picture);
        let beliefs =
            inference.run(&self.model.potentials(weights, &example)?, budget, &mut self.generator(0))?;
        Ok(Marginals { log_z: beliefs.log_z, values: beliefs.marginals.node, converged: beliefs.converged })
    }

    /// Labels one image. Fails on input that does not fit, or with the reason that the decoder cannot run.
    pub fn decode(
        &self,
        weights: &[f64],
        subject: &Subject,
        decoder: Decoder,
        budget: Budget,
    ) -> Result<Decoded> {
        let (picture, split) = (self.picture(subject)?, self.split(weights)?);
        if decoder == Decoder::Marginals {
            let marginals = self.infer(weights, subject, Inference::Lbp, budget)?;
            let labels: Vec<_> = marginals.values.chunks(self.label_count()).map(best_label).collect();
            return Ok(Decoded { score: split.score(&picture, &labels), labels });
        }
        decoder.run(&self.model.potentials(weights, &self.features_of(&picture))?, budget)
    }

    /// Moves the weights to the nearest ones that give no edge of the training set a negative coupling.
    /// With the contrast features it clips the edge weights at zero, which holds for any image.
    pub fn project(&self, weights: &mut [f64]) {
        let edge = weights.get_mut(2 * (self.label_count() - 1)..).unwrap_or_default();
        match <&mut [f64; 3]>::try_from(&mut *edge) {
            Ok(edge) => self.cone.get_or_init(|| Cone::of(self.training())).project(edge),
            Err(_) => edge.iter_mut().for_each(|weight| *weight = weight.clamp(0.0, f64::INFINITY)),
        }
    }

    /// The general model behind this one.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// One image as an input of [`GridCrf::model`]. Fails if there is no such image.
    pub fn example(&self, subject: &Subject) -> Result<Example> {
        Ok(self.features_of(&*self.picture(subject)?))
    }

    /// The loss of one standardized picture. A loss that samples uses the draw `number`.
    pub(super) fn loss(
        &self,
        weights: &[f64],
        picture: &Picture,
        method: &Method,
        chain: &mut Vec<u8>,
        number: u64,
    ) -> Result<Evaluation> {
        let job =
            Job { weights: self.split(weights)?, picture, budget: method.budget, keep_marginals: false };
        if (method.loss, method.inference) == (Loss::Likelihood, Inference::Lbp)
            && let Some(tally) = tuned::run(job)
        {
            let unconverged = usize::from(!tally.converged);
            return Ok(Evaluation { value: Some(tally.nll), gradient: tally.gradient, unconverged });
        }
        let example = self.features_of(picture);
        let potentials = self.model.potentials(weights, &example)?;
        let slope = method.slope(&potentials, picture.labels(), chain, &mut self.generator(number))?;
        let gradient = self.model.gradient(&example, &slope.table)?;
        Ok(Evaluation { value: slope.value, gradient, unconverged: usize::from(!slope.converged) })
    }

    /// The Bethe NLL of standardized pictures, and the share of their pixels that BP's marginals get wrong.
    pub(super) fn judge(&self, weights: &[f64], pictures: &[Picture]) -> Result<[f64; 2]> {
        let (weights, mut nll, mut wrong) = (self.split(weights)?, 0.0, 0);
        for picture in pictures {
            let tally = tuned::run(Job { weights, picture, budget: Budget::SCORING, keep_marginals: false });
            let tally = tally.ok_or_else(|| Error::refused("the weights are too large to score"))?;
            (nll, wrong) = (nll + tally.nll, wrong + tally.wrong);
        }
        Ok([nll, wrong as f64 / pixel_count(pictures) as f64])
    }

    /// Fails if one pass of a method over the training set would take too long.
    pub(super) fn check_method(&self, method: &Method) -> Result<()> {
        if method.is_exact() {
            let loopy = self.training().iter().filter(|picture| picture.width().min(picture.height()) > 1);
            let count: f64 = loopy
                .map(|picture| labelling_count(picture.observed().len(), self.label_count()))
                .sum::<Result<_>>()?;
            if count > MOST_LABELLINGS_A_PASS {
                return Err(Error::refused(format!(
                    "\"exact\" would take too long: these images have {count} labellings in all, and the \
                     limit is {MOST_LABELLINGS_A_PASS}. Use fewer or smaller images"
                )));
            }
        }
        match method.loss {
            _ if !method.samples() => Ok(()),
            Loss::Likelihood => {
                check_draws("maxSweeps", method.budget.max_sweeps, pixel_count(self.training()))
            }
            _ => check_draws("gibbsSweeps", method.chain_sweeps, pixel_count(self.training())),
        }
    }

    /// The subject, standardized.
    pub(super) fn picture(&self, subject: &Subject) -> Result<Cow<'_, Picture>> {
        match subject {
            Subject::Index(index) => self.pictures.get(*index).map(Cow::Borrowed).ok_or_else(|| {
                Error::invalid("image", index, format!("an index from 0 to {}", self.pictures.len() - 1))
            }),
            Subject::New(picture) => {
                picture::check_image_size(picture.width(), picture.height(), self.label_count())?;
                let unlabelled = Picture::trusted(
                    picture.width(),
                    picture.observed().to_vec(),
                    vec![0; picture.observed().len()],
                );
                Ok(Cow::Owned(self.scale.standardize(unlabelled)))
            }
        }
    }

    /// A standardized picture's pixels in the units of the data.
    pub(super) fn restore(&self, picture: &Picture) -> Vec<f64> {
        picture.observed().iter().map(|&value| self.scale.restore(value)).collect()
    }

    fn split<'w>(&self, weights: &'w [f64]) -> Result<Weights<'w>> {
        if weights.len() != self.model.weight_count() {
            let allowed = format!(
                "a list of {} numbers ({})",
                self.model.weight_count(),
                self.weight_names().join(", ")
            );
            return Err(Error::invalid("weights", format!("a list of {} numbers", weights.len()), allowed));
        }
        if let Some(at) =
            weights.iter().position(|weight| !(-LARGEST_WEIGHT..=LARGEST_WEIGHT).contains(weight))
        {
            let allowed = format!("a finite number, within ±{LARGEST_WEIGHT:e}");
            return Err(Error::invalid(format!("weights[{at}]"), Value::from(weights[at]), allowed));
        }
        let (node, edge) = weights.split_at(2 * (self.label_count() - 1));
        Ok(Weights { node, edge, features: self.features })
    }

    fn features_of(&self, picture: &Picture) -> Example {
        let (width, mut last) = (picture.width(), self.last_grid.borrow_mut());
        last.take_if(|(last_width, graph)| {
            (*last_width, graph.node_count()) != (width, picture.observed().len())
        });
        let (_, graph) = last.get_or_insert_with(|| (width, Rc::new(Graph::grid(width, picture.height()))));
        self.features.example(picture, graph.clone())
    }

    fn generator(&self, number: u64) -> Generator {
        generator(self.seed, Purpose::Chain, number)
    }
}

pub(super) fn pixel_count(pictures: &[Picture]) -> usize {
    pictures.iter().map(|picture| picture.observed().len()).sum()
}

fn check_draws(key: &str, sweeps: usize, pixels: usize) -> Result<()> {
    if sweeps as f64 * pixels as f64 > MOST_DRAWS {
        let allowed = format!("at most {} to sample {pixels} pixels", (MOST_DRAWS / pixels as f64).floor());
        return Err(Error::invalid(key, sweeps, allowed));
    }
    Ok(())
}
