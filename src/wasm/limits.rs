//! The engine's numbers that JavaScript needs too. The build writes them as the module `#limits`.

use super::convert::object;
use crate::{coursework, crf, graphs, labelling, race, table};
use wasm_bindgen::prelude::*;

/// Each number, by its name in JavaScript.
#[wasm_bindgen(unchecked_return_type = "Record<string, number>")]
pub fn limits() -> JsValue {
    let all = [
        ("MOST_RACERS", race::MOST_RACERS),
        ("MOST_TABLE_BYTES", table::MOST_BYTES),
        ("MOST_DATA_PIXELS", crf::MOST_DATA_PIXELS as usize),
        ("MOST_GRAPH_BYTES", graphs::MOST_FILE_BYTES),
        ("MOST_ZIP_BYTES", coursework::MOST_UNPACKED_BYTES),
        ("MOST_LABELS", crf::MOST_LABELS),
        ("MOST_PAINTED_LABELS", labelling::MOST_LABELS),
        ("UNLABELLED", crf::UNLABELLED.into()),
    ];
    object(all.map(|(name, number)| (name, number.into())))
}
