//! A fit as the two parts that constrained and proximal methods need, and the fast pass of a model with one output.

use super::FitProblem;
use super::problem::Scaling;
use super::row_loss::RowLoss;
use crate::optim::vector::{add_scaled, dot};
use crate::optim::{Curvature, Split};
use ndarray::{Array2, linalg::general_mat_mul};
use std::sync::Arc;

/// Sums run in this many lanes, which the compiler turns into SIMD.
const LANES: usize = 8;
/// The Gram matrix is summed over blocks of this many rows, which stay in the cache.
const BLOCK_ROWS: usize = 256;
/// Power iteration stops once a round adds less than this share, or after this many rounds.
const SETTLED: f64 = 1e-4;
const MOST_ROUNDS: usize = 60;
/// A typed loss is looked at for predictions at this many places on each side of a few targets.
const PROBES: i32 = 20;

/// The sum of weight · (input − mean).
fn centred_dot(weights: &[f64], inputs: &[f64], means: &[f64]) -> f64 {
    let ((w, w_rest), (x, x_rest), (m, m_rest)) =
        (weights.as_chunks::<LANES>(), inputs.as_chunks::<LANES>(), means.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for ((w, x), m) in w.iter().zip(x).zip(m) {
        sums = std::array::from_fn(|lane| sums[lane] + w[lane] * (x[lane] - m[lane]));
    }
    sums.iter().sum::<f64>()
        + w_rest.iter().zip(x_rest).zip(m_rest).map(|((w, x), m)| w * (x - m)).sum::<f64>()
}

impl FitProblem {
    /// Whether the model is one weighted sum.
    pub(super) fn is_one_sum(&self) -> bool {
        self.network.dimension() == self.input_scalings.len() + 1
    }

    /// For a model that is one weighted sum: tells `slope_of` each row and its output, and returns the mean of what
    /// that gives times the row's scaled inputs. The scaling is folded into the weights, so no cell is divided.
    pub(super) fn linear_pass(
        &self,
        params: &[f64],
        rows: &[usize],
        mut slope_of: impl FnMut(usize, f64) -> f64,
    ) -> Vec<f64> {
        let (n, scalings) = (self.input_scalings.len(), &self.input_scalings);
        let (weights, means): (Vec<f64>, Vec<f64>) =
            params.iter().zip(scalings).map(|(weight, by)| (weight / by.deviation, by.mean)).unzip();
        let mut sums = vec![0.0; n + 1];
        for &row in rows {
            let inputs = self.inputs(row);
            let slope = slope_of(row, centred_dot(&weights, inputs, &means) + params[n]);
            if slope != 0.0 {
                sums.iter_mut()
                    .zip(inputs)
                    .zip(&means)
                    .for_each(|((sum, x), mean)| *sum += slope * (x - mean));
                sums[n] += slope;
            }
        }
        sums.iter()
            .zip(scalings.iter().chain([&Scaling::NONE]))
            .map(|(sum, by)| sum / by.deviation / rows.len() as f64)
            .collect()
    }

    /// A row's target as a loss takes it: a number, or −1 or 1 for two classes.
    pub(super) fn signed_target(&self, row: usize) -> f64 {
        if self.table.classes.is_empty() {
            self.table.targets[row]
        } else {
            2.0 * self.table.targets[row] - 1.0
        }
    }

    /// The least and the greatest curvature of a row's loss in its output. A kink has none, so it is given that of a
    /// parabola as wide as the targets' spread, which suits both a subgradient step and ADMM.
    pub(super) fn loss_curvature(&self) -> [f64; 2] {
        let spread = match self.table.classes.is_empty() {
            true => Some(Scaling::of(&self.table.targets).deviation)
                .filter(|spread| spread.is_finite())
                .unwrap_or(1.0),
            false => 1.0,
        };
        match (&self.row_loss, self.table.classes.len()) {
            (RowLoss::Usual, 0) => [1.0; 2],
            (RowLoss::Usual, 2) => [0.0, 0.25],
            (RowLoss::Usual, _) => [0.0, 0.5],
            (RowLoss::Huber(_), _) => [0.0, 1.0],
            (RowLoss::Hinge | RowLoss::Absolute, _) => [0.0, spread.recip()],
            (loss, _) => {
                let targets = self
                    .training
                    .iter()
                    .step_by(self.training.len().div_ceil(PROBES as usize))
                    .map(|&row| self.signed_target(row));
                let probes = targets.flat_map(|y| {
                    (-PROBES..=PROBES).flat_map(move |k| {
                        [y, 0.0].map(|about| loss.at(about + spread * f64::from(k) / f64::from(PROBES), y)[2])
                    })
                });
                let [low, high] = super::problem::extent(probes.filter(|curvature| curvature.is_finite()));
                [low, Some(high.max(-low)).filter(|&most| most > 0.0).unwrap_or(spread.recip())]
            }
        }
    }

    pub(super) fn split(self: &Arc<Self>) -> Split {
        let [least, most] = self.loss_curvature();
        let is_linear = self.network.is_linear();
        Split {
            l1: self.l1,
            set: self.set.clone().map(|set| Arc::new(set) as _),
            weights: self.network.layers.iter().flat_map(|layer| layer.weights.clone()).collect(),
            curvature: Arc::new(FitCurvature { problem: self.clone(), of_output: most }),
            is_smooth: self.is_smooth(),
            is_convex: is_linear
                && least >= 0.0
                && !(self.row_loss.has_kinks() && matches!(self.row_loss, RowLoss::Typed(_))),
            is_quadratic: is_linear && least == most,
        }
    }
}

struct FitCurvature {
    problem: Arc<FitProblem>,
    of_output: f64,
}

impl Curvature for FitCurvature {
    fn largest(&self) -> f64 {
        let problem = &*self.problem;
        *problem.smoothness.get_or_init(|| {
            if !problem.network.is_linear() {
                return 2.0 * problem.steps.curvature;
            }
            let (mut vector, mut value) =
                (Vec::from_iter((0..=problem.input_scalings.len()).map(|k| 1.0 + (k as f64).sin())), 0.0);
            for _ in 0..MOST_ROUNDS {
                let length = dot(&vector, &vector).sqrt();
                vector = problem.linear_pass(&vector, &problem.training, |_, output| output / length);
                let before = std::mem::replace(&mut value, dot(&vector, &vector).sqrt());
                if value - before <= SETTLED * value {
                    break;
                }
            }
            self.of_output * value + 2.0 * problem.l2
        })
    }

    fn bound(&self, params: &[usize]) -> Vec<f64> {
        let problem = &*self.problem;
        if !problem.network.is_linear() {
            return self.largest().bound(params);
        }
        // Each output has the same Gram matrix of the inputs, and a bias has the input 1.
        let (layer, count) = (&problem.network.layers[0], params.len());
        let column = |param: usize| layer.weights.contains(&param).then(|| param % layer.inputs);
        let output = |param: usize| {
            if param < layer.biases.start { param / layer.inputs } else { param - layer.biases.start }
        };
        let columns: Vec<_> = params
            .iter()
            .map(|&param| {
                column(param).map(|at| {
                    (at, problem.input_scalings[at].mean, problem.input_scalings[at].deviation.recip())
                })
            })
            .collect();
        let mut gram = Array2::zeros((count, count));
        for rows in problem.training.chunks(BLOCK_ROWS) {
            let mut block = Array2::zeros((rows.len(), count));
            for (mut cells, inputs) in
                block.rows_mut().into_iter().zip(rows.iter().map(|&row| problem.inputs(row)))
            {
                cells.iter_mut().zip(&columns).for_each(|(cell, column)| {
                    *cell = column.map_or(1.0, |(at, mean, factor)| (inputs[at] - mean) * factor)
                });
            }
            general_mat_mul(
                self.of_output / problem.training.len() as f64,
                &block.t(),
                &block,
                1.0,
                &mut gram,
            );
        }
        let entry = |((i, j), entry): ((usize, usize), &f64)| {
            entry * f64::from(output(params[i]) == output(params[j]))
                + 2.0 * problem.l2 * f64::from(i == j && columns[i].is_some())
        };
        gram.indexed_iter().map(entry).collect()
    }

    /// Each row's output gets a copy, whose proximal step only clips the multiplier (Boyd and others 2011, section 6.1).
    fn split_rows(&self, x: &[f64], multipliers: &mut Vec<f64>) -> Option<Vec<f64>> {
        let problem = &*self.problem;
        if !problem.is_one_sum() || !matches!(problem.row_loss, RowLoss::Hinge | RowLoss::Absolute) {
            return None;
        }
        multipliers.resize(problem.table.targets.len(), 0.0);
        let mut gradient = problem.linear_pass(x, &problem.training, |row, output| {
            let (y, before) = (problem.signed_target(row), multipliers[row]);
            let [low, high] =
                if problem.table.classes.is_empty() { [-1.0, 1.0] } else { [(-y).min(0.0), (-y).max(0.0)] };
            multipliers[row] = (before + self.of_output * (output - y)).clamp(low, high);
            2.0 * multipliers[row] - before
        });
        add_scaled(&mut gradient, 2.0 * problem.l2, &x[..x.len() - 1]);
        Some(gradient)
    }
}
