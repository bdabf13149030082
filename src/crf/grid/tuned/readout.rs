//! The loss, its gradient and the marginals, from the messages.
//!
//! Bethe's log Z is Σ log Zᵢ + Σ log(Zᵢⱼ / ZᵢZⱼ), where each Z normalizes one belief. At a fixed point
//! that equals the sum of entropies in the plain twin. It costs one logarithm a pixel, and its error
//! near a fixed point is of second order.

use super::Readout;
use super::kernel::{DOWN, Kernel, RIGHT, spread};
use super::lanes::{Lanes, Odds};

/// Sums move to double precision after this many cells.
const RUN: usize = 32;

/// The odds of four pixels' labels, and their sum with the last label's 1.
#[derive(Clone, Copy)]
struct Belief<O, const N: usize> {
    odds: [O; N],
    total: O,
}

struct Sums<L, const N: usize> {
    nll: L,
    wrong: L,
    node: [[L; 2]; N],
    edge: [L; 3],
}

impl<O: Odds, const N: usize> Kernel<'_, O, N> {
    #[inline(never)]
    pub fn read_out(&self, converged: bool) -> Readout {
        let (beliefs, weights, zero) = (self.beliefs(), self.job.weights, O::Real::ZERO);
        let total = |lanes: O::Real| lanes.values().iter().sum::<f64>();
        let gradient = vec![0.0; weights.node.len() + weights.edge.len()];
        let marginals = if self.job.keep_marginals { self.marginals(&beliefs) } else { Vec::new() };
        let mut readout = Readout { nll: 0.0, gradient, wrong: 0, marginals, converged };
        let cells = self.layout.cells();
        for start in cells.clone().step_by(RUN) {
            let mut sums = Sums { nll: zero, wrong: zero, node: [[zero; 2]; N], edge: [zero; 3] };
            for cell in start..cells.end.min(start + RUN) {
                let mut true_score = self.add_nodes(cell, &beliefs[cell], &mut sums);
                let z = beliefs[cell].total * self.add_edges(cell, &beliefs, &mut true_score, &mut sums);
                sums.nll = sums.nll + (z.log() - true_score) * self.pixels[cell].inside;
            }
            readout.nll += total(sums.nll);
            readout.wrong += total(sums.wrong) as usize;
            let slopes = sums.node.as_flattened()[..weights.node.len()].iter().chain(&sums.edge);
            readout.gradient.iter_mut().zip(slopes).for_each(|(sum, &slope)| *sum += total(slope));
        }
        readout
    }

    fn beliefs(&self) -> Vec<Belief<O, N>> {
        let total = (0..self.free_labels()).fold(O::EVEN, |total, _| total + O::EVEN);
        let mut beliefs = vec![Belief { odds: [O::EVEN; N], total }; self.cells.len()];
        for cell in self.layout.cells() {
            let belief = &mut beliefs[cell];
            belief.total = O::EVEN;
            for label in 0..self.free_labels() {
                let [left, right, up, down] = self.received(cell, label);
                belief.odds[label] = self.cells[cell].own[label] * (left * right) * (up * down);
                belief.total = belief.total + belief.odds[label];
            }
        }
        beliefs
    }

    /// Adds a cell's errors and node gradient, and returns the node score of its true labels.
    #[inline(always)]
    fn add_nodes(&self, cell: usize, belief: &Belief<O, N>, sums: &mut Sums<O::Real, N>) -> O::Real {
        let (pixels, n) = (self.pixels[cell], self.free_labels());
        let (mut top, mut guess, mut true_score) = (O::EVEN.raw(), O::Real::all(n as f64), O::Real::ZERO);
        for label in (0..n).rev() {
            let (odds, number) = (belief.odds[label], O::Real::all(label as f64));
            let is_true = pixels.label.equals(number);
            let surplus = (odds / belief.total).linear() - is_true;
            let [bias, slope] = sums.node[label];
            sums.node[label] = [bias + surplus * pixels.inside, slope + surplus * pixels.x];
            true_score = true_score + is_true * self.node_score(cell, label);
            guess = guess + odds.raw().at_least(top) * (number - guess);
            top = top.max(odds.raw());
        }
        sums.wrong = sums.wrong + (O::Real::ONE - guess.equals(pixels.label)) * pixels.inside;
        true_score
    }

    /// Adds the gradient and true score of a cell's edges, and returns their product of Zᵢⱼ / ZᵢZⱼ.
    #[inline(always)]
    fn add_edges(
        &self,
        cell: usize,
        beliefs: &[Belief<O, N>],
        true_score: &mut O::Real,
        sums: &mut Sums<O::Real, N>,
    ) -> O {
        let (n, layout, here) = (self.free_labels(), self.layout, &self.cells[cell]);
        let far_labels = layout.onward(cell, |at| self.pixels[at].label);
        let far_totals = layout.onward(cell, |at| beliefs[at].total.raw());
        let (mut near, mut far) = ([[O::EVEN; N]; 2], [[O::EVEN; N]; 2]);
        for label in 0..n {
            let (received, far_odds) =
                (self.received(cell, label), layout.onward(cell, |at| beliefs[at].odds[label].raw()));
            for (edge, direction) in [RIGHT, DOWN].into_iter().enumerate() {
                near[edge][label] = beliefs[cell].odds[label] / received[direction];
                far[edge][label] = O::from_raw(far_odds[edge]) / here.sent[direction][label];
            }
        }
        let mut product = O::EVEN;
        for (edge, features) in self.edge_features(cell).into_iter().enumerate() {
            let (message, last) = spread(&near[edge], n, here.coupling[edge]);
            let z = (0..n).fold(last, |z, label| z + message[label] * far[edge][label]);
            let same = (0..n).fold(O::EVEN, |same, label| same + near[edge][label] * far[edge][label]);
            let agree = self.pixels[cell].label.equals(far_labels[edge]);
            let surplus = (here.coupling[edge] * same / z).linear() - agree;
            sums.edge.iter_mut().zip(features).for_each(|(sum, feature)| *sum = *sum + surplus * feature);
            *true_score = *true_score + agree * self.edge_score(features);
            product = product * (z / (beliefs[cell].total * O::from_raw(far_totals[edge])));
        }
        product
    }

    fn marginals(&self, beliefs: &[Belief<O, N>]) -> Vec<f64> {
        let n = self.free_labels();
        let mut marginals = Vec::with_capacity(self.job.image.observed().len() * (n + 1));
        for (row, first, lane) in self.layout.rows() {
            for Belief { odds, total } in &beliefs[first..][..row.len()] {
                let start = marginals.len();
                marginals.extend(
                    odds[..n].iter().chain([&O::EVEN]).map(|&o| (o / *total).linear().values()[lane]),
                );
                let sum: f64 = marginals[start..].iter().sum();
                marginals[start..].iter_mut().for_each(|marginal| *marginal /= sum);
            }
        }
        marginals
    }
}
