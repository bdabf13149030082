//! Mirror descent with the entropy, or exponentiated gradient (Nemirovski and Yudin 1983; Beck and Teboulle 2003).

use super::vector::add_scaled;
use super::{Answer, Batch, Family, Kind, Needs, Rule, Split, Status, Term, Turn};

pub const KIND: Kind = Kind {
    key: "mirror",
    label: "Mirror descent",
    help: "Multiplies each weight by an exponential of its slope, and so stays in the simplex.",
    family: Family::Plain,
    needs: Needs::SPLIT,
    new: |size| Box::new(Mirror { split: Split::blank(), v: vec![0.0; size.dimension], total: 1.0 }),
};

/// A weight of 0 would stay 0, so a start on the edge moves this share of the way to the centre.
const INWARD: f64 = 0.1;
/// A weight never falls below this, from which it can still grow back.
const LEAST_WEIGHT: f64 = 1e-300;

#[derive(Clone)]
struct Mirror {
    split: Split,
    v: Vec<f64>,
    total: f64,
}

impl Rule for Mirror {
    fn accept(&mut self, split: Split) -> Result<(), &'static str> {
        self.split = split;
        self.split
            .set
            .as_ref()
            .filter(|set| set.is_simplex())
            .map(|_| ())
            .ok_or("needs the simplex as its feasible set")
    }

    /// The smoothness constant in the L1 norm is the largest entry of the Hessian. Biases need the usual one.
    fn usual_step(&self) -> Option<f64> {
        let Split { weights, curvature, .. } = &self.split;
        let entry = weights.iter().map(|&i| curvature.bound(&[i])[0]).fold(0.0, f64::max);
        Some(if weights.len() == self.v.len() && entry > 0.0 { entry } else { curvature.largest() }.recip())
    }

    fn begin(&mut self, x: &mut [f64]) {
        let weights = &self.split.weights;
        if weights.iter().any(|&i| x[i] <= f64::EPSILON) {
            weights.iter().for_each(|&i| x[i] += INWARD * ((weights.len() as f64).recip() - x[i]));
        }
    }

    fn ask(&self, _point: &mut [f64], _turn: &Turn) -> Batch {
        Batch::All
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        let (g, weights) = (&answer.gradient, &self.split.weights);
        self.v.copy_from_slice(x);
        add_scaled(&mut self.v, -turn.step_size, g);
        // Taking off the least slope changes no ratio, and keeps every exponential from overflowing.
        let least = weights.iter().map(|&i| g[i]).fold(f64::INFINITY, f64::min);
        weights.iter().for_each(|&i| self.v[i] = x[i] * (-turn.step_size * (g[i] - least)).exp());
        self.total = weights.iter().map(|&i| self.v[i]).sum();
        x.copy_from_slice(&self.v);
        weights.iter().for_each(|&i| x[i] = (x[i] / self.total).max(LEAST_WEIGHT));
        Status::Running
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{v'} = {x} · exp(−{λ} · ({g} − min({g})))", "{x'} = {v'} / {Z'}"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("v", "after the multiplication", &self.v),
            Term::new("Z", "sum of the weights", &[self.total]),
        ]
    }
}
