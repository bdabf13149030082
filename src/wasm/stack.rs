//! Aligning a stack, one frame at a time.

use super::align::to_result;
use super::convert::{Js, to_value};
use super::raster::JsRaster;
use crate::align::{Alignment, AlignmentReport};
use crate::imaging::Raster;
use crate::registration::Model;
use crate::settings::{Choice, Form};
use crate::stack::{MOST_FRAMES, StackAligner};
use tsify::Ts;
use wasm_bindgen::prelude::*;

/// One frame's result.
#[wasm_bindgen]
pub struct FrameOutcome {
    /// The index of the frame.
    pub index: usize,
    found: Alignment,
    size: [usize; 2],
}

#[wasm_bindgen]
impl FrameOutcome {
    /// Gives the result as `register` would, and frees this.
    pub fn take(self) -> Js<Ts<AlignmentReport>> {
        to_result(&self.found, self.size)
    }
}

/// Aligns the frames that it asks for.
#[wasm_bindgen]
pub struct StackHandle {
    aligner: StackAligner,
    /// The width and height of the reference.
    size: Option<[usize; 2]>,
}

#[wasm_bindgen]
impl StackHandle {
    /// Takes the `model` and the `reference` of `registerStack`.
    #[wasm_bindgen(constructor)]
    pub fn new(count: usize, options: &JsValue) -> Js<Self> {
        let given = to_value(options)?;
        let mut form = Form::new("options", &given)?;
        let keys: Vec<_> =
            [("auto", "")].into_iter().chain(Model::ALL.iter().map(|&(_, key, _)| (key, ""))).collect();
        let chosen = form.field("model", "", "").one_of(keys, Some("auto"))?;
        let model = chosen.checked_sub(1).map(|index| Model::ALL[index].0);
        let reference = form.field("reference", "", "").whole(0..=count.clamp(1, MOST_FRAMES) - 1, 0)?;
        form.raw("onProgress", "");
        form.finish()?;
        Ok(Self { aligner: StackAligner::new(count, reference, model)?, size: None })
    }

    /// The index of the frame to push next, until all have been.
    pub fn wanted(&self) -> Option<usize> {
        self.aligner.wanted()
    }

    /// Takes the wanted frame, or null if it could not be read. Gives the results that have become final.
    pub fn push(&mut self, frame: &JsValue) -> Js<Vec<FrameOutcome>> {
        let name = format!("frames[{}]", self.wanted().unwrap_or(0));
        let frame = (!frame.is_null()).then(|| JsRaster::new(&name, frame)).transpose()?;
        self.size = self.size.or(frame.as_ref().map(|frame| [frame.layout().width, frame.layout().height]));
        // Until there is a frame to give the size, there is none to warp either.
        let size = self.size.unwrap_or([1, 1]);
        let outcomes = self.aligner.push(frame.as_ref().map(|frame| frame as &dyn Raster));
        Ok(outcomes.into_iter().map(|(index, found)| FrameOutcome { index, found, size }).collect())
    }
}
