//! Mean field: each node in turn takes the distribution that its neighbours' averages imply.

use super::{Budget, sweep_to_rest};
use crate::crf::potentials::softmax;
use crate::crf::{Potentials, Table};

/// The marginals of the fitted independent nodes, and whether they converged.
pub fn marginals(potentials: &Potentials, budget: Budget) -> (Table, bool) {
    let (graph, k) = (potentials.graph, potentials.label_count());
    let mut q = potentials.scores.clone();
    q.node.chunks_mut(k).for_each(softmax);
    let converged = sweep_to_rest(potentials, budget.max_sweeps, |node| {
        let mut scores = potentials.own(node);
        for &link in graph.links(node) {
            for (theirs, share) in q.of_node(link.neighbour()).iter().enumerate() {
                (0..k).for_each(|mine| scores[mine] += share * potentials.across(link, mine, theirs));
            }
        }
        softmax(&mut scores[..k]);
        let marginal = &mut q.node[node * k..][..k];
        let moved = marginal.iter().zip(scores).any(|(old, new)| (new - old).abs() > budget.tolerance);
        marginal.copy_from_slice(&scores[..k]);
        moved
    });
    for ([i, j], pairs) in graph.edges().zip(q.edge.chunks_mut(k * k)) {
        for (a, row) in pairs.chunks_mut(k).enumerate() {
            row.iter_mut().enumerate().for_each(|(b, pair)| *pair = q.node[i * k + a] * q.node[j * k + b]);
        }
    }
    (q, converged)
}
