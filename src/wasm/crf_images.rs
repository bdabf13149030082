//! How a CRF reads and labels the user's images and masks.

use super::RaceHandle;
use super::convert::{Js, member, typed};
use super::raster::JsRaster;
use crate::Result;
use crate::crf::{self, Colour, CrfLabels, CrfProblem, LabelledImage, Masks};
use crate::imaging::{Layout, Raster};
use crate::lab::Uint8Array;
use js_sys::Object;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
impl RaceHandle {
    /// Labels an image from `readImage`, with a `name` added, by one racer. Its white counts as `white`.
    #[wasm_bindgen(js_name = crfLabel)]
    pub fn crf_label(&self, racer: usize, image: &Object, white: f32) -> Js<Ts<CrfLabels>> {
        let problem = self.problem::<CrfProblem>()?;
        let Layout { width, height, .. } = JsRaster::new("image", image)?.layout();
        let samples = training_pixels(image, problem.crf().channels(), white)?;
        let size = [width, height, samples.len() / (width * height)];
        let samples: Vec<_> = samples.into_iter().map(f64::from).collect();
        typed(&problem.label(&self.0, racer, LabelledImage::unlabelled(size, &samples, "image.data")?)?)
    }
}

/// Whether any pixel of an image from `readImage` is not grey.
#[wasm_bindgen(js_name = hasColour)]
pub fn has_colour(image: &Object) -> Js<bool> {
    Ok(crf::has_colour(&JsRaster::new("image", image)?))
}

/// The pixels of an image from `readImage`, with a `name` added, in 1 channel or 3. White becomes `white`,
/// whatever the depth of the file. Floats have no white, and are left as they are.
#[wasm_bindgen(js_name = trainingPixels)]
pub fn training_pixels(image: &Object, channels: usize, white: f32) -> Js<Vec<f32>> {
    let bits = member(image, "bitDepth").as_f64().filter(|bits| *bits <= 16.0);
    let whites = bits.map_or([1.0; 2], |bits| [(bits.exp2() - 1.0) as f32, white]);
    Ok(crf::training_pixels(&name_of(image), &JsRaster::new("image", image)?, channels, whites)?)
}

/// What some masks hold.
#[derive(Serialize, Tsify)]
pub struct MaskLabels {
    /// The red, green, blue and opacity of each label in the masks.
    #[tsify(type = "number[][]")]
    palette: Vec<Colour>,
    /// For each mask, the label of each pixel, or 255 if it has none.
    labels: Vec<Uint8Array>,
}

/// Reads masks from `readImage`, each with a `name` added.
#[wasm_bindgen(js_name = readMasks)]
pub fn read_masks(masks: Vec<Object>) -> Js<Ts<MaskLabels>> {
    let rasters = masks.iter().map(|mask| JsRaster::new("mask", mask)).collect::<Result<Vec<_>>>()?;
    let named: Vec<_> =
        masks.iter().map(name_of).zip(rasters.iter().map(|raster| raster as &dyn Raster)).collect();
    let Masks { palette, labels } = Masks::read(&named)?;
    typed(&MaskLabels { palette, labels: labels.into_iter().map(Uint8Array).collect() })
}

fn name_of(image: &Object) -> String {
    member(image, "name").as_string().unwrap_or_default()
}
