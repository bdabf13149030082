//! Works out what separates a table's cells.

use super::numbers::is_number;
use super::records::{Records, stated_separator};
use super::{Doubt, Options};
use crate::settings::Value;

/// The separator is judged from this many rows, within this many bytes at the top.
const ROWS: usize = 100;
const BYTES: usize = 1 << 20;
/// Of two that fit equally well, the earlier is the likelier, since the later is more common inside cells.
const SEPARATORS: [(char, &str); 5] =
    [('\t', "tabs"), (';', "semicolons"), ('|', "bars"), (',', "commas"), (' ', "spaces")];

/// How well one separator fits.
struct Split {
    separator: char,
    name: &'static str,
    records: Records,
    /// The rows that have the commonest count of cells over 1, and a header that has one less.
    regular: Vec<usize>,
    /// The share of their cells that are numbers.
    numeric: f64,
}

impl Split {
    /// It is `None` unless the separator splits most rows.
    fn of(top: &str, (separator, name): (char, &'static str), options: &Options) -> Option<Self> {
        let (records, _) = Records::read_some(top, separator, ROWS).ok()?;
        let is_counted =
            |&row: &usize| !options.skips(records.line(row)) && !records.field(row, 0).starts_with("# ");
        let rows: Vec<usize> = (0..records.count()).filter(is_counted).collect();
        let split = rows.iter().copied().filter(|&row| records.width(row) > 1);
        let with_width = |width: usize| split.clone().filter(|&row| records.width(row) == width).count();
        let width =
            split.clone().map(|row| records.width(row)).max_by_key(|&width| (with_width(width), width))?;
        // Titles may outnumber the rows of a short table, so what counts is the part from its first regular row on.
        let first = split.clone().find(|&row| records.width(row) == width)?;
        let is_in_table = |row: &usize| *row >= first;
        let (in_table, split_in_table) =
            (rows.iter().copied().filter(is_in_table).count(), split.clone().filter(is_in_table).count());
        if 2 * split_in_table <= in_table || (split_in_table == 1 && rows.len() > 2) {
            return None;
        }
        // R gives its row names no header.
        let is_header = |row: usize| {
            row + 1 == first && records.width(row) + 1 == width && records.begins_with_quote(row)
        };
        let regular: Vec<usize> =
            split.filter(|&row| records.width(row) == width || is_header(row)).collect();
        let cells = regular.iter().flat_map(|&row| records.filled(row));
        let numeric = cells.clone().filter(|cell| is_number(cell)).count() as f64 / cells.count() as f64;
        Some(Self { separator, name, records, regular, numeric })
    }

    /// Whether the separator stands inside quoted text in every row of data, and so leaves half a quotation in a cell.
    fn cuts_quotes(&self) -> bool {
        self.regular
            .iter()
            .all(|&row| self.records.row(row).any(|cell| cell.contains(" \"") || cell.contains("\" ")))
    }

    /// Whether `mark` stands only inside numbers, in all rows but a header or a title.
    fn has_only_in_numbers(&self, mark: char) -> bool {
        let is_data = |row: &&usize| self.records.row(**row).any(is_number);
        let mut cells = self.regular.iter().filter(is_data).flat_map(|&row| self.records.row(row));
        self.numeric > 0.0
            && cells.all(|cell| !cell.contains(mark) || (is_number(cell) && !cell.ends_with(mark)))
    }
}

/// The separator that gives the most rows the same count of cells, and of those the one that gives the most numbers.
pub fn detect(text: &str, options: &Options, doubts: &mut Vec<Doubt>) -> char {
    if let Some((stated, _)) = stated_separator(text) {
        return stated;
    }
    let end = text.as_bytes().get(..BYTES).and_then(|top| top.iter().rposition(|&byte| byte == b'\n'));
    let top = &text[..end.unwrap_or(text.len())];
    // One column of numbers may have commas or spaces inside them. Any separator that it lacks will do for it.
    if is_one_column(top) {
        return '\t';
    }
    let mut splits: Vec<Split> =
        SEPARATORS.into_iter().filter_map(|entry| Split::of(top, entry, options)).collect();
    // Spaces are in most text. They count only between numbers, and where no other sign could be the separator.
    if let Some(spaces) = splits.pop_if(|last| last.separator == ' ') {
        let has_rows_of =
            |other: &Split| other.regular.last().is_some_and(|row| spaces.regular.contains(row));
        let is_alone = splits.iter().all(|other| {
            other.cuts_quotes()
                || (other.separator == ',' && has_rows_of(other) && spaces.has_only_in_numbers(','))
        });
        if is_alone && (spaces.numeric > 0.0 || spaces.records.begins_with_quote(0)) {
            splits.push(spaces);
        }
    }
    // Commas that all stand inside another separator's numbers are decimal marks, even if a title has as many.
    let hides_commas = |split: &Split, commas: &Split| {
        split.separator != ','
            && split.has_only_in_numbers(',')
            && split.regular.len() + 1 >= commas.regular.len()
            && split.numeric > commas.numeric
    };
    if let Some(commas) = splits.iter().position(|split| split.separator == ',')
        && splits.iter().any(|split| hides_commas(split, &splits[commas]))
    {
        splits.remove(commas);
    }
    splits.sort_by(|a, b| b.regular.len().cmp(&a.regular.len()).then(b.numeric.total_cmp(&a.numeric)));
    if let [best, next, ..] = &splits[..]
        && (best.regular.len(), best.numeric) == (next.regular.len(), next.numeric)
        && best.separator != '\t'
    {
        let answer =
            |split: &Split| (format!("{} separate them", split.name), Value::Text(split.separator.into()));
        let question = format!("the cells could be separated by {} or by {}", best.name, next.name);
        doubts.push(Doubt::new(question, "separator", [answer(best), answer(next)]));
    }
    // With nothing to go by, a comma lets an open quotation mark or an overlong row be reported.
    let is_unread = Records::read_some(top, ',', ROWS).map_or(true, |(_, open_quote)| open_quote.is_some());
    let lone = SEPARATORS.into_iter().map(|entry| entry.0).find(|&sign| is_unread && top.contains(sign));
    splits.first().map_or(lone.unwrap_or('\t'), |best| best.separator)
}

/// Whether the text is a name with no separator in it, over numbers that each fill their line.
fn is_one_column(top: &str) -> bool {
    let mut lines = top.lines().map(str::trim).filter(|line| !line.is_empty()).take(ROWS);
    let has_name =
        lines.next().is_some_and(|name| !name.contains([',', ';', '\t', '|', ' ']) && !is_number(name));
    has_name && lines.all(|line| is_number(line) && !line.contains('\t'))
}
