//! Estimates from samples.

use super::Sampler;
use crate::approximate::bethe;
use crate::tables::normalize;
use crate::{Estimate, Estimator, Field};
use descent_lab_settings::Result;
use std::sync::Arc;

/// Estimates each marginal by how often a sampler draws each state. A sweep is one draw.
#[derive(Clone)]
pub struct Counting {
    field: Arc<Field>,
    sampler: Box<dyn Sampler>,
    /// How many draws are still to be passed over.
    burn_in: usize,
    /// The summed weights of each state of each node and, for a Markov chain, of each cell of each factor.
    nodes: Vec<Vec<f64>>,
    factors: Vec<Vec<f64>>,
    /// The weights are held as shares of the largest so far, whose log this is.
    log_unit: f64,
    /// The sums of the weights, and of their squares.
    sums: [f64; 2],
    draws: f64,
    is_weighted: bool,
}

impl Counting {
    /// Counts all draws but the first `burn_in`.
    pub fn new(field: Arc<Field>, sampler: Box<dyn Sampler>, burn_in: usize) -> Self {
        Self {
            nodes: field.sizes.iter().map(|&size| vec![0.0; size]).collect(),
            factors: field.factors.iter().map(|factor| vec![0.0; factor.scores.len()]).collect(),
            field,
            sampler,
            burn_in,
            log_unit: f64::NEG_INFINITY,
            sums: [0.0; 2],
            draws: 0.0,
            is_weighted: false,
        }
    }

    /// For weighted samples, how many of equal weight they are worth.
    pub fn effective_count(&self) -> Option<f64> {
        let [sum, squares] = self.sums;
        self.is_weighted.then(|| if sum > 0.0 { sum * sum / squares } else { 0.0 })
    }

    /// The latest draw.
    pub fn latest(&self) -> Option<&[usize]> {
        (self.draws > 0.0).then(|| self.sampler.states())
    }
}

fn frequencies(counts: &[f64]) -> Vec<f64> {
    let mut shares = counts.to_vec();
    normalize(&mut shares);
    shares
}

impl Estimator for Counting {
    fn sweep(&mut self) -> Result<bool> {
        let weight = self.sampler.draw()?;
        if self.burn_in > 0 {
            self.burn_in -= 1;
            return Ok(false);
        }
        (self.draws, self.is_weighted) = (self.draws + 1.0, weight.is_some());
        let log_weight = weight.unwrap_or(0.0);
        if log_weight == f64::NEG_INFINITY {
            return Ok(false);
        }
        if log_weight > self.log_unit {
            let scale = (self.log_unit - log_weight).exp();
            self.nodes.iter_mut().flatten().for_each(|count| *count *= scale);
            (self.log_unit, self.sums) = (log_weight, [self.sums[0] * scale, self.sums[1] * scale * scale]);
        }
        let (weight, states) = ((log_weight - self.log_unit).exp(), self.sampler.states());
        self.sums = [self.sums[0] + weight, self.sums[1] + weight * weight];
        self.nodes.iter_mut().zip(states).for_each(|(counts, &state)| counts[state] += weight);
        if !self.is_weighted {
            let cells = self.field.factors.iter().map(|factor| self.field.cell(factor, states));
            self.factors.iter_mut().zip(cells).for_each(|(counts, cell)| counts[cell] += 1.0);
        }
        Ok(false)
    }

    /// Log Z is the log of the mean weight. A Markov chain has no weights, and gives the Bethe estimate of its counts.
    /// Before any sample counts, there is nothing to go by, and it is 0.
    fn estimate(&self) -> Estimate {
        let marginals: Vec<_> = self.nodes.iter().map(|counts| frequencies(counts)).collect();
        let log_z = match self.sums[0] {
            0.0 => 0.0,
            sum if self.is_weighted => self.log_unit + (sum / self.draws).ln(),
            _ => bethe(&self.field, &marginals, |factor| frequencies(&self.factors[factor]), |_| 1.0),
        };
        Estimate { log_z, marginals }
    }
}
