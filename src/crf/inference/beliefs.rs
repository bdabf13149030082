//! What inference gives, and the Bethe estimate of log Z.

use crate::crf::{Potentials, Table};

/// The result of inference.
#[derive(Clone, Debug)]
pub struct Beliefs {
    /// The logarithm of the normalizer, or the method's estimate of it.
    pub log_z: f64,
    /// The probability of each label, and of each pair of labels on an edge.
    pub marginals: Table,
    /// Whether the method met its tolerance. For Gibbs sampling: whether its two chains agree.
    pub converged: bool,
}

/// Expected score + Σ edge entropies − Σ (degree − 1) · node entropy.
///
/// On a tree with true marginals this is log Z. With independent nodes it is the mean-field bound.
pub fn bethe(potentials: &Potentials, marginals: &Table) -> f64 {
    let entropy = |p: &[f64]| p.iter().filter(|&&p| p > 0.0).map(|p| -p * p.ln()).sum::<f64>();
    let expected = |p: &[f64], scores: &[f64]| p.iter().zip(scores).map(|(p, s)| p * s).sum::<f64>();
    let overcounted: f64 = (0..potentials.graph.node_count())
        .map(|node| (potentials.graph.links(node).len() as f64 - 1.0) * entropy(marginals.of_node(node)))
        .sum();
    let scores = &potentials.scores;
    expected(&marginals.node, &scores.node)
        + expected(&marginals.edge, &scores.edge)
        + entropy(&marginals.edge)
        - overcounted
}
