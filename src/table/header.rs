//! Finds the header, the notes above it and the units under it.

mod numeric;
mod top;

use super::numbers::is_number;
use super::records::Records;
use super::{Doubt, Options, SkipReason, SkippedRow};
use crate::{Error, Result};
use std::collections::HashSet;
use std::ops::Range;
use top::Top;

/// Where a table's data begin.
pub struct Heading {
    /// The record that names the columns.
    pub header: Option<usize>,
    /// The records under it.
    pub rows: Vec<usize>,
    pub skipped: Vec<SkippedRow>,
}

impl Heading {
    pub fn find(records: &Records, options: &Options, doubts: &mut Vec<Doubt>) -> Result<Self> {
        let asked: HashSet<usize> = options.skip.iter().flatten().copied().collect();
        let (asked, mut rows): (Vec<usize>, Vec<usize>) =
            (0..records.count()).partition(|&record| asked.contains(&records.line(record)));
        let mut skipped: Vec<_> =
            asked.into_iter().map(|record| records.skipped(record, SkipReason::Asked)).collect();
        if rows.is_empty() {
            return Err(Error::refused("all of its rows are skipped"));
        }
        let (top, skips_by_itself) = (Top::of(records, &rows), options.skip.is_none());
        let Range { start: first, end } =
            if skips_by_itself { top.first_row(options.header != Some(false), doubts) } else { 0..1 };
        let has_header = options.header.unwrap_or_else(|| top.is_header(first, doubts));
        let under_header = (end..top.count())
            .take_while(|&row| has_header && skips_by_itself && (top.is_units(row) || top.is_rule(row)));
        let start = if has_header { end + under_header.count() } else { first };
        for row in (0..start).filter(|&row| row != first) {
            let reason = if row > first && top.is_units(row) { SkipReason::Units } else { SkipReason::Note };
            skipped.push(records.skipped(rows[row], reason));
        }
        let header = has_header.then(|| rows[first]);
        rows.drain(..start);
        Ok(Self { header, rows, skipped })
    }
}

/// The name of each field, which is empty where there is none. Fails if a row has more cells than there are columns.
pub fn names(records: &Records, header: Option<usize>, rows: &[usize]) -> Result<Vec<String>> {
    let first_width = rows.first().map_or(0, |&row| records.width(row));
    let mut names: Vec<String> = match header {
        Some(header) => records.row(header).map(String::from).collect(),
        None => vec![String::new(); first_width],
    };
    // NumPy writes its header as a comment.
    if records.separator == ' ' && names.len() == first_width + 1 && names[0] == "#" {
        names.remove(0);
    }
    if header.is_some() && has_row_names(records, rows, names.len()) {
        names.insert(0, String::new());
    }
    let width = names.len();
    // Between spaces, nothing shows which cell of a short row is the missing one.
    let is_short = |row: usize| records.separator == ' ' && records.width(row) < width;
    let is_long = |row: usize| (width..records.width(row)).any(|field| !records.field(row, field).is_empty());
    match rows.iter().find(|&&row| is_long(row) || is_short(row)) {
        Some(&row) => Err(Error::refused(format!(
            "row {} has {} cells, but the table has {width} columns. A cell that holds the separator must stand in \
            quotation marks. Otherwise name the separator, or skip that row",
            records.line(row),
            records.width(row),
        ))),
        None => Ok(names),
    }
}

/// Whether every row begins with a name of its own that the header has no cell for, as R writes a table.
fn has_row_names(records: &Records, rows: &[usize], named: usize) -> bool {
    // An extra cell between commas is more likely half of a number, unless the names are quoted. Between spaces it may
    // be half of a name, unless it or the next is a number.
    let is_name = |&row: &usize| match records.separator {
        _ if records.begins_with_quote(row) => true,
        ',' => false,
        ' ' => is_number(records.field(row, 0)) || is_number(records.field(row, 1)),
        _ => true,
    };
    let mut seen = HashSet::new();
    let has_one_more = |&row: &usize| records.width(row) == named + 1 && seen.insert(records.field(row, 0));
    rows.iter().any(|&row| !records.field(row, named).is_empty())
        && rows.iter().all(has_one_more)
        && rows.iter().all(is_name)
}
