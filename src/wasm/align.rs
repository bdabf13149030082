//! Automatic alignment.

use super::convert::{Js, member, object, to_value, typed};
use super::raster::{JsRaster, merged, to_image};
use crate::align::{self, Alignment, AlignmentReport, Bend, ModelChoice, Options, Transform};
use crate::imaging::{Interpolation, Raster};
use crate::registration::Matrix;
use crate::settings::{Choice, Form, Value};
use crate::{Error, Result};
use js_sys::Function;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// The key and the label of each value that an option of alignment may take. The first is the default.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct AlignChoices {
    models: Vec<[&'static str; 2]>,
    interpolations: Vec<[&'static str; 2]>,
}

/// What the page and the command offer.
#[wasm_bindgen(js_name = alignChoices)]
pub fn align_choices() -> Js<Ts<AlignChoices>> {
    fn listed<T: Choice>() -> Vec<[&'static str; 2]> {
        T::ALL.iter().map(|&(_, key, label)| [key, label]).collect()
    }
    typed(&AlignChoices {
        models: listed::<ModelChoice>(),
        interpolations: listed::<Option<Interpolation>>(),
    })
}

/// The answer for a fixed image of `size`, as JavaScript gets it.
pub(super) fn to_result(found: &Alignment, size: [usize; 2]) -> Js<Ts<AlignmentReport>> {
    typed(&AlignmentReport::new(found, size))
}

/// Finds the motion between two images, with a bend where no matrix will do.
#[wasm_bindgen(js_name = alignImages)]
pub fn align_images(fixed: &JsValue, moving: &JsValue, options: &JsValue) -> Js<Ts<AlignmentReport>> {
    call(align::align, fixed, moving, options)
}

/// Finds the motion between two images, with a bend only if one is asked for.
#[wasm_bindgen(js_name = registerImages)]
pub fn register_images(fixed: &JsValue, moving: &JsValue, options: &JsValue) -> Js<Ts<AlignmentReport>> {
    call(align::register, fixed, moving, options)
}

/// [`align::align`] or [`align::register`].
type Procedure =
    fn(&dyn Raster, &dyn Raster, Option<&dyn Raster>, &Options, &mut dyn FnMut(f64)) -> Alignment;

fn call(
    procedure: Procedure,
    fixed: &JsValue,
    moving: &JsValue,
    options: &JsValue,
) -> Js<Ts<AlignmentReport>> {
    let (fixed, moving) = (to_image("fixed", fixed)?.matched(), to_image("moving", moving)?.matched());
    let size = [fixed.layout().width, fixed.layout().height];
    let mask = read_mask(&member(options, "mask"), size)?;
    // The mask is read where it lies, and is not to be copied with the other options.
    let given = match mask {
        Some(_) => to_value(&merged(&[options, &object([("mask", JsValue::NULL)])]))?,
        None => to_value(options)?,
    };
    let mut form = Form::new("options", &given)?;
    let wanted = form.field("model", "", "").choice(ModelChoice::Auto)?;
    let start = form.raw("start", "").filter(|start| **start != Value::Null);
    let start = start.map(|start| Matrix::read("options.start", start)).transpose()?;
    form.raw("mask", "");
    let listener = member(options, "onProgress").dyn_into::<Function>().ok();
    if let (Some(given), None) = (form.raw("onProgress", ""), &listener) {
        return Err(Error::invalid("options.onProgress", given, "a function").into());
    }
    form.finish()?;

    let options = Options { start, ..wanted.options() };
    // What the listener throws is passed on, once Rust has let go of its memory.
    let mut thrown = None;
    let found = procedure(&fixed, &moving, mask.as_ref().map(|mask| mask as _), &options, &mut |done| {
        if let (Some(listener), None) = (&listener, &thrown) {
            thrown = listener.call1(&JsValue::UNDEFINED, &done.into()).err();
        }
    });
    thrown.map_or_else(|| to_result(&found, size), Err)
}

/// A motion that was fitted to landmarks.
#[derive(Serialize, Tsify)]
pub struct LandmarkReport {
    result: AlignmentReport,
    errors: Vec<Option<f64>>,
}

/// Fits a motion to landmarks, which are four numbers each.
#[wasm_bindgen(js_name = fitLandmarks)]
pub fn fit_landmarks(fixed: &JsValue, numbers: &[f64], options: &JsValue) -> Js<Ts<LandmarkReport>> {
    let (size, given) = (to_image("fixed", fixed)?.size(), to_value(options)?);
    let mut form = Form::new("options", &given)?;
    let model = form.field("model", "", "").choice(ModelChoice::Auto)?;
    form.finish()?;
    let align::LandmarkFit { alignment, errors } = align::fit_landmarks(numbers.as_chunks().0, model, size)?;
    typed(&LandmarkReport { result: AlignmentReport::new(&alignment, size), errors })
}

fn read_mask(given: &JsValue, size: [usize; 2]) -> Result<Option<JsRaster>> {
    if given.is_undefined() || given.is_null() {
        return Ok(None);
    }
    let mask = JsRaster::new("options.mask", given)?;
    let own = [mask.layout().width, mask.layout().height];
    if own != size {
        let [own, size] = [own, size].map(|[width, height]| format!("{width} × {height} pixels"));
        return Err(Error::invalid("options.mask", own, format!("the size of the fixed image, {size}")));
    }
    Ok(Some(mask))
}

/// Takes points, as x and y in turn, from the fixed image to the moving one, or back.
#[wasm_bindgen(js_name = mapPoints)]
pub fn map_points(motion: &JsValue, mut coordinates: Vec<f64>, options: &JsValue) -> Js<Vec<f64>> {
    let (transform, given) = (to_transform("result", motion)?, to_value(options)?);
    let mut form = Form::new("options", &given)?;
    let is_inverse = form.field("inverse", "", "").flag(false)?;
    form.finish()?;
    for point in coordinates.as_chunks_mut().0 {
        *point = if is_inverse { transform.unmap(*point) } else { transform.map(*point) };
    }
    Ok(coordinates)
}

/// Reads a matrix, or a result of `register` with its bend.
pub(super) fn to_transform(key: &str, given: &JsValue) -> Js<Transform> {
    if !given.is_object() || member(given, "matrix").is_undefined() {
        return Ok(Matrix::read(key, &to_value(given)?)?.into());
    }
    let (matrix, bend) = (member(given, "matrix"), member(given, "bend"));
    if matrix.is_null() {
        return Err(Error::invalid(key, "a result with no match", "an aligned result, or a matrix").into());
    }
    let matrix = Matrix::read(&format!("{key}.matrix"), &to_value(&matrix)?)?;
    let bend = serde_wasm_bindgen::from_value::<Option<Bend>>(bend).ok();
    let bend = bend.filter(|bend| bend.as_ref().is_none_or(Bend::is_valid));
    let refusal = || Error::invalid(format!("{key}.bend"), "malformed", "a bend as `register` gives it");
    Ok(Transform { matrix, bend: bend.ok_or_else(refusal)? })
}
