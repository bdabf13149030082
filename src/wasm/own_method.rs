//! The sampler or decoder that a student writes in JavaScript.

use super::convert::{member, message_of, to_value};
use super::custom::{LONGEST_CODE, compile_rule};
use crate::graphs::Field;
use crate::race::OwnCode;
use crate::random::Generator;
use crate::settings::{Form, Value};
use crate::{Error, Result};
use js_sys::{Array, Float64Array, Function};
use rand::RngExt;
use std::sync::Arc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/src/wasm/custom.js")]
extern "C" {
    #[allow(clippy::too_many_arguments, reason = "they are the inputs of a step")]
    #[wasm_bindgen(catch, js_name = runMethod)]
    fn run_method(
        step: &Function,
        states: &[usize],
        sizes: &[usize],
        state: &JsValue,
        t: f64,
        random: &mut dyn FnMut() -> f64,
        scores_of: &dyn Fn(JsValue, Array) -> JsValue,
        score: &dyn Fn(Array) -> JsValue,
    ) -> std::result::Result<JsValue, JsValue>;
}

/// The state is never changed in place, since each step works on a copy. So clones may share it.
#[derive(Clone)]
struct Script {
    step: Function,
    state: JsValue,
}

pub fn read(form: &mut Form, first_code: &'static str) -> Result<Box<dyn OwnCode>> {
    let code =
        form.field("code", "Code", "JavaScript that defines step().").text(LONGEST_CODE, first_code)?;
    let refusal = |thrown| Error::refused(format!("{}: {}", form.path("code"), message_of(&thrown)));
    Ok(Box::new(Script { step: compile_rule(&code).map_err(refusal)?, state: JsValue::UNDEFINED }))
}

fn state_in(states: &Array) -> impl Fn(usize) -> Value {
    |node| to_value(&states.get(node as u32)).unwrap_or_default()
}

/// A refusal goes back as its text, and is thrown there. A throw through Rust would skip its clean-up.
fn answer(result: Result<impl Into<JsValue>>) -> JsValue {
    result.map_or_else(|error| error.to_string().into(), Into::into)
}

impl OwnCode for Script {
    fn step(
        &mut self,
        field: &Arc<Field>,
        states: &[usize],
        t: u64,
        mut random: Generator,
    ) -> Result<Vec<f64>> {
        let scores_of = |node: JsValue, states: Array| {
            answer(field.checked_scores_of(&to_value(&node).unwrap_or_default(), state_in(&states)))
        };
        let score = |states: Array| answer(field.checked_score(state_in(&states)));
        let result = run_method(
            &self.step,
            states,
            field.sizes(),
            &self.state,
            t as f64,
            &mut || random.random(),
            &scores_of,
            &score,
        );
        let result = result.map_err(|thrown| Error::refused(message_of(&thrown)))?;
        self.state = member(&result, "state");
        Ok(Float64Array::new(&member(&result, "states")).to_vec())
    }
}
