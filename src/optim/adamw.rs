//! Adam with decoupled weight decay (Loshchilov and Hutter 2019).

use super::adam::{Adam, MEAN, MEAN_SQUARE};
use super::{Answer, Family, Kind, Needs, Rule, Status, Term, Turn};
use crate::Result;
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "adamw",
    label: "AdamW",
    help: "Adam that also shrinks every parameter a little at each step.",
    family: Family::Normalized,
    needs: Needs::GRADIENT,
    new: |size| {
        Box::new(AdamW { adam: Adam::new(size.dimension), decay: 0.0, usual_decay: size.weight_decay })
    },
};

#[derive(Clone)]
struct AdamW {
    adam: Adam,
    decay: f64,
    usual_decay: f64,
}

impl Rule for AdamW {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.adam.configure(form)?;
        self.decay = form
            .field(
                "weightDecay",
                "Weight decay δ",
                "Each step shrinks every parameter by this share, times the step size.",
            )
            .slider(0.0, 1.0)
            .number(0.0..=1e6, self.usual_decay)?;
        Ok(())
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        // An L2 penalty would pass through the gradient, and be divided by its size. This does not.
        x.iter_mut().for_each(|x| *x *= 1.0 - turn.step_size * self.decay);
        self.adam.tell(x, answer, turn)
    }

    fn scales(&self) -> Option<Vec<f64>> {
        self.adam.scales()
    }

    fn formula(&self) -> &'static [&'static str] {
        &[MEAN, MEAN_SQUARE, "{x'} = (1 − {λ} · {δ}) · {x} − {λ} · ({m'} / {k₁'}) / (√({v'} / {k₂'}) + {ε})"]
    }

    fn terms(&self) -> Vec<Term> {
        let mut terms = self.adam.terms();
        terms.push(Term::new("δ", "weight decay", &[self.decay]));
        terms
    }
}
