//! A race, for JavaScript.

use super::convert::{Js, from_js, object, to_count, to_js, to_value, typed, typed_list};
use super::{catalogue, custom};
use crate::lab::Float64Array;
use crate::optim::recorded;
use crate::race::{About, Clock, Problem, Race, RuleInfo, Run, Trace, Window};
use crate::settings::{Sheet, Value};
use crate::{Error, Scene, View};
use js_sys::Object;
use serde::Serialize;
use std::any::Any;
use std::sync::Arc;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// What stays the same while a race runs, until a change is made.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct RaceInfo {
    /// The config with every default filled in. The user's own data stands as null.
    #[tsify(type = "FullConfig")]
    config: Value,
    /// The config with only its seed and what differs from the defaults.
    #[tsify(type = "Config")]
    lean_config: Value,
    about: About,
    /// The index of the score that goals, studies and tuning go by.
    primary_score: usize,
    /// The indices of the parameters to show one by one.
    shown_params: Vec<usize>,
    /// How long a typical run is, on the config's clock.
    usual_length: u64,
    race_sheet: Sheet,
    problem_sheet: Sheet,
    rules: Vec<RuleInfo>,
}

/// One racer's curve, a column for each quantity.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Columns {
    iteration: Float64Array,
    cost: Float64Array,
    /// It is empty unless the rule chooses its own batch size.
    batch_size: Float64Array,
    /// A column for each parameter that was asked for.
    params: Vec<Float64Array>,
    /// A column for each of a fit's weights, in a whole trace.
    weights: Vec<Float64Array>,
    /// A column for each of the problem's scores.
    scores: Vec<Float64Array>,
}

/// A [`Race`]. Each method does what the race's own of that name does, and throws where that fails.
#[wasm_bindgen]
pub struct RaceHandle(pub(super) Race);

