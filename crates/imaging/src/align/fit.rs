//! The Gauss-Newton step: the small motion that best explains many local displacements.

use crate::geometry::{Matrix, Model};
use crate::geometry::{Point, Rect, between, centroid, confine, gap};
use crate::linear::Cholesky;

/// A small motion, in units where the fitted region has a radius of 1: a shift in x and y, a turn, a growth, a
/// stretch, a shear, and a tilt in x and y. Each model uses the first few.
pub type Change = [f64; 8];

/// The count of a model's parameters.
pub fn freedom(model: Model) -> usize {
    model.names().len()
}

/// Whichever model has fewer parameters.
pub fn simpler(a: Model, b: Model) -> Model {
    if freedom(a) < freedom(b) { a } else { b }
}

pub fn dot(a: &Change, b: &Change) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// What one place says about its own displacement d: the cost is ½ dᵀ · `stiffness` · d − dᵀ · `pull`.
///
/// An edge is stiff across itself and slack along itself.
#[derive(Clone, Copy)]
pub struct Constraint {
    pub at: Point,
    /// The entries xx, xy and yy.
    pub stiffness: [f64; 3],
    pub pull: [f64; 2],
}

impl Constraint {
    /// The same constraint on the whole displacement, where this one is on what is added to `present`.
    pub fn seen_from(self, [x, y]: [f64; 2]) -> Self {
        let [xx, xy, yy] = self.stiffness;
        Self { pull: [self.pull[0] + xx * x + xy * y, self.pull[1] + xy * x + yy * y], ..self }
    }
}

/// The normal equations of a set of constraints, for one model.
pub struct Fit {
    centre: Point,
    radius: f64,
    count: usize,
    /// The Cholesky factor of the normal matrix.
    factor: Cholesky,
    /// The best change.
    pub change: Change,
}

/// How far, in pixels, a unit of each parameter moves `point` across and down.
#[inline]
fn flows(point: Point, centre: Point, radius: f64) -> [Change; 2] {
    let (r, x, y) = (radius, point[0] - centre[0], point[1] - centre[1]);
    [[r, 0.0, -y, x, x, y, -x * x / r, -x * y / r], [0.0, r, x, y, -y, x, -x * y / r, -y * y / r]]
}

impl Fit {
    /// Solves for the constraints, which lie in `region`. `None` if they leave the motion undetermined.
    pub fn new(constraints: &[Constraint], model: Model, region: &Rect) -> Option<Self> {
        let (count, radius) = (freedom(model), region.size()[0].max(region.size()[1]) / 2.0);
        let (mut matrix, mut pulls) = ([[0.0; 8]; 8], [0.0; 8]);
        for &Constraint { at, stiffness: [xx, xy, yy], pull } in constraints {
            let [by_x, by_y] = flows(at, region.centre(), radius);
            for i in 0..count {
                let (force_x, force_y) = (xx * by_x[i] + xy * by_y[i], xy * by_x[i] + yy * by_y[i]);
                pulls[i] += pull[0] * by_x[i] + pull[1] * by_y[i];
                for j in 0..8 {
                    matrix[i][j] += force_x * by_x[j] + force_y * by_y[j];
                }
            }
        }
        /// A parameter with less than this share of the shifts' curvature is held only by rounding errors.
        const LEAST_CURVATURE: f64 = 1e-9;
        let factor = Cholesky::new(matrix);
        let change = factor.solve(&factor.whiten(pulls), count);
        let is_determined = factor.determines(count, LEAST_CURVATURE * (matrix[0][0] + matrix[1][1]));
        is_determined.then_some(Self { centre: region.centre(), radius, count, factor, change })
    }

    fn solve(&self, vector: Change) -> Change {
        self.factor.solve(&self.factor.whiten(vector), self.count)
    }

    /// `matrix` after `gain` times the best change. It stays within the model.
    pub fn improve(&self, matrix: &Matrix, gain: f64) -> Matrix {
        self.apply(self.change.map(|change| gain * change), matrix)
    }

