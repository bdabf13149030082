//! A CRF with its data, for JavaScript.

use super::convert::{Js, object, to_js, to_value};
use crate::crf::Query;
use js_sys::{Float64Array, Uint8Array};
use wasm_bindgen::prelude::*;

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
    pub fn weight_names(&self) -> Js {
        Ok(to_js(&self.0.0.weight_names())?)
    }

    #[wasm_bindgen(js_name = labelCount)]
    pub fn label_count(&self) -> usize {
        self.0.0.label_count()
    }

    pub fn evaluate(&self, weights: &JsValue, options: &JsValue) -> Js {
        let found = self.0.evaluate(&to_value(weights)?, &to_value(options)?)?;
        Ok(object([
            ("value", found.value.map_or(JsValue::NULL, JsValue::from)),
            ("gradient", to_js(&found.gradient)?),
            ("converged", (found.unconverged == 0).into()),
        ]))
    }

    pub fn infer(&self, weights: &JsValue, image: &JsValue, options: &JsValue) -> Js {
        let found = self.0.infer(&to_value(weights)?, &to_value(image)?, &to_value(options)?)?;
        Ok(object([
            ("logZ", found.log_z.into()),
            ("marginals", Float64Array::from(found.values.as_slice()).into()),
            ("converged", found.converged.into()),
        ]))
    }

    pub fn decode(&self, weights: &JsValue, image: &JsValue, options: &JsValue) -> Js {
        let found = self.0.decode(&to_value(weights)?, &to_value(image)?, &to_value(options)?)?;
        Ok(object([
            ("labels", Uint8Array::from(found.labels.as_slice()).into()),
            ("score", found.score.into()),
        ]))
    }
}
