//! What is done to whole images.

use super::align::to_transform;
use super::convert::{Js, member, to_value, typed};
use super::raster::JsRaster;
use crate::align::{Canvas, DisplacementSpline};
use crate::imaging::{Grey, Interpolation, LONGEST_SIDE, Layout, Outside, Raster, Warp, is_label_map};
use crate::settings::Form;
use js_sys::Float32Array;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// A resampled image.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Warped {
    width: usize,
    height: usize,
    channels: usize,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "ArrayBufferView")]
    data: Float32Array,
    /// Where its first pixel lies in the fixed image.
    origin: [f64; 2],
    is_nearest: bool,
}

/// Resamples an image through a motion. Cubic values are kept from `least` to `most`.
#[wasm_bindgen(js_name = warpImage)]
pub fn warp_image(
    moving: &JsValue,
    motion: &JsValue,
    options: &JsValue,
    least: f32,
    most: f32,
) -> Js<Ts<Warped>> {
    let source = JsRaster::all_bands("moving", moving)?;
    let transform = to_transform("matrix", motion)?;
    let given = to_value(options)?;
    let mut form = Form::new("options", &given)?;
    let mut side = |key, own: usize| {
        let of_fixed = member(motion, key).as_f64().map(|length| (length as usize).clamp(1, LONGEST_SIDE));
        form.field(key, "", "").whole(1..=LONGEST_SIDE, of_fixed.unwrap_or(own))
    };
    let Layout { width, height, .. } = source.layout();
    let size = [side("width", width)?, side("height", height)?];
    let interpolation = form.field("interpolation", "", "").choice(None)?;
    let expands = form.field("expand", "", "").flag(false)?;
    let fill = form.raw("fill", "");
    let keeps_type = form.field("keepType", "", "").flag(false)?;
    form.raw("onto", "");
    form.finish()?;

    let fixed = Canvas { transform: &transform, origin: [0.0; 2], size };
    let canvas = if expands { fixed.expanded([width, height])? } else { fixed };
    let interpolation = interpolation.unwrap_or_else(|| canvas.interpolation_for(&source));
    let whole_range = source.whole_range().filter(|_| keeps_type);
    let warp = Warp {
        interpolation,
        outside: Outside::read(fill, whole_range)?,
        range: whole_range.unwrap_or([least, most]),
        whole: whole_range.is_some(),
        ..Warp::new(&source, &canvas, canvas.size)
    };
    let Layout { width, height, channels } = warp.layout().check("the result")?;
    let result = JsRaster::blank(warp.layout(), keeps_type.then_some(&source))?;
    warp.run(&mut |start, samples| result.write(start, samples));
    let is_nearest = interpolation == Interpolation::Nearest;
    typed(&Warped { width, height, channels, data: result.into_data(), origin: canvas.origin, is_nearest })
}

/// For each pixel of a fixed image, its place in the moving one along an axis: 0 for x, or 1 for y.
#[wasm_bindgen(js_name = placesAlong)]
pub fn places_along(axis: usize, motion: &JsValue, width: usize, height: usize) -> Js<Float32Array> {
    let transform = to_transform("result", motion)?;
    let result = JsRaster::blank(Layout { width, height, channels: 1 }.check("result")?, None)?;
    let mut places = vec![[0.0; 2]; width];
    for y in 0..height {
        transform.map_row([0.0, y as f64], &mut places);
        result.write(y * width, &places.iter().map(|place| place[axis] as f32).collect::<Vec<_>>());
    }
    Ok(result.into_data())
}

/// A motion over a fixed image of this size, as a B-spline.
#[wasm_bindgen(js_name = displacementSpline)]
pub fn displacement_spline(motion: &JsValue, width: usize, height: usize) -> Js<Ts<DisplacementSpline>> {
    typed(&DisplacementSpline::new(&to_transform("result", motion)?, [width, height])?)
}

/// Whether an image is a mask, or another map of labels.
#[wasm_bindgen(js_name = isLabelMap)]
pub fn is_labels(image: &JsValue) -> Js<bool> {
    Ok(is_label_map(&JsRaster::all_bands("image", image)?, false))
}

/// An image's pixels in grey.
#[wasm_bindgen(js_name = greyPixels)]
pub fn grey_pixels(image: &JsValue) -> Js<Float32Array> {
    let source = JsRaster::new("image", image)?;
    let grey = Grey::new(&source);
    let result = JsRaster::blank(grey.layout(), None)?;
    let mut row = vec![0.0; grey.layout().width];
    for y in 0..grey.layout().height {
        grey.read(y * row.len(), &mut row);
        result.write(y * row.len(), &row);
    }
    Ok(result.into_data())
}

/// Checks an image, which errors will call `name`, and gives its count of channels.
#[wasm_bindgen(js_name = channelsOf)]
pub fn channels_of(name: &str, image: &JsValue) -> Js<usize> {
    Ok(JsRaster::all_bands(name, image)?.layout().channels)
}

/// Throws if an image of this size is over the limit.
#[wasm_bindgen(js_name = checkImageSize)]
pub fn check_image_size(name: &str, width: usize, height: usize) -> Js<()> {
    Layout { width, height, channels: 1 }.check(name)?;
    Ok(())
}
