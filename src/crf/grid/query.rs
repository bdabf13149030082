//! The calls of `createCrf`, from arguments that nobody has checked yet.

use super::{Evaluation, GridCrf, Marginals, Subject, data, pixel_count};
use crate::crf::{Budget, Decoded, Decoder, Inference, Loss, Method};
use crate::settings::{Choice, Form, Value};
use crate::{Error, Result};

const MOST_SWEEPS: usize = 1_000_000;
/// Unless told otherwise, each Gibbs chain draws about this many labels in one call.
const USUAL_DRAWS: usize = 1_000_000;

/// A [`GridCrf`] that takes its data and options as [`Value`]s.
/// Each call fails, naming the field, on a value that is not allowed or an option that does not exist.
pub struct Query(pub GridCrf);

impl Query {
    /// Reads `{ width, height, channels, observed, labels }` and `{ labelCount, features, edgeFeatures, seed }`.
    pub fn new(data: &Value, options: &Value) -> Result<Self> {
        let images = data::read_images("data", data)?;
        let mut form = Form::new("options", options)?;
        let needed = data::labels_needed(images.iter().flat_map(|image| image.labels()));
        let label_count = data::read_label_count(&mut form, needed)?;
        let features = data::read_features(&mut form, images[0].channels())?;
        let seed = form.field("seed", "Seed", "").big_whole(0..=(1 << 53) - 1, 0)?;
        form.finish()?;
        GridCrf::new(images, 0, label_count, features, seed).map(Self)
    }

    /// [`GridCrf::evaluate`], with `{ loss, inference, l2, tolerance, maxSweeps, decoder, gibbsSweeps }`.
    pub fn evaluate(&self, weights: &Value, options: &Value) -> Result<Evaluation> {
        let mut form = Form::new("options", options)?;
        let loss = form.field("loss", "", "").choice(Loss::Likelihood)?;
        if loss == Loss::Persistent {
            let allowed = "\"likelihood\", \"pseudo\", \"maxMargin\" or \"contrastive\": only a race keeps chains between steps";
            return Err(Error::invalid(form.path("loss"), Value::from(loss.key()), allowed));
        }
        let (inference, budget) = read_inference(&mut form, pixel_count(self.0.training()))?;
        let l2 = form.field("l2", "", "").number(0.0..=1e12, 0.0)?;
        let decoder = form.field("decoder", "", "").choice(Decoder::Auto)?;
        let chain_sweeps = form.field("gibbsSweeps", "", "").whole(1..=MOST_SWEEPS, 1)?;
        form.finish()?;
        let method = Method { loss, inference, decoder, budget, chain_sweeps };
        self.0.evaluate(&data::numbers("weights", Some(weights))?, &method, l2)
    }

    /// [`GridCrf::infer`], with `{ inference, tolerance, maxSweeps }`.
    pub fn infer(&self, weights: &Value, image: &Value, options: &Value) -> Result<Marginals> {
        let (subject, mut form) = (self.subject(image)?, Form::new("options", options)?);
        let (inference, budget) = read_inference(&mut form, self.0.image(&subject)?.pixel_count())?;
        form.finish()?;
        self.0.infer(&data::numbers("weights", Some(weights))?, &subject, inference, budget)
    }

    /// [`GridCrf::decode`], with `{ method, inference, tolerance, maxSweeps }`.
    pub fn decode(&self, weights: &Value, image: &Value, options: &Value) -> Result<Decoded> {
        let (subject, mut form) = (self.subject(image)?, Form::new("options", options)?);
        let decoder = form.field("method", "", "").choice(Decoder::Auto)?;
        let (inference, budget) = read_inference(&mut form, self.0.image(&subject)?.pixel_count())?;
        form.finish()?;
        self.0.decode(&data::numbers("weights", Some(weights))?, &subject, decoder, inference, budget)
    }

    fn subject(&self, image: &Value) -> Result<Subject> {
        let count = self.0.images.len();
        match *image {
            Value::Number(n) if n.fract() == 0.0 && (0.0..count as f64).contains(&n) => {
                Ok(Subject::Index(n as usize))
            }
            Value::Object(_) => data::read_image("image", image).map(Subject::New),
            _ => Err(Error::invalid(
                "image",
                image,
                format!("an index from 0 to {}, or {{ width, height, data }}", count - 1),
            )),
        }
    }
}

fn read_inference(form: &mut Form, pixels: usize) -> Result<(Inference, Budget)> {
    let inference = form.field("inference", "", "").choice(Inference::Trbp)?;
    let sweeps = match inference {
        Inference::Gibbs => (USUAL_DRAWS / pixels).clamp(40, 20_000),
        _ => Budget::PRECISE.max_sweeps,
    };
    let budget = Budget {
        tolerance: form.field("tolerance", "", "").number(0.0..=1.0, Budget::PRECISE.tolerance)?,
        max_sweeps: form.field("maxSweeps", "", "").whole(1..=MOST_SWEEPS, sweeps)?,
    };
    Ok((inference, budget))
}
