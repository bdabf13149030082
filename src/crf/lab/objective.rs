//! What one racer descends.

use super::{CrfProblem, steps};
use crate::Result;
use crate::crf::grid::{LARGEST_WEIGHT, pixel_count};
use crate::crf::{Evaluation, Inference, Loss, Method};
use crate::optim::{Answer, Batch, Family, Needs};
use crate::race::{Objective, Outcome, Solves};
use std::sync::Arc;

#[derive(Clone)]
pub struct CrfObjective {
    problem: Arc<CrfProblem>,
    method: Method,
    project: bool,
    /// The persistent loss's labelling of each image. Snapshots share those that have not changed.
    chains: Vec<Arc<Vec<u8>>>,
    /// How many images it has evaluated, which also numbers the Gibbs sampler's draws.
    evaluated: u64,
    unconverged: u64,
}

impl CrfObjective {
    pub fn new(problem: Arc<CrfProblem>, method: Method, project: bool) -> Self {
        Self { problem, method, project, chains: Vec::new(), evaluated: 0, unconverged: 0 }
    }

    /// The inference that labels this racer's images: the one that it trains with, if it trains with any.
    pub fn inference(&self) -> Inference {
        match self.method.loss {
            Loss::Likelihood => self.method.inference,
            _ => self.problem.training.scoring_inference(),
        }
    }
}

impl Objective for CrfObjective {
    fn offers(&self) -> Needs {
        let is_steady = !self.method.samples();
        let smooth = is_steady && self.method.loss != Loss::MaxMargin;
        Needs { value: is_steady, items: true, smooth, unconstrained: !self.project, ..Needs::default() }
    }

    fn default_step(&self, family: Family, batch_size: usize) -> f64 {
        steps::default_step(&self.problem.crf, &self.method, family, batch_size)
    }

    fn score(&self, x: &[f64]) -> Option<Result<Vec<f64>>> {
        Some(self.problem.score_by(x, self.inference()))
    }

    fn cost(&self, batch: Batch) -> u64 {
        self.problem.sampler.cost(batch)
    }

    fn evaluate(&mut self, point: &[f64], batch: Batch, answer: &mut Answer) -> Result<Outcome> {
        if !point.iter().all(|weight| weight.abs() <= LARGEST_WEIGHT) {
            return Ok(Outcome::Outside);
        }
        let (images, crf) = (self.problem.sampler.items(batch), &self.problem.crf);
        if images.is_empty() {
            return Ok(Outcome::Uninformative);
        }
        if self.method.loss == Loss::Persistent && self.chains.is_empty() {
            self.chains.resize(crf.training().len(), Arc::default());
        }
        let (mut sum, mut unkept) = (Evaluation::zero(point.len()), Vec::new());
        for &image in &images {
            let chain = self.chains.get_mut(image).map_or(&mut unkept, Arc::make_mut);
            sum.add(&crf.loss(point, &crf.training()[image], &self.method, chain, self.evaluated)?);
            self.evaluated += 1;
        }
        self.unconverged += sum.unconverged as u64;
        let size = images.len() as f64;
        sum.penalize(self.problem.l2 * size / crf.training().len() as f64, point);
        answer.value = sum.value.filter(|_| !self.method.samples()).map(|value| value / size);
        answer.gradient.iter_mut().zip(&sum.gradient).for_each(|(mean, sum)| *mean = sum / size);
        answer.items = images;
        Ok(Outcome::Answered)
    }

    fn project(&self, x: &mut [f64]) {
        if self.project {
            self.problem.crf.project(x);
        }
    }

    fn footprint(&self) -> u64 {
        /// What a chain takes besides its labels.
        const OVERHEAD: usize = 64;
        let images = if self.method.loss == Loss::Persistent { self.problem.crf.training() } else { &[] };
        (pixel_count(images) + OVERHEAD * images.len()) as u64
    }

    fn solves(&self) -> Option<Solves> {
        (self.method.loss == Loss::Likelihood && self.method.inference.iterates())
            .then_some(Solves { count: self.evaluated, unconverged: self.unconverged })
    }
}
