//! Which cells are missing. A mark such as `-` or `NA` is one among numbers, but may be a category among texts.

use super::MissingCells;
use super::records::Records;

/// What spreadsheets, R, pandas, MATLAB and databases write for a missing value, in any case.
const MARKS: [&str; 13] =
    ["n/a", "nan", "null", "<na>", "\\n", "?", ".", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"];
/// These also have a meaning of their own, so they are looked at column by column.
const DASHES: [&str; 5] = ["-", "–", "—", "−", "--"];
const WORDS: [&str; 7] = ["NA", "na", "None", "none", "NONE", "n.a.", "missing"];
/// `NA` is a code, such as North America's, beside others in capitals that have this many letters.
const CODE_LENGTHS: std::ops::RangeInclusive<usize> = 2..=5;
/// It is also one in a column whose name has one of these words.
const CODED_COLUMNS: [&str; 6] = ["region", "continent", "country", "market", "territory", "element"];
const ANSWERS: [&str; 4] = ["YES", "NO", "TRUE", "FALSE"];

fn is_among(marks: &[&str], text: &str) -> bool {
    marks.iter().any(|mark| mark.eq_ignore_ascii_case(text))
}

/// Whether the text stands for a missing cell in a column of numbers.
pub fn is_mark(text: &str) -> bool {
    text.is_empty() || is_among(&MARKS, text) || DASHES.contains(&text) || WORDS.contains(&text)
}

/// What one column holds.
#[derive(Clone, Default)]
struct Census<'a> {
    /// The texts that may be marks, with their counts.
    marks: Vec<(&'a str, usize)>,
    numbers: usize,
    texts: usize,
    /// Whether any of the texts is a sign such as `+`, and whether any is a code such as `EU`.
    has_sign: bool,
    has_code: bool,
}

impl Census<'_> {
    fn is_missing(&self, mark: &str) -> bool {
        match mark {
            _ if mark.is_empty() || is_among(&MARKS, mark) => true,
            _ if DASHES.contains(&mark) => !self.has_sign,
            _ if self.numbers >= self.texts => true,
            _ => mark == "NA" && !self.has_code,
        }
    }
}

/// The marks of missing cells in each of the `fields`, and how often each occurs in all. The `given` ones, if any,
/// take the place of the usual ones.
pub fn find(
    records: &Records,
    numbers: &[f64],
    rows: &[usize],
    fields: &[usize],
    names: &[String],
    given: Option<&[String]>,
) -> (Vec<Vec<String>>, Vec<MissingCells>) {
    let is_coded = |field: usize| CODED_COLUMNS.iter().any(|word| names[field].to_lowercase().contains(word));
    let mut columns =
        Vec::from_iter(fields.iter().map(|&field| Census { has_code: is_coded(field), ..Census::default() }));
    for &row in rows {
        for (census, &field) in columns.iter_mut().zip(fields) {
            let is_number = records.number(numbers, row, field).is_some();
            if is_number && given.is_none() {
                census.numbers += 1;
                continue;
            }
            let text = records.field(row, field);
            if given.map_or(is_mark(text), |marks| text.is_empty() || marks.iter().any(|mark| mark == text)) {
                match census.marks.iter_mut().find(|(mark, _)| *mark == text) {
                    Some((_, count)) => *count += 1,
                    None => census.marks.push((text, 1)),
                }
            } else if is_number {
                census.numbers += 1;
            } else {
                census.texts += 1;
                census.has_sign |= text.chars().all(|c| "+±/-".contains(c));
                census.has_code |= CODE_LENGTHS.contains(&text.len())
                    && text.bytes().all(|byte| byte.is_ascii_uppercase())
                    && !ANSWERS.contains(&text);
            }
        }
    }
    let mut found: Vec<MissingCells> = Vec::new();
    let mut marks_of = |census: &Census| {
        let marks = census.marks.iter().filter(|(mark, _)| given.is_some() || census.is_missing(mark));
        for &(text, count) in marks.clone() {
            match found.iter_mut().find(|cells| cells.text == text) {
                Some(cells) => cells.count += count,
                None => found.push(MissingCells { text: text.into(), count }),
            }
        }
        marks.filter(|(mark, _)| !mark.is_empty()).map(|(mark, _)| (*mark).to_owned()).collect()
    };
    (columns.iter().map(&mut marks_of).collect(), found)
}
