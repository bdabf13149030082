//! Momentum that measures the gradient where it is about to land (Nesterov 1983).

use super::momentum::Momentum;
use super::vector::add_scaled;
use super::{Answer, Batch, Family, Kind, Needs, Rule, Status, Term, Turn};
use crate::Result;
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "nesterov",
    label: "Nesterov",
    help: "Momentum that looks ahead, and measures the gradient where it is about to land.",
    family: Family::Momentum,
    needs: Needs::GRADIENT,
    new: |size| Box::new(Nesterov(Momentum::new(size.dimension))),
};

#[derive(Clone)]
struct Nesterov(Momentum);

impl Rule for Nesterov {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.0.configure(form)
    }

    fn ask(&self, point: &mut [f64], turn: &Turn) -> Batch {
        // Voronov and others print x + βm, which looks behind: the step subtracts m.
        add_scaled(point, -self.0.beta, &self.0.m);
        self.0.ask(point, turn)
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        self.0.tell(x, answer, turn)
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{p} = {x} − {β} · {m}", "{m'} = {β} · {m} + {λ} · {g}", "{x'} = {x} − {m'}"]
    }

    fn terms(&self) -> Vec<Term> {
        self.0.terms()
    }
}
