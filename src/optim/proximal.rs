//! The proximal gradient method: ISTA with an L1 penalty, and projected gradient descent with a set.

use super::vector::add_scaled;
use super::{Answer, Batch, Family, Kind, Needs, Rule, Split, Status, Term, Turn};

pub const KIND: Kind = Kind {
    key: "proximal",
    label: "Proximal gradient",
    help: "Steps down the smooth part, and then shrinks the weights or projects them.",
    family: Family::Plain,
    needs: Needs::SPLIT,
    new: |size| Box::new(Proximal { split: Split::blank(), v: vec![0.0; size.dimension] }),
};

#[derive(Clone)]
struct Proximal {
    split: Split,
    v: Vec<f64>,
}

impl Rule for Proximal {
    fn accept(&mut self, split: Split) -> Result<(), &'static str> {
        self.split = split;
        self.split.check_smooth()
    }

    fn usual_step(&self) -> Option<f64> {
        Some(self.split.curvature.largest().recip())
    }

    fn ask(&self, _point: &mut [f64], _turn: &Turn) -> Batch {
        Batch::All
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        self.v.copy_from_slice(x);
        add_scaled(&mut self.v, -turn.step_size, &answer.gradient);
        x.copy_from_slice(&self.split.prox(&self.v, turn.step_size));
        Status::Running
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{v'} = {x} − {λ} · {g}", "{x'} = prox({v'})"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![Term::new("v", "after the gradient step", &self.v)]
    }
}
