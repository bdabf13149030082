//! Studies and tuning, for JavaScript. The planner lives on the caller's thread, and trials run in workers.

use super::catalogue;
use super::convert::{Js, from_js, to_js, to_value, typed, typed_list};
use crate::race::{Config, Study, Summary, TrialPlan, TrialResult, Tuned, Tuning, TuningJob};
use crate::settings::Value;
use tsify::Ts;
use wasm_bindgen::prelude::*;

/// Runs the trials of one config.
#[wasm_bindgen]
pub struct TrialRunner {
    config: Value,
    plan: TrialPlan,
}

#[wasm_bindgen]
impl TrialRunner {
    /// Takes a config that has its seed, and the plan from a planner.
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "Config")] config: &JsValue,
        plan: Ts<TrialPlan>,
    ) -> Js<Self> {
        Ok(Self { config: to_value(config)?, plan: from_js(plan.into())? })
    }

    /// Runs one job: the number of a study's realization, or a job of tuning.
    pub fn run(
        &self,
        #[wasm_bindgen(unchecked_param_type = "number | TuningJob")] job: JsValue,
    ) -> Js<Vec<Ts<TrialResult>>> {
        let config = match job.as_f64() {
            Some(realization) => Config::read_realization(&self.config, &catalogue(), realization as u64)?,
            None => from_js::<TuningJob>(job)?.config(&self.config, &catalogue())?,
        };
        typed_list(&self.plan.run(&config)?)
    }
}

/// A [`Study`], with its config filled in.
#[wasm_bindgen]
pub struct StudyPlanner(Study, Value);

#[wasm_bindgen]
impl StudyPlanner {
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "Config")] config: &JsValue,
        #[wasm_bindgen(unchecked_param_type = "object")] options: &JsValue,
    ) -> Js<Self> {
        let config = Config::read(&to_value(config)?, &catalogue())?;
        Ok(Self(Study::new(&config, &to_value(options)?)?, config.full()))
    }

    #[wasm_bindgen(unchecked_return_type = "FullConfig")]
    pub fn config(&self) -> Js {
        Ok(to_js(&self.1)?)
    }

    pub fn plan(&self) -> Js<Ts<TrialPlan>> {
        typed(&self.0.plan)
    }

    pub fn realizations(&self) -> usize {
        self.0.realizations()
    }

    pub fn record(
        &mut self,
        realization: usize,
        #[wasm_bindgen(unchecked_param_type = "TrialResult[]")] trial: JsValue,
    ) -> Js<()> {
        Ok(self.0.record(realization, from_js(trial)?)?)
    }

    pub fn summary(&self) -> Js<Ts<Summary>> {
        typed(&self.0.summary())
    }
}

/// A [`Tuning`], with its config filled in.
#[wasm_bindgen]
pub struct TuningPlanner(Tuning, Value);

#[wasm_bindgen]
impl TuningPlanner {
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "Config")] config: &JsValue,
        #[wasm_bindgen(unchecked_param_type = "object")] options: &JsValue,
    ) -> Js<Self> {
        let config = Config::read(&to_value(config)?, &catalogue())?;
        Ok(Self(Tuning::new(&config, &to_value(options)?)?, config.full()))
    }

    #[wasm_bindgen(unchecked_return_type = "FullConfig")]
    pub fn config(&self) -> Js {
        Ok(to_js(&self.1)?)
    }

    pub fn plan(&self) -> Js<Ts<TrialPlan>> {
        typed(self.0.plan())
    }

    #[wasm_bindgen(js_name = nextRound)]
    pub fn next_round(&mut self) -> Js<Vec<Ts<TuningJob>>> {
        typed_list(self.0.next_round())
    }

    pub fn record(
        &mut self,
        job: usize,
        #[wasm_bindgen(unchecked_param_type = "TrialResult[]")] trial: JsValue,
    ) -> Js<()> {
        Ok(self.0.record(job, from_js(trial)?)?)
    }

    pub fn results(&self) -> Js<Vec<Ts<Tuned>>> {
        typed_list(&self.0.results())
    }
}
