//! What the methods share whose every iteration is one whole line search on the full objective.

use super::stopping::Stopping;
use super::{Answer, Batch, EvaluatedPoint, Evaluator, Rule, Status, Term, Turn};
use crate::Result;
use crate::settings::Form;

/// One iteration, as such a method sees it.
pub struct Iteration<'a> {
    /// The parameters, with their value and gradient.
    pub here: &'a EvaluatedPoint,
    pub step_size: f64,
    pub evaluator: &'a mut dyn Evaluator,
    pub stopping: &'a Stopping,
}

impl Iteration<'_> {
    /// The status of a method that can find nothing lower.
    pub fn at_rest(self) -> Status {
        self.stopping.at_rest(self.here, self.evaluator)
    }
}

/// A method of this kind. The other functions are those of a [`Rule`].
pub trait SearchMethod: Clone + Send + Sync + 'static {
    fn configure(&mut self, _form: &mut Form) -> Result<()> {
        Ok(())
    }

    /// Chooses a direction, searches along it, and moves `x`.
    fn advance(&mut self, x: &mut [f64], now: Iteration) -> Status;

    fn formula(&self) -> &'static [&'static str] {
        &["{x'} = {x} + {α'} · {d'}"]
    }

    fn terms(&self) -> Vec<Term>;

    fn into_rule(self) -> Box<dyn Rule> {
        Box::new(WholeSearch { method: self, stopping: Stopping::default() })
    }
}

#[derive(Clone)]
struct WholeSearch<M> {
    method: M,
    stopping: Stopping,
}

impl<M: SearchMethod> Rule for WholeSearch<M> {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.method.configure(form)
    }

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
        let Some(here) = &EvaluatedPoint::of(x, answer) else { return Status::Diverged };
        self.stopping.visit(here);
        self.method
            .advance(x, Iteration { here, step_size: turn.step_size, evaluator, stopping: &self.stopping })
    }

    fn formula(&self) -> &'static [&'static str] {
        self.method.formula()
    }

    fn terms(&self) -> Vec<Term> {
        self.method.terms()
    }
}