#[allow(missing_docs, reason = "the methods of Race have the docs")]
#[wasm_bindgen]
impl RaceHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(#[wasm_bindgen(unchecked_param_type = "Config")] config: &JsValue) -> Js<Self> {
        super::memory::check_room()?;
        Ok(Self(Race::new(&to_value(config)?, &catalogue())?))
    }

    pub fn step(&mut self, #[wasm_bindgen(unchecked_param_type = "number")] count: &JsValue) -> Js<()> {
        Ok(self.0.step(to_count("count", count)?)?)
    }

    #[wasm_bindgen(js_name = advanceTo)]
    pub fn advance_to(&mut self, #[wasm_bindgen(unchecked_param_type = "number")] cost: &JsValue) -> Js<()> {
        Ok(self.0.advance_to(whole_cost(cost)?)?)
    }

    pub fn seek(&mut self, #[wasm_bindgen(unchecked_param_type = "number")] iteration: &JsValue) -> Js<()> {
        Ok(self.0.seek(Clock::Iteration, to_count("iteration", iteration)?)?)
    }

    #[wasm_bindgen(js_name = seekCost)]
    pub fn seek_cost(&mut self, #[wasm_bindgen(unchecked_param_type = "number")] cost: &JsValue) -> Js<()> {
        Ok(self.0.seek(Clock::Cost, whole_cost(cost)?)?)
    }

    #[wasm_bindgen(js_name = timeAfter)]
    pub fn time_after(&mut self, time: f64, count: u32) -> Js<f64> {
        Ok(self.0.time_after(time as u64, count.into())? as f64)
    }

    pub fn change(&mut self, #[wasm_bindgen(unchecked_param_type = "Change")] change: &JsValue) -> Js<()> {
        Ok(self.0.change(&to_value(change)?)?)
    }

    pub fn runs(&self) -> Js<Vec<Ts<Run>>> {
        typed_list(&self.0.runs())
    }

    #[wasm_bindgen(unchecked_return_type = "(Solves | null)[]")]
    pub fn solves(&self) -> Js {
        Ok(to_js(&self.0.solves())?)
    }

    #[wasm_bindgen(unchecked_return_type = "Record<string, number>[]")]
    pub fn measure(&mut self) -> Js<Vec<JsValue>> {
        Ok(self
            .0
            .measure()?
            .iter()
            .map(|scores| object(scores.named().map(|(key, score)| (key, score.into()))))
            .collect())
    }

    /// The first racer's scores if it stood at `params`, or at the nearest point that it may reach, in the order of
    /// `about.scores`. The race must be at its start.
    #[wasm_bindgen(js_name = scoresOf)]
    pub fn scores_of(&self, params: &[f64]) -> Js<Vec<f64>> {
        let (problem, objective) = (&self.0.config().problem, self.0.objective(0)?);
        let units = problem.units();
        if params.len() != units.len() || !params.iter().all(|param| param.is_finite()) {
            return Err(Error::refused(format!("It did not end at {} finite numbers.", units.len())).into());
        }
        let mut x: Vec<_> = params.iter().zip(units).map(|(param, unit)| param * unit).collect();
        objective.project(&mut x);
        Ok(objective.score(&x).unwrap_or_else(|| problem.score(&x))?)
    }

    /// For each racer, its scores in the order of `about.scores`.
    #[wasm_bindgen(js_name = scoresAt, unchecked_return_type = "number[][]")]
    pub fn scores_at(&self, #[wasm_bindgen(unchecked_param_type = "number")] time: &JsValue) -> Js {
        let all = self.0.scores_at(to_count("time", time)?)?;
        Ok(to_js(&all.iter().map(|scores| scores.to_vec()).collect::<Vec<_>>())?)
    }

    pub fn trace(&mut self) -> Js<Vec<Ts<Columns>>> {
        self.0.trace()?.into_iter().map(columns).collect()
    }

    #[wasm_bindgen(js_name = scoreTraces)]
    pub fn score_traces(&mut self, most: usize) -> Js<bool> {
        Ok(self.0.score_traces(most)?)
    }

    /// The curves as far as they are scored, with the parameters of these indices, or else the shown ones.
    #[wasm_bindgen(js_name = scoredTraces)]
    pub fn scored_traces(&self, params: Option<Vec<usize>>) -> Js<Vec<Ts<Columns>>> {
        let params = params.unwrap_or_else(|| self.0.config().about.shown_params());
        self.0.scored_traces(&params)?.into_iter().map(columns).collect()
    }

    #[wasm_bindgen(unchecked_return_type = "(Diagnosis | null)[]")]
    pub fn diagnose(&self) -> Js {
        Ok(to_js(&self.0.diagnose())?)
    }

    /// A racer's next step, in the parameters of these indices, or else in all.
    #[wasm_bindgen(unchecked_return_type = "StepReport | null")]
    pub fn inspect(
        &self,
        #[wasm_bindgen(unchecked_param_type = "number")] racer: &JsValue,
        params: Option<Vec<usize>>,
    ) -> Js {
        let racer = to_count("racer", racer)?.min(u64::from(u32::MAX)) as usize;
        Ok(to_js(&match params {
            Some(params) => self.0.inspect_params(racer, &params)?,
            None => self.0.inspect(racer)?,
        })?)
    }

    /// See [`crate::fit::predict`].
    #[wasm_bindgen(unchecked_return_type = "(Prediction | null)[]")]
    pub fn predict(
        &self,
        #[wasm_bindgen(unchecked_param_type = "number")] racer: &JsValue,
        rows: &JsValue,
    ) -> Js {
        let racer = to_count("racer", racer)?.min(u64::from(u32::MAX)) as usize;
        Ok(to_js(&crate::fit::predict(&self.0, racer, &to_value(rows)?)?)?)
    }

    /// See [`Race::plot`].
    pub fn plot(&self, expression: &str) -> Js<Ts<crate::plot::Plot>> {
        typed(&self.0.plot(expression)?)
    }

    /// See [`Race::profile`].
    pub fn profile(&self, options: &Object) -> Js<Ts<crate::plot::Profile>> {
        typed(&self.0.profile(&to_value(options)?)?)
    }

    pub fn window(&self, first: usize, second: usize) -> Js<Ts<Window>> {
        typed(&self.0.window([first, second])?)
    }

    #[wasm_bindgen(js_name = landscapeRow)]
    pub fn landscape_row(
        &self,
        racer: usize,
        window: Ts<Window>,
        one_sample: bool,
        row: usize,
        size: usize,
    ) -> Js<Vec<f32>> {
        Ok(self.0.landscape_row(racer, from_js(window.into())?, one_sample, row, size)?)
    }

    pub fn scene(&self, options: &Object) -> Js<Ts<Scene>> {
        typed(&self.0.scene(&to_value(options)?)?)
    }

    pub fn view(&self, options: &Object) -> Js<Ts<View>> {
        typed(&self.0.view(&to_value(options)?)?)
    }

    /// The config, the problem's facts, and the declared settings.
    pub fn info(&self) -> Js<Ts<RaceInfo>> {
        let config = self.0.config();
        let mut rules = config.rules();
        rules
            .iter_mut()
            .filter(|rule| rule.key == recorded::KIND.key)
            .for_each(|rule| rule.available = false);
        rules.iter_mut().filter(|rule| rule.key == custom::KIND.key).for_each(|rule| rule.group = "Your own");
        typed(&RaceInfo {
            config: config.full(),
            lean_config: config.lean(),
            about: config.about.clone(),
            primary_score: config.about.primary(),
            shown_params: config.about.shown_params(),
            usual_length: config.usual_length(),
            race_sheet: config.sheet.clone(),
            problem_sheet: config.problem_sheet.clone(),
            rules,
        })
    }

    /// Python for a racer's rule and schedule, with its settings as they are now, if PyTorch can follow its path.
    pub fn pytorch(&self, racer: usize) -> Option<String> {
        // The code would not project.
        if self.0.objective(racer).ok()?.split().is_some_and(|split| split.set.is_some()) {
            return None;
        }
        let iterations: Vec<_> = self.0.runs().iter().map(|run| run.iteration).collect();
        crate::optim::as_pytorch(&self.0.config().racer_sheets(&iterations).get(racer)?.full())
    }

    /// The declared settings of each racer, as they are now.
    #[wasm_bindgen(js_name = racerSheets)]
    pub fn racer_sheets(&self) -> Js<Vec<Ts<Sheet>>> {
        let iterations: Vec<_> = self.0.runs().iter().map(|run| run.iteration).collect();
        self.0.config().racer_sheets(&iterations).into_iter().map(typed).collect()
    }
}

impl RaceHandle {
    /// The race's problem, if it is a `P`.
    pub(super) fn problem<P: Problem>(&self) -> crate::Result<Arc<P>> {
        let problem: Arc<dyn Any + Send + Sync> = self.0.config().problem.clone();
        problem.downcast().map_err(|_| Error::refused("this race is of another kind of problem"))
    }
}

/// Costs are whole, so a limit between two of them is the lower one.
fn whole_cost(cost: &JsValue) -> crate::Result<u64> {
    to_count(
        "cost",
        &cost.as_f64().filter(|cost| *cost >= 0.0).map_or(cost.clone(), |cost| cost.floor().into()),
    )
}

fn columns(Trace { iteration, cost, batch_size, params, weights, scores }: Trace) -> Js<Ts<Columns>> {
    let table = |columns: Vec<Vec<f64>>| columns.into_iter().map(Float64Array).collect();
    typed(&Columns {
        iteration: Float64Array(iteration),
        cost: Float64Array(cost),
        batch_size: Float64Array(batch_size),
        params: table(params),
        weights: table(weights),
        scores: table(scores),
    })
}
