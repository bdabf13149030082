//! Changes to a graph that keep its tables the right size, and its rows of probabilities adding up to 1.

use super::{Evidence, Factor, Graph, Node, check_entry_count, index_of};
use crate::tables::{cell_at, cell_count, for_each_cell, normalize, offsets};
use descent_lab_settings::{Error, Result, Value};
use serde::Deserialize;

/// One change. Nodes and factors go by their indices.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's comment explains its fields")]
pub enum Edit {
    /// Adds a node with the states no and yes, at a place or else at a free one.
    AddNode { at: Option<[f64; 2]> },
    /// Takes a node away. Each table that had it is averaged over its states.
    RemoveNode { node: usize },
    /// Gives a node another name.
    Rename { node: usize, name: String },
    /// Draws a node somewhere else.
    Move { node: usize, at: [f64; 2] },
    /// Gives a node these states. Each keeps the entries of the old state of its name, or else of its place.
    SetStates { node: usize, states: Vec<String> },
    /// Adds an arrow to a directed graph, or a table over the two nodes to an undirected one.
    Join { from: usize, to: usize },
    /// Adds a node to a table, as a parent if the graph is directed. The entries do not yet depend on it.
    Extend { factor: usize, node: usize },
    /// Takes a node out of a table, which is averaged over its states.
    Shrink { factor: usize, node: usize },
    /// Takes a table out of an undirected graph.
    RemoveFactor { factor: usize },
    /// Sets one entry. In a directed graph the rest of its row is scaled to fit, the entries after it first.
    SetEntry { factor: usize, cell: usize, value: f64 },
}

/// A graph and its evidence, while they are changed.
struct Draft {
    nodes: Vec<Node>,
    factors: Vec<Factor>,
    evidence: Evidence,
    is_directed: bool,
}

impl Graph {
    /// The graph and its evidence after an edit. Every node has a place in it, so that none moves when others change.
    /// Fails if the result is no valid graph, as when an arrow closes a cycle.
    pub fn edited(&self, evidence: &[Option<usize>], edit: Edit) -> Result<(Self, Evidence)> {
        let Self { nodes, factors, .. } = self.clone().laid_out();
        let mut draft =
            Draft { nodes, factors, evidence: evidence.to_vec(), is_directed: self.is_directed() };
        draft.apply(edit)?;
        Ok((Self::new(draft.nodes, draft.factors, Some(draft.is_directed))?, draft.evidence))
    }
}

fn within(what: &str, index: usize, count: usize) -> Result<usize> {
    if index < count { Ok(index) } else { Err(Error::invalid(what, index, format!("under {count}"))) }
}

impl Draft {
    fn apply(&mut self, edit: Edit) -> Result<()> {
        let (node_count, factor_count) = (self.nodes.len(), self.factors.len());
        let (a_node, a_factor) =
            (|node| within("node", node, node_count), |factor| within("factor", factor, factor_count));
        match edit {
            Edit::AddNode { at } => self.add_node(at),
            Edit::RemoveNode { node } => self.remove_node(a_node(node)?),
            Edit::Rename { node, name } => self.nodes[a_node(node)?].name = name,
            Edit::Move { node, at } => self.nodes[a_node(node)?].at = Some(at),
            Edit::SetStates { node, states } => self.set_states(a_node(node)?, states)?,
            Edit::Join { from, to } => self.join(a_node(from)?, a_node(to)?)?,
            Edit::Extend { factor, node } => self.extend(a_factor(factor)?, a_node(node)?)?,
            Edit::Shrink { factor, node } => self.shrink(a_factor(factor)?, a_node(node)?),
            Edit::RemoveFactor { factor } => drop(self.factors.remove(a_factor(factor)?)),
            Edit::SetEntry { factor, cell, value } => self.set_entry(a_factor(factor)?, cell, value)?,
        }
        Ok(())
    }

    fn sizes(&self) -> Vec<usize> {
        self.nodes.iter().map(|node| node.states.len()).collect()
    }

    fn add_node(&mut self, at: Option<[f64; 2]>) {
        /// New nodes fill rows of this many.
        const ACROSS: usize = 3;
        let letter = |n: usize| char::from(b'A' + (n % 26) as u8);
        let mut names =
            (0..).map(|n| if n < 26 { letter(n).to_string() } else { format!("{}{}", letter(n), n / 26) });
        let name = names.find(|name| self.nodes.iter().all(|node| node.name != *name)).unwrap_or_default();
        let is_clear = |[x, y]: [f64; 2], [other_x, other_y]: [f64; 2]| {
            (x - other_x).abs() >= 1.0 || (y - other_y).abs() >= 1.0
        };
        let mut places = (0..).map(|n| [(n % ACROSS) as f64, (n / ACROSS) as f64]);
        let at = at.or_else(|| {
            places.find(|&at| self.nodes.iter().flat_map(|node| node.at).all(|other| is_clear(at, other)))
        });
        self.factors.push(Factor {
            nodes: vec![self.nodes.len()],
            table: vec![if self.is_directed { 0.5 } else { 1.0 }; 2],
        });
        self.nodes.push(Node { name, states: vec!["no".into(), "yes".into()], at });
        self.evidence.push(None);
    }

