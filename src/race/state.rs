//! One racer's state, and one iteration of it.

use super::config::RacerConfig;
use super::meter::{Evaluated, Meter};
use super::pace::{Pace, Sampling};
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
    /// Why it stopped, if it went where the objective is not defined.
    pub stop_reason: Option<String>,
    /// The rule's last evaluation of the whole objective. A line search ends where it next asks, at no cost.
    known: Option<Evaluated>,
    /// The cost after the next iteration, once that has been tried, for a rule that evaluates by itself.
    cost_after_next: Option<u64>,
    /// The last draw that was asked for, and the part of a pass that stood for it.
    last_draw: Option<(Batch, Batch)>,
    items: usize,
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
    asked: Batch,
    pub batch: Batch,
    is_known: bool,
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
            stop_reason: None,
            known: None,
            cost_after_next: None,
            last_draw: None,
            items: first.size.items,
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
    /// If the objective fails, nothing has changed.
    #[inline]
    pub fn step_within(&mut self, racer_config: &RacerConfig, clock: Clock, limit: u64) -> Result<bool> {
        if self.status != Status::Running || self.time(clock) >= limit {
            return Ok(false);
        }
        let question = self.ask(racer_config)?;
        let fits = |cost: u64| clock == Clock::Iteration || cost <= limit;
        if !fits(self.cost_after_next.unwrap_or(self.cost + question.cost)) {
            return Ok(false);
        }
        if !self.rule.evaluates() {
            self.exchange(question)?;
            return Ok(true);
        }
        let next = self.after(question)?;
        let (cost, has_room) = (next.cost, fits(next.cost));
        if has_room {
            *self = next;
        } else {
            self.cost_after_next = Some(cost);
        }
        Ok(has_room)
    }

    /// The cost once the next iteration is made.
    pub fn next_cost(&mut self, racer_config: &RacerConfig) -> Result<u64> {
        let question = self.ask(racer_config)?;
        if self.rule.evaluates() && self.cost_after_next.is_none() {
            self.cost_after_next = Some(self.after(question)?.cost);
        }
        Ok(self.cost_after_next.unwrap_or(self.cost + question.cost))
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
        let Pace { step_size, batch_size, schedule, .. } = self.pace;
        let turn = Turn {
            iteration: self.iteration,
            step_size: step_size * schedule.at(self.iteration),
            batch_size,
        };
        self.point.copy_from_slice(&self.x);
        let asked = self.rule.ask(&mut self.point, &turn);
        let batch = self.sampled(asked);
        self.objective.project(&mut self.point);
        let is_known =
            self.known.as_ref().is_some_and(|known| known.batch == batch && known.point == self.point);
        Ok(Question {
            turn,
            asked,
            batch,
            is_known,
            cost: if is_known { 0 } else { self.objective.cost(batch) },
        })
    }

    /// The batch that stands for the one asked for. Without replacement, each new draw takes the next items.
    #[inline]
    fn sampled(&self, asked: Batch) -> Batch {
        let (Batch::Draw { size, .. }, false) = (asked, self.pace.sampling == Sampling::Random) else {
            return asked;
        };
        let taken = match self.last_draw {
            Some((last, batch)) if last == asked => return batch,
            Some((_, Batch::Epoch { taken, size, .. })) => taken + size as u64,
            _ => 0,
        };
        let left = self.items - (taken % self.items as u64) as usize;
        Batch::Epoch { taken, size: size.min(left), shuffled: self.pace.sampling == Sampling::Shuffled }
    }

    fn after(&self, question: Question) -> Result<Self> {
        let mut next = self.clone();
        next.exchange(question)?;
        Ok(next)
    }

    /// Answers the question and lets the rule move.
    #[inline]
    pub fn exchange(&mut self, question: Question) -> Result<Outcome> {
        let blown_up = !self.is_in_bounds(&self.point);
        let outcome = if blown_up { Outcome::Outside } else { self.fetch_answer(question)? };
        if matches!(question.batch, Batch::Epoch { .. }) {
            self.last_draw = Some((question.asked, question.batch));
        }
        self.iteration += 1;
        (self.cost, self.cost_after_next) = (self.cost + question.cost, None);
        self.has_had_answer |= outcome == Outcome::Answered;
        self.outside = if outcome == Outcome::Outside { self.outside + 1 } else { 0 };
        self.uninformative = if outcome == Outcome::Uninformative { self.uninformative + 1 } else { 0 };
        if self.outside >= MOST_OUTSIDE && !blown_up {
            self.stop_reason = self.objective.why_undefined(&self.point);
        }

        // The point has been answered, so its buffer is free to hold the old parameters.
        self.point.copy_from_slice(&self.x);
        self.status = match outcome {
            Outcome::Answered if self.rule.evaluates() => self.tell_with_meter(question)?,
            Outcome::Answered => self.rule.tell(&mut self.x, &self.answer, &question.turn),
            _ if self.outside >= MOST_OUTSIDE && blown_up => Status::Diverged,
            _ if self.outside >= MOST_OUTSIDE => Status::Lost,
            _ if self.uninformative >= MOST_UNINFORMATIVE => Status::Stalled,
            _ => self.rule.miss(&mut self.x, &question.turn),
        };
        if !self.is_in_bounds(&self.x) {
            self.x.copy_from_slice(&self.point);
            self.status = Status::Diverged;
        } else if let Some(reason) = self.objective.why_undefined(&self.x) {
            self.x.copy_from_slice(&self.point);
            (self.status, self.stop_reason) = (Status::Lost, Some(reason));
        } else {
            self.objective.project(&mut self.x);
        }
        Ok(outcome)
    }

    #[inline]
    fn fetch_answer(&mut self, Question { batch, is_known, .. }: Question) -> Result<Outcome> {
        if let Some(known) = self.known.take().filter(|_| is_known) {
            self.answer = known.answer;
            return Ok(Outcome::Answered);
        }
        self.answer.value = None;
        self.answer.gradient.fill(0.0);
        self.answer.items.clear();
        self.objective.evaluate(&self.point, batch, &mut self.answer)
    }

    fn tell_with_meter(&mut self, Question { turn, batch, .. }: Question) -> Result<Status> {
        let objective = &mut *self.objective;
        let mut meter = Meter { objective, batch, bound: self.bound, cost: 0, last: None, error: None };
        let status = self.rule.tell_and_evaluate(&mut self.x, &self.answer, &turn, &mut meter);
        (self.cost, self.known) =
            (self.cost + meter.cost, meter.last.filter(|last| last.batch == Batch::All));
        meter.error.map_or(Ok(status), Err)
    }

    fn is_in_bounds(&self, x: &[f64]) -> bool {
        x.iter().all(|x| x.abs() <= self.bound)
    }

    #[cold]
    fn make_change(&mut self, racer_config: &RacerConfig) -> Result<()> {
        let (old, new) =
            (racer_config.setup_after(self.changes_made), racer_config.setup_after(self.changes_made + 1));
        if new.objective_settings != old.objective_settings {
            (self.objective, self.known) = (new.objective.clone(), None);
            // A line search cannot compare values of two objectives, so it starts afresh.
            if new.kind.needs.value {
                self.rule = (new.kind.new)(new.size);
            }
        }
        self.rule.configure(&mut Form::new("", &new.sheet.full())?)?;
        (self.pace, self.cost_after_next) = (new.pace, None);
        self.changes_made += 1;
        Ok(())
    }
}
