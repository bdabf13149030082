//! Nonlinear conjugate gradient (Polak and Ribière 1969), restarted whenever β would be negative.

use super::stopping::Stopping;
use super::vector::{difference, dot};
use super::wolfe::search_line;
use super::{Answer, Batch, Evaluator, Family, Kind, Needs, Place, Rule, Status, Term, Turn};

pub const KIND: Kind = Kind {
    key: "conjugateGradient",
    label: "Conjugate gradient",
    help: "Searches along directions that do not undo each other. A quadratic takes one for each parameter.",
    family: Family::Searched,
    needs: Needs::SMOOTH,
    new: |size| {
        Box::new(ConjugateGradient { direction: vec![0.0; size.dimension], ..ConjugateGradient::default() })
    },
};

#[derive(Clone, Default)]
struct ConjugateGradient {
    stopping: Stopping,
    /// The gradient before the last step, unless the next direction is to be straight downhill.
    last_gradient: Option<Vec<f64>>,
    /// What the last successful search gained, to first order. The next first trial promises as much.
    last_promise: Option<f64>,
    direction: Vec<f64>,
    beta: f64,
    step: f64,
}

impl Rule for ConjugateGradient {
    fn ask(&self, _point: &mut [f64], _turn: &Turn) -> Batch {
        Batch::All
    }

    fn evaluates(&self) -> bool {
        true
    }

    fn tell_and_evaluate(
        &mut self,
        x: &mut [f64],
        answer: &Answer,
        turn: &Turn,
        evaluator: &mut dyn Evaluator,
    ) -> Status {
        let Some(here) = Place::of(x, answer) else { return Status::Diverged };
        self.stopping.visit(&here);
        let g = &here.gradient;
        self.beta =
            self.last_gradient.take().map_or(0.0, |last| dot(g, &difference(g, &last)) / dot(&last, &last));
        let leads_downhill = self.beta * dot(g, &self.direction) < dot(g, g);
        if !(self.beta > 0.0 && leads_downhill) {
            self.beta = 0.0;
        }
        self.direction.iter_mut().zip(g).for_each(|(d, g)| *d = self.beta * *d - g);
        let first = match self.last_promise {
            Some(promise) => promise / -dot(g, &self.direction),
            None => turn.step_size / g.iter().map(|g| g.abs()).sum::<f64>(),
        };
        self.step = 0.0;
        if let Some((step, next)) = search_line(evaluator, &here, &self.direction, first) {
            x.copy_from_slice(&next.x);
            self.step = step;
            if !self.stopping.is_negligible(&here, &next, 0.0) {
                (self.last_promise, self.last_gradient) =
                    (Some(-step * dot(g, &self.direction)), Some(g.clone()));
                return Status::Running;
            }
        }
        // A search that fails is followed by one more, straight downhill and with a fresh first trial.
        match self.last_promise.take() {
            Some(_) => Status::Running,
            None => self.stopping.at_rest(&here, evaluator),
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
