//! The Gauss-Newton step: the small motion that best meets many constraints.

use super::constraint::Constraint;
use crate::geometry::{Matrix, Model, Motion, Point, Rect, mean_distance};
use crate::linear::{Cholesky, dot};

/// The parameters of a small motion, in units where the fitted region has a radius of 1: a shift in x and y, a turn,
/// a change of scale, a stretch, a shear, and a tilt in x and y. Each model uses the first few.
type Params = [f64; 8];

/// The normal equations of some constraints. The models are nested, so one factorization serves all simpler ones too.
#[derive(Clone, Copy)]
pub struct NormalEquations {
    centre: Point,
    radius: f64,
    /// The Cholesky factor L of the Hessian.
    factor: Cholesky,
    /// L⁻¹ times the gradient.
    whitened: Params,
    /// The Hessian's diagonal entries for the two shifts.
    shift_curvatures: [f64; 2],
}

/// The solution of the normal equations within one model.
#[derive(Clone, Copy)]
pub struct Step {
    pub equations: NormalEquations,
    pub model: Model,
    pub params: Params,
}

/// How far, in pixels, a unit of each parameter moves `point` across and down.
#[inline]
fn jacobian(point: Point, centre: Point, radius: f64) -> [Params; 2] {
    let (r, x, y) = (radius, point[0] - centre[0], point[1] - centre[1]);
    let (u, v) = (-x * r.recip(), -y * r.recip());
    [[r, 0.0, -y, x, x, y, x * u, x * v], [0.0, r, x, y, -y, x, y * u, y * v]]
}

/// The Hessian and the gradient of some constraints, before they are factorized.
#[derive(Clone, Copy)]
pub(super) struct Sums {
    hessian: [Params; 8],
    gradient: Params,
}

/// The centre of a region, and half of its longer side.
fn centre_and_radius(region: &Rect) -> (Point, f64) {
    (region.centre(), region.size()[0].max(region.size()[1]) / 2.0)
}

impl Sums {
    pub const ZERO: Self = Self { hessian: [[0.0; 8]; 8], gradient: [0.0; 8] };

    /// Sums the constraints, which lie in `region`, for all models up to `most_general`.
    pub fn new(constraints: &[Constraint], most_general: Model, region: &Rect) -> Self {
        let (count, (centre, radius)) = (most_general.parameter_count(), centre_and_radius(region));
        let mut sums = Self::ZERO;
        for &Constraint { at, hessian: [xx, xy, yy], gradient } in constraints {
            let [by_x, by_y] = jacobian(at, centre, radius);
            for i in 0..count {
                let (across, down) = (xx * by_x[i] + xy * by_y[i], xy * by_x[i] + yy * by_y[i]);
                sums.gradient[i] += gradient[0] * by_x[i] + gradient[1] * by_y[i];
                for j in 0..8 {
                    sums.hessian[i][j] += across * by_x[j] + down * by_y[j];
                }
            }
        }
        sums
    }

    /// These sums, plus `factor` times the `other` ones.
    pub fn plus(mut self, factor: f64, other: &Self) -> Self {
        let own = self.hessian.as_flattened_mut().iter_mut().chain(&mut self.gradient);
        let terms = other.hessian.as_flattened().iter().chain(&other.gradient);
        own.zip(terms).for_each(|(sum, term)| *sum += factor * term);
        self
    }

    /// The `region` is the one that they were summed for.
    pub fn factorized(&self, region: &Rect) -> NormalEquations {
        let ((centre, radius), factor) = (centre_and_radius(region), Cholesky::new(self.hessian));
        let shift_curvatures = [self.hessian[0][0], self.hessian[1][1]];
        NormalEquations { centre, radius, factor, whitened: factor.whiten(self.gradient), shift_curvatures }
    }
}

impl NormalEquations {
    /// Sums the constraints, which lie in `region`, for all models up to `most_general`.
    pub fn new(constraints: &[Constraint], most_general: Model, region: &Rect) -> Self {
        Sums::new(constraints, most_general, region).factorized(region)
    }

