//! Loopy belief propagation (Pearl 1988), and its tree-reweighted form (Wainwright, Jaakkola and Willsky 2005).

use super::{Messages, TOLERANCE, bethe};
use crate::tables::{DisjointSets, softmax};
use crate::{Estimate, Estimator, Field};
use descent_lab_settings::Result;
use std::sync::Arc;

/// The weights come from at least this many spanning forests, which evens them out.
const FEWEST_FORESTS: usize = 24;

/// Sum-product on the factor graph.
#[derive(Clone)]
pub struct BeliefPropagation {
    messages: Messages,
    damping: f64,
}

impl BeliefPropagation {
    /// It is exact without loops.
    pub fn loopy(field: Arc<Field>, damping: f64) -> Self {
        Self { messages: Messages::new(field, None), damping }
    }

    /// Once it has converged, its log Z is an upper bound.
    pub fn tree_reweighted(field: Arc<Field>, damping: f64) -> Self {
        let weights = appearance_probabilities(&field);
        Self { messages: Messages::new(field, Some(weights)), damping }
    }
}

/// The share of some spanning forests of the factor graph that each factor is in. Each forest prefers the factors that
/// the earlier ones used least.
fn appearance_probabilities(field: &Field) -> Vec<f64> {
    let (mut uses, mut forests) = (vec![0; field.factors.len()], 0);
    let mut order: Vec<_> = (0..uses.len()).collect();
    while forests < FEWEST_FORESTS || uses.contains(&0) {
        order.sort_by_key(|&factor| uses[factor]);
        let mut sets = DisjointSets::new(field.sizes.len());
        for &factor in &order {
            if sets.are_apart(&field.factors[factor].nodes) {
                sets.merge(&field.factors[factor].nodes);
                uses[factor] += 1;
            }
        }
        forests += 1;
    }
    uses.into_iter().map(|count| f64::from(count) / forests as f64).collect()
}

fn probabilities(mut scores: Vec<f64>) -> Vec<f64> {
    softmax(&mut scores);
    scores
}

impl Estimator for BeliefPropagation {
    fn sweep(&mut self) -> Result<bool> {
        Ok(self.messages.propagate(Messages::sum_marginals, self.damping) <= TOLERANCE)
    }

    fn estimate(&self) -> Estimate {
        let messages = &self.messages;
        let marginals: Vec<_> = messages.beliefs.iter().cloned().map(probabilities).collect();
        let of_factor = |factor| probabilities(messages.joint(factor, &messages.incoming(factor)));
        Estimate {
            log_z: bethe(&messages.field, &marginals, of_factor, |factor| messages.weights[factor]),
            marginals,
        }
    }
}
