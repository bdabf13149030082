//! From a table that has been read to the settings of a fit: which columns to use, and which model.

use super::FitModel;
use super::categories::Categories;
use crate::race::Settings;
use crate::settings::Value;
use crate::table::{Cell, Table};
use crate::{Error, Result};
use serde::{Deserialize, Serialize};

/// A column of text with more different values than this is taken for names, however many rows it has.
const MOST_USUAL_CLASSES: usize = 10;
/// A first column that counts is left out if it has no name, or one of these.
const COUNTER_NAMES: [&str; 11] =
    ["id", "index", "idx", "row", "rownames", "no", "nr", "obs", "unnamed", "case", ""];
/// Two whole values other than small codes are taken for classes only among at least this many rows.
const LEAST_ROWS_FOR_CLASSES: usize = 10;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub enum ColumnContent {
    /// Numbers. A stray word among them is refused, with its place, once the column is fitted.
    #[serde(rename = "numbers")]
    Numbers,
    /// A few texts that repeat.
    #[serde(rename = "classes")]
    Classes,
    /// Text in which most rows differ, and which predicts nothing.
    #[serde(rename = "names")]
    Names,
    /// A count of the rows, under a name such as `id`.
    #[serde(rename = "row numbers")]
    RowNumbers,
    /// At least half of its cells are missing.
    #[serde(rename = "mostly empty")]
    MostlyEmpty,
}

impl ColumnContent {
    /// What each column of a table holds.
    pub fn of_each(table: &Table) -> Vec<Self> {
        (0..table.columns().len()).map(|column| Self::of(table, column)).collect()
    }

    fn of(table: &Table, column: usize) -> Self {
        /// A long table is judged from this many rows, spread evenly.
        const SAMPLE: usize = 2000;
        let rows = (0..table.row_count()).step_by(table.row_count().div_ceil(SAMPLE));
        let cells: Vec<Cell> = rows.map(|row| table.cell(row, column)).collect();
        let known = cells.iter().filter(|cell| **cell != Cell::Missing).count();
        let texts: Vec<&str> = cells
            .iter()
            .filter_map(|cell| if let Cell::Text(text) = cell { Some(*text) } else { None })
            .collect();
        if 2 * known <= cells.len() {
            return Self::MostlyEmpty;
        }
        if 2 * texts.len() <= known {
            return if counts_rows(table, column) { Self::RowNumbers } else { Self::Numbers };
        }
        // Classes repeat, so a short table can show only a few.
        let most = (texts.len() / 2).min(texts.len().isqrt() + 2).clamp(2, MOST_USUAL_CLASSES);
        match Categories::of(texts.into_iter()) {
            Some(categories) if categories.names.len() <= most => Self::Classes,
            _ => Self::Names,
        }
    }
}

/// Whether a column only numbers the rows. One named Hours that holds 1 to 6 does not.
fn counts_rows(table: &Table, column: usize) -> bool {
    let name = table.columns()[column].to_lowercase();
    let last_word = name.rsplit(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or("");
    let is_counter = match table.is_named(column) {
        true => {
            COUNTER_NAMES.contains(&last_word)
                || table.columns()[column].ends_with("Id")
                || table.columns()[column].ends_with("ID")
        }
        // With no header at all, a count may as well be the feature.
        false => table.understood().header,
    };
    let Cell::Number(first) = table.cell(0, column) else { return false };
    let counts = |row: usize| table.cell(row, column) == Cell::Number(first + row as f64);
    column == 0 && is_counter && table.row_count() > 2 && (0..table.row_count()).all(counts)
}

/// The columns of a table that a fit uses, by their indices.
///
/// ```
/// use descent_lab::fit::FitColumns;
/// use descent_lab::race::{RaceSettings, Settings};
/// use descent_lab::table;
///
/// let table = table::read(b"area,rent\n10,30\n20,50\n40,90", &table::Options::default())?;
/// let problem = FitColumns::usual(&table)?.settings(&table)?;
/// let mut race = RaceSettings::new(problem).racer(Settings::of("newton")).build()?;
/// race.step(1)?;
/// let line = race.runs().remove(0).weights.unwrap();
/// assert!((line[0] - 2.0).abs() < 1e-12 && (line[1] - 10.0).abs() < 1e-12);
/// # Ok::<(), descent_lab::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct FitColumns {
    /// The column to predict.
    pub target: usize,
    /// The columns to predict it from.
    pub features: Vec<usize>,
}

