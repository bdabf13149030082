//! CRF training as a problem to race on.

mod masks;
mod objective;
mod pixels;
mod settings;
mod steps;
mod view;

pub use masks::{Colour, Masks};
pub use pixels::{has_colour, training_pixels};
pub use view::{CrfLabels, CrfScene, CrfTile, CrfView};

use super::grid::labelled_count;
use super::{GridCrf, Inference};
use crate::Result;
use crate::race::{About, Clock, ItemSampler, Objective, ParamGroup, Problem, Score, ScoreRole};
use crate::settings::Form;
use objective::CrfObjective;
use settings::Training;
use std::rc::Rc;

/// Good weights are below 100. A racer that passes this has diverged.
const BOUND: f64 = 1e4;

const SCORES: [Score; 4] = [
    Score::primary("nll", "Negative log-likelihood"),
    Score { key: "pixelError", label: "Wrong pixels", unit: "%", role: ScoreRole::Guard },
    Score {
        key: "heldOutNll",
        label: "Held-out negative log-likelihood",
        unit: "",
        role: ScoreRole::HeldOut,
    },
    Score { key: "heldOutPixelError", label: "Held-out wrong pixels", unit: "%", role: ScoreRole::HeldOut },
];

/// A data set, the demo's model, and the default way to train it.
pub struct CrfProblem {
    crf: GridCrf,
    l2: f64,
    start: Vec<f64>,
    training: Training,
    sampler: ItemSampler,
}

impl CrfProblem {
    /// Reads the settings and makes the data. Fails on a setting that is not allowed.
    pub fn read(form: &mut Form, seed: u64) -> Result<Self> {
        let crf = settings::read_crf(form, seed)?;
        let l2 = form
            .field("l2", "L2 penalty λ", "Adds λ times the sum of the squared weights to the loss.")
            .slider(0.0, 1000.0)
            .number(0.0..=1e12, 0.0)?;
        let names = crf.weight_names();
        let start = form
            .field("start", "Starting weights", "Where every racer begins.")
            .slider(-3.0, 3.0)
            .numbers(&names, -BOUND..=BOUND, &vec![0.0; names.len()])?;
        let training = Training::usual(form).read(form)?;
        let sampler = ItemSampler::new(seed, crf.training().len());
        Ok(Self { crf, l2, start, training, sampler })
    }

    /// The model with its data.
    pub fn crf(&self) -> &GridCrf {
        &self.crf
    }

    /// The scores, with the wrong pixels of this inference. The NLL is the same for all, so that it can rank them.
    fn score_by(&self, weights: &[f64], inference: Inference) -> Result<Vec<f64>> {
        let (training, yardstick, mut scores) = (self.crf.training(), self.training.yardstick(), Vec::new());
        for images in [training, self.crf.held_out()].into_iter().filter(|images| !images.is_empty()) {
            let [nll, mut error] = self.crf.judge(weights, images, yardstick)?;
            if inference != yardstick {
                error = self.crf.pixel_error(weights, images, inference)?;
            }
            // The held-out NLL is scaled to the size of the training set, so that both fit one plot.
            let size = |images| labelled_count(images) as f64;
            scores.extend([if scores.is_empty() { nll } else { nll * size(training) / size(images) }, error]);
        }
        Ok(scores)
    }
}

impl Problem for CrfProblem {
    fn about(&self) -> About {
        let (count, held_out) = (self.crf.training().len(), self.crf.held_out().len());
        let (names, nodes) = (self.crf.weight_names(), self.crf.node_weight_count());
        let each = nodes / (self.crf.label_count() - 1);
        let of_label = |start| ParamGroup { label: format!("Label {}", start / each), start, count: each };
        let couplings = ParamGroup { label: "Coupling".into(), start: nodes, count: names.len() - nodes };
        About {
            groups: (0..nodes).step_by(each).map(of_label).chain([couplings]).collect(),
            cost_unit: "images",
            pass_cost: Some(count as u64),
            items: count,
            clock: Clock::Cost,
            length: (10 * count as u64).max(1000),
            costly_score: true,
            costly_objective: true,
            bound: BOUND,
            ..About::new(names, SCORES[..if held_out > 0 { 4 } else { 2 }].to_vec())
        }
    }

    fn start(&self) -> Vec<f64> {
        self.start.clone()
    }

    fn score(&self, x: &[f64]) -> Result<Vec<f64>> {
        self.score_by(x, self.training.yardstick())
    }

    fn primary_score(&self, x: &[f64]) -> Result<f64> {
        Ok(self.crf.judge(x, self.crf.training(), self.training.yardstick())?[0])
    }

    fn objective(self: Rc<Self>, racer: &mut Form) -> Result<Box<dyn Objective>> {
        let training = self.training.read(racer)?;
        let method = training.read_method(racer, &self.crf)?;
        Ok(Box::new(CrfObjective::new(self, method, training.project)))
    }
}
