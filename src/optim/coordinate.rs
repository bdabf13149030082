//! Cyclic coordinate descent, with a nearly exact search along each axis.

use super::whole_search::{Iteration, SearchMethod};
use super::wolfe::search_line;
use super::{Family, Kind, Needs, Status, Term};

pub const KIND: Kind = Kind {
    key: "coordinate",
    label: "Coordinate descent",
    help: "Takes the parameters in turn, and moves each alone to its best value.",
    family: Family::Searched,
    needs: Needs::SMOOTH,
    new: |size| {
        let zeros = vec![0.0; size.dimension];
        Coordinate { direction: zeros.clone(), last_steps: zeros, ..Coordinate::default() }.into_rule()
    },
};

#[derive(Clone, Default)]
struct Coordinate {
    /// The parameter whose turn it is.
    next: usize,
    /// How many parameters in a row could not be improved.
    idle: usize,
    /// The step that each parameter took last, or 0. It is the next first trial, since it reflects the curvature.
    last_steps: Vec<f64>,
    direction: Vec<f64>,
    step: f64,
}

impl SearchMethod for Coordinate {
    fn advance(&mut self, x: &mut [f64], now: Iteration) -> Status {
        let (axis, slope) = (self.next, now.here.gradient[self.next]);
        self.next = (axis + 1) % x.len();
        self.direction.fill(0.0);
        self.direction[axis] = -slope;
        let first =
            if self.last_steps[axis] > 0.0 { self.last_steps[axis] } else { now.step_size / slope.abs() };
        (self.step, self.idle) = (0.0, self.idle + 1);
        if let Some((step, next)) = search_line(now.evaluator, now.here, &self.direction, first) {
            x.copy_from_slice(&next.x);
            self.step = step;
            if !now.stopping.is_negligible(now.here, &next, 0.0) {
                (self.last_steps[axis], self.idle) = (step, 0);
            }
        }
        if self.idle >= x.len() { now.at_rest() } else { Status::Running }
    }

    fn terms(&self) -> Vec<Term> {
        vec![
            Term::new("d", "downhill along one axis", &self.direction),
            Term::new("α", "step to the bottom of the line", &[self.step]),
        ]
    }
}
