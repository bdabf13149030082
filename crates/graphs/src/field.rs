//! A model with its evidence taken in, as log scores. Every method works on one.

use crate::Graph;
use crate::tables::{cell_at, highest, offsets, strides};
use descent_lab_settings::{Error, Result, Value};
use std::collections::BTreeMap;

/// What a zero counts as, in the methods that subtract scores. It is far under the log of any positive number, −745.
const LOG_OF_ZERO: f64 = -1e4;

/// A log score in which a zero is only very unlikely.
pub(crate) fn soft(score: f64) -> f64 {
    if score < LOG_OF_ZERO { LOG_OF_ZERO } else { score }
}

/// A factor of a [`Field`].
#[derive(Clone, Debug)]
pub struct LogFactor {
    /// Its nodes whose states are not known.
    pub nodes: Vec<usize>,
    /// The log of each entry.
    pub scores: Vec<f64>,
}

/// A node's place in one of its factors.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub factor: usize,
    /// The node's index in the factor's list, and its stride in the table.
    pub place: usize,
    pub stride: usize,
}

/// The nodes and factors of a graph, with the same indices. A known node has one state, 0, and is in no factor.
#[derive(Clone, Debug)]
pub struct Field {
    pub(crate) sizes: Vec<usize>,
    pub(crate) factors: Vec<LogFactor>,
    pub(crate) links: Vec<Vec<Link>>,
    /// Each node's count of states before the evidence, and its known state.
    full_sizes: Vec<usize>,
    pub(crate) evidence: Vec<Option<usize>>,
}

impl Graph {
    /// The field that some evidence leaves.
    pub fn given(&self, evidence: &[Option<usize>]) -> Field {
        let logs = self
            .factors()
            .iter()
            .map(|factor| (&factor.nodes[..], factor.table.iter().map(|entry| entry.ln()).collect()));
        Field::new(self.sizes(), logs, evidence)
    }
}

impl Field {
    /// Takes each node's count of states, each factor's nodes and log scores, and the evidence.
    /// Panics unless they fit each other.
    pub fn new<'a>(
        sizes: &[usize],
        factors: impl IntoIterator<Item = (&'a [usize], Vec<f64>)>,
        evidence: &[Option<usize>],
    ) -> Self {
        let left: Vec<_> =
            sizes.iter().zip(evidence).map(|(&size, known)| known.map_or(size, |_| 1)).collect();
        let reduce = |(all, scores): (&[usize], Vec<f64>)| {
            let nodes: Vec<_> = all.iter().copied().filter(|&node| left[node] > 1).collect();
            if nodes.len() == all.len() {
                return LogFactor { nodes, scores };
            }
            let first = cell_at(all, sizes, |node| evidence[node].unwrap_or(0));
            LogFactor {
                scores: offsets(&nodes, all, sizes).iter().map(|cell| scores[first + cell]).collect(),
                nodes,
            }
        };
        let factors: Vec<_> = factors.into_iter().map(reduce).collect();
        let mut links = vec![Vec::new(); sizes.len()];
        for (factor, LogFactor { nodes, .. }) in factors.iter().enumerate() {
            for (place, (&node, stride)) in nodes.iter().zip(strides(nodes, &left)).enumerate() {
                links[node].push(Link { factor, place, stride });
            }
        }
        Self { sizes: left, factors, links, full_sizes: sizes.to_vec(), evidence: evidence.to_vec() }
    }

    /// How many states each node may still take.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The log of the product of the factors at a joint state.
    pub fn score(&self, states: &[usize]) -> f64 {
        self.factors.iter().map(|factor| factor.scores[self.cell(factor, states)]).sum()
    }

    /// The same, but finite: each zero costs a large amount.
    pub fn finite_score(&self, states: &[usize]) -> f64 {
        self.factors.iter().map(|factor| soft(factor.scores[self.cell(factor, states)])).sum()
    }

    /// Puts in `scores` the log score of each state of a node, given the states of the others.
    /// A zero counts as a large finite cost.
    pub fn scores_of(&self, node: usize, state_of: impl Fn(usize) -> usize, scores: &mut Vec<f64>) {
        scores.clear();
        scores.resize(self.sizes[node], 0.0);
        for link in &self.links[node] {
            let factor = &self.factors[link.factor];
            let first =
                cell_at(&factor.nodes, &self.sizes, |other| if other == node { 0 } else { state_of(other) });
            for (state, score) in scores.iter_mut().enumerate() {
                *score += soft(factor.scores[first + state * link.stride]);
            }
        }
    }

