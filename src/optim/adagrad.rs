//! Adagrad (Duchi, Hazan and Singer 2011).

use super::epsilon::{EPSILON, read_epsilon};
use super::{Answer, Family, Kind, Needs, Rule, Status, Term, Turn};
use crate::Result;
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "adagrad",
    label: "Adagrad",
    help: "Slows each parameter by the size of all its gradients so far.",
    family: Family::Accumulated,
    needs: Needs::GRADIENT,
    new: |size| Box::new(Adagrad { epsilon: EPSILON, v: vec![0.0; size.dimension] }),
};

#[derive(Clone)]
struct Adagrad {
    epsilon: f64,
    v: Vec<f64>,
}

impl Rule for Adagrad {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.epsilon = read_epsilon(form, EPSILON)?;
        Ok(())
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        for ((x, v), g) in x.iter_mut().zip(&mut self.v).zip(&answer.gradient) {
            *v += g * g;
            *x -= turn.step_size * g / (v.sqrt() + self.epsilon);
        }
        Status::Running
    }

    fn scales(&self) -> Option<Vec<f64>> {
        Some(self.v.iter().map(|v| (v.sqrt() + self.epsilon).recip()).collect())
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{v'} = {v} + {g}²", "{x'} = {x} − {λ} · {g} / (√({v'}) + {ε})"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![Term::new("v", "sum of squared gradients", &self.v), Term::new("ε", "guard", &[self.epsilon])]
    }
}
