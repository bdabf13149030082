//! The heavy ball (Polyak 1964).

use super::{Answer, Family, Kind, Needs, Rule, Status, Term, Turn};
use crate::Result;
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "momentum",
    label: "Momentum",
    help: "Keeps most of its last step, like a ball rolling downhill.",
    family: Family::Momentum,
    needs: Needs::GRADIENT,
    new: |size| Box::new(Momentum::new(size.dimension)),
};

#[derive(Clone)]
pub struct Momentum {
    pub beta: f64,
    pub m: Vec<f64>,
}

impl Momentum {
    pub fn new(dimension: usize) -> Self {
        Self { beta: 0.0, m: vec![0.0; dimension] }
    }
}

impl Rule for Momentum {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.beta = form
            .field("momentum", "Momentum β", "The share of the last step that is kept.")
            .slider(0.0, 0.99)
            .number(0.0..=0.999_999, 0.9)?;
        Ok(())
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        for ((x, m), g) in x.iter_mut().zip(&mut self.m).zip(&answer.gradient) {
            // λ stands inside, as in Voronov and others. PyTorch differs only when λ changes.
            *m = self.beta * *m + turn.step_size * g;
            *x -= *m;
        }
        Status::Running
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{m'} = {β} · {m} + {λ} · {g}", "{x'} = {x} − {m'}"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![Term::new("β", "share kept", &[self.beta]), Term::new("m", "momentum", &self.m)]
    }
}
