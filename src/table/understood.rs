//! What the reader made of a table, and what it could not decide.

use crate::settings::Value;
use serde::Serialize;
use std::fmt;

/// How a table was read.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Understood {
    /// The encoding of its text.
    pub encoding: String,
    /// The character between cells. A space stands for any run of spaces and tabs.
    pub separator: char,
    /// Whether a header names the columns.
    pub header: bool,
    /// The decimal mark.
    pub decimal: char,
    /// The cells that count as missing.
    pub missing: Vec<MissingCells>,
    /// Every row that is neither data, nor the header, nor empty.
    pub skipped: Vec<SkippedRow>,
}

/// The missing cells that are written in one way.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct MissingCells {
    /// How they are written.
    pub text: String,
    /// How many there are.
    pub count: usize,
}

/// Why a row is no data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum SkipReason {
    /// It is a title, a comment, a note or a ruled line.
    Note,
    /// It gives the columns' units.
    Units,
    /// It repeats the header.
    Header,
    /// It gives totals or averages.
    Summary,
    /// The options say so.
    Asked,
}

/// A row that was left out.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct SkippedRow {
    /// The number of its line in the file, from 1.
    pub row: usize,
    /// The start of its text.
    pub text: String,
    /// Why it was left out.
    pub reason: SkipReason,
}

/// Something that could be read in two ways.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Doubt {
    /// What is in doubt, as a clause.
    pub question: String,
    /// The option that decides it.
    pub option: &'static str,
    /// The readings, of which the first was taken.
    pub answers: [DoubtAnswer; 2],
}

/// One way to settle a doubt.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct DoubtAnswer {
    /// What it means, as a clause.
    pub meaning: String,
    /// The option's value.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Value"))]
    pub value: Value,
}

impl Doubt {
    pub(super) fn new(question: String, option: &'static str, answers: [(String, Value); 2]) -> Self {
        Self { question, option, answers: answers.map(|(meaning, value)| DoubtAnswer { meaning, value }) }
    }

    /// A doubt about which of some rows to skip. Each answer lists those that it skips.
    pub(super) fn about_rows(question: String, answers: [(String, Vec<usize>); 2]) -> Self {
        let as_value =
            |lines: Vec<usize>| Value::from(Vec::from_iter(lines.into_iter().map(|line| line as f64)));
        Self::new(question, "skip", answers.map(|(meaning, lines)| (meaning, as_value(lines))))
    }

    /// Adds the rows that are skipped in any case to each answer about rows.
    pub(super) fn complete_skips(&mut self, skipped: &[SkippedRow]) {
        if self.option != "skip" {
            return;
        }
        let lists =
            self.answers.each_ref().map(|answer| answer.value.as_numbers().unwrap_or_default().to_vec());
        let others =
            skipped.iter().map(|skipped| skipped.row as f64).filter(|line| !lists.concat().contains(line));
        for (answer, list) in self.answers.iter_mut().zip(&lists) {
            let mut lines: Vec<f64> = others.clone().chain(list.iter().copied()).collect();
            lines.sort_by(f64::total_cmp);
            answer.value = lines.into();
        }
    }
}

/// The doubt with its answers, for a programmer.
impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, second] = self.answers.each_ref().map(|DoubtAnswer { meaning, value }| match value {
            Value::Text(text) => format!("{text:?} if {meaning}"),
            _ => format!("{value} if {meaning}"),
        });
        write!(f, "{}. Give the option {} as {first}, or as {second}", self.question, self.option)
    }
}
