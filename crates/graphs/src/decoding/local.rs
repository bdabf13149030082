//! Local search: iterated conditional modes (Besag 1986) and its kin, and simulated annealing.

use super::{Decoder, LEAST_GAIN};
use crate::exact::Block;
use crate::tables::{best, draw, softmax};
use crate::{Field, Generator};
use descent_lab_settings::Result;
use rand::RngExt;
use std::sync::Arc;

/// Under this temperature a draw is all but a maximum, so annealing ends as ICM does.
const FROZEN: f64 = 0.02;

/// A node's best state given the others, and how much that would gain.
fn best_change(field: &Field, states: &[usize], node: usize, scores: &mut Vec<f64>) -> (usize, f64) {
    field.scores_of(node, |other| states[other], scores);
    let state = best(scores);
    (state, scores[state] - scores[states[node]])
}

/// Gives each node in turn its best state, and says whether none changed.
fn settle(field: &Field, states: &mut [usize]) -> bool {
    let (mut is_settled, mut scores) = (true, Vec::new());
    for node in field.free_nodes() {
        let (state, gain) = best_change(field, states, node, &mut scores);
        if gain > LEAST_GAIN {
            (states[node], is_settled) = (state, false);
        }
    }
    is_settled
}

/// ICM, which starts again from a random state each time that it settles.
#[derive(Clone)]
pub struct Icm {
    field: Arc<Field>,
    /// Where the present descent stands, and the best joint state so far.
    present: Vec<usize>,
    best: Vec<usize>,
    restarts: usize,
    generator: Generator,
}

impl Icm {
    pub fn new(field: Arc<Field>, states: Vec<usize>, restarts: usize, generator: Generator) -> Self {
        Self { field, best: states.clone(), present: states, restarts, generator }
    }
}

impl Decoder for Icm {
    fn sweep(&mut self) -> Result<bool> {
        let is_settled = settle(&self.field, &mut self.present);
        if self.field.score(&self.present) > self.field.score(&self.best) {
            self.best.clone_from(&self.present);
        }
        if is_settled && self.restarts > 0 {
            self.restarts -= 1;
            self.present =
                self.field.sizes.iter().map(|&size| self.generator.random_range(0..size)).collect();
            return Ok(false);
        }
        Ok(is_settled)
    }

    fn states(&self) -> &[usize] {
        &self.best
    }
}

/// Steepest ascent: a sweep looks at every node, and changes one.
#[derive(Clone)]
pub struct Greedy {
    pub field: Arc<Field>,
    pub states: Vec<usize>,
}

impl Decoder for Greedy {
    fn sweep(&mut self) -> Result<bool> {
        let mut scores = Vec::new();
        let changes = self
            .field
            .free_nodes()
            .map(|node| (node, best_change(&self.field, &self.states, node, &mut scores)));
        let steepest = changes
            .filter(|(_, (_, gain))| *gain > LEAST_GAIN)
            .max_by(|(_, (_, a)), (_, (_, b))| a.total_cmp(b));
        Ok(steepest.map(|(node, (state, _))| self.states[node] = state).is_none())
    }

    fn states(&self) -> &[usize] {
        &self.states
    }
}

/// ICM on trees of nodes.
#[derive(Clone)]
pub struct BlockIcm {
    field: Arc<Field>,
    blocks: Arc<[Block]>,
    states: Vec<usize>,
}

impl BlockIcm {
    pub fn new(field: Arc<Field>, states: Vec<usize>) -> Self {
        Self { blocks: Block::forests(&field).into(), field, states }
    }
}

impl Decoder for BlockIcm {
    fn sweep(&mut self) -> Result<bool> {
        let before = self.field.score(&self.states);
        self.blocks.iter().for_each(|block| block.maximize(&self.field, &mut self.states));
        Ok(self.field.score(&self.states) <= before + LEAST_GAIN)
    }

    fn states(&self) -> &[usize] {
        &self.states
    }
}

/// Gibbs sampling of the scores divided by a falling temperature (Geman and Geman 1984).
#[derive(Clone)]
pub struct Annealing {
    pub field: Arc<Field>,
    pub states: Vec<usize>,
    pub temperature: f64,
    pub cooling: f64,
    pub generator: Generator,
}

impl Decoder for Annealing {
    fn sweep(&mut self) -> Result<bool> {
        if self.temperature < FROZEN {
            return Ok(settle(&self.field, &mut self.states));
        }
        let mut scores = Vec::new();
        for node in self.field.free_nodes() {
            self.field.scores_of(node, |other| self.states[other], &mut scores);
            scores.iter_mut().for_each(|score| *score /= self.temperature);
            softmax(&mut scores);
            self.states[node] = draw(&scores, &mut self.generator);
        }
        self.temperature *= self.cooling;
        Ok(false)
    }

    fn states(&self) -> &[usize] {
        &self.states
    }
}
