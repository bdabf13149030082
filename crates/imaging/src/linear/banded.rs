//! Linear systems whose matrix is symmetric, positive definite, and zero away from its diagonal.

use super::dot::dot;

/// The lower half of such a matrix, and the right-hand side.
#[derive(Clone)]
pub struct Banded {
    /// The farthest that an entry may be from the diagonal.
    band: usize,
    /// Each row's `band` + 1 entries, of which the last is on the diagonal.
    entries: Vec<f64>,
    pub right: Vec<f64>,
}

impl Banded {
    pub fn zeros(count: usize, band: usize) -> Self {
        Self { band, entries: vec![0.0; count * (band + 1)], right: vec![0.0; count] }
    }

    /// Where column 0 of `row` would stand, so that any column within the band can be added to it.
    fn start(&self, row: usize) -> usize {
        (row + 1) * self.band
    }

    /// Adds to one entry. One above the diagonal is ignored, as its twin below stands for it.
    #[inline]
    pub fn add(&mut self, row: usize, column: usize, term: f64) {
        if column <= row {
            let index = self.start(row) + column;
            self.entries[index] += term;
        }
    }

    /// Solves by Cholesky's method. `None` if the matrix is not positive definite.
    pub fn solve(mut self) -> Option<Vec<f64>> {
        let mut x = std::mem::take(&mut self.right);
        for row in 0..x.len() {
            let (own, first) = (self.start(row), row.saturating_sub(self.band));
            for column in first..=row {
                let other = self.start(column);
                let part = |start: usize| &self.entries[start + first..start + column];
                let rest = self.entries[own + column] - dot(part(own), part(other));
                self.entries[own + column] = if column == row {
                    (rest > 0.0).then(|| rest.sqrt())?
                } else {
                    rest / self.entries[other + column]
                };
            }
            x[row] = (x[row] - dot(&self.entries[own + first..own + row], &x[first..row]))
                / self.entries[own + row];
        }
        for row in (0..x.len()).rev() {
            let own = self.start(row);
            x[row] /= self.entries[own + row];
            for column in row.saturating_sub(self.band)..row {
                x[column] -= self.entries[own + column] * x[row];
            }
        }
        Some(x)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_vector_that_the_right_side_was_made_from() {
        let (count, band) = (23, 6);
        let entry = |i: usize, j: usize| if i == j { 15.0 } else { ((i * j + i + j) as f64).sin() };
        let truth: Vec<f64> = (0..count).map(|k| (k as f64).cos()).collect();
        let mut system = Banded::zeros(count, band);
        for (i, j) in
            (0..count * count).map(|k| (k / count, k % count)).filter(|(i, j)| i.abs_diff(*j) <= band)
        {
            system.add(i, j, entry(i, j));
            system.right[i] += entry(i, j) * truth[j];
        }
        assert!(
            system.solve().unwrap().iter().zip(truth).all(|(found, truth)| (found - truth).abs() < 1e-12)
        );
        assert!(Banded::zeros(3, 1).solve().is_none());
    }
}
