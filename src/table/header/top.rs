//! The first rows of a file, and what each of them looks like.

use crate::table::Doubt;
use crate::table::asides::{is_comment, is_rule};
use crate::table::missing::is_mark;
use crate::table::numbers::is_number;
use crate::table::records::Records;
use std::ops::Range;

/// The header is judged from this many rows.
const ROWS: usize = 100;
/// Units that may have a prefix of the metric system, and others.
const METRIC_UNITS: &str = "m g s A K V W J N Pa Hz L l M mol Ω Ohm ohm F T bar eV Wh B rad";
const PREFIXES: [&str; 13] = ["", "G", "M", "k", "h", "d", "c", "m", "µ", "μ", "u", "n", "p"];
const OTHER_UNITS: &str = "% ° °c °f c deg degc h hr hours min minutes sec seconds d day days yr year years in ft lb lbs \
    mph rpm px ppm ppb db psi a.u. au count counts $ € £ usd eur gbp kcal bpm mmhg volt volts";
/// What laboratories and programs write in place of a measurement.
const NO_MEASUREMENT: &str =
    "nd n.d. n.d bdl lod loq trace tr pending unknown error err inf -inf Inf -Inf Infinity -Infinity";

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    /// It is empty, or has the mark of a missing cell.
    Blank,
    Number,
    /// It stands for a number, as `<0.1` and `n.d.` do.
    Bound,
    Word,
}

fn look_of(text: &str) -> Look {
    match text {
        _ if is_mark(text) => Look::Blank,
        _ if is_number(text) => Look::Number,
        _ if text.starts_with(['<', '>', '≤', '≥']) && !text.ends_with('>') => Look::Bound,
        _ if is_number(text.trim_start_matches(['~', '≈', ' '])) => Look::Bound,
        _ if NO_MEASUREMENT.split(' ').any(|word| word == text) => Look::Bound,
        _ => Look::Word,
    }
}

/// Whether the text is a unit such as `kg`, `m/s²` or anything in brackets.
fn is_unit(text: &str) -> bool {
    let is_simple = |part: &str| {
        let part = part.trim_end_matches(|c: char| c.is_ascii_digit() || "²³^-⁻¹".contains(c));
        let is_metric = |prefix: &&str| {
            part.strip_prefix(prefix).is_some_and(|unit| METRIC_UNITS.split(' ').any(|known| known == unit))
        };
        part.is_empty()
            || PREFIXES.iter().any(is_metric)
            || OTHER_UNITS.split(' ').any(|unit| unit == part.to_lowercase())
    };
    (text.starts_with(['(', '[']) && text.ends_with([')', ']']))
        || text.split(['/', '·', '*', ' ']).all(is_simple)
}

/// Rows are given by their place among those that the user has not skipped.
pub struct Top<'a> {
    pub records: &'a Records,
    rows: &'a [usize],
    looks: Vec<Vec<Look>>,
    /// How many cells a usual row fills.
    width: usize,
    /// The fields that hold numbers in the later rows.
    pub numeric: Vec<usize>,
}

impl<'a> Top<'a> {
    pub fn of(records: &'a Records, rows: &'a [usize]) -> Self {
        let rows = &rows[..rows.len().min(ROWS)];
        let looks: Vec<Vec<Look>> = rows.iter().map(|&row| records.row(row).map(look_of).collect()).collect();
        let mut top = Self { records, rows, looks, width: 1, numeric: Vec::new() };
        let is_plain = |row: &usize| !is_comment(records, rows[*row]) && !top.is_rule(*row);
        let mut body: Vec<usize> = (0..rows.len()).filter(is_plain).collect();
        if body.iter().any(|&row| top.filled(row) > 1) {
            body.retain(|&row| top.filled(row) > 1);
        }
        let mut widths: Vec<usize> = body.iter().map(|&row| top.filled(row)).collect();
        widths.sort_unstable();
        top.width = widths.get(widths.len() / 2).copied().unwrap_or(1);
        let count = |field: usize, look: Look| {
            body[body.len() / 2..].iter().filter(|&&row| top.look(row, field) == look).count()
        };
        let fields = top.looks.iter().map(Vec::len).max().unwrap_or(0);
        top.numeric = (0..fields)
            .filter(|&field| count(field, Look::Number) >= count(field, Look::Word).max(1))
            .collect();
        top
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    pub fn look(&self, row: usize, field: usize) -> Look {
        self.looks[row].get(field).copied().unwrap_or(Look::Blank)
    }

    pub fn text(&self, row: usize, field: usize) -> &'a str {
        self.records.field(self.rows[row], field)
    }

    pub fn fields(&self, row: usize) -> usize {
        self.looks[row].len()
    }

    fn filled(&self, row: usize) -> usize {
        self.records.filled(self.rows[row]).count()
    }

    fn line(&self, row: usize) -> usize {
        self.records.line(self.rows[row])
    }

    /// "Row 3 (“a,b”)", for a message.
    pub fn named(&self, row: usize) -> String {
        format!("row {} (“{}”)", self.line(row), self.records.quote(self.rows[row]))
    }

    /// How many of a row's cells in columns of numbers have this look.
    pub fn in_numeric(&self, row: usize, look: Look) -> usize {
        self.numeric.iter().filter(|&&field| self.look(row, field) == look).count()
    }

    pub fn is_rule(&self, row: usize) -> bool {
        is_rule(self.records, self.rows[row])
    }

    fn has_numbers(&self, row: usize) -> bool {
        self.looks[row].iter().any(|look| matches!(look, Look::Number | Look::Bound))
    }