    /// The best step within `model`. `None` if the constraints leave it undetermined.
    pub fn solve(&self, model: Model) -> Option<Step> {
        /// A parameter with less than this share of the shifts' curvature is held only by rounding errors.
        const LEAST_CURVATURE: f64 = 1e-9;
        let (count, [across, down]) = (model.parameter_count(), self.shift_curvatures);
        let is_determined = self.factor.determines(count, LEAST_CURVATURE * (across + down));
        is_determined.then(|| Step {
            equations: *self,
            model,
            params: self.factor.solve(&self.whitened, count),
        })
    }

    /// The curvature of the match under a shift in x and in y, for each pixel squared.
    fn curvatures_in_pixels(&self) -> [f64; 2] {
        self.shift_curvatures.map(|curvature| curvature / self.radius.powi(2))
    }

    #[inline]
    fn jacobian(&self, point: Point) -> [Params; 2] {
        jacobian(point, self.centre, self.radius)
    }

    /// The small motion with these parameters, followed by `matrix`.
    fn compose(&self, params: Params, matrix: &Matrix) -> Matrix {
        let ([x, y, turn, growth, stretch, shear, tilt_x, tilt_y], r) = (params, self.radius);
        let motion =
            Motion::with_radians([x * r, y * r, turn, 1.0 + growth, stretch, shear, tilt_x / r, tilt_y / r]);
        motion.between(self.centre, self.centre).then(matrix)
    }
}

impl Step {
    /// The best step within `model` for constraints that lie in `region`. `None` if they leave it undetermined.
    pub fn new(constraints: &[Constraint], model: Model, region: &Rect) -> Option<Self> {
        NormalEquations::new(constraints, model, region).solve(model)
    }

    /// `matrix` after `gain` times this step. The update is compositional, so a matrix of the model stays within it.
    pub fn applied_to(&self, matrix: &Matrix, gain: f64) -> Matrix {
        self.equations.compose(self.params.map(|param| gain * param), matrix)
    }

    /// How far the step moves `point`, to first order.
    #[inline]
    pub fn displacement(&self, point: Point) -> [f64; 2] {
        self.equations.jacobian(point).map(|row| dot(&row, &self.params))
    }

    /// About how far the step moves its whole region, in pixels.
    pub fn length(&self) -> f64 {
        /// The mean square of the displacement that a unit of each parameter causes over a square, rounded.
        const MEAN_SQUARES: Params = [1.0, 1.0, 0.7, 0.7, 0.7, 0.7, 0.3, 0.3];
        let squares = self.params.iter().zip(MEAN_SQUARES).map(|(param, share)| param * param * share);
        self.equations.radius * squares.sum::<f64>().sqrt()
    }

    /// How far the step moves the places of the constraints, as a root mean square in pixels.
    pub fn length_at(&self, constraints: &[Constraint]) -> f64 {
        let squares =
            constraints.iter().map(|one| self.displacement(one.at)).map(|moved| dot(&moved, &moved));
        (squares.sum::<f64>() / constraints.len() as f64).sqrt()
    }

    /// What this step does beyond `other`, to first order.
    pub fn minus(&self, other: &Self) -> Self {
        Self { params: std::array::from_fn(|k| self.params[k] - other.params[k]), ..*self }
    }

    /// The inverse of the Hessian times `vector`.
    fn inverse_times(&self, vector: Params) -> Params {
        let factor = &self.equations.factor;
        factor.solve(&factor.whiten(vector), self.model.parameter_count())
    }

    /// The two motions that are `distance` from `matrix` on average over `points`, in the direction of least curvature.
    pub fn least_certain(&self, matrix: &Matrix, points: &[Point], distance: f64) -> [Matrix; 2] {
        /// Inverse iteration needs few rounds where it matters, which is where one direction is far the weakest.
        const ROUNDS: usize = 6;
        /// A step this short is linear, so its displacement can be scaled to any length.
        const PROBE: f64 = 1e-4;
        // The start has a part in every direction. The metric is the mean square displacement of the points.
        let mut direction = [1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3];
        for _ in 0..ROUNDS {
            let mut product = [0.0; 8];
            for row in points.iter().flat_map(|&point| self.equations.jacobian(point)) {
                let along = dot(&row, &direction) / dot(&direction, &direction).sqrt();
                product.iter_mut().zip(row).for_each(|(sum, entry)| *sum += along * entry);
            }
            direction = self.inverse_times(product);
        }
        let probe = direction.map(|entry| PROBE * entry / dot(&direction, &direction).sqrt());
        let gain = distance
            / mean_distance(points, &self.equations.compose(probe, &Matrix::IDENTITY), &Matrix::IDENTITY);
        [-gain, gain].map(|gain| self.equations.compose(probe.map(|entry| gain * entry), matrix))
    }

