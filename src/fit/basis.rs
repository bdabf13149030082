//! Polynomial and radial features, which let a linear model bend.

use super::table::Table;
use crate::settings::Form;
use crate::table::{MOST_CELLS, MOST_FEATURES};
use crate::{Error, Result};

enum Functions {
    /// For each monomial, the columns that it multiplies, in order and with repeats.
    Monomials(Vec<Vec<usize>>),
    /// The centres of Gaussian bumps, and their width in each column.
    Bumps(Vec<Vec<f64>>, Vec<f64>),
}

/// The features that the model takes in place of the table's.
pub struct Basis {
    functions: Functions,
    pub names: Vec<String>,
    /// Those of every row, row by row.
    pub rows: Vec<f64>,
}

fn squared_distance(a: &[f64], b: &[f64], widths: &[f64]) -> f64 {
    a.iter().zip(b).zip(widths).map(|((a, b), width)| ((a - b) / width).powi(2)).sum()
}

/// The monomials of degree 1 and up, in scikit-learn's order. It stops once there are more than `most`.
fn monomials(columns: usize, degree: usize, most: usize) -> Vec<Vec<usize>> {
    let (mut all, mut next) = (Vec::from_iter((0..columns).map(|column| vec![column])), 0);
    while all[next].len() < degree && all.len() <= most {
        let lower = all[next].clone();
        all.extend((lower[lower.len() - 1]..columns).map(|column| [&lower[..], &[column]].concat()));
        next += 1;
    }
    all
}

/// Each centre is the training row that is furthest from those before it (Gonzalez 1985).
fn centres(table: &Table, training: &[usize], count: usize, widths: &[f64]) -> Vec<Vec<f64>> {
    let (mut nearest, mut next) = (vec![f64::INFINITY; training.len()], 0);
    let pick = |_| {
        let centre = table.row(training[next]);
        nearest.iter_mut().zip(training).for_each(|(nearest, &row)| {
            *nearest = nearest.min(squared_distance(table.row(row), centre, widths))
        });
        next = (0..nearest.len()).max_by(|&a, &b| nearest[a].total_cmp(&nearest[b])).unwrap_or(0);
        centre.to_vec()
    };
    (0..count.min(training.len())).map(pick).collect()
}

impl Basis {
    /// `deviations` gives the standard deviation of each column.
    pub fn read(
        form: &mut Form,
        table: &Table,
        training: &[usize],
        deviations: impl Fn() -> Vec<f64>,
    ) -> Result<Option<Self>> {
        let kinds = [("columns", "The columns"), ("polynomial", "Polynomial"), ("rbf", "Radial (RBF)")];
        let kind = kinds[form
            .field("basis", "Features", "What the model makes its weighted sum of.")
            .one_of(kinds.into(), Some("columns"))?]
        .0;
        let degree = form
            .field("degree", "Degree", "The highest degree of a monomial.")
            .when(kind == "polynomial")
            .slider(1.0, 15.0)
            .whole(1..=30, 3)?;
        let count = form
            .field("centres", "Bumps", "How many Gaussian bumps there are.")
            .when(kind == "rbf")
            .log_slider(2.0, 100.0)
            .whole(1..=MOST_FEATURES, 20)?;
        let width = form
            .field("width", "Width of a bump", "In standard deviations of each column.")
            .when(kind == "rbf")
            .log_slider(0.05, 3.0)
            .number(1e-6..=1e6, 0.5)?;
        let most = MOST_FEATURES.min(MOST_CELLS / table.targets.len());
        let too_many = |key| {
            Err(Error::refused(format!(
                "{} gives more than {most} features, which is the limit for this table",
                form.path(key)
            )))
        };
        let (names, functions) = match kind {
            "polynomial" => {
                let all = monomials(table.names.len(), degree, most);
                if all.len() > most {
                    return too_many("degree");
                }
                let factor = |same: &[usize]| {
                    if same.len() == 1 {
                        table.names[same[0]].clone()
                    } else {
                        format!("{}^{}", table.names[same[0]], same.len())
                    }
                };
                (
                    all.iter()
                        .map(|columns| Vec::from_iter(columns.chunk_by(|a, b| a == b).map(factor)).join(" "))
                        .collect(),
                    Functions::Monomials(all),
                )
            }
            "rbf" if count > most => return too_many("centres"),
            "rbf" => {
                let widths: Vec<f64> = deviations().into_iter().map(|deviation| deviation * width).collect();
                let centres = centres(table, training, count, &widths);
                (
                    (1..=centres.len()).map(|index| format!("bump {index}")).collect(),
                    Functions::Bumps(centres, widths),
                )
            }
            _ => return Ok(None),
        };
        let basis = Self { functions, names, rows: Vec::new() };
        let rows: Vec<f64> = (0..table.targets.len()).flat_map(|row| basis.of(table.row(row))).collect();
        if rows.iter().any(|feature| feature.abs() > super::table::LARGEST) {
            return Err(Error::refused(format!(
                "{} makes a feature larger than 1e30. Lower it, or scale the columns",
                form.path("degree")
            )));
        }
        Ok(Some(Self { rows, ..basis }))
    }

    /// The features of one row of the table.
    pub fn of(&self, row: &[f64]) -> Vec<f64> {
        match &self.functions {
            Functions::Monomials(all) => {
                all.iter().map(|columns| columns.iter().map(|&column| row[column]).product()).collect()
            }
            Functions::Bumps(centres, widths) => {
                centres.iter().map(|centre| (-0.5 * squared_distance(row, centre, widths)).exp()).collect()
            }
        }
    }
}
