//! The loss of a fit, with its first and second derivatives.

use super::FitProblem;
use super::network::Pass;
use super::problem::FitObjective;
use super::row_loss::{RowLoss, best_class, hinge_of_several};
use super::separation::SEPARABLE;
use crate::Result;
use crate::optim::vector::{add_scaled, dot};
use crate::optim::{Answer, Batch, Family, MOST_NEWTON_PARAMS, Needs, Split, StopReason};
use crate::race::{Objective, Outcome};

/// The log loss of one row and whether its class is missed. `slopes` get the loss's slope in each output.
/// One output is the log odds of the second of two classes, and more go through a softmax.
fn log_loss(outputs: &[f64], class: usize, slopes: &mut [f64]) -> (f64, bool) {
    if let [odds] = *outputs {
        // With the sign turned towards the wrong class, nothing overflows and a tiny loss keeps its digits.
        let sign = if class == 1 { -1.0 } else { 1.0 };
        slopes[0] = sign / (1.0 + (-sign * odds).exp());
        return ((sign * odds).max(0.0) + (-odds.abs()).exp().ln_1p(), usize::from(odds > 0.0) != class);
    }
    let best = best_class(outputs);
    slopes.iter_mut().zip(outputs).for_each(|(slope, output)| *slope = (output - outputs[best]).exp());
    let sum: f64 = slopes.iter().sum();
    slopes.iter_mut().for_each(|slope| *slope /= sum);
    slopes[class] -= 1.0;
    (sum.ln() + outputs[best] - outputs[class], best != class)
}

impl FitProblem {
    /// The outputs for one row of features as the table has them: a predicted number, or log odds.
    pub(super) fn predict<'a>(&self, params: &[f64], features: &[f64], pass: &'a mut Pass) -> &'a [f64] {
        match &self.basis {
            Some(basis) => self.outputs(params, &basis.of(features), pass),
            None => self.outputs(params, features, pass),
        }
    }

    /// The same, from the model's inputs.
    fn outputs<'a>(&self, params: &[f64], features: &[f64], pass: &'a mut Pass) -> &'a [f64] {
        for ((input, feature), scaling) in pass.values[0].iter_mut().zip(features).zip(&self.input_scalings) {
            *input = (feature - scaling.mean) / scaling.deviation;
        }
        self.network.forward(params, pass);
        let outputs = &mut pass.values[self.network.layers.len()];
        outputs[0] = self.output_scaling.mean + self.output_scaling.deviation * outputs[0];
        outputs
    }

    /// The loss of one row of the table, and whether its class is missed. It leaves the last slopes in `pass`.
    pub(super) fn row_loss(&self, params: &[f64], row: usize, pass: &mut Pass) -> (f64, bool) {
        let last = self.network.layers.len();
        self.outputs(params, self.inputs(row), pass);
        let found = self.loss_of(&pass.values[last], row, &mut pass.slopes[last]);
        pass.slopes[last][0] *= self.output_scaling.deviation;
        found
    }

    /// The same from the row's outputs. `slopes` get the loss's slope in each.
    fn loss_of(&self, outputs: &[f64], row: usize, slopes: &mut [f64]) -> (f64, bool) {
        let class = self.table.targets[row] as usize;
        match (&self.row_loss, self.table.classes.len()) {
            (RowLoss::Usual, 2..) => log_loss(outputs, class, slopes),
            (_, 3..) => hinge_of_several(outputs, class, slopes),
            (loss, classes) => {
                let [value, slope, _] = loss.at(outputs[0], self.signed_target(row));
                slopes[0] = slope;
                (value, classes == 2 && usize::from(outputs[0] > 0.0) != class)
            }
        }
    }

    /// The mean loss of some rows without the penalty, and the share whose class is missed.
    /// Any `gradient` comes in as zeros, and gets that of the mean loss.
    pub(super) fn loss_and_error(
        &self,
        params: &[f64],
        rows: &[usize],
        mut gradient: Option<&mut [f64]>,
    ) -> [f64; 2] {
        let (mut pass, mut sums, count) = (self.network.new_pass(), [0.0; 2], rows.len() as f64);
        // The fast pass rounds differently, so a plain fit, whose saved runs must replay, does not take it.
        if self.is_extended() && self.is_one_sum() {
            let mean = self.linear_pass(params, rows, |row, output| {
                let mut slope = [0.0];
                let (loss, is_missed) = self.loss_of(&[output], row, &mut slope);
                sums = [sums[0] + loss, sums[1] + f64::from(is_missed)];
                if gradient.is_some() { slope[0] } else { 0.0 }
            });
            gradient.into_iter().for_each(|gradient| gradient.copy_from_slice(&mean));
            return sums.map(|sum| sum / count);
        }
        for &row in rows {
            let (loss, is_missed) = self.row_loss(params, row, &mut pass);
            sums = [sums[0] + loss, sums[1] + f64::from(is_missed)];
            if let Some(gradient) = &mut gradient {
                self.network.backward(params, &mut pass, gradient);
            }
        }
        gradient.into_iter().flatten().for_each(|slope| *slope /= count);
        sums.map(|sum| sum / count)
    }

    /// The L2 and L1 penalties. Their subgradient is added to any `gradient`.
    pub(super) fn penalty(&self, params: &[f64], mut gradient: Option<&mut [f64]>) -> f64 {
        let mut squares = 0.0;
        for range in self.network.layers.iter().filter(|_| self.l2 > 0.0).map(|layer| layer.weights.clone()) {
            squares += dot(&params[range.clone()], &params[range.clone()]);
            if let Some(gradient) = &mut gradient {
                add_scaled(&mut gradient[range.clone()], 2.0 * self.l2, &params[range]);
            }
        }
        let mut magnitudes = 0.0;
        for i in self.network.layers.iter().filter(|_| self.l1 > 0.0).flat_map(|layer| layer.weights.clone())
        {
            magnitudes += params[i].abs();
            gradient.iter_mut().for_each(|gradient| gradient[i] += self.l1 * crate::optim::sign(params[i]));
        }
        self.l2 * squares + self.l1 * magnitudes
    }

    /// The second derivative of a row's loss in outputs `j` and `k`, once [`FitProblem::row_loss`] has left its slopes.
    fn output_curvature(&self, pass: &Pass, row: usize, [j, k]: [usize; 2]) -> f64 {
        let slopes = &pass.slopes[1];
        let probability = |class: usize| slopes[class] + f64::from(class == self.table.targets[row] as usize);
        match self.table.classes.len() {
            _ if !matches!(self.row_loss, RowLoss::Usual) => {
                self.row_loss.at(pass.values[1][0], self.signed_target(row))[2]
            }
            0 => 1.0,
            2 => slopes[0].abs() * (1.0 - slopes[0].abs()),
            _ => probability(j) * (f64::from(j == k) - probability(k)),
        }
    }

    /// The Hessian of a model with no hidden layer.
    /// For each pair of outputs, it is the mean of the inputs' outer product times the loss's curvature in that pair.
    pub(super) fn linear_hessian(&self, point: &[f64]) -> Vec<f64> {
        let (n, layer, mut pass) = (point.len(), &self.network.layers[0], self.network.new_pass());
        let (width, outputs, mut hessian) = (layer.inputs, layer.biases.len(), vec![0.0; n * n]);
        for &row in &self.training {
            self.row_loss(point, row, &mut pass);
            let input = &pass.values[0];
            for (j, k) in (0..outputs).flat_map(|j| (0..outputs).map(move |k| (j, k))) {
                let curvature = self.output_curvature(&pass, row, [j, k]) / self.training.len() as f64;
                let params_of_j =
                    (j * width..).zip(input.iter().copied()).chain([(layer.biases.start + j, 1.0)]);
                for (param, factor) in params_of_j {
                    add_scaled(&mut hessian[param * n + k * width..][..width], curvature * factor, input);
                    hessian[param * n + layer.biases.start + k] += curvature * factor;
                }
            }
        }
        layer.weights.clone().for_each(|weight| hessian[weight * n + weight] += 2.0 * self.l2);
        hessian
    }
}

