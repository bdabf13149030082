//! The sweeps. `N` is the count of labels other than the last, so that loops over labels unroll.

use super::lanes::{Lanes, Odds};
use super::layout::CellLayout;
use super::{Job, Readout};
use crate::crf::MOST_LABELS;

/// The `N` that has room for any count of labels, and reads the count from the job.
pub const ANY: usize = MOST_LABELS - 1;

pub const LEFT: usize = 0;
pub const RIGHT: usize = 1;
pub const UP: usize = 2;
pub const DOWN: usize = 3;

/// Four pixels of the image.
#[derive(Clone, Copy)]
pub struct Pixels<L> {
    pub x: L,
    pub label: L,
    /// 1 for a pixel, and 0 for padding.
    pub inside: L,
}

/// What a sweep reads and writes of four pixels. A missing edge has a coupling of 1, so its messages are even.
#[derive(Clone, Copy)]
pub struct Cell<O, const N: usize> {
    /// The odds of each label, from the pixel's own value.
    pub own: [O; N],
    /// exp J of the edges to the right and down.
    pub coupling: [O; 2],
    /// The message in each direction.
    pub sent: [[O; N]; 4],
}

pub struct Kernel<'a, O: Odds, const N: usize> {
    pub job: Job<'a>,
    pub layout: CellLayout,
    pub pixels: Vec<Pixels<O::Real>>,
    pub cells: Vec<Cell<O, N>>,
    /// The weights, each in every lane.
    node_weights: [[O::Real; 2]; N],
    edge_weights: [O::Real; 3],
}

impl<'a, O: Odds, const N: usize> Kernel<'a, O, N> {
    pub fn solve(job: Job<'a>) -> Readout {
        let mut kernel = Self::new(job);
        let converged = kernel.sweep_to_rest();
        kernel.read_out(converged)
    }

    /// The count of labels, less the last.
    #[inline(always)]
    pub fn free_labels(&self) -> usize {
        if N == ANY { (self.job.weights.label_count() - 1).clamp(1, N) } else { N }
    }

    #[inline(never)]
    fn new(job: Job<'a>) -> Self {
        let layout = CellLayout { width: job.image.width(), height: job.image.height() };
        let weight = |weights: &[f64], at: usize| O::Real::all(weights.get(at).copied().unwrap_or(0.0));
        let even = Cell { own: [O::EVEN; N], coupling: [O::EVEN; 2], sent: [[O::EVEN; N]; 4] };
        let mut kernel = Self {
            job,
            layout,
            pixels: pack(job, layout),
            cells: vec![even; layout.len()],
            node_weights: std::array::from_fn(|k| [0, 1].map(|at| weight(job.weights.node, 2 * k + at))),
            edge_weights: [0, 1, 2].map(|at| weight(job.weights.edge, at)),
        };
        for cell in layout.cells() {
            for label in 0..kernel.free_labels() {
                kernel.cells[cell].own[label] = O::from_log(kernel.node_score(cell, label));
            }
            let [right, down] = kernel.edge_features(cell);
            kernel.cells[cell].coupling =
                [O::from_log(kernel.edge_score(right)), O::from_log(kernel.edge_score(down))];
        }
        kernel
    }

    #[inline(always)]
    pub fn node_score(&self, cell: usize, label: usize) -> O::Real {
        let ([bias, slope], pixels) = (self.node_weights[label], self.pixels[cell]);
        bias * pixels.inside + slope * pixels.x
    }

    #[inline(always)]
    pub fn edge_score(&self, features: [O::Real; 3]) -> O::Real {
        let weights = self.edge_weights;
        weights[0] * features[0] + weights[1] * features[1] + weights[2] * features[2]
    }

    /// The features of a cell's edges to the right and down, which are zero where there is no edge.
    #[inline(always)]
    pub fn edge_features(&self, cell: usize) -> [[O::Real; 3]; 2] {
        let Pixels { x, inside, .. } = self.pixels[cell];
        let far_x = self.layout.onward(cell, |at| self.pixels[at].x);
        let far_inside = self.layout.onward(cell, |at| self.pixels[at].inside);
        let features = |edge: usize| {
            let exists = inside * far_inside[edge];
            match self.job.weights.has_contrast() {
                false => [exists, exists * x, exists * far_x[edge]],
                true => [exists, exists / (O::Real::ONE + (x - far_x[edge]).abs()), O::Real::ZERO],
            }
        };
        [features(0), features(1)]
    }