    fn begins_with_word(&self, row: usize) -> bool {
        self.looks[row].iter().find(|&&look| look != Look::Blank) == Some(&Look::Word)
    }

    /// Whether a row has a unit in each column of numbers that it fills, and little else.
    pub fn is_units(&self, row: usize) -> bool {
        let is_allowed = |field: usize| {
            let text = self.text(row, field);
            let is_label = field == 0 && text.to_lowercase().starts_with("unit");
            // Dates and times have a pattern for their unit.
            let is_pattern = ["yy", "hh"].iter().any(|part| text.to_lowercase().contains(part));
            let is_own_unit =
                is_unit(text) && (self.numeric.contains(&field) || text.starts_with(['(', '[']));
            is_mark(text) || is_label || is_pattern || is_own_unit
        };
        // A dash stands for no unit.
        let is_dashes = self.filled(row) > 1 && self.records.filled(self.rows[row]).all(|text| text == "-");
        (is_dashes || self.in_numeric(row, Look::Word) > 0)
            && !self.has_numbers(row)
            && (0..self.fields(row)).all(is_allowed)
    }

    /// Whether a row is a title, a comment or a ruled line, whatever follows it.
    fn is_note(&self, row: usize) -> bool {
        let is_sparse =
            2 * self.filled(row) <= self.width && self.begins_with_word(row) && !self.has_numbers(row);
        is_sparse
            || self.is_rule(row)
            || (is_comment(self.records, self.rows[row]) && !self.is_commented_header(row))
    }

    /// Whether a row that begins with `#` names the columns, as `# of rooms,price` and NumPy's `# x y` do.
    fn is_commented_header(&self, row: usize) -> bool {
        let next = row + 1;
        let marks = usize::from(self.records.separator == ' ' && self.text(row, 0) == "#");
        next < self.count()
            && self.fields(row) - marks == self.fields(next)
            && !is_comment(self.records, self.rows[next])
            && (!self.is_words(next) || self.is_units(next))
    }

    /// Whether a row is nearly full, and has words where the later rows have numbers.
    fn is_words(&self, row: usize) -> bool {
        let is_nearly_full = self.filled(row) + 1 >= self.width;
        let has_words = self.in_numeric(row, Look::Word) > 0;
        is_nearly_full
            && has_words
            && self.in_numeric(row, Look::Number) + self.in_numeric(row, Look::Bound) == 0
    }

    /// Whether a row of words right under the header is data that lacks its numbers.
    fn is_data_in_words(&self, row: usize) -> bool {
        let recurs = |field: usize| {
            (row + 1..self.count()).any(|later| self.text(later, field) == self.text(row, field))
        };
        let words = (0..self.fields(row)).filter(|&field| self.look(row, field) == Look::Word);
        let is_amount = |field: usize| self.text(row, field).starts_with(|c: char| c.is_ascii_digit());
        words.clone().any(recurs) || words.filter(|field| self.numeric.contains(field)).all(is_amount)
    }

    /// The first row that is no note: the header, or else the first row of data. The range goes on over any
    /// rows of words under a header that cannot be data.
    pub fn first_row(&self, may_have_header: bool, doubts: &mut Vec<Doubt>) -> Range<usize> {
        let rows = (0..self.count()).filter(|&row| !self.is_note(row));
        let first = rows.clone().next().unwrap_or(0);
        // A note may be a label with its value, such as "Rate,100". It cannot be told from data unless it is shorter,
        // has a word among the numbers, or stands apart.
        let has_gap =
            |from: usize, to: usize| (from + 1..=to).any(|row| self.records.follows_gap(self.rows[row]));
        let may_be_note = |row: usize, header: usize| {
            let is_apart = has_gap(row, header)
                && !self.records.follows_gap(self.rows[(header + 2).min(self.count() - 1)]);
            self.begins_with_word(row)
                && (self.filled(row) < self.width || self.in_numeric(row, Look::Word) > 0 || is_apart)
        };
        let is_header = |&header: &usize| {
            self.is_words(header)
                && rows.clone().take_while(|&row| row < header).all(|row| may_be_note(row, header))
        };
        let mut candidates = rows.clone().filter(is_header).filter(|_| may_have_header);
        let Some(mut best) = candidates.next() else { return first..first + 1 };
        let mut rival = None;
        for row in candidates.filter(|&row| !self.is_units(row)) {
            let is_repeated = self.records.row(self.rows[row]).eq(self.records.row(self.rows[best]));
            let is_labelled = self.text(best, 0).ends_with(':');
            if is_repeated || self.is_data_in_words(row) {
                break;
            } else if self.filled(row) > self.filled(best)
                || is_labelled
                || (has_gap(best, row) && self.filled(row) == self.filled(best))
            {
                (best, rival) = (row, None);
            } else if self.filled(row) == self.filled(best) {
                rival = Some(row);
            }
        }
        let Some(rival) = rival else { return best..best + 1 };
        // Under a header, a second row of words is data if the table has a column of text, and otherwise a note.
        let end = if self.numeric.len() < self.width { best + 1 } else { rival + 1 };
        let answer = |header: usize, notes: Range<usize>| {
            (format!("row {} is the header", self.line(header)), notes.map(|row| self.line(row)).collect())
        };
        let question = format!("{} or {} could be the header", self.named(best), self.named(rival));
        doubts.push(Doubt::about_rows(question, [answer(best, best + 1..end), answer(rival, best..rival)]));
        best..end
    }
}
