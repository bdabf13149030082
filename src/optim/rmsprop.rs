//! RMSprop (Tieleman and Hinton 2012).

use super::{Answer, EPSILON, Family, Kind, Needs, Rule, Status, Term, Turn};
use crate::Result;
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "rmsprop",
    label: "RMSprop",
    help: "Divides each parameter's step by the size of its recent gradients.",
    family: Family::Normalized,
    needs: Needs::GRADIENT,
    new: |size| Box::new(Rmsprop { d: 0.0, c: vec![0.0; size.dimension] }),
};

#[derive(Clone)]
struct Rmsprop {
    d: f64,
    c: Vec<f64>,
}

impl Rule for Rmsprop {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.d = form
            .field("decay", "Decay d", "The share of the mean squared gradient that is kept.")
            .slider(0.0, 0.999)
            .number(0.0..=0.999_999, 0.9)?;
        Ok(())
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        for ((x, c), g) in x.iter_mut().zip(&mut self.c).zip(&answer.gradient) {
            *c = self.d * *c + (1.0 - self.d) * g * g;
            *x -= turn.step_size * g / (c.sqrt() + EPSILON);
        }
        Status::Running
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{c'} = {d} · {c} + (1 − {d}) · {g}²", "{x'} = {x} − {λ} · {g} / (√({c'}) + {ε})"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("d", "decay", &[self.d]),
            Term::new("c", "mean squared gradient", &self.c),
            Term::new("ε", "guard", &[EPSILON]),
        ]
    }
}
