//! How the step size changes over a run.

use crate::Result;
use crate::settings::{Choice, Form};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Curve {
    Constant,
    Inverse,
    Step,
}

impl Choice for Curve {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Constant, "constant", "Constant"),
        (Self::Inverse, "inverse", "Shrinks as 1/t"),
        (Self::Step, "step", "Changes once"),
    ];
}

/// A multiplier of the step size: 1, `after / (after + t)`, or `factor` once `after` iterations are done.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    curve: Curve,
    after: u64,
    factor: f64,
}

impl Schedule {
    /// The multiplier 1.
    pub const CONSTANT: Self = Self { curve: Curve::Constant, after: 1, factor: 1.0 };

    /// Reads `{ kind, after, factor }`.
    pub fn read(form: &mut Form) -> Result<Self> {
        let curve = form
            .field("kind", "Schedule", "How the step size changes over the run.")
            .choice(Curve::Constant)?;
        let after = form
            .field("after", "After", "The iterations until the step has halved (inverse), or changes (step).")
            .when(curve != Curve::Constant)
            .log_slider(1.0, 2000.0)
            .big_whole(1..=1_000_000_000, 100)?;
        let factor = form
            .field("factor", "Factor", "What the step is then multiplied by. It may exceed 1.")
            .when(curve == Curve::Step)
            .log_slider(0.01, 10.0)
            .number(0.0..=1e6, 0.1)?;
        Ok(Self { curve, after, factor })
    }

    /// The multiplier when `done` iterations have been made.
    pub fn at(&self, done: u64) -> f64 {
        match self.curve {
            Curve::Inverse => 1.0 / (1.0 + done as f64 / self.after as f64),
            Curve::Step if done >= self.after => self.factor,
            Curve::Constant | Curve::Step => 1.0,
        }
    }
}
