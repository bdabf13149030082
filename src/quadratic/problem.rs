//! A quadratic as a problem to race on.

use super::spectrum::spectrum;
use crate::Result;
use crate::optim::vector::{add_scaled, difference, dot, largest};
use crate::optim::{
    Answer, Batch, Curvature, Family, MOMENTUM_DIVISOR, MOST_NEWTON_PARAMS, Needs, Set, Split,
};
use crate::race::{About, BatchUse, Objective, Optimum, Outcome, Problem, Score};
use crate::random::{Purpose, generator, normal};
use crate::settings::Form;
use std::sync::Arc;

/// An eigenvalue, or a part of b, under this share of the largest counts as 0.
const ZERO: f64 = 1e-13;
/// The goal is to close all but this share of the gap between the start and the minimum.
const GOAL: f64 = 1e-4;
/// Adagrad's first move, and each of Adam's, is this share of the longest way that a variable has to go.
const ACCUMULATED_MOVE: f64 = 0.25;
const NORMALIZED_MOVE: f64 = 0.01;

/// A symmetric matrix with its spectrum.
pub(super) struct Matrix {
    pub eigenvalues: Vec<f64>,
    /// The entries row by row, and the eigenvectors. A diagonal matrix needs neither.
    full: Option<(Vec<f64>, Vec<Vec<f64>>)>,
}

impl Matrix {
    pub fn diagonal(eigenvalues: Vec<f64>) -> Self {
        Self { eigenvalues, full: None }
    }

    pub fn full(entries: Vec<f64>, n: usize) -> Self {
        let (eigenvalues, vectors) = spectrum(&entries, n);
        Self { eigenvalues, full: Some((entries, vectors)) }
    }

    fn times(&self, x: &[f64]) -> Vec<f64> {
        match &self.full {
            Some((entries, _)) => entries.chunks(x.len()).map(|row| dot(row, x)).collect(),
            None => self.eigenvalues.iter().zip(x).map(|(value, x)| value * x).collect(),
        }
    }

    /// The part of `x` along each eigenvector.
    pub fn parts(&self, x: &[f64]) -> Vec<f64> {
        self.full
            .as_ref()
            .map_or_else(|| x.to_vec(), |(_, vectors)| vectors.iter().map(|vector| dot(vector, x)).collect())
    }

    /// The point that has these parts.
    pub fn combine(&self, parts: &[f64]) -> Vec<f64> {
        let Some((_, vectors)) = &self.full else { return parts.to_vec() };
        let mut x = vec![0.0; parts.len()];
        vectors.iter().zip(parts).for_each(|(vector, &part)| add_scaled(&mut x, part, vector));
        x
    }

    fn among(&self, params: &[usize]) -> Vec<f64> {
        let entry = |i: usize, j: usize| match &self.full {
            Some((entries, _)) => entries[i * self.eigenvalues.len() + j],
            None => f64::from(i == j) * self.eigenvalues[i],
        };
        params.iter().flat_map(|&i| params.iter().map(move |&j| entry(i, j))).collect()
    }

    /// The lowest eigenvalue, or 0 if it is that but for rounding.
    fn least(&self) -> f64 {
        let least = self.eigenvalues.iter().copied().fold(f64::INFINITY, f64::min);
        if least.abs() <= ZERO * largest(&self.eigenvalues) { 0.0 } else { least }
    }
}

impl Curvature for Matrix {
    fn largest(&self) -> f64 {
        Some(largest(&self.eigenvalues)).filter(|&most| most > 0.0).unwrap_or(1.0)
    }

    fn bound(&self, params: &[usize]) -> Vec<f64> {
        if self.least() < 0.0 { self.largest().bound(params) } else { self.among(params) }
    }
}

/// The function ½xᵀAx − bᵀx, perhaps on a feasible set.
pub struct QuadraticProblem {
    pub(super) matrix: Arc<Matrix>,
    linear: Vec<f64>,
    /// The start, moved into the set.
    pub(super) start: Vec<f64>,
    /// Without the set: the point nearest to the start at which the gradient is 0, if there is one.
    pub(super) stationary: Option<Vec<f64>>,
    pub(super) split: Split,
    has_gap: bool,
    noise: f64,
    seed: u64,
}

impl QuadraticProblem {
    pub(super) fn new(
        matrix: Matrix,
        linear: Vec<f64>,
        mut start: Vec<f64>,
        set: Option<Set>,
        noise: f64,
        seed: u64,
    ) -> Self {
        let (matrix, set) = (Arc::new(matrix), set.map(|set| Arc::new(set) as _));
        let split = Split {
            set,
            is_convex: matrix.least() >= 0.0,
            is_quadratic: true,
            ..Split::smooth(0..start.len(), matrix.clone())
        };
        split.project(&mut start, None);
        let (pulls, from, flat) = (matrix.parts(&linear), matrix.parts(&start), ZERO * matrix.largest());
        let part = |(i, value): (usize, &f64)| match value.abs() > flat {
            true => Some(pulls[i] / value),
            false => (pulls[i].abs() <= ZERO * largest(&pulls)).then_some(from[i]),
        };
        let parts: Option<Vec<f64>> = matrix.eigenvalues.iter().enumerate().map(part).collect();
        let stationary = parts.map(|parts| matrix.combine(&parts));
        Self { matrix, linear, start, stationary, has_gap: split.has_gap(), split, noise, seed }
    }