    /// Checks a state of a node that the user's own code gave.
    pub fn check_state(&self, node: usize, given: &Value) -> Result<usize> {
        index_under(given, self.sizes[node], || format!("states[{node}]"))
    }

    /// [`Field::scores_of`] for the user's own code, whose node and states are checked.
    pub fn checked_scores_of(&self, node: &Value, state_of: impl Fn(usize) -> Value) -> Result<Vec<f64>> {
        let (node, mut scores) = (index_under(node, self.sizes.len(), || "the node".into())?, Vec::new());
        let neighbours = self.links[node].iter().flat_map(|link| &self.factors[link.factor].nodes);
        let states = neighbours.map(|&other| Ok((other, self.check_state(other, &state_of(other))?)));
        let states: BTreeMap<_, _> = states.collect::<Result<_>>()?;
        self.scores_of(node, |other| states[&other], &mut scores);
        Ok(scores)
    }

    /// [`Field::score`] for the user's own code, whose states are checked.
    pub fn checked_score(&self, state_of: impl Fn(usize) -> Value) -> Result<f64> {
        let states = (0..self.sizes.len()).map(|node| self.check_state(node, &state_of(node)));
        Ok(self.score(&states.collect::<Result<Vec<_>>>()?))
    }

    /// The sum of each factor's highest score, which no joint state passes.
    pub fn plain_bound(&self) -> f64 {
        self.factors.iter().map(|factor| highest(&factor.scores)).sum()
    }

    /// A joint state of the field as one of its graph, in which each known node has its known state.
    pub fn full_states(&self, states: &[usize]) -> Vec<usize> {
        states.iter().zip(&self.evidence).map(|(&state, known)| known.unwrap_or(state)).collect()
    }

    /// Marginals of the field as those of its graph, in which each known node is certain.
    pub fn full_marginals(&self, mut marginals: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
        for ((marginal, known), &size) in marginals.iter_mut().zip(&self.evidence).zip(&self.full_sizes) {
            if let Some(known) = *known {
                *marginal = (0..size).map(|state| f64::from(state == known)).collect();
            }
        }
        marginals
    }

    /// About how many numbers a sweep reads, and a method's messages hold.
    pub fn size(&self) -> usize {
        let of_factor = |factor: &LogFactor| factor.scores.len() * factor.nodes.len().max(1);
        self.factors.iter().map(of_factor).sum::<usize>() + self.sizes.iter().sum::<usize>()
    }

    /// Whether some table has a zero.
    pub fn has_zeros(&self) -> bool {
        self.factors.iter().any(LogFactor::has_zeros)
    }

    pub(crate) fn cell(&self, factor: &LogFactor, states: &[usize]) -> usize {
        cell_at(&factor.nodes, &self.sizes, |node| states[node])
    }

    /// The nodes whose states are not known.
    pub(crate) fn free_nodes(&self) -> impl Iterator<Item = usize> {
        (0..self.sizes.len()).filter(|&node| self.sizes[node] > 1)
    }

    /// Equal probabilities for the states of each node.
    pub(crate) fn uniform(&self) -> Vec<Vec<f64>> {
        self.sizes.iter().map(|&size| vec![1.0 / size as f64; size]).collect()
    }

    /// The free nodes, and the factors that have any, breadth first. In a tree each follows the one nearer its root.
    pub(crate) fn breadth_first(&self) -> (Vec<usize>, Vec<usize>) {
        let (mut nodes, mut factors, mut next) = (Vec::new(), Vec::new(), 0);
        let (mut has_node, mut has_factor) = (vec![false; self.sizes.len()], vec![false; self.factors.len()]);
        let is_new = |seen: &mut bool| !std::mem::replace(seen, true);
        for root in self.free_nodes() {
            nodes.extend(is_new(&mut has_node[root]).then_some(root));
            while let Some(&node) = nodes.get(next) {
                for link in self.links[node].iter().filter(|link| is_new(&mut has_factor[link.factor])) {
                    factors.push(link.factor);
                    nodes.extend(
                        self.factors[link.factor].nodes.iter().filter(|&&other| is_new(&mut has_node[other])),
                    );
                }
                next += 1;
            }
        }
        (nodes, factors)
    }
}

fn index_under(given: &Value, count: usize, name: impl Fn() -> String) -> Result<usize> {
    let index = given.as_number().filter(|index| index.fract() == 0.0 && (0.0..count as f64).contains(index));
    index
        .map(|index| index as usize)
        .ok_or_else(|| Error::invalid(name(), given, format!("a whole number from 0 to {}", count - 1)))
}

impl LogFactor {
    pub fn has_zeros(&self) -> bool {
        self.scores.contains(&f64::NEG_INFINITY)
    }
}
