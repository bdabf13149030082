//! Tree-reweighted belief propagation on image grids. `inference::tree_reweighted` is its plain twin.
//!
//! For any δ, which holds a number for each pixel and label,
//!
//! ```text
//! log Z(θ, J) ≤ ½ log Z_rows(θ + δ, 2J) + ½ log Z_columns(θ − δ, 2J)
//! ```
//!
//! where θ are the pixels' scores and J the couplings (Domke 2011). Both terms are exact sums along chains.
//! The sweeps lower the bound, by moving each pixel's δ to where its row and its column agree about it.

use super::kernel::{ANY, DOWN, LEFT, RIGHT, UP, spread, spread_into};
use super::lanes::{Lanes, Odds, Plain};
use super::layout::CellLayout;
use crate::crf::grid::scores::{GridBeliefs, GridScores};
use crate::crf::potentials::highest;
use crate::crf::{Budget, MOST_LABELS};
use wide::{f32x4, f64x4};

/// No number that the kernel forms is beyond exp(this · the largest coupling + the margin). Of the 10,
/// 4 are a pixel's own odds, 2 its δ, 2 a message and 2 the doubled coupling.
const RANGE_PER_COUPLING: f64 = 10.0;
/// A label whose score is this far below what any neighbours could make up for has a negligible probability.
const SINGLE_MARGIN: f64 = 18.0;
const DOUBLE_MARGIN: f64 = 36.0;
/// The strongest couplings that each precision has the range for.
const SINGLE_COUPLING: f64 = (super::SINGLE_RANGE - SINGLE_MARGIN) / RANGE_PER_COUPLING;
const DOUBLE_COUPLING: f64 = (super::DOUBLE_RANGE - DOUBLE_MARGIN) / RANGE_PER_COUPLING;

/// The bound on log Z, with its gradient as the marginals. The grid must be at least 2 × 2.
pub fn run(scores: &GridScores, budget: Budget) -> GridBeliefs {
    let strongest = scores
        .couplings
        .as_flattened()
        .iter()
        .fold(0.0, |most, j| if j.abs() > most { j.abs() } else { most });
    let single = budget.tolerance >= super::SINGLE_PRECISION_TOLERANCE && strongest <= SINGLE_COUPLING;
    // Stronger couplings still are scaled down, since log Z(S) ≤ t · log Z(S / t) for any t ≥ 1.
    let temperature = (strongest / DOUBLE_COUPLING).max(1.0);
    let mut chains = Chains::new(scores, temperature, 4.0 * strongest / temperature + DOUBLE_MARGIN);
    let depth = 4.0 * strongest + SINGLE_MARGIN;
    let converged = match (scores.label_count, single) {
        (2, true) => chains.sweep_in_single::<1>(budget, depth),
        (3, true) => chains.sweep_in_single::<2>(budget, depth),
        (_, true) => chains.sweep_in_single::<ANY>(budget, depth),
        (_, false) => chains.sweep_to_rest(budget),
    };
    let beliefs = chains.read_out();
    GridBeliefs { log_z: temperature * beliefs.log_z, converged, ..beliefs }
}

/// What a sweep reads and writes of one label of four pixels, all as odds against the last label.
#[derive(Clone, Copy)]
struct Entry<L> {
    own: L,
    /// exp δ.
    split: L,
    /// The message in each direction.
    sent: [L; 4],
}

/// The rows and the columns. `N` is the count of labels other than the last, or [`ANY`].
struct Chains<L, const N: usize> {
    layout: CellLayout,
    free_labels: usize,
    /// Indexed by `cell * free_labels + label`.
    entries: Vec<Entry<L>>,
    /// exp 2J of each cell's edges to the right and down. It is 1 where there is no edge.
    couplings: Vec<[L; 2]>,
    /// The sum of the scores of the last label, which the odds leave out.
    offset: f64,
}

impl<L: Plain> Entry<L> {
    fn new(own: L) -> Self {
        Self { own, split: L::ONE, sent: [L::ONE; 4] }
    }
}

impl Chains<f64x4, ANY> {
    /// Raises each hopeless label's score to `depth` below the best. That keeps the odds in range, and the bound true.
    fn new(scores: &GridScores, temperature: f64, depth: f64) -> Self {
        let layout = CellLayout { width: scores.width, height: scores.height() };
        let (n, scale, mut offset) = (scores.label_count - 1, temperature.recip(), 0.0);
        let (mut own, mut logs) = (vec![[0.0; 4]; layout.len() * n], vec![[[0.0; 4]; 2]; layout.len()]);
        for (row, first, lane) in layout.rows() {
            for (pixel, cell) in row.zip(first..) {
                let of_pixel = &scores.node[pixel * (n + 1)..][..=n];
                let floor = scale * highest(of_pixel) - depth;
                let raised = |score: f64| if scale * score > floor { scale * score } else { floor };
                let last = raised(of_pixel[n]);
                (0..n).for_each(|label| own[cell * n + label][lane] = raised(of_pixel[label]) - last);
                (0..2).for_each(|edge| logs[cell][edge][lane] = 2.0 * scale * scores.couplings[pixel][edge]);
                offset += last;
            }
        }
        let odds = |logs: [f64; 4]| if logs == [0.0; 4] { f64x4::ONE } else { f64x4::from_log(logs.into()) };
        Self {
            layout,
            free_labels: n,
            entries: own.iter().map(|&own| Entry::new(odds(own))).collect(),
            couplings: logs.iter().map(|&[right, down]| [odds(right), odds(down)]).collect(),
            offset,
        }
    }

