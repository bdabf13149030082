//! How the step size changes over a run.

use crate::Result;
use crate::settings::{Choice, Form, Value};
use std::f64::consts::PI;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Curve {
    Constant,
    Inverse,
    Step,
    Cosine,
}

impl Choice for Curve {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Constant, "constant", "Constant"),
        (Self::Inverse, "inverse", "Shrinks as 1/t"),
        (Self::Step, "step", "Changes once"),
        (Self::Cosine, "cosine", "Cosine, down to 0"),
    ];
}

/// A multiplier of the step size: a curve over the iterations, times a linear warm-up.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    curve: Curve,
    after: u64,
    factor: f64,
    warmup: u64,
}

impl Schedule {
    /// Reads `{ kind, after, factor, warmup }`.
    pub fn read(form: &mut Form) -> Result<Self> {
        let curve = form
            .field("kind", "Schedule", "How the step size changes over the run.")
            .choice(Curve::Constant)?;
        let after = form
            .field(
                "after",
                "After",
                "The iterations until the step has halved (inverse), changes (step), or is 0 (cosine).",
            )
            .when(curve != Curve::Constant)
            .log_slider(1.0, 2000.0)
            .big_whole(1..=1_000_000_000, 100)?;
        let factor = form
            .field("factor", "Factor", "What the step is then multiplied by. It may exceed 1.")
            .when(curve == Curve::Step)
            .log_slider(0.01, 10.0)
            .number(0.0..=1e6, 0.1)?;
        let warmup = form
            .field("warmup", "Warm-up", "The step first rises to its full size over this many iterations.")
            .slider(0.0, 200.0)
            .big_whole(0..=1_000_000_000, 0)?;
        Ok(Self { curve, after, factor, warmup })
    }

    /// The multiplier when `done` iterations have been made.
    pub fn at(&self, done: u64) -> f64 {
        let curve = match self.curve {
            Curve::Inverse => 1.0 / (1.0 + done as f64 / self.after as f64),
            Curve::Step if done >= self.after => self.factor,
            Curve::Constant | Curve::Step => 1.0,
            Curve::Cosine if done >= self.after => 0.0,
            Curve::Cosine => 0.5 * (1.0 + (PI * done as f64 / self.after as f64).cos()),
        };
        if done < self.warmup { curve * (done + 1) as f64 / self.warmup as f64 } else { curve }
    }

    /// The multiplier as a Python expression in `t`, unless it is always 1.
    pub(super) fn as_python(&self) -> Option<String> {
        let Self { after, factor, warmup, .. } = self;
        let curve = match self.curve {
            Curve::Constant => None,
            Curve::Inverse => Some(format!("{after} / ({after} + t)")),
            Curve::Step => Some(format!("({} if t >= {after} else 1)", Value::from(*factor))),
            Curve::Cosine => Some(format!("0.5 * (1 + math.cos(math.pi * min(t, {after}) / {after}))")),
        };
        let rise = (*warmup > 1).then(|| format!("min(1, (t + 1) / {warmup})"));
        curve.into_iter().chain(rise).reduce(|curve, rise| format!("{curve} * {rise}"))
    }
}
