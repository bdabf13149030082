//! A CRF over a data set of images.

mod cone;
pub(super) mod data;
mod features;
pub(super) mod image;
mod losses;
mod query;
mod scores;
mod surroundings;
mod tuned;

pub use features::{EdgeFeatures, Features, NodeFeatures};
pub use image::{LabelledImage, MOST_DATA_PIXELS};
pub(super) use image::{labelled_count, pixel_count};
pub use losses::Evaluation;
pub use query::Query;
pub(super) use scores::{GridBeliefs, GridScores, count_wrong};

use super::potentials::best_label;
use super::{Budget, Decoded, Decoder, Example, Graph, Inference, Model};
use crate::random::{Generator, Purpose, generator};
use crate::settings::Value;
use crate::{Error, Result};
use cone::Cone;
use features::Extractor;
use image::Scale;
use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use tuned::{Ising, Job, Readout, Weights};

/// The largest magnitude of a weight.
pub(super) const LARGEST_WEIGHT: f64 = 1e9;
/// The most labels that Gibbs sampling may draw in one call.
const MOST_DRAWS: f64 = 1e9;

/// The image that a question is about.
#[derive(Clone, Debug)]
pub enum Subject {
    /// One of the data set. Held-out images follow the training ones.
    Index(usize),
    /// Any other, in the units of the data set.
    New(LabelledImage),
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

/// A model with its data. The usual inference runs in the SIMD kernels, and all else in the general [`Model`].
pub struct GridCrf {
    /// Standardized; the training set, then the held-out images.
    images: Vec<LabelledImage>,
    training_count: usize,
    /// The scale of each channel.
    scales: Vec<Scale>,
    extractor: Extractor,
    model: Model,
    seed: u64,
    /// The width and graph of the last image, which the next one most often shares.
    last_grid: Mutex<Option<(usize, Arc<Graph>)>>,
    cone: OnceLock<Cone>,
}

impl GridCrf {
    /// Takes images, of which the last `held_out` are not trained on. `seed` drives Gibbs sampling.
    /// Fails if none is left to train on, if a label is not below `label_count`, or if the data is too large.
    pub fn new(
        images: Vec<LabelledImage>,
        held_out: usize,
        label_count: usize,
        features: Features,
        seed: u64,
    ) -> Result<Self> {
        data::check(&images, held_out, label_count)?;
        let training_count = images.len() - held_out;
        let scale = |channel| Scale::of(&images[..training_count], channel);
        let scales: Vec<_> = (0..images[0].channels()).map(scale).collect();
        let images: Vec<_> =
            images.into_iter().map(|image| image.rescaled(&scales, Scale::standardize)).collect();
        let extractor = Extractor::new(features, &images[..training_count]);
        Ok(Self {
            images,
            training_count,
            scales,
            model: extractor.model(label_count)?,
            extractor,
            seed,
            last_grid: Mutex::default(),
            cone: OnceLock::new(),
        })
    }

    /// The count of labels.
    pub fn label_count(&self) -> usize {
        self.model.label_count()
    }

    /// The count of values that each pixel has.
    pub fn channels(&self) -> usize {
        self.extractor.channels()
    }

    /// What the scores depend on.
    pub fn features(&self) -> Features {
        self.extractor.features
    }

    /// The name of each weight.
    pub fn weight_names(&self) -> Vec<String> {
        self.extractor.weight_names(self.label_count())
    }

    /// The training images, standardized.
    pub fn training(&self) -> &[LabelledImage] {
        &self.images[..self.training_count]
    }

    /// The held-out images, standardized.
    pub fn held_out(&self) -> &[LabelledImage] {
        &self.images[self.training_count..]
    }

    /// The marginals of one image. Fails on input that does not fit, or if the method would take too long.
    pub fn infer(
        &self,
        weights: &[f64],
        subject: &Subject,
        inference: Inference,
        budget: Budget,
    ) -> Result<Marginals> {
        self.marginals(weights, &*self.image(subject)?, inference, budget)
    }

    /// Labels one image. Only [`Decoder::Marginals`] uses `inference`.
    /// Fails on input that does not fit, or with the reason that the decoder cannot run.
    pub fn decode(
        &self,
        weights: &[f64],
        subject: &Subject,
        decoder: Decoder,
        inference: Inference,
        budget: Budget,
    ) -> Result<Decoded> {
        let image = self.image(subject)?;
        self.check_weights(weights)?;
        let example = self.example_of(&image);
        let potentials = self.model.potentials(weights, &example)?;
        if decoder != Decoder::Marginals {
            return decoder.run(&potentials, budget);
        }
        let marginals = self.marginals(weights, &image, inference, budget)?;
        let labels: Vec<_> = marginals.values.chunks(self.label_count()).map(best_label).collect();
        Ok(Decoded { score: potentials.sum_at(&labels), labels })
    }

    /// Moves the weights to the nearest ones that give no edge of the training set a negative coupling.
    /// With features of likeness it clips the edge weights at zero, which holds for any image.
    pub fn project(&self, weights: &mut [f64]) {
        let edge = weights.get_mut(self.node_weight_count()..).unwrap_or_default();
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
        Ok(self.example_of(&*self.image(subject)?))
    }

