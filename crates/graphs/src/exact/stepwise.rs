//! Exact inference a clique at a time, to be watched.

use super::JunctionTree;
use super::arithmetic::Logs;
use super::passes::Passes;
use crate::tables::softmax;
use crate::{Estimate, Estimator, Field};
use descent_lab_settings::Result;
use std::sync::Arc;

/// A run over a junction tree. Each sweep works out one clique: first each on the way up, then each on the way down.
#[derive(Clone)]
pub struct Propagation {
    tree: Arc<JunctionTree>,
    passes: Passes<Logs<false>>,
    /// A node's marginal is uniform until its clique has heard from all sides.
    marginals: Vec<Vec<f64>>,
    steps: usize,
    cells: f64,
}

impl Propagation {
    /// Starts on the field that the tree was made for.
    pub fn new(field: &Field, tree: JunctionTree) -> Self {
        let passes = Passes::new(&tree, field.factors.iter().map(|factor| &factor.scores[..]));
        Self { tree: Arc::new(tree), passes, marginals: field.uniform(), steps: 0, cells: 0.0 }
    }

    /// Its tree.
    pub fn tree(&self) -> &JunctionTree {
        &self.tree
    }

    /// How many cliques have sent their message up, and how many of the last have sent theirs down.
    pub fn progress(&self) -> [usize; 2] {
        [self.passes.up.len(), self.steps - self.passes.up.len()]
    }

    /// The message that a clique has sent to its parent, and the one that it has had from it, scaled to sums of 1.
    pub fn messages(&self, clique: usize) -> [Option<Vec<f64>>; 2] {
        [self.passes.up.get(clique), self.passes.down[clique].as_ref()].map(|message| {
            let mut weights = message?.weights.clone();
            softmax(&mut weights);
            Some(weights)
        })
    }
}

impl Estimator for Propagation {
    fn sweep(&mut self) -> Result<bool> {
        let (tree, mut table) = (&*self.tree, Vec::new());
        let (count, is_upward) = (tree.cliques.len(), self.steps < tree.cliques.len());
        if self.steps == 2 * count {
            return Ok(true);
        }
        let index = if is_upward { self.steps } else { 2 * count - 1 - self.steps };
        let sent = if is_upward {
            self.passes.send_up(tree, &mut table)
        } else {
            self.passes.send_down(tree, index, &mut table)
        };
        sent.expect("logs do not underflow");
        if !is_upward || tree.cliques[index].parent.is_none() {
            for &node in tree.cliques[index].eliminated() {
                self.marginals[node] = Passes::<Logs<false>>::marginal(tree, index, &table, &[node]);
            }
        }
        (self.steps, self.cells) = (self.steps + 1, self.cells + table.len() as f64);
        Ok(self.steps == 2 * count)
    }

    fn estimate(&self) -> Estimate {
        Estimate { log_z: self.passes.log_z, marginals: self.marginals.clone() }
    }

    fn cells_visited(&self) -> Option<f64> {
        Some(self.cells)
    }

    fn extra_bytes(&self) -> u64 {
        2 * size_of::<f64>() as u64 * self.tree.message_cells() as u64
    }
}
