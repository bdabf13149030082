//! Reads a table as people save it: from a spreadsheet, from R, pandas or NumPy, or from an instrument.
//!
//! Whatever the [`Options`] leave open is worked out from the table, and given back as [`Understood`], with every row
//! that was skipped. Where the table could be read in two ways, [`read`] refuses it and names the option that decides.
//!
//! ```
//! use descent_lab::table::{self, Cell, Options};
//!
//! let table = table::read("Flats\narea;rent\n10,5;31\n20;NA".as_bytes(), &Options::default())?;
//! assert_eq!(table.columns(), ["area", "rent"]);
//! assert_eq!([table.cell(0, 0), table.cell(1, 1)], [Cell::Number(10.5), Cell::Missing]);
//! assert_eq!(table.understood().skipped[0].text, "Flats");
//! # Ok::<(), descent_lab::Error>(())
//! ```

mod asides;
mod header;
mod missing;
mod numbers;
mod options;
mod points;
mod records;
mod separator;
mod understood;

pub(crate) use numbers::narrow;
pub use options::Options;
pub use points::read_points;
pub use understood::{Doubt, DoubtAnswer, MissingCells, SkipReason, SkippedRow, Understood};

use crate::settings::Value;
use crate::{Error, Result};
use header::Heading;
use records::Records;

/// The most bytes in a table's file.
pub const MOST_BYTES: usize = 400_000_000;
/// The most rows in a table.
pub const MOST_ROWS: usize = 200_000;
/// The most columns besides a fit's target.
pub const MOST_FEATURES: usize = 1000;
/// The most cells besides those of a fit's target.
pub const MOST_CELLS: usize = 20_000_000;

/// What a cell stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// A number.
    Number(f64),
    /// Text, without the spaces around it.
    Text(&'a str),
    /// It is empty, or has a mark such as `NA`.
    Missing,
}

impl From<Cell<'_>> for Value {
    fn from(cell: Cell) -> Self {
        match cell {
            Cell::Number(number) => number.into(),
            Cell::Text(text) => text.into(),
            Cell::Missing => Self::Null,
        }
    }
}

/// A table that has been read.
pub struct Table {
    records: Records,
    /// The record of each row, and the field of each column.
    rows: Vec<usize>,
    fields: Vec<usize>,
    columns: Vec<String>,
    /// Whether the header names each column.
    is_named: Vec<bool>,
    /// A number for each field of each record, or NaN.
    numbers: Vec<f64>,
    /// For each column, the texts that stand for a missing cell there.
    missing: Vec<Vec<String>>,
    understood: Understood,
    doubts: Vec<Doubt>,
}

/// Reads a table. Fails if it is damaged or past a limit, or if it could be read in two ways.
pub fn read(bytes: &[u8], options: &Options) -> Result<Table> {
    let table = read_with_doubts(bytes, options)?;
    match table.doubts.first() {
        Some(doubt) => Err(Error::refused(doubt)),
        None => Ok(table),
    }
}

/// The text of a table's file, in whichever encoding [`read`] takes. Fails if it is no text, or is past the limit.
pub fn text(bytes: &[u8]) -> Result<String> {
    Ok(records::decode(bytes, None)?.0.into_owned())
}

/// As [`read`], but where there are two readings it takes the likelier, and lists that among [`Table::doubts`].
/// It is for a program that can ask its user.
pub fn read_with_doubts(bytes: &[u8], options: &Options) -> Result<Table> {
    let (text, encoding) = records::decode(bytes, options.encoding.as_deref())?;
    let mut doubts = Vec::new();
    let separator = options.separator.unwrap_or_else(|| separator::detect(&text, options, &mut doubts));
    let records = Records::read(&text, separator)?;
    drop(text);

    let Heading { header, mut rows, mut skipped } = Heading::find(&records, options, &mut doubts)?;
    let decimal = options.decimal.unwrap_or_else(|| numbers::decimal_mark(&records, &rows, &mut doubts));
    let numbers: Vec<f64> =
        records.fields().map(|text| numbers::parse(text, decimal).unwrap_or(f64::NAN)).collect();
    if options.skip.is_none() {
        skipped.extend(asides::remove(&records, &numbers, header, &mut rows, &mut doubts));
    }
    skipped.sort_by_key(|skipped| skipped.row);
    // An answer about one row leaves the other skipped rows as they are.
    doubts.iter_mut().for_each(|doubt| doubt.complete_skips(&skipped));

    let names = header::names(&records, header, &rows)?;
    let is_used = |&field: &usize| {
        !names[field].is_empty() || rows.iter().any(|&row| !records.field(row, field).is_empty())
    };
    let fields: Vec<usize> = (0..names.len()).filter(is_used).collect();
    records::check_size(rows.len(), fields.len())?;
    let (missing, found) =
        missing::find(&records, &numbers, &rows, &fields, &names, options.missing.as_deref());
    let name = |(column, &field): (usize, &usize)| match names[field].as_str() {
        "" => format!("Column {}", column + 1),
        name => name.to_owned(),
    };
    let understood = Understood {
        encoding: encoding.into(),
        separator,
        header: header.is_some(),
        decimal,
        missing: found,
        skipped,
    };
    let columns = fields.iter().enumerate().map(name).collect();
    let is_named = fields.iter().map(|&field| !names[field].is_empty()).collect();
    Ok(Table { records, rows, fields, columns, is_named, numbers, missing, understood, doubts })
}

impl Table {
    /// The name of each column. One that has none is `Column 1`, `Column 2` and so on.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Whether the table's own header names a column.
    pub fn is_named(&self, column: usize) -> bool {
        self.is_named[column]
    }

    /// How many rows of data it has.
    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// The number of a row's line in the file, from 1.
    pub fn line(&self, row: usize) -> usize {
        self.records.line(self.rows[row])
    }

    /// What a cell stands for. Panics if there is no such row or column.
    pub fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        let number = self.records.number(&self.numbers, self.rows[row], self.fields[column]);
        let (text, missing) = (|| self.written(row, column), &self.missing[column]);
        match number {
            _ if missing.iter().any(|mark| mark == text()) => Cell::Missing,
            Some(number) => Cell::Number(number),
            None if text().is_empty() => Cell::Missing,
            None => Cell::Text(text()),
        }
    }

    /// A cell as it was written, such as `007` or `12%`.
    pub fn written(&self, row: usize, column: usize) -> &str {
        self.records.field(self.rows[row], self.fields[column])
    }

    /// How the table was read.
    pub fn understood(&self) -> &Understood {
        &self.understood
    }

    /// What could have been read in another way. It is empty for a table from [`read`].
    pub fn doubts(&self) -> &[Doubt] {
        &self.doubts
    }
}
