//! A racer that descends an objective by an update rule, and one iteration of it.

use super::stop::{Standing, Stop, StoppedRacer};
use crate::Result;
use crate::optim::{Answer, Batch, Family, Rule, Status, StopReason, Turn};
use crate::race::evaluator::{CountingEvaluator, Evaluated};
use crate::race::setup::DescentSetup;
use crate::race::step_settings::{Sampling, StepSettings};
use crate::race::{Objective, Outcome};
use crate::settings::{Form, Sheet};
use std::sync::Arc;

/// A racer is lost after this many steps in a row that fall outside the data.
const MOST_OUTSIDE: u32 = 50;
/// It has stalled after this many samples in a row that say nothing.
const MOST_UNINFORMATIVE: u32 = 1000;

/// A rule and its objective, with what the race keeps of their exchanges.
#[derive(Clone)]
pub struct Descent {
    pub rule: Box<dyn Rule>,
    pub objective: Box<dyn Objective>,
    /// The last point asked about, and the answer.
    pub point: Vec<f64>,
    pub answer: Answer,
    pub has_had_answer: bool,
    start: Arc<[f64]>,
    /// Whether its rule searches along lines, and so stops by itself when it finds nothing lower.
    searches: bool,
    /// Whether its rule is told of the smooth part alone. It may then ask about points outside the feasible set.
    is_split: bool,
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
    outside: u32,
    uninformative: u32,
}

/// The question of the next iteration. Its point is in [`Descent::point`].
#[derive(Clone, Copy)]
pub struct Question {
    pub turn: Turn,
    /// The number of the draw that the batch stands for, if it is part of a pass.
    draw: Option<u64>,
    pub batch: Batch,
    /// It is 0 only if the answer is known already.
    pub cost: u64,
}

impl Descent {
    /// Starts at `x`, which it moves to the nearest allowed point.
    pub fn new(setup: &DescentSetup, x: &mut [f64], bound: f64) -> Self {
        setup.objective.project(x);
        let mut rule = setup.rule.clone();
        rule.begin(x);
        Self {
            point: x.to_vec(),
            answer: Answer::blank(x.len()),
            has_had_answer: false,
            start: (&*x).into(),
            searches: setup.kind.family == Family::Searched && !setup.kind.needs.split,
            is_split: setup.kind.needs.split,
            rule,
            objective: setup.objective.clone(),
            known: None,
            cost_after_next: None,
            last_draw: None,
            evaluates: setup.rule.evaluates(),
            has_undefined_places: setup.objective.has_undefined_places(),
            items: setup.size.items,
            stepping: setup.stepping,
            bound,
            outside: 0,
            uninformative: 0,
        }
    }

    /// Makes one iteration, unless that would take its cost past `most_cost`. If the objective fails, nothing has changed.
    #[inline(always)]
    pub fn step_within(&mut self, at: &mut Standing, most_cost: u64) -> Result<bool> {
        let question = self.ask(at);
        if self.evaluates {
            return self.try_step(at, question, most_cost);
        }
        if at.cost + question.cost > most_cost {
            return Ok(false);
        }
        self.exchange(at, question)?;
        Ok(true)
    }

    /// Makes the iteration of a rule whose cost is known only afterwards, on a copy that is kept if it is affordable.
    #[cold]
    fn try_step(&mut self, at: &mut Standing, question: Question, most_cost: u64) -> Result<bool> {
        if self.cost_after_next.unwrap_or(at.cost + question.cost) > most_cost {
            return Ok(false);
        }
        let (next, reached) = self.after(at, question)?;
        if reached.cost > most_cost {
            self.cost_after_next = Some(reached.cost);
            return Ok(false);
        }
        (*self, *at) = (Self { cost_after_next: None, ..next }, reached);
        Ok(true)
    }

    /// The cost once the next iteration is made.
    pub fn next_cost(&mut self, at: &Standing) -> Result<u64> {
        let question = self.ask(at);
        if self.evaluates && self.cost_after_next.is_none() {
            self.cost_after_next = Some(self.after(at, question)?.1.cost);
        }
        Ok(self.cost_after_next.unwrap_or(at.cost + question.cost))
    }

    #[cold]
    fn after(&self, at: &Standing, question: Question) -> Result<(Self, Standing)> {
        let (mut next, mut reached) = (self.clone(), at.clone());
        next.exchange(&mut reached, question)?;
        Ok((next, reached))
    }