    fn remove_node(&mut self, node: usize) {
        if self.is_directed {
            self.factors.retain(|factor| factor.nodes.last() != Some(&node));
        } else {
            self.factors.retain(|factor| !factor.nodes.contains(&node) || factor.nodes.len() > 2);
        }
        (0..self.factors.len()).for_each(|factor| self.shrink(factor, node));
        let later =
            self.factors.iter_mut().flat_map(|factor| &mut factor.nodes).filter(|other| **other > node);
        later.for_each(|other| *other -= 1);
        self.nodes.remove(node);
        self.evidence.remove(node);
    }

    fn set_states(&mut self, node: usize, states: Vec<String>) -> Result<()> {
        let (old_sizes, old) =
            (self.sizes(), std::mem::replace(&mut self.nodes[node].states, states.clone()));
        index_of(&self.nodes)?;
        let source_of = |(place, state): (usize, &String)| {
            let is_renamed = old.get(place).is_some_and(|name| !states.contains(name));
            old.iter().position(|name| name == state).or(is_renamed.then_some(place))
        };
        let (sources, sizes): (Vec<_>, _) =
            (states.iter().enumerate().map(source_of).collect(), self.sizes());
        check_entry_count(self.factors.iter().map(|factor| cell_count(&factor.nodes, &sizes)).sum())?;
        self.evidence[node] =
            self.evidence[node].and_then(|known| sources.iter().position(|&source| source == Some(known)));
        for Factor { nodes, table } in self.factors.iter_mut().filter(|factor| factor.nodes.contains(&node)) {
            let mut resized = Vec::new();
            for_each_cell(nodes, &sizes, |_, states| {
                let state_of =
                    |other| nodes.iter().position(|&n| n == other).map_or(0, |place| states[place]);
                let entry = |mine| {
                    table[cell_at(
                        nodes,
                        &old_sizes,
                        |other| if other == node { mine } else { state_of(other) },
                    )]
                };
                // A new state starts as the mean of the old ones.
                let mean = || (0..old.len()).map(entry).sum::<f64>() / old.len() as f64;
                resized.push(sources[state_of(node)].map_or_else(mean, entry));
            });
            let is_only_renamed = sources.len() == old.len() && sources.iter().all(Option::is_some);
            if self.is_directed && nodes.last() == Some(&node) && !is_only_renamed {
                resized.chunks_mut(states.len()).for_each(|row| _ = normalize(row));
            }
            *table = resized;
        }
        Ok(())
    }

    fn join(&mut self, from: usize, to: usize) -> Result<()> {
        let own = self.factors.iter().position(|factor| self.is_directed && factor.nodes.last() == Some(&to));
        let factor = own.unwrap_or_else(|| {
            self.factors.push(Factor { nodes: vec![to], table: vec![1.0; self.nodes[to].states.len()] });
            self.factors.len() - 1
        });
        self.extend(factor, from)
    }

    fn extend(&mut self, factor: usize, node: usize) -> Result<()> {
        let (sizes, Factor { nodes, table }) = (self.sizes(), &mut self.factors[factor]);
        if nodes.contains(&node) {
            return Err(Error::refused(format!(
                "{} is in that table already",
                super::quoted(&self.nodes[node].name)
            )));
        }
        let mut wider = nodes.clone();
        wider.insert(nodes.len().saturating_sub(1), node);
        check_entry_count(cell_count(&wider, &sizes))?;
        *table = offsets(&wider, nodes, &sizes).into_iter().map(|cell| table[cell]).collect();
        *nodes = wider;
        Ok(())
    }

    fn shrink(&mut self, factor: usize, node: usize) {
        if !self.factors[factor].nodes.contains(&node) {
            return;
        }
        let (sizes, Factor { nodes, table }) = (self.sizes(), &mut self.factors[factor]);
        let kept: Vec<_> = nodes.iter().copied().filter(|&other| other != node).collect();
        let mut means = vec![0.0; table.len() / sizes[node]];
        offsets(nodes, &kept, &sizes)
            .into_iter()
            .zip(&*table)
            .for_each(|(cell, entry)| means[cell] += entry / sizes[node] as f64);
        (*nodes, *table) = (kept, means.into_iter().map(tidy).collect());
    }

    fn set_entry(&mut self, factor: usize, cell: usize, value: f64) -> Result<()> {
        let Factor { nodes, table } = &mut self.factors[factor];
        let cell = within("cell", cell, table.len())?;
        table[cell] = value;
        let (true, Some(&child)) = (self.is_directed, nodes.last()) else { return Ok(()) };
        if !(0.0..=1.0).contains(&value) {
            return Err(Error::invalid("a probability", Value::from(value), "from 0 to 1"));
        }
        let size = self.nodes[child].states.len();
        let (row, place) = (&mut table[cell - cell % size..][..size], cell % size);
        // Whoever fills a row from left to right keeps what they have typed.
        let left = 1.0 - row[..=place].iter().sum::<f64>();
        let left = if left.abs() < ROUNDING { 0.0 } else { left };
        let (first, share) =
            if place + 1 < size && left >= 0.0 { (place + 1, left) } else { (0, 1.0 - value) };
        let others: Vec<_> = (first..size).filter(|&other| other != place).collect();
        let mut weights: Vec<_> = others.iter().map(|&other| row[other]).collect();
        normalize(&mut weights);
        others.into_iter().zip(weights).for_each(|(other, weight)| row[other] = tidy(share * weight));
        Ok(())
    }
}

/// What is left of a row of probabilities is only an error of rounding if it is under this.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

/// Drops the error of rounding from an entry, so that 1 − 0.9 is 0.1.
fn tidy(entry: f64) -> f64 {
    format!("{entry:.11e}").parse().unwrap_or(entry)
}
