//! What a mapping does around one point.

use super::shapes::Point;
use super::{Matrix, Model};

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
        let [[xx, xy], [yx, yy]] = matrix.jacobian(from);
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
        Matrix([[flip * cos, -sin, 0.0], [flip * sin, cos, 0.0], [0.0, 0.0, 1.0]]).about(self.from, self.to)
    }
}

/// The motion of `model` that agrees best with `matrix` around `point`. A mirror is kept.
pub fn restrict_to(matrix: &Matrix, model: Model, point: Point) -> Matrix {
    let pose = Pose::of(matrix, point);
    match model {
        Model::Translation => Pose { degrees: 0.0, scale: 1.0, ..pose }.matrix(),
        Model::Rigid => Pose { scale: 1.0, ..pose }.matrix(),
        Model::Similarity => pose.matrix(),
        Model::Affine => {
            let [[xx, xy], [yx, yy]] = matrix.jacobian(point);
            Matrix([[xx, xy, 0.0], [yx, yy, 0.0], [0.0, 0.0, 1.0]]).about(point, pose.to)
        }
        Model::Projective => *matrix,
    }
}
