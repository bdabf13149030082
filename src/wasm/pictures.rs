//! Pictures and long lists, as the objects that JavaScript has for them.

use super::convert::{Js, member, object, typed};
use crate::Error;
use crate::imaging::paint::Picture;
use crate::lab::{Float32Array, Float64Array, Uint8Array};
use crate::surface::{ContourMap, HeightGrid};
use js_sys::Uint8ClampedArray;
use serde::{Serialize, Serializer};
use serde_wasm_bindgen::preserve;
use tsify::Ts;
use wasm_bindgen::prelude::*;
use web_sys::ImageData;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** RGBA pixels. Node has no ImageData, so there it is a plain object with `width`, `height` and `data`. */
export type Picture = ImageData;
";

impl From<&Picture> for JsValue {
    fn from(&Picture { width, height, ref pixels }: &Picture) -> Self {
        // This copies the pixels, so they outlive the picture.
        let data = Uint8ClampedArray::from(pixels.as_flattened());
        let has_image_data = member(&js_sys::global(), "ImageData").is_function();
        let image = has_image_data
            .then(|| ImageData::new_with_js_u8_clamped_array_and_sh(&data, width as u32, height as u32));
        match image {
            Some(Ok(image)) => image.into(),
            _ => object([("width", width.into()), ("height", height.into()), ("data", data.into())]),
        }
    }
}

impl From<Picture> for JsValue {
    fn from(picture: Picture) -> Self {
        Self::from(&picture)
    }
}

impl Serialize for Picture {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        preserve::serialize(&JsValue::from(self), out)
    }
}

macro_rules! serialize_as_typed_array {
    ($($list:ident),*) => {$(
        impl Serialize for $list {
            fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                preserve::serialize(&js_sys::$list::from(self.0.as_slice()), out)
            }
        }
    )*};
}

serialize_as_typed_array!(Float64Array, Float32Array, Uint8Array);

/// The contour map of a square grid of heights, whose first row is the lowest.
#[wasm_bindgen(js_name = contourMap)]
pub fn contour_map(heights: Vec<f32>, size: usize) -> Js<Ts<ContourMap>> {
    if size < 2 || heights.len() != size * size {
        return Err(Error::invalid("size", size, "at least 2, and the side of the grid").into());
    }
    typed(&HeightGrid { columns: size, heights: heights.into_iter().map(f64::from).collect() }.contours())
}
