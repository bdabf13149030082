//! Alpha-expansion (Boykov, Veksler and Zabih 2001).
//!
//! In one move, any set of nodes may switch to the label α, and a graph cut finds the best such set. When no
//! label's move helps, the cost of a Potts model's labelling is at most twice the least.

use crate::crf::{Graph, Potentials};
use crate::graphs::pairwise::{Network, is_submodular};
use crate::{Error, Result};

/// Each move raises the score, so they end by themselves. This only guards against a cycle of roundings.
const MOST_ROUNDS: usize = 50;

/// The scores of a field, however they are stored.
pub trait Pairwise {
    fn graph(&self) -> &Graph;
    fn label_count(&self) -> usize;
    fn node_score(&self, node: usize, label: u8) -> f64;
    fn edge_score(&self, edge: usize, first: u8, second: u8) -> f64;
}

impl Pairwise for Potentials<'_> {
    fn graph(&self) -> &Graph {
        self.graph
    }

    fn label_count(&self) -> usize {
        self.scores.label_count
    }

    fn node_score(&self, node: usize, label: u8) -> f64 {
        self.scores.of_node(node)[usize::from(label)]
    }

    fn edge_score(&self, edge: usize, first: u8, second: u8) -> f64 {
        let k = self.scores.label_count;
        self.scores.edge[(edge * k + usize::from(first)) * k + usize::from(second)]
    }
}

/// Starts from each node's own best label. Fails as [`check`] does.
pub fn best(potentials: &Potentials) -> Result<Vec<u8>> {
    check(potentials)?;
    Ok(expand_to_rest(potentials, potentials.best_alone(), MOST_ROUNDS))
}

/// Fails, with the reason, unless a graph cut can make every move.
pub fn check(potentials: &Potentials) -> Result<()> {
    let k = potentials.label_count() as u8;
    let moves = || (0..k).flat_map(|alpha| (0..k).flat_map(move |a| (0..k).map(move |b| (alpha, [a, b]))));
    for (edge, [i, j]) in potentials.graph.edges().enumerate() {
        if !moves().all(|(alpha, labels)| is_submodular(move_table(potentials, edge, labels, alpha))) {
            return Err(Error::refused(format!(
                "alpha-expansion needs a model in which neighbours prefer to agree, so that each move is \
                 submodular, but nodes {i} and {j} do not"
            )));
        }
    }
    Ok(())
}

/// Expands each label in turn, until none gains a node or each has had `most_rounds` moves.
pub fn expand_to_rest(field: &impl Pairwise, mut labels: Vec<u8>, most_rounds: usize) -> Vec<u8> {
    let (k, mut exhausted) = (field.label_count(), 0);
    for alpha in (0..k as u8).cycle().take(most_rounds * k) {
        exhausted = if expand(field, &mut labels, alpha) { 1 } else { exhausted + 1 };
        if exhausted == k {
            break;
        }
    }
    labels
}

/// Makes the best move towards `alpha`, and says whether any node switched.
pub fn expand(field: &impl Pairwise, labels: &mut [u8], alpha: u8) -> bool {
    let loss = |(node, &label): (usize, &u8)| field.node_score(node, label) - field.node_score(node, alpha);
    let mut network = Network::new(field.graph(), labels.iter().enumerate().map(loss).collect());
    for (edge, [i, j]) in field.graph().edges().enumerate() {
        network.add_edge([i, j], move_table(field, edge, [labels[i], labels[j]], alpha));
    }
    let mut changed = false;
    for (label, _) in labels.iter_mut().zip(network.cut()).filter(|&(_, switches)| switches == 1) {
        changed |= std::mem::replace(label, alpha) != alpha;
    }
    changed
}

/// An edge's scores when neither node switches, only the second, only the first, and both.
fn move_table(field: &impl Pairwise, edge: usize, [a, b]: [u8; 2], alpha: u8) -> [f64; 4] {
    let score = |first, second| field.edge_score(edge, first, second);
    [score(a, b), score(a, alpha), score(alpha, b), score(alpha, alpha)]
}
