//! Finds a joint state that the tables' zeros allow, by backtracking with arc consistency.

use crate::Field;
use crate::tables::{best, for_each_cell};

/// The search is given up after this many dead ends. Pedigrees of hundreds of nodes meet a handful.
const MOST_DEAD_ENDS: usize = 20_000;

/// What a search found.
pub enum Found {
    State(Vec<usize>),
    Impossible,
    /// The search was given up.
    Unknown,
}

struct Search<'f> {
    field: &'f Field,
    /// For each node, a bit for each state that is still allowed.
    allowed: Vec<u64>,
    /// The earlier values of `allowed`, to undo choices with.
    trail: Vec<(usize, u64)>,
    has_zeros: Vec<bool>,
}

/// A possible joint state. Each node in turn takes the state that looks best, so it is also a fair start for a method.
pub fn possible_state(field: &Field) -> Found {
    let allowed = field.sizes.iter().map(|&size| u64::MAX >> (64 - size)).collect();
    let has_zeros: Vec<_> = field.factors.iter().map(|factor| factor.has_zeros()).collect();
    let constraints = (0..has_zeros.len()).filter(|&factor| has_zeros[factor]).collect();
    let mut search = Search { field, allowed, trail: Vec::new(), has_zeros };
    if !search.propagate(constraints) {
        return Found::Impossible;
    }
    // Each choice is the state of the node at that depth, and the length of the trail before it.
    let (order, mut choices, mut dead_ends) = (field.breadth_first().0, Vec::new(), 0);
    while let Some(&node) = order.get(choices.len()) {
        let state = search.best_state(node);
        choices.push((state, search.trail.len()));
        let mut is_consistent = search.restrict(node, 1 << state);
        while !is_consistent {
            let Some((state, length)) = choices.pop() else { return Found::Impossible };
            dead_ends += 1;
            if dead_ends > MOST_DEAD_ENDS {
                return Found::Unknown;
            }
            search.trail.drain(length..).rev().for_each(|(node, allowed)| search.allowed[node] = allowed);
            is_consistent = search.restrict(order[choices.len()], !(1 << state));
        }
    }
    Found::State(search.allowed.iter().map(|allowed| allowed.trailing_zeros() as usize).collect())
}

impl Search<'_> {
    /// Calls `visit` with the states and the score of each cell of a factor that is still possible.
    fn for_each_possible(&self, factor: usize, mut visit: impl FnMut(&[usize], f64)) {
        let factor = &self.field.factors[factor];
        for_each_cell(&factor.nodes, &self.field.sizes, |cell, states| {
            let is_allowed =
                factor.nodes.iter().zip(states).all(|(&node, state)| self.allowed[node] >> state & 1 == 1);
            if is_allowed && factor.scores[cell] > f64::NEG_INFINITY {
                visit(states, factor.scores[cell]);
            }
        });
    }

    /// The allowed state with which the node's factors can score highest.
    fn best_state(&self, node: usize) -> usize {
        let is_allowed = |state: usize| self.allowed[node] >> state & 1 == 1;
        let mut sums: Vec<_> =
            (0..self.field.sizes[node]).map(|state| f64::from(is_allowed(state)).ln()).collect();
        for link in &self.field.links[node] {
            let mut tops = vec![f64::NEG_INFINITY; sums.len()];
            self.for_each_possible(link.factor, |states, score| {
                tops[states[link.place]] = tops[states[link.place]].max(score)
            });
            sums.iter_mut().zip(tops).for_each(|(sum, top)| *sum += top);
        }
        best(&sums)
    }

    /// Keeps only some of a node's states, and says whether every node still has one.
    fn restrict(&mut self, node: usize, kept: u64) -> bool {
        let mut pending = Vec::new();
        self.narrow(node, kept, &mut pending) && self.propagate(pending)
    }

    fn narrow(&mut self, node: usize, kept: u64, pending: &mut Vec<usize>) -> bool {
        if self.allowed[node] & !kept != 0 {
            self.trail.push((node, self.allowed[node]));
            self.allowed[node] &= kept;
            pending.extend(
                self.field.links[node]
                    .iter()
                    .map(|link| link.factor)
                    .filter(|&factor| self.has_zeros[factor]),
            );
        }
        self.allowed[node] != 0
    }

    /// Rules out each state that no possible cell of some factor has, until none is left to rule out.
    fn propagate(&mut self, mut pending: Vec<usize>) -> bool {
        while let Some(factor) = pending.pop() {
            let nodes = &self.field.factors[factor].nodes;
            let (mut supported, mut has_cell) = (vec![0; nodes.len()], false);
            self.for_each_possible(factor, |states, _| {
                has_cell = true;
                supported.iter_mut().zip(states).for_each(|(bits, state)| *bits |= 1 << state);
            });
            if !has_cell
                || !nodes.iter().zip(supported).all(|(&node, kept)| self.narrow(node, kept, &mut pending))
            {
                return false;
            }
        }
        true
    }
}
