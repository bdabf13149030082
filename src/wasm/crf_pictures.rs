//! How a CRF labels and reads the user's images and masks.

use super::RaceHandle;
use super::convert::{Js, member, object, to_js};
use super::raster::JsRaster;
use crate::crf::{CrfProblem, Decoder, Inference, Masks, Which};
use crate::imaging::paint;
use crate::imaging::{Image, Layout, Raster};
use crate::{Error, Result};
use js_sys::{Array, Float32Array, Uint8Array};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
impl RaceHandle {
    /// Labels a grey image from `readImage` with one racer's weights. Its white counts as `white`.
    #[wasm_bindgen(js_name = crfLabel)]
    pub fn crf_label(&self, racer: usize, image: &JsValue, white: f32) -> Js {
        let (problem, image) = (self.problem::<CrfProblem>()?, rescaled(image, white)?);
        let runs = self.0.runs();
        let run = runs.get(racer).ok_or_else(|| Error::invalid("racer", racer, "one of the race"))?;
        let view = problem.view(&run.params, Which::New(&image), Inference::Lbp, Decoder::Marginals)?;
        let labels = view.decoded.map_err(Error::refused)?;
        Ok(object([
            ("observed", paint::grey(&image).into()),
            ("picture", paint::labels(view.width, &labels).into()),
            ("labels", Uint8Array::from(labels.as_slice()).into()),
        ]))
    }
}

/// The pixels of a grey image from `readImage`, with white at 1 whatever the depth of its file.
#[wasm_bindgen(js_name = trainingPixels)]
pub fn training_pixels(image: &JsValue) -> Js {
    Ok(Float32Array::from(rescaled(image, 1.0)?.data()).into())
}

/// The `palette` and the `labels` of some masks from `readImage`, each with a `name` added.
#[wasm_bindgen(js_name = readMasks)]
pub fn read_masks(masks: Vec<JsValue>) -> Js {
    let rasters = masks.iter().map(|mask| JsRaster::new("mask", mask)).collect::<Result<Vec<_>>>()?;
    let names = masks.iter().map(|mask| member(mask, "name").as_string().unwrap_or_default());
    let named: Vec<_> = names.zip(rasters.iter().map(|raster| raster as &dyn Raster)).collect();
    let Masks { palette, labels } = Masks::read(&named)?;
    let labels: Array = labels.iter().map(|labels| Uint8Array::from(labels.as_slice())).collect();
    Ok(object([("palette", to_js(&palette)?), ("labels", labels.into())]))
}

/// Floats have no white, and are left as they are.
fn rescaled(image: &JsValue, white: f32) -> Result<Image> {
    let raster = JsRaster::new("image", image)?;
    let Layout { width, height, .. } = raster.layout();
    let mut pixels = vec![0.0; width * height];
    raster.read(0, &mut pixels);
    if let Some(bits) = member(image, "bitDepth").as_f64().filter(|bits| *bits <= 16.0) {
        let most = ((1_u32 << bits as u32) - 1) as f32;
        pixels.iter_mut().for_each(|pixel| *pixel = *pixel / most * white);
    }
    Image::new(width, height, pixels)
}
