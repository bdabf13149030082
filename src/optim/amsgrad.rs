//! AMSGrad (Reddi, Kale and Kumar 2018), with Adam's start-up correction, as PyTorch has it.

use super::adam::{Adam, MEAN, MEAN_SQUARE};
use super::{Answer, Family, Kind, Needs, Rule, Status, Term, Turn};
use crate::Result;
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "amsgrad",
    label: "AMSGrad",
    help: "Adam that divides by the largest gradient size so far, so its steps never grow back.",
    family: Family::Normalized,
    needs: Needs::GRADIENT,
    new: |size| Box::new(Amsgrad { adam: Adam::new(size.dimension), largest: vec![0.0; size.dimension] }),
};

#[derive(Clone)]
struct Amsgrad {
    adam: Adam,
    /// The largest that each mean squared gradient has been.
    largest: Vec<f64>,
}

impl Rule for Amsgrad {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.adam.configure(form)
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        self.adam.average(&answer.gradient);
        self.largest.iter_mut().zip(&self.adam.v).for_each(|(largest, v)| *largest = largest.max(*v));
        self.adam.descend(x, &self.largest, turn.step_size);
        Status::Running
    }

    fn scales(&self) -> Option<Vec<f64>> {
        Some(self.adam.scales_by(&self.largest))
    }

    fn formula(&self) -> &'static [&'static str] {
        &[
            MEAN,
            MEAN_SQUARE,
            "{u'} = max({u}, {v'})",
            "{x'} = {x} − {λ} · ({m'} / {k₁'}) / (√({u'} / {k₂'}) + {ε})",
        ]
    }

    fn terms(&self) -> Vec<Term> {
        let mut terms = self.adam.terms();
        terms.push(Term::new("u", "largest mean squared gradient", &self.largest));
        terms
    }
}
