//! Adadelta (Zeiler 2012), with a step size, as PyTorch has it.

use super::epsilon::read_epsilon;
use super::{Answer, Family, Kind, Needs, Rule, Status, Term, Turn};
use crate::Result;
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "adadelta",
    label: "Adadelta",
    help: "RMSprop that multiplies by the size of its own recent moves.",
    family: Family::Normalized,
    needs: Needs::GRADIENT,
    new: |size| {
        let zeros = vec![0.0; size.dimension];
        Box::new(Adadelta { rho: 0.0, epsilon: 0.0, v: zeros.clone(), u: zeros.clone(), delta: zeros })
    },
};

#[derive(Clone)]
struct Adadelta {
    rho: f64,
    epsilon: f64,
    /// The running means of the squared gradients, and of the squared moves.
    v: Vec<f64>,
    u: Vec<f64>,
    /// The last move, before the step size.
    delta: Vec<f64>,
}

impl Rule for Adadelta {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.rho = form
            .field("decay", "Decay ρ", "The share of each running mean that is kept.")
            .slider(0.0, 0.999)
            .number(0.0..=0.999_999, 0.9)?;
        self.epsilon = read_epsilon(form, 1e-6)?;
        Ok(())
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        for (i, g) in answer.gradient.iter().enumerate() {
            self.v[i] = self.rho * self.v[i] + (1.0 - self.rho) * g * g;
            let delta = (self.u[i] + self.epsilon).sqrt() / (self.v[i] + self.epsilon).sqrt() * g;
            self.u[i] = self.rho * self.u[i] + (1.0 - self.rho) * delta * delta;
            self.delta[i] = delta;
            x[i] -= turn.step_size * delta;
        }
        Status::Running
    }

    fn scales(&self) -> Option<Vec<f64>> {
        Some(
            self.u
                .iter()
                .zip(&self.v)
                .map(|(u, v)| ((u + self.epsilon) / (v + self.epsilon)).sqrt())
                .collect(),
        )
    }

    fn formula(&self) -> &'static [&'static str] {
        &[
            "{v'} = {ρ} · {v} + (1 − {ρ}) · {g}²",
            "{Δ'} = √({u} + {ε}) / √({v'} + {ε}) · {g}",
            "{u'} = {ρ} · {u} + (1 − {ρ}) · {Δ'}²",
            "{x'} = {x} − {λ} · {Δ'}",
        ]
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("ρ", "decay", &[self.rho]),
            Term::new("v", "mean squared gradient", &self.v),
            Term::new("u", "mean squared move", &self.u),
            Term::new("Δ", "move", &self.delta),
            Term::new("ε", "guard", &[self.epsilon]),
        ]
    }

    /// Δ starts at a few times √ε and grows slowly, so it is about a hundredth where RMSprop's ratio is 1.
    fn step_factor(&self) -> f64 {
        100.0
    }
}
