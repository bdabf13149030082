//! After an elimination, the nodes are given states in the reverse order: the most probable ones, or a random draw.

use super::JunctionTree;
use super::arithmetic::{Arithmetic, Linear, Logs};
use super::passes::{Passes, Underflow};
use crate::tables::{best, cell_at, draw, softmax};
use crate::{Field, Generator};

/// The factors of a model, and the ones that eliminating each node made. The tree must not be merged.
#[derive(Clone)]
pub struct Eliminated {
    factors: Vec<Vec<f64>>,
    messages: Vec<Vec<f64>>,
    /// Log Z, or the highest score if the nodes were maximized over.
    pub total: f64,
}

/// The log scores of each factor of a field.
fn tables_of(field: &Field) -> Vec<Vec<f64>> {
    field.factors.iter().map(|factor| factor.scores.clone()).collect()
}

impl Eliminated {
    /// Sums the nodes of a field out, for [`Eliminated::draw`].
    pub fn summed(tree: &JunctionTree, field: &Field) -> Self {
        Self::sum(tree, tables_of(field))
    }

    /// Maximizes over the nodes of a field, for [`Eliminated::best`].
    pub fn maximized(tree: &JunctionTree, field: &Field) -> Self {
        Self::maximize(tree, tables_of(field))
    }

    pub(super) fn sum(tree: &JunctionTree, factors: Vec<Vec<f64>>) -> Self {
        let in_logs = |Underflow| eliminate::<Logs<false>>(tree, &factors);
        let (messages, total) =
            eliminate::<Linear>(tree, &factors).or_else(in_logs).expect("logs do not underflow");
        Self { factors, messages, total }
    }

    pub(super) fn maximize(tree: &JunctionTree, factors: Vec<Vec<f64>>) -> Self {
        let (messages, total) = eliminate::<Logs<true>>(tree, &factors).expect("logs do not underflow");
        Self { factors, messages, total }
    }

    /// The most probable joint state.
    pub fn best(&self, tree: &JunctionTree) -> Vec<usize> {
        self.backtrack(tree, |scores| best(scores))
    }

    /// An exact sample.
    pub fn draw(&self, tree: &JunctionTree, generator: &mut Generator) -> Vec<usize> {
        self.backtrack(tree, |scores| {
            softmax(scores);
            draw(scores, generator)
        })
    }

    fn backtrack(&self, tree: &JunctionTree, mut choose: impl FnMut(&mut [f64]) -> usize) -> Vec<usize> {
        let (mut states, mut scores) = (vec![0; tree.sizes.len()], Vec::new());
        for clique in tree.cliques.iter().rev() {
            let node = clique.eliminated()[0];
            let factors =
                clique.factors.iter().map(|&factor| (&tree.scopes[factor][..], &self.factors[factor]));
            let inputs = factors.chain(
                clique.children.iter().map(|&child| (tree.cliques[child].separator(), &self.messages[child])),
            );
            scores.clear();
            for state in 0..tree.sizes[node] {
                states[node] = state;
                scores.push(
                    inputs
                        .clone()
                        .map(|(nodes, table)| table[cell_at(nodes, &tree.sizes, |node| states[node])])
                        .sum(),
                );
            }
            states[node] = choose(&mut scores);
        }
        states
    }
}

/// The log scores of each message, and the total.
fn eliminate<A: Arithmetic>(
    tree: &JunctionTree,
    factors: &[Vec<f64>],
) -> Result<(Vec<Vec<f64>>, f64), Underflow> {
    let passes = Passes::<A>::collected(tree, factors.iter().map(Vec::as_slice))?;
    let messages = passes.up.into_iter().map(|message| message.weights.into_iter().map(A::log).collect());
    Ok((messages.collect(), passes.log_z))
}
