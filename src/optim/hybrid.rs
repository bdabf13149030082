//! L-BFGS on a batch that grows until it is the whole data (Friedlander and Schmidt 2012).

use super::lbfgs::{Lbfgs, SEARCHING, search_terms};
use super::vector::{add_scaled, difference, dot};
use super::wolfe::{Probe, SUFFICIENT_DECREASE, cubic_minimum};
use super::{Answer, Batch, EvaluatedPoint, Family, Kind, Needs, ProblemSize, Rule, Status, Term, Turn};
use crate::Result;
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "hybrid",
    label: "Hybrid",
    help: "Starts like SGD on one item, and grows its batch until it is L-BFGS.",
    family: Family::Searched,
    needs: Needs { value: true, items: true, unconstrained: true, ..Needs::GRADIENT },
    new: |size| Box::new(Hybrid { items: size.items, ..Hybrid::default() }),
};

/// A search gives up after this many trials, since the objective may jump.
const MOST_TRIALS: u32 = 6;
/// A failed step is cut to between these shares of itself, since the cubic that guesses the next may be far off.
const SHRINK: [f64; 2] = [0.1, 0.6];

#[derive(Clone, Default)]
struct Hybrid {
    growth: f64,
    /// It keeps the curvature while the batch grows, and takes over once the batch is the whole data.
    lbfgs: Lbfgs,
    items: usize,
    /// The batch is this many items from the front of the shuffle.
    size: usize,
    /// The parameters, with the batch's mean value and gradient there.
    here: EvaluatedPoint,
    /// The trial step while searching; `None` while the batch is about to grow.
    step: Option<f64>,
    direction: Vec<f64>,
    trials: u32,
    kept: bool,
}

impl Hybrid {
    fn next_size(&self, turn: &Turn) -> usize {
        let grown = (self.growth * self.size as f64 + 1.0).ceil() as usize;
        (if self.size == 0 { turn.batch_size } else { grown }).min(self.items)
    }

    /// Adds the mean over the new items to the mean over the old ones.
    fn grow(&mut self, new: EvaluatedPoint, turn: &Turn) -> Status {
        let size = self.next_size(turn);
        let old_share = self.size as f64 / size as f64;
        let old = std::mem::replace(&mut self.here, new);
        self.here.value += old_share * (old.value - self.here.value);
        let change = difference(&old.gradient, &self.here.gradient);
        add_scaled(&mut self.here.gradient, old_share, &change);
        self.size = size;
        self.begin_search(if old_share == 0.0 { 1.0 } else { old_share }, turn)
    }

    fn begin_search(&mut self, step: f64, turn: &Turn) -> Status {
        if self.is_full() {
            return self.lbfgs.begin_search(self.here.clone(), turn);
        }
        self.lbfgs.stopping.visit(&self.here);
        self.direction = self.lbfgs.curvature.direction(&self.here.gradient);
        (self.step, self.trials) = (Some(step * turn.step_size), 0);
        Status::Running
    }

    fn is_full(&self) -> bool {
        self.size == self.items
    }

    /// Backtracks until a trial meets Armijo's condition on the batch.
    fn judge(&mut self, x: &mut [f64], step: f64, trial: Option<EvaluatedPoint>) -> Status {
        let start =
            Probe { step: 0.0, value: self.here.value, slope: dot(&self.here.gradient, &self.direction) };
        self.trials += 1;
        match trial {
            Some(trial) if trial.value < start.value + SUFFICIENT_DECREASE * step * start.slope => {
                // Both gradients are of one batch, or their difference would hold sampling noise.
                self.lbfgs
                    .curvature
                    .remember(difference(&trial.x, x), difference(&trial.gradient, &self.here.gradient));
                x.copy_from_slice(&trial.x);
                (self.here, self.kept) = (trial, true);
            }
            _ if self.trials < MOST_TRIALS => {
                let probe =
                    trial.map(|t| Probe { step, value: t.value, slope: dot(&t.gradient, &self.direction) });
                let guess = probe.and_then(|probe| cubic_minimum(start, probe)).unwrap_or(0.0);
                self.step = Some(guess.max(SHRINK[0] * step).min(SHRINK[1] * step));
                return Status::Running;
            }
            _ => {}
        }
        self.step = None;
        Status::Running
    }
}

impl Rule for Hybrid {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.growth = form
            .field("growth", "Growth", "After each step a batch of b items grows to growth · b + 1.")
            .slider(1.0, 2.0)
            .number(1.0..=10.0, 1.1)?;
        self.lbfgs.configure(form)
    }

    fn ask(&self, point: &mut [f64], turn: &Turn) -> Batch {
        if self.is_full() {
            self.lbfgs.ask(point, turn);
            return Batch::Range { start: 0, end: self.size };
        }
        let Some(step) = self.step else {
            return Batch::Range { start: self.size, end: self.next_size(turn) };
        };
        add_scaled(point, step, &self.direction);
        Batch::Range { start: 0, end: self.size }
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        if self.is_full() {
            return self.lbfgs.tell(x, answer, turn);
        }
        let mut point = x.to_vec();
        self.ask(&mut point, turn);
        self.kept = false;
        match (self.step, EvaluatedPoint::of(&point, answer)) {
            (Some(step), trial) => self.judge(x, step, trial),
            (None, Some(new)) => self.grow(new, turn),
            (None, None) => Status::Diverged,
        }
    }

    fn miss(&mut self, x: &mut [f64], turn: &Turn) -> Status {
        if self.is_full() {
            return self.lbfgs.miss(x, turn);
        }
        self.kept = false;
        self.step.map_or(Status::Running, |step| self.judge(x, step, None))
    }

    fn formula(&self) -> &'static [&'static str] {
        if self.step.is_some() || self.is_full() { SEARCHING } else { &["{x'} = {x}"] }
    }

    fn terms(&self) -> Vec<Term> {
        let mut terms = match self.is_full() {
            true => self.lbfgs.terms(),
            false => search_terms(&self.here.x, self.step.unwrap_or(0.0), &self.direction, self.kept),
        };
        terms.push(Term::new("b", "batch size", &[self.size as f64]));
        terms
    }

    fn own_batch_size(&self) -> Option<usize> {
        Some(self.size)
    }

    fn tolerance(&self) -> f64 {
        self.lbfgs.tolerance()
    }

    fn footprint(&self, size: ProblemSize) -> u64 {
        self.lbfgs.footprint(size)
    }
}
