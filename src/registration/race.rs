//! What a race needs of the registration problem: its score, its start and an objective for each racer.

use super::objective::SampledMeasure;
use super::spline::Spline;
use super::{Measure, Pair, RegistrationProblem};
use crate::Result;
use crate::race::{About, BatchUse, Objective, Problem, Score};
use crate::settings::Form;
use std::sync::Arc;

impl RegistrationProblem {
    pub(super) fn has_truth(&self) -> bool {
        self.spline.as_ref().map_or(self.pair.truth.is_some(), |spline| spline.truth.is_some())
    }
}

impl Problem for RegistrationProblem {
    fn about(&self) -> About {
        let score = match (self.has_truth(), self.measure) {
            (true, _) => Score { unit: "px", ..Score::primary("mismatch", "Mismatch E") },
            (false, Measure::Correlation) => Score::primary("value", "1 − correlation"),
            (false, Measure::MeanSquares) => Score::primary("value", "Mean squared difference"),
            (false, Measure::MutualInformation) => Score::primary("value", "− mutual information"),
        };
        let matrix_names = || self.model.names().iter().map(|&name| name.into()).collect();
        About {
            cost_unit: "pixels sampled",
            draw_cost: self.sample_size as u64,
            length: 2000,
            costly_score: !self.has_truth(),
            weight_decay: 0.0,
            map_reach: 30.0,
            goal: self.has_truth().then_some(self.goal),
            bound: 1e15,
            ..About::new(self.spline.as_ref().map_or_else(matrix_names, Spline::names), vec![score])
        }
    }

    fn start(&self) -> Vec<f64> {
        self.start.iter().zip(self.units()).map(|(param, unit)| param * unit).collect()
    }

    fn units(&self) -> Vec<f64> {
        self.per_coordinate.iter().map(|factor| factor.recip()).collect()
    }

    fn score(&self, x: &[f64]) -> Result<Vec<f64>> {
        Ok(vec![self.primary_score(x)?])
    }

    fn primary_score(&self, x: &[f64]) -> Result<f64> {
        let Pair { fixed, truth, .. } = &self.pair;
        let mismatch = match &self.spline {
            Some(spline) => spline.truth.as_ref().map(|truth| spline.distance(&spline.bend(x), truth)),
            None => truth.as_ref().map(|truth| self.motion(x).mismatch(truth, fixed.width(), fixed.height())),
        };
        Ok(mismatch.unwrap_or_else(|| SampledMeasure::full_value(self, x)))
    }

    fn idle_settings(&self, batches: BatchUse) -> Vec<&'static str> {
        // With no true motion, the score is taken on the full sample too.
        let of_whole = (!batches.whole && self.has_truth()).then_some("fullSize");
        let of_samples = ["derivative", "reach"].into_iter().filter(|_| !batches.random);
        of_samples.chain(of_whole).collect()
    }

    fn objective(self: Arc<Self>, _racer: &mut Form) -> Result<Box<dyn Objective>> {
        Ok(Box::new(SampledMeasure::new(self)))
    }
}
