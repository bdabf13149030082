//! The problems on which an update rule is checked.
//!
//! Each is convex and smooth, so that rounding does not grow along a path, and is neither quadratic nor separable, so
//! that no shortcut fits it. With noise, each draw has its own minimum and its own steepness. Gradients then rise and
//! fall, which is what tells the adaptive rules apart, and never vanish, so that where ε stands does not matter.

use crate::Result;
use crate::optim::{Answer, Batch, Family, Needs};
use crate::race::{About, Objective, Outcome, Problem, ProblemKind, Score};
use crate::random::{Purpose, generator, normal};
use crate::settings::Form;
use rand::RngExt;
use std::sync::Arc;

pub const KIND: ProblemKind =
    ProblemKind { key: "hidden", label: "", read: |form, seed| Ok(Arc::new(Hidden::read(form, seed)?)) };

/// In a problem with at least this many parameters the last has no gradient, which a rule must not divide by.
const LEAST_WITH_IDLE: usize = 10;
/// Every parameter starts this far from the minimum, in units of the length scale, so that no first slope is small.
const START: std::ops::Range<f64> = 1.5..3.0;
/// The steepness of the draws falls by this factor in each of them, over a period. A rule that keeps a largest
/// gradient so far then parts from one that forgets it.
const FADING: f64 = 0.85;
const PERIOD: u64 = 20;

/// Σ aᵢuᵢ²/2 + Σ log cosh(uᵢ + uᵢ₊₁) / 4, times the length scale L, where u = x / L less the draw's minimum.
#[derive(Clone)]
struct Hidden {
    seed: u64,
    curvatures: Vec<f64>,
    start: Vec<f64>,
    scale: f64,
    is_noisy: bool,
}

impl Hidden {
    fn read(form: &mut Form, seed: u64) -> Result<Self> {
        let size = form.field("size", "", "").whole(1..=1000, 1)?;
        let scale = form.field("scale", "", "").number(f64::MIN_POSITIVE..=f64::MAX, 1.0)?;
        let is_noisy = form.field("noisy", "", "").flag(true)?;
        let mut random = generator(seed, Purpose::Scene, size as u64);
        let start = (0..size)
            .map(|_| scale * random.random_range(START) * if random.random() { 1.0 } else { -1.0 })
            .collect();
        let curvatures =
            (0..size - usize::from(size >= LEAST_WITH_IDLE)).map(|_| random.random_range(1.0..4.0)).collect();
        Ok(Self { seed, curvatures, start, scale, is_noisy })
    }

    fn value(&self, x: &[f64], batch: Batch, gradient: &mut [f64]) -> f64 {
        let (mut u, mut steepness): (Vec<_>, _) =
            (x[..self.curvatures.len()].iter().map(|x| x / self.scale).collect(), 1.0);
        if let (Batch::Draw { number: number @ 1.., .. }, true) = (batch, self.is_noisy) {
            let mut random = generator(self.seed, Purpose::Batch, number);
            u.iter_mut().for_each(|u| *u += 0.5 * normal(&mut random));
            steepness = FADING.powi((number % PERIOD) as i32);
        }
        let mut value = 0.0;
        for (i, curvature) in self.curvatures.iter().enumerate() {
            value += curvature * u[i] * u[i] / 2.0;
            gradient[i] += steepness * curvature * u[i];
            let next = (i + 1) % u.len();
            let sum = u[i] + u[next];
            value += (sum.abs() + (-2.0 * sum.abs()).exp().ln_1p()) / 4.0;
            [i, next].into_iter().for_each(|end| gradient[end] += steepness * sum.tanh() / 4.0);
        }
        steepness * self.scale * value
    }
}

impl Problem for Hidden {
    fn about(&self) -> About {
        let names = (0..self.start.len()).map(|index| format!("x{index}")).collect();
        About { bound: 1e100, ..About::new(names, vec![Score::primary("value", "Value")]) }
    }

    fn start(&self) -> Vec<f64> {
        self.start.clone()
    }

    fn score(&self, x: &[f64]) -> Result<Vec<f64>> {
        Ok(vec![self.value(x, Batch::All, &mut vec![0.0; x.len()])])
    }

    fn objective(self: Arc<Self>, _racer: &mut Form) -> Result<Box<dyn Objective>> {
        Ok(Box::new((*self).clone()))
    }
}

impl Objective for Hidden {
    fn offers(&self) -> Needs {
        Needs { hessian: true, ..Needs::SMOOTH }
    }

    fn default_step(&self, _family: Family, _batch_size: usize) -> f64 {
        1.0
    }

    fn cost(&self, _batch: Batch) -> u64 {
        1
    }

    fn evaluate(&mut self, point: &[f64], batch: Batch, answer: &mut Answer) -> Result<Outcome> {
        answer.value = Some(self.value(point, batch, &mut answer.gradient));
        Ok(Outcome::Answered)
    }
}
