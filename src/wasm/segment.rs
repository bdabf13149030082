//! Labelling a photograph from strokes. The results are filled a row at a time, in JavaScript's memory.

use super::RaceHandle;
use super::convert::{Js, to_value, typed};
use super::raster::{JsRaster, to_image};
use crate::Error;
use crate::crf::{self, InColour, Segmentation, StrokesProblem};
use crate::imaging::{Layout, Raster, shrink};
use crate::settings::Form;
use js_sys::{Float32Array, Object, Uint8Array};
use serde::Serialize;
use serde_wasm_bindgen::preserve;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// The most marginals of one result: a gigabyte.
const MOST_MARGINALS: usize = 1 << 28;

/// A labelled image.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Segmented {
    /// The count of columns.
    pub(super) width: usize,
    /// The count of rows.
    pub(super) height: usize,
    /// One more than the highest label that was given.
    pub(super) label_count: usize,
    /// The label of each pixel, row by row.
    #[serde(with = "preserve")]
    pub(super) labels: Uint8Array,
    /// The probability of each label, as `marginals[pixel * labelCount + label]`. It is empty if not asked for.
    #[serde(with = "preserve")]
    pub(super) marginals: Float32Array,
}

fn collect(
    found: &Segmentation,
    Layout { width, height, .. }: Layout,
    with_marginals: bool,
) -> Js<Ts<Segmented>> {
    let label_count = found.label_count();
    let row_length = if with_marginals { width * label_count } else { 0 };
    if row_length * height > MOST_MARGINALS {
        let allowed =
            format!("at most {MOST_MARGINALS}. Ask for the labels alone, with {{ marginals: false }}");
        return Err(Error::invalid("pixels × labels", row_length * height, allowed).into());
    }
    let labels = Uint8Array::new_with_length((width * height) as u32);
    let marginals = Float32Array::new_with_length((row_length * height) as u32);
    for y in 0..height {
        let (row_labels, row_marginals) = found.row(y);
        labels.subarray((y * width) as u32, ((y + 1) * width) as u32).copy_from(&row_labels);
        let row = marginals.subarray((y * row_length) as u32, ((y + 1) * row_length) as u32);
        row.copy_from(&row_marginals[..row_length]);
    }
    typed(&Segmented { width, height, label_count, labels, marginals })
}

/// [`crf::segment`], with `{ marginals }`.
#[wasm_bindgen]
pub fn segment(image: &Object, strokes: &Object, options: &Object) -> Js<Ts<Segmented>> {
    let (image, strokes) = (to_image("image", image)?, JsRaster::new("strokes", strokes)?);
    let options = to_value(options)?;
    let mut form = Form::new("options", &options)?;
    let with_marginals = form.field("marginals", "", "").flag(true)?;
    form.finish()?;
    collect(&crf::segment(&image, &strokes)?, image.layout(), with_marginals)
}

#[wasm_bindgen]
impl RaceHandle {
    /// Labels the race's photograph with some weights. `image` is the same photograph at its full size.
    #[wasm_bindgen(js_name = segmentWith)]
    pub fn segment_with(&self, weights: Vec<f64>, image: &Object) -> Js<Ts<Segmented>> {
        let (problem, image) = (self.problem::<StrokesProblem>()?, to_image("image", image)?);
        problem.segment(&weights, &image, |found| collect(&found, image.layout(), false))?
    }
}

/// A small copy of a photograph.
#[derive(Serialize, Tsify)]
pub struct SmallPhotograph {
    width: usize,
    height: usize,
    channels: usize,
    /// The samples, in the number type of the original.
    #[serde(with = "preserve")]
    #[tsify(type = "ArrayLike<number>")]
    data: Float32Array,
}

/// Shrinks a photograph to at most `longest` pixels a side.
#[wasm_bindgen(js_name = shrinkPhotograph)]
pub fn shrink_photograph(image: &Object, longest: f64) -> Js<Ts<SmallPhotograph>> {
    let (bands, image) = (to_image("image", image)?, JsRaster::new("image", image)?);
    let (layout, samples) = shrink(&InColour::new(&bands), image.layout().step_to_fit(longest));
    let Layout { width, height, channels } = layout;
    typed(&SmallPhotograph { width, height, channels, data: image.array_like(&samples)? })
}
