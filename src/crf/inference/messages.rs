//! Belief propagation on any graph, in logarithms (Pearl 1988). It is the plain twin of `crf::grid::tuned`.

use super::{Budget, sweep_to_rest};
use crate::crf::potentials::{MOST_LABELS, PerLabel, best_label, highest, log_sum_exp, softmax};
use crate::crf::{Potentials, Table};
use crate::graphs::pairwise::Link;

/// How a message treats the sender's labels.
#[derive(Clone, Copy)]
pub enum Combine {
    /// Sums over them, which gives marginals.
    Sum,
    /// Takes the best, which gives the best labelling.
    Max,
}

/// What each node tells each neighbour about the neighbour's labels.
#[derive(Clone)]
pub struct Messages {
    label_count: usize,
    combine: Combine,
    /// K log-odds against the last label, for each direction of each edge.
    values: Vec<f64>,
}

impl Messages {
    /// Sweeps the nodes in order from uniform messages, and says whether they converged.
    pub fn loopy(potentials: &Potentials, combine: Combine, budget: Budget) -> (Self, bool) {
        let mut messages = Self::uniform(potentials, combine);
        let converged = sweep_to_rest(potentials, budget.max_sweeps, |node| {
            messages.send(potentials, node) > budget.tolerance
        });
        (messages, converged)
    }

    /// Exact messages on a graph with no loop: from the leaves to the root, and back.
    pub fn on_forest(potentials: &Potentials, combine: Combine) -> Self {
        let (mut messages, (order, _)) = (Self::uniform(potentials, combine), potentials.graph.walk());
        for &node in order.iter().rev().chain(&order) {
            messages.send(potentials, node);
        }
        messages
    }

    /// Messages that say nothing.
    pub fn uniform(potentials: &Potentials, combine: Combine) -> Self {
        let values = vec![0.0; 2 * potentials.graph.edge_count() * potentials.label_count()];
        Self { label_count: potentials.label_count(), combine, values }
    }

    /// The log-odds of the message in one direction of an edge.
    #[inline]
    pub fn along(&self, arc: usize) -> &[f64] {
        let k = self.label_count;
        &self.values[arc * k..][..k]
    }

    /// A node's own scores, plus all that it is told.
    #[inline]
    fn belief(&self, potentials: &Potentials, node: usize) -> PerLabel {
        let mut belief = potentials.own(node);
        for link in potentials.graph.links(node) {
            belief.iter_mut().zip(self.along(link.inward())).for_each(|(b, message)| *b += message);
        }
        belief
    }

    /// A belief without what came along one direction.
    #[inline]
    fn cavity(&self, mut belief: PerLabel, arc: usize) -> PerLabel {
        belief.iter_mut().zip(self.along(arc)).for_each(|(b, message)| *b -= message);
        belief
    }

    #[inline]
    fn message(&self, potentials: &Potentials, belief: PerLabel, link: Link) -> PerLabel {
        let (k, cavity) = (self.label_count, self.cavity(belief, link.inward()));
        let (mut message, mut terms) = ([0.0; MOST_LABELS], [0.0; MOST_LABELS]);
        for (theirs, entry) in message[..k].iter_mut().enumerate() {
            (0..k).for_each(|mine| terms[mine] = cavity[mine] + potentials.across(link, mine, theirs));
            *entry = match self.combine {
                Combine::Sum => log_sum_exp(&terms[..k]),
                Combine::Max => highest(&terms[..k]),
            };
        }
        message
    }

    /// Renews a node's messages to all its neighbours, and returns the largest change.
    pub fn send(&mut self, potentials: &Potentials, node: usize) -> f64 {
        let (belief, mut change) = (self.belief(potentials, node), 0.0);
        for &link in potentials.graph.links(node) {
            change = self.replace(link, self.message(potentials, belief, link)).max(change);
        }
        change
    }

    /// Renews every message at once, each from those of the last sweep, and returns the largest change.
    pub fn send_together(&mut self, potentials: &Potentials) -> f64 {
        let (before, mut change) = (self.clone(), 0.0);
        for node in 0..potentials.graph.node_count() {
            let belief = before.belief(potentials, node);
            for &link in potentials.graph.links(node) {
                change = self.replace(link, before.message(potentials, belief, link)).max(change);
            }
        }
        change
    }

    /// Stores the message along a link, and returns how far it moved.
    #[inline]
    fn replace(&mut self, link: Link, message: PerLabel) -> f64 {
        let (k, mut change) = (self.label_count, 0.0);
        for (old, new) in self.values[link.outward() * k..][..k].iter_mut().zip(message) {
            let new = new - message[k - 1];
            change = highest(&[change, (new - *old).abs()]);
            *old = new;
        }
        change
    }

    /// The node and edge marginals that the messages imply.
    pub fn marginals(&self, potentials: &Potentials) -> Table {
        let (graph, k) = (potentials.graph, self.label_count);
        let mut table = potentials.scores.clone();
        for (node, marginal) in table.node.chunks_mut(k).enumerate() {
            marginal.copy_from_slice(&self.belief(potentials, node)[..k]);
            softmax(marginal);
        }
        for (e, ([i, j], pairs)) in graph.edges().zip(table.edge.chunks_mut(k * k)).enumerate() {
            let (first, second) = (
                self.cavity(self.belief(potentials, i), 2 * e + 1),
                self.cavity(self.belief(potentials, j), 2 * e),
            );
            pairs.iter_mut().enumerate().for_each(|(at, pair)| *pair += first[at / k] + second[at % k]);
            softmax(pairs);
        }
        table
    }

    /// Labels the nodes one by one, each given those before it, so that ties are broken consistently.
    pub fn labelling(&self, potentials: &Potentials) -> Vec<u8> {
        let (graph, k) = (potentials.graph, self.label_count);
        let mut labels = vec![None; graph.node_count()];
        for node in graph.walk().0 {
            let mut scores = potentials.own(node);
            for &link in graph.links(node) {
                for (mine, score) in scores[..k].iter_mut().enumerate() {
                    *score += match labels[link.neighbour()] {
                        Some(theirs) => potentials.across(link, mine, usize::from(theirs)),
                        None => self.along(link.inward())[mine],
                    };
                }
            }
            labels[node] = Some(best_label(&scores[..k]));
        }
        labels.into_iter().flatten().collect()
    }
}
