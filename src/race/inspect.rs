//! A look inside the next step, made on a copy so that the race does not move.

use super::{Outcome, Race};
use crate::Result;
use crate::optim::{Answer, Batch, Status, Term};
use serde::Serialize;

/// The numbers of one step, in the optimizer's coordinates.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct StepReport {
    /// The number of this iteration, from 1.
    pub iteration: u64,
    /// The update, as [`Rule::formula`](crate::optim::Rule::formula) writes it.
    pub formula: &'static [&'static str],
    /// The terms that `{name}` stands for.
    pub before: Vec<Term>,
    /// The terms that `{name'}` stands for.
    pub after: Vec<Term>,
    /// The gradient of the whole objective at the same point, where there is one.
    pub full_gradient: Option<Vec<f64>>,
    /// How far each coordinate moves.
    pub change: Vec<f64>,
    /// The step size with which plain SGD would make that move. It is `None` for a zero gradient.
    pub effective_step: Vec<Option<f64>>,
    /// Whether the sample gave no gradient, so that the formula is not applied.
    pub skipped: bool,
    /// Whether the formula's result is then moved to the nearest allowed point, which `after` holds.
    pub projected: bool,
    /// Where the formula alone leads, if a feasible set then moves the point.
    pub unprojected: Option<Vec<f64>>,
    /// The items of the batch.
    pub items: Vec<usize>,
}

/// What a racer will ask about next.
#[derive(Clone, Debug)]
pub struct NextBatch {
    /// The point, in the optimizer's coordinates.
    pub point: Vec<f64>,
    /// The batch.
    pub batch: Batch,
}

impl Race {
    /// What a racer will ask about next, or `None` if it has stopped or is a method. Nothing is evaluated.
    pub fn next_batch(&self, racer: usize) -> Result<Option<NextBatch>> {
        let state = &self.racer(racer)?.state;
        if state.status != Status::Running || state.descent().is_err() {
            return Ok(None);
        }
        let (mut descent, state) = state.copy_of_descent(&self.config.racers[racer])?;
        let batch = descent.ask(&state).batch;
        Ok(Some(NextBatch { point: descent.point, batch }))
    }

    /// As [`Race::inspect`], with each list cut down to the parameters with these indices.
    pub fn inspect_params(&self, racer: usize, params: &[usize]) -> Result<Option<StepReport>> {
        fn narrow<T: Copy>(list: &mut Vec<T>, params: &[usize], dimension: usize) {
            if list.len() == dimension {
                *list = params.iter().map(|&index| list[index]).collect();
            }
        }
        self.check_params(params)?;
        let Some(mut report) = self.inspect(racer)? else { return Ok(None) };
        let terms = report.before.iter_mut().chain(&mut report.after).map(|term| &mut term.values);
        for list in
            terms.chain(&mut report.full_gradient).chain(&mut report.unprojected).chain([&mut report.change])
        {
            narrow(list, params, self.units.len());
        }
        narrow(&mut report.effective_step, params, self.units.len());
        Ok(Some(report))
    }

    /// The step that a racer will make next, or `None` if it has stopped or is a method.
    pub fn inspect(&self, racer: usize) -> Result<Option<StepReport>> {
        let state = &self.racer(racer)?.state;
        if state.status != Status::Running || state.descent().is_err() {
            return Ok(None);
        }
        let (mut descent, mut state) = state.copy_of_descent(&self.config.racers[racer])?;
        let question = descent.ask(&state);
        let (x, point, formula, mut before) =
            (state.x.clone(), descent.point.clone(), descent.rule.formula(), descent.rule.terms());
        let mut full = Answer::blank(x.len());
        let has_full =
            descent.objective.clone().evaluate(&point, Batch::All, &mut full)? == Outcome::Answered;

        let mut free_rule = descent.rule.clone();
        let skipped = descent.exchange(&mut state, question)? != Outcome::Answered;
        let has_set = descent.objective.split().is_some_and(|split| split.set.is_some());
        let unprojected = (has_set && !skipped && !free_rule.evaluates()).then(|| {
            let mut free = x.clone();
            free_rule.tell(&mut free, &descent.answer, &question.turn);
            free
        });
        let is_moved = |free: &Vec<f64>| {
            free.iter().zip(&state.x).any(|(free, x)| (free - x).abs() > f64::EPSILON.sqrt() * free.abs())
        };
        let unprojected = unprojected.filter(is_moved);
        let Answer { gradient, items, .. } = descent.answer;
        before.extend([
            Term::new("x", "parameters", &x),
            Term::new("p", "point asked about", &point),
            Term::new("g", "gradient of this batch", &gradient),
            Term::new("λ", "step size", &[question.turn.step_size]),
        ]);
        let mut after = descent.rule.terms();
        after.push(Term::new("x", "parameters", &state.x));
        let change = crate::optim::vector::difference(&state.x, &x);
        let effective =
            change.iter().zip(&gradient).map(|(change, g)| Some(-change / g).filter(|e| e.is_finite()));
        Ok(Some(StepReport {
            iteration: state.iteration,
            formula,
            before,
            after,
            full_gradient: has_full.then_some(full.gradient),
            effective_step: effective.collect(),
            change,
            unprojected,
            skipped,
            projected: !descent.objective.offers().unconstrained,
            items,
        }))
    }
}