    /// The two motions that are `distance` from `matrix` on average over `points`, in the least stiff direction.
    pub fn least_certain(&self, matrix: &Matrix, points: &[Point], distance: f64) -> [Matrix; 2] {
        // Inverse iteration, with the mean square displacement as the metric.
        let mut change = [1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3];
        for _ in 0..6 {
            let mut pulls = [0.0; 8];
            for flow in points.iter().flat_map(|&point| flows(point, self.centre, self.radius)) {
                let along = dot(&flow, &change) / dot(&change, &change).sqrt();
                pulls.iter_mut().zip(flow).for_each(|(pull, entry)| *pull += along * entry);
            }
            change = self.solve(pulls);
        }
        let slight = change.map(|entry| 1e-4 * entry / dot(&change, &change).sqrt());
        let gain = distance / gap(points, &self.apply(slight, &Matrix::IDENTITY), &Matrix::IDENTITY);
        [-gain, gain].map(|gain| self.apply(slight.map(|entry| gain * entry), matrix))
    }

    fn apply(&self, change: Change, matrix: &Matrix) -> Matrix {
        let [x, y, turn, growth, stretch, shear, tilt_x, tilt_y] = change;
        let (r, (sin, cos)) = (self.radius, turn.sin_cos());
        let (sin, cos) = (sin * (1.0 + growth), cos * (1.0 + growth));
        let centred = Matrix([
            [cos + stretch, shear - sin, x * r],
            [sin + shear, cos - stretch, y * r],
            [tilt_x / r, tilt_y / r, 1.0],
        ]);
        between(self.centre, &centred, self.centre).then(matrix)
    }

    /// About how far the best change moves the region, in pixels.
    pub fn length(&self) -> f64 {
        let squares =
            self.change.iter().zip([1.0, 1.0, 0.7, 0.7, 0.7, 0.7, 0.3, 0.3]).map(|(c, share)| c * c * share);
        self.radius * squares.sum::<f64>().sqrt()
    }

    /// The standard error of the fitted motion, in pixels, as a mean over `points`.
    ///
    /// It is the sandwich estimate: it comes from how much the constraints disagree, not from a noise model.
    pub fn standard_error(&self, constraints: &[Constraint], points: &[Point]) -> f64 {
        let mut scatter = [[0.0; 8]; 8];
        for constraint in constraints {
            let [by_x, by_y] = flows(constraint.at, self.centre, self.radius);
            let pull: Change =
                std::array::from_fn(|i| constraint.pull[0] * by_x[i] + constraint.pull[1] * by_y[i]);
            for (row, along) in scatter.iter_mut().zip(pull).take(self.count) {
                row.iter_mut().zip(pull).for_each(|(entry, across)| *entry += along * across);
            }
        }
        let error = |point| {
            let influences = flows(point, self.centre, self.radius).map(|flow| self.solve(flow));
            influences.iter().map(|v| dot(v, &scatter.map(|row| dot(&row, v)))).sum::<f64>().abs().sqrt()
        };
        points.iter().copied().map(error).sum::<f64>() / points.len() as f64
    }
}

/// The motion of `model` that is nearest to `matrix` at the places of `weights`, which lie in `region`. Each place
/// counts by its stiffness. A mirror is kept.
pub fn nearest(matrix: &Matrix, model: Model, weights: &[Constraint], region: &Rect) -> Matrix {
    let points: Vec<Point> = weights.iter().map(|weight| weight.at).collect();
    let mut near = confine(matrix, model, centroid(&points));
    for _ in 0..2 {
        let Some(back) = near.inverse() else { break };
        let constraint = |&Constraint { at, stiffness, .. }| {
            let wanted = back.apply(matrix.apply(at));
            Constraint { at, stiffness, pull: [0.0; 2] }.seen_from([0, 1].map(|axis| wanted[axis] - at[axis]))
        };
        let constraints: Vec<Constraint> = weights.iter().map(constraint).collect();
        near = Fit::new(&constraints, model, region).map_or(near, |fit| fit.improve(&near, 1.0));
    }
    near
}
