//! ADMM in scaled form (Boyd and others 2011), for f(y) + h(x) with y = x. The step size is 1/ρ.
//!
//! The update of y minimizes f's quadratic bound, so it is one linear solve, and for a quadratic it is exact.

use super::cholesky::Cholesky;
use super::vector::{add_scaled, difference, dot};
use super::{Answer, Batch, Evaluator, Family, Kind, Needs, Rule, Split, Status, Term, Turn};
use crate::settings::Form;
use std::sync::Arc;

pub const KIND: Kind = Kind {
    key: "admm",
    label: "ADMM",
    help: "Solves the smooth part and the proximal part in turn, and prices their disagreement.",
    family: Family::Plain,
    needs: Needs::SPLIT,
    new: |size| {
        let zeros = vec![0.0; size.dimension];
        Box::new(Admm {
            split: Split::blank(),
            balances: true,
            stretch: 1.0,
            y: zeros.clone(),
            u: zeros,
            of_rows: Vec::new(),
            bound: None,
            factor: None,
        })
    },
};

/// It factors a matrix with a row for each parameter.
pub const MOST_PARAMS: usize = 1024;
/// The default step, as a multiple of 1/L.
const USUAL_STEP: f64 = 4.0;
/// The step is doubled or halved when one residual is this many times the other. That is checked at this interval, and
/// only so many times, since the proof of convergence needs a step that settles.
const IMBALANCE: f64 = 5.0;
const INTERVAL: u64 = 10;
const CHECKS: u64 = 20;

#[derive(Clone)]
struct Admm {
    split: Split,
    balances: bool,
    /// What balancing has multiplied the step size by.
    stretch: f64,
    y: Vec<f64>,
    u: Vec<f64>,
    /// The multiplier of each row, for a loss with kinks.
    of_rows: Vec<f64>,
    bound: Option<Arc<[f64]>>,
    /// The last step, and the factors of bound + I / step.
    factor: Option<(f64, Arc<Cholesky>)>,
}

impl Admm {
    fn factors(&mut self, step: f64, evaluator: &mut dyn Evaluator) -> Option<Arc<Cholesky>> {
        let (n, last) = (self.y.len(), self.factor.as_ref().map(|(last, _)| *last));
        if last != Some(step) {
            let bound = self.bound.get_or_insert_with(|| {
                evaluator.charge(n as u64);
                self.split.curvature.bound(&Vec::from_iter(0..n)).into()
            });
            // The true multiplier, u / step, stays the same.
            self.u.iter_mut().for_each(|u| *u *= step / last.unwrap_or(step));
            self.factor = Some((step, Arc::new(Cholesky::new(bound, n, step.recip())?)));
        }
        self.factor.clone().map(|(_, factors)| factors)
    }
}

impl Rule for Admm {
    fn accept(&mut self, split: Split) -> Result<(), &'static str> {
        self.split = split;
        let Split { is_smooth, curvature, .. } = &self.split;
        if self.y.len() > MOST_PARAMS {
            Err("solves a linear system, and this problem has too many parameters for that")
        } else if *is_smooth {
            self.split
                .has_proximal_part()
                .then_some(())
                .ok_or("needs an L1 penalty, a feasible set or a loss with kinks to split off")
        } else {
            curvature
                .split_rows(&self.y, &mut Vec::new())
                .map(|_| ())
                .ok_or("cannot split off the kinks of this loss. Try subgradient descent")
        }
    }

    fn configure(&mut self, form: &mut Form) -> crate::Result<()> {
        self.balances = form
            .field("balance", "Balance the residuals", "Adapts the step 1/ρ early in the run.")
            .flag(true)?;
        Ok(())
    }

    fn usual_step(&self) -> Option<f64> {
        Some(USUAL_STEP / self.split.curvature.largest())
    }

    fn begin(&mut self, x: &mut [f64]) {
        self.y.copy_from_slice(x);
    }

    fn ask(&self, point: &mut [f64], _turn: &Turn) -> Batch {
        point.copy_from_slice(&self.y);
        Batch::All
    }

    fn evaluates(&self) -> bool {
        true
    }

    fn tell_and_evaluate(
        &mut self,
        x: &mut [f64],
        answer: &Answer,
        turn: &Turn,
        evaluator: &mut dyn Evaluator,
    ) -> Status {
        let step = turn.step_size * self.stretch;
        let Some(factors) = self.factors(step, evaluator) else { return Status::Stalled };
        let mut slope = self
            .split
            .curvature
            .split_rows(&self.y, &mut self.of_rows)
            .unwrap_or_else(|| answer.gradient.clone());
        (0..x.len()).for_each(|i| slope[i] += (self.y[i] - x[i] + self.u[i]) / step);
        add_scaled(&mut self.y, -1.0, &factors.solve(&slope));
        add_scaled(&mut self.u, 1.0, &self.y);
        let next = self.split.prox(&self.u, step);
        add_scaled(&mut self.u, -1.0, &next);

        let made = turn.iteration + 1;
        if self.balances && made.is_multiple_of(INTERVAL) && made <= CHECKS * INTERVAL {
            // Each residual is taken relative to its variable, so that units do not matter (Wohlberg 2017).
            let length = |v: &[f64]| dot(v, v).sqrt();
            let primal = length(&difference(&self.y, &next)) * length(&self.u);
            let dual = length(&difference(&next, x)) * length(&next);
            self.stretch *=
                2_f64.powi(i32::from(dual > IMBALANCE * primal) - i32::from(primal > IMBALANCE * dual));
        }
        x.copy_from_slice(&next);
        Status::Running
    }

    fn miss(&mut self, x: &mut [f64], _turn: &Turn) -> Status {
        self.begin(x);
        Status::Running
    }

    fn footprint(&self, size: super::ProblemSize) -> u64 {
        (size.items * size_of::<f64>()) as u64
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{y'} = prox_f({x} − {u})", "{x'} = prox_h({y'} + {u})", "{u'} = {u} + {y'} − {x'}"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("y", "the smooth part's copy", &self.y),
            Term::new("u", "sum of their disagreements", &self.u),
        ]
    }
}
