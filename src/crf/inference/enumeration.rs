//! Exact answers on a small graph, from a walk over every labelling.

use super::Beliefs;
use crate::crf::{Potentials, Table};
use crate::graphs::pairwise::Link;
use crate::{Error, Result};

/// About a fifth of a second's work.
const MOST_LABELLINGS: f64 = (1 << 22) as f64;

/// How many labellings a graph with loops has. Fails if they are too many to walk.
pub fn labelling_count(node_count: usize, label_count: usize) -> Result<f64> {
    let count = (label_count as f64).powi(node_count as i32);
    if count > MOST_LABELLINGS {
        return Err(Error::refused(format!(
            "\"exact\" would take too long: {node_count} nodes with loops have {label_count}^{node_count} \
             labellings, and the limit is {MOST_LABELLINGS}. It works on chains and trees of any size"
        )));
    }
    Ok(count)
}

/// The labelling with the highest score; of equals, the first.
pub fn best(potentials: &Potentials) -> Result<Vec<u8>> {
    labelling_count(potentials.graph.node_count(), potentials.label_count())?;
    let mut best = (f64::NEG_INFINITY, Vec::new());
    Walk::new(potentials).search(0.0, &mut best);
    Ok(best.1)
}

/// The true marginals and log Z.
pub fn beliefs(potentials: &Potentials) -> Result<Beliefs> {
    labelling_count(potentials.graph.node_count(), potentials.label_count())?;
    let (mut walk, mut best) = (Walk::new(potentials), (f64::NEG_INFINITY, Vec::new()));
    walk.search(0.0, &mut best);
    let mut marginals = Table::zeros(potentials.graph, potentials.label_count());
    let total = walk.weigh(0.0, best.0, &mut marginals);
    marginals.node.iter_mut().chain(&mut marginals.edge).for_each(|mass| *mass /= total);
    Ok(Beliefs { log_z: best.0 + total.ln(), marginals, converged: true })
}

/// A labelling of the first few nodes. Labellings that begin alike share the work on that beginning.
struct Walk<'p> {
    potentials: &'p Potentials<'p>,
    labels: Vec<u8>,
}

impl<'p> Walk<'p> {
    fn new(potentials: &'p Potentials) -> Self {
        Self { potentials, labels: Vec::new() }
    }

    /// The places in a table of the edges from the next node back to labelled ones, if it takes `label`.
    fn back_edges(&self, label: usize) -> impl Iterator<Item = usize> {
        let (k, links) = (self.potentials.label_count(), self.potentials.graph.links(self.labels.len()));
        let slot =
            move |link: &Link| Some(link.slot(k, label, usize::from(*self.labels.get(link.neighbour())?)));
        links.iter().filter_map(slot)
    }

    /// What the score gains if the next node takes `label`.
    fn gain(&self, label: usize) -> f64 {
        let scores = &self.potentials.scores;
        scores.of_node(self.labels.len())[label]
            + self.back_edges(label).map(|at| scores.edge[at]).sum::<f64>()
    }

    fn search(&mut self, score: f64, best: &mut (f64, Vec<u8>)) {
        if self.labels.len() == self.potentials.graph.node_count() {
            if score > best.0 {
                *best = (score, self.labels.clone());
            }
            return;
        }
        for label in 0..self.potentials.label_count() {
            let gain = self.gain(label);
            self.labels.push(label as u8);
            self.search(score + gain, best);
            self.labels.pop();
        }
    }

    /// The sum of exp(S − `top`) over all ways to go on. Each entry of `masses` gets its part.
    fn weigh(&mut self, score: f64, top: f64, masses: &mut Table) -> f64 {
        let (node, k) = (self.labels.len(), self.potentials.label_count());
        if node == self.potentials.graph.node_count() {
            return (score - top).exp();
        }
        let mut total = 0.0;
        for label in 0..k {
            let gain = self.gain(label);
            self.labels.push(label as u8);
            let mass = self.weigh(score + gain, top, masses);
            self.labels.pop();
            masses.node[node * k + label] += mass;
            self.back_edges(label).for_each(|at| masses.edge[at] += mass);
            total += mass;
        }
        total
    }
}
