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

    /// Takes a pixel of an image to its place in a copy that has `factor` times as many pixels a side.
    pub fn zoom(factor: f64) -> Self {
        let offset = (factor - 1.0) / 2.0;
        Self([[factor, 0.0, offset], [0.0, factor, offset], [0.0, 0.0, 1.0]])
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

    /// The mapping that does this to offsets from the point `from`, and adds the result to the point `to`.
    pub fn about(&self, from: [f64; 2], to: [f64; 2]) -> Self {
        Self::translation(from.map(|coordinate| -coordinate)).then(self).then(&Self::translation(to))
    }

    /// The same motion between copies of both images that have `factor` times as many pixels a side.
    pub fn rescaled(&self, factor: f64) -> Self {
        match self.as_shift() {
            // A shift stays exactly a shift, which is quicker to apply.
            Some(shift) => Self::translation(shift.map(|length| length * factor)),
            None => Self::zoom(factor.recip()).then(self).then(&Self::zoom(factor)),
        }
    }

    /// The same mapping, scaled so that its last entry is ±1. It has no negative zeros, which print as "-0".
    pub fn normalized(&self) -> Self {
        Self(self.0.map(|row| row.map(|entry| entry / self.0[2][2].abs() + 0.0)))
    }

    /// The shift, if the mapping is nothing else.
    pub fn as_shift(&self) -> Option<[f64; 2]> {
        Some([self.0[0][2], self.0[1][2]]).filter(|&shift| *self == Self::translation(shift))
    }

    /// The derivative at `point`, as two rows.
    pub fn jacobian(&self, point: [f64; 2]) -> [[f64; 2]; 2] {
        let (to, bottom) = (self.apply(point), self.0[2]);
        let divisor = bottom[0] * point[0] + bottom[1] * point[1] + bottom[2];
        [0, 1].map(|i| [0, 1].map(|j| (self.0[i][j] - to[i] * bottom[j]) / divisor))
    }

    /// Whether it exchanges left and right.
    pub fn is_mirrored(&self) -> bool {
        self.determinant() < 0.0
    }

    /// The mapping back, unless this one flattens the plane.
    pub fn inverse(&self) -> Option<Self> {
        let determinant = self.determinant();
        let inverse =
            Self(std::array::from_fn(|i| std::array::from_fn(|j| self.cofactor(j, i) / determinant)));
        inverse.0.as_flattened().iter().all(|entry| entry.is_finite()).then_some(inverse)
    }

    fn determinant(&self) -> f64 {
        (0..3).map(|j| self.0[0][j] * self.cofactor(0, j)).sum()
    }

    #[inline]
    fn cofactor(&self, i: usize, j: usize) -> f64 {
        let (m, i1, i2, j1, j2) = (&self.0, (i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3);
        m[i1][j1] * m[i2][j2] - m[i1][j2] * m[i2][j1]
    }
}
