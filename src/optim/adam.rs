//! Adam (Kingma and Ba 2015).

use super::{Answer, EPSILON, Family, Kind, Needs, Rule, Status, Term, Turn};
use crate::Result;
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "adam",
    label: "Adam",
    help: "RMSprop's scaling, applied to a running mean of the gradient.",
    family: Family::Normalized,
    needs: Needs::GRADIENT,
    new: |size| {
        let zeros = vec![0.0; size.dimension];
        Box::new(Adam { beta1: 0.0, beta2: 0.0, m: zeros.clone(), c: zeros, powers: (1.0, 1.0) })
    },
};

#[derive(Clone)]
struct Adam {
    beta1: f64,
    beta2: f64,
    m: Vec<f64>,
    c: Vec<f64>,
    /// β₁ᵗ and β₂ᵗ: the weight that the zero start still has in `m` and in `c`.
    powers: (f64, f64),
}

impl Rule for Adam {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.beta1 = form
            .field("beta1", "Gradient memory β₁", "The share of the mean gradient that is kept.")
            .slider(0.0, 0.99)
            .number(0.0..=0.999_999, 0.9)?;
        self.beta2 = form
            .field("beta2", "Size memory β₂", "The share of the mean squared gradient that is kept.")
            .slider(0.0, 0.999)
            .number(0.0..=0.999_999, 0.999)?;
        Ok(())
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        self.powers = (decay(self.powers.0, self.beta1), decay(self.powers.1, self.beta2));
        for (i, g) in answer.gradient.iter().enumerate() {
            self.m[i] = self.beta1 * self.m[i] + (1.0 - self.beta1) * g;
            self.c[i] = self.beta2 * self.c[i] + (1.0 - self.beta2) * g * g;
            // Voronov and others divide by 1 − β and feed that back, which overflows.
            let m_hat = self.m[i] / (1.0 - self.powers.0);
            let c_hat = self.c[i] / (1.0 - self.powers.1);
            x[i] -= turn.step_size * m_hat / (c_hat.sqrt() + EPSILON);
        }
        Status::Running
    }

    fn formula(&self) -> &'static [&'static str] {
        &[
            "{m'} = {β₁} · {m} + (1 − {β₁}) · {g}",
            "{c'} = {β₂} · {c} + (1 − {β₂}) · {g}²",
            "{x'} = {x} − {λ} · ({m'} / {k₁'}) / (√({c'} / {k₂'}) + {ε})",
        ]
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("β₁", "gradient memory", &[self.beta1]),
            Term::new("β₂", "size memory", &[self.beta2]),
            Term::new("m", "momentum", &self.m),
            Term::new("c", "mean squared gradient", &self.c),
            Term::new("k₁", "start-up correction 1 − β₁ᵗ", &[1.0 - self.powers.0]),
            Term::new("k₂", "start-up correction 1 − β₂ᵗ", &[1.0 - self.powers.1]),
            Term::new("ε", "guard", &[EPSILON]),
        ]
    }
}

/// The next power. It ends at 0 once 1 − βᵗ rounds to 1, since subnormal numbers are slow.
fn decay(power: f64, beta: f64) -> f64 {
    if power < 1e-20 { 0.0 } else { power * beta }
}
