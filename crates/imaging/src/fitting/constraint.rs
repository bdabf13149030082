//! One local measurement of displacement.

use crate::geometry::Point;

/// What one place says about its own displacement d, as a quadratic: the match improves by
/// dᵀ · `gradient` − ½ dᵀ · `hessian` · d.
///
/// An edge has a large curvature across itself and none along itself. So it constrains only one direction.
#[derive(Clone, Copy)]
pub struct Constraint {
    /// In pixels of the fixed image.
    pub at: Point,
    /// The entries xx, xy and yy.
    pub hessian: [f64; 3],
    pub gradient: [f64; 2],
}

impl Constraint {
    /// Asks that the point `at` go to `target`, with the same `weight` in every direction.
    pub fn towards(at: Point, target: Point, weight: f64) -> Self {
        Self {
            at,
            hessian: [weight, 0.0, weight],
            gradient: [0, 1].map(|axis| weight * (target[axis] - at[axis])),
        }
    }

    /// How much the match improves under a `displacement`.
    pub fn gain(&self, displacement: [f64; 2]) -> f64 {
        let ([x, y], [xx, xy, yy]) = (displacement, self.hessian);
        x * self.gradient[0] + y * self.gradient[1] - 0.5 * (xx * x * x + 2.0 * xy * x * y + yy * y * y)
    }

    /// The same constraint on the whole displacement, where this one is on what is added to `present`.
    pub fn offset_by(self, present: [f64; 2]) -> Self {
        let ([x, y], [xx, xy, yy]) = (present, self.hessian);
        Self { gradient: [self.gradient[0] + xx * x + xy * y, self.gradient[1] + xy * x + yy * y], ..self }
    }
}
