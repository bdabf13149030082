//! How far weighted points spread, which tells a whole layer from a subject.

use crate::geometry::Point;

/// The weighted sums of 1, x, y, xx, xy and yy.
#[derive(Default)]
pub struct Spread([f64; 6]);

impl Spread {
    /// Adds a point, whose weight may be negative.
    pub fn add(&mut self, [x, y]: Point, weight: f64) {
        self.0.iter_mut().zip([1.0, x, y, x * x, x * y, y * y]).for_each(|(sum, term)| *sum += weight * term);
    }

    /// The root of the determinant of the covariance, which is in proportion to the points' area.
    pub fn area(&self) -> f64 {
        let [_, x, y, xx, xy, yy] = self.0.map(|sum| sum / self.0[0]);
        ((xx - x * x).max(0.0) * (yy - y * y) - (xy - x * y).powi(2)).max(0.0).sqrt()
    }
}
