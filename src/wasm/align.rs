//! Automatic alignment.

use super::convert::{Js, member, object, to_js, to_value};
use super::raster::JsRaster;
use crate::align::{self, Bend, Pose, Reason, Transform};
use crate::imaging::Raster;
use crate::registration::{Matrix, Model};
use crate::settings::{Form, Value};
use crate::{Error, Result};
use js_sys::Function;
use wasm_bindgen::prelude::*;

/// Finds the motion between two images.
#[wasm_bindgen(js_name = registerImages)]
pub fn register_images(fixed: &JsValue, moving: &JsValue, options: &JsValue) -> Js {
    let (fixed, moving) = (JsRaster::new("fixed", fixed)?, JsRaster::new("moving", moving)?);
    let given = to_value(options)?;
    let mut form = Form::new("options", &given)?;
    let model = form.field("model", "", "").choice(Model::Similarity)?;
    let start = form.raw("start", "").filter(|start| **start != Value::Null);
    let start = start.map(|start| to_matrix("options.start", start)).transpose()?;
    let listener = member(options, "onProgress").dyn_into::<Function>().ok();
    if let (Some(given), None) = (form.raw("onProgress", ""), &listener) {
        return Err(Error::invalid("options.onProgress", given, "a function").into());
    }
    form.finish()?;

    // What the listener throws is passed on, once Rust has let go of its memory.
    let mut thrown = None;
    let options = align::Options { model: Some(model), start, deformable: false };
    let found = align::register(&fixed, &moving, None, &options, &mut |done| {
        if let (Some(listener), None) = (&listener, &thrown) {
            thrown = listener.call1(&JsValue::UNDEFINED, &done.into()).err();
        }
    });
    if let Some(thrown) = thrown {
        return Err(thrown);
    }
    let matrix = found.transform().map(|transform| transform.matrix);
    let reason = found.reason.map(|reason| match reason {
        Reason::Blank => "blank",
        Reason::Unrelated => "unrelated",
        Reason::Ambiguous => "ambiguous",
        Reason::Model => "model",
    });
    let motion = |matrix: Matrix| {
        let pose = Pose::of(&matrix, fixed.layout().centre());
        let [x, y] = pose.shift();
        let terms = [("shiftX", x), ("shiftY", y), ("degreesClockwise", pose.degrees), ("scale", pose.scale)];
        object(terms.map(|(key, number)| (key, number.into())))
    };
    Ok(object([
        ("status", if reason.is_none() { "aligned" } else { "no-match" }.into()),
        ("matrix", to_js(&matrix)?),
        ("confidence", found.confidence.into()),
        ("width", fixed.layout().width.into()),
        ("height", fixed.layout().height.into()),
        ("motion", matrix.map_or(JsValue::NULL, motion)),
        ("reason", reason.map_or(JsValue::NULL, JsValue::from)),
    ]))
}

pub(super) fn to_matrix(key: &str, given: &Value) -> Result<Matrix> {
    let row = |row: &Value| {
        <[f64; 3]>::try_from(&*row.as_numbers()?).ok().filter(|row| row.iter().all(|n| n.abs() < 1e15))
    };
    let matrix = match given.as_list() {
        Some([top, middle, bottom]) => (|| Some(Matrix([row(top)?, row(middle)?, row(bottom)?])))(),
        _ => None,
    };
    let matrix =
        matrix.ok_or_else(|| Error::invalid(key, given, "three rows of three numbers, each under 1e15"))?;
    matrix.inverse().ok_or_else(|| Error::invalid(key, "singular", "a matrix with an inverse"))?;
    Ok(matrix)
}

/// Reads a matrix, or a result of `register` with its bend.
pub(super) fn to_transform(key: &str, given: &JsValue) -> Js<Transform> {
    if !given.is_object() || member(given, "matrix").is_undefined() {
        return Ok(to_matrix(key, &to_value(given)?)?.into());
    }
    let (matrix, bend) = (member(given, "matrix"), member(given, "bend"));
    if matrix.is_null() {
        return Err(Error::invalid(key, "a result with no match", "an aligned result, or a matrix").into());
    }
    let matrix = to_matrix(&format!("{key}.matrix"), &to_value(&matrix)?)?;
    let bend = serde_wasm_bindgen::from_value::<Option<Bend>>(bend).ok();
    let bend = bend.filter(|bend| bend.as_ref().is_none_or(Bend::is_valid));
    let refusal = || Error::invalid(format!("{key}.bend"), "malformed", "a bend as `register` gives it");
    Ok(Transform { matrix, bend: bend.ok_or_else(refusal)? })
}
