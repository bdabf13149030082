//! Mean field and Gibbs sampling on a grid with two labels. `inference::{mean_field, gibbs}` are their plain twins.
//!
//! With two labels the field is an Ising model. If each neighbour has label 0 with probability q, then a pixel's
//! log-odds of label 0 are h + Σ 2Jq. Here J is the coupling to that neighbour, and h is the pixel's own log-odds less ΣJ.

use super::lanes::{Lanes, Odds};
use super::layout::CellLayout;
use crate::crf::Budget;
use crate::crf::grid::scores::{GridBeliefs, GridScores};
use crate::crf::inference::gibbs::{AGREEMENT, burn_in};
use crate::random::Generator;
use rand::RngExt;
use wide::f32x4;

/// The field of one image.
pub struct Ising<'a> {
    scores: &'a GridScores,
    layout: CellLayout,
    order: Vec<u32>,
    /// Each cell's h.
    fields: Vec<f32x4>,
    /// 2J of each cell's edges to the left, right, up and down. It is 0 where there is no edge.
    couplings: Vec<[f32x4; 4]>,
}

/// How often each cell has had label 0, alone and with the pixels to its right and below it.
type Counts = Vec<[f32x4; 3]>;

impl<'a> Ising<'a> {
    /// The `scores` must be of two labels. `None` unless single precision has the range and the precision for the `budget`.
    pub fn new(scores: &'a GridScores, budget: Budget) -> Option<Self> {
        if budget.tolerance < super::SINGLE_PRECISION_TOLERANCE {
            return None;
        }
        let layout = CellLayout { width: scores.width, height: scores.height() };
        let own: Vec<f32x4> = layout.packed(|pixel| scores.node[2 * pixel] - scores.node[2 * pixel + 1]);
        let [right, down]: [Vec<f32x4>; 2] =
            [0, 1].map(|edge| layout.packed(|pixel| 2.0 * scores.couplings[pixel][edge]));
        let (mut fields, mut couplings) = (own.clone(), vec![[f32x4::ZERO; 4]; layout.len()]);
        for cell in layout.cells() {
            let around = [right[cell - 1], right[cell], layout.above(cell, |at| down[at]), down[cell]];
            let range = around.iter().fold(own[cell].abs(), |sum, coupling| sum + 1.5 * coupling.abs());
            if !range.simd_lt(f32x4::splat(super::SINGLE_RANGE as f32)).all() {
                return None;
            }
            (fields[cell], couplings[cell]) = (own[cell] - 0.5 * around.into_iter().sum::<f32x4>(), around);
        }
        Some(Self { scores, layout, order: layout.order(), fields, couplings })
    }

    /// The fitted independent pixels. As in the plain twin, a cell is skipped while none of its neighbours has changed.
    pub fn mean_field(&self, budget: Budget) -> GridBeliefs {
        let share = |log_odds: f32x4| f32x4::ONE / (f32x4::ONE + f32x4::from_log(-log_odds));
        let (width, tolerance) = (self.layout.width, f32x4::splat(budget.tolerance as f32));
        let mut shares = Vec::from_iter((0..self.layout.len()).map(|cell| share(self.own(cell))));
        let mut awake = vec![true; shares.len()];
        let converged = (0..budget.max_sweeps).any(|_| {
            let mut at_rest = true;
            for cell in self.order.iter().map(|&cell| cell as usize) {
                if !std::mem::take(&mut awake[cell]) {
                    continue;
                }
                let (near, couplings) = (self.neighbours(&shares, cell), &self.couplings[cell]);
                let new = share((0..4).fold(self.fields[cell], |sum, k| sum + couplings[k] * near[k]));
                let moved = (new - shares[cell]).abs().any_above(tolerance);
                [cell - width, cell - 1, cell + 1, cell + width]
                    .into_iter()
                    .for_each(|at| awake[at] |= moved);
                (shares[cell], at_rest) = (new, at_rest & !moved);
            }
            at_rest
        });
        let with_neighbours = |cell: usize| {
            let [right, down] = self.layout.onward(cell, |at| shares[at]);
            [shares[cell], shares[cell] * right, shares[cell] * down]
        };
        self.beliefs(with_neighbours, converged)
    }

    /// The frequencies in two chains of so many `sweeps`. It draws the same random numbers as the plain twin.
    pub fn gibbs(&self, sweeps: usize, generator: &mut Generator) -> GridBeliefs {
        let noise = self.layout.packed(|_| f64::from(generator.random_range(0..2_u8) == 0));
        let best = self
            .layout
            .packed(|pixel| f64::from(self.scores.node[2 * pixel] >= self.scores.node[2 * pixel + 1]));
        let odds =
            |cell: usize| (f32x4::from_log(self.fields[cell]), self.couplings[cell].map(f32x4::from_log));
        let odds = Vec::from_iter((0..self.layout.len()).map(odds));
        let kept = (sweeps - burn_in(sweeps)).max(1);
        let [first, second] =
            [best, noise].map(|start| self.chain(&odds, start, [burn_in(sweeps), kept], generator));
        let most = f32x4::splat((AGREEMENT * kept as f64) as f32);
        let inside: Vec<f32x4> = self.layout.packed(|_| 1.0);
        let differs = |cell: usize| ((first[cell][0] - second[cell][0]).abs() * inside[cell]).any_above(most);
        let mean = |cell: usize| [0, 1, 2].map(|k| (first[cell][k] + second[cell][k]) / (2 * kept) as f32);
        self.beliefs(mean, !self.layout.cells().any(differs))
    }

