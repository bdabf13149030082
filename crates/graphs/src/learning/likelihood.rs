//! The likelihood of samples, as a function of a graph's log entries.

use super::Samples;
use crate::tables::{cell_at, expectation, for_each_cell, normalize, offsets, softmax};
use crate::{Evidence, Field, Graph, JunctionTree};
use descent_lab_settings::Result;
use std::collections::HashMap;

/// The mean negative log-likelihood of some samples. Its weights are the logs of the tables' entries. In a directed
/// graph each row is then scaled to a sum of 1.
pub struct Likelihood {
    pub(super) graph: Graph,
    /// Where each factor's weights begin. Tied factors have the same.
    pub(super) starts: Vec<usize>,
    pub(super) weight_count: usize,
    /// The samples that differ, and the index among them of each sample.
    pub(super) distinct: Vec<Evidence>,
    samples: Vec<usize>,
    /// The tree of the graph with no evidence, where anything needs exact inference.
    pub(super) tree: Option<JunctionTree>,
}

impl Likelihood {
    /// With `tied`, tables whose nodes have the same lists of states share their weights. Fails if the graph is too
    /// wide, unless it is directed and every state is known.
    pub fn new(graph: &Graph, Samples(samples): Samples, tied: bool) -> Result<Self> {
        let (mut start_of, mut weight_count) = (HashMap::new(), 0);
        let starts = graph.factors().iter().enumerate().map(|(index, factor)| {
            let states: Vec<_> = factor.nodes.iter().map(|&node| &graph.nodes()[node].states).collect();
            *start_of.entry((states, if tied { 0 } else { index })).or_insert_with(|| {
                weight_count += factor.table.len();
                weight_count - factor.table.len()
            })
        });
        let starts = starts.collect();
        let mut distinct = samples.clone();
        distinct.sort_unstable();
        distinct.dedup();
        let samples = samples.iter().map(|sample| distinct.partition_point(|other| other < sample)).collect();
        let needs_inference = !graph.is_directed() || distinct.iter().flatten().any(Option::is_none);
        let tree = match JunctionTree::of(&graph.given(&vec![None; graph.nodes().len()])) {
            Err(error) if needs_inference => return Err(error),
            tree => tree.ok().map(JunctionTree::merged),
        };
        Ok(Self { graph: graph.clone(), starts, weight_count, distinct, samples, tree })
    }

    /// How many samples there are.
    pub fn sample_count(&self) -> usize {
        self.samples.len()
    }

    /// Whether some sample lacks the state of some node.
    pub fn has_unknowns(&self) -> bool {
        self.distinct.iter().flatten().any(Option::is_none)
    }

    /// The most tables whose gradients one weight moves: those that are tied to its own and, without arrows, those that
    /// share a node with it. The loss curves by up to about half of this.
    pub fn most_coupled(&self) -> usize {
        let mut degrees = vec![0; self.graph.nodes().len()];
        self.graph.factors().iter().flat_map(|factor| &factor.nodes).for_each(|&node| degrees[node] += 1);
        let degree = if self.graph.is_directed() { 1 } else { degrees.into_iter().max().unwrap_or(1).max(1) };
        degree * self.tied_groups().iter().map(Vec::len).max().unwrap_or(1)
    }

    /// The factors that share each run of weights.
    pub(super) fn tied_groups(&self) -> Vec<Vec<usize>> {
        let mut factors: Vec<_> = (0..self.starts.len()).collect();
        factors.sort_by_key(|&factor| self.starts[factor]);
        factors.chunk_by(|&a, &b| self.starts[a] == self.starts[b]).map(<[usize]>::to_vec).collect()
    }

    /// The name of each weight, as `a=no, b=yes`. A tied one is named after its first table.
    pub fn weight_names(&self) -> Vec<String> {
        let (mut names, nodes) = (Vec::new(), self.graph.nodes());
        for (factor, &start) in self.graph.factors().iter().zip(&self.starts) {
            if start == names.len() {
                for_each_cell(&factor.nodes, self.graph.sizes(), |_, states| {
                    let part = |(&node, &state): (&usize, &usize)| {
                        format!("{}={}", nodes[node].name, nodes[node].states[state])
                    };
                    names.push(factor.nodes.iter().zip(states).map(part).collect::<Vec<_>>().join(", "));
                });
            }
        }
        names
    }

    /// The tables that some weights stand for.
    pub fn tables(&self, weights: &[f64]) -> Vec<Vec<f64>> {
        self.log_tables(weights).into_iter().map(|table| table.into_iter().map(f64::exp).collect()).collect()
    }

    /// The graph's own tables, scaled as those are.
    pub fn true_tables(&self) -> Vec<Vec<f64>> {
        let mut tables: Vec<_> = self.graph.factors().iter().map(|factor| factor.table.clone()).collect();
        for (factor, table) in tables.iter_mut().enumerate() {
            table.chunks_mut(self.row_length(factor)).for_each(|row| _ = normalize(row));
        }
        tables
    }

