//! Markov chains: Gibbs sampling (Geman and Geman 1984), singly or in blocks, and Metropolis-Hastings.

use super::Sampler;
use crate::exact::Block;
use crate::tables::{draw, softmax};
use crate::{Field, Generator};
use descent_lab_settings::Result;
use rand::RngExt;
use std::sync::Arc;

/// What a chain does in a sweep.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Move {
    /// Draws each node anew, given the others.
    Gibbs,
    /// Draws each of a few trees of nodes anew, given the others.
    Blocks,
    /// Proposes a state for each node, all being equally likely, and accepts it by the ratio of the probabilities.
    Metropolis,
}

/// A Markov chain whose states, in the long run, have the model's probabilities.
#[derive(Clone)]
pub struct Chain {
    field: Arc<Field>,
    kind: Move,
    /// The blocks that each sweep draws. They include the nodes that zeros tie, where any other move would be trapped.
    blocks: Arc<[Block]>,
    states: Vec<usize>,
    generator: Generator,
}

impl Chain {
    /// `start` must be a possible state.
    pub fn new(field: Arc<Field>, kind: Move, start: Vec<usize>, generator: Generator) -> Self {
        let mut blocks = Block::tied_by_zeros(&field);
        if kind == Move::Blocks {
            blocks.extend(Block::forests(&field));
        }
        Self { field, kind, blocks: blocks.into(), states: start, generator }
    }

    /// How many cells a sweep works out for its blocks.
    pub fn block_cells(&self) -> f64 {
        self.blocks.iter().map(Block::cells).sum()
    }
}

impl Sampler for Chain {
    fn draw(&mut self) -> Result<Option<f64>> {
        let Self { field, kind, blocks, states, generator } = self;
        let mut scores = Vec::new();
        for node in field.free_nodes().filter(|_| *kind != Move::Blocks) {
            field.scores_of(node, |other| states[other], &mut scores);
            if *kind == Move::Gibbs {
                softmax(&mut scores);
                states[node] = draw(&scores, generator);
            } else {
                let proposed = generator.random_range(0..scores.len());
                if generator.random::<f64>() < (scores[proposed] - scores[states[node]]).exp() {
                    states[node] = proposed;
                }
            }
        }
        blocks.iter().for_each(|block| block.draw(field, states, generator));
        Ok(None)
    }

    fn states(&self) -> &[usize] {
        &self.states
    }
}
