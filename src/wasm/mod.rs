//! The bindings. This is the only module that knows JavaScript; `www/api` wraps it for users.

mod align;
mod comparison;
mod convert;
mod crf;
mod crf_pictures;
mod custom;
mod function;
mod pictures;
mod race;
mod raster;
mod study;

pub use race::RaceHandle;

use crate::race::Catalogue;
use wasm_bindgen::prelude::*;

/// The built-in catalogue, with the problem and the rule that call back into JavaScript.
fn catalogue() -> Catalogue {
    let mut catalogue = crate::catalogue();
    catalogue.problems.push(function::KIND);
    catalogue.rules.push(custom::KIND);
    catalogue
}

/// A panic is a bug, and would otherwise show only as "unreachable".
#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
}

/// The key, the name and the help of each rule, and the key of each problem.
#[wasm_bindgen(js_name = kinds)]
pub fn kinds() -> Result<JsValue, JsValue> {
    let Catalogue { problems, rules } = catalogue();
    let rules: Vec<_> = rules.iter().map(|kind| (kind.key, kind.label, kind.help)).collect();
    Ok(convert::to_js(&(rules, problems.iter().map(|kind| kind.key).collect::<Vec<_>>()))?)
}
