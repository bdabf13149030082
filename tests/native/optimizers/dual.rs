//! Races on a function that a test writes, with its gradient by dual numbers.

use crate::support::{config, json, racers, value};
use descent_lab::optim::{Answer, Batch, Family, Needs};
use descent_lab::race::{About, Objective, Outcome, Problem, ProblemKind, Run, Score};
use descent_lab::settings::Form;
use descent_lab::{Race, Result, catalogue};
use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Sub};
use std::sync::Arc;

/// A value, and its derivative in one direction.
#[derive(Clone, Copy)]
pub struct Dual(pub f64, pub f64);

macro_rules! operator {
    ($trait:ident, $method:ident, |$a:ident, $b:ident| $result:expr) => {
        impl $trait for Dual {
            type Output = Self;
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                $result
            }
        }
        impl $trait<f64> for Dual {
            type Output = Self;
            fn $method(self, other: f64) -> Self {
                self.$method(Self(other, 0.0))
            }
        }
        impl $trait<Dual> for f64 {
            type Output = Dual;
            fn $method(self, other: Dual) -> Dual {
                Dual(self, 0.0).$method(other)
            }
        }
    };
}

operator!(Add, add, |a, b| Dual(a.0 + b.0, a.1 + b.1));
operator!(Sub, sub, |a, b| Dual(a.0 - b.0, a.1 - b.1));
operator!(Mul, mul, |a, b| Dual(a.0 * b.0, a.1 * b.0 + a.0 * b.1));
operator!(Div, div, |a, b| Dual(a.0 / b.0, (a.1 - a.0 / b.0 * b.1) / b.0));

impl Dual {
    pub fn exp(self) -> Self {
        Self(self.0.exp(), self.0.exp() * self.1)
    }

    pub fn powf(self, power: f64) -> Self {
        Self(self.0.powf(power), power * self.0.powf(power - 1.0) * self.1)
    }

    pub fn atan(self) -> Self {
        Self(self.0.atan(), self.1 / (1.0 + self.0 * self.0))
    }
}

type Function = dyn Fn(&[Dual]) -> Dual + Send + Sync;

#[derive(Clone)]
struct Written {
    function: Arc<Function>,
    start: Vec<f64>,
}

impl Written {
    fn along(&self, x: &[f64], axis: usize) -> Dual {
        let point: Vec<_> = x.iter().enumerate().map(|(i, &x)| Dual(x, f64::from(i == axis))).collect();
        (self.function)(&point)
    }
}

impl Problem for Written {
    fn about(&self) -> About {
        let params = vec![String::new(); self.start.len()];
        About { bound: 1e100, ..About::new(params, vec![Score::primary("value", "")]) }
    }

    fn start(&self) -> Vec<f64> {
        self.start.clone()
    }

    fn score(&self, x: &[f64]) -> Result<Vec<f64>> {
        Ok(vec![self.along(x, 0).0])
    }

    fn objective(self: Arc<Self>, _racer: &mut Form) -> Result<Box<dyn Objective>> {
        Ok(Box::new(Self::clone(&self)))
    }
}

impl Objective for Written {
    fn offers(&self) -> Needs {
        Needs { hessian: true, ..Needs::SMOOTH }
    }

    fn default_step(&self, _family: Family, _batch_size: usize) -> f64 {
        1e-3
    }

    fn cost(&self, _batch: Batch) -> u64 {
        1
    }

    fn evaluate(&mut self, x: &[f64], _batch: Batch, answer: &mut Answer) -> Result<Outcome> {
        answer.gradient = (0..x.len()).map(|axis| self.along(x, axis).1).collect();
        answer.value = Some(self.along(x, 0).0);
        Ok(Outcome::Answered)
    }
}

thread_local! {
    /// A catalogue's entry cannot capture anything, so it takes its problem from here.
    static NEXT: RefCell<Option<Written>> = const { RefCell::new(None) };
}

/// Runs one rule for at most `budget` evaluations, and gives where it ends with the value there.
pub fn descend(
    kind: &str,
    function: impl Fn(&[Dual]) -> Dual + Send + Sync + 'static,
    start: &[f64],
    budget: u64,
) -> (Run, f64) {
    NEXT.set(Some(Written { function: Arc::new(function), start: start.to_vec() }));
    let mut catalogue = catalogue();
    catalogue.problems.push(ProblemKind {
        key: "written",
        label: "",
        read: |_, _| Ok(Arc::new(NEXT.take().unwrap())),
    });
    let mut race =
        Race::new(&value(&config(&json!({ "kind": "written" }), racers(&[kind]))), &catalogue).unwrap();
    race.advance_to(budget).unwrap();
    (race.runs().remove(0), race.measure().unwrap()[0][0])
}
