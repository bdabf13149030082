//! One racer's state, and one iteration of it.

mod stop;

use super::config::RacerConfig;
use super::evaluator::{CountingEvaluator, Evaluated};
use super::step_settings::{Sampling, StepSettings};
use super::{Clock, Objective, Outcome};
use crate::Result;
use crate::optim::{Answer, Batch, Family, Rule, Status, StopReason, Turn};
use crate::settings::Form;
use std::sync::Arc;
use stop::{Stop, StoppedRacer};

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
    /// Why it stopped, where its status does not say it all.
    pub stop: Option<Stop>,
    start: Arc<[f64]>,
    /// Whether its rule searches along lines, and so stops by itself when it finds nothing lower.
    searches: bool,
    /// The rule's last evaluation of the whole objective. A line search ends where it next asks, at no cost.
    known: Option<Evaluated>,
    /// The cost after the next iteration, once that has been tried, for a rule that evaluates by itself.
    cost_after_next: Option<u64>,
    /// The number of the last draw, and the items of a pass that were taken in its place.
    last_draw: Option<(u64, Batch)>,
    items: usize,
    /// What [`Rule::evaluates`] and [`Objective::has_undefined_places`] say. They are needed at every step.
    evaluates: bool,
    has_undefined_places: bool,
    stepping: StepSettings,
    bound: f64,
    changes_made: usize,
    outside: u32,
    uninformative: u32,
}

/// The question of the next iteration. Its point is in [`RacerState::point`].
#[derive(Clone, Copy)]
pub struct Question {
    pub turn: Turn,
    /// The number of the draw that the batch stands for, if it is part of a pass.
    draw: Option<u64>,
    pub batch: Batch,
    /// It is 0 only if the answer is known already.
    pub cost: u64,
}

