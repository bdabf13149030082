//! Training a CRF on a few labelled pixels, and labelling images with it.

use super::convert::{Js, to_value, typed};
use super::raster::to_image;
use super::segment::Segmented;
use crate::imaging::{Layout, Raster};
use crate::labelling::{MOST_LABELS, Segmenter, Training, TrainingProgress};
use crate::random::fresh_seed;
use crate::settings::Form;
use crate::{Error, Result};
use descent_lab_files::Image;
use js_sys::{Float32Array, Object, Uint8Array};
use tsify::Ts;
use wasm_bindgen::prelude::*;

/// A model in training.
#[wasm_bindgen]
pub struct TrainingHandle(pub(super) Training<Box<dyn Raster>>);

#[wasm_bindgen]
impl TrainingHandle {
    /// The only option is `seed`.
    #[wasm_bindgen(constructor)]
    pub fn new(images: Vec<JsValue>, labels: Vec<JsValue>, options: &Object) -> Js<Self> {
        let options = to_value(options)?;
        let mut form = Form::new("options", &options)?;
        let seed = form.field("seed", "", "").whole(0..=u32::MAX as usize, fresh_seed()? as usize)?;
        form.finish()?;
        let read = |name: &str, list: &[JsValue]| -> Result<Vec<Image>> {
            list.iter()
                .enumerate()
                .map(|(index, image)| to_image(&format!("{name}[{index}]"), image))
                .collect()
        };
        let (images, labels) = (read("images", &images)?, read("labels", &labels)?);
        let images = images.into_iter().map(|image| Box::new(image) as _).collect();
        Ok(Self(Training::new(images, &Vec::from_iter(labels.iter().map(|mask| mask as _)), seed as u64)?))
    }

    /// Takes some steps, or gives nothing if none are left.
    pub fn advance(&mut self) -> Js<Option<Ts<TrainingProgress>>> {
        self.0.advance()?.as_ref().map(typed).transpose()
    }

    /// Whether [`Self::model`] has just become a good draft.
    #[wasm_bindgen(js_name = hasDraft)]
    pub fn has_draft(&self) -> bool {
        self.0.has_draft()
    }

    /// The model as it stands.
    pub fn model(&self) -> SegmenterHandle {
        SegmenterHandle(self.0.model())
    }
}

/// A trained model.
#[wasm_bindgen]
pub struct SegmenterHandle(pub(super) Segmenter);

#[wasm_bindgen]
impl SegmenterHandle {
    /// Reads what `save` gave.
    #[wasm_bindgen(constructor)]
    pub fn load(saved: &Uint8Array) -> Js<Self> {
        // One byte over the limit is enough to have a large file refused.
        Ok(Self(Segmenter::load(&saved.subarray(0, Segmenter::MOST_BYTES as u32 + 1).to_vec())?))
    }

    /// The bytes of its file.
    pub fn save(&self) -> Vec<u8> {
        self.0.save()
    }

    /// How many bands its images have.
    pub fn bands(&self) -> usize {
        self.0.bands.count()
    }

    /// The name of each label from 0 to the highest.
    pub fn names(&self) -> Vec<String> {
        (0..self.0.label_count() as u8).map(|label| self.0.name_of(label)).collect()
    }

    /// Names the labels from 0 on.
    pub fn rename(&mut self, names: Vec<String>) -> Js<()> {
        if names.len() > MOST_LABELS {
            return Err(
                Error::invalid("the count of names", names.len(), format!("at most {MOST_LABELS}")).into()
            );
        }
        self.0.names = names;
        Ok(())
    }

    /// Labels an image, with `{ marginals }`. The results are filled in JavaScript's memory.
    pub fn predict(&self, image: &JsValue, options: &Object) -> Js<Ts<Segmented>> {
        let (image, options) = (to_image("image", image)?, to_value(options)?);
        let mut form = Form::new("options", &options)?;
        let with_marginals = form.field("marginals", "", "").flag(true)?;
        form.finish()?;
        let (Layout { width, height, .. }, label_count) = (image.layout, self.0.label_count());
        let count = if with_marginals { self.0.marginal_count(&image)? } else { 0 };
        let (labels, marginals) = (
            Uint8Array::new_with_length((width * height) as u32),
            Float32Array::new_with_length(count as u32),
        );
        self.0.predict_runs(&image, &mut |run| {
            let (start, end) = (run.start as u32, (run.start + run.labels.len()) as u32);
            labels.subarray(start, end).copy_from(run.labels);
            if with_marginals {
                marginals
                    .subarray(start * label_count as u32, end * label_count as u32)
                    .copy_from(run.marginals);
            }
        })?;
        typed(&Segmented { width, height, label_count, labels, marginals })
    }
}
