//! A value with its first and second derivatives, and the chain rule for them.

use std::array::from_fn;

/// A function of x and y near one point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Jet {
    /// The value.
    pub value: f64,
    /// The first derivatives.
    pub gradient: [f64; 2],
    /// The second derivatives.
    pub hessian: [[f64; 2]; 2],
}

/// A product in which 0 wins over infinity. So √(x² + y²) has the slope 0 at its tip, and not NaN.
pub fn times(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

impl Jet {
    pub(crate) fn constant(value: f64) -> Self {
        Self { value, gradient: [0.0; 2], hessian: [[0.0; 2]; 2] }
    }

    /// f(u), from f′ and f″.
    pub(super) fn of_one(value: f64, u: &Self, [slope, curvature]: [f64; 2]) -> Self {
        Self::of_two(value, [u, &Self::constant(0.0)], [slope, 0.0], [curvature, 0.0, 0.0])
    }

    /// f(u, v), from its slopes in u and v, and its second derivatives in uu, uv and vv.
    pub(super) fn of_two(
        value: f64,
        [u, v]: [&Self; 2],
        [by_u, by_v]: [f64; 2],
        [uu, uv, vv]: [f64; 3],
    ) -> Self {
        let (du, dv) = (u.gradient, v.gradient);
        let second = |i: usize, j: usize| {
            times(by_u, u.hessian[i][j])
                + times(by_v, v.hessian[i][j])
                + times(uu, du[i] * du[j])
                + times(uv, du[i] * dv[j] + dv[i] * du[j])
                + times(vv, dv[i] * dv[j])
        };
        let gradient = from_fn(|i| times(by_u, du[i]) + times(by_v, dv[i]));
        Self { value, gradient, hessian: from_fn(|i| from_fn(|j| second(i, j))) }
    }

    /// The value of the quadratic that has these derivatives, at an offset from their point.
    pub fn quadratic(&self, [u, v]: [f64; 2]) -> f64 {
        let [[xx, xy], [_, yy]] = self.hessian;
        self.value
            + self.gradient[0] * u
            + self.gradient[1] * v
            + 0.5 * (xx * u * u + yy * v * v)
            + xy * u * v
    }

    /// The two eigenvalues of the Hessian, from the lower.
    pub fn curvatures(&self) -> [f64; 2] {
        let [[xx, xy], [_, yy]] = self.hessian;
        let (mean, spread) = ((xx + yy) / 2.0, ((xx - yy) / 2.0).hypot(xy));
        [mean - spread, mean + spread]
    }
}
