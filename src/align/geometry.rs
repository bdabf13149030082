//! Rectangles, and what a matrix does to them.

use crate::registration::{Matrix, Model, Motion};

/// A place in an image.
pub type Point = [f64; 2];

/// The distance between two points.
pub fn distance(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

/// An upright rectangle.
#[derive(Clone, Copy, Debug)]
pub struct Rect {
    pub low: Point,
    pub high: Point,
}

impl Rect {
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
    pub fn gap(&self, a: &Matrix, b: &Matrix) -> f64 {
        let mean = self.lattice(5).map(|point| distance(a.apply(point), b.apply(point))).sum::<f64>() / 25.0;
        if mean.is_nan() { f64::INFINITY } else { mean }
    }
}

/// The similarity that is nearest to a mapping around one point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// The point, in the fixed image.
    pub from: [f64; 2],
    /// Its place in the moving image.
    pub to: [f64; 2],
    /// The turn, clockwise, from −180 to 180.
    pub degrees: f64,
    /// The factor by which lengths grow: the root of the factor for areas.
    pub scale: f64,
}

impl Pose {
    /// What `matrix` does around `from`.
    pub fn of(matrix: &Matrix, from: [f64; 2]) -> Self {
        let (to, [top, middle, bottom]) = (matrix.apply(from), matrix.0);
        let divisor = bottom[0] * from[0] + bottom[1] * from[1] + bottom[2];
        let [xx, xy] = [0, 1].map(|j| (top[j] - to[0] * bottom[j]) / divisor);
        let [yx, yy] = [0, 1].map(|j| (middle[j] - to[1] * bottom[j]) / divisor);
        Self {
            from,
            to,
            degrees: (yx - xy).atan2(xx + yy).to_degrees(),
            scale: (xx * yy - xy * yx).abs().sqrt(),
        }
    }

    /// How far the point moves, to the right and down.
    pub fn shift(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.to[axis] - self.from[axis])
    }

    /// The similarity as a matrix.
    pub fn matrix(&self) -> Matrix {
        Motion::new([0.0, 0.0, self.degrees, self.scale]).between(self.from, self.to)
    }
}

/// The motion of `model` that agrees best with `matrix` around `point`.
pub fn confine(matrix: &Matrix, model: Model, point: Point) -> Matrix {
    let pose = Pose::of(matrix, point);
    match model {
        Model::Translation => Pose { degrees: 0.0, scale: 1.0, ..pose }.matrix(),
        Model::Rigid => Pose { scale: 1.0, ..pose }.matrix(),
        Model::Similarity => pose.matrix(),
        Model::Affine => {
            let [top, middle, bottom] = matrix.0;
            let divisor = bottom[0] * point[0] + bottom[1] * point[1] + bottom[2];
            let row = |row: [f64; 3], to: f64| {
                let [by_x, by_y] = [0, 1].map(|j| (row[j] - to * bottom[j]) / divisor);
                [by_x, by_y, to - by_x * point[0] - by_y * point[1]]
            };
            Matrix([row(top, pose.to[0]), row(middle, pose.to[1]), [0.0, 0.0, 1.0]])
        }
        Model::Projective => *matrix,
    }
}
