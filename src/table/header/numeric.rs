//! Whether a table's first row is its header, even if it holds numbers or the table holds none.

use super::top::{Look, Top};
use crate::table::Doubt;
use crate::table::numbers::parse;

const YEARS: std::ops::RangeInclusive<f64> = 1800.0..=2100.0;

/// What the evidence says of a row.
#[derive(PartialEq)]
enum Evidence {
    Header,
    MaybeHeader,
    MaybeData,
    Data,
}

/// How each number of a row differs from the later ones in its column. A flag is set if it holds for all of them.
struct Unlike {
    /// It lies outside their range.
    is_outside: bool,
    /// It does so by more than twice their range, and twice their least size.
    is_far: bool,
    /// It is far, or has no decimals where they all have.
    is_clear: bool,
}

impl Unlike {
    fn of(top: &Top, first: usize) -> Self {
        let mut all = Self { is_outside: true, is_far: true, is_clear: true };
        for (field, name) in top.numeric.iter().filter_map(|&field| Some((field, top.number(first, field)?)))
        {
            let later = (first + 1..top.count()).filter_map(|row| Some((row, top.number(row, field)?)));
            let (low, high) = later
                .clone()
                .fold((f64::MAX, f64::MIN), |(low, high), (_, value)| (low.min(value), high.max(value)));
            let reach = 2.0 * (high - low).max(low.abs().min(high.abs()));
            let is_far = !(low - reach..=high + reach).contains(&name);
            let has_mark = |row: usize| top.text(row, field).contains(['.', ',']);
            all.is_outside &= !(low..=high).contains(&name);
            all.is_far &= is_far;
            all.is_clear &= is_far || (!has_mark(first) && later.clone().all(|(row, _)| has_mark(row)));
        }
        all
    }
}

impl Top<'_> {
    /// Whether the `first` row names the columns.
    pub fn is_header(&self, first: usize, doubts: &mut Vec<Doubt>) -> bool {
        let evidence =
            if self.numeric.is_empty() { self.among_texts(first) } else { self.among_numbers(first) };
        let is_header = matches!(evidence, Evidence::Header | Evidence::MaybeHeader);
        if matches!(evidence, Evidence::MaybeHeader | Evidence::MaybeData) {
            let answer = |is_header: bool| {
                (if is_header { "it names the columns" } else { "it is data" }.into(), is_header.into())
            };
            let question = format!("{} could be the header, or data", self.named(first));
            doubts.push(Doubt::new(question, "header", [answer(is_header), answer(!is_header)]));
        }
        is_header
    }

    /// A column's name is not one of its values.
    fn among_texts(&self, first: usize) -> Evidence {
        let words = (0..self.fields(first)).filter(|&field| self.look(first, field) == Look::Word);
        let recurs = |&field: &usize| {
            let is_repeated_whole = |row: usize| {
                (0..self.fields(first)).all(|field| self.text(row, field) == self.text(first, field))
            };
            (first + 1..self.count())
                .any(|row| self.text(row, field) == self.text(first, field) && !is_repeated_whole(row))
        };
        match words.clone().filter(recurs).count() {
            0 => Evidence::Header,
            count if count == words.count() => Evidence::Data,
            _ => Evidence::MaybeData,
        }
    }

    fn numbers_of(&self, row: usize) -> Vec<f64> {
        self.numeric.iter().filter_map(|&field| self.number(row, field)).collect()
    }

    fn number(&self, row: usize, field: usize) -> Option<f64> {
        parse(self.text(row, field), '.').or_else(|| parse(self.text(row, field), ','))
    }

    /// Columns may be named by years, by doses or wavelengths, or by 0, 1, 2 as pandas names them.
    fn among_numbers(&self, first: usize) -> Evidence {
        let (words, names, later) =
            (self.in_numeric(first, Look::Word), self.numbers_of(first), first + 1..self.count());
        let is_rising = |numbers: &[f64]| numbers.len() > 1 && numbers.is_sorted_by(|a, b| a < b);
        let counts = |numbers: &[f64]| {
            numbers.len() > 1 && numbers.is_sorted_by(|a, b| a.fract() == 0.0 && a + 1.0 == *b)
        };
        let no_later_row =
            |is_alike: &dyn Fn(&[f64]) -> bool| !later.clone().any(|row| is_alike(&self.numbers_of(row)));
        if words > 0 {
            let is_clear =
                words > names.len() || is_rising(&names) || names.iter().all(|name| YEARS.contains(name));
            return if is_clear { Evidence::Header } else { Evidence::MaybeHeader };
        }
        if names.is_empty() || later.is_empty() {
            return Evidence::Data;
        }

        let unlike = Unlike::of(self, first);
        let are_years = |numbers: &[f64]| {
            let is_ordered = numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b);
            !numbers.is_empty()
                && is_ordered
                && numbers.iter().all(|year| YEARS.contains(year) && year.fract() == 0.0)
        };
        let has_corner = !self.numeric.contains(&0) || self.text(first, 0).is_empty();
        let is_lone_count = counts(&names) && no_later_row(&counts);
        match names.len() {
            2.. if are_years(&names) && no_later_row(&are_years) => Evidence::Header,
            3.. if is_lone_count && are_years(&names) => Evidence::Header,
            2.. if is_lone_count && are_years(&names) => Evidence::MaybeHeader,
            3.. if is_lone_count && (names[0] == 0.0 || unlike.is_clear) => Evidence::Header,
            2.. if is_lone_count && names[0] == 0.0 && self.text(first, 0).is_empty() => Evidence::Header,
            2.. if counts(&names)
                && names[0] == 0.0
                && !self.text(first, self.numeric[0]).contains(['.', ',']) =>
            {
                if unlike.is_clear {
                    Evidence::MaybeHeader
                } else {
                    Evidence::MaybeData
                }
            }
            2.. if is_lone_count && unlike.is_clear => Evidence::MaybeHeader,
            3.. if is_lone_count => Evidence::MaybeData,
            1 if are_years(&names) && has_corner && unlike.is_clear => Evidence::MaybeHeader,
            2.. if is_rising(&names)
                && (unlike.is_far || (has_corner && unlike.is_clear))
                && later.len() > 1 =>
            {
                Evidence::MaybeHeader
            }
            2.. if is_rising(&names) && has_corner && unlike.is_outside && later.len() > 1 => {
                Evidence::MaybeData
            }
            _ => Evidence::Data,
        }
    }
}
