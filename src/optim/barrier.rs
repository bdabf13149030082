//! The log barrier method (Fiacco and McCormick 1968). Damped Newton steps minimize f + μφ, where φ is the barrier.
//! The minima for all μ form the central path. Each time that it is reached, μ shrinks.

use super::cholesky::Cholesky;
use super::vector::{add_scaled, difference, dot, is_finite, largest};
use super::{
    Answer, Batch, Evaluator, Family, Kind, LogBarrier, MOST_NEWTON_PARAMS, Needs, Rule, Split, Status, Term,
    Turn,
};
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "barrier",
    label: "Log barrier",
    help: "Takes Newton steps inside the set, behind a barrier that it lowers bit by bit.",
    family: Family::Searched,
    needs: Needs::SPLIT,
    new: |size| {
        Box::new(Barrier {
            split: Split::blank(),
            shrink: 0.0,
            mu: 0.0,
            first_mu: 0.0,
            d: vec![0.0; size.dimension],
            alpha: 0.0,
        })
    },
};

/// A start that is not strictly inside moves this share of the way to the set's centre.
const INWARD: f64 = 0.1;
/// A point is on the central path once Newton's decrement, squared, is this share of μ.
const CENTRED: f64 = 1e-3;
/// It ends once μ is this share of its first value. Slacks are then close to rounding.
const LAST_SHARE: f64 = 1e-12;
/// A step must deliver this share of the gain that it promises. It is halved at most this often.
const SUFFICIENT: f64 = 0.01;
const MOST_HALVINGS: i32 = 60;

#[derive(Clone)]
struct Barrier {
    split: Split,
    shrink: f64,
    mu: f64,
    first_mu: f64,
    d: Vec<f64>,
    alpha: f64,
}

impl Barrier {
    fn barrier(&self, x: &[f64]) -> Option<LogBarrier> {
        self.split.set.as_ref()?.barrier(&self.split.weights_of(x))
    }

    fn centre(&self) -> Option<Vec<f64>> {
        self.split.set.as_ref()?.centre(self.split.weights.len())
    }

    /// Newton's direction for f + μφ within any equality, the gain that it promises, and whether the model is convex.
    fn direction(
        &self,
        phi: &LogBarrier,
        gradient: &[f64],
        mut hessian: Vec<f64>,
    ) -> Option<(Vec<f64>, f64, bool)> {
        let (n, weights, mut g) = (gradient.len(), &self.split.weights, gradient.to_vec());
        let least_shift = f64::EPSILON.sqrt() * largest(&hessian).max(self.mu);
        for (row, &i) in weights.iter().enumerate() {
            g[i] += self.mu * phi.gradient[row];
            weights
                .iter()
                .zip(&phi.hessian[row * weights.len()..])
                .for_each(|(&j, entry)| hessian[i * n + j] += self.mu * entry);
        }
        let shifts = [0.0].into_iter().chain((0..MOST_HALVINGS).map(|k| least_shift * 4_f64.powi(k)));
        let (shift, factors) =
            shifts.into_iter().find_map(|shift| Some((shift, Cholesky::new(&hessian, n, shift)?)))?;
        let mut normal = vec![0.0; n];
        self.split.set_weights(&mut normal, phi.normal.as_deref().unwrap_or_default());
        let (mut d, across) = (vec![0.0; n], factors.solve(&normal));
        add_scaled(&mut d, -1.0, &factors.solve(&g));
        // The second round takes off what rounding has left of the first.
        for _ in (0..2).filter(|_| phi.normal.is_some()) {
            let multiplier = dot(&normal, &d) / dot(&normal, &across);
            add_scaled(&mut d, -multiplier, &across);
        }
        let gain = -dot(&g, &d);
        is_finite(&d).then_some((d, gain, shift <= least_shift))
    }
}

