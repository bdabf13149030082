//! Cholesky's method, for the normal equations of a motion with up to eight parameters.

/// A number for each parameter.
pub type Vector = [f64; 8];

/// The lower factor L of a symmetric matrix L Lᵀ. Its first rows are the factor for the first parameters alone.
#[derive(Clone, Copy)]
pub struct Cholesky([Vector; 8]);

impl Cholesky {
    /// Reads the lower triangle of `matrix`. From the first parameter that it leaves open, all is NaN or infinite.
    pub fn new(matrix: [Vector; 8]) -> Self {
        let mut lower = matrix;
        for i in 0..8 {
            for j in 0..=i {
                let rest = lower[i][j] - (0..j).map(|k| lower[i][k] * lower[j][k]).sum::<f64>();
                lower[i][j] = if i == j { rest.sqrt() } else { rest / lower[j][j] };
            }
        }
        Self(lower)
    }

    /// Whether each of the first `count` parameters has more than `floor` of curvature that no earlier one explains.
    pub fn determines(&self, count: usize, floor: f64) -> bool {
        (0..count).all(|i| self.0[i][i].powi(2) > floor)
    }

    /// L⁻¹ `vector`. Of a gradient, the square of each entry is what its parameter gains.
    pub fn whiten(&self, mut vector: Vector) -> Vector {
        for (i, row) in self.0.iter().enumerate() {
            vector[i] = (vector[i] - (0..i).map(|k| row[k] * vector[k]).sum::<f64>()) / row[i];
        }
        vector
    }

    /// The solution in the first `count` parameters, for a right side that has been through [`Self::whiten`].
    pub fn solve(&self, whitened: &Vector, count: usize) -> Vector {
        let mut solution = [0.0; 8];
        for i in (0..count).rev() {
            let later: f64 = (i + 1..count).map(|k| self.0[k][i] * solution[k]).sum();
            solution[i] = (whitened[i] - later) / self.0[i][i];
        }
        solution
    }
}
