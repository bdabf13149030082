//! The rows that a model is fitted to, and how the user's own are read.

use super::categories::{Categories, MOST_CLASSES};
use crate::settings::{Form, Value};
use crate::table::{Cell, MOST_CELLS, MOST_FEATURES, MOST_ROWS};
use crate::{Error, Result};

/// Squares of numbers beyond this could overflow in a loss or its gradient.
pub const LARGEST: f64 = 1e30;

pub const OWN_TYPE: &str = "{ features: ArrayLike<number | string | null>[], \
    targets: ArrayLike<number | string | null>, names?: string[], targetName?: string, window?: number[] }";

/// A column of features as it was given.
#[derive(Clone)]
pub struct Column {
    pub name: String,
    /// It has none if it holds numbers.
    pub categories: Categories,
}

/// Complete rows of numbers.
#[derive(Clone, Default)]
pub struct Table {
    /// Row by row.
    pub features: Vec<f64>,
    /// A number for each row, which is the index of its class once there are `classes`.
    pub targets: Vec<f64>,
    /// The name of each feature. A column of text gives several.
    pub names: Vec<String>,
    pub columns: Vec<Column>,
    pub target_name: String,
    pub classes: Vec<String>,
    pub has_text_targets: bool,
    /// How many rows were left out for a missing cell.
    pub left_out: usize,
    /// The ends of the two axes to draw it on, if they are given.
    pub window: Option<[[f64; 2]; 2]>,
}

fn length(list: &Value) -> Option<usize> {
    match list {
        Value::Numbers(numbers) => Some(numbers.len()),
        Value::List(cells) => Some(cells.len()),
        _ => None,
    }
}

/// A cell of a list whose length has been checked.
fn cell(list: &Value, index: usize) -> Cell<'_> {
    let number = |number: f64| if number.is_nan() { Cell::Missing } else { Cell::Number(number) };
    match list {
        Value::Numbers(numbers) => number(numbers[index]),
        _ => match list.as_list().map(|cells| &cells[index]) {
            Some(Value::Number(value)) => number(*value),
            Some(Value::Flag(flag)) => Cell::Number(f64::from(*flag)),
            Some(Value::Text(text)) => Cell::Text(text),
            _ => Cell::Missing,
        },
    }
}

/// The numbers of a column, with its categories if it holds text. Each number is then a category's index.
fn read_column<'a>(
    path: &str,
    name: &str,
    rows: &[usize],
    cell_at: &dyn Fn(usize) -> Cell<'a>,
) -> Result<(Vec<f64>, Categories)> {
    let refusal = |reason: String| Err(Error::refused(format!("{path} has {reason}")));
    let (mut numbers, mut texts) = (Vec::with_capacity(rows.len()), Vec::new());
    for &row in rows {
        match cell_at(row) {
            Cell::Number(number) if number.abs() <= LARGEST => numbers.push(number),
            Cell::Number(number) => {
                return refusal(format!(
                    "{} in row {} of “{name}”, and the limit is 1e30",
                    Value::from(number),
                    row + 1
                ));
            }
            Cell::Text(text) => texts.push((row, text)),
            Cell::Missing => {}
        }
    }
    if let (Some(&(row, text)), false) = (texts.first(), numbers.is_empty()) {
        return refusal(format!(
            "the text {} in row {} of “{name}”, which also holds numbers",
            Value::from(text),
            row + 1
        ));
    }
    let Some(categories) = Categories::of(texts.iter().map(|(_, text)| *text)) else {
        return refusal(format!("over {MOST_CLASSES} different texts in “{name}”, too many for classes"));
    };
    numbers.extend(texts.iter().filter_map(|(_, text)| categories.index(text)).map(|index| index as f64));
    Ok((numbers, categories))
}

