//! The deterministic approximations: belief propagation, its tree-reweighted form, and mean field.

mod belief_propagation;
mod mean_field;
mod messages;

pub use belief_propagation::BeliefPropagation;
pub use mean_field::MeanField;
pub use messages::Messages;

use crate::Field;
use crate::field::soft;
use crate::tables::entropy;
use descent_lab_settings::{Form, Result};

/// A method has converged once a sweep changes no probability by more than this.
pub const TOLERANCE: f64 = 1e-9;

/// The Bethe estimate of log Z from the marginals of the nodes and of each factor. Each factor's mutual information
/// counts by its `weight`. With weights of 1 the estimate is exact for the true marginals of a tree.
pub fn bethe(
    field: &Field,
    nodes: &[Vec<f64>],
    of_factor: impl Fn(usize) -> Vec<f64>,
    weight: impl Fn(usize) -> f64,
) -> f64 {
    let entropies: Vec<_> = nodes.iter().map(|marginal| entropy(marginal)).collect();
    let terms = field.factors.iter().enumerate().map(|(index, factor)| {
        let joint = of_factor(index);
        let information = factor.nodes.iter().map(|&node| entropies[node]).sum::<f64>() - entropy(&joint);
        joint.iter().zip(&factor.scores).map(|(p, &score)| p * soft(score)).sum::<f64>()
            - weight(index) * information
    });
    terms.sum::<f64>() + entropies.iter().sum::<f64>()
}

pub fn read_damping(form: &mut Form, default: f64) -> Result<f64> {
    let help = "The share of its old value that a message keeps. It calms messages that swing.";
    form.field("damping", "Damping", help).slider(0.0, 0.9).number(0.0..=0.99, default)
}
