//! A racer's model in the table's own terms: its weights, and what it predicts for a new row.
//!
//! A weight w on a feature of mean μ and standard deviation σ becomes w/σ, and takes wμ/σ off its bias.

use super::FitProblem;
use super::problem::{Scaling, extent};
use super::row_loss::{RowLoss, best_class, class_scores};
use crate::settings::Value;
use crate::{Error, Race, Result};
use serde::Serialize;
use std::any::Any;

/// Weights are shown with enough digits to change no prediction by more than this share of the targets' spread.
const SHOWN_PRECISION: f64 = 1e-3;
const SHOWN_DIGITS: [f64; 2] = [4.0, 17.0];

/// What a model predicts for one row.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Prediction {
    /// The number, or the likeliest class as the targets give it.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "number | string"))]
    pub value: Value,
    /// The probability of each class, by its name.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Record<string, number>", optional))]
    pub probabilities: Option<Value>,
}

impl FitProblem {
    /// The parameters of the same model if it took the features as the table has them, and gave the target likewise.
    pub(super) fn unscaled(&self, params: &[f64]) -> Vec<f64> {
        let (mut all, layers) = (params.to_vec(), &self.network.layers);
        let (weights, biases) = all[..layers[0].biases.end].split_at_mut(layers[0].biases.start);
        for (weights, bias) in weights.chunks_exact_mut(layers[0].inputs).zip(biases) {
            for (weight, Scaling { mean, deviation }) in weights.iter_mut().zip(&self.input_scalings) {
                *weight /= deviation;
                *bias -= *weight * mean;
            }
        }
        let (last, Scaling { mean, deviation }) = (&layers[layers.len() - 1], self.output_scaling);
        all[last.weights.start..].iter_mut().for_each(|param| *param *= deviation);
        all[last.biases.start] += mean;
        all
    }

    /// For each feature its largest magnitude, and last the spread of the output.
    pub(super) fn magnitudes(&self) -> &[f64] {
        self.magnitudes.get_or_init(|| {
            let mut largest = vec![0.0_f64; self.input_scalings.len()];
            for row in (0..self.table.targets.len()).map(|row| self.inputs(row)) {
                largest.iter_mut().zip(row).for_each(|(largest, value)| *largest = largest.max(value.abs()));
            }
            let [low, high] = extent(self.table.targets.iter().copied());
            // Log odds and hidden units have a scale of about 1. A standard deviation is about a quarter of a range.
            let has_range = self.network.is_linear() && self.table.classes.is_empty() && high > low;
            largest.push(if has_range { (high - low) / 4.0 } else { 1.0 });
            largest
        })
    }

    /// How many significant digits the `weights` in the table's units need. Large terms that cancel need many, as a
    /// slope times a year and its bias do.
    pub(super) fn digits(&self, weights: &[f64]) -> u32 {
        let (layer, (spread, largest)) =
            (&self.network.layers[0], self.magnitudes().split_last().unwrap_or((&1.0, &[])));
        let units =
            weights[layer.weights.clone()].chunks_exact(layer.inputs).zip(&weights[layer.biases.clone()]);
        let sum = |(weights, bias): (&[f64], &f64)| {
            weights.iter().zip(largest).map(|(w, x)| w.abs() * x).sum::<f64>() + bias.abs()
        };
        let terms = units.map(sum).fold(0.0, f64::max);
        // Rounding to d digits changes a number by at most 5 · 10⁻ᵈ of itself.
        (5.0 * terms / (SHOWN_PRECISION * spread)).log10().ceil().clamp(SHOWN_DIGITS[0], SHOWN_DIGITS[1])
            as u32
    }

    /// The prediction for a list with a cell for each column of features, or `None` if a cell is missing.
    pub(super) fn prediction(&self, params: &[f64], path: &str, cells: &Value) -> Result<Option<Prediction>> {
        let Some(features) = self.table.encode(path, cells)? else { return Ok(None) };
        let mut pass = self.network.new_pass();
        let (outputs, classes) = (self.predict(params, &features, &mut pass), &self.table.classes);
        if classes.is_empty() {
            return Ok(Some(Prediction { value: outputs[0].into(), probabilities: None }));
        }
        let odds = class_scores(outputs);
        let best = best_class(&odds);
        let shares: Vec<f64> = odds.iter().map(|log_odds| (log_odds - odds[best]).exp()).collect();
        let sum: f64 = shares.iter().sum();
        let probabilities =
            classes.iter().zip(shares).map(|(class, share)| (class.as_str(), (share / sum).into()));
        let value = match classes[best].parse::<f64>() {
            Ok(number) if !self.table.has_text_targets => number.into(),
            _ => classes[best].as_str().into(),
        };
        Ok(Some(Prediction {
            value,
            probabilities: matches!(self.row_loss, RowLoss::Usual).then(|| Value::object(probabilities)),
        }))
    }
}

/// What a racer of a fit predicts for new `rows`, which are given as the fit's own `features` are: a list of cells for
/// each, in the table's units. A row with a missing cell gets `None`.
///
/// Fails if the race is no fit, if there is no such racer, or if a row does not suit the columns.
pub fn predict(race: &Race, racer: usize, rows: &Value) -> Result<Vec<Option<Prediction>>> {
    let problem: &dyn Any = &*race.config().problem;
    let problem: &FitProblem =
        problem.downcast_ref().ok_or_else(|| Error::refused("only a fit can predict a row"))?;
    let runs = race.runs();
    let run = runs
        .get(racer)
        .ok_or_else(|| Error::invalid("racer", racer, format!("from 0 to {}", runs.len() - 1)))?;
    let list =
        rows.as_list().ok_or_else(|| Error::invalid("rows", rows, "a list of rows, each a list of cells"))?;
    list.iter()
        .enumerate()
        .map(|(index, row)| problem.prediction(&run.params, &format!("rows[{index}]"), row))
        .collect()
}
