//! RMSprop (Tieleman and Hinton 2012).

use super::epsilon::{EPSILON, read_epsilon};
use super::{Answer, Family, Kind, Needs, Rule, Status, Term, Turn};
use crate::Result;
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "rmsprop",
    label: "RMSprop",
    help: "Divides each parameter's step by the size of its recent gradients.",
    family: Family::Normalized,
    needs: Needs::GRADIENT,
    new: |size| Box::new(Rmsprop { rho: 0.0, epsilon: EPSILON, v: vec![0.0; size.dimension] }),
};

#[derive(Clone)]
struct Rmsprop {
    rho: f64,
    epsilon: f64,
    v: Vec<f64>,
}

impl Rule for Rmsprop {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.rho = form
            .field("decay", "Decay ρ", "The share of the mean squared gradient that is kept.")
            .slider(0.0, 0.999)
            .number(0.0..=0.999_999, 0.9)?;
        self.epsilon = read_epsilon(form, EPSILON)?;
        Ok(())
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        for ((x, v), g) in x.iter_mut().zip(&mut self.v).zip(&answer.gradient) {
            *v = self.rho * *v + (1.0 - self.rho) * g * g;
            *x -= turn.step_size * g / (v.sqrt() + self.epsilon);
        }
        Status::Running
    }

    fn scales(&self) -> Option<Vec<f64>> {
        Some(self.v.iter().map(|v| (v.sqrt() + self.epsilon).recip()).collect())
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{v'} = {ρ} · {v} + (1 − {ρ}) · {g}²", "{x'} = {x} − {λ} · {g} / (√({v'}) + {ε})"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("ρ", "decay", &[self.rho]),
            Term::new("v", "mean squared gradient", &self.v),
            Term::new("ε", "guard", &[self.epsilon]),
        ]
    }
}
