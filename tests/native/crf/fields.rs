//! Small random fields, and their true answers by a sum over every labelling.

use super::{assert_close, normals, seeded};
use descent_lab::crf::{Budget, Graph, Potentials};
use descent_lab::random::Generator;
use rand::RngExt;
use rand::seq::SliceRandom;

pub const TIGHT: Budget = Budget { tolerance: 1e-13, max_sweeps: 5000 };

/// A forest on shuffled nodes, plus up to `loops` further edges, in either direction.
pub fn random_graph(random: &mut Generator, loops: usize) -> Graph {
    let count = random.random_range(1..=6);
    let mut nodes: Vec<usize> = (0..count).collect();
    nodes.shuffle(random);
    let mut edges = Vec::new();
    for child in 1..count {
        if random.random_bool(0.9) {
            edges.push([nodes[child], nodes[random.random_range(0..child)]]);
        }
    }
    edges.extend((0..loops).map(|_| [0, 1].map(|_| random.random_range(0..count))).filter(|[i, j]| i != j));
    edges.iter_mut().for_each(|edge| edge.shuffle(random));
    Graph::new(count, &edges).unwrap()
}

pub fn for_random_fields(
    count: u64,
    loops: usize,
    strength: f64,
    test: impl Fn(&Graph, &Potentials, &mut Generator),
) {
    for seed in 0..count {
        let random = &mut seeded(seed);
        let (graph, k) = (random_graph(random, loops), 2 + seed as usize % 3);
        let node = normals(random, graph.node_count() * k, strength);
        let edge = normals(random, graph.edge_count() * k * k, strength);
        test(&graph, &Potentials::new(&graph, k, node, edge).unwrap(), random);
    }
}

pub struct Truth {
    pub log_z: f64,
    pub best_score: f64,
    pub node: Vec<f64>,
    pub edge: Vec<f64>,
}

/// Every labelling, as the places that it selects in the node table and the edge table, with its score.
pub fn labellings(graph: &Graph, field: &Potentials) -> Vec<(Vec<usize>, Vec<usize>, f64)> {
    let (k, n, scores) = (field.label_count(), graph.node_count(), field.scores());
    let labelling = |number: usize| {
        let label = |node: usize| number / k.pow(node as u32) % k;
        let nodes: Vec<_> = (0..n).map(|i| i * k + label(i)).collect();
        let edges: Vec<_> =
            graph.edges().enumerate().map(|(e, [i, j])| (e * k + label(i)) * k + label(j)).collect();
        let score =
            nodes.iter().map(|&at| scores.node[at]).chain(edges.iter().map(|&at| scores.edge[at])).sum();
        (nodes, edges, score)
    };
    (0..k.pow(n as u32)).map(labelling).collect()
}

pub fn brute_force(graph: &Graph, field: &Potentials) -> Truth {
    let all = labellings(graph, field);
    let best_score = all.iter().map(|one| one.2).fold(f64::MIN, f64::max);
    let log_z = best_score + all.iter().map(|one| (one.2 - best_score).exp()).sum::<f64>().ln();
    let (mut node, mut edge) = (vec![0.0; field.scores().node.len()], vec![0.0; field.scores().edge.len()]);
    for (nodes, edges, score) in all {
        nodes.iter().for_each(|&at| node[at] += (score - log_z).exp());
        edges.iter().for_each(|&at| edge[at] += (score - log_z).exp());
    }
    Truth { log_z, best_score, node, edge }
}

pub fn assert_gradient(weights: &[f64], loss: impl Fn(&[f64]) -> (f64, Vec<f64>), what: &str) {
    let difference = |at: usize| {
        let [ahead, behind] = [1e-6, -1e-6].map(|step| {
            let mut moved = weights.to_vec();
            moved[at] += step;
            loss(&moved).0
        });
        (ahead - behind) / 2e-6
    };
    assert_close(&loss(weights).1, &(0..weights.len()).map(difference).collect::<Vec<_>>(), 1e-5, what);
}