    pub(super) fn names(count: usize) -> Vec<String> {
        (1..=count).map(|index| format!("x{index}")).collect()
    }

    fn slope(&self, x: &[f64]) -> (f64, Vec<f64>) {
        let product = self.matrix.times(x);
        (0.5 * dot(x, &product) - dot(&self.linear, x), difference(&product, &self.linear))
    }

    /// About the longest way that a variable has to go.
    fn reach(&self) -> f64 {
        let mut end = self.stationary.clone().unwrap_or_else(|| self.start.iter().map(|x| x + 1.0).collect());
        self.split.project(&mut end, None);
        Some(largest(&difference(&end, &self.start))).filter(|&way| way > 0.0).unwrap_or(1.0)
    }
}

impl Problem for QuadraticProblem {
    fn about(&self) -> About {
        let scores = [Score::primary("value", "Value")].into_iter().chain(self.has_gap.then_some(Score::GAP));
        let goal = |best: Optimum| {
            Some(best.value + GOAL * (self.slope(&self.start).0 - best.value))
                .filter(|&goal| goal > best.value)
        };
        About {
            goal: self.optimum().and_then(goal),
            map_reach: 1.5 * self.reach(),
            weight_decay: 0.0,
            bound: 1e9 * (self.reach() + largest(&self.start)).max(1.0),
            ..About::new(Self::names(self.start.len()), scores.collect())
        }
    }

    fn start(&self) -> Vec<f64> {
        self.start.clone()
    }

    fn score(&self, x: &[f64]) -> Result<Vec<f64>> {
        let (value, gradient) = self.slope(x);
        Ok([value].into_iter().chain(self.split.frank_wolfe_gap(x, &gradient).map(|(_, gap)| gap)).collect())
    }

    fn primary_score(&self, x: &[f64]) -> Result<f64> {
        Ok(self.slope(x).0)
    }

    fn optimum(&self) -> Option<Optimum> {
        let point = self.stationary.clone().filter(|_| self.split.is_convex && self.split.set.is_none())?;
        Some(Optimum { value: self.slope(&point).0, points: vec![point] })
    }

    fn curvature_range(&self) -> Option<[f64; 2]> {
        Some([self.matrix.least(), self.matrix.largest()])
    }

    fn idle_settings(&self, batches: BatchUse) -> Vec<&'static str> {
        batches.idle_with_noise(self.noise)
    }

    fn objective(self: Arc<Self>, _racer: &mut Form) -> Result<Box<dyn Objective>> {
        Ok(Box::new(self))
    }
}

impl Objective for Arc<QuadraticProblem> {
    fn offers(&self) -> Needs {
        Needs {
            hessian: self.start.len() <= MOST_NEWTON_PARAMS,
            unconstrained: self.split.set.is_none(),
            ..Needs::SMOOTH
        }
    }

    fn split(&self) -> Option<&Split> {
        Some(&self.split)
    }

    fn default_step(&self, family: Family, _batch_size: usize) -> f64 {
        match family {
            Family::Accumulated => ACCUMULATED_MOVE * self.reach(),
            Family::Normalized => NORMALIZED_MOVE * self.reach(),
            Family::Momentum | Family::Adapted => (MOMENTUM_DIVISOR * self.matrix.largest()).recip(),
            _ => self.matrix.largest().recip(),
        }
        .clamp(1e-27, 1e27)
    }

    fn cost(&self, batch: Batch) -> u64 {
        if let Batch::Draw { size, .. } = batch { size as u64 } else { 1 }
    }

    fn evaluate(&mut self, point: &[f64], batch: Batch, answer: &mut Answer) -> Result<Outcome> {
        let (mut value, mut gradient) = self.slope(point);
        if let (Batch::Draw { number, size }, true) = (batch, self.noise > 0.0) {
            let mut random = generator(self.seed, Purpose::Batch, number);
            let tilt: Vec<f64> =
                point.iter().map(|_| self.noise / (size as f64).sqrt() * normal(&mut random)).collect();
            add_scaled(&mut gradient, 1.0, &tilt);
            value += dot(&tilt, point);
        }
        (answer.value, answer.gradient) = (Some(value), gradient);
        Ok(Outcome::Answered)
    }

    fn hessian(&mut self, _point: &[f64]) -> Result<Vec<f64>> {
        Ok(self.matrix.among(&self.split.weights))
    }
}