impl Rule for Barrier {
    fn accept(&mut self, split: Split) -> Result<(), &'static str> {
        self.split = split;
        self.split.check_smooth()?;
        if self.d.len() > MOST_NEWTON_PARAMS {
            return Err("needs second derivatives, which this problem has too many of");
        }
        let lack = "needs smooth constraints with room inside them, such as a box, a ball or the simplex, and no L1 penalty";
        self.centre().filter(|_| self.split.l1 == 0.0).map(|_| ()).ok_or(lack)
    }

    fn configure(&mut self, form: &mut Form) -> crate::Result<()> {
        self.shrink = form
            .field("shrink", "Shrink μ by", "What the barrier's weight is multiplied by at the central path.")
            .slider(0.01, 0.9)
            .number(0.001..=0.99, 0.2)?;
        Ok(())
    }

    fn begin(&mut self, x: &mut [f64]) {
        let (Some(centre), mut weights) = (self.centre(), self.split.weights_of(x)) else { return };
        // A projected start lies on the edge, but rounding may put it just inside, where Newton's steps are tiny.
        let (way, mut beyond) = (difference(&centre, &weights), weights.clone());
        add_scaled(&mut beyond, -f64::EPSILON.cbrt(), &way);
        let is_inside =
            |weights: &[f64]| self.split.set.as_ref().is_some_and(|set| set.barrier(weights).is_some());
        if !is_inside(&beyond) {
            add_scaled(&mut weights, INWARD, &way);
        }
        self.split.set_weights(x, if is_inside(&weights) { &weights } else { &centre });
    }

    fn ask(&self, _point: &mut [f64], _turn: &Turn) -> Batch {
        Batch::All
    }

    fn evaluates(&self) -> bool {
        true
    }

    fn tell_and_evaluate(
        &mut self,
        x: &mut [f64],
        answer: &Answer,
        _turn: &Turn,
        evaluator: &mut dyn Evaluator,
    ) -> Status {
        let (Some(phi), Some(value)) = (self.barrier(x), answer.value) else { return Status::Stalled };
        let Some(hessian) = evaluator.hessian(x) else { return Status::Stalled };
        if self.mu == 0.0 {
            // f falls by about this much across the set, and the gap on the central path is μ for each inequality.
            let size = largest(x).max(1.0);
            self.mu = ((largest(&answer.gradient) + largest(&hessian) * size) * size
                / phi.count.max(1) as f64)
                .max(f64::MIN_POSITIVE.sqrt());
            self.first_mu = self.mu;
        }
        let Some((d, gain, is_convex)) = self.direction(&phi, &answer.gradient, hessian) else {
            return Status::Stalled;
        };
        let height = value + self.mu * phi.value;
        let rounding = 4.0 * f64::EPSILON * height.abs();
        let found = (0..MOST_HALVINGS).map(|k| 0.5_f64.powi(k)).find_map(|alpha| {
            let mut next = x.to_vec();
            add_scaled(&mut next, alpha, &d);
            let total = self.mu * self.barrier(&next)?.value + evaluator.evaluate(&next, Batch::All)?.value?;
            (total <= height - SUFFICIENT * alpha * gain + rounding).then_some((alpha, next))
        });
        let (alpha, next) = found.unwrap_or((0.0, x.to_vec()));
        x.copy_from_slice(&next);
        (self.d, self.alpha) = (d, alpha);
        let is_centred = gain <= CENTRED * self.mu;
        if !is_centred && alpha * gain > rounding {
            return Status::Running;
        }
        if self.mu > LAST_SHARE * self.first_mu {
            self.mu *= self.shrink;
            return Status::Running;
        }
        // A gain that is left and cannot be had, or a model that curves down, shows a kink or a saddle.
        let is_spent = gain <= f64::EPSILON.sqrt() * (self.first_mu + value.abs());
        if is_spent && (is_convex || self.split.is_convex) { Status::Converged } else { Status::Stalled }
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{x'} = {x} + {α'} · {d'}"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("μ", "weight of the barrier", &[self.mu]),
            Term::new("d", "Newton's direction for f + μφ", &self.d),
            Term::new("α", "first step that stays inside and gains", &[self.alpha]),
        ]
    }
}
