//! Points, rectangles and ellipses, and what a matrix does to them.

use crate::geometry::Matrix;

/// A place in an image.
pub type Point = [f64; 2];

/// The distance between two points.
pub fn distance(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

/// The length of the line from one point to another, and its direction in degrees.
pub fn polar(from: Point, to: Point) -> (f64, f64) {
    (distance(from, to), (to[1] - from[1]).atan2(to[0] - from[0]).to_degrees())
}

/// The mean of some points.
pub fn centroid(points: &[Point]) -> Point {
    [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64)
}

/// The mean distance between where two matrices send `points`. Infinite past a horizon.
pub fn mean_distance(points: &[Point], a: &Matrix, b: &Matrix) -> f64 {
    let total = points.iter().map(|&point| distance(a.apply(point), b.apply(point))).sum::<f64>();
    if total.is_nan() { f64::INFINITY } else { total / points.len() as f64 }
}

/// An upright rectangle.
#[derive(Clone, Copy, Debug)]
pub struct Rect {
    pub low: Point,
    pub high: Point,
}

impl Rect {
    /// The rectangle from the first pixel of an image of this width and height to its last.
    pub fn of_image(size: [usize; 2]) -> Self {
        Self { low: [0.0; 2], high: size.map(|length| length as f64 - 1.0) }
    }

    pub fn size(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.high[axis] - self.low[axis])
    }

    pub fn area(&self) -> f64 {
        self.size()[0] * self.size()[1]
    }

    /// The point that lies these fractions of the way across and down.
    pub fn at(&self, fractions: [f64; 2]) -> Point {
        [0, 1].map(|axis| self.low[axis] + fractions[axis] * self.size()[axis])
    }

    pub fn centre(&self) -> Point {
        self.at([0.5, 0.5])
    }

    pub fn contains(&self, point: Point) -> bool {
        (0..2).all(|axis| (self.low[axis]..=self.high[axis]).contains(&point[axis]))
    }

    /// `count` × `count` points, evenly spread from corner to corner.
    pub fn lattice(self, count: usize) -> impl Iterator<Item = Point> {
        (0..count * count)
            .map(move |k| self.at([k % count, k / count].map(|i| i as f64 / (count - 1) as f64)))
    }

    /// The rectangle around this one's image. It is the whole plane if the horizon cuts this one.
    pub fn mapped(&self, matrix: &Matrix) -> Self {
        let mut around = Self { low: [f64::MAX; 2], high: [f64::MIN; 2] };
        for corner in self.lattice(2).map(|corner| matrix.apply(corner)) {
            if corner[0].is_nan() {
                return Self { low: [f64::MIN; 2], high: [f64::MAX; 2] };
            }
            around.low = [0, 1].map(|axis| around.low[axis].min(corner[axis]));
            around.high = [0, 1].map(|axis| around.high[axis].max(corner[axis]));
        }
        around
    }

    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let low = [0, 1].map(|axis| self.low[axis].max(other.low[axis]));
        let high = [0, 1].map(|axis| self.high[axis].min(other.high[axis]));
        (low[0] < high[0] && low[1] < high[1]).then_some(Self { low, high })
    }

    /// The mean distance between where two matrices send this rectangle. Infinite past a horizon.
    pub fn mean_distance(&self, a: &Matrix, b: &Matrix) -> f64 {
        mean_distance(&self.lattice(4).collect::<Vec<_>>(), a, b)
    }
}

/// The ellipse that has the same mean and covariance as some points.
pub struct Ellipse {
    centre: Point,
    /// The entries xx, xy and yy.
    covariance: [f64; 3],
}

impl Ellipse {
    pub fn around(points: &[Point]) -> Self {
        let centre = centroid(points);
        let moment = |[i, j]: [usize; 2]| {
            points.iter().map(|point| (point[i] - centre[i]) * (point[j] - centre[j])).sum::<f64>()
                / points.len() as f64
        };
        Self { centre, covariance: [[0, 0], [0, 1], [1, 1]].map(moment) }
    }

    fn determinant(&self) -> f64 {
        self.covariance[0] * self.covariance[2] - self.covariance[1].powi(2)
    }

    pub fn area(&self) -> f64 {
        4.0 * std::f64::consts::PI * self.determinant().max(0.0).sqrt()
    }

    /// 0 at the centre, and 1 on the rim.
    pub fn radius_of(&self, point: Point) -> f64 {
        let ([xx, xy, yy], x, y) = (self.covariance, point[0] - self.centre[0], point[1] - self.centre[1]);
        ((yy * x * x - 2.0 * xy * x * y + xx * y * y) / self.determinant()).sqrt() / 2.0
    }
}
