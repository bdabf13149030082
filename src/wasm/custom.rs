//! The rule that a student writes in JavaScript.

use super::convert::{member, message_of, object};
use crate::optim::vector::difference;
use crate::optim::{Answer, Evaluator, Family, Kind, Needs, Rule, Status, Term, Turn};
use crate::random::{Purpose, generator};
use crate::settings::Form;
use crate::{Error, Result};
use js_sys::{Float64Array, Function};
use rand::RngExt;
use std::sync::Arc;
use wasm_bindgen::prelude::*;

pub const KIND: Kind = Kind {
    key: "custom",
    label: "My rule",
    help: "An update rule that you write in JavaScript.",
    family: Family::Normalized,
    needs: Needs::GRADIENT,
    new: |size| {
        let (state, change) = (JsValue::UNDEFINED, vec![0.0; size.dimension]);
        Box::new(Custom {
            code: Arc::default(),
            step: None,
            state,
            t: 0,
            seed: size.seed,
            change,
            error: None,
        })
    },
};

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
#[derive(Clone)]
struct Custom {
    code: Arc<str>,
    step: Option<Function>,
    state: JsValue,
    t: u64,
    seed: u64,
    change: Vec<f64>,
    error: Option<String>,
}

impl Rule for Custom {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        let code =
            form.field("code", "Code", "JavaScript that defines step().").text(LONGEST_CODE, FIRST_CODE)?;
        if self.step.is_none() || *code != *self.code {
            let refusal = |thrown| Error::refused(format!("{}: {}", form.path("code"), message_of(&thrown)));
            (self.step, self.code) = (Some(compile_rule(&code).map_err(refusal)?), code.into());
        }
        Ok(())
    }

    fn evaluates(&self) -> bool {
        true
    }

    fn tell_and_evaluate(
        &mut self,
        x: &mut [f64],
        answer: &Answer,
        turn: &Turn,
        evaluator: &mut dyn Evaluator,
    ) -> Status {
        let Some(step) = &self.step else { return Status::Diverged };
        self.t += 1;
        let mut random = generator(self.seed, Purpose::Rule, self.t);
        let result_of = |answer: &Answer| {
            let gradient = Float64Array::from(answer.gradient.as_slice());
            object([
                ("value", answer.value.map_or(JsValue::NULL, JsValue::from)),
                ("gradient", gradient.into()),
            ])
        };
        let mut evaluate =
            |point: Vec<f64>| evaluator.evaluate(&point, evaluator.batch()).map_or(JsValue::NULL, result_of);
        let (here, t) = (result_of(answer), self.t as f64);
        match run_rule(step, x, &here, &self.state, t, turn.step_size, &mut || random.random(), &mut evaluate)
        {
            Ok(result) => {
                let next = Float64Array::new(&member(&result, "x")).to_vec();
                (self.change, self.state) = (difference(&next, x), member(&result, "state"));
                x.copy_from_slice(&next);
                Status::Running
            }
            Err(thrown) => {
                self.error = Some(message_of(&thrown));
                Status::Diverged
            }
        }
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{x'} = {x} + {Δ'}"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![Term::new("Δ", "the move that your code made", &self.change)]
    }

    fn error(&self) -> Option<String> {
        self.error.clone()
    }
}
