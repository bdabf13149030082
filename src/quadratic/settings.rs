//! The settings of a quadratic.

use super::problem::{Matrix, QuadraticProblem};
use crate::optim::Set;
use crate::optim::vector::largest;
use crate::race::Problem;
use crate::settings::{Form, Value};
use crate::{Error, Result};
use std::sync::Arc;

const MOST_DIMENSIONS: usize = 1000;
const LARGEST: f64 = 1e30;
/// Mirrored entries that differ by less than this share of the largest entry were rounded, perhaps to single precision.
const ROUNDING: f64 = 1e-6;

fn numbers(value: &Value) -> Option<Vec<f64>> {
    let is_usable = |list: &Vec<f64>| {
        (1..=MOST_DIMENSIONS).contains(&list.len()) && list.iter().all(|x| x.abs() <= LARGEST)
    };
    value.as_numbers().map(|list| list.into_owned()).filter(is_usable)
}

/// Reads `null` as `None`, and anything else by `read`.
fn or_null<T>(read: fn(&Value) -> Option<T>) -> impl Fn(&Value) -> Option<Option<T>> {
    move |value| if *value == Value::Null { Some(None) } else { read(value).map(Some) }
}

/// The entries of a square matrix, once it is symmetric but for rounding.
fn symmetric(path: &str, rows: &[Vec<f64>]) -> Result<Vec<f64>> {
    let (n, slack) = (rows.len(), ROUNDING * largest(&rows.concat()));
    if let Some(row) = rows.iter().position(|row| row.len() != n) {
        return Err(Error::refused(format!(
            "{path} must be square, but it has {n} rows, and row {} has {} numbers",
            row + 1,
            rows[row].len()
        )));
    }
    let places = (0..n).flat_map(|i| (0..n).map(move |j| (i, j)));
    match places.clone().find(|&(i, j)| (rows[i][j] - rows[j][i]).abs() > slack) {
        Some((i, j)) => Err(Error::refused(format!(
            "{path} must be symmetric, but row {0} has {2} in column {1}, and row {1} has {3} in column {0}. (A + Aᵀ)/2 gives the same function",
            i + 1,
            j + 1,
            rows[i][j],
            rows[j][i]
        ))),
        None => Ok(places.map(|(i, j)| (rows[i][j] + rows[j][i]) / 2.0).collect()),
    }
}

/// Eigenvalues from 1/κ to 1, unless the user has given their own.
fn read_built_in(form: &mut Form, is_used: bool) -> Result<Vec<f64>> {
    let n = form
        .field("dimension", "Dimensions", "How many variables there are.")
        .when(is_used)
        .log_slider(2.0, 500.0)
        .whole(1..=MOST_DIMENSIONS, 30)?;
    let condition = form
        .field("condition", "Condition number κ", "The largest eigenvalue, which is 1, over the smallest.")
        .when(is_used)
        .log_slider(1.0, 1e4)
        .number(1.0..=1e12, 100.0)?;
    let spacings = [("log", "Evenly on a log axis"), ("even", "Evenly"), ("clusters", "Three values")];
    let spacing = form
        .field("spacing", "Spacing", "How the eigenvalues lie between those two.")
        .when(is_used)
        .one_of(spacings.into(), Some("log"))?;
    let eigenvalue = |i: usize| {
        let share = (n - 1 - i) as f64 / (n - 1).max(1) as f64;
        match spacings[spacing].0 {
            "even" => 1.0 - share + share / condition,
            "clusters" => condition.powf(-(2.0 * share).round() / 2.0),
            _ => condition.powf(-share),
        }
    };
    Ok((0..n).map(eigenvalue).collect())
}

pub(super) fn read(form: &mut Form, seed: u64) -> Result<Arc<dyn Problem>> {
    let rows = form
        .field("matrix", "Matrix A", "The symmetric matrix of ½xᵀAx − bᵀx, a row on each line.")
        .data(
        "ArrayLike<number>[] | null",
        "a list of 1 to 1000 rows, each of as many finite numbers",
        Value::Null,
        or_null(|rows| {
            rows.as_list().filter(|rows| !rows.is_empty())?.iter().map(numbers).collect::<Option<Vec<_>>>()
        }),
    )?;
    let list = |form: &mut Form, key, label, help| {
        form.field(key, label, help).data(
            "ArrayLike<number> | null",
            "a list of 1 to 1000 finite numbers",
            Value::Null,
            or_null(numbers),
        )
    };
    let eigenvalues = list(form, "eigenvalues", "Eigenvalues", "The diagonal of A, in place of a matrix.")?;
    let built_in = read_built_in(form, rows.is_none() && eigenvalues.is_none())?;
    let matrix = match (rows, eigenvalues) {
        (Some(_), Some(_)) => {
            return Err(Error::refused(format!(
                "{} cannot be given beside a matrix, which has its own",
                form.path("eigenvalues")
            )));
        }
        (Some(rows), None) => Matrix::full(symmetric(&form.path("matrix"), &rows)?, rows.len()),
        (None, eigenvalues) => Matrix::diagonal(eigenvalues.unwrap_or(built_in)),
    };
    let n = matrix.eigenvalues.len();
    let linear = list(form, "linear", "Linear term b", "The b of ½xᵀAx − bᵀx. It is 0 if left out.")?
        .unwrap_or_else(|| vec![0.0; n]);
    if linear.len() != n {
        return Err(Error::invalid(
            form.path("linear"),
            Value::from(linear),
            format!("a list of {n} numbers, one for each variable"),
        ));
    }
    // With no linear term the origin is the minimum, so the start has an error of 1 in each eigen-direction.
    let usual = if largest(&linear) > 0.0 { vec![0.0; n] } else { matrix.combine(&vec![1.0; n]) };
    let start = form.field("start", "Start", "Where every racer begins.").numbers(
        &QuadraticProblem::names(n),
        -LARGEST..=LARGEST,
        &usual,
    )?;
    let noise = form
        .field(
            "gradientNoise",
            "Gradient noise",
            "The standard deviation of the noise on a sampled gradient.",
        )
        .slider(0.0, 1.0)
        .number(0.0..=1e6, 0.0)?;
    Ok(Arc::new(QuadraticProblem::new(matrix, linear, start, Set::read(form, n)?, noise, seed)))
}