    /// The subject, standardized.
    pub(super) fn image(&self, subject: &Subject) -> Result<Cow<'_, LabelledImage>> {
        match subject {
            Subject::Index(index) => self.images.get(*index).map(Cow::Borrowed).ok_or_else(|| {
                Error::invalid("image", index, format!("an index from 0 to {}", self.images.len() - 1))
            }),
            Subject::New(image) => {
                image::check_image_size(image.width(), image.height(), self.label_count())?;
                data::check_channels("image.channels", image, self.channels())?;
                Ok(Cow::Owned(image.clone().rescaled(&self.scales, Scale::standardize)))
            }
        }
    }

    /// A standardized image in the units of the data.
    pub(super) fn restore(&self, image: &LabelledImage) -> LabelledImage {
        image.clone().rescaled(&self.scales, Scale::restore)
    }

    fn marginals(
        &self,
        weights: &[f64],
        image: &LabelledImage,
        inference: Inference,
        budget: Budget,
    ) -> Result<Marginals> {
        self.check_weights(weights)?;
        if inference == Inference::Lbp
            && let Some(found) = self.loopy_kernel(weights, image, budget, true)
        {
            let log_z = found.nll + self.demo_weights(weights).score(image);
            return Ok(Marginals { log_z, values: found.marginals, converged: found.converged });
        }
        if inference == Inference::Trbp && image.has_loops() {
            let found = tuned::tree_reweighted::run(&self.extractor.of(image).scores(weights), budget);
            return Ok(Marginals { log_z: found.log_z, values: found.node, converged: found.converged });
        }
        if inference == Inference::Gibbs {
            check_draws("maxSweeps", budget.max_sweeps, image.pixel_count())?;
        }
        if self.has_ising_kernel(inference)
            && let Some(found) =
                self.ising_kernel(&self.extractor.of(image).scores(weights), inference, budget, 0)
        {
            return Ok(Marginals { log_z: found.log_z, values: found.node, converged: found.converged });
        }
        let example = self.example_of(image);
        let beliefs =
            inference.run(&self.model.potentials(weights, &example)?, budget, &mut self.generator(0))?;
        Ok(Marginals { log_z: beliefs.log_z, values: beliefs.marginals.node, converged: beliefs.converged })
    }

    /// Runs loopy BP in its SIMD kernel, if the model is the demo's and the kernel has the range.
    fn loopy_kernel(
        &self,
        weights: &[f64],
        image: &LabelledImage,
        budget: Budget,
        keep_marginals: bool,
    ) -> Option<Readout> {
        let is_demo =
            self.extractor.weights_per_label() == 2 && self.features().edge != EdgeFeatures::Gaussian;
        is_demo
            .then(|| tuned::run(Job { weights: self.demo_weights(weights), image, budget, keep_marginals }))?
    }

    fn has_ising_kernel(&self, inference: Inference) -> bool {
        self.label_count() == 2 && matches!(inference, Inference::MeanField | Inference::Gibbs)
    }

    /// Runs mean field or Gibbs sampling in its SIMD kernel, if that has the range. Sampling uses the draw `number`.
    fn ising_kernel(
        &self,
        scores: &GridScores,
        inference: Inference,
        budget: Budget,
        number: u64,
    ) -> Option<GridBeliefs> {
        Ising::new(scores, budget).map(|field| match inference {
            Inference::Gibbs => field.gibbs(budget.max_sweeps, &mut self.generator(number)),
            _ => field.mean_field(budget),
        })
    }

    fn demo_weights<'w>(&self, weights: &'w [f64]) -> Weights<'w> {
        let (node, edge) = weights.split_at(self.node_weight_count());
        Weights { node, edge }
    }

    /// How many weights score single pixels. They come before those of the couplings.
    pub(super) fn node_weight_count(&self) -> usize {
        self.extractor.weights_per_label() * (self.label_count() - 1)
    }

    fn check_weights(&self, weights: &[f64]) -> Result<()> {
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
        Ok(())
    }

    fn example_of(&self, image: &LabelledImage) -> Example {
        self.extractor.of(image).example(self.grid_of(image))
    }

    /// The graph of an image's pixels. Most images have the size of the last, and so share its graph.
    fn grid_of(&self, image: &LabelledImage) -> Arc<Graph> {
        let (width, mut last) =
            (image.width(), self.last_grid.lock().unwrap_or_else(PoisonError::into_inner));
        last.take_if(|(last_width, graph)| (*last_width, graph.node_count()) != (width, image.pixel_count()));
        let (_, graph) = last.get_or_insert_with(|| (width, Arc::new(Graph::grid(width, image.height()))));
        graph.clone()
    }

    fn generator(&self, number: u64) -> Generator {
        generator(self.seed, Purpose::Chain, number)
    }
}

fn check_draws(key: &str, sweeps: usize, pixels: usize) -> Result<()> {
    if sweeps as f64 * pixels as f64 > MOST_DRAWS {
        let allowed = format!("at most {} to sample {pixels} pixels", (MOST_DRAWS / pixels as f64).floor());
        return Err(Error::invalid(key, sweeps, allowed));
    }
    Ok(())
}
