//! One racer's state, and one iteration of it.

use super::config::RacerConfig;
use super::setup::Pace;
use super::{Clock, Objective, Outcome};
use crate::Result;
use crate::optim::{Answer, Batch, Rule, Status, Turn};
use crate::settings::Form;

/// A racer is lost after this many steps in a row that fall outside the data.
const MOST_OUTSIDE: u32 = 50;
/// It has stalled after this many samples in a row that say nothing.
const MOST_UNINFORMATIVE: u32 = 1000;

/// Everything that decides a racer's future. A snapshot is a clone of this.
#[derive(Clone)]
pub struct RacerState {
    pub x: Vec<f64>,
    pub iteration: u64,
    pub cost: u64,
    pub status: Status,
    pub rule: Box<dyn Rule>,
    pub objective: Box<dyn Objective>,
    /// The last point asked about, and the answer.
    pub point: Vec<f64>,
    pub answer: Answer,
    pub has_had_answer: bool,
    pace: Pace,
    bound: f64,
    changes_made: usize,
    outside: u32,
    uninformative: u32,
}

/// The question of the next iteration. Its point is in [`RacerState::point`].
#[derive(Clone, Copy)]
pub struct Question {
    pub turn: Turn,
    pub batch: Batch,
    pub cost: u64,
}

impl RacerState {
    pub fn new(racer_config: &RacerConfig, mut x: Vec<f64>, bound: f64) -> Self {
        let first = &racer_config.first;
        first.objective.project(&mut x);
        Self {
            point: x.clone(),
            answer: Answer { gradient: vec![0.0; x.len()], ..Answer::default() },
            has_had_answer: false,
            x,
            iteration: 0,
            cost: 0,
            status: Status::Running,
            rule: racer_config.rule.clone(),
            objective: first.objective.clone(),
            pace: first.pace,
            bound,
            changes_made: 0,
            outside: 0,
            uninformative: 0,
        }
    }

    pub fn time(&self, clock: Clock) -> u64 {
        match clock {
            Clock::Iteration => self.iteration,
            Clock::Cost => self.cost,
        }
    }

    /// Makes one iteration, unless the racer has stopped or that would take it past `limit` on `clock`.
    #[inline]
    pub fn step_within(&mut self, racer_config: &RacerConfig, clock: Clock, limit: u64) -> Result<bool> {
        if self.status != Status::Running || self.time(clock) >= limit {
            return Ok(false);
        }
        let question = self.ask(racer_config)?;
        if clock == Clock::Cost && self.cost + question.cost > limit {
            return Ok(false);
        }
        self.exchange(question)?;
        Ok(true)
    }

    /// Makes the changes that are due, and gets the rule's question. Asking twice changes nothing.
    #[inline]
    pub fn ask(&mut self, racer_config: &RacerConfig) -> Result<Question> {
        while racer_config
            .changes
            .get(self.changes_made)
            .is_some_and(|change| change.iteration <= self.iteration)
        {
            self.make_change(racer_config)?;
        }
        let Pace { step_size, batch_size, schedule } = self.pace;
        let turn = Turn {
            iteration: self.iteration,
            step_size: step_size * schedule.at(self.iteration),
            batch_size,
        };
        self.point.copy_from_slice(&self.x);
        let batch = self.rule.ask(&mut self.point, &turn);
        self.objective.project(&mut self.point);
        Ok(Question { turn, batch, cost: self.objective.cost(batch) })
    }

    /// Answers the question and lets the rule move. If the objective fails, nothing has changed.
    #[inline]
    pub fn exchange(&mut self, Question { turn, batch, cost }: Question) -> Result<Outcome> {
        self.answer.value = None;
        self.answer.gradient.fill(0.0);
        self.answer.items.clear();
        let blown_up = !self.is_in_bounds(&self.point);
        let outcome = match blown_up {
            false => self.objective.evaluate(&self.point, batch, &mut self.answer)?,
            true => Outcome::Outside,
        };
        self.iteration += 1;
        self.cost += cost;
        self.has_had_answer |= outcome == Outcome::Answered;
        self.outside = if outcome == Outcome::Outside { self.outside + 1 } else { 0 };
        self.uninformative = if outcome == Outcome::Uninformative { self.uninformative + 1 } else { 0 };

        // The point has been answered, so its buffer is free to hold the old parameters.
        self.point.copy_from_slice(&self.x);
        self.status = match outcome {
            Outcome::Answered => self.rule.tell(&mut self.x, &self.answer, &turn),
            _ if self.outside >= MOST_OUTSIDE && blown_up => Status::Diverged,
            _ if self.outside >= MOST_OUTSIDE => Status::Lost,
            _ if self.uninformative >= MOST_UNINFORMATIVE => Status::Stalled,
            _ => self.rule.miss(&mut self.x, &turn),
        };
        if self.is_in_bounds(&self.x) {
            self.objective.project(&mut self.x);
        } else {
            self.x.copy_from_slice(&self.point);
            self.status = Status::Diverged;
        }
        Ok(outcome)
    }

    fn is_in_bounds(&self, x: &[f64]) -> bool {
        x.iter().all(|x| x.abs() <= self.bound)
    }

    #[cold]
    fn make_change(&mut self, racer_config: &RacerConfig) -> Result<()> {
        let (old, new) =
            (racer_config.setup_after(self.changes_made), racer_config.setup_after(self.changes_made + 1));
        if new.objective_settings != old.objective_settings {
            self.objective = new.objective.clone();
            // A line search cannot compare values of two objectives, so it starts afresh.
            if new.kind.needs.value {
                self.rule = (new.kind.new)(new.size);
            }
        }
        self.rule.configure(&mut Form::new("", &new.sheet.full())?)?;
        self.pace = new.pace;
        self.changes_made += 1;
        Ok(())
    }
}
