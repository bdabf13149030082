//! The file of `--landmarks`.

use descent_lab_files::{Error, Input, Result};
use descent_lab_imaging::align::Landmark;

const COLUMNS: [&str; 4] = ["xFixed", "yFixed", "xMoving", "yMoving"];

/// Reads a CSV that has the four [`COLUMNS`], in any order and among any others.
pub fn read(input: &Input) -> Result<Vec<Landmark>> {
    let refusal = |cause: String| Error::refused(format!("{}: {cause}", input.name));
    let source = (input.open)().map_err(|error| refusal(error.to_string()))?;
    let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(source);
    let header = reader.headers().map_err(|error| refusal(error.to_string()))?;
    let columns = Vec::from_iter(
        COLUMNS.iter().filter_map(|name| header.iter().position(|own| own.eq_ignore_ascii_case(name))),
    );
    if columns.len() < COLUMNS.len() {
        return Err(refusal(format!(
            "it must have columns named {}, with commas between them.",
            COLUMNS.join(", ")
        )));
    }
    let landmark = |(row, record): (usize, csv::Result<csv::StringRecord>)| {
        let record = record.map_err(|error| refusal(error.to_string()))?;
        let numbers = Vec::from_iter(columns.iter().filter_map(|&column| record[column].parse::<f64>().ok()));
        Landmark::try_from(numbers)
            .map_err(|_| refusal(format!("row {} must have a number in each of the four columns.", row + 1)))
    };
    reader.records().enumerate().map(landmark).collect()
}