    /// Runs a chain for so many sweeps that are `dropped`, and then counts so many. `is_first` is 1 at label 0.
    fn chain(
        &self,
        odds: &[(f32x4, [f32x4; 4])],
        mut is_first: Vec<f32x4>,
        [dropped, kept]: [usize; 2],
        generator: &mut Generator,
    ) -> Counts {
        let (mut counts, mut draws) =
            (vec![[f32x4::ZERO; 3]; is_first.len()], vec![[0.0; 4]; is_first.len()]);
        for sweep in 0..dropped + kept {
            for (row, first, lane) in self.layout.rows() {
                draws[first..][..row.len()]
                    .iter_mut()
                    .for_each(|draw| draw[lane] = generator.random::<f32>());
            }
            for cell in self.order.iter().map(|&cell| cell as usize) {
                let ((own, couplings), near) = (&odds[cell], self.neighbours(&is_first, cell));
                let factor = |k: usize| near[k].simd_gt(f32x4::ZERO).select(couplings[k], f32x4::ONE);
                let odds = *own * (factor(0) * factor(1)) * (factor(2) * factor(3));
                is_first[cell] = (f32x4::new(draws[cell]) * (f32x4::ONE + odds)).simd_lt(odds) & f32x4::ONE;
            }
            for cell in self.layout.cells().filter(|_| sweep >= dropped) {
                let (here, [right, down]) = (is_first[cell], self.layout.onward(cell, |at| is_first[at]));
                let [alone, with_right, with_down] = counts[cell];
                counts[cell] = [alone + here, with_right + here * right, with_down + here * down];
            }
        }
        counts
    }

    /// A cell's log-odds of label 0, by its own scores alone.
    fn own(&self, cell: usize) -> f32x4 {
        self.fields[cell] + 0.5 * self.couplings[cell].into_iter().sum::<f32x4>()
    }

    /// The `values` to the left of a cell, to its right, above it and below it.
    #[inline(always)]
    fn neighbours(&self, values: &[f32x4], cell: usize) -> [f32x4; 4] {
        let at = |at: usize| values[at];
        [at(cell - 1), at(cell + 1), self.layout.above(cell, at), self.layout.below(cell, at)]
    }

    /// The beliefs, with Bethe's log Z. `shares` gives the probability that a cell has label 0, and that the pixels to
    /// its right and below it do too.
    fn beliefs(&self, shares: impl Fn(usize) -> [f32x4; 3], converged: bool) -> GridBeliefs {
        let (layout, scores) = (self.layout, self.scores);
        let mut all = vec![[f32x4::ZERO; 3]; layout.len()];
        layout.cells().for_each(|cell| all[cell] = shares(cell));
        let term = |p: f32x4| -p * p.fast_max(f32x4::splat(f32::MIN_POSITIVE)).log();
        let entropies = Vec::from_iter(all.iter().map(|&[p, ..]| term(p) + term(f32x4::ONE - p)));
        // Bethe's entropy is that of the pixels, less the mutual information across each edge.
        let of_cell = |cell: usize| {
            let (p, far) = (all[cell][0], layout.onward(cell, |at| all[at][0]));
            let far_entropies = layout.onward(cell, |at| entropies[at]);
            [0, 1].map(|edge| {
                let both = all[cell][1 + edge];
                let pairs = [both, p - both, far[edge] - both, f32x4::ONE - p - far[edge] + both];
                let joint = pairs.map(|pair| term(pair.fast_max(f32x4::ZERO))).into_iter().sum::<f32x4>();
                [pairs[0] + pairs[3], entropies[cell] + far_entropies[edge] - joint]
            })
        };
        let mut edges = vec![[[f32x4::ZERO; 2]; 2]; layout.len()];
        layout.cells().for_each(|cell| edges[cell] = of_cell(cell));

        let count = scores.couplings.len();
        let (mut log_z, mut node, mut agreement) =
            (0.0, Vec::with_capacity(2 * count), Vec::with_capacity(count));
        for (row, first, lane) in layout.rows() {
            let of = |lanes: f32x4| f64::from(lanes.as_array()[lane]);
            for (pixel, cell) in row.clone().zip(first..) {
                let (p, agree) = (of(all[cell][0]), edges[cell].map(|[agree, _]| of(agree)));
                log_z +=
                    p * scores.node[2 * pixel] + (1.0 - p) * scores.node[2 * pixel + 1] + of(entropies[cell]);
                for (edge, exists) in
                    [pixel + 1 < row.end, pixel + layout.width < count].into_iter().enumerate()
                {
                    log_z += f64::from(exists)
                        * (agree[edge] * scores.couplings[pixel][edge] - of(edges[cell][edge][1]));
                }
                node.extend([p, 1.0 - p]);
                agreement.push(agree);
            }
        }
        GridBeliefs { log_z, node, agreement, converged }
    }
}
