//! A table, for JavaScript.

use super::convert::{Js, from_js, to_js, to_value, typed};
use crate::fit::{ColumnContent, FitColumns};
use crate::settings::Value;
use crate::table::{self, Cell, Doubt, Options, Table, Understood};
use serde::Serialize;
use std::collections::HashMap;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// A table without its cells.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct TableInfo {
    columns: Vec<String>,
    row_count: usize,
    understood: Understood,
    doubts: Vec<Doubt>,
}

/// A fit to some of a table's columns.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct TableFit {
    columns: FitColumns,
    /// How many rows have no missing cell in them.
    complete_rows: usize,
    #[tsify(type = "{ model: string, data: Record<string, unknown> }")]
    problem: Value,
}

/// Some rows' cells, in lists that cross to JavaScript in one piece.
#[wasm_bindgen(getter_with_clone)]
pub struct TableCells {
    /// Each cell's number, row by row, or NaN.
    pub numbers: js_sys::Float64Array,
    /// For each NaN in turn, the index of its text. It is past the last for a missing cell.
    pub indices: js_sys::Uint32Array,
    /// The different texts.
    pub texts: js_sys::Array,
}

/// A [`Table`].
#[wasm_bindgen]
pub struct TableHandle(Table);

#[wasm_bindgen]
impl TableHandle {
    /// Reads a table. It throws on what could be read in two ways, unless the caller `can_ask` its user.
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: &[u8], options: &JsValue, can_ask: bool) -> Js<Self> {
        let read = if can_ask { table::read_with_doubts } else { table::read };
        Ok(Self(read(bytes, &Options::read(&to_value(options)?)?)?))
    }

    /// All but the cells.
    pub fn info(&self) -> Js<Ts<TableInfo>> {
        let table = &self.0;
        typed(&TableInfo {
            columns: table.columns().into(),
            row_count: table.row_count(),
            understood: table.understood().clone(),
            doubts: table.doubts().into(),
        })
    }

    /// The cells of the first `rows` rows.
    pub fn cells(&self, rows: usize) -> TableCells {
        let (table, texts) = (&self.0, js_sys::Array::new());
        let (rows, width) = (rows.min(table.row_count()), table.columns().len());
        let (mut numbers, mut indices, mut known) =
            (Vec::with_capacity(rows * width), Vec::new(), HashMap::new());
        for cell in (0..rows).flat_map(|row| (0..width).map(move |column| table.cell(row, column))) {
            numbers.push(if let Cell::Number(number) = cell { number } else { f64::NAN });
            match cell {
                Cell::Number(_) => {}
                Cell::Text(text) => {
                    indices.push(*known.entry(text).or_insert_with(|| texts.push(&text.into()) - 1))
                }
                Cell::Missing => indices.push(u32::MAX),
            }
        }
        TableCells { numbers: numbers[..].into(), indices: indices[..].into(), texts }
    }

    /// The cells of a row as they were written.
    pub fn written(&self, row: usize) -> Vec<String> {
        let columns = (0..self.0.columns().len()).filter(|_| row < self.0.row_count());
        columns.map(|column| self.0.written(row, column).into()).collect()
    }

    /// What each column holds.
    #[wasm_bindgen(unchecked_return_type = "ColumnContent[]")]
    pub fn contents(&self) -> Js {
        Ok(to_js(&ColumnContent::of_each(&self.0))?)
    }

    /// A fit to these columns, or else to the usual ones.
    pub fn fit(&self, columns: Option<Ts<FitColumns>>) -> Js<Ts<TableFit>> {
        let columns = columns.map_or_else(|| FitColumns::usual(&self.0), |given| from_js(given.into()))?;
        let problem = columns.settings(&self.0)?.into();
        typed(&TableFit { complete_rows: columns.complete_rows(&self.0), columns, problem })
    }
}
