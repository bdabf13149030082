//! Mappings of the plane.

use descent_lab_settings::Value;
use descent_lab_settings::{Error, Result};
use serde::Serialize;

/// Three rows of three that take `(x, y, 1)` to its image, with x to the right and y down.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Matrix(pub [[f64; 3]; 3]);

impl Matrix {
    /// The mapping that moves nothing.
    pub const IDENTITY: Self = Self::translation([0.0, 0.0]);

    /// A shift.
    pub const fn translation([x, y]: [f64; 2]) -> Self {
        Self([[1.0, 0.0, x], [0.0, 1.0, y], [0.0, 0.0, 1.0]])
    }

    /// Reads three rows of three numbers, which errors will call `key`. Fails unless they have an inverse.
    pub fn read(key: &str, given: &Value) -> Result<Self> {
        let row = |row: &Value| {
            <[f64; 3]>::try_from(&*row.as_numbers()?).ok().filter(|row| row.iter().all(|n| n.abs() < 1e15))
        };
        let matrix = match given.as_list() {
            Some([top, middle, bottom]) => (|| Some(Self([row(top)?, row(middle)?, row(bottom)?])))(),
            _ => None,
        };
        let matrix = matrix
            .ok_or_else(|| Error::invalid(key, given, "three rows of three numbers, each under 1e15"))?;
        matrix.inverse().ok_or_else(|| Error::invalid(key, "singular", "a matrix with an inverse"))?;
        Ok(matrix)
    }

    /// Where a point goes. A point on or behind the horizon goes to NaN.
    #[inline]
    pub fn apply(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [u, v, w] = self.0.map(|row| row[0] * x + row[1] * y + row[2]);
        let scale = if w > 0.0 { w.recip() } else { f64::NAN };
        [u * scale, v * scale]
    }

    /// This mapping, followed by `next`.
    pub fn then(&self, next: &Self) -> Self {
        Self(next.0.map(|row| std::array::from_fn(|j| (0..3).map(|k| row[k] * self.0[k][j]).sum())))
    }

    /// The mapping back, unless this one flattens the plane.
    pub fn inverse(&self) -> Option<Self> {
        let m = &self.0;
        let cofactor = |i: usize, j: usize| {
            let (i1, i2, j1, j2) = ((i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3);
            m[i1][j1] * m[i2][j2] - m[i1][j2] * m[i2][j1]
        };
        let determinant: f64 = (0..3).map(|j| m[0][j] * cofactor(0, j)).sum();
        let inverse = Self(std::array::from_fn(|i| std::array::from_fn(|j| cofactor(j, i) / determinant)));
        inverse.0.as_flattened().iter().all(|entry| entry.is_finite()).then_some(inverse)
    }
}
