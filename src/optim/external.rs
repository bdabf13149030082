//! A rule whose steps are made outside the engine: by a student's JavaScript or Python, or by a recording of that.

use super::vector::difference;
use super::{Answer, Evaluator, Family, Kind, Needs, ProblemSize, Rule, Status, Term, Turn};
use crate::Result;
use crate::settings::Form;

/// What a [`Stepper`] is given for one step.
pub struct StepInputs<'a> {
    /// The parameters.
    pub x: &'a [f64],
    /// The value and the gradient there.
    pub answer: &'a Answer,
    /// The iteration and the step size.
    pub turn: &'a Turn,
    /// The number of this step, from 1. An iteration with no answer is no step.
    pub t: u64,
    /// The race's seed.
    pub seed: u64,
    /// Evaluates further points, at a cost.
    pub evaluator: &'a mut dyn Evaluator,
}

/// Gives the next point of a rule. It starts from its default, and is cloned as the rule is.
pub trait Stepper: Clone + Default + Send + Sync + 'static {
    /// The status of a racer whose step has failed.
    const ON_FAILURE: Status = Status::Diverged;

    /// As [`Rule::configure`].
    fn configure(&mut self, form: &mut Form) -> Result<()>;

    /// The next point, which has as many numbers as the last, or else what went wrong.
    fn step(&mut self, inputs: StepInputs) -> std::result::Result<Vec<f64>, String>;
}

/// The entry in a catalogue of the rule that `S` steps for.
pub const fn kind<S: Stepper>(key: &'static str, help: &'static str) -> Kind {
    Kind { key, label: "My rule", help, family: Family::Normalized, needs: Needs::GRADIENT, new: new::<S> }
}

fn new<S: Stepper>(size: ProblemSize) -> Box<dyn Rule> {
    let change = vec![0.0; size.dimension];
    Box::new(External { stepper: S::default(), t: 0, seed: size.seed, change, error: None })
}

#[derive(Clone)]
struct External<S> {
    stepper: S,
    t: u64,
    seed: u64,
    change: Vec<f64>,
    error: Option<String>,
}

impl<S: Stepper> Rule for External<S> {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.stepper.configure(form)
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
        self.t += 1;
        match self.stepper.step(StepInputs { x, answer, turn, t: self.t, seed: self.seed, evaluator }) {
            Ok(next) => {
                self.change = difference(&next, x);
                x.copy_from_slice(&next);
                Status::Running
            }
            Err(error) => {
                self.error = Some(error);
                S::ON_FAILURE
            }
        }
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{x'} = {x} + {Δ'}"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![Term::new("Δ", "the move that your code made", &self.change)]
    }

    fn error(&self) -> Option<String> {
        self.error.clone()
    }
}
