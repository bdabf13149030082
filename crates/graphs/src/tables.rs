//! Tables over several nodes, in which the last node varies fastest, and lists of log scores.

use crate::Generator;
use rand::RngExt;

/// How far apart in a table the neighbouring states of each of its nodes lie.
pub fn strides(nodes: &[usize], sizes: &[usize]) -> Vec<usize> {
    let mut strides = vec![1; nodes.len()];
    for place in (1..nodes.len()).rev() {
        strides[place - 1] = strides[place] * sizes[nodes[place]];
    }
    strides
}

/// How many cells a table over these nodes has. It may be more than a whole number can hold.
pub fn cell_count(nodes: &[usize], sizes: &[usize]) -> f64 {
    nodes.iter().map(|&node| sizes[node] as f64).product()
}

/// The cell of a table over `nodes` for the state that each of them has.
pub fn cell_at(nodes: &[usize], sizes: &[usize], state_of: impl Fn(usize) -> usize) -> usize {
    nodes.iter().fold(0, |cell, &node| cell * sizes[node] + state_of(node))
}

/// For each cell of a table over `nodes`, how far into a table over `others` the states that they share lead.
pub fn offsets(nodes: &[usize], others: &[usize], sizes: &[usize]) -> Vec<usize> {
    let strides = strides(others, sizes);
    let mut offsets = Vec::with_capacity(cell_count(nodes, sizes) as usize);
    offsets.push(0);
    for &node in nodes.iter().rev() {
        let stride = others.iter().position(|&other| other == node).map_or(0, |place| strides[place]);
        let length = offsets.len();
        for state in 1..sizes[node] {
            offsets.extend_from_within(..length);
            offsets[state * length..].iter_mut().for_each(|offset| *offset += state * stride);
        }
    }
    offsets
}

/// Calls `visit` with each cell of a table over `nodes`, and the state that each of them has there.
pub fn for_each_cell(nodes: &[usize], sizes: &[usize], mut visit: impl FnMut(usize, &[usize])) {
    let mut states = vec![0; nodes.len()];
    for cell in 0..cell_count(nodes, sizes) as usize {
        visit(cell, &states);
        for (state, &node) in states.iter_mut().zip(nodes).rev() {
            *state += 1;
            if *state < sizes[node] {
                break;
            }
            *state = 0;
        }
    }
}

/// The highest of some scores.
pub fn highest(scores: &[f64]) -> f64 {
    scores.iter().fold(f64::NEG_INFINITY, |best, &score| if score > best { score } else { best })
}

/// The place of the first of the highest scores.
pub fn best(scores: &[f64]) -> usize {
    (1..scores.len()).fold(0, |best, place| if scores[place] > scores[best] { place } else { best })
}

/// log(eᵃ + eᵇ).
pub fn log_add(a: f64, b: f64) -> f64 {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    if low == f64::NEG_INFINITY { high } else { high + (low - high).exp().ln_1p() }
}

/// Turns log scores into probabilities, and returns the log of the sum that it divided by.
/// If every score is −∞, the probabilities are equal.
pub fn softmax(scores: &mut [f64]) -> f64 {
    let top = highest(scores);
    if top == f64::NEG_INFINITY {
        scores.fill(1.0 / scores.len() as f64);
        return top;
    }
    scores.iter_mut().for_each(|score| *score = (*score - top).exp());
    top + normalize(scores).ln()
}

/// Scales weights to a sum of 1, or makes them equal if they have none. Returns the sum that they had.
pub fn normalize(weights: &mut [f64]) -> f64 {
    let (sum, equal) = (weights.iter().sum::<f64>(), 1.0 / weights.len() as f64);
    weights.iter_mut().for_each(|weight| *weight = if sum > 0.0 { *weight / sum } else { equal });
    sum
}

/// Draws a place with these probabilities. One whose probability is 0 is never drawn.
pub fn draw(probabilities: &[f64], generator: &mut Generator) -> usize {
    let mut left: f64 = generator.random();
    let reached = probabilities.iter().position(|probability| {
        left -= probability;
        left < 0.0
    });
    reached.unwrap_or_else(|| best(probabilities))
}

/// −Σ p log p.
pub fn entropy(probabilities: &[f64]) -> f64 {
    -probabilities.iter().filter(|&&p| p > 0.0).map(|p| p * p.ln()).sum::<f64>()
}

/// Σ p · score, in which a cell that has no probability counts for nothing.
pub fn expectation(probabilities: &[f64], scores: &[f64]) -> f64 {
    probabilities.iter().zip(scores).filter(|&(&p, _)| p > 0.0).map(|(p, score)| p * score).sum()
}

/// The largest difference between two lists.
pub fn largest_change(old: &[f64], new: &[f64]) -> f64 {
    old.iter().zip(new).map(|(old, new)| (old - new).abs()).fold(0.0, f64::max)
}

/// Sets of nodes that can be merged.
pub struct DisjointSets(Vec<usize>);

impl DisjointSets {
    /// Each node starts in a set of its own.
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// The node that stands for the set that `node` is in.
    pub fn root(&mut self, mut node: usize) -> usize {
        while self.0[node] != node {
            self.0[node] = self.0[self.0[node]];
            node = self.0[node];
        }
        node
    }

    /// Whether no two of these nodes are in one set.
    pub fn are_apart(&mut self, nodes: &[usize]) -> bool {
        let mut roots: Vec<_> = nodes.iter().map(|&node| self.root(node)).collect();
        roots.sort_unstable();
        roots.windows(2).all(|pair| pair[0] != pair[1])
    }

    /// Merges the sets of these nodes.
    pub fn merge(&mut self, nodes: &[usize]) {
        for pair in nodes.windows(2) {
            let (first, second) = (self.root(pair[0]), self.root(pair[1]));
            self.0[second] = first;
        }
    }
}
