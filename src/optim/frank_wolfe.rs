//! The conditional gradient method (Frank and Wolfe 1956; Jaggi 2013). It needs no projection.

use super::vector::{add_scaled, difference};
use super::{Answer, Batch, Family, Kind, Needs, Rule, Split, Status, Term, Turn};

pub const KIND: Kind = Kind {
    key: "frankWolfe",
    label: "Frank-Wolfe",
    help: "Moves part of the way to the corner of the set that lies furthest downhill.",
    family: Family::Searched,
    needs: Needs::SPLIT,
    new: |size| {
        Box::new(FrankWolfe { split: Split::blank(), s: vec![0.0; size.dimension], gamma: 0.0, gap: 0.0 })
    },
};

#[derive(Clone)]
struct FrankWolfe {
    split: Split,
    s: Vec<f64>,
    gamma: f64,
    gap: f64,
}

impl Rule for FrankWolfe {
    fn accept(&mut self, split: Split) -> Result<(), &'static str> {
        self.split = split;
        self.split.check_smooth()?;
        self.split.has_gap().then_some(()).ok_or("needs a bounded feasible set, and no L1 penalty")
    }

    fn ask(&self, _point: &mut [f64], _turn: &Turn) -> Batch {
        Batch::All
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        let Some((corner, gap)) = self.split.frank_wolfe_gap(x, &answer.gradient) else {
            return Status::Stalled;
        };
        (self.s, self.gap, self.gamma) = (corner, gap, 2.0 / (turn.iteration as f64 + 2.0));
        // A bias has no corner to head for, so its target is that of a plain gradient step.
        for bias in (0..x.len()).filter(|i| self.split.weights.binary_search(i).is_err()) {
            self.s[bias] -= answer.gradient[bias] / (self.gamma * self.split.curvature.largest());
        }
        let way = difference(&self.s, x);
        add_scaled(x, self.gamma, &way);
        Status::Running
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{x'} = {x} + {γ'} · ({s'} − {x})"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("s", "corner furthest downhill", &self.s),
            Term::new("γ", "share of the way, 2 / (t + 2)", &[self.gamma]),
            Term::new("gap", "g · (θ − s), a bound on f − f*", &[self.gap]),
        ]
    }
}
