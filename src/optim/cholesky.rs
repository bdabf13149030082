//! Solves a linear system whose matrix is symmetric and positive definite.

use super::vector::{add_scaled, dot};

/// The lower triangular L of A = LLᵀ, a row at a time.
pub struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    /// Factors `a` + `shift` · I, unless that is not positive definite. `a` holds `n` rows of `n`.
    pub fn new(a: &[f64], n: usize, shift: f64) -> Option<Self> {
        let mut rows: Vec<Vec<f64>> = Vec::with_capacity(n);
        for i in 0..n {
            let mut row = Vec::with_capacity(i + 1);
            for (j, above) in rows.iter().enumerate() {
                row.push((a[i * n + j] - dot(&row, above)) / above[j]);
            }
            row.push(Some(a[i * n + i] + shift - dot(&row, &row)).filter(|&pivot| pivot > 0.0)?.sqrt());
            rows.push(row);
        }
        Some(Self(rows))
    }

    /// The x of Ax = b.
    pub fn solve(&self, b: &[f64]) -> Vec<f64> {
        let mut x = Vec::with_capacity(b.len());
        for (i, row) in self.0.iter().enumerate() {
            x.push((b[i] - dot(&x, row)) / row[i]);
        }
        for (i, row) in self.0.iter().enumerate().rev() {
            x[i] /= row[i];
            let solved = x[i];
            add_scaled(&mut x[..i], -solved, row);
        }
        x
    }
}
