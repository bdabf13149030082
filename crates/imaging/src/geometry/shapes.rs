//! Rectangles, and what a matrix does to them.

use crate::geometry::{Matrix, Model};

/// A place in an image.
pub type Point = [f64; 2];

/// The distance between two points.
pub fn distance(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

/// The mean of some points.
pub fn centroid(points: &[Point]) -> Point {
    [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64)
}

/// The mean distance between where two matrices send `points`. Infinite past a horizon.
pub fn gap(points: &[Point], a: &Matrix, b: &Matrix) -> f64 {
    let total = points.iter().map(|&point| distance(a.apply(point), b.apply(point))).sum::<f64>();
    if total.is_nan() { f64::INFINITY } else { total / points.len() as f64 }
}

/// The mapping that does to offsets from `from` what `centred` does, and measures the result from `to`.
pub fn between(from: Point, centred: &Matrix, to: Point) -> Matrix {
    Matrix::translation(from.map(|coordinate| -coordinate)).then(centred).then(&Matrix::translation(to))
}

/// The derivative of `matrix` at `point`, as two rows.
pub fn jacobian(matrix: &Matrix, point: Point) -> [[f64; 2]; 2] {
    let (to, bottom) = (matrix.apply(point), matrix.0[2]);
    let divisor = bottom[0] * point[0] + bottom[1] * point[1] + bottom[2];
    [0, 1].map(|i| [0, 1].map(|j| (matrix.0[i][j] - to[i] * bottom[j]) / divisor))
}

/// Whether `matrix` exchanges left and right: whether its determinant is negative.
pub fn is_mirrored(&Matrix([a, b, c]): &Matrix) -> bool {
    (0..3).map(|j| a[j] * (b[(j + 1) % 3] * c[(j + 2) % 3] - b[(j + 2) % 3] * c[(j + 1) % 3])).sum::<f64>()
        < 0.0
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
        gap(&self.lattice(4).collect::<Vec<_>>(), a, b)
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
    /// Whether left and right change places before the turn.
    pub mirrored: bool,
}

impl Pose {
    /// What `matrix` does around `from`.
    pub fn of(matrix: &Matrix, from: [f64; 2]) -> Self {
        let [[xx, xy], [yx, yy]] = jacobian(matrix, from);
        let determinant = xx * yy - xy * yx;
        let flip = determinant.signum();
        let degrees = (flip * yx - xy).atan2(flip * xx + yy).to_degrees();
        Self { from, to: matrix.apply(from), degrees, scale: determinant.abs().sqrt(), mirrored: flip < 0.0 }
    }

    /// How far the point moves, to the right and down.
    pub fn shift(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.to[axis] - self.from[axis])
    }

    /// The similarity as a matrix.
    pub fn matrix(&self) -> Matrix {
        let (sin, cos) = self.degrees.to_radians().sin_cos();
        let (sin, cos, flip) = (sin * self.scale, cos * self.scale, if self.mirrored { -1.0 } else { 1.0 });
        between(
            self.from,
            &Matrix([[flip * cos, -sin, 0.0], [flip * sin, cos, 0.0], [0.0, 0.0, 1.0]]),
            self.to,
        )
    }
}

/// The motion of `model` that agrees best with `matrix` around `point`. A mirror is kept.
pub fn confine(matrix: &Matrix, model: Model, point: Point) -> Matrix {
    let pose = Pose::of(matrix, point);
    match model {
        Model::Translation => Pose { degrees: 0.0, scale: 1.0, ..pose }.matrix(),
        Model::Rigid => Pose { scale: 1.0, ..pose }.matrix(),
        Model::Similarity => pose.matrix(),
        Model::Affine => {
            let [[xx, xy], [yx, yy]] = jacobian(matrix, point);
            between(point, &Matrix([[xx, xy, 0.0], [yx, yy, 0.0], [0.0, 0.0, 1.0]]), pose.to)
        }
        Model::Projective => *matrix,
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
