//! The checks of students' work, for JavaScript. Each does what its namesake in [`coursework`] does.

use super::catalogue;
use super::convert::{Js, from_js, message_of, to_js, to_value, typed, typed_list};
use crate::coursework::{self, Check, Member, RulePath, RuleTest};
use crate::formula::Formula;
use crate::random::{Generator, Purpose, generator};
use crate::settings::Value;
use crate::{Error, Result};
use js_sys::{Array, Function, Uint8Array};
use rand::RngExt;
use tsify::Ts;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_name = ruleTest)]
pub fn rule_test(reference: &JsValue, seed: u32) -> Js<Ts<RuleTest>> {
    typed(&RuleTest::new(&to_value(reference)?, seed, &catalogue())?)
}

#[wasm_bindgen(js_name = rulePaths)]
pub fn rule_paths(test: Ts<RuleTest>, racer: &JsValue) -> Js<Vec<Ts<RulePath>>> {
    typed_list(&from_js::<RuleTest>(test.into())?.paths(&to_value(racer)?, &catalogue())?)
}

#[wasm_bindgen(js_name = comparePaths)]
pub fn compare_paths(reference: JsValue, given: JsValue) -> Js<Ts<Check>> {
    typed(&coursework::compare_paths(&from_js::<Vec<_>>(reference)?, &from_js::<Vec<_>>(given)?))
}

fn values(list: &JsValue) -> Result<Vec<Value>> {
    let list = list.dyn_ref::<Array>().ok_or_else(|| Error::refused("its results are no list"))?;
    list.iter().map(|item| to_value(&item)).collect()
}

#[wasm_bindgen(js_name = compareValues)]
pub fn compare_values(
    name: &str,
    calls: &JsValue,
    expected: &JsValue,
    given: &JsValue,
    tolerance: f64,
) -> Js<Ts<Check>> {
    typed(&coursework::compare_values(name, &values(calls)?, &values(expected)?, &values(given)?, tolerance))
}

#[wasm_bindgen(js_name = compareSamples)]
pub fn compare_samples(
    name: &str,
    calls: &JsValue,
    expected: Vec<JsValue>,
    given: Vec<JsValue>,
) -> Js<Ts<Check>> {
    let draws = |all: Vec<JsValue>| all.iter().map(values).collect::<Result<Vec<_>>>();
    typed(&coursework::compare_samples(name, &values(calls)?, &draws(expected)?, &draws(given)?))
}

#[wasm_bindgen(js_name = numericGradient)]
pub fn numeric_gradient(point: &JsValue, function: &Function) -> Js {
    let mut call = |point: &Value| {
        let value = function
            .call1(&JsValue::UNDEFINED, &to_js(point)?)
            .map_err(|thrown| Error::refused(message_of(&thrown)))?;
        value
            .as_f64()
            .ok_or_else(|| Error::refused("the function whose gradient is taken must return a number"))
    };
    Ok(to_js(&coursework::numeric_gradient(&to_value(point)?, &mut call)?)?)
}

/// The value of a formula that has no variable, such as `2 / (1 + sqrt(20))`.
#[wasm_bindgen(js_name = constantValue)]
pub fn constant_value(text: &str) -> Js<f64> {
    let value = Formula::parse(text).map_err(|mistake| Error::refused(mistake.reason))?.value([f64::NAN; 2]);
    Ok(Some(value).filter(|value| !value.is_nan()).ok_or_else(|| Error::refused("it has no one value"))?)
}

/// Seeded random numbers from 0 to 1.
#[wasm_bindgen]
pub struct RandomNumbers(Generator);

#[wasm_bindgen]
impl RandomNumbers {
    /// Stream `number` of a seed.
    #[wasm_bindgen(constructor)]
    pub fn new(seed: u32, number: u32) -> Self {
        Self(generator(seed.into(), Purpose::Rule, number.into()))
    }

    /// The next number.
    pub fn draw(&mut self) -> f64 {
        self.0.random()
    }
}

/// The path and the bytes of each file. Only those whose names end in one of `endings` are unpacked.
#[wasm_bindgen(unchecked_return_type = "[string, Uint8Array<ArrayBuffer>][]")]
pub fn unzip(bytes: &[u8], endings: Vec<String>) -> Js<Array> {
    let members =
        coursework::unzip(bytes, |path| endings.iter().any(|ending| path.to_lowercase().ends_with(ending)))?;
    Ok(members
        .into_iter()
        .map(|Member { path, bytes }| Array::of2(&path.into(), &Uint8Array::from(&bytes[..])))
        .collect())
}

/// An archive with a text at each path.
#[wasm_bindgen(unchecked_return_type = "Uint8Array<ArrayBuffer>")]
pub fn zip(paths: Vec<String>, texts: Vec<String>) -> Js<Vec<u8>> {
    let members: Vec<_> =
        paths.into_iter().zip(texts).map(|(path, text)| Member { path, bytes: text.into() }).collect();
    Ok(coursework::zip(&members)?)
}
