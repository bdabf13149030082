//! Alpha-beta swaps (Boykov, Veksler and Zabih 2001).

use super::{Decoder, LEAST_GAIN};
use crate::Field;
use crate::field::{LogFactor, soft};
use crate::pairwise::{Graph, Network, is_submodular};
use crate::tables::cell_at;
use descent_lab_settings::{Error, Result};
use std::sync::Arc;

/// In one move, the nodes that have the state α or β take whichever of the two is best. A sweep tries every pair.
#[derive(Clone)]
pub struct Swap {
    field: Arc<Field>,
    /// An edge for each factor over two nodes, in their order.
    edges: Arc<Graph>,
    states: Vec<usize>,
}

fn pairs_under(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(|beta| (0..beta).map(move |alpha| [alpha, beta]))
}

/// A factor's scores when its nodes have the states 00, 01, 10 and 11 of their `options`.
fn move_table(field: &Field, factor: &LogFactor, options: impl Fn(usize) -> [usize; 2]) -> [f64; 4] {
    let is_first = |node| node == factor.nodes[0];
    [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(first, second)| {
        soft(
            factor.scores[cell_at(&factor.nodes, &field.sizes, |node| {
                options(node)[if is_first(node) { first } else { second }]
            })],
        )
    })
}

impl Swap {
    /// Fails, with the reason, unless a graph cut can make every move.
    pub fn new(field: Arc<Field>, states: Vec<usize>) -> Result<Self> {
        let mut edges = Vec::new();
        for (index, factor) in field.factors.iter().enumerate().filter(|(_, factor)| factor.nodes.len() > 1) {
            let &[first, second] = &factor.nodes[..] else {
                return Err(Error::refused(format!(
                    "it takes tables over two nodes, and table {} has more",
                    index + 1
                )));
            };
            let mut moves = pairs_under(field.sizes[first].min(field.sizes[second]));
            if !moves.all(|pair| is_submodular(move_table(&field, factor, |_| pair))) {
                return Err(Error::refused(format!(
                    "it needs neighbours that prefer to agree, and those of table {} do not",
                    index + 1
                )));
            }
            edges.push([first, second]);
        }
        Ok(Self { edges: Arc::new(Graph::new(field.sizes.len(), &edges)?), field, states })
    }

    fn best_move(&self, pair: [usize; 2]) -> Vec<usize> {
        let Self { field, states, .. } = self;
        // A node that cannot take part has its own state as both of its options.
        let options = |node: usize| {
            if pair.contains(&states[node]) && pair[1] < field.sizes[node] { pair } else { [states[node]; 2] }
        };
        let mut preferences = vec![0.0; states.len()];
        for factor in field.factors.iter().filter(|factor| factor.nodes.len() == 1) {
            let [alpha, beta] = options(factor.nodes[0]).map(|state| soft(factor.scores[state]));
            preferences[factor.nodes[0]] += alpha - beta;
        }
        let mut network = Network::new(&self.edges, preferences);
        for (factor, ends) in
            field.factors.iter().filter(|factor| factor.nodes.len() == 2).zip(self.edges.edges())
        {
            network.add_edge(ends, move_table(field, factor, options));
        }
        network.cut().into_iter().enumerate().map(|(node, side)| options(node)[usize::from(side)]).collect()
    }
}

impl Decoder for Swap {
    fn sweep(&mut self) -> Result<bool> {
        let mut is_settled = true;
        for pair in pairs_under(self.field.sizes.iter().copied().max().unwrap_or(0)) {
            let moved = self.best_move(pair);
            if self.field.score(&moved) > self.field.score(&self.states) + LEAST_GAIN {
                (self.states, is_settled) = (moved, false);
            }
        }
        Ok(is_settled)
    }

    fn states(&self) -> &[usize] {
        &self.states
    }
}
