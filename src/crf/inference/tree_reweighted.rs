//! Tree-reweighted belief propagation on any graph (Wainwright, Jaakkola and Willsky 2005).
//! It is the plain twin of `crf::grid::tuned::tree_reweighted`.
//!
//! The edges are split into chains that run from lower nodes to higher ones. With n chains through every
//! node, the field is the mean of n fields without loops, each with its edge scores multiplied by n. Since
//! log Z is convex, the mean of their exact log Z is an upper bound. On a grid the chains are the rows and
//! the columns. Sweeping the nodes forwards and then backwards never raises the bound (Kolmogorov 2006;
//! Meltzer, Globerson and Weiss 2009).

use super::{Beliefs, Budget};
use crate::crf::potentials::{MOST_LABELS, PerLabel, highest, log_sum_exp, softmax};
use crate::crf::{Potentials, Table};
use crate::graphs::pairwise::Link;

/// The messages along the chains.
#[derive(Clone)]
pub struct TreeReweighted {
    /// How many chains pass through each node, counting those that hold nothing else.
    chains: f64,
    /// K log-odds against the last label, for each direction of each edge.
    values: Vec<f64>,
    /// The upper bound on log Z, as of the last sweep.
    pub log_z: f64,
}

/// Sweeps until the messages converge. The bound holds whether or not they do.
pub fn beliefs(potentials: &Potentials, budget: Budget) -> Beliefs {
    let mut messages = TreeReweighted::new(potentials);
    let converged = (0..budget.max_sweeps).any(|_| messages.sweep(potentials) <= budget.tolerance);
    Beliefs { log_z: messages.log_z, marginals: messages.marginals(potentials), converged }
}

impl TreeReweighted {
    /// Uniform messages. The first bound lets every node and edge take its best score.
    pub fn new(potentials: &Potentials) -> Self {
        let (graph, k) = (potentials.graph, potentials.label_count());
        let chains_through = |node: usize| {
            let onward = graph.links(node).iter().filter(|link| link.neighbour() > node).count();
            onward.max(graph.links(node).len() - onward)
        };
        let chains = (0..graph.node_count()).map(chains_through).fold(1, usize::max);
        let Table { node, edge, .. } = &potentials.scores;
        let best_pairs = edge.chunks(k * k).map(highest);
        let log_z = node.chunks(k).map(log_sum_exp).chain(best_pairs).sum();
        Self { chains: chains as f64, values: vec![0.0; 2 * graph.edge_count() * k], log_z }
    }

    /// Sends messages up the chains and back down, and returns the largest change of one.
    pub fn sweep(&mut self, potentials: &Potentials) -> f64 {
        let nodes = 0..potentials.graph.node_count();
        let (mut change, mut total) = (0.0, 0.0);
        for node in nodes.clone() {
            total += self.send(potentials, node, true, &mut change);
        }
        self.log_z = total / self.chains;
        for node in nodes.rev() {
            self.send(potentials, node, false, &mut change);
        }
        change
    }

    /// Renews a node's messages to its higher neighbours, or to its lower ones. Returns what the node
    /// adds to the log Z of its chains: the normalizer of each message, and of each chain that ends here.
    fn send(&mut self, potentials: &Potentials, node: usize, is_upward: bool, change: &mut f64) -> f64 {
        let (k, belief) = (potentials.label_count(), self.belief(potentials, node));
        let (mut total, mut ending) = (0.0, self.chains);
        let links = potentials.graph.links(node).iter();
        for &link in links.filter(|link| (link.neighbour() > node) == is_upward) {
            let message = self.message(potentials, belief, link);
            for (old, new) in self.values[link.outward() * k..][..k].iter_mut().zip(message) {
                let new = new - message[k - 1];
                *change = change.max((new - *old).abs());
                *old = new;
            }
            total += message[k - 1];
            ending -= 1.0;
        }
        total + ending * log_sum_exp(&belief[..k])
    }

    fn message(&self, potentials: &Potentials, belief: PerLabel, link: Link) -> PerLabel {
        let (k, received) = (potentials.label_count(), self.along(potentials, link.inward()));
        let (mut message, mut terms) = ([0.0; MOST_LABELS], [0.0; MOST_LABELS]);
        for (theirs, entry) in message[..k].iter_mut().enumerate() {
            for mine in 0..k {
                let edge_score = self.chains * potentials.across(link, mine, theirs);
                terms[mine] = belief[mine] - received[mine] + edge_score;
            }
            *entry = log_sum_exp(&terms[..k]);
        }
        message
    }

    /// The log-odds of the message in one direction of an edge.
    fn along(&self, potentials: &Potentials, arc: usize) -> &[f64] {
        let k = potentials.label_count();
        &self.values[arc * k..][..k]
    }

    /// A node's own scores, plus each chain's share of what it is told.
    fn belief(&self, potentials: &Potentials, node: usize) -> PerLabel {
        let mut belief = potentials.own(node);
        for link in potentials.graph.links(node) {
            let message = self.along(potentials, link.inward());
            belief.iter_mut().zip(message).for_each(|(belief, message)| *belief += message / self.chains);
        }
        belief
    }

    /// The node and edge marginals that the messages imply. Once they converge, these are the bound's gradient.
    pub fn marginals(&self, potentials: &Potentials) -> Table {
        let k = potentials.label_count();
        let mut table = potentials.scores.clone();
        for (node, belief) in table.node.chunks_mut(k).enumerate() {
            belief.copy_from_slice(&self.belief(potentials, node)[..k]);
        }
        for (e, ([i, j], pairs)) in potentials.graph.edges().zip(table.edge.chunks_mut(k * k)).enumerate() {
            let (to_first, to_second) = (self.along(potentials, 2 * e + 1), self.along(potentials, 2 * e));
            for (at, pair) in pairs.iter_mut().enumerate() {
                let (a, b) = (at / k, at % k);
                let cavities = table.node[i * k + a] - to_first[a] + table.node[j * k + b] - to_second[b];
                *pair = self.chains * *pair + cavities;
            }
            softmax(pairs);
        }
        table.node.chunks_mut(k).for_each(softmax);
        table
    }
}
