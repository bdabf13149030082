//! What is done to whole images.

use super::align::to_transform;
use super::convert::{Js, to_value};
use super::raster::JsRaster;
use crate::Error;
use crate::imaging::{Grey, LONGEST_SIDE, Layout, Outside, Raster, Warp};
use crate::registration::Matrix;
use crate::settings::{Form, Value};
use wasm_bindgen::prelude::*;

/// Resamples an image through a matrix.
#[wasm_bindgen(js_name = warpImage)]
pub fn warp_image(moving: &JsValue, matrix: &JsValue, options: &JsValue) -> Js {
    let source = JsRaster::new("moving", moving)?;
    let Matrix(matrix) = to_transform("matrix", matrix)?.matrix;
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