impl RacerState {
    pub fn new(racer_config: &RacerConfig, mut x: Vec<f64>, bound: f64) -> Self {
        let first = &racer_config.first;
        first.objective.project(&mut x);
        Self {
            point: x.clone(),
            answer: Answer::blank(x.len()),
            has_had_answer: false,
            start: x.as_slice().into(),
            searches: first.kind.family == Family::Searched,
            x,
            iteration: 0,
            cost: 0,
            status: Status::Running,
            rule: racer_config.rule.clone(),
            objective: first.objective.clone(),
            stop: None,
            known: None,
            cost_after_next: None,
            last_draw: None,
            evaluates: racer_config.rule.evaluates(),
            has_undefined_places: first.objective.has_undefined_places(),
            items: first.size.items,
            stepping: first.stepping,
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
    pub fn step_within(&mut self, racer_config: &RacerConfig, clock: Clock, limit: u64) -> Result<bool> {
        if self.status != Status::Running || self.time(clock) >= limit {
            return Ok(false);
        }
        let question = self.ask_inline(racer_config)?;
        if self.evaluates {
            return self.try_step(question, if clock == Clock::Cost { limit } else { u64::MAX });
        }
        if clock == Clock::Cost && self.cost + question.cost > limit {
            return Ok(false);
        }
        self.exchange_inline(question)?;
        Ok(true)
    }

    /// Makes the iteration of a rule whose cost is known only afterwards, on a copy that is kept if it is affordable.
    #[cold]
    fn try_step(&mut self, question: Question, most_cost: u64) -> Result<bool> {
        if self.cost_after_next.unwrap_or(self.cost + question.cost) > most_cost {
            return Ok(false);
        }
        let next = self.after(question)?;
        if next.cost > most_cost {
            self.cost_after_next = Some(next.cost);
            return Ok(false);
        }
        *self = Self { cost_after_next: None, ..next };
        Ok(true)
    }

    /// The cost once the next iteration is made.
    pub fn next_cost(&mut self, racer_config: &RacerConfig) -> Result<u64> {
        let question = self.ask(racer_config)?;
        if self.evaluates && self.cost_after_next.is_none() {
            self.cost_after_next = Some(self.after(question)?.cost);
        }
        Ok(self.cost_after_next.unwrap_or(self.cost + question.cost))
    }

    /// Makes the changes that are due, and gets the rule's question. Asking twice changes nothing.
    pub fn ask(&mut self, racer_config: &RacerConfig) -> Result<Question> {
        self.ask_inline(racer_config)
    }

    /// The loop of a race is faster with this and [`Self::exchange_inline`] inside it.
    #[inline(always)]
    fn ask_inline(&mut self, racer_config: &RacerConfig) -> Result<Question> {
        while racer_config
            .changes
            .get(self.changes_made)
            .is_some_and(|change| change.iteration <= self.iteration)
        {
            self.make_change(racer_config)?;
        }
        let StepSettings { step_size, batch_size, schedule, .. } = self.stepping;
        let turn = Turn {
            iteration: self.iteration,
            step_size: step_size * schedule.at(self.iteration),
            batch_size,
        };
        self.point.copy_from_slice(&self.x);
        let mut batch = self.rule.ask(&mut self.point, &turn);
        let mut draw = None;
        if let (Batch::Draw { number, size }, false) = (batch, self.stepping.sampling == Sampling::Random) {
            (batch, draw) = (self.part_of_pass(number, size), Some(number));
        }
        self.objective.project(&mut self.point);
        let cost = if self.evaluates && self.is_known(batch) { 0 } else { self.objective.cost(batch) };
        Ok(Question { turn, draw, batch, cost })
    }

    #[cold]
    fn is_known(&self, batch: Batch) -> bool {
        self.known.as_ref().is_some_and(|known| known.batch == batch && known.point == self.point)
    }

    /// The batch that stands for a draw without replacement. Each new draw takes the next items.
    fn part_of_pass(&self, number: u64, size: usize) -> Batch {
        let taken = match self.last_draw {
            Some((last, batch)) if last == number => return batch,
            Some((_, Batch::Epoch { taken, size, .. })) => taken + size as u64,
            _ => 0,
        };
        let left = self.items - (taken % self.items as u64) as usize;
        Batch::Epoch { taken, size: size.min(left), shuffled: self.stepping.sampling == Sampling::Shuffled }
    }

    #[cold]
    fn after(&self, question: Question) -> Result<Self> {
        let mut next = self.clone();
        next.exchange(question)?;
        Ok(next)
    }

    /// Answers the question and lets the rule move.
    pub fn exchange(&mut self, question: Question) -> Result<Outcome> {
        self.exchange_inline(question)
    }

    #[inline(always)]
    fn exchange_inline(&mut self, question: Question) -> Result<Outcome> {
        let blown_up = !self.is_in_bounds(&self.point);
        let outcome = if blown_up { Outcome::Outside } else { self.fetch_answer(question)? };
        if let Some(number) = question.draw {
            self.last_draw = Some((number, question.batch));
        }
        self.iteration += 1;
        self.cost += question.cost;
        self.has_had_answer |= outcome == Outcome::Answered;
        self.outside = if outcome == Outcome::Outside { self.outside + 1 } else { 0 };
        self.uninformative = if outcome == Outcome::Uninformative { self.uninformative + 1 } else { 0 };
        if self.outside >= MOST_OUTSIDE && !blown_up {
            self.stop = self.objective.why_undefined(&self.point).map(Stop::undefined);
        }

        // The point has been answered, so its buffer is free to hold the old parameters.
        self.point.copy_from_slice(&self.x);
        self.status = match outcome {
            Outcome::Answered if self.evaluates => self.tell_and_evaluate(question)?,
            Outcome::Answered => self.rule.tell(&mut self.x, &self.answer, &question.turn),
            _ if self.outside >= MOST_OUTSIDE && blown_up => Status::Diverged,
            _ if self.outside >= MOST_OUTSIDE => Status::Lost,
            _ if self.uninformative >= MOST_UNINFORMATIVE => Status::Stalled,
            _ => self.rule.miss(&mut self.x, &question.turn),
        };
        if !self.is_in_bounds(&self.x) {
            self.stop_out_of_bounds();
        } else if !(self.has_undefined_places && self.stops_as_undefined()) {
            self.objective.project(&mut self.x);
            if self.status != Status::Running {
                self.explain_stop();
            }
        }
        Ok(outcome)
    }

    fn stopped(&self) -> StoppedRacer<'_> {
        StoppedRacer { objective: &*self.objective, start: &self.start, x: &self.x, bound: self.bound }
    }

    /// Takes back a step that went past the bound, and stops the racer.
    #[cold]
    fn stop_out_of_bounds(&mut self) {
        let refused = std::mem::replace(&mut self.x, self.point.clone());
        (self.status, self.stop) = (Status::Diverged, self.stopped().at_bound(&refused));
    }

    /// Says why the rule has stopped itself, and checks a line search's claim to be, or not to be, at a minimum.
    #[cold]
    fn explain_stop(&mut self) {
        if let Some(words) = self.rule.error() {
            self.stop = Some(Stop { reason: StopReason::CodeFailed, words });
        } else if self.searches && matches!(self.status, Status::Converged | Status::Stalled) {
            (self.status, self.stop) = self.stopped().at_rest(self.status, self.rule.tolerance());
        }
    }

    /// Takes the racer back and stops it, if it has stepped to where the objective is not defined.
    fn stops_as_undefined(&mut self) -> bool {
        let Some(reason) = self.objective.why_undefined(&self.x) else { return false };
        self.x.copy_from_slice(&self.point);
        (self.status, self.stop) = (Status::Lost, Some(Stop::undefined(reason)));
        true
    }

    #[inline(always)]
    fn fetch_answer(&mut self, Question { batch, cost, .. }: Question) -> Result<Outcome> {
        if let (0, Some(known)) = (cost, &self.known) {
            self.answer = known.answer.clone();
            return Ok(Outcome::Answered);
        }
        self.answer.value = None;
        self.answer.gradient.fill(0.0);
        self.answer.items.clear();
        self.objective.evaluate(&self.point, batch, &mut self.answer)
    }

    #[cold]
    fn tell_and_evaluate(&mut self, Question { turn, batch, .. }: Question) -> Result<Status> {
        let objective = &mut *self.objective;
        let mut evaluator =
            CountingEvaluator { objective, batch, bound: self.bound, cost: 0, last: None, error: None };
        let status = self.rule.tell_and_evaluate(&mut self.x, &self.answer, &turn, &mut evaluator);
        (self.cost, self.known) =
            (self.cost + evaluator.cost, evaluator.last.filter(|last| last.batch == Batch::All));
        evaluator.error.map_or(Ok(status), Err)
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
        (self.stepping, self.cost_after_next) = (new.stepping, None);
        self.changes_made += 1;
        Ok(())
    }
}
