//! One racer's state: where it stands, and the rule or the method that moves it.

mod descent;
mod stop;

use super::config::RacerConfig;
use super::setup::SolverSetup;
use super::{Clock, Method};
use crate::optim::{Status, StopReason};
use crate::{Error, Result};
use descent::Descent;
use std::any::Any;
use std::ops::Deref;
use stop::{Standing, Stop};

/// Everything that decides a racer's future. A snapshot is a clone of this.
#[derive(Clone)]
pub struct RacerState {
    standing: Standing,
    solver: Solver,
    changes_made: usize,
}

#[derive(Clone)]
enum Solver {
    Descent(Box<Descent>),
    Method(Box<dyn Method>),
}

impl Deref for RacerState {
    type Target = Standing;

    fn deref(&self) -> &Standing {
        &self.standing
    }
}

fn no_descent() -> Error {
    Error::refused("its racers are methods, which descend no objective")
}

impl RacerState {
    pub fn new(racer_config: &RacerConfig, mut x: Vec<f64>, bound: f64) -> Self {
        let solver = match &racer_config.first.solver {
            SolverSetup::Descent(setup) => Solver::Descent(Box::new(Descent::new(setup, &mut x, bound))),
            SolverSetup::Method(method) => {
                x = method.scores();
                Solver::Method(method.clone())
            }
        };
        let standing = Standing { x, iteration: 0, cost: 0, status: Status::Running, stop: None };
        Self { standing, solver, changes_made: 0 }
    }

    pub fn time(&self, clock: Clock) -> u64 {
        match clock {
            Clock::Iteration => self.iteration,
            Clock::Cost => self.cost,
        }
    }

    /// Its rule and its objective. Fails if it is a method.
    pub fn descent(&self) -> Result<&Descent> {
        if let Solver::Descent(descent) = &self.solver { Ok(descent) } else { Err(no_descent()) }
    }

    /// A copy of those, with the changes that are due, and of where it stands. Fails if it is a method.
    pub fn copy_of_descent(&self, racer_config: &RacerConfig) -> Result<(Descent, Standing)> {
        let mut copy = self.clone();
        copy.make_changes(racer_config)?;
        if let Solver::Descent(descent) = copy.solver {
            Ok((*descent, copy.standing))
        } else {
            Err(no_descent())
        }
    }

    /// Its method, if it is one of this type.
    pub fn method<M: Method>(&self) -> Option<&M> {
        if let Solver::Method(method) = &self.solver { (&**method as &dyn Any).downcast_ref() } else { None }
    }

    /// The size of its batch, if its rule chooses that itself.
    pub fn own_batch_size(&self) -> Option<usize> {
        if let Solver::Descent(descent) = &self.solver { descent.rule.own_batch_size() } else { None }
    }

    /// What the user's own code threw, if that stopped it.
    pub fn code_failure(&self) -> Option<&str> {
        self.stop.as_ref().filter(|stop| stop.reason == StopReason::CodeFailed).map(|stop| &*stop.words)
    }

    /// Makes one iteration, unless the racer has stopped or that would take it past `limit` on `clock`.
    /// If the objective fails, nothing has changed.
    pub fn step_within(&mut self, racer_config: &RacerConfig, clock: Clock, limit: u64) -> Result<bool> {
        if self.status != Status::Running || self.time(clock) >= limit {
            return Ok(false);
        }
        self.make_changes(racer_config)?;
        let most_cost = if clock == Clock::Cost { limit } else { u64::MAX };
        match &mut self.solver {
            Solver::Descent(descent) => descent.step_within(&mut self.standing, most_cost),
            Solver::Method(method) => {
                sweep(&mut **method, &mut self.standing);
                Ok(true)
            }
        }
    }

    /// The cost once the next iteration is made.
    pub fn next_cost(&mut self, racer_config: &RacerConfig) -> Result<u64> {
        self.make_changes(racer_config)?;
        match &mut self.solver {
            Solver::Descent(descent) => descent.next_cost(&self.standing),
            Solver::Method(_) => Ok(self.cost + 1),
        }
    }

    /// What the next iteration costs, before any further evaluations that its rule makes.
    pub fn asking_cost(&mut self, racer_config: &RacerConfig) -> Result<u64> {
        self.make_changes(racer_config)?;
        Ok(if let Solver::Descent(descent) = &mut self.solver { descent.ask(&self.standing).cost } else { 1 })
    }

    #[inline(always)]
    fn make_changes(&mut self, racer_config: &RacerConfig) -> Result<()> {
        while racer_config
            .changes
            .get(self.changes_made)
            .is_some_and(|change| change.iteration <= self.iteration)
        {
            self.make_change(racer_config)?;
        }
        Ok(())
    }

    #[cold]
    fn make_change(&mut self, racer_config: &RacerConfig) -> Result<()> {
        let (old, new) =
            (racer_config.setup_after(self.changes_made), racer_config.setup_after(self.changes_made + 1));
        let is_new = new.problem_settings != old.problem_settings;
        match (&mut self.solver, &new.solver) {
            (Solver::Descent(descent), SolverSetup::Descent(setup)) => {
                descent.change(setup, &new.sheet, is_new)?
            }
            (solver, SolverSetup::Method(method)) if is_new => *solver = Solver::Method(method.clone()),
            _ => {}
        }
        self.changes_made += 1;
        Ok(())
    }
}

/// A method's iteration is one sweep, which costs 1.
fn sweep(method: &mut dyn Method, at: &mut Standing) {
    (at.iteration, at.cost) = (at.iteration + 1, at.cost + 1);
    match method.sweep() {
        Ok(has_converged) => {
            at.x = method.scores();
            at.status = if has_converged { Status::Converged } else { Status::Running };
        }
        Err(error) => {
            at.stop = Some(Stop { reason: StopReason::CodeFailed, words: error.to_string() });
            at.status = Status::Diverged;
        }
    }
}