    /// Finds δ in single precision, which is as good, since the bound holds for any δ. The bound itself needs
    /// double: rounding errors add up over a flat region, and would stop a line search short of the minimum.
    fn sweep_in_single<const N: usize>(&mut self, budget: Budget, depth: f64) -> bool {
        let (entries, couplings) = self.in_single(depth);
        let Self { layout, free_labels, offset, .. } = *self;
        let mut single = Chains::<f32x4, N> { layout, free_labels, entries, couplings, offset };
        let converged = single.sweep_to_rest(budget);
        self.take_splits(&single.entries);
        converged
    }

    /// The entries and the couplings in single precision, which has room for only a smaller `depth`.
    #[inline(never)]
    fn in_single(&self, depth: f64) -> (Vec<Entry<f32x4>>, Vec<[f32x4; 2]>) {
        let (narrow, least) = (|lanes: f64x4| f32x4::of(lanes.values()), f64x4::splat((-depth).exp()));
        let mut entries = Vec::with_capacity(self.entries.len());
        for labels in self.entries.chunks_exact(self.free_labels) {
            let floor = least * labels.iter().fold(f64x4::ONE, |best, label| best.fast_max(label.own));
            let scale = f64x4::ONE / floor.fast_max(f64x4::ONE);
            entries.extend(labels.iter().map(|label| Entry::new(narrow(label.own.fast_max(floor) * scale))));
        }
        (entries, self.couplings.iter().map(|&[right, down]| [narrow(right), narrow(down)]).collect())
    }

    #[inline(never)]
    fn take_splits(&mut self, entries: &[Entry<f32x4>]) {
        self.entries.iter_mut().zip(entries).for_each(|(to, from)| to.split = from.split.values().into());
    }
}

impl<L: Plain, const N: usize> Chains<L, N> {
    #[inline(always)]
    fn free_labels(&self) -> usize {
        if N == ANY { self.free_labels.clamp(1, N) } else { N }
    }

    /// The messages about one label that a cell gets from each direction.
    #[inline(always)]
    fn received(&self, cell: usize, label: usize) -> [L; 4] {
        let sent =
            |at: usize, direction: usize| self.entries[at * self.free_labels() + label].sent[direction];
        let (above, below) =
            (self.layout.above(cell, |at| sent(at, DOWN)), self.layout.below(cell, |at| sent(at, UP)));
        [sent(cell - 1, RIGHT), sent(cell + 1, LEFT), above, below]
    }

    /// exp 2J of a cell's edges to the right and down, or to the left and up.
    #[inline(always)]
    fn couplings_ahead(&self, cell: usize, is_forward: bool) -> [L; 2] {
        match is_forward {
            true => self.couplings[cell],
            false => [self.couplings[cell - 1][0], self.layout.above(cell, |at| self.couplings[at][1])],
        }
    }

    /// A cell is skipped while no message to it has changed since it last sent in this direction.
    #[inline(never)]
    fn sweep_to_rest(&mut self, budget: Budget) -> bool {
        /// A bit for each direction of sweep that a cell is due in.
        const ONWARD: u8 = 1;
        const BACK: u8 = 2;
        const BOTH: u8 = ONWARD | BACK;
        let (order, width, tolerance) = (self.layout.order(), self.layout.width, L::all(budget.tolerance));
        let mut due = vec![BOTH; self.couplings.len()];
        (0..budget.max_sweeps).any(|_| {
            let mut changed = 0;
            for cell in order.iter().map(|&cell| cell as usize) {
                if due[cell] & ONWARD != 0 {
                    let moved = BOTH * u8::from(self.send::<true>(cell, tolerance));
                    due[cell] &= BACK;
                    due[cell + 1] |= moved;
                    due[cell + width] |= moved;
                    changed |= moved;
                }
            }
            for cell in order.iter().rev().map(|&cell| cell as usize) {
                if due[cell] & BACK != 0 {
                    let moved = BOTH * u8::from(self.send::<false>(cell, tolerance));
                    due[cell] &= ONWARD;
                    due[cell - 1] |= moved;
                    due[cell - width] |= moved;
                    changed |= moved;
                }
            }
            changed == 0
        })
    }

