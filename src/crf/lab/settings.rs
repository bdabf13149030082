//! The settings of the CRF problem, and those that each racer may choose for itself.

use crate::crf::grid::data;
use crate::crf::grid::image::{MOST_IMAGE_PIXELS, MOST_IMAGES, check_image_size, check_total_size};
use crate::crf::patterns::{Pattern, noisy_copy};
use crate::crf::{Budget, Decoder, GridCrf, Inference, Loss, Method};
use crate::settings::{Choice, Form, Value};
use crate::{Error, Result};

const OWN_DATA: &str = "{ width: number | ArrayLike<number>, height: number | ArrayLike<number>, \
    channels?: number, observed: ArrayLike<number>[], labels: ArrayLike<number>[], \
    palette?: number[][] } | \
    { width: number, height: number, shape: ArrayLike<number> }";
/// Held-out images take their noise from here on, so that they stay the same as the training set grows.
const FIRST_HELD_OUT: u64 = 1 << 32;

/// Reads the data and the model.
pub fn read_crf(form: &mut Form, seed: u64) -> Result<GridCrf> {
    let shape = form
        .field("data", "Picture", "The true labels, of which each image is a noisy copy.")
        .or_own(OWN_DATA)
        .choice(Pattern::NoisyX)?;
    let (path, own) = (form.path("data"), form.given("data").filter(|data| matches!(data, Value::Object(_))));
    let (painted, loaded) = match own {
        Some(own) if own.get("shape").is_some() => (Some(data::read_shape(&path, own)?), None),
        Some(own) => (None, Some(data::read_images(&path, own)?)),
        None => (None, None),
    };
    let count = form
        .field("imageCount", "Training images", "How many noisy copies there are to learn from.")
        .when(loaded.is_none())
        .log_slider(1.0, 1000.0)
        .whole(1..=MOST_IMAGES, 100)?;
    let mut side = |key, label, help| {
        form.field(key, label, help).when(own.is_none()).slider(4.0, 96.0).whole(1..=MOST_IMAGE_PIXELS, 32)
    };
    let width = side("width", "Width", "The width of each image, in pixels.")?;
    let height = side("height", "Height", "The height of each image, in pixels.")?;
    let noise = form
        .field("noise", "Noise σ", "The standard deviation of the noise. Labels are 1 apart.")
        .when(loaded.is_none())
        .slider(0.0, 2.0)
        .number(0.0..=1000.0, 0.5)?;
    let held_out = form
        .field("heldOut", "Held-out images", "Images that are scored, but never trained on.")
        .slider(0.0, loaded.as_ref().map_or(100, |images| images.len() - 1) as f64)
        .whole(0..=loaded.as_ref().map_or(MOST_IMAGES, |images| images.len() - 1), 0)?;
    let needed = match (&painted, &loaded) {
        (Some((_, labels)), _) => data::labels_needed(labels),
        (_, Some(images)) => data::labels_needed(images.iter().flat_map(|image| image.labels())),
        _ => shape.usual_label_count(),
    };
    let label_count = data::read_label_count(form, needed)?;
    let features = data::read_features(form, loaded.as_ref().map_or(1, |images| images[0].channels()))?;
    if let Some(images) = loaded {
        return GridCrf::new(images, held_out, label_count, features, seed);
    }
    if painted.is_some() && label_count < needed {
        let allowed = format!("at least {needed}, to hold the labels of {path}.shape");
        return Err(Error::invalid(form.path("labelCount"), label_count, allowed));
    }
    let (width, height) =
        painted.as_ref().map_or((width, height), |(width, labels)| (*width, labels.len() / width));
    check_image_size(width, height, label_count)?;
    check_total_size((count + held_out) as u64 * (width * height) as u64)?;
    let labels = painted.map_or_else(|| shape.draw(width, height, label_count), |(_, labels)| labels);
    let numbers = (0..count as u64).chain((FIRST_HELD_OUT..).take(held_out));
    let images = numbers.map(|number| noisy_copy(width, &labels, noise, seed, number)).collect();
    GridCrf::new(images, held_out, label_count, features, seed)
}

