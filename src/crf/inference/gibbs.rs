//! Gibbs sampling: each node in turn draws a label, given its neighbours' (Geman and Geman 1984).

use crate::crf::potentials::softmax;
use crate::crf::{Potentials, Table};
use crate::random::Generator;
use rand::RngExt;

/// The chains agree when no marginal differs by more than this between them.
pub const AGREEMENT: f64 = 0.1;

/// How many of a chain's first sweeps are not counted, since they still depend on its start.
pub fn burn_in(sweeps: usize) -> usize {
    sweeps / 4
}

/// Draws each label anew, once.
pub fn sweep(potentials: &Potentials, labels: &mut [u8], generator: &mut Generator) {
    // Two labels are the usual case, and get a copy of the code in which the loops are unrolled.
    match potentials.label_count() {
        2 => sweep_with(2, potentials, labels, generator),
        k => sweep_with(k, potentials, labels, generator),
    }
}

#[inline(always)]
fn sweep_with(k: usize, potentials: &Potentials, labels: &mut [u8], generator: &mut Generator) {
    for node in 0..labels.len() {
        let mut chances = potentials.given_neighbours(node, labels);
        softmax(&mut chances[..k]);
        let mut left: f64 = generator.random();
        let passed = chances[..k - 1].iter().take_while(|&chance| {
            left -= chance;
            left >= 0.0
        });
        labels[node] = passed.count() as u8;
    }
}

/// The frequencies of labels in two chains, and whether the chains agree.
///
/// One starts from each node's own best label and one from noise, so that a chain stuck in one mode shows.
pub fn marginals(potentials: &Potentials, sweeps: usize, generator: &mut Generator) -> (Table, bool) {
    let k = potentials.label_count() as u8;
    let noise = (0..potentials.graph.node_count()).map(|_| generator.random_range(0..k)).collect();
    let mut mean = frequencies(potentials, potentials.best_alone(), sweeps, generator);
    let other = frequencies(potentials, noise, sweeps, generator);
    let agree = mean.node.iter().zip(&other.node).all(|(a, b)| (a - b).abs() <= AGREEMENT);
    let others = other.node.iter().chain(&other.edge);
    mean.node.iter_mut().chain(&mut mean.edge).zip(others).for_each(|(a, b)| *a = (*a + b) / 2.0);
    (mean, agree)
}

/// Counts labels over a chain, after its burn-in.
fn frequencies(
    potentials: &Potentials,
    mut labels: Vec<u8>,
    sweeps: usize,
    generator: &mut Generator,
) -> Table {
    let mut counts = Table::zeros(potentials.graph, potentials.label_count());
    let kept = (sweeps - burn_in(sweeps)).max(1);
    (0..burn_in(sweeps)).for_each(|_| sweep(potentials, &mut labels, generator));
    for _ in 0..kept {
        sweep(potentials, &mut labels, generator);
        counts.add_at(potentials.graph, &labels, 1.0);
    }
    counts.node.iter_mut().chain(&mut counts.edge).for_each(|count| *count /= kept as f64);
    counts
}
