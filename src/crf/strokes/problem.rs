//! Learning from strokes, as a problem to race on.

use super::corrections::line_model;
use super::model::{Priors, StrokeModel};
use super::paint::{self, Lines, Stroke};
use super::palette::CLUSTERS;
use super::{InColour, Segmentation, sample};
use crate::crf::grid::data::numbers;
use crate::imaging::{Layout, Raster, RasterBuffer, samples};
use crate::optim::{Answer, Batch, Family, Needs};
use crate::race::{About, Clock, ItemSampler, Objective, Outcome, ParamGroup, Problem, Score, ScoreRole};
use crate::settings::{Form, Value};
use crate::{Error, Result};
use std::sync::Arc;

/// The most pixels of a photograph in a config. `segment` takes larger ones.
const MOST_PIXELS: usize = 1 << 22;
/// The length of a usual run, in passes. L-BFGS has settled by then.
const USUAL_PASSES: u64 = 15;

const SCORES: [Score; 2] = [
    Score::primary("loss", "Loss on the painted pixels"),
    Score {
        key: "paintedError",
        label: "Painted pixels that colour gets wrong",
        unit: "%",
        role: ScoreRole::Other,
    },
];

/// A photograph with strokes. With fewer than two labels there is nothing to learn, and its scene says so.
pub struct StrokesProblem {
    pub(super) image: RasterBuffer,
    pub(super) strokes: Vec<Stroke>,
    pub(super) model: StrokeModel,
    pub(super) sampler: ItemSampler,
}

impl StrokesProblem {
    /// Reads the settings and prepares the photograph. Fails on a setting that is not allowed.
    pub fn read(form: &mut Form, seed: u64) -> Result<Self> {
        form.field("image", "Photograph", "The photograph to label.")
            .when(false)
            .or_own("Image")
            .one_of(vec![("coffee", "A cup of coffee")], Some("coffee"))?;
        let own = form.given("image").filter(|image| matches!(image, Value::Object(_)));
        let image = match own {
            Some(own) => read_image(&form.path("image"), own)?,
            None => samples::coffee(),
        };
        let strokes =
            match form.raw("strokes", "{ label: number, radius?: number, points: ArrayLike<number> }[]") {
                None | Some(Value::Null) => {
                    if own.is_none() {
                        sample::strokes()
                    } else {
                        Vec::new()
                    }
                }
                Some(given) => paint::read_lines(&form.path("strokes"), given)?,
            };
        let usual = Priors::USUAL;
        let coupling = form
            .field(
                "coupling",
                "Coupling J",
                "What two neighbours of the same colour gain by having the same label.",
            )
            .slider(0.0, 40.0)
            .number(0.0..=1000.0, usual.coupling)?;
        let nearness = form
            .field(
                "nearness",
                "Stroke pull a",
                "How much a pixel favours the label whose strokes are nearest.",
            )
            .slider(0.0, 10.0)
            .number(0.0..=1000.0, usual.nearness)?;
        let l2 = form
            .field("l2", "L2 penalty λ", "Adds λ times the sum of the squared weights to the loss.")
            .log_slider(1e-6, 1e-2)
            .number(0.0..=1e3, usual.l2)?;
        let model = line_model(&image, &strokes, Priors { coupling, nearness, l2 })?;
        Ok(Self { sampler: ItemSampler::new(seed, model.example_count()), image, strokes, model })
    }

    /// Labels a copy of the photograph, of any size but in the same units, with these weights, and hands the
    /// result to `read`. Fails if fewer than two labels are painted, or if the weights do not fit.
    pub fn segment<T>(
        &self,
        weights: &[f64],
        image: &dyn Raster,
        read: impl FnOnce(Segmentation) -> T,
    ) -> Result<T> {
        self.model.check_label_count()?;
        if weights.len() != self.model.weight_count() {
            return Err(Error::invalid("the count of weights", weights.len(), self.model.weight_count()));
        }
        let Layout { width, height, .. } = image.layout();
        Ok(read(Segmentation::new(
            &self.model,
            weights,
            InColour::new(image),
            &Lines { strokes: &self.strokes, width, height },
        )))
    }
}

fn read_image(path: &str, given: &Value) -> Result<RasterBuffer> {
    let mut form = Form::new(path, given)?;
    let width = form.field("width", "", "").whole(1..=MOST_PIXELS, 0)?;
    let height = form.field("height", "", "").whole(1..=MOST_PIXELS / width, 0)?;
    let layout = Layout { width, height, channels: form.field("channels", "", "").whole(1..=4, 1)? };
    let (values, count) = (numbers(&form.path("data"), given.get("data"))?, layout.row_length() * height);
    if values.len() != count {
        let allowed = format!("a list of width × height × channels = {count} numbers");
        return Err(Error::invalid(
            form.path("data"),
            format!("a list of {} numbers", values.len()),
            allowed,
        ));
    }
    Ok(RasterBuffer { layout, samples: values.iter().map(|&value| value as f32).collect() })
}

impl Problem for StrokesProblem {
    fn about(&self) -> About {
        let labels =
            || (0..self.model.label_count()).map(|at| self.model.labels.get(at).copied().unwrap_or(0));
        let names =
            labels().flat_map(|label| (0..CLUSTERS).map(move |at| format!("label {label} × colour {at}")));
        let group = |(at, label)| ParamGroup {
            label: format!("Label {label}"),
            start: at * CLUSTERS,
            count: CLUSTERS,
        };
        let items = self.model.example_count();
        About {
            groups: labels().enumerate().map(group).collect(),
            cost_unit: "pixels",
            pass_cost: Some(items as u64),
            items,
            clock: Clock::Cost,
            length: USUAL_PASSES * items as u64,
            costly_score: true,
            ..About::new(names.collect(), SCORES.to_vec())
        }
    }

    fn start(&self) -> Vec<f64> {
        vec![0.0; self.model.weight_count()]
    }

    fn score(&self, x: &[f64]) -> Result<Vec<f64>> {
        let (loss, wrong) = self.model.loss(x, &self.sampler.items(Batch::All), &mut x.to_vec());
        Ok(vec![loss, wrong])
    }

    fn objective(self: Arc<Self>, _racer: &mut Form) -> Result<Box<dyn Objective>> {
        Ok(Box::new(PaintedLoss(self)))
    }
}

#[derive(Clone)]
struct PaintedLoss(Arc<StrokesProblem>);

impl Objective for PaintedLoss {
    fn offers(&self) -> Needs {
        Needs { items: true, ..Needs::SMOOTH }
    }

    /// A pixel's features sum to 1, so no curvature is above ½, and steps near 1 are safe.
    fn default_step(&self, family: Family, batch_size: usize) -> f64 {
        let batch_factor = (batch_size as f64).sqrt();
        match family {
            Family::Momentum => (0.05 * batch_factor).min(1.0),
            Family::Normalized => (0.02 * batch_factor).min(0.2),
            _ => (0.5 * batch_factor).min(3.0),
        }
    }

    fn cost(&self, batch: Batch) -> u64 {
        self.0.sampler.cost(batch)
    }

    fn evaluate(&mut self, point: &[f64], batch: Batch, answer: &mut Answer) -> Result<Outcome> {
        answer.items = self.0.sampler.items(batch);
        if answer.items.is_empty() {
            return Ok(Outcome::Uninformative);
        }
        answer.value = Some(self.0.model.loss(point, &answer.items, &mut answer.gradient).0);
        Ok(Outcome::Answered)
    }
}
