//! From bytes to the fields of each line.

use super::options::is_separator;
use super::{MOST_BYTES, MOST_CELLS, MOST_FEATURES, MOST_ROWS, SkipReason, SkippedRow};
use crate::{Error, Result};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use std::borrow::Cow;
use std::ops::Range;
use unicode_normalization::UnicodeNormalization;

/// A file may have this many rows more than a table, for its header and its notes.
const SPARE_ROWS: usize = 1000;
/// A row is quoted by at most this many characters.
const LONGEST_QUOTE: usize = 80;

/// The text, with plain line ends, and the name of its encoding.
pub fn decode<'a>(bytes: &'a [u8], label: Option<&str>) -> Result<(Cow<'a, str>, &'static str)> {
    if bytes.len() > MOST_BYTES {
        return Err(Error::refused(format!("it is over {} MB, which is the limit", MOST_BYTES / 1_000_000)));
    }
    let encoding = match label {
        Some(label) => Encoding::for_label(label.as_bytes())
            .ok_or_else(|| Error::invalid("options.encoding", label, r#"a name such as "shift_jis""#))?,
        // Excel's plain CSV is in Windows-1252, which is almost never valid UTF-8.
        None if Encoding::utf8_valid_up_to(bytes) < bytes.len() => WINDOWS_1252,
        None => UTF_8,
    };
    let (text, encoding, _) = encoding.decode(bytes);
    if text.contains('\0') {
        return Err(Error::refused("it is not text. From a spreadsheet, save it as CSV"));
    }
    let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text };
    Ok((text, encoding.name()))
}

/// Fails past the limits of a table.
pub fn check_size(rows: usize, columns: usize) -> Result<()> {
    let excess = match rows {
        0 => return Err(Error::refused("it has no rows under its header")),
        _ if rows > MOST_ROWS => format!("{MOST_ROWS} rows"),
        _ if columns > MOST_FEATURES + 1 => format!("{MOST_FEATURES} features and a target"),
        _ if rows * columns.saturating_sub(1) > MOST_CELLS => format!("{MOST_CELLS} cells"),
        _ => return Ok(()),
    };
    Err(Error::refused(format!("it has over {excess}, which is the limit")))
}

/// The separator that Excel's first line `sep=;` names, and the text after that line.
pub fn stated_separator(text: &str) -> Option<(char, &str)> {
    let (first, rest) = text.split_once('\n')?;
    let stated = first.trim_matches('"').strip_prefix("sep=")?.chars().next()?;
    is_separator(stated).then_some((stated, rest))
}

struct Record {
    line: usize,
    /// The indices of its fields among all.
    fields: Range<usize>,
    follows_gap: bool,
    begins_with_quote: bool,
}

/// The lines of a file that are not empty, split into fields. Fields have no spaces around them.
pub struct Records {
    pub separator: char,
    records: Vec<Record>,
    /// All fields end to end, and where each begins. One more entry closes the last.
    text: String,
    starts: Vec<u32>,
}

impl Records {
    /// Fails on a quotation mark that is not closed, and as soon as a limit is passed.
    pub fn read(text: &str, separator: char) -> Result<Self> {
        let (all, open_quote) = Self::read_some(text, separator, usize::MAX)?;
        match open_quote {
            Some(line) => Err(Error::refused(format!("row {line} has a quotation mark that is not closed"))),
            None if all.records.is_empty() => Err(Error::refused("it is empty")),
            None => Ok(all),
        }
    }

    /// At most `most` records, up to the line of any quotation mark that is not closed.
    pub fn read_some(text: &str, separator: char, most: usize) -> Result<(Self, Option<usize>)> {
        if !is_separator(separator) {
            return Err(Error::invalid("options.separator", separator, "a sign of ASCII, a tab or a space"));
        }
        let (text, first_line) = stated_separator(text).map_or((text, 0), |(_, rest)| (rest, 1));
        let text = if separator == ' ' { with_single_spaces(text).into() } else { Cow::from(text) };
        let mut builder = csv::ReaderBuilder::new();
        let mut reader =
            builder.delimiter(separator as u8).has_headers(false).flexible(true).from_reader(text.as_bytes());
        let mut all =
            Self { separator, records: Vec::new(), text: String::with_capacity(text.len()), starts: vec![0] };
        let (mut record, mut follows_gap) = (csv::StringRecord::new(), false);
        while all.records.len() < most {
            let from = reader.position().clone();
            if !reader.read_record(&mut record).map_err(Error::refused)? {
                break;
            }
            let with_gap = &text[from.byte() as usize..reader.position().byte() as usize];
            let written = with_gap.trim_start_matches('\n');
            let line = first_line + from.line() as usize + with_gap.len() - written.len();
            if (reader.position().byte() as usize == text.len() || record.as_slice().contains('\n'))
                && !has_closed_quotes(written, separator)
            {
                return Ok((all, Some(line)));
            }
            follows_gap |= written.len() < with_gap.len();
            let (first, is_empty) = (all.starts.len() - 1, filled_span(&record) == 0);
            if !is_empty {
                // Empty cells past the limit of columns are not kept.
                let width = filled_span(&record).max(record.len().min(MOST_FEATURES + 1));
                check_size(all.records.len().saturating_sub(SPARE_ROWS).max(1), width)?;
                all.push_fields(&record);
                let (fields, begins_with_quote) = (first..all.starts.len() - 1, written.starts_with('"'));
                all.records.push(Record { line, fields, follows_gap, begins_with_quote });
            }
            follows_gap = is_empty;
        }
        Ok((all, None))
    }

    fn push_fields(&mut self, record: &csv::StringRecord) {
        let (text, count) = (record.as_slice(), record.len().min(MOST_FEATURES + 1));
        // Most rows of numbers have no space to trim and no accent to compose, and so are copied whole.
        if count == record.len()
            && text.bytes().fold(true, |is_plain, byte| is_plain & byte.is_ascii_graphic())
        {
            let ends =
                (0..count).filter_map(|field| record.range(field)).map(|range| self.text.len() + range.end);
            self.starts.extend(ends.map(|end| end as u32));
            self.text.push_str(text);
        } else {
            record.iter().take(count).for_each(|field| self.push(field));
        }
    }

    fn push(&mut self, field: &str) {
        let trimmed = trim(field);
        // After a space, a quotation mark is not taken for one by the CSV reader.
        let is_quoted =
            field.starts_with(' ') && trimmed.len() > 1 && trimmed.starts_with('"') && trimmed.ends_with('"');
        let field = if is_quoted { trimmed[1..trimmed.len() - 1].trim() } else { trimmed };
        match field.is_ascii() {
            true => self.text.push_str(field),
            false => self.text.extend(field.nfc()),
        }
        self.starts.push(self.text.len() as u32);
    }

    pub fn count(&self) -> usize {
        self.records.len()
    }

    /// The number of a record's first line, from 1.
    pub fn line(&self, record: usize) -> usize {
        self.records[record].line
    }

    /// Whether an empty line comes before a record.
    pub fn follows_gap(&self, record: usize) -> bool {
        self.records[record].follows_gap
    }

    pub fn begins_with_quote(&self, record: usize) -> bool {
        self.records[record].begins_with_quote
    }

    /// How many fields a record has, with the empty ones.
    pub fn width(&self, record: usize) -> usize {
        self.records[record].fields.len()
    }

    fn at(&self, index: usize) -> &str {
        &self.text[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    /// It is empty past the end of the record.
    pub fn field(&self, record: usize, field: usize) -> &str {
        self.records[record].fields.clone().nth(field).map_or("", |index| self.at(index))
    }

    /// A field's entry in `numbers`, which has one for each of [`Self::fields`], unless that is NaN.
    pub fn number(&self, numbers: &[f64], record: usize, field: usize) -> Option<f64> {
        self.records[record]
            .fields
            .clone()
            .nth(field)
            .map(|index| numbers[index])
            .filter(|number| !number.is_nan())
    }

    /// The fields of all records.
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        (0..self.starts.len() - 1).map(|index| self.at(index))
    }

    pub fn row(&self, record: usize) -> impl Iterator<Item = &str> + Clone {
        self.records[record].fields.clone().map(|index| self.at(index))
    }

    /// The fields of a record that are not empty.
    pub fn filled(&self, record: usize) -> impl Iterator<Item = &str> + Clone {
        self.row(record).filter(|field| !field.is_empty())
    }

    /// The start of a record's text, for a message.
    pub fn quote(&self, record: usize) -> String {
        let between = if self.separator.is_whitespace() { " ".into() } else { self.separator.to_string() };
        let text = Vec::from_iter(self.row(record).take(LONGEST_QUOTE)).join(&between);
        let text = text.trim_end_matches(&between);
        text.char_indices().nth(LONGEST_QUOTE).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
    }

    pub fn skipped(&self, record: usize, reason: SkipReason) -> SkippedRow {
        SkippedRow { row: self.line(record), text: self.quote(record), reason }
    }
}

/// The field without the spaces around it, even those of no width.
fn trim(field: &str) -> &str {
    if [field.bytes().next(), field.bytes().next_back()].iter().flatten().all(u8::is_ascii_graphic) {
        return field;
    }
    field.trim_matches(|c: char| c.is_whitespace() || ['\u{feff}', '\u{200b}'].contains(&c))
}

/// How many fields there are, up to the last that is not empty.
fn filled_span(record: &csv::StringRecord) -> usize {
    record.len() - record.iter().rev().take_while(|field| trim(field).is_empty()).count()
}

/// Whether each quoted field ends with a quotation mark. The CSV reader lets one run on over the following rows.
fn has_closed_quotes(mut record: &str, separator: char) -> bool {
    loop {
        if let Some(mut inside) = record.strip_prefix('"') {
            record = loop {
                let Some((_, after)) = inside.split_once('"') else { return false };
                match after.strip_prefix('"') {
                    Some(rest) => inside = rest,
                    None => break after,
                }
            };
            let after = if separator == ' ' { record } else { record.trim_start_matches(' ') };
            if !(after.is_empty() || after.starts_with([separator, '\n'])) {
                return false;
            }
        }
        match record.split_once(separator) {
            Some((_, rest)) => record = rest,
            None => return true,
        }
    }
}

/// The text with one space for each run of spaces and tabs outside quotation marks, and none at the ends of a line.
fn with_single_spaces(text: &str) -> String {
    let (mut single, mut is_quoted, mut has_space) = (String::with_capacity(text.len()), false, false);
    for character in text.chars() {
        if !is_quoted && [' ', '\t'].contains(&character) {
            has_space = true;
            continue;
        }
        if std::mem::take(&mut has_space)
            && character != '\n'
            && !(single.is_empty() || single.ends_with('\n'))
        {
            single.push(' ');
        }
        // A quotation mark inside a word, as in 5", opens nothing.
        let may_open = single.is_empty() || single.ends_with([' ', '\n', '"']);
        is_quoted ^= character == '"' && (is_quoted || may_open);
        single.push(character);
    }
    single
}
