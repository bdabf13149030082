//! Lets a JavaScript function be the objective of a race.

use super::convert::{member, message_of, to_value};
use crate::function::{Evaluate, read};
use crate::race::ProblemKind;
use crate::settings::{Form, Value};
use crate::{Error, Result};
use js_sys::{Array, Float64Array, Function, Uint32Array};
use std::sync::Arc;
use wasm_bindgen::prelude::*;

pub const KIND: ProblemKind = ProblemKind {
    key: "function",
    label: "Your own function",
    read: |form, seed| read(form, seed, evaluate_in),
};

fn evaluate_in(form: &mut Form) -> Result<Evaluate> {
    let given = form
        .raw("evaluate", "(x: number[], items: number[]) => { value: number, gradient: ArrayLike<number> }");
    let function = match given {
        Some(Value::Host(host)) => {
            host.downcast_ref::<JsValue>().and_then(|value| value.dyn_ref::<Function>())
        }
        _ => None,
    };
    let refusal = || Error::invalid(form.path("evaluate"), given.unwrap_or(&Value::Null), "a function");
    let function = function.ok_or_else(refusal)?.clone();
    Ok(Arc::new(move |x, items| call(&function, x, items)))
}

fn call(function: &Function, x: &[f64], items: Option<&[usize]>) -> Result<(f64, Vec<f64>)> {
    let x_in_js = Array::from(&Float64Array::from(x));
    let threw = |thrown| Error::refused(format!("problem.evaluate threw: {}", message_of(&thrown)));
    let result = match items {
        Some(items) => {
            let items = Uint32Array::from(&items.iter().map(|&item| item as u32).collect::<Vec<_>>()[..]);
            function.call2(&JsValue::UNDEFINED, &x_in_js, &Array::from(&items))
        }
        None => function.call1(&JsValue::UNDEFINED, &x_in_js),
    };
    let result = result.map_err(threw)?;
    let (value, gradient) = (to_value(&member(&result, "value"))?, to_value(&member(&result, "gradient"))?);
    let slopes = gradient.as_numbers().filter(|slopes| slopes.len() == x.len());
    let allowed = || format!("a list of {} numbers", x.len());
    Ok((
        value
            .as_number()
            .ok_or_else(|| Error::invalid("the value from problem.evaluate", &value, "a number"))?,
        slopes
            .ok_or_else(|| Error::invalid("the gradient from problem.evaluate", &gradient, allowed()))?
            .into_owned(),
    ))
}
