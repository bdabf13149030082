//! Where a racer stands, and why it has stopped. Like a score, the evaluations that this takes are never counted as cost.

use crate::optim::vector::{is_finite, largest};
use crate::optim::{Answer, Batch, EvaluatedPoint, Examination, Status, StopReason};
use crate::race::{Objective, Outcome};

/// A racer that is past this share of the bound has been stopped by it, if the value still falls.
const NEAR_BOUND: f64 = 0.25;
/// Steps that are shorter than a rule's tolerance may still add up to this many times as much.
const TIMES_TOLERANCE: f64 = 100.0;
/// The Hessian is used if the parameters times the cost of a full gradient are at most this, which takes under a second.
const AFFORDABLE: u64 = 1_000_000;

/// Where a racer is.
#[derive(Clone)]
pub struct Standing {
    /// Its coordinates. A method has none, and keeps its scores here.
    pub x: Vec<f64>,
    pub iteration: u64,
    pub cost: u64,
    pub status: Status,
    /// Why it stopped, where its status does not say it all.
    pub stop: Option<Stop>,
}

/// The reason for a stop, with its words.
#[derive(Clone)]
pub struct Stop {
    pub reason: StopReason,
    pub words: String,
}

impl Stop {
    pub fn undefined(words: String) -> Self {
        Self { reason: StopReason::Undefined, words }
    }
}

/// A racer that has just stopped at `x`.
pub struct StoppedRacer<'a> {
    pub objective: &'a dyn Objective,
    pub start: &'a [f64],
    pub x: &'a [f64],
    pub bound: f64,
}

impl StoppedRacer<'_> {
    /// The true status of a line search that has found nothing lower, and gives itself the status `claim`.
    pub fn at_rest(&self, claim: Status, tolerance: f64) -> (Status, Option<Stop>) {
        if let Some((reason, words)) = self.objective.why_no_minimum(self.x) {
            return (Status::Stalled, Some(Stop { reason, words: words.into() }));
        }
        let work = self.x.len() as u64 * self.objective.cost(Batch::All);
        let is_thorough = self.objective.offers().hessian && work <= AFFORDABLE;
        let hessian =
            is_thorough.then(|| dyn_clone::clone_box(self.objective).hessian(self.x).ok()).flatten();
        match self.examine(|examination| examination.fault(hessian, TIMES_TOLERANCE * tolerance)) {
            Some(Some(StopReason::Stuck)) if self.is_at_bound() => {
                (Status::Stalled, Some(self.stop(StopReason::Limit)))
            }
            Some(Some(reason)) => (Status::Stalled, Some(self.stop(reason))),
            Some(None) if is_thorough => (Status::Converged, None),
            // A brief examination can refute a claim, but finding nothing proves too little to overrule one.
            _ => (claim, None),
        }
    }

    /// Why a racer's step to `refused` went past the bound, unless it simply overshot.
    pub fn at_bound(&self, refused: &[f64]) -> Option<Stop> {
        if !self.objective.offers().hessian {
            return None;
        }
        let reason = self.examine(|examination| examination.fall_towards(refused))??;
        Some(self.stop(reason))
    }

    fn is_at_bound(&self) -> bool {
        largest(self.x) > NEAR_BOUND * self.bound
    }

    fn stop(&self, reason: StopReason) -> Stop {
        let mut words = reason.words().to_owned();
        if reason == StopReason::Limit || (reason == StopReason::NoMinimum && self.is_at_bound()) {
            words += &format!(". A parameter may be at most {:.0e} in size", self.bound);
        }
        if let Some(advice) = self.objective.advice(reason) {
            words += &format!(". {advice}");
        }
        Stop { reason, words }
    }

    /// It works on a copy of the objective, whose state and counts stay as they are. An error counts as no value.
    fn examine<T>(&self, ask: impl FnOnce(&mut Examination) -> T) -> Option<T> {
        let mut objective = dyn_clone::clone_box(self.objective);
        let mut oracle = |x: &[f64]| {
            let mut answer = Answer::blank(x.len());
            let is_answered =
                is_finite(x) && objective.evaluate(x, Batch::All, &mut answer) == Ok(Outcome::Answered);
            let value = answer.value.filter(|value| is_answered && !value.is_nan())?;
            Some(EvaluatedPoint { x: x.to_vec(), value, gradient: answer.gradient })
        };
        Examination::new(&mut oracle, self.start, self.x).as_mut().map(ask)
    }
}
