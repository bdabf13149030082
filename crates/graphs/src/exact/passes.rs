//! The two passes over a junction tree: messages go up to the roots, which gives Z, and down again, which gives the
//! marginals.

use super::JunctionTree;
use super::arithmetic::{Arithmetic, Linear, Logs, Projection, Scaled};
use crate::tables::softmax;
use crate::{Estimate, Field};

/// A product was too small for the arithmetic to hold.
#[derive(Debug)]
pub struct Underflow;

/// The messages of one run over a tree.
#[derive(Clone)]
pub struct Passes<A> {
    factors: Vec<Scaled<A>>,
    /// The message from each clique to its parent, as far as they have been sent.
    pub up: Vec<Scaled<A>>,
    /// The message to each clique from its parent.
    pub down: Vec<Option<Scaled<A>>>,
    /// The log of all that has been divided out. After the upward pass it is log Z.
    pub log_z: f64,
}

impl<A: Arithmetic> Passes<A> {
    pub fn new<'t>(tree: &JunctionTree, tables: impl Iterator<Item = &'t [f64]>) -> Self {
        let factors: Vec<_> = tables.map(Scaled::from_logs).collect();
        let log_z = factors.iter().map(|factor| factor.log_scale).sum();
        Self { factors, up: Vec::new(), down: vec![None; tree.cliques.len()], log_z }
    }

    /// The whole upward pass.
    pub fn collected<'t>(
        tree: &JunctionTree,
        tables: impl Iterator<Item = &'t [f64]>,
    ) -> Result<Self, Underflow> {
        let (mut passes, mut table) = (Self::new(tree, tables), Vec::new());
        tree.cliques.iter().try_for_each(|_| passes.send_up(tree, &mut table))?;
        Ok(passes)
    }

    /// Puts in `table` the product of a clique's factors and of the messages that it has.
    fn multiply(&self, tree: &JunctionTree, index: usize, table: &mut Vec<f64>) -> Result<(), Underflow> {
        let clique = &tree.cliques[index];
        let factors = clique.factors.iter().map(|&factor| (&tree.scopes[factor][..], &self.factors[factor]));
        let from_children =
            clique.children.iter().map(|&child| (tree.cliques[child].separator(), &self.up[child]));
        let inputs = factors
            .chain(from_children)
            .chain(self.down[index].iter().map(|message| (clique.separator(), message)));
        if inputs.clone().map(|(_, input)| input.range).sum::<f64>() > A::RANGE {
            return Err(Underflow);
        }
        table.clear();
        table.resize(tree.cells(clique) as usize, A::ONE);
        inputs.for_each(|(nodes, input)| {
            Projection::new(&clique.nodes, nodes, &tree.sizes).multiply::<A>(table, &input.weights)
        });
        Ok(())
    }

    /// Sends the next message up, and leaves that clique's product in `table`.
    pub fn send_up(&mut self, tree: &JunctionTree, table: &mut Vec<f64>) -> Result<(), Underflow> {
        let index = self.up.len();
        self.multiply(tree, index, table)?;
        let run = tree.cliques[index].eliminated().iter().map(|&node| tree.sizes[node]).product();
        let message =
            Scaled::new(table.chunks(run).map(|run| run.iter().copied().fold(A::ZERO, A::plus)).collect());
        self.log_z += message.log_scale;
        self.up.push(message);
        Ok(())
    }

    /// Sends a clique's messages to its children, and leaves its belief in `table`. Its parent must have sent its own.
    pub fn send_down(
        &mut self,
        tree: &JunctionTree,
        index: usize,
        table: &mut Vec<f64>,
    ) -> Result<(), Underflow> {
        self.multiply(tree, index, table)?;
        let clique = &tree.cliques[index];
        for &child in &clique.children {
            let mut sums =
                Projection::new(&clique.nodes, tree.cliques[child].separator(), &tree.sizes).sum::<A>(table);
            // A child is not told what it said itself.
            for (sum, &own) in
                sums.iter_mut().zip(&self.up[child].weights).filter(|(_, own)| **own != A::ZERO)
            {
                *sum = A::over(*sum, own);
            }
            self.down[child] = Some(Scaled::new(sums));
        }
        Ok(())
    }

    /// The probabilities of some of a clique's nodes, from its belief.
    pub fn marginal(tree: &JunctionTree, index: usize, belief: &[f64], nodes: &[usize]) -> Vec<f64> {
        let sums = Projection::new(&tree.cliques[index].nodes, nodes, &tree.sizes).sum::<A>(belief);
        let mut scores: Vec<_> = sums.into_iter().map(A::log).collect();
        softmax(&mut scores);
        scores
    }
}

/// Whose marginals are wanted.
#[derive(Clone, Copy)]
enum Wanted {
    Nodes,
    Factors,
}

impl JunctionTree {
    /// The exact log Z and marginals of the field that the tree was made for. Log Z is −∞ if no state is possible.
    pub fn solve(&self, field: &Field) -> Estimate {
        let (log_z, marginals) = self.marginals(field, Wanted::Nodes);
        Estimate { log_z, marginals }
    }

    /// The same, with the probabilities of the cells of each factor.
    pub(crate) fn solve_factors(&self, field: &Field) -> (f64, Vec<Vec<f64>>) {
        self.marginals(field, Wanted::Factors)
    }

    fn marginals(&self, field: &Field, wanted: Wanted) -> (f64, Vec<Vec<f64>>) {
        let in_logs = |Underflow| self.marginals_in::<Logs<false>>(field, wanted);
        self.marginals_in::<Linear>(field, wanted).or_else(in_logs).expect("logs do not underflow")
    }

    fn marginals_in<A: Arithmetic>(
        &self,
        field: &Field,
        wanted: Wanted,
    ) -> Result<(f64, Vec<Vec<f64>>), Underflow> {
        let mut passes = Passes::<A>::collected(self, field.factors.iter().map(|factor| &factor.scores[..]))?;
        let count = match wanted {
            Wanted::Nodes => field.sizes.len(),
            Wanted::Factors => field.factors.len(),
        };
        let (mut marginals, mut belief) = (vec![vec![1.0]; count], Vec::new());
        for (index, clique) in self.cliques.iter().enumerate().rev() {
            passes.send_down(self, index, &mut belief)?;
            let of = |nodes: &[usize]| Passes::<A>::marginal(self, index, &belief, nodes);
            match wanted {
                Wanted::Nodes => clique.eliminated().iter().for_each(|&node| marginals[node] = of(&[node])),
                Wanted::Factors => {
                    clique.factors.iter().for_each(|&factor| marginals[factor] = of(&self.scopes[factor]))
                }
            }
        }
        Ok((passes.log_z, marginals))
    }
}
