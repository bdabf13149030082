//! When an iterative method stops.

use crate::crf::Potentials;

/// When an iterative method stops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    /// It has converged once a sweep changes no message's log-odds (in mean field, no marginal) by more.
    pub tolerance: f64,
    /// It gives up after this many sweeps. Gibbs sampling always makes this many.
    pub max_sweeps: usize,
}

impl Budget {
    /// Enough to train on, with UGM's cap on sweeps.
    pub const QUICK: Self = Self { tolerance: 1e-3, max_sweeps: 100 };
    /// For numbers that someone will read.
    pub const PRECISE: Self = Self { tolerance: 1e-8, max_sweeps: 1000 };
}

/// Calls `update` on the nodes in order, sweep after sweep, and returns whether they came to rest.
///
/// `update` says whether the node changed. A node is skipped while none of its neighbours has.
pub fn sweep_to_rest(
    potentials: &Potentials,
    max_sweeps: usize,
    mut update: impl FnMut(usize) -> bool,
) -> bool {
    let mut awake = vec![true; potentials.graph.node_count()];
    (0..max_sweeps).any(|_| {
        let mut at_rest = true;
        for node in 0..awake.len() {
            if std::mem::take(&mut awake[node]) && update(node) {
                potentials.graph.links(node).iter().for_each(|link| awake[link.neighbour()] = true);
                at_rest = false;
            }
        }
        at_rest
    })
}