/// How to train. The problem gives the defaults, and each racer may differ.
#[derive(Clone, Copy)]
pub struct Training {
    pub loss: Loss,
    pub inference: Inference,
    pub project: bool,
}

impl Training {
    /// The noisy X is trained as in UGM's demo. Elsewhere loopy BP can mislead a line search, so the bound is used.
    pub fn usual(form: &Form) -> Self {
        let is_demo = form.given("data").is_none_or(|data| *data == Value::from(Pattern::NoisyX.key()));
        let inference = if is_demo { Inference::Lbp } else { Inference::Trbp };
        Self { loss: Loss::Likelihood, inference, project: false }
    }

    /// The inference by which all racers' NLL is scored, so that they can be compared.
    pub fn scoring_inference(self) -> Inference {
        if self.inference == Inference::Trbp { Inference::Trbp } else { Inference::Lbp }
    }

    /// Reads the three settings, with these as their defaults.
    pub fn read(self, form: &mut Form) -> Result<Self> {
        let loss = form.field("loss", "Loss", "What training tries to make small.").choice(self.loss)?;
        let inference = form
            .field("inference", "Inference", "How the likelihood's marginals are found.")
            .when(loss == Loss::Likelihood)
            .choice(self.inference)?;
        let project = form
            .field(
                "project",
                "Keep submodular",
                "After each step, move to the nearest weights at which all neighbours prefer to agree.",
            )
            .flag(self.project)?;
        Ok(Self { loss, inference, project })
    }

    /// Reads the rest of a racer's settings. Fails if they could not run on this CRF.
    pub fn read_method(self, racer: &mut Form, crf: &GridCrf) -> Result<Method> {
        let Self { loss, inference, project } = self;
        let decoder = racer
            .field(
                "decoder",
                "Decoder",
                "How max-margin training finds the labelling that most rivals the truth.",
            )
            .when(loss == Loss::MaxMargin)
            .choice(Decoder::Auto)?;
        let samples = Method { inference, ..Method::new(loss, Budget::QUICK) }.samples();
        let chain_sweeps = racer
            .field("gibbsSweeps", "Gibbs sweeps", "How many times each pixel is drawn anew for one gradient.")
            .when(samples)
            .log_slider(1.0, 100.0)
            .whole(1..=10_000, if samples && loss == Loss::Likelihood { 10 } else { 1 })?;
        let iterates = match loss {
            Loss::Likelihood => inference.iterates(),
            Loss::MaxMargin => matches!(decoder, Decoder::Auto | Decoder::MaxProduct | Decoder::Marginals),
            _ => false,
        };
        let max_sweeps = racer
            .field("maxSweeps", "Most sweeps", "Inference gives up after this many sweeps over the image.")
            .when(iterates)
            .log_slider(1.0, 1000.0)
            .whole(1..=10_000, Budget::QUICK.max_sweeps)?;
        let tolerance = racer
            .field(
                "sweepTolerance",
                "Sweep tolerance",
                "Inference has converged once a sweep changes nothing by more.",
            )
            .when(iterates)
            .log_slider(1e-8, 1e-1)
            .number(0.0..=1.0, Budget::QUICK.tolerance)?;
        if (loss, decoder) == (Loss::MaxMargin, Decoder::GraphCut) && !(project && crf.label_count() == 2) {
            return Err(Error::refused(format!(
                "{} is \"graphCut\", which needs a model that is binary and stays submodular: 2 labels, and \
                 project set to true. \"auto\" uses graph cut wherever it can",
                racer.path("decoder")
            )));
        }
        if (loss, decoder) == (Loss::MaxMargin, Decoder::AlphaExpansion) && !project {
            return Err(Error::refused(format!(
                "{} is \"alphaExpansion\", which needs a model that stays submodular: project set to true. \
                 \"auto\" uses it wherever it can",
                racer.path("decoder")
            )));
        }
        let budget = Budget { tolerance, max_sweeps: if samples { chain_sweeps } else { max_sweeps } };
        let method = Method { loss, inference, decoder, budget, chain_sweeps };
        crf.check_method(&method)?;
        Ok(method)
    }
}
