//! Stochastic meta-descent (Schraudolph 1999; Vishwanathan, Schraudolph, Schmidt and Murphy 2006).
//!
//! It takes two iterations for each draw. The first steps. The second asks about the same draw a
//! little way along `v`, which gives the Hessian times `v` as a finite difference.

use super::vector::{add_scaled, difference, largest};
use super::{Answer, Batch, Family, Kind, Needs, Rule, Status, Term, Turn};
use crate::Result;
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "smd",
    label: "Meta-descent",
    help: "Gives each parameter its own step, and learns those steps by gradient descent too.",
    family: Family::Adapted,
    needs: Needs { smooth: true, ..Needs::GRADIENT },
    new: |size| {
        let (gain, v) = (vec![1.0; size.dimension], vec![0.0; size.dimension]);
        Box::new(Smd { meta_step: 0.0, decay: 0.0, gain, v, trust: 1.0, stepped: None })
    },
};

/// How far the second question moves. It must stand well clear of the tolerance of approximate inference.
const REACH: f64 = 1e-3;

#[derive(Clone)]
struct Smd {
    meta_step: f64,
    decay: f64,
    /// Each parameter's step, as a multiple of λ.
    gain: Vec<f64>,
    /// How the parameters have responded to the logarithms of the gains.
    v: Vec<f64>,
    /// The share of the last finite difference that was believed.
    trust: f64,
    stepped: Option<Stepped>,
}

/// The step whose curvature is asked about next.
#[derive(Clone)]
struct Stepped {
    from: Vec<f64>,
    gradient: Vec<f64>,
    batch: Batch,
}

impl Smd {
    fn epsilon(&self) -> f64 {
        REACH / largest(&self.v).max(1e-100)
    }
}

impl Rule for Smd {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.meta_step = form
            .field("metaStep", "Meta-step γ", "How fast the gains adapt.")
            .log_slider(1e-4, 1.0)
            .number(0.0..=1e6, 0.002)?;
        self.decay = form
            .field("decay", "Decay ρ", "How long the effect of a gain is remembered.")
            .slider(0.0, 1.0)
            .number(0.0..=1.0, 0.99)?;
        Ok(())
    }

    fn ask(&self, point: &mut [f64], turn: &Turn) -> Batch {
        let Some(stepped) = &self.stepped else {
            return Batch::Draw { number: turn.iteration, size: turn.batch_size };
        };
        point.copy_from_slice(&stepped.from);
        add_scaled(point, self.epsilon(), &self.v);
        stepped.batch
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        if let Some(Stepped { gradient, .. }) = self.stepped.take() {
            let epsilon = self.epsilon();
            // Not in the papers: an approximate gradient can jump, which looks like a huge curvature.
            // No curvature is believed past that at which one step would reach the bottom.
            let change = difference(&answer.gradient, &gradient);
            let pull: Vec<f64> = change.iter().zip(&self.gain).map(|(change, gain)| change * gain).collect();
            self.trust = (REACH / (turn.step_size * largest(&pull))).min(1.0);
            for (i, g) in gradient.iter().enumerate() {
                let hv = self.trust * change[i] / epsilon;
                self.v[i] = self.decay * self.v[i] - turn.step_size * self.gain[i] * (g + self.decay * hv);
            }
        } else {
            let batch = self.ask(x, turn);
            self.stepped = Some(Stepped { from: x.to_vec(), gradient: answer.gradient.clone(), batch });
            for (i, g) in answer.gradient.iter().enumerate() {
                // The papers bound the factor only below. One jump of an approximate gradient would
                // then multiply a gain without limit.
                self.gain[i] *= (1.0 - self.meta_step * g * self.v[i]).clamp(0.5, 2.0);
                x[i] -= turn.step_size * self.gain[i] * g;
            }
        }
        Status::Running
    }

    fn miss(&mut self, _x: &mut [f64], _turn: &Turn) -> Status {
        self.stepped = None;
        Status::Running
    }

    fn scales(&self) -> Option<Vec<f64>> {
        Some(self.gain.clone())
    }

    fn formula(&self) -> &'static [&'static str] {
        match self.stepped {
            Some(_) => {
                &["{u'} = {ρ} · {u} − {λ} · {a} · ({g₀} + {ρ} · {τ'} · ({g} − {g₀}) / {δ})", "{x'} = {x}"]
            }
            None => &["{a'} = {a} · min(2, max(0.5, 1 − {γ} · {g} · {u}))", "{x'} = {x} − {λ} · {a'} · {g}"],
        }
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("γ", "meta-step", &[self.meta_step]),
            Term::new("ρ", "decay", &[self.decay]),
            Term::new("a", "gain", &self.gain),
            Term::new("u", "response to the gain", &self.v),
            Term::new("g₀", "gradient of the last step", self.stepped.as_ref().map_or(&[], |s| &s.gradient)),
            Term::new("τ", "share of the curvature that is believed", &[self.trust]),
            Term::new("δ", "distance along u", &[self.epsilon()]),
        ]
    }
}
