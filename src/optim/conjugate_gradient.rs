//! Nonlinear conjugate gradient (Polak and Ribière 1969), restarted whenever β would be negative.

use super::vector::{difference, dot};
use super::whole_search::{Iteration, SearchMethod};
use super::wolfe::search_line;
use super::{Family, Kind, Needs, Status, Term};

pub const KIND: Kind = Kind {
    key: "conjugateGradient",
    label: "Conjugate gradient",
    help: "Searches along directions that do not undo each other. A quadratic takes one for each parameter.",
    family: Family::Searched,
    needs: Needs::SMOOTH,
    new: |size| {
        ConjugateGradient { direction: vec![0.0; size.dimension], ..ConjugateGradient::default() }.into_rule()
    },
};

#[derive(Clone, Default)]
struct ConjugateGradient {
    /// The gradient before the last step, unless the next direction is to be straight downhill.
    last_gradient: Option<Vec<f64>>,
    /// What the last successful search gained, to first order. The next first trial promises as much.
    last_promise: Option<f64>,
    direction: Vec<f64>,
    beta: f64,
    step: f64,
}

impl SearchMethod for ConjugateGradient {
    fn advance(&mut self, x: &mut [f64], now: Iteration) -> Status {
        let g = &now.here.gradient;
        self.beta =
            self.last_gradient.take().map_or(0.0, |last| dot(g, &difference(g, &last)) / dot(&last, &last));
        let leads_downhill = self.beta * dot(g, &self.direction) < dot(g, g);
        if !(self.beta > 0.0 && leads_downhill) {
            self.beta = 0.0;
        }
        self.direction.iter_mut().zip(g).for_each(|(d, g)| *d = self.beta * *d - g);
        let first = match self.last_promise {
            Some(promise) => promise / -dot(g, &self.direction),
            None => now.step_size / g.iter().map(|g| g.abs()).sum::<f64>(),
        };
        self.step = 0.0;
        if let Some((step, next)) = search_line(now.evaluator, now.here, &self.direction, first) {
            x.copy_from_slice(&next.x);
            self.step = step;
            if !now.stopping.is_negligible(now.here, &next, 0.0) {
                (self.last_promise, self.last_gradient) =
                    (Some(-step * dot(g, &self.direction)), Some(g.clone()));
                return Status::Running;
            }
        }
        // A search that fails is followed by one more, straight downhill and with a fresh first trial.
        match self.last_promise.take() {
            Some(_) => Status::Running,
            None => now.at_rest(),
        }
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{d'} = {β'} · {d} − {g}", "{x'} = {x} + {α'} · {d'}"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("β", "share of the last direction", &[self.beta]),
            Term::new("d", "search direction", &self.direction),
            Term::new("α", "step to the bottom of the line", &[self.step]),
        ]
    }
}
