//! Adam (Kingma and Ba 2015).

use super::epsilon::{EPSILON, read_epsilon};
use super::{Answer, Family, Kind, Needs, Rule, Status, Term, Turn};
use crate::Result;
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "adam",
    label: "Adam",
    help: "RMSprop's scaling, applied to a running mean of the gradient.",
    family: Family::Normalized,
    needs: Needs::GRADIENT,
    new: |size| Box::new(Adam::new(size.dimension)),
};

#[derive(Clone)]
pub struct Adam {
    beta1: f64,
    beta2: f64,
    epsilon: f64,
    m: Vec<f64>,
    pub v: Vec<f64>,
    /// β₁ᵗ and β₂ᵗ: the weight that the zero start still has in `m` and in `v`.
    powers: (f64, f64),
}

impl Adam {
    /// What each parameter's step is multiplied by, with these mean squares.
    pub fn scales_by(&self, v: &[f64]) -> Vec<f64> {
        v.iter().map(|v| ((v / (1.0 - self.powers.1)).sqrt() + self.epsilon).recip()).collect()
    }

    pub fn new(dimension: usize) -> Self {
        let zeros = vec![0.0; dimension];
        Self { beta1: 0.0, beta2: 0.0, epsilon: EPSILON, m: zeros.clone(), v: zeros, powers: (1.0, 1.0) }
    }

    /// Adds a gradient to the two running means.
    pub fn average(&mut self, gradient: &[f64]) {
        self.powers = (decay(self.powers.0, self.beta1), decay(self.powers.1, self.beta2));
        for ((m, v), g) in self.m.iter_mut().zip(&mut self.v).zip(gradient) {
            *m = self.beta1 * *m + (1.0 - self.beta1) * g;
            *v = self.beta2 * *v + (1.0 - self.beta2) * g * g;
        }
    }

    /// Moves along the mean gradient, divided by the root of the mean squares `v`.
    pub fn descend(&self, x: &mut [f64], v: &[f64], step_size: f64) {
        for ((x, m), v) in x.iter_mut().zip(&self.m).zip(v) {
            // Voronov and others divide by 1 − β and feed that back, which overflows.
            let m_hat = m / (1.0 - self.powers.0);
            let v_hat = v / (1.0 - self.powers.1);
            *x -= step_size * m_hat / (v_hat.sqrt() + self.epsilon);
        }
    }
}

/// The formulas of the two running means.
pub const MEAN: &str = "{m'} = {β₁} · {m} + (1 − {β₁}) · {g}";
pub const MEAN_SQUARE: &str = "{v'} = {β₂} · {v} + (1 − {β₂}) · {g}²";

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
        self.epsilon = read_epsilon(form, EPSILON)?;
        Ok(())
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        self.average(&answer.gradient);
        self.descend(x, &self.v, turn.step_size);
        Status::Running
    }

    fn scales(&self) -> Option<Vec<f64>> {
        Some(self.scales_by(&self.v))
    }

    fn formula(&self) -> &'static [&'static str] {
        &[MEAN, MEAN_SQUARE, "{x'} = {x} − {λ} · ({m'} / {k₁'}) / (√({v'} / {k₂'}) + {ε})"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("β₁", "gradient memory", &[self.beta1]),
            Term::new("β₂", "size memory", &[self.beta2]),
            Term::new("m", "momentum", &self.m),
            Term::new("v", "mean squared gradient", &self.v),
            Term::new("k₁", "start-up correction 1 − β₁ᵗ", &[1.0 - self.powers.0]),
            Term::new("k₂", "start-up correction 1 − β₂ᵗ", &[1.0 - self.powers.1]),
            Term::new("ε", "guard", &[self.epsilon]),
        ]
    }
}

/// The next power. It ends at 0 once 1 − βᵗ rounds to 1, since subnormal numbers are slow.
fn decay(power: f64, beta: f64) -> f64 {
    if power < 1e-20 { 0.0 } else { power * beta }
}
