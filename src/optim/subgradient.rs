//! Projected subgradient descent, with moves whose length shrinks as 1/√t (Shor 1985).

use super::vector::{add_scaled, dot};
use super::{Answer, Batch, Family, Kind, Needs, Rule, Split, Status, Term, Turn};

pub const KIND: Kind = Kind {
    key: "subgradient",
    label: "Subgradient descent",
    help: "Follows any slope of a function with kinks, in ever shorter moves.",
    family: Family::Accumulated,
    needs: Needs::SPLIT,
    new: |_| Box::new(Subgradient { split: Split::blank(), s: Vec::new(), factor: 0.0 }),
};

#[derive(Clone)]
struct Subgradient {
    split: Split,
    s: Vec<f64>,
    factor: f64,
}

impl Rule for Subgradient {
    fn accept(&mut self, split: Split) -> Result<(), &'static str> {
        self.split = split;
        Ok(())
    }

    fn ask(&self, _point: &mut [f64], _turn: &Turn) -> Batch {
        Batch::All
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        let mut whole = answer.clone();
        self.split.add_penalty(x, 1.0, &mut whole);
        self.s = whole.gradient;
        let length = dot(&self.s, &self.s).sqrt();
        self.factor =
            if length > 0.0 { (length * (turn.iteration as f64 + 1.0).sqrt()).recip() } else { 0.0 };
        add_scaled(x, -turn.step_size * self.factor, &self.s);
        Status::Running
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{x'} = {x} − {λ} · {c'} · {s'}"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("s", "subgradient of the whole objective", &self.s),
            Term::new("c", "1 / (‖s‖ √(t + 1))", &[self.factor]),
        ]
    }
}
