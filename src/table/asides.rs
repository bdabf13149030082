//! Rows among the data that are no data: comments, ruled lines, repeated headers, and notes and totals at the end.

use super::missing::is_mark;
use super::records::Records;
use super::{Doubt, SkipReason, SkippedRow};

/// A row of totals or averages has one of these words in its label.
const SUMMARIES: [&str; 16] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "average",
    "avg",
    "mean",
    "median",
    "overall",
    "gesamt",
    "summe",
    "mittelwert",
    "totale",
    "totaal",
    "moyenne",
    "合計",
];
/// These label a summary too, but may as well be a name or a category.
const STATISTICS: [&str; 11] =
    ["min", "max", "minimum", "maximum", "count", "n", "sd", "std", "stdev", "sem", "all"];
/// At most this many rows at the end are looked at.
const MOST_FOOTERS: usize = 30;
/// A row with any other label is in doubt if it has the sums of at least this many rows. Fewer add up by chance.
const LEAST_SUMMED: usize = 4;
/// A labelled summary may have been rounded by up to this share of itself. More would let small numbers match by chance.
const MOST_ROUNDED: f64 = 0.05;

/// Whether a record begins as a comment does. `#1` and `#N/A` do not.
pub fn is_comment(records: &Records, record: usize) -> bool {
    let first = records.field(record, 0);
    let is_alone = records.filled(record).count() == 1;
    let is_marked = |mark: &str| {
        first.strip_prefix(mark).is_some_and(|rest| {
            rest.starts_with([' ', '#']) || is_alone || (rest.is_empty() && records.separator == ' ')
        })
    };
    !is_mark(first) && !records.begins_with_quote(record) && (is_marked("#") || is_marked("//"))
}

/// Whether a record is a ruled line, as under the header of a Markdown table, or the fence around one.
pub fn is_rule(records: &Records, record: usize) -> bool {
    records.filled(record).all(|field| field.len() >= 3 && field.chars().all(|c| "-=:+_`".contains(c)))
}

/// Takes such rows out of `rows`, and returns them.
pub fn remove(
    records: &Records,
    numbers: &[f64],
    header: Option<usize>,
    rows: &mut Vec<usize>,
    doubts: &mut Vec<Doubt>,
) -> Vec<SkippedRow> {
    let mut skipped = Vec::new();
    let width = header.or(rows.first().copied()).map_or(0, |record| records.width(record));
    let has_numbers =
        |row: usize| (0..records.width(row)).any(|field| records.number(numbers, row, field).is_some());
    // In a table of text, a row that equals the header may be data.
    let repeated = header.filter(|_| rows.iter().take(MOST_FOOTERS).any(|&row| has_numbers(row)));
    rows.retain(|&row| {
        // A row such as "# 12,3.5" may be data.
        let is_data = || records.width(row) == width && has_numbers(row) && records.separator != ' ';
        let reason = match repeated {
            Some(header) if records.row(row).eq(records.row(header)) => SkipReason::Header,
            _ if is_rule(records, row) || (is_comment(records, row) && !is_data()) => SkipReason::Note,
            _ => return true,
        };
        skipped.push(records.skipped(row, reason));
        false
    });
    for _ in 0..MOST_FOOTERS {
        let Some((&last, above)) = rows.split_last().filter(|(_, above)| !above.is_empty()) else { break };
        let Some(reason) = (Footer { records, numbers, last, above }).reason(doubts) else { break };
        skipped.push(records.skipped(last, reason));
        rows.pop();
    }
    skipped
}

/// The last row of a table, and those above it.
struct Footer<'a> {
    records: &'a Records,
    numbers: &'a [f64],
    last: usize,
    above: &'a [usize],
}