impl FitColumns {
    /// The last column of numbers or classes is the target, and the others are features. Fails if there are not two.
    pub fn usual(table: &Table) -> Result<Self> {
        use ColumnContent::{Classes, Numbers, RowNumbers};
        let contents = ColumnContent::of_each(table);
        let holding = |wanted: &[ColumnContent]| {
            let mut features: Vec<usize> =
                (0..contents.len()).filter(|&column| wanted.contains(&contents[column])).collect();
            Some(Self { target: features.pop()?, features }).filter(|columns| !columns.features.is_empty())
        };
        let usable = holding(&[Numbers, Classes]).or_else(|| holding(&[Numbers, Classes, RowNumbers]));
        usable.ok_or_else(|| {
            Error::refused("it needs two columns of numbers or classes: a feature and a target")
        })
    }

    /// The settings of a fit to these columns: its `data`, and the `model` that suits the target.
    /// Fails if there is no feature, or no such column.
    pub fn settings(&self, table: &Table) -> Result<Settings> {
        let width = table.columns().len();
        if let Some(column) = self.features.iter().chain([&self.target]).find(|&&column| column >= width) {
            return Err(Error::invalid("column", column, format!("under {width}")));
        }
        if self.features.is_empty() {
            return Err(Error::refused("a fit needs at least one feature"));
        }
        let rows = 0..table.row_count();
        let features =
            rows.clone().map(|row| list(self.features.iter().map(|&column| table.cell(row, column))));
        let targets = rows.map(|row| table.cell(row, self.target));
        let name = |&column: &usize| Value::from(table.columns()[column].as_str());
        let data = Value::object([
            ("features", Value::List(features.collect())),
            ("targets", list(targets.clone())),
            ("names", Value::List(self.features.iter().map(name).collect())),
            ("targetName", name(&self.target)),
        ]);
        let model = if are_classes(targets) { FitModel::Logistic } else { FitModel::Linear };
        Ok(Settings::of("fit").with("model", model).with("data", data))
    }

    /// How many rows have no missing cell in these columns.
    pub fn complete_rows(&self, table: &Table) -> usize {
        let is_known = |row: usize, column: usize| table.cell(row, column) != Cell::Missing;
        let is_complete = |&row: &usize| {
            is_known(row, self.target) && self.features.iter().all(|&column| is_known(row, column))
        };
        (0..table.row_count()).filter(is_complete).count()
    }
}

/// Cells as a list in a config.
fn list<'a>(cells: impl Iterator<Item = Cell<'a>> + Clone) -> Value {
    let numbers = cells.clone().map(|cell| if let Cell::Number(number) = cell { Some(number) } else { None });
    numbers
        .collect::<Option<Vec<f64>>>()
        .map_or_else(|| Value::List(cells.map(Value::from).collect()), Value::from)
}

/// Whether targets are text, or two whole values that repeat. Any two rows have two values, and are no classes.
fn are_classes<'a>(targets: impl Iterator<Item = Cell<'a>>) -> bool {
    let (mut numbers, mut texts) = (Vec::new(), 0);
    for target in targets {
        match target {
            Cell::Number(number) => numbers.push(number),
            Cell::Text(_) => texts += 1,
            Cell::Missing => {}
        }
    }
    let rows = numbers.len();
    numbers.sort_by(f64::total_cmp);
    numbers.dedup();
    match numbers[..] {
        _ if texts > rows => true,
        [0.0 | -1.0, 1.0] => rows > 2,
        [low, high] => low.fract() == 0.0 && high.fract() == 0.0 && rows >= LEAST_ROWS_FOR_CLASSES,
        _ => false,
    }
}
