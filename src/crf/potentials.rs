//! The scores that define one random field: p(y) ∝ exp S(y).

use crate::graphs::pairwise::{Graph, Link};
use crate::{Error, Result};

/// The most labels that a node can have.
pub const MOST_LABELS: usize = 8;
/// The label of a node whose true label is not known.
pub const UNLABELLED: u8 = 255;
/// The score of a label that is ruled out. No sum of real scores makes up for it.
pub(super) const RULED_OUT: f64 = -1e90;
/// Sums of scores of this size are still far from overflow.
const LARGEST_SCORE: f64 = 1e100;
/// The most pairs of labels over all edges, which bounds the memory of a [`Table`].
const MOST_PAIRS: usize = 1 << 24;

/// A number for each label of one node. Only the first `label_count` are used.
pub(super) type PerLabel = [f64; MOST_LABELS];

/// A number for each label of each node, and for each pair of labels of each edge.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// The count of labels, K.
    pub label_count: usize,
    /// Indexed by `node * K + label`.
    pub node: Vec<f64>,
    /// Indexed by `(edge * K + first node's label) * K + second node's label`.
    pub edge: Vec<f64>,
}

impl Table {
    pub(super) fn zeros(graph: &Graph, label_count: usize) -> Self {
        let node = vec![0.0; graph.node_count() * label_count];
        Self { label_count, node, edge: vec![0.0; graph.edge_count() * label_count * label_count] }
    }

    #[inline]
    pub(super) fn of_node(&self, node: usize) -> &[f64] {
        &self.node[node * self.label_count..][..self.label_count]
    }

    /// Adds `amount` to each entry that a labelling selects.
    pub(super) fn add_at(&mut self, graph: &Graph, labels: &[u8], amount: f64) {
        let (k, label) = (self.label_count, |node: usize| usize::from(labels[node]));
        (0..graph.node_count()).for_each(|i| self.node[i * k + label(i)] += amount);
        graph
            .edges()
            .enumerate()
            .for_each(|(e, [i, j])| self.edge[(e * k + label(i)) * k + label(j)] += amount);
    }
}

/// A graph with a score, or log-potential, for each entry of a [`Table`].
#[derive(Clone, Debug)]
pub struct Potentials<'g> {
    pub(super) graph: &'g Graph,
    pub(super) scores: Table,
}

impl<'g> Potentials<'g> {
    /// Takes scores laid out as in [`Table`]. Fails on a wrong length or a score that is not finite.
    pub fn new(graph: &'g Graph, label_count: usize, node: Vec<f64>, edge: Vec<f64>) -> Result<Self> {
        check_size(graph, label_count)?;
        let pairs = graph.edge_count() * label_count * label_count;
        for (key, scores, length) in
            [("node", &node, graph.node_count() * label_count), ("edge", &edge, pairs)]
        {
            if scores.len() != length {
                return Err(Error::invalid(format!("the count of {key} scores"), scores.len(), length));
            }
            if let Some(at) = scores.iter().position(|s| !(-LARGEST_SCORE..=LARGEST_SCORE).contains(s)) {
                let allowed = format!("a number within ±{LARGEST_SCORE:e}");
                return Err(Error::invalid(format!("{key} score {at}"), scores[at], allowed));
            }
        }
        Ok(Self { graph, scores: Table { label_count, node, edge } })
    }

    /// The scores.
    pub fn scores(&self) -> &Table {
        &self.scores
    }

    /// The count of labels.
    pub fn label_count(&self) -> usize {
        self.scores.label_count
    }

    /// S(y). Fails unless there is a label in range for each node.
    pub fn score(&self, labels: &[u8]) -> Result<f64> {
        self.check_labels(labels, false)?;
        Ok(self.sum_at(labels))
    }

    pub(super) fn check_labels(&self, labels: &[u8], may_be_partial: bool) -> Result<()> {
        if labels.len() != self.graph.node_count() {
            return Err(Error::invalid("the count of labels", labels.len(), self.graph.node_count()));
        }
        let fits =
            |&label: &u8| usize::from(label) < self.label_count() || (may_be_partial && label == UNLABELLED);
        match labels.iter().position(|label| !fits(label)) {
            Some(i) => Err(Error::invalid(
                format!("labels[{i}]"),
                labels[i],
                format!("below {}", self.label_count()),
            )),
            None => Ok(()),
        }
    }

