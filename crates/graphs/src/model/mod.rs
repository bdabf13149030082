//! A model as its user writes it: named nodes, and tables over them.

mod directed;
mod edit;
mod evidence;
mod examples;
mod layout;
mod spec;

pub use edit::Edit;
pub use evidence::Evidence;
pub use examples::Example;

use crate::tables::{cell_count, strides};
use descent_lab_settings::{Error, Result, Value};
use serde::Serialize;
use std::collections::{HashMap, HashSet};

/// The most states of one node.
pub const MOST_STATES: usize = 64;
const MOST_NODES: usize = 200_000;
/// The most entries in all the tables of a graph, which take 128 MB.
pub(crate) const MOST_ENTRIES: usize = 1 << 24;

/// A random variable.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Node {
    /// Its name, which no other node has.
    pub name: String,
    /// The name of each of its states.
    pub states: Vec<String>,
    /// Where it is drawn: a column and a row, which need not be whole.
    pub at: Option<[f64; 2]>,
}

/// A table with a weight for each joint state of some nodes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Factor {
    /// The indices of its nodes. In a directed graph the last is the child, and the others are its parents.
    pub nodes: Vec<usize>,
    /// The weights. The last node varies fastest.
    pub table: Vec<f64>,
}

/// A checked model. The probability of a joint state is the product of the factors, divided by the sum Z of all such.
#[derive(Clone, Debug)]
pub struct Graph {
    nodes: Vec<Node>,
    factors: Vec<Factor>,
    sizes: Vec<usize>,
    by_name: HashMap<String, usize>,
    /// For a directed graph, the index of each node's own factor, with parents before their children.
    ancestral: Option<Vec<usize>>,
}

impl Graph {
    /// Checks a model. It is directed if `directed` says so or, where that is not given, if it can be.
    /// The error names the node or the factor at fault.
    pub fn new(nodes: Vec<Node>, factors: Vec<Factor>, directed: Option<bool>) -> Result<Self> {
        let by_name = index_of(&nodes)?;
        let sizes = nodes.iter().map(|node| node.states.len()).collect();
        let mut graph = Self { nodes, factors, sizes, by_name, ancestral: None };
        check_entry_count(graph.factors.iter().map(|factor| factor.table.len() as f64).sum())?;
        graph.factors.iter().try_for_each(|factor| graph.check(factor))?;
        graph.ancestral = match directed {
            Some(true) => Some(graph.ancestral_order()?),
            Some(false) => None,
            None => graph.ancestral_order().ok(),
        };
        Ok(graph)
    }

    /// The nodes.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The factors.
    pub fn factors(&self) -> &[Factor] {
        &self.factors
    }

    /// How many states each node has.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// Whether it is a Bayesian network: each node has one table of its probabilities, given its parents.
    pub fn is_directed(&self) -> bool {
        self.ancestral.is_some()
    }

    /// The index of the node with this name. The error says that `asker` names no node.
    pub fn find(&self, asker: &str, name: &str) -> Result<usize> {
        self.by_name.get(name).copied().ok_or_else(|| no_such_node(asker, name, &self.nodes))
    }

    /// The index of one state of a node. The error says that `asker` names no state of it.
    pub fn find_state(&self, asker: &str, node: usize, state: &str) -> Result<usize> {
        let Node { name, states, .. } = &self.nodes[node];
        states.iter().position(|known| known == state).ok_or_else(|| {
            let (name, state, states) = (quoted(name), quoted(state), listed(states));
            Error::refused(format!("{asker} gives {name} the state {state}, but its states are {states}"))
        })
    }

    /// The same graph with other tables. Fails as [`Graph::new`] does.
    pub fn with_tables(&self, tables: Vec<Vec<f64>>) -> Result<Self> {
        let factors =
            self.factors.iter().zip(tables).map(|(old, table)| Factor { nodes: old.nodes.clone(), table });
        Self::new(self.nodes.clone(), factors.collect(), Some(self.is_directed()))
    }

    pub(crate) fn ancestral(&self) -> Option<&[usize]> {
        self.ancestral.as_deref()
    }

    /// Some nodes as a message names them.
    pub(crate) fn names(&self, nodes: &[usize]) -> String {
        listed(nodes.iter().map(|&node| &self.nodes[node].name))
    }