impl Footer<'_> {
    fn number(&self, row: usize, field: usize) -> Option<f64> {
        self.records.number(self.numbers, row, field)
    }

    fn column(&self, field: usize) -> impl Iterator<Item = f64> {
        self.above.iter().filter_map(move |&row| self.number(row, field))
    }

    fn is_numeric(&self, field: usize) -> bool {
        let texts = self
            .above
            .iter()
            .filter(|&&row| self.number(row, field).is_none() && !is_mark(self.records.field(row, field)));
        self.column(field).count() > texts.count()
    }

    /// Whether a number of the last row is the sum or the mean of its column, to the digits that it has.
    fn summarizes(&self, field: usize, may_be_mean: bool) -> bool {
        let (Some(number), text) = (self.number(self.last, field), self.records.field(self.last, field))
        else {
            return false;
        };
        let decimals = text
            .rsplit_once(['.', ','])
            .map_or(0, |(_, after)| after.bytes().take_while(u8::is_ascii_digit).count());
        // Summaries that stand above this one are not part of it.
        let rows = self.above.iter().filter(|&&row| {
            !self.records.filled(row).next().is_some_and(|label| has_word(label, &SUMMARIES))
        });
        let (sum, count) = rows
            .filter_map(|&row| self.number(row, field))
            .fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
        let rounding = 0.5 * 0.1_f64.powi(decimals as i32);
        let agrees = |wanted: f64, share: f64| {
            (number - wanted).abs() <= rounding.min(share * wanted.abs()) + 1e-9 * wanted.abs()
        };
        count > 1.0
            && sum != 0.0
            && if may_be_mean {
                agrees(sum, MOST_ROUNDED) || agrees(sum / count, MOST_ROUNDED)
            } else {
                agrees(sum, 0.0)
            }
    }

    /// Whether the last row, which begins with `label`, is a remark such as "Source: the shop". A name whose numbers
    /// are all missing is none.
    fn is_note(&self, label: &str, is_among_numbers: bool, has_numbers: bool) -> bool {
        /// A name seldom has more words than this.
        const LONGEST_NAME: usize = 3;
        let Self { records, last, above, .. } = *self;
        let (width, usual_width) = (records.width(last), records.width(above[0]));
        // Spaces cut a sentence into cells, of which some may be numbers.
        if records.separator == ' ' && is_among_numbers && width != usual_width {
            return true;
        }
        if usual_width == 1 || has_numbers {
            return false;
        }
        let stands_apart =
            records.follows_gap(last) && !above.iter().skip(1).any(|&row| records.follows_gap(row));
        let is_prose = (label.contains(':') && label.contains(char::is_alphabetic))
            || label.split(' ').count() > LONGEST_NAME
            || label.starts_with(['*', '©', '(']);
        match width < usual_width || records.filled(last).count() == 1 {
            true => is_among_numbers || stands_apart || is_prose,
            false => is_among_numbers && is_prose,
        }
    }

    /// Why the last row is no data, if it is not.
    fn reason(&self, doubts: &mut Vec<Doubt>) -> Option<SkipReason> {
        let Self { records, last, above, .. } = *self;
        let fields = 0..records.width(last);
        let with_numbers: Vec<usize> =
            fields.clone().filter(|&field| self.number(last, field).is_some()).collect();
        let labelled = fields
            .clone()
            .find(|&field| self.number(last, field).is_none() && !is_mark(records.field(last, field)));
        let labelled = labelled.filter(|field| with_numbers.first().is_none_or(|first| field < first));
        let label = labelled.map_or("", |field| records.field(last, field));
        let is_among_numbers = labelled.is_some_and(|field| self.is_numeric(field));
        // A label that other rows have too is a category.
        if labelled.is_some_and(|field| {
            !is_among_numbers && above.iter().any(|&row| records.field(row, field) == label)
        }) {
            return None;
        }
        if labelled.is_some() && self.is_note(label, is_among_numbers, !with_numbers.is_empty()) {
            return Some(SkipReason::Note);
        }

        let is_summary = has_word(label, &SUMMARIES);
        let is_statistic =
            STATISTICS.iter().any(|word| word.eq_ignore_ascii_case(label.trim_end_matches([':', '.'])));
        let follows_summary = above
            .iter()
            .rev()
            .take(STATISTICS.len())
            .any(|&row| records.filled(row).next().is_some_and(|label| is_word(label, &SUMMARIES)));
        let matching = |may_be_mean: bool| {
            with_numbers.iter().filter(|&&field| self.summarizes(field, may_be_mean)).count()
        };
        if (is_summary || is_statistic) && is_among_numbers || (is_summary && matching(true) > 0) {
            return Some(SkipReason::Summary);
        }
        let may_be_sums =
            if labelled.is_some() { above.len() >= LEAST_SUMMED } else { records.field(last, 0).is_empty() };
        let has_sums = may_be_sums && !with_numbers.is_empty() && matching(false) == with_numbers.len();
        if !(is_word(label, &SUMMARIES) || (is_statistic && follows_summary) || has_sums) {
            return None;
        }
        let question =
            format!("row {} (“{}”) could be a summary, or data", records.line(last), records.quote(last));
        let answers =
            [("it is a summary".into(), vec![records.line(last)]), ("it is data".into(), Vec::new())];
        doubts.push(Doubt::about_rows(question, answers));
        Some(SkipReason::Summary)
    }
}

fn words_of(label: &str) -> impl Iterator<Item = String> {
    label.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Whether a label has one of these words, as "Total for 2020" has.
fn has_word(label: &str, words: &[&str]) -> bool {
    words_of(label).any(|word| words.contains(&word.as_str()))
}

/// Whether a label is one of these words and nothing more, unless it is "Grand total".
fn is_word(label: &str, words: &[&str]) -> bool {
    has_word(label, words) && words_of(label).all(|word| word == "grand" || words.contains(&word.as_str()))
}
