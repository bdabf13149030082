//! The tables that make the samples most likely, with no step size to choose.
//!
//! A directed graph's are the samples' own frequencies. An undirected graph's are found by iterative proportional
//! fitting. Where states are unknown, either is repeated on the expected counts, which is the EM algorithm.

use super::Likelihood;
use crate::field::soft;
use crate::tables::{largest_change, normalize};
use crate::{Generator, JunctionTree, Progress};
use descent_lab_settings::Result;
use rand::{RngExt, SeedableRng};

/// The rounds end once none changes an entry by more than this.
const TOLERANCE: f64 = 1e-8;
/// With unknown states the weights start at random up to this, since a hidden node's states would otherwise stay alike.
const FIRST_SPREAD: f64 = 2.0;

impl Likelihood {
    /// The weights that learning starts from.
    pub fn start(&self, seed: u64) -> Vec<f64> {
        let (mut generator, spread) =
            (Generator::seed_from_u64(seed), if self.has_unknowns() { FIRST_SPREAD } else { 0.0 });
        (0..self.weight_count).map(|_| spread * generator.random::<f64>()).collect()
    }

    /// The weights that counting gives, if `pseudo_count` samples are first put in each cell of a directed graph's
    /// tables. For an undirected graph, twice as many are spread evenly over all joint states.
    /// It makes at most `rounds` rounds, and one is enough for a directed graph with no unknown states.
    pub fn count(&self, pseudo_count: f64, seed: u64, rounds: usize, progress: Progress) -> Result<Vec<f64>> {
        let (mut weights, extra) = (self.start(seed), pseudo_count / self.sample_count() as f64);
        for round in 0..rounds {
            progress(round as f64 / rounds as f64)?;
            let (before, seen) =
                (self.tables(&weights).concat(), self.expected_counts(&self.log_tables(&weights), None).1);
            for group in self.tied_groups() {
                let (start, mut target) = (self.starts[group[0]], sum_of(&seen, &group));
                if self.graph.is_directed() {
                    target.iter_mut().for_each(|share| *share += extra);
                    target.chunks_mut(self.row_length(group[0])).for_each(|row| _ = normalize(row));
                    weights[start..].iter_mut().zip(target).for_each(|(weight, p)| *weight = soft(p.ln()));
                } else {
                    let even = 2.0 * extra * group.len() as f64 / target.len() as f64;
                    target.iter_mut().for_each(|share| *share = (*share + even) / (1.0 + 2.0 * extra));
                    self.fit_proportions(&mut weights, &group, &target);
                }
            }
            if largest_change(&before, &self.tables(&weights).concat()) <= TOLERANCE {
                break;
            }
        }
        Ok(weights)
    }

    /// How many rounds of [`Likelihood::count`] work out about this many cells of tables.
    pub fn rounds_within(&self, cells: f64) -> usize {
        let solves = self.distinct.iter().filter(|sample| sample.contains(&None)).count() + self.starts.len();
        (cells / (solves as f64 * self.tree.as_ref().map_or(1.0, JunctionTree::total_cells))) as usize
    }

    /// Scales a table by the ratio of the samples' counts to the model's. One that is used n times takes the nth root
    /// of that ratio (Darroch and Ratcliff 1972).
    fn fit_proportions(&self, weights: &mut [f64], group: &[usize], target: &[f64]) {
        let Some(tree) = &self.tree else { return };
        let expected = sum_of(&tree.solve_factors(&self.field(&self.log_tables(weights), None)).1, group);
        for (weight, (target, expected)) in
            weights[self.starts[group[0]]..].iter_mut().zip(target.iter().zip(expected))
        {
            if expected > 0.0 {
                *weight = soft(*weight + (target / expected).ln() / group.len() as f64);
            }
        }
    }
}

/// The sum of some tables of one size.
fn sum_of(tables: &[Vec<f64>], group: &[usize]) -> Vec<f64> {
    (0..tables[group[0]].len()).map(|cell| group.iter().map(|&factor| tables[factor][cell]).sum()).collect()
}
