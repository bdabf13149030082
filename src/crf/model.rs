//! The log-linear model: each score is a sum of weights times features.

use super::potentials::{MOST_LABELS, check_size};
use super::{Graph, Potentials, Table};
use crate::{Error, Result};
use ndarray::{Array2, Array3, Array4, ArrayView2};
use std::sync::Arc;

/// One input: a graph, with features on its nodes and edges.
#[derive(Clone, Debug)]
pub struct Example {
    /// The graph.
    pub graph: Arc<Graph>,
    /// A row for each node.
    pub node_features: Array2<f64>,
    /// A row for each edge.
    pub edge_features: Array2<f64>,
}

/// Says which weight multiplies which feature, for each label and each pair of labels.
#[derive(Clone, Debug)]
pub struct Model {
    label_count: usize,
    weight_count: usize,
    node: Map,
    edge: Map,
}

/// One term of a score: `weights[weight] · features[feature]` goes to entry `slot` of its node or edge.
#[derive(Clone, Copy, Debug)]
struct Term {
    slot: usize,
    feature: usize,
    weight: usize,
}

/// The terms of each node, or of each edge. A single row stands for them all.
#[derive(Clone, Debug)]
struct Map {
    rows: Vec<Vec<Term>>,
    slots: usize,
    features: usize,
}

impl Map {
    fn new<'a>(
        entries: impl Iterator<Item = &'a Option<usize>>,
        [rows, slots, features]: [usize; 3],
    ) -> Self {
        let mut map = Self { rows: vec![Vec::new(); rows], slots, features };
        for (at, weight) in entries.enumerate().filter_map(|(at, weight)| Some((at, (*weight)?))) {
            let term = Term { slot: at / features % slots, feature: at % features, weight };
            map.rows[at / features / slots].push(term);
        }
        map
    }

    fn check(&self, part: &str, count: usize, features: ArrayView2<f64>) -> Result<()> {
        if features.dim() != (count, self.features) {
            let allowed = format!("{:?}: a row for each {part}", (count, self.features));
            return Err(Error::invalid(
                format!("the shape of {part}_features"),
                format!("{:?}", features.dim()),
                allowed,
            ));
        }
        if ![1, count].contains(&self.rows.len()) {
            return Err(Error::invalid(
                format!("the length of {part}_map"),
                self.rows.len(),
                format!("1 or {count}"),
            ));
        }
        Ok(())
    }

    /// Calls `visit(place in the table, weight's index, feature's value)` for every term.
    fn for_each(&self, features: ArrayView2<f64>, mut visit: impl FnMut(usize, usize, f64)) {
        if let [shared] = &self.rows[..] {
            for term in shared {
                for (row, &feature) in features.column(term.feature).iter().enumerate() {
                    visit(row * self.slots + term.slot, term.weight, feature);
                }
            }
            return;
        }
        for (row, terms) in self.rows.iter().enumerate() {
            for term in terms {
                visit(row * self.slots + term.slot, term.weight, features[[row, term.feature]]);
            }
        }
    }
}

impl Model {
    /// Builds a model from maps like UGM's. Entries that name the same weight are tied; `None` is no term.
    ///
    /// `node_map` is indexed by (node, label, feature), and `edge_map` by (edge, first label, second label,
    /// feature). A first axis of length 1 is shared by every node or edge, so that the model fits any graph.
    /// Fails unless the maps agree on a count of 2 to 8 labels.
    pub fn new(node_map: &Array3<Option<usize>>, edge_map: &Array4<Option<usize>>) -> Result<Self> {
        let ((nodes, k, node_features), (edges, first, second, edge_features)) =
            (node_map.dim(), edge_map.dim());
        if !(2..=MOST_LABELS).contains(&k) {
            return Err(Error::invalid("the label count of node_map", k, format!("from 2 to {MOST_LABELS}")));
        }
        if (first, second) != (k, k) {
            return Err(Error::invalid(
                "the label counts of edge_map",
                format!("{first} × {second}"),
                format!("{k} × {k}"),
            ));
        }
        let last_weight = node_map.iter().chain(edge_map).flatten().max();
        Ok(Self {
            label_count: k,
            weight_count: last_weight.map_or(0, |last| last.saturating_add(1)),
            node: Map::new(node_map.iter(), [nodes, k, node_features]),
            edge: Map::new(edge_map.iter(), [edges, k * k, edge_features]),
        })
    }

    /// The count of labels.
    pub fn label_count(&self) -> usize {
        self.label_count
    }

    /// The count of weights.
    pub fn weight_count(&self) -> usize {
        self.weight_count
    }

    /// The scores of an example. Fails if the shapes do not fit, or if a score is not finite.
    pub fn potentials<'e>(&self, weights: &[f64], example: &'e Example) -> Result<Potentials<'e>> {
        self.check(weights.len(), example)?;
        let Table { mut node, mut edge, label_count } = Table::zeros(&example.graph, self.label_count);
        self.node.for_each(example.node_features.view(), |at, w, feature| node[at] += weights[w] * feature);
        self.edge.for_each(example.edge_features.view(), |at, w, feature| edge[at] += weights[w] * feature);
        Potentials::new(&example.graph, label_count, node, edge)
    }

    /// The chain rule: turns a loss's slope along each score into its gradient in the weights.
    /// Fails if the shapes do not fit.
    pub fn gradient(&self, example: &Example, slope: &Table) -> Result<Vec<f64>> {
        self.check(self.weight_count, example)?;
        let lengths =
            (example.graph.node_count() * self.node.slots, example.graph.edge_count() * self.edge.slots);
        if (slope.node.len(), slope.edge.len()) != lengths {
            return Err(Error::refused("the slope is of another graph or label count than the example"));
        }
        let mut sum = vec![0.0; self.weight_count];
        self.node.for_each(example.node_features.view(), |at, w, feature| sum[w] += slope.node[at] * feature);
        self.edge.for_each(example.edge_features.view(), |at, w, feature| sum[w] += slope.edge[at] * feature);
        Ok(sum)
    }

    fn check(&self, weight_count: usize, example: &Example) -> Result<()> {
        if weight_count != self.weight_count {
            return Err(Error::invalid("the count of weights", weight_count, self.weight_count));
        }
        check_size(&example.graph, self.label_count)?;
        self.node.check("node", example.graph.node_count(), example.node_features.view())?;
        self.edge.check("edge", example.graph.edge_count(), example.edge_features.view())
    }
}