    /// The loss on the samples with these indices, or on all. Its gradient is added to `gradient`.
    pub fn evaluate(&self, weights: &[f64], batch: Option<&[usize]>, gradient: &mut [f64]) -> f64 {
        let tables = self.log_tables(weights);
        let (mut loss, seen) = self.expected_counts(&tables, batch);
        let expected = match &self.tree {
            Some(tree) if !self.graph.is_directed() => {
                let (log_z, marginals) = tree.solve_factors(&self.field(&tables, None));
                loss += log_z;
                marginals
            }
            // The model spreads the samples that reach each row over it.
            _ => (0..tables.len())
                .map(|factor| self.spread_rows(factor, &tables[factor], &seen[factor]))
                .collect(),
        };
        for ((expected, seen), &start) in expected.iter().zip(&seen).zip(&self.starts) {
            gradient[start..]
                .iter_mut()
                .zip(expected.iter().zip(seen))
                .for_each(|(slope, (expected, seen))| *slope += expected - seen);
        }
        loss
    }

    /// The loss that some weights would have on endless samples from the graph's own tables, and how much that is over
    /// the loss of those tables, which is the Kullback-Leibler divergence. It is `None` if the graph is too wide.
    pub fn true_loss(&self, weights: &[f64]) -> Option<[f64; 2]> {
        let (tree, truth) = (self.tree.as_ref()?, self.graph.given(&vec![None; self.graph.nodes().len()]));
        let learned = self.field(&self.log_tables(weights), None);
        let (log_z, marginals) = tree.solve_factors(&truth);
        let mean_score = |field: &Field| -> f64 {
            marginals.iter().zip(&field.factors).map(|(p, factor)| expectation(p, &factor.scores)).sum()
        };
        let loss = tree.solve(&learned).log_z - mean_score(&learned);
        Some([loss, (loss - log_z + mean_score(&truth)).max(0.0)])
    }

    /// How many entries of a table are scaled together: a row in a directed graph, and otherwise all.
    pub(super) fn row_length(&self, factor: usize) -> usize {
        let factor = &self.graph.factors()[factor];
        factor
            .nodes
            .last()
            .filter(|_| self.graph.is_directed())
            .map_or(factor.table.len(), |&child| self.graph.sizes()[child])
    }

    /// The log entries of each table. Scaling a whole table of an undirected graph changes no probability.
    pub(super) fn log_tables(&self, weights: &[f64]) -> Vec<Vec<f64>> {
        let table = |(index, &start): (usize, &usize)| {
            let mut table = weights[start..][..self.graph.factors()[index].table.len()].to_vec();
            for row in table.chunks_mut(self.row_length(index)) {
                let log_sum = softmax(&mut row.to_vec());
                row.iter_mut().for_each(|score| *score -= log_sum);
            }
            table
        };
        self.starts.iter().enumerate().map(table).collect()
    }

    pub(super) fn field(&self, tables: &[Vec<f64>], evidence: Option<&[Option<usize>]>) -> Field {
        let factors =
            self.graph.factors().iter().zip(tables).map(|(factor, table)| (&factor.nodes[..], table.clone()));
        Field::new(self.graph.sizes(), factors, evidence.unwrap_or(&vec![None; self.graph.nodes().len()]))
    }

    fn spread_rows(&self, factor: usize, table: &[f64], seen: &[f64]) -> Vec<f64> {
        let rows = table.chunks(self.row_length(factor)).zip(seen.chunks(self.row_length(factor)));
        rows.flat_map(|(row, seen)| {
            let share: f64 = seen.iter().sum();
            row.iter().map(move |score| share * score.exp())
        })
        .collect()
    }

    /// The mean of minus the samples' log scores, and the share of them that falls in each cell of each table.
    /// Unknown states are summed over, as the tables make them likely.
    pub(super) fn expected_counts(
        &self,
        tables: &[Vec<f64>],
        batch: Option<&[usize]>,
    ) -> (f64, Vec<Vec<f64>>) {
        let mut chosen = batch.map_or_else(
            || self.samples.clone(),
            |batch| batch.iter().map(|&item| self.samples[item]).collect(),
        );
        chosen.sort_unstable();
        let (sizes, mut loss) = (self.graph.sizes(), 0.0);
        let mut seen: Vec<_> = tables.iter().map(|table| vec![0.0; table.len()]).collect();
        for copies in chosen.chunk_by(|a, b| a == b) {
            let (sample, share) = (&self.distinct[copies[0]], copies.len() as f64 / chosen.len() as f64);
            let firsts = self
                .graph
                .factors()
                .iter()
                .map(|factor| cell_at(&factor.nodes, sizes, |node| sample[node].unwrap_or(0)));
            if sample.iter().all(Option::is_some) {
                for ((cell, table), seen) in firsts.zip(tables).zip(&mut seen) {
                    (loss, seen[cell]) = (loss - share * table[cell], seen[cell] + share);
                }
                continue;
            }
            let field = self.field(tables, Some(sample));
            let Some(tree) = self.tree.as_ref().map(|tree| tree.given(&field)) else { continue };
            let (log_z, marginals) = tree.solve_factors(&field);
            loss -= share * log_z;
            for (index, first) in firsts.enumerate() {
                let cells = offsets(&field.factors[index].nodes, &self.graph.factors()[index].nodes, sizes);
                cells
                    .into_iter()
                    .zip(&marginals[index])
                    .for_each(|(cell, p)| seen[index][first + cell] += share * p);
            }
        }
        (loss, seen)
    }
}
