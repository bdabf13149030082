//! The bindings. This is the only module that knows JavaScript; `www/api` wraps it for users.

mod align;
mod command;
mod compare;
mod convert;
mod coursework;
mod crf;
mod crf_images;
mod custom;
mod files;
mod function;
mod graph;
mod host;
mod labelling;
mod labelling_page;
mod limits;
mod memory;
mod own_method;
mod pictures;
mod race;
mod raster;
mod segment;
mod stack;
mod study;
mod table;
mod warp;

pub use race::RaceHandle;

use crate::lab::Edit;
use crate::race::Catalogue;
use convert::{Js, to_js, to_outline, typed};
use js_sys::{Object, Reflect};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// The built-in catalogue, with the problem and the rule that call back into JavaScript.
fn catalogue() -> Catalogue {
    let mut catalogue = crate::catalogue();
    catalogue.problems.push(function::KIND);
    catalogue.rules.extend([custom::KIND, crate::optim::recorded::KIND]);
    catalogue.own_code = Some(own_method::read);
    catalogue
}

/// A panic is a bug, and would otherwise show only as "unreachable".
#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
}

/// What a config may name.
#[derive(Serialize, Tsify)]
pub struct Kinds {
    /// The key of each problem.
    problems: Vec<&'static str>,
    /// The key of each rule.
    rules: Vec<&'static str>,
}

/// The keys of all problems and rules.
#[wasm_bindgen]
pub fn kinds() -> Js<Ts<Kinds>> {
    let Catalogue { problems, rules, .. } = catalogue();
    let mut rules: Vec<_> =
        rules.iter().map(|kind| kind.key).chain(crate::inference::method_keys()).collect();
    rules.sort_unstable();
    rules.dedup();
    typed(&Kinds { problems: problems.iter().map(|kind| kind.key).collect(), rules })
}

/// `problem` with the settings of `set` put in, and those that depend on them dropped or resized.
/// A setting that is `undefined` goes back to its default. Nothing is checked, and own data is not copied.
#[wasm_bindgen(js_name = editProblem, unchecked_return_type = "Problem")]
pub fn edit_problem(
    #[wasm_bindgen(unchecked_param_type = "Problem")] problem: &Object,
    set: &Object,
) -> Js<Object> {
    let edited = Object::assign(&Object::assign(&Object::new(), problem), set);
    for Edit { key, value } in crate::edit_problem(&to_outline(problem)?, &to_outline(set)?) {
        Reflect::set(&edited, &key.into(), &value.map_or(Ok(JsValue::UNDEFINED), |value| to_js(&value))?)?;
    }
    for key in Object::keys(&edited) {
        if Reflect::get(&edited, &key)?.is_undefined() {
            Reflect::delete_property(&edited, &key)?;
        }
    }
    Ok(edited)
}
