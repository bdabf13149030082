//! A CRF with its data, for JavaScript.

use super::convert::{Js, to_value, typed};
use crate::crf::Query;
use crate::lab::{Float64Array, Uint8Array};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// A loss, summed over the images.
#[derive(Serialize, Tsify)]
pub struct CrfLoss {
    /// Its value. Contrastive divergence has none.
    value: Option<f64>,
    /// Its gradient in the weights.
    gradient: Vec<f64>,
    /// Whether inference converged on every image.
    converged: bool,
}

/// What inference says of one image.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct CrfMarginals {
    /// The logarithm of the normalizer, or the method's estimate of it.
    log_z: f64,
    /// The probability of each label, as `marginals[pixel * labelCount + label]`.
    marginals: Float64Array,
    /// Whether the method converged.
    converged: bool,
}

/// One labelling of an image.
#[derive(Serialize, Tsify)]
pub struct CrfLabelling {
    /// The label of each pixel.
    labels: Uint8Array,
    /// The score of those labels.
    score: f64,
}

/// A [`Query`]. Each method does what the query's own of that name does, and throws where that fails.
#[wasm_bindgen]
pub struct CrfHandle(Query);

#[allow(missing_docs, reason = "the methods of Query have the docs")]
#[wasm_bindgen]
impl CrfHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(data: &JsValue, options: &JsValue) -> Js<Self> {
        Ok(Self(Query::new(&to_value(data)?, &to_value(options)?)?))
    }

    #[wasm_bindgen(js_name = weightNames)]
    pub fn weight_names(&self) -> Vec<String> {
        self.0.0.weight_names()
    }

    #[wasm_bindgen(js_name = labelCount)]
    pub fn label_count(&self) -> usize {
        self.0.0.label_count()
    }

    pub fn evaluate(&self, weights: &JsValue, options: &JsValue) -> Js<Ts<CrfLoss>> {
        let found = self.0.evaluate(&to_value(weights)?, &to_value(options)?)?;
        typed(&CrfLoss { value: found.value, gradient: found.gradient, converged: found.unconverged == 0 })
    }

    pub fn infer(&self, weights: &JsValue, image: &JsValue, options: &JsValue) -> Js<Ts<CrfMarginals>> {
        let found = self.0.infer(&to_value(weights)?, &to_value(image)?, &to_value(options)?)?;
        typed(&CrfMarginals {
            log_z: found.log_z,
            marginals: Float64Array(found.values),
            converged: found.converged,
        })
    }

    pub fn decode(&self, weights: &JsValue, image: &JsValue, options: &JsValue) -> Js<Ts<CrfLabelling>> {
        let found = self.0.decode(&to_value(weights)?, &to_value(image)?, &to_value(options)?)?;
        typed(&CrfLabelling { labels: Uint8Array(found.labels), score: found.score })
    }
}
