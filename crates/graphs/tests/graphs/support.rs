//! Random graphs, and the brute force that their answers are checked against.

use descent_lab_graphs::{Answer, Best, Evidence, Factor, Generator, Graph, Node};
use descent_lab_settings::{Result, Value};
use rand::{RngExt, SeedableRng};

pub fn json(text: &str) -> Value {
    Value::from_json(text).unwrap()
}

pub fn graph(text: &str) -> Result<Graph> {
    Graph::read("graph", &json(text))
}

pub fn nodes(sizes: &[usize]) -> Vec<Node> {
    let node = |(index, &size): (usize, &usize)| Node {
        name: format!("n{index}"),
        states: (0..size).map(|state| format!("s{state}")).collect(),
        at: None,
    };
    sizes.iter().enumerate().map(node).collect()
}

pub fn options(graph: &Graph, evidence: &Evidence, method: &str) -> Value {
    Value::object([
        ("evidence", graph.evidence_to_value(evidence)),
        ("method", method.into()),
        ("seed", 1.into()),
    ])
}

pub fn infer(graph: &Graph, options: &Value) -> Result<Answer> {
    graph.infer(options, &|_| Ok(()))
}

pub fn decode(graph: &Graph, options: &Value) -> Result<Best> {
    graph.decode(options, &|_| Ok(()))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Any,
    Tree,
    Directed,
}

/// A graph of up to seven nodes, with evidence. About the share `zeros` of its entries are zero.
pub fn random(seed: u64, shape: Shape, zeros: f64) -> (Graph, Evidence) {
    let mut generator = Generator::seed_from_u64(seed);
    let sizes: Vec<usize> = (0..generator.random_range(1..8)).map(|_| generator.random_range(1..4)).collect();
    let (count, mut factors) = (sizes.len(), Vec::new());
    for node in 0..if shape == Shape::Any { count + 2 } else { count } {
        let mut scope: Vec<_> = match shape {
            Shape::Any => (0..count).filter(|_| generator.random_bool(0.35)).collect(),
            Shape::Tree => {
                (node > 0).then(|| generator.random_range(0..node)).into_iter().chain([node]).collect()
            }
            Shape::Directed => (0..node).filter(|_| generator.random_bool(0.4)).chain([node]).collect(),
        };
        if shape != Shape::Directed && generator.random() {
            scope.reverse();
        }
        let cells = scope.iter().map(|&node| sizes[node]).product();
        let mut table: Vec<f64> = (0..cells)
            .map(|_| if generator.random_bool(zeros) { 0.0 } else { generator.random_range(0.2..3.0) })
            .collect();
        for row in table.chunks_mut(if shape == Shape::Directed { sizes[node] } else { cells }) {
            row[generator.random_range(0..row.len())] += 0.5;
            let sum = if shape == Shape::Directed { row.iter().sum() } else { 1.0 };
            row.iter_mut().for_each(|entry| *entry /= sum);
        }
        factors.push(Factor { nodes: scope, table });
    }
    let evidence = sizes
        .iter()
        .map(|&size| generator.random_bool(0.2).then(|| generator.random_range(0..size)))
        .collect();
    (Graph::new(nodes(&sizes), factors, Some(shape == Shape::Directed)).unwrap(), evidence)
}

pub fn product(graph: &Graph, states: &[usize]) -> f64 {
    let cell = |factor: &Factor| {
        factor.nodes.iter().fold(0, |cell, &node| cell * graph.sizes()[node] + states[node])
    };
    graph.factors().iter().map(|factor| factor.table[cell(factor)]).product()
}

pub struct Truth {
    pub log_z: f64,
    pub marginals: Vec<Vec<f64>>,
    pub best_score: f64,
}

/// Adds up every joint state. It is `None` if the evidence is impossible.
pub fn brute_force(graph: &Graph, evidence: &Evidence) -> Option<Truth> {
    let mut marginals: Vec<_> = graph.sizes().iter().map(|&size| vec![0.0; size]).collect();
    let (mut z, mut best) = (0.0, 0f64);
    for mut number in 0..graph.sizes().iter().product::<usize>() {
        let states: Vec<_> = graph
            .sizes()
            .iter()
            .map(|size| {
                let state = number % size;
                number /= size;
                state
            })
            .collect();
        if states.iter().zip(evidence).all(|(state, known)| known.is_none_or(|known| known == *state)) {
            let weight = product(graph, &states);
            (z, best) = (z + weight, best.max(weight));
            marginals.iter_mut().zip(states).for_each(|(marginal, state)| marginal[state] += weight);
        }
    }
    marginals.iter_mut().flatten().for_each(|p| *p /= z);
    (z > 0.0).then(|| Truth { log_z: f64::ln(z), marginals, best_score: best.ln() })
}

pub fn distance(a: &[Vec<f64>], b: &[Vec<f64>]) -> f64 {
    assert_eq!(a.iter().map(Vec::len).collect::<Vec<_>>(), b.iter().map(Vec::len).collect::<Vec<_>>());
    let differences: Vec<_> = a.concat().iter().zip(b.concat()).map(|(a, b)| (a - b).abs()).collect();
    assert!(differences.iter().all(|difference| difference.is_finite()));
    differences.into_iter().fold(0.0, f64::max)
}

/// Nodes on a grid, whose neighbours prefer to agree.
pub fn grid(side: usize, states: usize, seed: u64) -> Graph {
    let (mut generator, mut factors) = (Generator::seed_from_u64(seed), Vec::new());
    for node in 0..side * side {
        factors.push(Factor {
            nodes: vec![node],
            table: (0..states).map(|_| generator.random_range(-1.5..1.5f64).exp()).collect(),
        });
        for other in
            [(node % side + 1 < side).then_some(node + 1), (node + side < side * side).then_some(node + side)]
                .into_iter()
                .flatten()
        {
            let table = (0..states * states)
                .map(|cell| if cell / states == cell % states { 2.0 } else { 1.0 })
                .collect();
            factors.push(Factor { nodes: vec![node, other], table });
        }
    }
    Graph::new(nodes(&vec![states; side * side]), factors, None).unwrap()
}