    /// One cell of a table over `nodes`, as `a = no, b = yes`.
    fn cell_name(&self, nodes: &[usize], cell: usize) -> String {
        let part = |(&node, stride): (&usize, usize)| {
            let Node { name, states, .. } = &self.nodes[node];
            format!("{name} = {}", states[cell / stride % states.len()])
        };
        nodes.iter().zip(strides(nodes, &self.sizes)).map(part).collect::<Vec<_>>().join(", ")
    }

    fn check(&self, Factor { nodes, table }: &Factor) -> Result<()> {
        if let Some(node) = nodes.iter().find(|&&node| node >= self.nodes.len()) {
            return Err(Error::invalid("a factor's node", node, format!("under {}", self.nodes.len())));
        }
        let refuse =
            |fault: String| Err(Error::refused(format!("the table over {} {fault}", self.names(nodes))));
        if let Some(&node) = first_repeat(nodes) {
            return refuse(format!("has the node {} twice", self.names(&[node])));
        }
        let cells = cell_count(nodes, &self.sizes);
        if table.len() as f64 != cells {
            let sizes: Vec<_> = nodes.iter().map(|&node| self.sizes[node].to_string()).collect();
            let product = if nodes.len() > 1 { format!("{} = ", sizes.join(" × ")) } else { String::new() };
            return refuse(format!(
                "has {} entries, but must have {product}{}",
                table.len(),
                Value::from(cells)
            ));
        }
        if let Some(cell) = table.iter().position(|entry| !(0.0..f64::INFINITY).contains(entry)) {
            let (entry, cell) = (Value::from(table[cell]), self.cell_name(nodes, cell));
            return refuse(format!("has {entry} at {cell}, but an entry must be finite and not negative"));
        }
        if table.iter().all(|&entry| entry == 0.0) {
            return refuse("has only zeros, so no state is possible".into());
        }
        Ok(())
    }
}

/// Checks the nodes, and finds each by its name.
fn index_of(nodes: &[Node]) -> Result<HashMap<String, usize>> {
    if !(1..=MOST_NODES).contains(&nodes.len()) {
        return Err(Error::invalid("the count of nodes", nodes.len(), format!("from 1 to {MOST_NODES}")));
    }
    let mut by_name = HashMap::with_capacity(nodes.len());
    for (index, Node { name, states, at }) in nodes.iter().enumerate() {
        let refuse = |fault: String| Err(Error::refused(format!("the node {} {fault}", quoted(name))));
        if name.is_empty() {
            return Err(Error::refused(format!("node {} has no name", index + 1)));
        }
        if by_name.insert(name.clone(), index).is_some() {
            return Err(Error::refused(format!("two nodes are named {}", quoted(name))));
        }
        if !(1..=MOST_STATES).contains(&states.len()) {
            return refuse(format!("has {} states, but must have from 1 to {MOST_STATES}", states.len()));
        }
        if let Some(state) = first_repeat(states) {
            return refuse(format!("has two states named {}", quoted(state)));
        }
        if at.is_some_and(|at| !at.iter().all(|part| part.is_finite())) {
            return refuse("is placed at a number that is not finite".into());
        }
    }
    Ok(by_name)
}

/// Refuses tables of this many entries before they are made.
pub(crate) fn check_entry_count(count: f64) -> Result<()> {
    if count > MOST_ENTRIES as f64 {
        let count = Value::from(count);
        return Err(Error::refused(format!(
            "the tables have {count} entries, and the limit is {MOST_ENTRIES}"
        )));
    }
    Ok(())
}

fn first_repeat<T: Eq + std::hash::Hash>(items: &[T]) -> Option<&T> {
    let mut seen = HashSet::new();
    items.iter().find(|&item| !seen.insert(item))
}

fn no_such_node(asker: &str, name: &str, nodes: &[Node]) -> Error {
    let known = listed(nodes.iter().map(|node| &node.name));
    Error::refused(format!("{asker} names {}, which is not a node. The nodes are {known}", quoted(name)))
}

pub(crate) fn quoted(name: &str) -> String {
    Value::from(name).to_string()
}

/// Names in quotes. A long list is cut short.
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    const MOST: usize = 12;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(MOST).map(|name| quoted(name)).collect();
    match names.count() {
        0 if shown.is_empty() => "no nodes".into(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
