//! Writes a table as CSV.

use crate::{Error, Result};

/// A spreadsheet runs text that starts like a formula. An apostrophe in front keeps it text.
pub fn text_cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    if is_formula { format!("'{text}") } else { text.into() }
}

/// It is empty for a number that is missing or not finite.
pub fn number_cell(number: Option<f64>) -> String {
    number.filter(|number| number.is_finite()).map(|number| (number + 0.0).to_string()).unwrap_or_default()
}

/// The text of the file, with cells quoted where they need it.
pub fn to_csv(rows: impl IntoIterator<Item = Vec<String>>) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.into_iter().try_for_each(|row| writer.write_record(row)).map_err(Error::refused)?;
    String::from_utf8(writer.into_inner().map_err(Error::refused)?).map_err(Error::refused)
}