impl Table {
    /// Reads [`OWN_TYPE`]. Rows with a missing cell are left out. A feature of text becomes one that is 0 or 1
    /// for each of its categories but the first.
    pub fn read(path: &str, given: &Value) -> Result<Self> {
        let (mut form, nothing) = (Form::new(path, given)?, Value::Null);
        let [features, targets, names] =
            ["features", "targets", "names"].map(|key| form.raw(key, "").unwrap_or(&nothing));
        let target_name = form.field("targetName", "", "").text(1000, "target")?;
        let ends = form.field("window", "", "").numbers(
            &["left", "right", "bottom", "top"],
            -LARGEST..=LARGEST,
            &[0.0; 4],
        )?;
        form.finish()?;
        let (rows, width) = check_sizes(path, features, targets)?;

        let window =
            (ends[0] < ends[1] && ends[2] < ends[3]).then(|| [[ends[0], ends[1]], [ends[2], ends[3]]]);
        let name_of = |column: usize| match names.as_list().and_then(|names| names.get(column)) {
            Some(Value::Text(name)) => name.clone(),
            _ => format!("x{}", column + 1),
        };
        let is_known = |cell| !matches!(cell, Cell::Missing);
        let plain = (0..rows.len())
            .all(|row| is_known(cell(targets, row)))
            .then(|| plain_numbers(rows, width))
            .flatten();
        let is_complete = |&row: &usize| {
            plain.is_some()
                || (is_known(cell(targets, row))
                    && (0..width).all(|column| is_known(cell(&rows[row], column))))
        };
        let kept: Vec<usize> = (0..rows.len()).filter(is_complete).collect();
        if kept.is_empty() {
            return Err(Error::refused(format!(
                "{path} has a missing cell in every one of its {} rows",
                rows.len()
            )));
        }
        let mut table = Self { left_out: rows.len() - kept.len(), ..Self::default() };
        // The columns lie end to end, so that the memory grows in one piece.
        let mut columns = Vec::with_capacity(if plain.is_some() { 0 } else { kept.len() * width });
        for column in 0..width {
            let name = name_of(column);
            let (values, categories) =
                read_column(path, &name, if plain.is_some() { &[] } else { &kept }, &|row| {
                    cell(&rows[row], column)
                })?;
            for index in categories.encoded() {
                table.names.push(format!("{name} is {}", categories.names[index]));
                columns.extend(values.iter().map(|&value| f64::from(value == index as f64)));
            }
            if categories.names.is_empty() {
                table.names.push(name.clone());
                columns.extend(values);
            }
            table.columns.push(Column { name, categories });
            check_cells(path, kept.len(), table.names.len())?;
        }
        let count = table.names.len();
        table.features = plain.unwrap_or_else(|| {
            (0..columns.len()).map(|at| columns[at % count * kept.len() + at / count]).collect()
        });
        let (targets, classes) = read_column(path, &target_name, &kept, &|row| cell(targets, row))?;
        Ok(Self {
            targets,
            has_text_targets: !classes.names.is_empty(),
            classes: classes.names,
            target_name,
            window,
            ..table
        })
    }

    /// The features of a new row, which has a cell for each column, or `None` if one is missing.
    pub fn encode(&self, path: &str, cells: &Value) -> Result<Option<Vec<f64>>> {
        if length(cells) != Some(self.columns.len()) {
            let names = Vec::from_iter(self.columns.iter().map(|column| column.name.as_str())).join(", ");
            return Err(Error::invalid(path, cells, format!("a list with a cell for each of {names}")));
        }
        let mut features = Vec::with_capacity(self.names.len());
        for (index, Column { name, categories }) in self.columns.iter().enumerate() {
            let given = cell(cells, index);
            let category = if let Cell::Text(text) = given { categories.index(text) } else { None };
            match (given, category) {
                (Cell::Missing, _) => return Ok(None),
                (Cell::Number(number), _) if categories.names.is_empty() && number.abs() <= LARGEST => {
                    features.push(number)
                }
                (_, Some(category)) => {
                    features.extend(categories.encoded().map(|other| f64::from(other == category)))
                }
                _ => {
                    let allowed = match categories.names.is_empty() {
                        true => format!("a number up to 1e30, for “{name}”"),
                        false => format!("a category of “{name}”: {}", categories.names.join(", ")),
                    };
                    return Err(Error::invalid(format!("{path}[{index}]"), Value::from(given), allowed));
                }
            }
        }
        Ok(Some(features))
    }

