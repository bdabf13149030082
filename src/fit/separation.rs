//! Whether the classes can be separated, so that the log loss has no minimum (Albert and Anderson 1984).

use super::FitProblem;
use crate::optim::vector::dot;
use crate::optim::{MOST_NEWTON_PARAMS, eigenpairs, scaled_eigenpairs};

pub const SEPARABLE: &str = "the classes can be separated, in whole or in part, so the loss keeps falling as the \
    weights grow and has no minimum. An L2 penalty gives it one";

/// A curvature under this share of the largest is rounding: the rows say nothing about that direction.
const UNDETERMINED: f64 = 1e-12;
/// A curvature or a squared slope has vanished once it is this share of the curvature at weights of zero.
const VANISHED: f64 = 1e-9;
/// The test for partial separation is made if rows × parameters² is at most this, which takes under a second.
const AFFORDABLE: usize = 200_000_000;

impl FitProblem {
    /// Whether `params`, at which a racer has stopped, show that the classes can be separated.
    pub(super) fn is_separated(&self, params: &[f64]) -> bool {
        if self.table.classes.is_empty()
            || self.l2 > 0.0
            || !matches!(self.row_loss, super::row_loss::RowLoss::Usual)
        {
            return false;
        }
        let (n, rows) = (params.len(), self.training.len());
        let mut gradient = vec![0.0; n];
        let [loss, _] = self.loss_and_error(params, &self.training, Some(&mut gradient));
        // Every row then has a loss under ln 2, so its class is right, and scaling up the outputs lowers each loss.
        let is_complete = loss * (rows as f64) < std::f64::consts::LN_2 * (1.0 - VANISHED);
        let has_hessian = self.network.is_linear() && n <= MOST_NEWTON_PARAMS && rows * n * n <= AFFORDABLE;
        is_complete || (has_hessian && self.has_saturated_direction(params, &gradient))
    }

    /// Whether the slope has vanished, and so has the curvature in some direction that the rows determine. All the rows
    /// that bear on that direction are then predicted with certainty, as when one class lies apart from the others.
    fn has_saturated_direction(&self, params: &[f64], gradient: &[f64]) -> bool {
        let n = params.len();
        let pairs = scaled_eigenpairs(self.linear_hessian(&vec![0.0; n]), n);
        let largest = pairs.iter().map(|(value, _)| *value).fold(0.0, f64::max);
        // In this basis the Hessian at weights of zero is the identity.
        let basis: Vec<Vec<f64>> = pairs
            .into_iter()
            .filter(|(value, _)| *value > UNDETERMINED * largest)
            .map(|(value, vector)| vector.into_iter().map(|part| part / value.sqrt()).collect())
            .collect();
        if basis.iter().map(|vector| dot(vector, gradient).powi(2)).sum::<f64>() > VANISHED {
            return false;
        }
        let hessian = self.linear_hessian(params);
        let row_in_basis = |vector: &Vec<f64>| {
            let product: Vec<f64> = hessian.chunks(n).map(|row| dot(row, vector)).collect();
            basis.iter().map(move |other| dot(other, &product))
        };
        let in_basis = basis.iter().flat_map(row_in_basis).collect();
        eigenpairs(in_basis, basis.len()).iter().any(|(value, _)| *value < VANISHED)
    }
}
