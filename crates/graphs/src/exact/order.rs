//! The order in which nodes are eliminated.

use crate::tables::cell_count;
use descent_lab_settings::Choice;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A node with more neighbours makes a table that no machine can hold, so its new edges need not be counted.
const MOST_COUNTED: usize = 32;
/// Past this width the elimination is not followed further, since each node costs its square.
pub const MOST_MEASURED: usize = 200;

/// How the next node to eliminate is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The one that joins the fewest pairs of its neighbours that were not yet joined.
    MinFill,
    /// The one that makes the smallest table.
    MinWeight,
    /// The first in the graph's list.
    Listed,
}

impl Choice for Order {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::MinFill, "minFill", "Fewest new edges first"),
        (Self::MinWeight, "minWeight", "Smallest table first"),
        (Self::Listed, "listed", "As the nodes are listed"),
    ];
}

/// One node, and the neighbours that it has when it is eliminated.
pub type Step = (usize, Vec<usize>);

/// The nodes that are left, each with its sorted neighbours.
struct Remaining<'s> {
    sizes: &'s [usize],
    neighbours: Vec<Vec<usize>>,
}

impl Order {
    /// Eliminates every node that has over one state: those in `first`, and then the rest by this rule.
    /// It stops after a step that is wider than [`MOST_MEASURED`].
    pub(super) fn steps(mut self, sizes: &[usize], scopes: &[Vec<usize>], first: &[usize]) -> Vec<Step> {
        let mut graph = Remaining::new(sizes, scopes);
        // The bits of a positive float sort as it does. A node that is gone has no key.
        let key = |order: Self, graph: &Remaining, node: usize| {
            let turn = first.iter().position(|&other| other == node).unwrap_or(usize::MAX);
            let (fill, cells) = order.cost(graph, node);
            (turn, fill, cells.to_bits(), node)
        };
        let mut keys: Vec<_> =
            (0..sizes.len()).map(|node| (sizes[node] > 1).then(|| key(self, &graph, node))).collect();
        let mut queue: BinaryHeap<_> = keys.iter().flatten().copied().map(Reverse).collect();
        let mut steps = Vec::new();
        while let Some(Reverse(popped @ (.., node))) = queue.pop() {
            if keys[node].take_if(|key| *key == popped).is_none() {
                continue;
            }
            let neighbours = std::mem::take(&mut graph.neighbours[node]);
            steps.push((node, neighbours.clone()));
            if neighbours.len() > MOST_MEASURED {
                break;
            }
            // From here on only the width is of interest, which the cheaper rule estimates as well.
            if neighbours.len() > MOST_COUNTED && self == Self::MinFill {
                self = Self::MinWeight;
                keys.iter_mut().flatten().for_each(|old| *old = key(self, &graph, old.3));
                queue = keys.iter().flatten().copied().map(Reverse).collect();
            }
            for other in graph.eliminate(node, neighbours, self == Self::MinFill) {
                let new = key(self, &graph, other);
                if keys[other].replace(new) != Some(new) {
                    queue.push(Reverse(new));
                }
            }
        }
        steps
    }

    /// What a node's elimination costs by this rule: the edges that it adds, then the cells of its table.
    fn cost(self, graph: &Remaining, node: usize) -> (usize, f64) {
        let neighbours = &graph.neighbours[node];
        let counted = &neighbours[..neighbours.len().min(MOST_MEASURED + 1)];
        let cells = graph.sizes[node] as f64 * cell_count(counted, graph.sizes);
        match self {
            Self::MinFill if neighbours.len() > MOST_COUNTED => (usize::MAX, cells),
            Self::MinFill => (graph.missing_edges(neighbours).count(), cells),
            Self::MinWeight => (0, cells),
            Self::Listed => (0, 0.0),
        }
    }
}

impl<'s> Remaining<'s> {
    fn new(sizes: &'s [usize], scopes: &[Vec<usize>]) -> Self {
        let mut neighbours = vec![Vec::new(); sizes.len()];
        for scope in scopes {
            scope
                .iter()
                .for_each(|&node| neighbours[node].extend(scope.iter().filter(|&&other| other != node)));
        }
        for list in &mut neighbours {
            list.sort_unstable();
            list.dedup();
        }
        Self { sizes, neighbours }
    }

    fn are_joined(&self, a: usize, b: usize) -> bool {
        self.neighbours[a].binary_search(&b).is_ok()
    }

    fn missing_edges(&self, nodes: &[usize]) -> impl Iterator<Item = (usize, usize)> {
        let pairs =
            nodes.iter().enumerate().flat_map(move |(place, &a)| nodes[..place].iter().map(move |&b| (a, b)));
        pairs.filter(|&(a, b)| !self.are_joined(a, b))
    }

    /// Takes a node away, and joins its neighbours. Returns the nodes whose costs may have changed.
    fn eliminate(&mut self, node: usize, neighbours: Vec<usize>, counts_edges: bool) -> Vec<usize> {
        for &other in &neighbours {
            if let Ok(place) = self.neighbours[other].binary_search(&node) {
                self.neighbours[other].remove(place);
            }
        }
        let (added, mut changed): (Vec<_>, _) = (self.missing_edges(&neighbours).collect(), neighbours);
        for (a, b) in added {
            if counts_edges {
                changed.extend(self.neighbours[a].iter().filter(|&&common| self.are_joined(b, common)));
            }
            for (from, to) in [(a, b), (b, a)] {
                let place = self.neighbours[from].partition_point(|&other| other < to);
                self.neighbours[from].insert(place, to);
            }
        }
        changed.sort_unstable();
        changed.dedup();
        changed
    }
}