    /// The messages about one label that a cell gets from each direction.
    #[inline(always)]
    pub fn received(&self, cell: usize, label: usize) -> [O; 4] {
        let cells = &self.cells[..];
        [
            cells[cell - 1].sent[RIGHT][label],
            cells[cell + 1].sent[LEFT][label],
            O::from_raw(self.layout.above(cell, |at| cells[at].sent[DOWN][label].raw())),
            O::from_raw(self.layout.below(cell, |at| cells[at].sent[UP][label].raw())),
        ]
    }

    /// As in the plain twin, a cell is skipped while none of its neighbours has changed.
    #[inline(never)]
    fn sweep_to_rest(&mut self) -> bool {
        let (order, width) = (self.layout.order(), self.layout.width);
        let tolerance = O::Real::all(self.job.budget.tolerance);
        let mut awake = vec![true; self.cells.len()];
        for _ in 0..self.job.budget.max_sweeps {
            let mut at_rest = true;
            for &cell in &order {
                let cell = cell as usize;
                if !awake[cell] {
                    continue;
                }
                awake[cell] = false;
                // A branch on this would wait for the divisions, and often guess wrong.
                let moved = self.send(cell, tolerance);
                for neighbour in [cell - width, cell - 1, cell + 1, cell + width] {
                    awake[neighbour] |= moved;
                }
                at_rest &= !moved;
            }
            if at_rest {
                return true;
            }
        }
        false
    }

    /// Renews a cell's messages, and says whether any changed by more than the tolerance.
    #[inline(always)]
    fn send(&mut self, cell: usize, tolerance: O::Real) -> bool {
        let n = self.free_labels();
        let mut cavities = [[O::EVEN; N]; 4];
        for (label, &own) in self.cells[cell].own[..n].iter().enumerate() {
            let [left, right, up, down] = self.received(cell, label);
            let (across, along) = (own * up * down, own * left * right);
            cavities[LEFT][label] = across * right;
            cavities[RIGHT][label] = across * left;
            cavities[UP][label] = along * down;
            cavities[DOWN][label] = along * up;
        }
        let [right, down] = self.cells[cell].coupling;
        let up = O::from_raw(self.layout.above(cell, |at| self.cells[at].coupling[1].raw()));
        let couplings = [self.cells[cell - 1].coupling[0], right, up, down];
        let mut change = O::Real::ZERO;
        for (direction, sent) in self.cells[cell].sent.iter_mut().enumerate() {
            let (odds, last) = spread(&cavities[direction], n, couplings[direction]);
            for (old, odds) in sent[..n].iter_mut().zip(odds) {
                let new = odds / last;
                change = change.max(new.excess_change(*old, tolerance));
                *old = new;
            }
        }
        change.any_above(O::Real::ZERO)
    }
}

/// A message before it is normalized: for each label, the sender's odds of all labels, with those of the
/// same label multiplied by the coupling. The last label's comes apart.
#[inline(always)]
pub fn spread<O: Odds, const N: usize>(cavity: &[O; N], n: usize, coupling: O) -> ([O; N], O) {
    let mut message = [O::EVEN; N];
    let last = spread_into(cavity, n, coupling, &mut message);
    (message, last)
}

/// [`spread`], into a `message` that is reused. Filling one for [`ANY`] count of labels takes longer than the sums.
#[inline(always)]
pub fn spread_into<O: Odds, const N: usize>(
    cavity: &[O; N],
    n: usize,
    coupling: O,
    message: &mut [O; N],
) -> O {
    // Sums from both ends, since the total less one's own would cancel.
    let mut before = O::EVEN;
    for label in 0..n {
        message[label] = coupling * cavity[label] + before;
        if label + 1 < n {
            before = before + cavity[label];
        }
    }
    let mut after = cavity[n - 1];
    for label in (0..n - 1).rev() {
        message[label] = message[label] + after;
        after = after + cavity[label];
    }
    coupling + after
}

fn pack<L: Lanes>(job: Job, layout: CellLayout) -> Vec<Pixels<L>> {
    let mut cells = vec![[[0.0; 4]; 3]; layout.len()];
    for (row, first, lane) in layout.rows() {
        let pixels = job.image.observed()[row.clone()].iter().zip(&job.image.labels()[row]);
        for (cell, (&x, &label)) in cells[first..].iter_mut().zip(pixels) {
            (cell[0][lane], cell[1][lane], cell[2][lane]) = (x, f64::from(label), 1.0);
        }
    }
    cells
        .iter()
        .map(|&[x, label, inside]| Pixels { x: L::of(x), label: L::of(label), inside: L::of(inside) })
        .collect()
}
