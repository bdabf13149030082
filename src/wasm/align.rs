//! Automatic alignment, and what is done to whole images.

use super::convert::{Js, member, object, to_js, to_value};
use super::raster::JsRaster;
use crate::imaging::{Grey, LONGEST_SIDE, Layout, Outside, Raster, Warp};
use crate::registration::align::{self, Pose, Reason};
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
    let found = align::register(&fixed, &moving, model, start.as_ref(), &mut |done| {
        if let (Some(listener), None) = (&listener, &thrown) {
            thrown = listener.call1(&JsValue::UNDEFINED, &done.into()).err();
        }
    });
    if let Some(thrown) = thrown {
        return Err(thrown);
    }
    let reason = found.matrix.err().map(|reason| match reason {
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
        ("matrix", to_js(&found.matrix.ok())?),
        ("confidence", found.confidence.into()),
        ("motion", found.matrix.map_or(JsValue::NULL, motion)),
        ("reason", reason.map_or(JsValue::NULL, JsValue::from)),
    ]))
}

/// Resamples an image through a matrix.
#[wasm_bindgen(js_name = warpImage)]
pub fn warp_image(moving: &JsValue, matrix: &JsValue, options: &JsValue) -> Js {
    let source = JsRaster::new("moving", moving)?;
    let Matrix(matrix) = to_matrix("matrix", &to_value(matrix)?)?;
    let given = to_value(options)?;
    let mut form = Form::new("options", &given)?;
    let width = form.field("width", "", "").whole(1..=LONGEST_SIDE, source.layout().width)?;
    let height = form.field("height", "", "").whole(1..=LONGEST_SIDE, source.layout().height)?;
    let fill = form.raw("fill", "");
    let keeps_type = form.field("keepType", "", "").flag(false)?;
    form.finish()?;

    let maximum = source.whole_maximum().filter(|_| keeps_type);
    let outside = match (fill, maximum) {
        (None, Some(opaque)) => Outside::Transparent(opaque),
        (None, None) => Outside::Fill(f32::NAN),
        (Some(&Value::Number(fill)), None) => Outside::Fill(fill as f32),
        (Some(&Value::Number(fill)), Some(most)) if (0.0..=most).contains(&(fill as f32)) => {
            Outside::Fill(fill as f32)
        }
        (Some(fill), _) => {
            let range = maximum.map_or(String::new(), |most| format!(" from 0 to {most}"));
            return Err(Error::invalid("options.fill", fill, format!("a number{range}")).into());
        }
    };
    let warp = Warp { source: &source, matrix, size: [width, height], outside, whole: maximum.is_some() };
    let result = JsRaster::blank(warp.layout().check("the result")?, keeps_type.then_some(&source))?;
    warp.run(&mut |start, samples| result.write(start, samples));
    Ok(result.into_js())
}

/// An image in grey, as 32-bit floats.
#[wasm_bindgen(js_name = greyImage)]
pub fn grey_image(image: &JsValue) -> Js {
    let source = JsRaster::new("image", image)?;
    let grey = Grey::new(&source);
    let result = JsRaster::blank(grey.layout(), None)?;
    let mut row = vec![0.0; grey.layout().width];
    for y in 0..grey.layout().height {
        grey.read(y * row.len(), &mut row);
        result.write(y * row.len(), &row);
    }
    Ok(result.into_js())
}

/// Checks an image, and gives its count of channels.
#[wasm_bindgen(js_name = channelsOf)]
pub fn channels_of(image: &JsValue) -> Js<usize> {
    Ok(JsRaster::new("image", image)?.layout().channels)
}

/// Throws if an image of this size is over the limit.
#[wasm_bindgen(js_name = checkImageSize)]
pub fn check_image_size(name: &str, width: usize, height: usize) -> Js<()> {
    Layout { width, height, channels: 1 }.check(name)?;
    Ok(())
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