    /// The cells of a row as they were given, one for each column.
    pub fn decode(&self, row: usize) -> Vec<Cell<'_>> {
        let mut features = self.row(row).iter();
        let cells = self.columns.iter().map(|Column { categories, .. }| {
            let set = categories.encoded().zip(features.by_ref()).filter(|(_, flag)| **flag == 1.0).last();
            match categories.names.get(set.map_or(0, |(index, _)| index)) {
                Some(name) => Cell::Text(name),
                None => features.next().map_or(Cell::Missing, |&number| Cell::Number(number)),
            }
        });
        cells.collect()
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.features[row * self.names.len()..][..self.names.len()]
    }

    /// The different targets in order, unless there are more than [`MOST_CLASSES`].
    pub fn distinct_targets(&self) -> Option<Vec<f64>> {
        let mut distinct: Vec<f64> = Vec::new();
        for &target in &self.targets {
            let place = distinct.partition_point(|&other| other < target);
            if distinct.get(place) != Some(&target) {
                (distinct.len() < MOST_CLASSES).then(|| distinct.insert(place, target))?;
            }
        }
        Some(distinct)
    }

    /// Turns numeric targets into classes, and says whether there are from 2 to [`MOST_CLASSES`].
    /// Targets that are all 0 or all 1 still count as of the classes 0 and 1.
    pub fn classify(&mut self) -> bool {
        if let (true, Some(distinct)) = (self.classes.is_empty(), self.distinct_targets()) {
            let distinct = if distinct == [0.0] || distinct == [1.0] { vec![0.0, 1.0] } else { distinct };
            self.targets
                .iter_mut()
                .for_each(|target| *target = distinct.partition_point(|other| other < target) as f64);
            self.classes = distinct.into_iter().map(|value| Value::from(value).to_string()).collect();
        }
        self.classes.len() >= 2
    }
}

/// The rows end to end, if they hold nothing but usable numbers. They then need not be read cell by cell.
fn plain_numbers(rows: &[Value], width: usize) -> Option<Vec<f64>> {
    let mut all = Vec::with_capacity(rows.len() * width);
    for row in rows {
        let Value::Numbers(row) = row else { return None };
        row.iter()
            .fold(true, |is_usable, number| is_usable & (number.abs() <= LARGEST))
            .then(|| all.extend_from_slice(row))?;
    }
    Some(all)
}

/// The rows of features and their common length, once there is a target for each.
fn check_sizes<'a>(path: &str, features: &'a Value, targets: &Value) -> Result<(&'a [Value], usize)> {
    let allowed = || format!("a list of 1 to {MOST_ROWS} rows, each a list of cells");
    let rows = features.as_list().filter(|rows| (1..=MOST_ROWS).contains(&rows.len()));
    let rows = rows.ok_or_else(|| Error::invalid(format!("{path}.features"), features, allowed()))?;
    let width = length(&rows[0]).unwrap_or(0).max(1);
    check_cells(path, rows.len(), width)?;
    if let Some(row) = rows.iter().position(|row| length(row) != Some(width)) {
        return Err(Error::invalid(
            format!("{path}.features[{row}]"),
            &rows[row],
            format!("a list of {width} cells"),
        ));
    }
    if length(targets) != Some(rows.len()) {
        return Err(Error::invalid(
            format!("{path}.targets"),
            targets,
            format!("a list of {}, one for each row", rows.len()),
        ));
    }
    Ok((rows, width))
}

fn check_cells(path: &str, rows: usize, width: usize) -> Result<()> {
    if width <= MOST_FEATURES && rows * width <= MOST_CELLS {
        return Ok(());
    }
    let limits = format!("{MOST_FEATURES} features and {MOST_CELLS} cells");
    Err(Error::refused(format!("{path} has {rows} rows of {width} features, and the limits are {limits}")))
}
