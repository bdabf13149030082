//! Belief propagation on any graph, in logarithms (Pearl 1988). It is the plain twin of `crf::tuned`.

use super::{Budget, sweep_to_rest};
use crate::crf::graph::Link;
use crate::crf::potentials::{MOST_LABELS, PerLabel, best_label, highest, log_sum_exp, softmax};
use crate::crf::{Potentials, Table};

/// How a message treats the sender's labels.
#[derive(Clone, Copy)]
pub enum Combine {
    /// Sums over them, which gives marginals.
    Sum,
    /// Takes the best, which gives the best labelling.
    Max,
}

/// What each node tells each neighbour about the neighbour's labels.
pub struct Messages<'p> {
    potentials: &'p Potentials<'p>,
    combine: Combine,
    /// K log-odds against the last label, for each direction of each edge.
    values: Vec<f64>,
}

impl<'p> Messages<'p> {
    /// Sweeps the nodes in order from uniform messages, and says whether they converged.
    pub fn loopy(potentials: &'p Potentials, combine: Combine, budget: Budget) -> (Self, bool) {
        let mut messages = Self::uniform(potentials, combine);
        let converged =
            sweep_to_rest(potentials, budget.max_sweeps, |node| messages.send(node) > budget.tolerance);
        (messages, converged)
    }

    /// Exact messages on a graph with no loop: from the leaves to the root, and back.
    pub fn on_forest(potentials: &'p Potentials, combine: Combine) -> Self {
        let (mut messages, (order, _)) = (Self::uniform(potentials, combine), potentials.graph.walk());
        for &node in order.iter().rev().chain(&order) {
            messages.send(node);
        }
        messages
    }

    fn uniform(potentials: &'p Potentials, combine: Combine) -> Self {
        let values = vec![0.0; 2 * potentials.graph.edge_count() * potentials.label_count()];
        Self { potentials, combine, values }
    }

    fn along(&self, arc: usize) -> &[f64] {
        let k = self.potentials.label_count();
        &self.values[arc * k..][..k]
    }

    /// A node's own scores, plus all that it is told.
    fn belief(&self, node: usize) -> PerLabel {
        let mut belief = self.potentials.own(node);
        for link in self.potentials.graph.links(node) {
            belief.iter_mut().zip(self.along(link.inward())).for_each(|(b, message)| *b += message);
        }
        belief
    }

    /// A belief without what came along one direction.
    fn cavity(&self, mut belief: PerLabel, arc: usize) -> PerLabel {
        belief.iter_mut().zip(self.along(arc)).for_each(|(b, message)| *b -= message);
        belief
    }

    fn message(&self, belief: PerLabel, link: Link) -> PerLabel {
        let (k, cavity) = (self.potentials.label_count(), self.cavity(belief, link.inward()));
        let (mut message, mut terms) = ([0.0; MOST_LABELS], [0.0; MOST_LABELS]);
        for (theirs, entry) in message[..k].iter_mut().enumerate() {
            (0..k).for_each(|mine| terms[mine] = cavity[mine] + self.potentials.across(link, mine, theirs));
            *entry = match self.combine {
                Combine::Sum => log_sum_exp(&terms[..k]),
                Combine::Max => highest(&terms[..k]),
            };
        }
        message
    }

    /// Renews a node's messages to all its neighbours, and returns the largest change.
    fn send(&mut self, node: usize) -> f64 {
        let (k, belief, mut change) = (self.potentials.label_count(), self.belief(node), 0.0);
        for &link in self.potentials.graph.links(node) {
            let message = self.message(belief, link);
            for (old, new) in self.values[link.outward() * k..][..k].iter_mut().zip(message) {
                let new = new - message[k - 1];
                change = highest(&[change, (new - *old).abs()]);
                *old = new;
            }
        }
        change
    }

    /// The node and edge marginals that the messages imply.
    pub fn marginals(&self) -> Table {
        let (graph, k) = (self.potentials.graph, self.potentials.label_count());
        let mut table = self.potentials.scores.clone();
        for (node, marginal) in table.node.chunks_mut(k).enumerate() {
            marginal.copy_from_slice(&self.belief(node)[..k]);
            softmax(marginal);
        }
        for (e, ([i, j], pairs)) in graph.edges().zip(table.edge.chunks_mut(k * k)).enumerate() {
            let (first, second) =
                (self.cavity(self.belief(i), 2 * e + 1), self.cavity(self.belief(j), 2 * e));
            pairs.iter_mut().enumerate().for_each(|(at, pair)| *pair += first[at / k] + second[at % k]);
            softmax(pairs);
        }
        table
    }

    /// Labels the nodes one by one, each given those before it, so that ties are broken consistently.
    pub fn labelling(&self) -> Vec<u8> {
        let (graph, k) = (self.potentials.graph, self.potentials.label_count());
        let mut labels = vec![None; graph.node_count()];
        for node in graph.walk().0 {
            let mut scores = self.potentials.own(node);
            for &link in graph.links(node) {
                for (mine, score) in scores[..k].iter_mut().enumerate() {
                    *score += match labels[link.neighbour()] {
                        Some(theirs) => self.potentials.across(link, mine, usize::from(theirs)),
                        None => self.along(link.inward())[mine],
                    };
                }
            }
            labels[node] = Some(best_label(&scores[..k]));
        }
        labels.into_iter().flatten().collect()
    }
}
