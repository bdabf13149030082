//! Adagrad (Duchi, Hazan and Singer 2011).

use super::{Answer, EPSILON, Family, Kind, Needs, Rule, Status, Term, Turn};

pub const KIND: Kind = Kind {
    key: "adagrad",
    label: "Adagrad",
    help: "Slows each parameter by the size of all its gradients so far.",
    family: Family::Accumulated,
    needs: Needs::GRADIENT,
    new: |size| Box::new(Adagrad { c: vec![0.0; size.dimension] }),
};

#[derive(Clone)]
struct Adagrad {
    c: Vec<f64>,
}

impl Rule for Adagrad {
    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        for ((x, c), g) in x.iter_mut().zip(&mut self.c).zip(&answer.gradient) {
            *c += g * g;
            *x -= turn.step_size * g / (c.sqrt() + EPSILON);
        }
        Status::Running
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{c'} = {c} + {g}²", "{x'} = {x} − {λ} · {g} / (√({c'}) + {ε})"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![Term::new("c", "sum of squared gradients", &self.c), Term::new("ε", "guard", &[EPSILON])]
    }
}