impl std::ops::Deref for FitObjective {
    type Target = FitProblem;

    fn deref(&self) -> &FitProblem {
        &self.problem
    }
}

impl Objective for FitObjective {
    fn split(&self) -> Option<&Split> {
        Some(&self.split)
    }

    fn offers(&self) -> Needs {
        let is_linear = self.network.is_linear();
        let hessian = is_linear && self.network.dimension() <= MOST_NEWTON_PARAMS;
        Needs {
            items: true,
            hessian,
            smooth: self.is_smooth() && self.l1 == 0.0,
            unconstrained: self.set.is_none(),
            ..Needs::SMOOTH
        }
    }

    fn default_step(&self, family: Family, batch_size: usize) -> f64 {
        self.steps.step(family, batch_size)
    }

    fn default_batch_size(&self) -> usize {
        super::steps::USUAL_BATCH
    }

    fn cost(&self, batch: Batch) -> u64 {
        self.sampler.cost(batch)
    }

    fn evaluate(&mut self, point: &[f64], batch: Batch, answer: &mut Answer) -> Result<Outcome> {
        answer.items = self.sampler.items(batch);
        let rows: Vec<_> = answer.items.iter().map(|&item| self.training[item]).collect();
        if rows.is_empty() {
            return Ok(Outcome::Uninformative);
        }
        let [loss, _] = self.loss_and_error(point, &rows, Some(&mut answer.gradient));
        answer.value = Some(loss + self.penalty(point, Some(&mut answer.gradient)));
        Ok(Outcome::Answered)
    }

    fn hessian(&mut self, point: &[f64]) -> Result<Vec<f64>> {
        Ok(self.linear_hessian(point))
    }

    fn why_no_minimum(&self, x: &[f64]) -> Option<(StopReason, &'static str)> {
        // The way down from there is too gentle for an examination to find: it needs a move in every layer at once.
        let mut weights = self.network.layers.iter().flat_map(|layer| &x[layer.weights.clone()]);
        let is_blank = !self.network.is_linear() && self.l2 == 0.0 && weights.all(|&weight| weight == 0.0);
        if is_blank && self.loss_and_error(x, &self.training, None)[0] > 0.0 {
            return Some((
                StopReason::Saddle,
                "it is on a saddle: while all weights are 0, none of them has a gradient",
            ));
        }
        self.is_separated(x).then_some((StopReason::NoMinimum, SEPARABLE))
    }

    fn advice(&self, reason: StopReason) -> Option<&'static str> {
        let is_unscaled = !self.standardize && matches!(reason, StopReason::Stuck | StopReason::Limit);
        is_unscaled.then_some("Scaling the features (standardize) is likely to help")
    }
}
