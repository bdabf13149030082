//! The whole motion between two images.

use super::Bend;
use super::shapes::{Point, distance};
use crate::geometry::Matrix;

/// Takes a pixel p of the fixed image to `matrix`(p + `bend`(p)) in the moving image.
#[derive(Clone, Debug, PartialEq)]
pub struct Transform {
    /// The part that keeps lines straight.
    pub matrix: Matrix,
    /// The rest, if there is any.
    pub bend: Option<Bend>,
}

impl From<Matrix> for Transform {
    fn from(matrix: Matrix) -> Self {
        Self { matrix, bend: None }
    }
}

impl Transform {
    /// The place in the moving image of a point of the fixed one. It is NaN on or behind the horizon.
    #[inline]
    pub fn map(&self, [x, y]: Point) -> Point {
        let [dx, dy] = self.bend.as_ref().map_or([0.0; 2], |bend| bend.at([x, y]));
        self.matrix.apply([x + dx, y + dy])
    }

    /// Fills `places` with [`Transform::map`] of `first` and of the pixels to its right.
    pub fn map_row(&self, [left, y]: Point, places: &mut [Point]) {
        let bend = self.bend.as_ref().map(|bend| bend.along_row(y));
        for (column, place) in (0..).zip(places) {
            let x = left + f64::from(column);
            let [dx, dy] = bend.as_ref().map_or([0.0; 2], |bend| bend(x));
            *place = self.matrix.apply([x + dx, y + dy]);
        }
    }

    /// About the inverse of a small motion: the inverse matrix, with the bend negated.
    pub(crate) fn opposite(&self) -> Option<Self> {
        let negate =
            |bend: &Bend| Bend { shifts: bend.shifts.iter().map(|&[x, y]| [-x, -y]).collect(), ..*bend };
        Some(Self { matrix: self.matrix.inverse()?, bend: self.bend.as_ref().map(negate) })
    }

    /// The point of the fixed image that [`Transform::map`] takes to `point`. It is NaN if there is none.
    pub fn unmap(&self, point: Point) -> Point {
        /// Newton's method takes about four steps on a bend that does not fold.
        const MOST_STEPS: usize = 50;
        const EXACT: f64 = 1e-9;
        let target = self.matrix.inverse().map_or([f64::NAN; 2], |inverse| inverse.apply(point));
        let Some(bend) = &self.bend else { return target };
        let bent = |[x, y]: Point| {
            let [dx, dy] = bend.at([x, y]);
            [x + dx, y + dy]
        };
        let (mut guess, nudge) = (target, 1e-4 * bend.spacing);
        for _ in 0..MOST_STEPS {
            let here = bent(guess);
            if distance(here, target) < EXACT * bend.spacing {
                return guess;
            }
            let slope = |to: Point| [0, 1].map(|axis| (to[axis] - here[axis]) / nudge);
            let [xx, yx] = slope(bent([guess[0] + nudge, guess[1]]));
            let [xy, yy] = slope(bent([guess[0], guess[1] + nudge]));
            let [x, y] = [0, 1].map(|axis| (target[axis] - here[axis]) / (xx * yy - xy * yx));
            let step = [yy * x - xy * y, xx * y - yx * x];
            // The slopes say little about what lies more than half a cell away.
            let share = (0.5 * bend.spacing / distance(step, [0.0; 2])).min(1.0);
            guess = [0, 1].map(|axis| guess[axis] + share * step[axis]);
        }
        [f64::NAN; 2]
    }
}
