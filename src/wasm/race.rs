//! A race, for JavaScript.

use super::catalogue;
use super::convert::{Js, from_js, object, to_count, to_js, to_value};
use crate::race::{Clock, Race, Trace};
use js_sys::{Array, Float64Array};
use wasm_bindgen::prelude::*;

/// A [`Race`]. Each method does what the race's own of that name does, and throws where that fails.
#[wasm_bindgen]
pub struct RaceHandle(pub(super) Race);

#[allow(missing_docs, reason = "the methods of Race have the docs")]
#[wasm_bindgen]
impl RaceHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(config: &JsValue) -> Js<Self> {
        Ok(Self(Race::new(&to_value(config)?, &catalogue())?))
    }

    pub fn step(&mut self, count: &JsValue) -> Js<()> {
        Ok(self.0.step(to_count("count", count)?)?)
    }

    #[wasm_bindgen(js_name = advanceTo)]
    pub fn advance_to(&mut self, cost: &JsValue) -> Js<()> {
        Ok(self.0.advance_to(whole_cost(cost)?)?)
    }

    pub fn seek(&mut self, iteration: &JsValue) -> Js<()> {
        Ok(self.0.seek(Clock::Iteration, to_count("iteration", iteration)?)?)
    }

    #[wasm_bindgen(js_name = seekCost)]
    pub fn seek_cost(&mut self, cost: &JsValue) -> Js<()> {
        Ok(self.0.seek(Clock::Cost, whole_cost(cost)?)?)
    }

    #[wasm_bindgen(js_name = nextCost)]
    pub fn next_cost(&mut self) -> Js<Option<f64>> {
        Ok(self.0.next_cost()?.map(|cost| cost as f64))
    }

    pub fn change(&mut self, change: &JsValue) -> Js<()> {
        Ok(self.0.change(&to_value(change)?)?)
    }

    pub fn runs(&self) -> Js {
        Ok(to_js(&self.0.runs())?)
    }

    pub fn solves(&self) -> Js {
        Ok(to_js(&self.0.solves())?)
    }

    pub fn measure(&mut self) -> Js<Array> {
        let all = self.0.measure()?;
        let keys = || self.0.config().about.scores.iter().map(|score| score.key);
        Ok(all.into_iter().map(|scores| object(keys().zip(scores.into_iter().map(JsValue::from)))).collect())
    }

    pub fn trace(&mut self) -> Js<Array> {
        Ok(self.0.trace()?.iter().map(columns).collect())
    }

    #[wasm_bindgen(js_name = scoreTraces)]
    pub fn score_traces(&mut self, most: usize) -> Js<bool> {
        Ok(self.0.score_traces(most)?)
    }

    #[wasm_bindgen(js_name = scoredTraces)]
    pub fn scored_traces(&self) -> Array {
        self.0.scored_traces().iter().map(columns).collect()
    }

    pub fn diagnose(&self) -> Js {
        Ok(to_js(&self.0.diagnose())?)
    }

    pub fn inspect(&self, racer: &JsValue) -> Js {
        Ok(to_js(&self.0.inspect(to_count("racer", racer)?.min(u64::from(u32::MAX)) as usize)?)?)
    }

    pub fn window(&self, first: usize, second: usize) -> Js {
        Ok(to_js(&self.0.window([first, second])?)?)
    }

    #[wasm_bindgen(js_name = landscapeRow)]
    pub fn landscape_row(
        &self,
        racer: usize,
        window: JsValue,
        one_sample: bool,
        row: usize,
        size: usize,
    ) -> Js<Vec<f32>> {
        Ok(self.0.landscape_row(racer, from_js(window)?, one_sample, row, size)?)
    }

    /// The config with every default filled in.
    #[wasm_bindgen(js_name = fullConfig)]
    pub fn full_config(&self) -> Js {
        Ok(to_js(&self.0.config().full())?)
    }

    /// The config with only what differs from the defaults.
    #[wasm_bindgen(js_name = leanConfig)]
    pub fn lean_config(&self) -> Js {
        Ok(to_js(&self.0.config().lean())?)
    }

    /// The problem's facts, and the length of a usual run on the race's clock.
    pub fn about(&self) -> Js {
        let config = self.0.config();
        Ok(to_js(&(&config.about, config.usual_length(), config.draw_time()))?)
    }

    /// The declared settings of the race, of its problem, and of each racer as it is now.
    pub fn sheets(&self) -> Js {
        let (config, iterations) =
            (self.0.config(), self.0.runs().iter().map(|run| run.iteration).collect::<Vec<_>>());
        Ok(to_js(&(&config.sheet, &config.problem_sheet, config.racer_sheets(&iterations)))?)
    }
}

/// Costs are whole, so a limit between two of them is the lower one.
fn whole_cost(cost: &JsValue) -> crate::Result<u64> {
    to_count(
        "cost",
        &cost.as_f64().filter(|cost| *cost >= 0.0).map_or(cost.clone(), |cost| cost.floor().into()),
    )
}

fn columns(trace: &Trace) -> JsValue {
    let column = |values: &Vec<f64>| JsValue::from(Float64Array::from(values.as_slice()));
    let table = |columns: &[Vec<f64>]| columns.iter().map(column).collect::<Array>().into();
    object([
        ("iteration", column(&trace.iteration)),
        ("cost", column(&trace.cost)),
        ("batchSize", column(&trace.batch_size)),
        ("params", table(&trace.params)),
        ("scores", table(&trace.scores)),
    ])
}
