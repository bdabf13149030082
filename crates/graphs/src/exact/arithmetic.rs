//! The three ways in which tables are multiplied and summed, and the loops that do it.

use crate::tables::{highest, log_add, offsets};
use std::marker::PhantomData;

/// A way to hold a weight as a number, with its sum and product.
pub trait Arithmetic: Clone + Send + Sync + 'static {
    const ZERO: f64;
    const ONE: f64;
    /// The log of the largest ratio between two weights that it can hold.
    const RANGE: f64;
    fn plus(a: f64, b: f64) -> f64;
    fn times(a: f64, b: f64) -> f64;
    /// `b` is not zero.
    fn over(a: f64, b: f64) -> f64;
    fn from_log(score: f64) -> f64;
    fn log(weight: f64) -> f64;
}

/// Weights as they are. It is the fastest.
#[derive(Clone)]
pub struct Linear;

impl Arithmetic for Linear {
    const ZERO: f64 = 0.0;
    const ONE: f64 = 1.0;
    /// The least normal number is e⁻⁷⁰⁸. This leaves room for a sum over the largest table.
    const RANGE: f64 = 680.0;

    fn plus(a: f64, b: f64) -> f64 {
        a + b
    }

    fn times(a: f64, b: f64) -> f64 {
        a * b
    }

    fn over(a: f64, b: f64) -> f64 {
        a / b
    }

    fn from_log(score: f64) -> f64 {
        score.exp()
    }

    fn log(weight: f64) -> f64 {
        weight.ln()
    }
}

/// Weights by their logs, which never underflow. With `MAX`, a maximum stands in place of each sum.
#[derive(Clone)]
pub struct Logs<const MAX: bool>;

impl<const MAX: bool> Arithmetic for Logs<MAX> {
    const ZERO: f64 = f64::NEG_INFINITY;
    const ONE: f64 = 0.0;
    const RANGE: f64 = f64::INFINITY;

    fn plus(a: f64, b: f64) -> f64 {
        if MAX { highest(&[a, b]) } else { log_add(a, b) }
    }

    fn times(a: f64, b: f64) -> f64 {
        a + b
    }

    fn over(a: f64, b: f64) -> f64 {
        a - b
    }

    fn from_log(score: f64) -> f64 {
        score
    }

    fn log(weight: f64) -> f64 {
        weight
    }
}

/// A table that is scaled so that its largest weight is one.
#[derive(Clone)]
pub struct Scaled<A> {
    pub weights: Vec<f64>,
    /// The log of what it was divided by. It is −∞ if the table has only zeros.
    pub log_scale: f64,
    /// The log of the ratio between its largest weight and its least that is not zero.
    pub range: f64,
    arithmetic: PhantomData<A>,
}

impl<A: Arithmetic> Scaled<A> {
    pub fn new(mut weights: Vec<f64>) -> Self {
        let top = highest(&weights);
        let least = weights
            .iter()
            .fold(top, |least, &weight| if weight > A::ZERO && weight < least { weight } else { least });
        if top == A::ZERO {
            return Self { weights, log_scale: f64::NEG_INFINITY, range: 0.0, arithmetic: PhantomData };
        }
        weights.iter_mut().for_each(|weight| *weight = A::over(*weight, top));
        Self { weights, log_scale: A::log(top), range: A::log(top) - A::log(least), arithmetic: PhantomData }
    }

    pub fn from_logs(scores: &[f64]) -> Self {
        let Scaled { mut weights, log_scale, range, .. } = Scaled::<Logs<false>>::new(scores.to_vec());
        weights.iter_mut().for_each(|weight| *weight = A::from_log(*weight));
        Self { weights, log_scale, range, arithmetic: PhantomData }
    }
}

/// Pairs each cell of a clique's table with its cell in a table over some of those nodes. The pairs are held as two
/// short lists, for the first nodes and for the last.
pub struct Projection {
    outer: Vec<usize>,
    inner: Vec<usize>,
}

impl Projection {
    pub fn new(nodes: &[usize], onto: &[usize], sizes: &[usize]) -> Self {
        /// A run of this many cells is long enough for a tight loop, and its offsets stay in the nearest cache.
        const RUN: usize = 256;
        let (mut split, mut run) = (nodes.len(), 1);
        while split > 0 && run < RUN {
            split -= 1;
            run *= sizes[nodes[split]];
        }
        Self { outer: offsets(&nodes[..split], onto, sizes), inner: offsets(&nodes[split..], onto, sizes) }
    }

    /// Multiplies the clique's table by the smaller one.
    pub fn multiply<A: Arithmetic>(&self, table: &mut [f64], by: &[f64]) {
        for (run, &first) in table.chunks_mut(self.inner.len()).zip(&self.outer) {
            let by = &by[first..];
            run.iter_mut().zip(&self.inner).for_each(|(weight, &cell)| *weight = A::times(*weight, by[cell]));
        }
    }

    /// Sums the clique's table onto the smaller one.
    pub fn sum<A: Arithmetic>(&self, table: &[f64]) -> Vec<f64> {
        let last = |offsets: &[usize]| offsets[offsets.len() - 1];
        let mut sums = vec![A::ZERO; last(&self.outer) + last(&self.inner) + 1];
        for (run, &first) in table.chunks(self.inner.len()).zip(&self.outer) {
            let sums = &mut sums[first..];
            run.iter().zip(&self.inner).for_each(|(&weight, &cell)| sums[cell] = A::plus(sums[cell], weight));
        }
        sums
    }
}
