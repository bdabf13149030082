//! Mean field: the independent distribution that is nearest the model. Its log Z is always a lower bound.

use super::TOLERANCE;
use crate::field::{LogFactor, soft};
use crate::tables::{entropy, for_each_cell, largest_change, softmax};
use crate::{Estimate, Estimator, Field};
use descent_lab_settings::Result;
use std::sync::Arc;

/// Coordinate ascent on each node's probabilities.
#[derive(Clone)]
pub struct MeanField {
    field: Arc<Field>,
    marginals: Vec<Vec<f64>>,
}

impl MeanField {
    /// It starts uniform. Where there are zeros that would have a bound of −∞, so it starts at a possible state.
    pub fn new(field: Arc<Field>, possible: &[usize]) -> Self {
        let mut marginals = field.uniform();
        for &node in field.factors.iter().filter(|factor| factor.has_zeros()).flat_map(|factor| &factor.nodes)
        {
            marginals[node].fill(0.0);
            marginals[node][possible[node]] = 1.0;
        }
        Self { field, marginals }
    }

    /// Calls `visit` with the states of each cell of a factor, and its score times the probabilities of those states,
    /// leaving out the node at the place `except`.
    fn weigh(&self, factor: &LogFactor, except: Option<usize>, mut visit: impl FnMut(&[usize], f64)) {
        for_each_cell(&factor.nodes, &self.field.sizes, |cell, states| {
            let others = (0..states.len()).filter(|&place| Some(place) != except);
            let probability: f64 =
                others.map(|place| self.marginals[factor.nodes[place]][states[place]]).product();
            visit(states, probability * soft(factor.scores[cell]));
        });
    }
}

impl Estimator for MeanField {
    fn sweep(&mut self) -> Result<bool> {
        let (field, mut change) = (self.field.clone(), 0f64);
        for node in field.free_nodes() {
            let mut scores = vec![0.0; field.sizes[node]];
            for link in &field.links[node] {
                self.weigh(&field.factors[link.factor], Some(link.place), |states, score| {
                    scores[states[link.place]] += score
                });
            }
            softmax(&mut scores);
            change = change.max(largest_change(&self.marginals[node], &scores));
            self.marginals[node] = scores;
        }
        Ok(change <= TOLERANCE)
    }

    fn estimate(&self) -> Estimate {
        let mut log_z = self.marginals.iter().map(|marginal| entropy(marginal)).sum();
        self.field.factors.iter().for_each(|factor| self.weigh(factor, None, |_, score| log_z += score));
        Estimate { log_z, marginals: self.marginals.clone() }
    }
}
