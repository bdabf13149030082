//! What the page draws of a CRF, and how it reads the user's images and masks.

use super::RaceHandle;
use super::convert::{Js, member, object, to_js, to_value};
use super::raster::JsRaster;
use crate::crf::{CrfProblem, Decoder, Inference, Masks, View, Which};
use crate::imaging::paint::{self, LABEL_COLOURS, Picture};
use crate::imaging::{Image, Layout, Raster};
use crate::settings::{Choice, Form};
use crate::{Error, Result};
use js_sys::{Array, Float32Array, Uint8Array};
use wasm_bindgen::prelude::*;

/// What is drawn of a trainer's answer.
#[derive(Clone, Copy, PartialEq)]
enum Layer {
    Marginals,
    Labels,
    Errors,
}

impl Choice for Layer {
    const ALL: &[(Self, &str, &str)] =
        &[(Self::Marginals, "marginals", ""), (Self::Labels, "labels", ""), (Self::Errors, "errors", "")];
}

#[wasm_bindgen]
impl RaceHandle {
    /// The counts of images, the labels' colours, the decoders, and the first few inputs.
    #[wasm_bindgen(js_name = crfScene)]
    pub fn crf_scene(&self) -> Js {
        let problem = self.problem::<CrfProblem>()?;
        let (training, held_out) = problem.image_count();
        let decoders: Vec<_> = Decoder::ALL.iter().map(|(_, key, label)| (key, label)).collect();
        Ok(object([
            ("training", training.into()),
            ("heldOut", held_out.into()),
            ("colours", to_js(&LABEL_COLOURS.as_slice())?),
            ("decoders", to_js(&decoders)?),
            ("inputs", inputs(&problem, 0..(training + held_out).min(5))?),
        ]))
    }

    /// One image, its true labels, and what each racer makes of it. `drawn` lists other images to show.
    #[wasm_bindgen(js_name = crfView)]
    pub fn crf_view(&self, image: usize, options: &JsValue, drawn: Vec<usize>) -> Js {
        let (problem, options) = (self.problem::<CrfProblem>()?, to_value(options)?);
        let mut form = Form::new("view", &options)?;
        let layer = form.field("layer", "", "").choice(Layer::Marginals)?;
        let decoder = form.field("decoder", "", "").choice(Decoder::Marginals)?;
        let decoder = if layer == Layer::Marginals { Decoder::Marginals } else { decoder };
        let (training, held_out) = problem.image_count();
        let image = image.min(training + held_out - 1);
        let (observed, truth) = problem.example(image)?;
        let tiles = self.0.runs().into_iter().map(|run| {
            let view = problem.view(&run.params, Which::Index(image), Inference::Lbp, decoder)?;
            let (picture, note) = tile(&view, &truth, layer);
            Ok(object([("picture", picture.map_or(JsValue::NULL, JsValue::from)), ("note", note.into())]))
        });
        Ok(object([
            ("image", image.into()),
            ("tiles", tiles.collect::<Result<Array>>()?.into()),
            ("observed", paint::grey(&observed).into()),
            ("truth", paint::labels(observed.width(), &truth).into()),
            ("drawn", inputs(&problem, drawn)?),
        ]))
    }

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

fn inputs(problem: &CrfProblem, images: impl IntoIterator<Item = usize>) -> Result<JsValue> {
    let picture = |image| Ok(JsValue::from(paint::grey(&problem.example(image)?.0)));
    Ok(images.into_iter().map(picture).collect::<Result<Array>>()?.into())
}

/// A trainer's picture, unless its decoder cannot run, and a few words on it.
fn tile(view: &View, truth: &[u8], layer: Layer) -> (Option<Picture>, String) {
    let decoded = match &view.decoded {
        Ok(decoded) => decoded,
        Err(reason) => return (None, reason.clone()),
    };
    let (count, is_wrong) = (view.marginals.len() / truth.len(), |at: usize| decoded[at] != truth[at]);
    let picture = match layer {
        Layer::Marginals => {
            paint::mixture(view.width, view.height, count, |at, k| f64::from(view.marginals[at * count + k]))
        }
        Layer::Labels => paint::labels(view.width, decoded),
        Layer::Errors => paint::errors(view.width, view.height, is_wrong),
    };
    let wrong = (0..truth.len()).filter(|&at| is_wrong(at)).count();
    let doubt = if view.converged { "" } else { "; BP did not converge" };
    (Some(picture), format!("{wrong} of {} wrong{doubt}", truth.len()))
}
