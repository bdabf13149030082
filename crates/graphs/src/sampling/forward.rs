//! Forward sampling, in which each node is drawn after its parents, and the two ways to make it heed evidence.

use super::Sampler;
use crate::tables::{cell_at, draw, softmax};
use crate::{Evidence, Generator, Graph};
use descent_lab_settings::{Error, Result};
use std::sync::Arc;

/// What is done with a node whose state is known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Weighting {
    /// It is set. All its parents must be known too, so that every sample has the same weight.
    Forward,
    /// It is drawn like any other, and a sample that disagrees is thrown away.
    Rejection,
    /// It is set, and the sample is weighted by how likely that state was.
    Importance,
}

/// The nodes in the order of their draws, each with the factors whose other nodes are drawn before it.
struct Plan {
    graph: Graph,
    evidence: Evidence,
    turns: Vec<(usize, Vec<usize>)>,
    /// The log of the factors that have no node.
    constant: f64,
}

/// Independent samples, drawn a node at a time.
#[derive(Clone)]
pub struct Forward {
    plan: Arc<Plan>,
    rejects: bool,
    states: Vec<usize>,
    generator: Generator,
}

impl Forward {
    /// Fails if the graph or its evidence needs another weighting.
    pub fn new(
        graph: &Graph,
        evidence: &[Option<usize>],
        weighting: Weighting,
        generator: Generator,
    ) -> Result<Self> {
        let factors = graph.factors();
        let turns = match graph.ancestral() {
            Some(order) => order
                .iter()
                .flat_map(|&factor| Some((*factors[factor].nodes.last()?, vec![factor])))
                .collect(),
            None if weighting == Weighting::Importance => in_listed_order(graph, evidence),
            None => return Err(Error::refused("it needs a directed graph. Importance sampling takes any")),
        };
        let has_free_parent = |(node, own): &&(usize, Vec<usize>)| {
            evidence[*node].is_some()
                && factors[own[0]].nodes.iter().any(|&parent| evidence[parent].is_none())
        };
        if let Some(&(node, _)) =
            turns.iter().filter(|_| weighting == Weighting::Forward).find(has_free_parent)
        {
            let node = graph.names(&[node]);
            return Err(Error::refused(format!(
                "it cannot heed evidence on {node}, whose parents are drawn first. Rejection and importance sampling can"
            )));
        }
        let constant =
            factors.iter().filter(|factor| factor.nodes.is_empty()).map(|factor| factor.table[0].ln()).sum();
        let plan = Arc::new(Plan { graph: graph.clone(), evidence: evidence.to_vec(), turns, constant });
        Ok(Self {
            plan,
            rejects: weighting == Weighting::Rejection,
            states: vec![0; evidence.len()],
            generator,
        })
    }
}

/// An undirected graph is drawn as its nodes are listed, with the known ones first.
fn in_listed_order(graph: &Graph, evidence: &[Option<usize>]) -> Vec<(usize, Vec<usize>)> {
    let rank = |node: usize| (evidence[node].is_none(), node);
    let mut turns: Vec<_> = (0..evidence.len()).map(|node| (node, Vec::new())).collect();
    for (index, factor) in graph.factors().iter().enumerate() {
        factor.nodes.iter().max_by_key(|&&node| rank(node)).inspect(|&&last| turns[last].1.push(index));
    }
    turns.sort_by_key(|&(node, _)| rank(node));
    turns
}

impl Sampler for Forward {
    fn draw(&mut self) -> Result<Option<f64>> {
        let Plan { graph, evidence, turns, constant } = &*self.plan;
        let (states, mut log_weight, mut scores) = (&mut self.states, *constant, Vec::new());
        for &(node, ref factors) in turns {
            scores.clear();
            for state in 0..graph.sizes()[node] {
                states[node] = state;
                let factors = factors.iter().map(|&factor| &graph.factors()[factor]);
                scores.push(
                    factors
                        .map(|factor| {
                            factor.table[cell_at(&factor.nodes, graph.sizes(), |node| states[node])].ln()
                        })
                        .sum(),
                );
            }
            if let (Some(known), false) = (evidence[node], self.rejects) {
                (states[node], log_weight) = (known, log_weight + scores[known]);
                continue;
            }
            log_weight += softmax(&mut scores);
            states[node] = draw(&scores, &mut self.generator);
            if evidence[node].is_some_and(|known| known != states[node]) {
                log_weight = f64::NEG_INFINITY;
            }
        }
        // A field has only the state 0 for a node that is known.
        states
            .iter_mut()
            .zip(evidence)
            .filter(|(_, known)| known.is_some())
            .for_each(|(state, _)| *state = 0);
        Ok(Some(log_weight))
    }

    fn states(&self) -> &[usize] {
        &self.states
    }
}
