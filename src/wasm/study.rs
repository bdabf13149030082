//! Studies and tuning, for JavaScript. The planner lives on the caller's thread, and trials run in workers.

use super::catalogue;
use super::convert::{Js, from_js, to_js, to_value};
use crate::race::{Config, Course, Heat, Study, Tuning};
use crate::settings::Value;
use wasm_bindgen::prelude::*;

/// Runs the trials of one config.
#[wasm_bindgen]
pub struct TrialRunner {
    config: Value,
    course: Course,
}

#[wasm_bindgen]
impl TrialRunner {
    /// Takes a config that has its seed, and the course from a planner.
    #[wasm_bindgen(constructor)]
    pub fn new(config: &JsValue, course: JsValue) -> Js<Self> {
        Ok(Self { config: to_value(config)?, course: from_js(course)? })
    }

    /// Runs one job: the number of a study's realization, or a heat of tuning.
    pub fn run(&self, job: JsValue) -> Js {
        let config = match job.as_f64() {
            Some(realization) => Config::read_realization(&self.config, &catalogue(), realization as u64)?,
            None => from_js::<Heat>(job)?.config(&self.config, &catalogue())?,
        };
        Ok(to_js(&self.course.run(&config)?)?)
    }
}

/// A [`Study`], with its config filled in.
#[wasm_bindgen]
pub struct StudyPlanner(Study, Value);

#[wasm_bindgen]
impl StudyPlanner {
    #[wasm_bindgen(constructor)]
    pub fn new(config: &JsValue, options: &JsValue) -> Js<Self> {
        let config = Config::read(&to_value(config)?, &catalogue())?;
        Ok(Self(Study::new(&config, &to_value(options)?)?, config.full()))
    }

    #[wasm_bindgen(js_name = fullConfig)]
    pub fn full_config(&self) -> Js {
        Ok(to_js(&self.1)?)
    }

    pub fn course(&self) -> Js {
        Ok(to_js(&self.0.course)?)
    }

    pub fn realizations(&self) -> usize {
        self.0.realizations()
    }

    pub fn record(&mut self, realization: usize, trial: JsValue) -> Js<()> {
        Ok(self.0.record(realization, from_js(trial)?)?)
    }

    pub fn summary(&self) -> Js {
        Ok(to_js(&self.0.summary())?)
    }
}

/// A [`Tuning`], with its config filled in.
#[wasm_bindgen]
pub struct TuningPlanner(Tuning, Value);

#[wasm_bindgen]
impl TuningPlanner {
    #[wasm_bindgen(constructor)]
    pub fn new(config: &JsValue, options: &JsValue) -> Js<Self> {
        let config = Config::read(&to_value(config)?, &catalogue())?;
        Ok(Self(Tuning::new(&config, &to_value(options)?)?, config.full()))
    }

    #[wasm_bindgen(js_name = fullConfig)]
    pub fn full_config(&self) -> Js {
        Ok(to_js(&self.1)?)
    }

    pub fn course(&self) -> Js {
        Ok(to_js(&self.0.course)?)
    }

    #[wasm_bindgen(js_name = nextRound)]
    pub fn next_round(&mut self) -> Js {
        Ok(to_js(&self.0.next_round())?)
    }

    pub fn record(&mut self, heat: usize, trial: JsValue) -> Js<()> {
        Ok(self.0.record(heat, from_js(trial)?)?)
    }

    pub fn results(&self) -> Js {
        Ok(to_js(&self.0.results())?)
    }
}
