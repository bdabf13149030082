//! Cyclic coordinate descent, with a nearly exact search along each axis.

use super::stopping::Stopping;
use super::wolfe::search_line;
use super::{Answer, Batch, Evaluator, Family, Kind, Needs, Place, Rule, Status, Term, Turn};

pub const KIND: Kind = Kind {
    key: "coordinate",
    label: "Coordinate descent",
    help: "Takes the parameters in turn, and moves each alone to its best value.",
    family: Family::Searched,
    needs: Needs::SMOOTH,
    new: |size| {
        let zeros = vec![0.0; size.dimension];
        Box::new(Coordinate { direction: zeros.clone(), last_steps: zeros, ..Coordinate::default() })
    },
};

#[derive(Clone, Default)]
struct Coordinate {
    stopping: Stopping,
    /// The parameter whose turn it is.
    next: usize,
    /// How many parameters in a row could not be improved.
    idle: usize,
    /// The step that each parameter took last, or 0. It is the next first trial, since it reflects the curvature.
    last_steps: Vec<f64>,
    direction: Vec<f64>,
    step: f64,
}

impl Rule for Coordinate {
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
        let (axis, slope) = (self.next, here.gradient[self.next]);
        self.next = (axis + 1) % x.len();
        self.direction.fill(0.0);
        self.direction[axis] = -slope;
        let first =
            if self.last_steps[axis] > 0.0 { self.last_steps[axis] } else { turn.step_size / slope.abs() };
        (self.step, self.idle) = (0.0, self.idle + 1);
        if let Some((step, next)) = search_line(evaluator, &here, &self.direction, first) {
            x.copy_from_slice(&next.x);
            self.step = step;
            if !self.stopping.is_negligible(&here, &next, 0.0) {
                (self.last_steps[axis], self.idle) = (step, 0);
            }
        }
        if self.idle >= x.len() { self.stopping.at_rest(&here, evaluator) } else { Status::Running }
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{x'} = {x} + {α'} · {d'}"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("d", "downhill along one axis", &self.direction),
            Term::new("α", "step to the bottom of the line", &[self.step]),
        ]
    }
}
