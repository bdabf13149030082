//! Stochastic gradient descent (Robbins and Monro 1951).

use super::vector::add_scaled;
use super::{Answer, Family, Kind, Needs, Rule, Status, Turn};

pub const KIND: Kind = Kind {
    key: "sgd",
    label: "SGD",
    help: "Steps straight down the gradient of a small random sample.",
    family: Family::Plain,
    needs: Needs::GRADIENT,
    new: |_| Box::new(Sgd),
};

#[derive(Clone)]
struct Sgd;

impl Rule for Sgd {
    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        add_scaled(x, -turn.step_size, &answer.gradient);
        Status::Running
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{x'} = {x} − {λ} · {g}"]
    }
}