    /// The standard error of the fitted motion, in pixels, as a mean over `points`.
    ///
    /// It is the sandwich estimate, which comes from how much the constraints disagree and needs no model of the
    /// noise. It takes them as they are, so it holds only once the step is short.
    pub fn standard_error(&self, constraints: &[Constraint], points: &[Point]) -> f64 {
        let mut covariance = [[0.0; 8]; 8];
        for Constraint { at, gradient: [x, y], .. } in constraints {
            let [by_x, by_y] = self.equations.jacobian(*at);
            let gradient: Params = std::array::from_fn(|i| x * by_x[i] + y * by_y[i]);
            for (row, along) in covariance.iter_mut().zip(gradient).take(self.model.parameter_count()) {
                row.iter_mut().zip(gradient).for_each(|(entry, across)| *entry += along * across);
            }
        }
        let error = |point| {
            let influences = self.equations.jacobian(point).map(|row| self.inverse_times(row));
            influences.iter().map(|v| dot(v, &covariance.map(|row| dot(&row, v)))).sum::<f64>().abs().sqrt()
        };
        points.iter().copied().map(error).sum::<f64>() / points.len() as f64
    }

    /// The variance of the noise, judged by how much the constraints still disagree after the step.
    fn residual_variance(&self, constraints: &[Constraint]) -> f64 {
        let square = |constraint: &Constraint| {
            let rest = constraint.offset_by(self.displacement(constraint.at).map(|length| -length)).gradient;
            dot(&rest, &rest)
        };
        constraints.iter().map(square).sum::<f64>()
            / self.equations.curvatures_in_pixels().iter().sum::<f64>()
    }

    /// The standard error of the shift alone, in pixels.
    pub fn shift_error(&self, constraints: &[Constraint]) -> f64 {
        let [across, down] = self.equations.curvatures_in_pixels();
        (self.residual_variance(constraints) * (across.recip() + down.recip())).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REGION: Rect = Rect { low: [10.0, 20.0], high: [210.0, 120.0] };

    #[test]
    fn a_few_steps_recover_a_perspective_from_exact_points() {
        let truth = Matrix([[1.02, 0.03, 4.0], [-0.05, 0.97, -2.0], [1e-4, -2e-4, 1.0]]);
        let mut matrix = Matrix::IDENTITY;
        for _ in 0..4 {
            let back = matrix.inverse().unwrap();
            let constraints: Vec<_> = REGION
                .lattice(4)
                .map(|at| Constraint::towards(at, back.apply(truth.apply(at)), 1.0))
                .collect();
            matrix = Step::new(&constraints, Model::Projective, &REGION).unwrap().applied_to(&matrix, 1.0);
        }
        assert!(REGION.mean_distance(&matrix, &truth) < 1e-9);
    }

    /// A mean of n points that each miss by d has the standard error d / √n.
    #[test]
    fn both_standard_errors_of_a_shift_are_those_of_a_mean() {
        let miss =
            |(k, at): (usize, Point)| Constraint::towards(at, [at[0] + [0.3, -0.3][k % 2], at[1]], 5.0);
        let constraints: Vec<_> = REGION.lattice(6).enumerate().map(miss).collect();
        let step = Step::new(&constraints, Model::Translation, &REGION).unwrap();
        for error in [step.shift_error(&constraints), step.standard_error(&constraints, &[[0.0; 2]])] {
            assert!((error - 0.3 / 6.0).abs() < 1e-12);
        }
    }

    #[test]
    fn edges_of_one_direction_leave_a_shift_undetermined() {
        let edge = |at| Constraint { at, hessian: [1.0, 1.0, 1.0], gradient: [0.5, 0.5] };
        assert!(
            Step::new(&REGION.lattice(4).map(edge).collect::<Vec<_>>(), Model::Translation, &REGION)
                .is_none()
        );
    }
}
