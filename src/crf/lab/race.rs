//! What a race needs of the CRF problem: its scores, its start and an objective for each racer.

use super::CrfProblem;
use super::objective::CrfObjective;
use super::problem::BOUND;
use crate::Result;
use crate::race::{About, Clock, Objective, ParamGroup, Problem, Score, ScoreRole};
use crate::settings::Form;
use std::sync::Arc;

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
        self.score_by(x, self.training.scoring_inference())
    }

    fn primary_score(&self, x: &[f64]) -> Result<f64> {
        Ok(self.crf.nll_and_error(x, self.crf.training(), self.training.scoring_inference())?[0])
    }

    fn objective(self: Arc<Self>, racer: &mut Form) -> Result<Box<dyn Objective>> {
        let training = self.training.read(racer)?;
        let method = training.read_method(racer, &self.crf)?;
        Ok(Box::new(CrfObjective::new(self, method, training.project)))
    }
}
