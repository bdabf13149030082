//! Blocks of nodes that are drawn or maximized together, given the states of all others.

use super::{Eliminated, JunctionTree};
use crate::tables::{DisjointSets, cell_at, offsets};
use crate::{Field, Generator};
use std::collections::{BTreeMap, BTreeSet};

/// A block is solved at every sweep, so its tree may have at most this many cells.
const MOST_CELLS: f64 = 4e6;

/// Some nodes, and the tree that solves them.
pub struct Block {
    /// They are sorted. The tree numbers them by their place here.
    nodes: Vec<usize>,
    /// Each factor that has any of them, with the cells that their states lead to.
    factors: Vec<(usize, Vec<usize>)>,
    tree: JunctionTree,
}

impl Block {
    /// It is `None` if the nodes are too closely joined to be solved quickly.
    fn new(field: &Field, mut nodes: Vec<usize>) -> Option<Self> {
        nodes.sort_unstable();
        let touched: BTreeSet<_> =
            nodes.iter().flat_map(|&node| &field.links[node]).map(|link| link.factor).collect();
        let (mut factors, mut scopes) = (Vec::new(), Vec::new());
        for factor in touched {
            let all = &field.factors[factor].nodes;
            let (inside, places): (Vec<_>, Vec<_>) =
                all.iter().filter_map(|node| Some((*node, nodes.binary_search(node).ok()?))).unzip();
            factors.push((factor, offsets(&inside, all, &field.sizes)));
            scopes.push(places);
        }
        let tree = JunctionTree::over(nodes.iter().map(|&node| field.sizes[node]).collect(), scopes).ok()?;
        (tree.total_cells() <= MOST_CELLS).then_some(Self { nodes, factors, tree })
    }

    /// Splits the free nodes into a few blocks, none of which has a loop.
    pub fn forests(field: &Field) -> Vec<Self> {
        let (mut left, mut blocks): (Vec<_>, _) = (field.free_nodes().collect(), Vec::new());
        while !left.is_empty() {
            // A factor is a member of the sets too, after the nodes. A node may join if its factors are not yet connected.
            let (count, mut taken) = (field.sizes.len(), Vec::new());
            let mut sets = DisjointSets::new(count + field.factors.len());
            left.retain(|&node| {
                let members: Vec<_> =
                    field.links[node].iter().map(|link| count + link.factor).chain([node]).collect();
                let closes_a_loop = !sets.are_apart(&members);
                if !closes_a_loop {
                    sets.merge(&members);
                    taken.push(node);
                }
                closes_a_loop
            });
            match Self::new(field, taken.clone()) {
                Some(block) => blocks.push(block),
                None => blocks.extend(taken.into_iter().filter_map(|node| Self::new(field, vec![node]))),
            }
        }
        blocks
    }

    /// The groups of nodes that zeros tie together. Changing one node at a time may never get from one possible state
    /// of a group to another. A group that is too wide gives a block for each of its tables.
    pub fn tied_by_zeros(field: &Field) -> Vec<Self> {
        let ties: Vec<_> =
            field.factors.iter().filter(|factor| factor.nodes.len() > 1 && factor.has_zeros()).collect();
        let (mut sets, mut groups) =
            (DisjointSets::new(field.sizes.len()), BTreeMap::<_, Vec<&[usize]>>::new());
        ties.iter().for_each(|factor| sets.merge(&factor.nodes));
        ties.iter()
            .for_each(|factor| groups.entry(sets.root(factor.nodes[0])).or_default().push(&factor.nodes));
        let blocks_of = |scopes: Vec<&[usize]>| {
            let nodes: BTreeSet<_> = scopes.concat().into_iter().collect();
            let by_table = || scopes.iter().filter_map(|scope| Self::new(field, scope.to_vec())).collect();
            Self::new(field, nodes.into_iter().collect()).map_or_else(by_table, |block| vec![block])
        };
        groups.into_values().flat_map(blocks_of).collect()
    }

    /// How many cells are worked out to solve it.
    pub fn cells(&self) -> f64 {
        self.tree.total_cells()
    }

    /// Draws its nodes anew.
    pub fn draw(&self, field: &Field, states: &mut [usize], generator: &mut Generator) {
        let drawn = Eliminated::sum(&self.tree, self.tables(field, states)).draw(&self.tree, generator);
        self.nodes.iter().zip(drawn).for_each(|(&node, state)| states[node] = state);
    }

    /// Gives its nodes their best states.
    pub fn maximize(&self, field: &Field, states: &mut [usize]) {
        let best = Eliminated::maximize(&self.tree, self.tables(field, states)).best(&self.tree);
        self.nodes.iter().zip(best).for_each(|(&node, state)| states[node] = state);
    }

    fn tables(&self, field: &Field, states: &[usize]) -> Vec<Vec<f64>> {
        let outside = |node: usize| if self.nodes.binary_search(&node).is_ok() { 0 } else { states[node] };
        let table = |(factor, cells): &(usize, Vec<usize>)| {
            let factor = &field.factors[*factor];
            let first = cell_at(&factor.nodes, &field.sizes, outside);
            cells.iter().map(|cell| factor.scores[first + cell]).collect()
        };
        self.factors.iter().map(table).collect()
    }
}
