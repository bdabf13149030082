//! How a method of inference or decoding takes part in a race.
//!
//! Its messages or labels live in its objective, which a race snapshots and rewinds like any other. Its
//! "parameters" are only its scores, so that curves can be drawn without keeping every state.

use crate::optim::{Answer, Batch, Family, Kind, Needs, Rule, Status, Turn};
use crate::race::{About, Objective, Outcome, Score};
use crate::{Error, Race, Result};
use std::any::Any;

/// A method that works sweep by sweep.
pub trait Sweeper: Clone + Send + Sync + 'static {
    /// Makes one sweep, and says whether the method has now converged.
    fn sweep(&mut self) -> bool;
    /// The problem's scores of its present answer.
    fn scores(&self) -> Vec<f64>;
    /// The most bytes that it takes.
    fn footprint(&self) -> u64;
}

/// The catalogue entry of one method.
pub const fn kind(key: &'static str, label: &'static str, help: &'static str) -> Kind {
    Kind {
        key,
        label,
        help,
        family: Family::Fixed,
        needs: Needs::GRADIENT,
        new: |_| Box::new(UntilConverged),
    }
}

/// The facts of a problem whose racers are [`Sweeper`]s.
pub fn about(scores: &[Score], length: u64) -> About {
    let names = scores.iter().map(|score| score.label.to_owned()).collect();
    About { cost_unit: "sweeps", length, bound: f64::MAX, ..About::new(names, scores.to_vec()) }
}

/// A [`Sweeper`] as an objective.
#[derive(Clone)]
pub struct Sweeping<S> {
    method: S,
    scores: Vec<f64>,
}

impl<S: Sweeper> Sweeping<S> {
    pub fn boxed(method: S) -> Box<dyn Objective> {
        Box::new(Self { scores: method.scores(), method })
    }

    /// Each racer's method, as it stands.
    pub fn all_of(race: &Race) -> Result<Vec<&S>> {
        let of_racer = |racer| {
            let sweeping = (race.objective(racer)? as &dyn Any).downcast_ref::<Self>();
            sweeping
                .map(|sweeping| &sweeping.method)
                .ok_or_else(|| Error::refused("this race makes no sweeps"))
        };
        (0..race.runs().len()).map(of_racer).collect()
    }
}

impl<S: Sweeper> Objective for Sweeping<S> {
    fn offers(&self) -> Needs {
        Needs::GRADIENT
    }

    fn default_step(&self, _family: Family, _batch_size: usize) -> f64 {
        1.0
    }

    fn cost(&self, _batch: Batch) -> u64 {
        1
    }

    /// Sweeps. The answer's value is 0 once the method has converged.
    fn evaluate(&mut self, _point: &[f64], _batch: Batch, answer: &mut Answer) -> Result<Outcome> {
        answer.value = Some(f64::from(!self.method.sweep()));
        self.scores = self.method.scores();
        Ok(Outcome::Answered)
    }

    fn project(&self, x: &mut [f64]) {
        x.copy_from_slice(&self.scores);
    }

    fn footprint(&self) -> u64 {
        self.method.footprint()
    }
}

/// Asks for sweeps until the method has converged.
#[derive(Clone)]
struct UntilConverged;

impl Rule for UntilConverged {
    fn tell(&mut self, _x: &mut [f64], answer: &Answer, _turn: &Turn) -> Status {
        if answer.value == Some(0.0) { Status::Converged } else { Status::Running }
    }

    fn formula(&self) -> &'static [&'static str] {
        &[]
    }
}
