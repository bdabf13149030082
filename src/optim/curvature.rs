//! The limited memory of L-BFGS, and the direction that it gives (Nocedal 1980).

use super::vector::{add_scaled, dot, is_finite};
use crate::Result;
use crate::settings::Form;
use std::collections::VecDeque;

/// A pair is kept only if the cosine of the angle between `s` and `y` is above this. Less may be rounding.
const LEAST_COSINE: f64 = 1e-10;

/// A step `s`, and the change `y` of the gradient over it.
#[derive(Clone)]
struct Secant {
    s: Vec<f64>,
    y: Vec<f64>,
    ys: f64,
}

/// The last few curvature pairs.
#[derive(Clone, Default)]
pub struct Curvature {
    memory: usize,
    pairs: VecDeque<Secant>,
}

impl Curvature {
    pub fn with_memory(memory: usize) -> Self {
        Self { memory, pairs: VecDeque::new() }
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
        let ys = dot(&y, &s);
        if ys > LEAST_COSINE * dot(&s, &s).sqrt() * dot(&y, &y).sqrt() {
            self.pairs.push_back(Secant { s, y, ys });
        }
        self.pairs.drain(..self.pairs.len().saturating_sub(self.memory));
    }

    /// The quasi-Newton direction. With no pair it is the downhill gradient, scaled to an L1 length of 1.
    /// minFunc only ever shortens it, but on a rough objective a tiny first step sees nothing but roughness.
    pub fn direction(&self, gradient: &[f64]) -> Vec<f64> {
        let mut d: Vec<f64> = gradient.iter().map(|g| -g).collect();
        let mut alphas = Vec::with_capacity(self.pairs.len());
        for Secant { s, y, ys } in self.pairs.iter().rev() {
            let alpha = dot(s, &d) / ys;
            add_scaled(&mut d, -alpha, y);
            alphas.push(alpha);
        }
        let scale = match self.pairs.back() {
            Some(Secant { y, ys, .. }) => ys / dot(y, y),
            None => gradient.iter().map(|g| g.abs()).sum::<f64>().max(f64::MIN_POSITIVE).recip(),
        };
        d.iter_mut().for_each(|d| *d *= scale);
        for (Secant { s, y, ys }, alpha) in self.pairs.iter().zip(alphas.iter().rev()) {
            let beta = dot(y, &d) / ys;
            add_scaled(&mut d, alpha - beta, s);
        }
        // Gradients that have all but vanished can give a curvature too small to divide by.
        if is_finite(&d) || self.is_empty() { d } else { Self::default().direction(gradient) }
    }
}