    /// Gets the rule's question. Asking twice changes nothing. The loop of a race is faster with this inside it.
    #[inline(always)]
    pub fn ask(&mut self, at: &Standing) -> Question {
        let StepSettings { step_size, batch_size, schedule, .. } = self.stepping;
        let turn =
            Turn { iteration: at.iteration, step_size: step_size * schedule.at(at.iteration), batch_size };
        self.point.copy_from_slice(&at.x);
        let mut batch = self.rule.ask(&mut self.point, &turn);
        let mut draw = None;
        if let (Batch::Draw { number, size }, false) = (batch, self.stepping.sampling == Sampling::Random) {
            (batch, draw) = (self.part_of_pass(number, size), Some(number));
        }
        if !self.is_split {
            self.objective.project(&mut self.point);
        }
        let cost = if self.evaluates && self.is_known(batch) { 0 } else { self.objective.cost(batch) };
        Question { turn, draw, batch, cost }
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

    /// Answers the question and lets the rule move.
    #[inline(always)]
    pub fn exchange(&mut self, at: &mut Standing, question: Question) -> Result<Outcome> {
        let blown_up = !self.is_in_bounds(&self.point);
        let outcome = if blown_up { Outcome::Outside } else { self.fetch_answer(question)? };
        if let Some(split) = self.objective.split().filter(|_| self.is_split) {
            split.add_penalty(&self.point, -1.0, &mut self.answer);
        }
        if let Some(number) = question.draw {
            self.last_draw = Some((number, question.batch));
        }
        at.iteration += 1;
        at.cost += question.cost;
        self.has_had_answer |= outcome == Outcome::Answered;
        self.outside = if outcome == Outcome::Outside { self.outside + 1 } else { 0 };
        self.uninformative = if outcome == Outcome::Uninformative { self.uninformative + 1 } else { 0 };
        if self.outside >= MOST_OUTSIDE && !blown_up {
            at.stop = self.objective.why_undefined(&self.point).map(Stop::undefined);
        }

        // The point has been answered, so its buffer is free to hold the old parameters.
        self.point.copy_from_slice(&at.x);
        at.status = match outcome {
            Outcome::Answered if self.evaluates => self.tell_and_evaluate(at, question)?,
            Outcome::Answered => self.rule.tell(&mut at.x, &self.answer, &question.turn),
            _ if self.outside >= MOST_OUTSIDE && blown_up => Status::Diverged,
            _ if self.outside >= MOST_OUTSIDE => Status::Lost,
            _ if self.uninformative >= MOST_UNINFORMATIVE => Status::Stalled,
            _ => self.rule.miss(&mut at.x, &question.turn),
        };
        if !self.is_in_bounds(&at.x) {
            self.stop_out_of_bounds(at);
        } else if !(self.has_undefined_places && self.stops_as_undefined(at)) {
            match self.objective.split().filter(|split| split.set.is_some()) {
                Some(split) if !self.evaluates || !self.is_split => {
                    split.project(&mut at.x, self.rule.scales().as_deref())
                }
                Some(_) => {}
                None => self.objective.project(&mut at.x),
            }
            if at.status != Status::Running {
                self.explain_stop(at);
            }
        }
        Ok(outcome)
    }

    fn stopped<'a>(&'a self, at: &'a Standing) -> StoppedRacer<'a> {
        StoppedRacer { objective: &*self.objective, start: &self.start, x: &at.x, bound: self.bound }
    }

    /// Takes back a step that went past the bound, and stops the racer.
    #[cold]
    fn stop_out_of_bounds(&self, at: &mut Standing) {
        let refused = std::mem::replace(&mut at.x, self.point.clone());
        (at.status, at.stop) = (Status::Diverged, self.stopped(at).at_bound(&refused));
    }

    /// Says why the rule has stopped itself, and checks a line search's claim to be, or not to be, at a minimum.
    #[cold]
    fn explain_stop(&self, at: &mut Standing) {
        if let Some(words) = self.rule.error() {
            at.stop = Some(Stop { reason: StopReason::CodeFailed, words });
        } else if self.searches && matches!(at.status, Status::Converged | Status::Stalled) {
            (at.status, at.stop) = self.stopped(at).at_rest(at.status, self.rule.tolerance());
        }
    }

    /// Takes the racer back and stops it, if it has stepped to where the objective is not defined.
    fn stops_as_undefined(&self, at: &mut Standing) -> bool {
        let mut reached = at.x.clone();
        self.objective.project(&mut reached);
        let Some(reason) = self.objective.why_undefined(&reached) else { return false };
        at.x.copy_from_slice(&self.point);
        (at.status, at.stop) = (Status::Lost, Some(Stop::undefined(reason)));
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
    fn tell_and_evaluate(
        &mut self,
        at: &mut Standing,
        Question { turn, batch, .. }: Question,
    ) -> Result<Status> {
        let objective = &mut *self.objective;
        let mut evaluator =
            CountingEvaluator { objective, batch, bound: self.bound, cost: 0, last: None, error: None };
        let status = self.rule.tell_and_evaluate(&mut at.x, &self.answer, &turn, &mut evaluator);
        (at.cost, self.known) =
            (at.cost + evaluator.cost, evaluator.last.filter(|last| last.batch == Batch::All));
        evaluator.error.map_or(Ok(status), Err)
    }

    fn is_in_bounds(&self, x: &[f64]) -> bool {
        x.iter().all(|x| x.abs() <= self.bound)
    }

    /// Goes on with other settings. The rule keeps its state, and so does the objective unless it `is_new`.
    pub fn change(&mut self, new: &DescentSetup, sheet: &Sheet, is_new: bool) -> Result<()> {
        if is_new {
            (self.objective, self.known) = (new.objective.clone(), None);
            // A line search cannot compare values of two objectives, so it starts afresh.
            if new.kind.needs.value {
                self.rule = (new.kind.new)(new.size);
            }
        }
        self.rule.configure(&mut Form::new("", &sheet.full())?)?;
        (self.stepping, self.cost_after_next) = (new.stepping, None);
        Ok(())
    }
}
