//! Mean field: each node in turn takes the distribution that its neighbours' averages imply.

use super::{Budget, sweep_to_rest};
use crate::crf::potentials::softmax;
use crate::crf::{Potentials, Table};

/// The probability of each label of each node, with the nodes taken as independent.
#[derive(Clone)]
pub struct MeanField(Vec<f64>);

/// The marginals of the fitted independent nodes, and whether they converged.
pub fn marginals(potentials: &Potentials, budget: Budget) -> (Table, bool) {
    let mut fit = MeanField::new(potentials);
    let converged =
        sweep_to_rest(potentials, budget.max_sweeps, |node| fit.update(potentials, node) > budget.tolerance);
    (fit.marginals(potentials), converged)
}

impl MeanField {
    /// Each node by its own scores alone.
    pub fn new(potentials: &Potentials) -> Self {
        let mut shares = potentials.scores.node.clone();
        shares.chunks_mut(potentials.label_count()).for_each(softmax);
        Self(shares)
    }

    /// Refits one node to its neighbours, and returns the largest change of a probability.
    pub fn update(&mut self, potentials: &Potentials, node: usize) -> f64 {
        // Two labels are the usual case, and get a copy of the code in which the loops are unrolled.
        match potentials.label_count() {
            2 => self.update_with(2, potentials, node),
            k => self.update_with(k, potentials, node),
        }
    }

    #[inline(always)]
    fn update_with(&mut self, k: usize, potentials: &Potentials, node: usize) -> f64 {
        let mut scores = potentials.own(node);
        for &link in potentials.graph.links(node) {
            for (theirs, share) in self.0[link.neighbour() * k..][..k].iter().enumerate() {
                (0..k).for_each(|mine| scores[mine] += share * potentials.across(link, mine, theirs));
            }
        }
        softmax(&mut scores[..k]);
        let marginal = &mut self.0[node * k..][..k];
        let change = marginal
            .iter()
            .zip(scores)
            .map(|(old, new)| (new - old).abs())
            .fold(0.0, |most, one| if one > most { one } else { most });
        marginal.copy_from_slice(&scores[..k]);
        change
    }

    /// The node marginals, with their products on the edges.
    pub fn marginals(&self, potentials: &Potentials) -> Table {
        let (k, node) = (potentials.label_count(), self.0.clone());
        let mut edge = Vec::with_capacity(potentials.scores.edge.len());
        for [i, j] in potentials.graph.edges() {
            for first in &node[i * k..][..k] {
                edge.extend(node[j * k..][..k].iter().map(|second| first * second));
            }
        }
        Table { label_count: k, node, edge }
    }
}