    /// S(y), for labels that are known to fit.
    pub(super) fn sum_at(&self, labels: &[u8]) -> f64 {
        let (k, label) = (self.label_count(), |node: usize| usize::from(labels[node]));
        let nodes = (0..labels.len()).map(|i| self.scores.node[i * k + label(i)]);
        let edges = self.graph.edges().enumerate();
        nodes.chain(edges.map(|(e, [i, j])| self.scores.edge[(e * k + label(i)) * k + label(j)])).sum()
    }

    /// The field in which each labelled node must take its label.
    pub(super) fn clamped(&self, labels: &[u8]) -> Self {
        let mut clamped = self.clone();
        clamp(&mut clamped.scores.node, labels);
        clamped
    }

    /// The score of one edge, given this node's label and its neighbour's.
    #[inline]
    pub(super) fn across(&self, link: Link, mine: usize, theirs: usize) -> f64 {
        self.scores.edge[link.slot(self.label_count(), mine, theirs)]
    }

    /// The node's own score for each label.
    #[inline(always)]
    pub(super) fn own(&self, node: usize) -> PerLabel {
        let scores = self.scores.of_node(node);
        std::array::from_fn(|label| scores.get(label).copied().unwrap_or(f64::NEG_INFINITY))
    }

    /// The score of each label of one node, while its neighbours keep `labels`. Unlabelled ones add nothing.
    #[inline(always)]
    pub(super) fn given_neighbours(&self, node: usize, labels: &[u8]) -> PerLabel {
        let mut scores = self.own(node);
        for &link in self.graph.links(node).iter().filter(|link| labels[link.neighbour()] != UNLABELLED) {
            let theirs = usize::from(labels[link.neighbour()]);
            (0..self.label_count()).for_each(|mine| scores[mine] += self.across(link, mine, theirs));
        }
        scores
    }

    /// Each node's best label, with the edges ignored.
    pub(super) fn best_alone(&self) -> Vec<u8> {
        self.scores.node.chunks(self.label_count()).map(best_label).collect()
    }
}

/// Rules out all but the given label of each node that has one.
pub(super) fn clamp(node_scores: &mut [f64], labels: &[u8]) {
    for (scores, &given) in node_scores.chunks_mut(node_scores.len() / labels.len()).zip(labels) {
        let others = scores.iter_mut().zip(0..).filter(|&(_, label)| given != UNLABELLED && label != given);
        others.for_each(|(score, _)| *score = RULED_OUT);
    }
}

pub(super) fn check_size(graph: &Graph, label_count: usize) -> Result<()> {
    if !(2..=MOST_LABELS).contains(&label_count) {
        return Err(Error::invalid("labelCount", label_count, format!("from 2 to {MOST_LABELS}")));
    }
    let pairs = graph.edge_count() * label_count * label_count;
    if pairs > MOST_PAIRS {
        return Err(Error::invalid("edges × labels²", pairs, format!("at most {MOST_PAIRS}")));
    }
    Ok(())
}

/// The place of the largest number. A tie goes to the lowest label.
pub(super) fn best_label(scores: &[f64]) -> u8 {
    (1..scores.len()).fold(0, |best, label| if scores[label] > scores[best] { label } else { best }) as u8
}

#[inline]
pub(super) fn highest(scores: &[f64]) -> f64 {
    scores.iter().fold(f64::NEG_INFINITY, |top, &score| if score > top { score } else { top })
}

/// Turns scores into probabilities.
#[inline(always)]
pub(super) fn softmax(scores: &mut [f64]) {
    exponentiate(scores, highest(scores));
}

/// The same, and gives the [`log_sum_exp`] of the scores from the same exponentials.
#[inline(always)]
pub(crate) fn softmax_with_log_sum(scores: &mut [f64]) -> f64 {
    let top = highest(scores);
    top + exponentiate(scores, top).ln()
}

/// Turns scores, of which `top` is the highest, into probabilities. Gives Σ exp(score − `top`).
#[inline(always)]
fn exponentiate(scores: &mut [f64], top: f64) -> f64 {
    scores.iter_mut().for_each(|score| *score = if *score == top { 1.0 } else { (*score - top).exp() });
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    total
}

/// log Σ exp, without overflow.
pub(super) fn log_sum_exp(scores: &[f64]) -> f64 {
    let top = highest(scores);
    top + scores.iter().map(|score| (score - top).exp()).sum::<f64>().ln()
}
