//! Values and errors across the boundary.

use crate::settings::Value;
use crate::{Error, Result};
use js_sys::{Array, ArrayBuffer, Float64Array, Object, Reflect};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::sync::Arc;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// What a binding returns: a value, or what JavaScript is to throw.
pub type Js<T = JsValue> = std::result::Result<T, JsValue>;

/// No config nests this deep, so anything deeper refers to itself.
const DEEPEST: usize = 8;
/// The most numbers and other cells of lists in one config: two colour images of 2048 × 2048, or two grey ones of 4096 × 4096.
const MOST_NUMBERS: usize = 34_000_000;
/// The most objects and lists in one config.
const MOST_PARTS: usize = 500_000;

#[wasm_bindgen(module = "/src/wasm/lists.js")]
extern "C" {
    #[wasm_bindgen(js_name = packNumbers)]
    fn pack_numbers(list: &Array) -> Option<Vec<f64>>;
}

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r##"
import type { Change, Config, GraphSpec, Problem } from "#config";

/** A config with every default filled in. */
export type FullConfig = Required<Config>;

/** The value of a setting. */
export type Value = null | boolean | number | string | Value[] | { [key: string]: Value };

/** What the engine throws. `message` uses the keys of the config. */
export interface Refusal extends Error {
    /** The same reason with the labels of the page, where it has any. */
    plainMessage: string;
    /** Where the refused value stands, such as `optimizers[1].stepSize`. */
    path?: string;
    /** The name of that setting on the page. */
    label?: string;
}
"##;

/// A result under its generated TypeScript type. `None` becomes `null`, as that type says.
pub fn typed<T: Tsify + Serialize>(value: &T) -> Js<Ts<T>> {
    Ok(Ts::new_unchecked(to_js(value)?))
}

/// A list of results under their generated TypeScript type.
pub fn typed_list<T: Tsify + Serialize>(values: &[T]) -> Js<Vec<Ts<T>>> {
    values.iter().map(typed).collect()
}

/// Plain objects, arrays and numbers.
pub fn to_js(value: &impl Serialize) -> Result<JsValue> {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).map_err(Error::refused)
}

/// Reads what [`to_js`] wrote, perhaps in another worker. It is not for the user's input.
pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T> {
    serde_wasm_bindgen::from_value(value).map_err(Error::refused)
}

/// Reads the user's input. Members that are `undefined` are left out.
pub fn to_value(given: &JsValue) -> Result<Value> {
    Reader { numbers: 0, parts: 0 }.read(given, 0)
}

/// Reads the members of an object, with each one that is itself an object left empty, since it may be an image.
/// A member that is `undefined` is read as `null`.
pub fn to_outline(given: &Object) -> Result<Value> {
    let outline = |key: String| match member(given, &key) {
        part if part.is_object() && !Array::is_array(&part) && !ArrayBuffer::is_view(&part) => {
            Ok((key, Value::object([])))
        }
        part => Ok((key, to_value(&part)?)),
    };
    let keys = Object::keys(given).into_iter().filter_map(|key| key.as_string());
    Ok(Value::Object(keys.map(outline).collect::<Result<_>>()?))
}

/// Reads an argument that must be a whole number, and not negative.
pub fn to_count(key: &str, given: &JsValue) -> Result<u64> {
    match given.as_f64() {
        Some(count) if count >= 0.0 && count.fract() == 0.0 => Ok(count as u64),
        _ => Err(Error::invalid(key, to_value(given)?, "a whole number, 0 or more")),
    }
}

/// The member `key` of an object, or `undefined`.
pub fn member(object: &JsValue, key: &str) -> JsValue {
    Reflect::get(object, &key.into()).unwrap_or_default()
}

/// An object with these members.
pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, JsValue)>) -> JsValue {
    let pairs: Array = members.into_iter().map(|(key, value)| Array::of2(&key.into(), &value)).collect();
    Object::from_entries(&pairs).unwrap_or_default().into()
}

/// The message of something thrown.
pub fn message_of(thrown: &JsValue) -> String {
    member(thrown, "message")
        .as_string()
        .or_else(|| thrown.as_string())
        .unwrap_or_else(|| format!("{thrown:?}"))
}

/// Grows the memory once for a list of long lists. Each growth may set off JavaScript's garbage collector, so a
/// thousand small ones would make the time to read a large table grow as the square of its size.
fn make_room_for_rows(rows: &Array) {
    let first = rows.get(0);
    let width = if first.is_object() { member(&first, "length").as_f64().unwrap_or(0.0) } else { 0.0 };
    let numbers = (width * f64::from(rows.length())) as usize;
    std::hint::black_box(Vec::<f64>::with_capacity(numbers.min(MOST_NUMBERS)));
}

/// Counts what it reads, so that a huge input is refused before it is copied.
struct Reader {
    numbers: usize,
    parts: usize,
}

impl Reader {
    fn read(&mut self, given: &JsValue, depth: usize) -> Result<Value> {
        if let Some(number) = given.as_f64() {
            return Ok(Value::Number(number));
        }
        self.parts += usize::from(given.is_object());
        if depth > DEEPEST || self.parts > MOST_PARTS {
            return Err(Error::refused(format!(
                "the input nests over {DEEPEST} deep, or has over {MOST_PARTS} lists and objects"
            )));
        }
        Ok(if given.is_null() || given.is_undefined() {
            Value::Null
        } else if let Some(flag) = given.as_bool() {
            Value::Flag(flag)
        } else if let Some(text) = given.as_string() {
            Value::Text(text)
        } else if ArrayBuffer::is_view(given) && member(given, "0").as_f64().is_some() {
            self.count_numbers(given)?;
            Value::Numbers(Float64Array::new(given).to_vec().into())
        } else if let Some(items) = given.dyn_ref::<Array>() {
            self.count_numbers(given)?;
            match pack_numbers(items) {
                Some(numbers) => Value::Numbers(numbers.into()),
                None => {
                    make_room_for_rows(items);
                    Value::List(items.iter().map(|item| self.read(&item, depth + 1)).collect::<Result<_>>()?)
                }
            }
        } else if given.is_object() {
            let keys =
                Object::keys(given.unchecked_ref::<Object>()).into_iter().filter_map(|key| key.as_string());
            let members =
                keys.map(|key| (member(given, &key), key)).filter(|(value, _)| !value.is_undefined());
            Value::Object(
                members
                    .map(|(value, key)| Ok((key, self.read(&value, depth + 1)?)))
                    .collect::<Result<_>>()?,
            )
        } else {
            Value::Host(Arc::new(given.clone()))
        })
    }

    fn count_numbers(&mut self, list: &JsValue) -> Result<()> {
        self.numbers = self.numbers.saturating_add(member(list, "length").as_f64().unwrap_or(0.0) as usize);
        match self.numbers > MOST_NUMBERS {
            true => Err(Error::refused(format!(
                "the input holds more than the limit of {MOST_NUMBERS} numbers and cells"
            ))),
            false => Ok(()),
        }
    }
}
