//! The limited memory of L-BFGS, and the direction that it gives (Nocedal 1980).

use super::vector::{add_scaled, dot, is_finite};
use crate::Result;
use crate::settings::Form;

/// A pair is kept only if the cosine of the angle between `s` and `y` is above this. Less may be rounding.
const LEAST_COSINE: f64 = 1e-10;

/// A step `s`, and the change `y` of the gradient over it.
#[derive(Clone)]
pub struct Secant {
    s: Vec<f64>,
    y: Vec<f64>,
    ys: f64,
}

impl Secant {
    pub fn new(s: Vec<f64>, y: Vec<f64>) -> Self {
        Self { ys: dot(&y, &s), s, y }
    }
}

/// Minus the gradient times BFGS's inverse Hessian, which begins as `diagonal` and is updated by each pair in turn.
pub fn two_loop_recursion(pairs: &[Secant], diagonal: impl Fn(usize) -> f64, gradient: &[f64]) -> Vec<f64> {
    let mut d: Vec<f64> = gradient.iter().map(|g| -g).collect();
    let mut alphas = Vec::with_capacity(pairs.len());
    for Secant { s, y, ys } in pairs.iter().rev() {
        let alpha = dot(s, &d) / ys;
        add_scaled(&mut d, -alpha, y);
        alphas.push(alpha);
    }
    d.iter_mut().enumerate().for_each(|(i, d)| *d *= diagonal(i));
    for (Secant { s, y, ys }, alpha) in pairs.iter().zip(alphas.iter().rev()) {
        let beta = dot(y, &d) / ys;
        add_scaled(&mut d, alpha - beta, s);
    }
    d
}

/// The last few curvature pairs.
#[derive(Clone, Default)]
pub struct CurvaturePairs {
    memory: usize,
    pairs: Vec<Secant>,
}

impl CurvaturePairs {
    pub fn with_memory(memory: usize) -> Self {
        Self { memory, pairs: Vec::new() }
    }

    pub fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.memory = form
            .field("memory", "Memory", "How many past steps shape the estimate of curvature.")
            .log_slider(1.0, 50.0)
            .whole(1..=100, 10)?;
        Ok(())
    }

    pub fn footprint(&self, dimension: usize) -> u64 {
        (2 * self.memory * dimension * size_of::<f64>()) as u64
    }

    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    /// Forgets every pair.
    pub fn clear(&mut self) {
        self.pairs.clear();
    }

    /// Keeps a pair, unless it shows no upward curvature. The test is on the angle between `s` and `y`,
    /// so that it does not depend on the objective's units.
    pub fn remember(&mut self, s: Vec<f64>, y: Vec<f64>) {
        let pair = Secant::new(s, y);
        if pair.ys > LEAST_COSINE * dot(&pair.s, &pair.s).sqrt() * dot(&pair.y, &pair.y).sqrt() {
            self.pairs.push(pair);
        }
        self.pairs.drain(..self.pairs.len().saturating_sub(self.memory));
    }

    /// The quasi-Newton direction. With no pair it is the downhill gradient, scaled to an L1 length of 1.
    /// minFunc only ever shortens it, but on a rough objective a tiny first step sees nothing but roughness.
    pub fn direction(&self, gradient: &[f64]) -> Vec<f64> {
        let scale = match self.pairs.last() {
            Some(Secant { y, ys, .. }) => ys / dot(y, y),
            None => gradient.iter().map(|g| g.abs()).sum::<f64>().max(f64::MIN_POSITIVE).recip(),
        };
        let d = two_loop_recursion(&self.pairs, |_| scale, gradient);
        // Gradients that have all but vanished can give a curvature too small to divide by.
        if is_finite(&d) || self.is_empty() { d } else { Self::default().direction(gradient) }
    }
}
