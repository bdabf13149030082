//! The graph of a problem, and how the page draws it.

use crate::Result;
use crate::graphs::{Example, Factor, Graph, Node};
use crate::settings::{Form, Value};
use serde::Serialize;

/// The page draws a graph, and lets it be edited, if it has at most this many nodes and entries.
const MOST_DRAWN_NODES: usize = 1000;
const MOST_DRAWN_ENTRIES: usize = 500_000;

/// Reads the setting `graph`: the key of a built-in one, or the user's own.
pub fn read_graph(form: &mut Form, default: Example) -> Result<Graph> {
    let example = form.field("graph", "Graph", "The model.").or_own("GraphSpec").choice(default)?;
    match form.given("graph") {
        Some(own @ Value::Object(_)) => Graph::read(&form.path("graph"), own),
        _ => example.graph(),
    }
}

/// A graph as the page draws it.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Drawing {
    /// Whether it has arrows.
    pub is_directed: bool,
    /// The nodes, each with its place.
    pub nodes: Vec<Node>,
    /// The factors.
    pub factors: Vec<Factor>,
    /// The two ends of each arrow or line.
    pub edges: Vec<[usize; 2]>,
}

impl Drawing {
    pub fn is_possible(graph: &Graph) -> bool {
        let entries: usize = graph.factors().iter().map(|factor| factor.table.len()).sum();
        graph.nodes().len() <= MOST_DRAWN_NODES && entries <= MOST_DRAWN_ENTRIES
    }

    /// It is `None` if the graph is too large to draw.
    pub fn of(graph: &Graph) -> Option<Self> {
        let graph = Self::is_possible(graph).then(|| graph.clone().laid_out())?;
        Some(Self {
            is_directed: graph.is_directed(),
            nodes: graph.nodes().to_vec(),
            factors: graph.factors().to_vec(),
            edges: graph.edges(),
        })
    }
}
