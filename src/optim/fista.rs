//! FISTA (Beck and Teboulle 2009), with the gradient restart of O'Donoghue and Candès (2015).

use super::vector::{add_scaled, difference, dot};
use super::{Answer, Batch, Family, Kind, Needs, Rule, Split, Status, Term, Turn};
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "fista",
    label: "FISTA",
    help: "Proximal gradient with a momentum that grows, and restarts when it points uphill.",
    family: Family::Plain,
    needs: Needs::SPLIT,
    new: |size| {
        let zeros = vec![0.0; size.dimension];
        Box::new(Fista {
            split: Split::blank(),
            restarts: true,
            tau: 1.0,
            beta: 0.0,
            d: zeros.clone(),
            v: zeros,
        })
    },
};

#[derive(Clone)]
struct Fista {
    split: Split,
    restarts: bool,
    /// The paper's t.
    tau: f64,
    beta: f64,
    d: Vec<f64>,
    v: Vec<f64>,
}

impl Rule for Fista {
    fn accept(&mut self, split: Split) -> Result<(), &'static str> {
        self.split = split;
        self.split.check_smooth()
    }

    fn configure(&mut self, form: &mut Form) -> crate::Result<()> {
        self.restarts =
            form.field("restart", "Restart", "Drops the momentum whenever it points uphill.").flag(true)?;
        Ok(())
    }

    fn usual_step(&self) -> Option<f64> {
        Some(self.split.curvature.largest().recip())
    }

    fn ask(&self, point: &mut [f64], _turn: &Turn) -> Batch {
        add_scaled(point, self.beta, &self.d);
        Batch::All
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        let mut y = x.to_vec();
        self.ask(&mut y, turn);
        self.v.copy_from_slice(&y);
        add_scaled(&mut self.v, -turn.step_size, &answer.gradient);
        let next = self.split.prox(&self.v, turn.step_size);
        self.d = difference(&next, x);
        if self.restarts && dot(&difference(&y, &next), &self.d) > 0.0 {
            self.tau = 1.0;
        }
        let tau = (1.0 + (1.0 + 4.0 * self.tau * self.tau).sqrt()) / 2.0;
        (self.beta, self.tau) = ((self.tau - 1.0) / tau, tau);
        x.copy_from_slice(&next);
        Status::Running
    }

    fn miss(&mut self, _x: &mut [f64], _turn: &Turn) -> Status {
        (self.beta, self.tau) = (0.0, 1.0);
        Status::Running
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{p} = {x} + {β} · {d}", "{v'} = {p} − {λ} · {g}", "{x'} = prox({v'})"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("β", "momentum, which a restart sets to 0", &[self.beta]),
            Term::new("d", "last move", &self.d),
            Term::new("v", "after the gradient step", &self.v),
        ]
    }
}
