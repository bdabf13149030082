//! The objective as a rule may call it, with the cost counted.

use super::{Objective, Outcome};
use crate::Error;
use crate::optim::{Answer, Batch, Evaluator};

/// An evaluation that a rule made by itself.
#[derive(Clone)]
pub struct Evaluated {
    pub point: Vec<f64>,
    pub batch: Batch,
    pub answer: Answer,
}

/// Serves one iteration of one rule.
pub struct CountingEvaluator<'a> {
    pub objective: &'a mut dyn Objective,
    pub batch: Batch,
    /// No point with a coordinate beyond this is evaluated.
    pub bound: f64,
    pub cost: u64,
    /// The last evaluation, if it had an answer.
    pub last: Option<Evaluated>,
    /// The objective's first failure. The rule gets no answers after it, and its iteration is dropped.
    pub error: Option<Error>,
}

impl Evaluator for CountingEvaluator<'_> {
    fn batch(&self) -> Batch {
        self.batch
    }

    fn evaluate(&mut self, point: &[f64], batch: Batch) -> Option<&Answer> {
        self.last = None;
        if self.error.is_some() || !point.iter().all(|x| x.abs() <= self.bound) {
            return None;
        }
        self.cost += self.objective.cost(batch);
        let mut answer = Answer::blank(point.len());
        match self.objective.evaluate(point, batch, &mut answer) {
            Ok(Outcome::Answered) => self.last = Some(Evaluated { point: point.to_vec(), batch, answer }),
            Ok(_) => {}
            Err(error) => self.error = Some(error),
        }
        self.last.as_ref().map(|last| &last.answer)
    }

    fn charge(&mut self, gradients: u64) {
        self.cost += gradients * self.objective.cost(Batch::All);
    }

    fn hessian(&mut self, point: &[f64]) -> Option<Vec<f64>> {
        self.cost += point.len() as u64 * self.objective.cost(Batch::All);
        self.objective.hessian(point).map_err(|error| self.error = Some(error)).ok()
    }
}
