//! The rule that a student writes in JavaScript.

use super::convert::{member, message_of, object};
use crate::optim::external::{StepInputs, Stepper, kind};
use crate::optim::{Answer, Kind};
use crate::random::{Purpose, generator};
use crate::settings::Form;
use crate::{Error, Result};
use js_sys::{Float64Array, Function};
use rand::RngExt;
use std::sync::Arc;
use wasm_bindgen::prelude::*;

pub const KIND: Kind = kind::<Custom>("custom", "An update rule that you write in JavaScript.");

pub const LONGEST_CODE: usize = 100_000;
const FIRST_CODE: &str = "\
// Return the next x. Whatever you return as state comes back at the next step.
// state starts undefined, t counts from 1, and random() is seeded.
function step({ x, gradient, state, t, stepSize, random }) {
  const mean = gradient.map((g, i) => 0.8 * (state?.[i] ?? 0) + 0.2 * g);
  const next = x.map((value, i) => value - 0.5 * stepSize * Math.sign(mean[i]));
  return { x: next, state: mean };
}
";

#[wasm_bindgen(module = "/src/wasm/custom.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = compileRule)]
    pub fn compile_rule(code: &str) -> std::result::Result<Function, JsValue>;

    #[allow(clippy::too_many_arguments, reason = "they are the inputs of a step")]
    #[wasm_bindgen(catch, js_name = runRule)]
    fn run_rule(
        step: &Function,
        x: &[f64],
        here: &JsValue,
        state: &JsValue,
        t: f64,
        step_size: f64,
        random: &mut dyn FnMut() -> f64,
        evaluate: &mut dyn FnMut(Vec<f64>) -> JsValue,
    ) -> std::result::Result<JsValue, JsValue>;
}

/// The state is never changed in place, since each step works on a copy. So clones may share it.
#[derive(Clone, Default)]
struct Custom {
    code: Arc<str>,
    step: Option<Function>,
    state: JsValue,
}

impl Stepper for Custom {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        let code =
            form.field("code", "Code", "JavaScript that defines step().").text(LONGEST_CODE, FIRST_CODE)?;
        if self.step.is_none() || *code != *self.code {
            let refusal = |thrown| Error::refused(format!("{}: {}", form.path("code"), message_of(&thrown)));
            (self.step, self.code) = (Some(compile_rule(&code).map_err(refusal)?), code.into());
        }
        Ok(())
    }

    fn step(&mut self, inputs: StepInputs) -> std::result::Result<Vec<f64>, String> {
        let StepInputs { x, answer, turn, t, seed, evaluator } = inputs;
        let step = self.step.as_ref().ok_or("it has no code")?;
        let mut random = generator(seed, Purpose::Rule, t);
        let result_of = |answer: &Answer| {
            let gradient = Float64Array::from(answer.gradient.as_slice());
            object([
                ("value", answer.value.map_or(JsValue::NULL, JsValue::from)),
                ("gradient", gradient.into()),
            ])
        };
        let mut evaluate =
            |point: Vec<f64>| evaluator.evaluate(&point, evaluator.batch()).map_or(JsValue::NULL, result_of);
        let (here, t) = (result_of(answer), t as f64);
        let result =
            run_rule(step, x, &here, &self.state, t, turn.step_size, &mut || random.random(), &mut evaluate)
                .map_err(|thrown| message_of(&thrown))?;
        self.state = member(&result, "state");
        Ok(Float64Array::new(&member(&result, "x")).to_vec())
    }
}
