//! Adaptive SGD (Klein, Pluim, Staring and Viergever 2009), the default optimizer of elastix.
//!
//! The step falls with a clock τ, which runs on when two gradients in a row disagree and back when they agree.
//! The paper moves the clock by a sigmoid of their dot product, and estimates its width from the images. Here the
//! sigmoid is a sharp step, and the gain is scaled so that λ is the first step.

use super::vector::{add_scaled, dot};
use super::{Answer, Family, Kind, Needs, Rule, Status, Term, Turn};
use crate::Result;
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "adaptiveSgd",
    label: "Adaptive SGD",
    help: "SGD whose step shrinks only while its gradients keep changing direction.",
    family: Family::Adapted,
    needs: Needs::GRADIENT,
    new: |size| {
        let previous = vec![0.0; size.dimension];
        Box::new(AdaptiveSgd { patience: 0.0, recovery: 0.0, clock: 0.0, tick: 0.0, previous })
    },
};

#[derive(Clone)]
struct AdaptiveSgd {
    patience: f64,
    recovery: f64,
    clock: f64,
    /// The last change of the clock, before it is held at 0.
    tick: f64,
    /// The last gradient.
    previous: Vec<f64>,
}

impl Rule for AdaptiveSgd {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.patience = form
            .field("patience", "Patience A", "The time on the clock at which the step has halved.")
            .log_slider(1.0, 200.0)
            .number(1e-3..=1e9, 20.0)?;
        self.recovery = form
            .field("recovery", "Recovery", "How far the clock runs back when two gradients agree.")
            .slider(0.0, 1.0)
            .number(0.0..=1.0, 0.8)?;
        Ok(())
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        add_scaled(x, -turn.step_size * self.patience / (self.patience + self.clock), &answer.gradient);
        self.tick = if dot(&answer.gradient, &self.previous) < 0.0 { 1.0 } else { -self.recovery };
        self.clock = (self.clock + self.tick).max(0.0);
        self.previous.copy_from_slice(&answer.gradient);
        Status::Running
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{τ'} = max(0, {τ} + {s'})", "{x'} = {x} − {λ} · {A} / ({A} + {τ}) · {g}"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("A", "patience", &[self.patience]),
            Term::new("τ", "clock", &[self.clock]),
            Term::new("s", "1 if the gradient turned back, else minus the recovery", &[self.tick]),
        ]
    }
}
