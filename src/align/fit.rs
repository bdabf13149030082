//! The Gauss-Newton step: the small motion that best explains many local displacements.

use super::geometry::{Point, Rect};
use crate::optim::vector::dot;
use crate::registration::{Matrix, Model, Motion};

/// The parameters of [`Motion`], as changes, in units where the fitted region has a radius of 1.
pub type Change = [f64; 8];

/// What one place says about its own displacement d: the cost is ½ dᵀ · `stiffness` · d − dᵀ · `pull`.
///
/// An edge is stiff across itself and slack along itself.
#[derive(Clone, Copy)]
pub struct Spring {
    pub at: Point,
    /// The entries xx, xy and yy.
    pub stiffness: [f64; 3],
    pub pull: [f64; 2],
}

/// The normal equations of a set of springs, for one model.
pub struct Fit {
    centre: Point,
    radius: f64,
    count: usize,
    /// The Cholesky factor of the normal matrix.
    factor: [Change; 8],
    /// The best change.
    pub change: Change,
}

impl Fit {
    /// Solves for the springs, which lie in `region`. `None` if they leave the motion undetermined.
    pub fn new(springs: &[Spring], model: Model, region: &Rect) -> Option<Self> {
        let (count, radius) = (model.names().len(), region.size()[0].max(region.size()[1]) / 2.0);
        let mut fit =
            Self { centre: region.centre(), radius, count, factor: [[0.0; 8]; 8], change: [0.0; 8] };
        let mut pulls = [0.0; 8];
        for &Spring { at, stiffness: [xx, xy, yy], pull } in springs {
            let [by_x, by_y] = fit.flows(at);
            for i in 0..count {
                let (force_x, force_y) = (xx * by_x[i] + xy * by_y[i], xy * by_x[i] + yy * by_y[i]);
                pulls[i] += pull[0] * by_x[i] + pull[1] * by_y[i];
                for j in 0..8 {
                    fit.factor[i][j] += force_x * by_x[j] + force_y * by_y[j];
                }
            }
        }
        let floor = 1e-9 * (fit.factor[0][0] + fit.factor[1][1]);
        for i in 0..count {
            for j in 0..=i {
                let rest =
                    fit.factor[i][j] - (0..j).map(|k| fit.factor[i][k] * fit.factor[j][k]).sum::<f64>();
                fit.factor[i][j] =
                    if i == j { (rest > floor).then(|| rest.sqrt())? } else { rest / fit.factor[j][j] };
            }
        }
        fit.change = fit.solve(pulls);
        Some(fit)
    }

    /// How far, in pixels, a unit of each parameter moves `point` across and down.
    fn flows(&self, point: Point) -> [Change; 2] {
        let (r, x, y) = (self.radius, point[0] - self.centre[0], point[1] - self.centre[1]);
        [[r, 0.0, -y, x, x, y, -x * x / r, -x * y / r], [0.0, r, x, y, -y, x, -x * y / r, -y * y / r]]
    }

    fn solve(&self, mut vector: Change) -> Change {
        let (factor, count) = (&self.factor, self.count);
        for i in 0..count {
            vector[i] = (vector[i] - (0..i).map(|k| factor[i][k] * vector[k]).sum::<f64>()) / factor[i][i];
        }
        for i in (0..count).rev() {
            vector[i] =
                (vector[i] - (i + 1..count).map(|k| factor[k][i] * vector[k]).sum::<f64>()) / factor[i][i];
        }
        vector[count..].fill(0.0);
        vector
    }

    /// `matrix` after `gain` times the best change. It stays within the model.
    pub fn improve(&self, matrix: &Matrix, gain: f64) -> Matrix {
        self.apply(self.change.map(|change| gain * change), matrix)
    }

    /// The two motions that are `distance` from `matrix` over `rect`, in the direction that is least stiff.
    pub fn least_certain(&self, matrix: &Matrix, rect: &Rect, distance: f64) -> [Matrix; 2] {
        // Inverse iteration, with the mean square displacement as the metric.
        let mut change = [1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3];
        for _ in 0..6 {
            let mut pulls = [0.0; 8];
            for flow in rect.lattice(3).flat_map(|point| self.flows(point)) {
                let along = dot(&flow, &change) / dot(&change, &change).sqrt();
                pulls.iter_mut().zip(flow).for_each(|(pull, entry)| *pull += along * entry);
            }
            change = self.solve(pulls);
        }
        let slight = change.map(|entry| 1e-4 * entry / dot(&change, &change).sqrt());
        let gain = distance / rect.gap(&self.apply(slight, matrix), matrix);
        [-gain, gain].map(|gain| self.apply(slight.map(|entry| gain * entry), matrix))
    }

    fn apply(&self, change: Change, matrix: &Matrix) -> Matrix {
        let [x, y, turn, growth, stretch, shear, tilt_x, tilt_y] = change;
        let r = self.radius;
        let motion = Motion::new([
            x * r,
            y * r,
            turn.to_degrees(),
            1.0 + growth,
            stretch,
            shear,
            tilt_x / r,
            tilt_y / r,
        ]);
        motion.between(self.centre, self.centre).then(matrix)
    }

    /// About how far the best change moves the region, in pixels.
    pub fn length(&self) -> f64 {
        let squares =
            self.change.iter().zip([1.0, 1.0, 0.7, 0.7, 0.7, 0.7, 0.3, 0.3]).map(|(c, share)| c * c * share);
        self.radius * squares.sum::<f64>().sqrt()
    }

    /// The standard error of the fitted motion over `rect`, in pixels.
    ///
    /// It is the sandwich estimate: it comes from how much the springs disagree, not from a noise model.
    pub fn standard_error(&self, springs: &[Spring], rect: &Rect) -> f64 {
        let mut scatter = [[0.0; 8]; 8];
        for spring in springs {
            let [by_x, by_y] = self.flows(spring.at);
            let pull: Change = std::array::from_fn(|i| spring.pull[0] * by_x[i] + spring.pull[1] * by_y[i]);
            for (row, along) in scatter.iter_mut().zip(pull).take(self.count) {
                row.iter_mut().zip(pull).for_each(|(entry, across)| *entry += along * across);
            }
        }
        let error = |point| {
            let influences = self.flows(point).map(|flow| self.solve(flow));
            influences.iter().map(|v| dot(v, &scatter.map(|row| dot(&row, v)))).sum::<f64>().abs().sqrt()
        };
        rect.lattice(4).map(error).sum::<f64>() / 16.0
    }
}