    /// Renews a cell's δ and its two messages ahead, and says whether one changed by more than the tolerance.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "the label indexes the entries and both cavities")]
    fn send<const FORWARD: bool>(&mut self, cell: usize, tolerance: L) -> bool {
        let n = self.free_labels();
        let (mut cavities, mut change) = ([[L::ONE; N]; 2], L::ZERO);
        for label in 0..n {
            let [left, right, up, down] = self.received(cell, label);
            let entry = &mut self.entries[cell * n + label];
            entry.split = ((up * down) / (left * right)).sqrt();
            cavities[0][label] = entry.own * entry.split * if FORWARD { left } else { right };
            cavities[1][label] = entry.own / entry.split * if FORWARD { up } else { down };
        }
        let couplings = self.couplings_ahead(cell, FORWARD);
        for (edge, direction) in if FORWARD { [RIGHT, DOWN] } else { [LEFT, UP] }.into_iter().enumerate() {
            let (odds, last) = spread(&cavities[edge], n, couplings[edge]);
            for (entry, odds) in self.entries[cell * n..][..n].iter_mut().zip(odds) {
                let new = odds / last;
                change = change.max(new.excess_change(entry.sent[direction], tolerance));
                entry.sent[direction] = new;
            }
        }
        change.any_above(L::ZERO)
    }

    /// Sets `odds` to those of a cell's labels in its row and in its column, leaving out the messages from ahead.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "the label indexes the entries and both cavities")]
    fn cavities(&self, cell: usize, is_forward: bool, odds: &mut [[L; N]; 2]) {
        for label in 0..self.free_labels() {
            let Entry { own, split, .. } = self.entries[cell * self.free_labels() + label];
            let [left, right, up, down] = self.received(cell, label);
            let [across, along] = if is_forward { [left, up] } else { [right, down] };
            (odds[0][label], odds[1][label]) = (own * split * across, own / split * along);
        }
    }

    /// Solves the rows and the columns exactly at the present δ, so that the bound holds and the marginals
    /// are its gradient, whether or not the sweeps converged.
    #[inline(never)]
    fn read_out(&mut self) -> GridBeliefs {
        let (n, layout, half) = (self.free_labels(), self.layout, L::all(0.5));
        // The chance that each pixel has the label of the one on its left, or above it, given that label.
        let mut repeats = vec![[L::ONE; 2]; layout.len() * (n + 1)];
        let (mut cavities, mut odds, mut beliefs) = ([[L::ONE; N]; 2], [L::ONE; N], [L::ONE; MOST_LABELS]);
        for cell in layout.cells().rev() {
            self.cavities(cell, false, &mut cavities);
            for (edge, coupling) in self.couplings_ahead(cell, false).into_iter().enumerate() {
                let scale = L::ONE / spread_into(&cavities[edge], n, coupling, &mut odds);
                for label in 0..n {
                    self.entries[cell * n + label].sent[[LEFT, UP][edge]] = odds[label] * scale;
                    repeats[cell * (n + 1) + label][edge] = coupling * cavities[edge][label] / odds[label];
                }
                repeats[cell * (n + 1) + n][edge] = coupling * scale;
            }
        }
        // For each cell: the marginals, the chance that each of two edges agrees, and its share of log Z.
        let mut found = vec![L::ZERO; layout.len() * (n + 4)];
        for cell in layout.cells() {
            self.cavities(cell, true, &mut cavities);
            let (found, mut product) = (&mut found[cell * (n + 4)..][..n + 4], L::ONE);
            for (edge, direction) in [RIGHT, DOWN].into_iter().enumerate() {
                let last = spread_into(&cavities[edge], n, self.couplings[cell][edge], &mut odds);
                for label in 0..n {
                    beliefs[label] = cavities[edge][label] * self.received(cell, label)[direction];
                    self.entries[cell * n + label].sent[direction] = odds[label] / last;
                }
                let scale = L::ONE / beliefs[..n].iter().fold(L::ONE, |total, &odds| total + odds);
                for label in 0..=n {
                    let marginal = beliefs[label] * scale;
                    let repeat = layout.onward(cell, |at| repeats[at * (n + 1) + label][edge])[edge];
                    found[label] = found[label] + half * marginal;
                    found[n + 1 + edge] = found[n + 1 + edge] + marginal * repeat;
                }
                // The roots keep the product in range, and one logarithm then serves both edges.
                product = product * last.sqrt();
            }
            found[n + 3] = product.log();
        }
        self.unpack(&found)
    }

    /// Puts what [`Self::read_out`] found of each cell into the order of the pixels.
    fn unpack(&self, found: &[L]) -> GridBeliefs {
        let (n, pixels) = (self.free_labels(), self.layout.width * self.layout.height);
        let (mut node, mut agreement) = (Vec::with_capacity(pixels * (n + 1)), Vec::with_capacity(pixels));
        let mut log_z = self.offset;
        for (row, first, lane) in self.layout.rows() {
            for cell in found.chunks_exact(n + 4).skip(first).take(row.len()) {
                node.extend(cell[..=n].iter().map(|marginal| marginal.lane(lane)));
                agreement.push([cell[n + 1].lane(lane), cell[n + 2].lane(lane)]);
                log_z += cell[n + 3].lane(lane);
            }
        }
        GridBeliefs { log_z, node, agreement, converged: true }
    }
}
