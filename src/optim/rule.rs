//! What an update rule is.

use super::{Answer, Batch, Evaluator, Split};
use crate::Result;
use crate::settings::Form;
use dyn_clone::DynClone;
use serde::Serialize;

/// What a new rule is told of its problem.
#[derive(Clone, Copy, Debug)]
pub struct ProblemSize {
    /// How many parameters it has.
    pub dimension: usize,
    /// How many items it sums over, or 0.
    pub items: usize,
    /// The race's seed, for a rule that draws numbers of its own.
    pub seed: u64,
    /// The default for a rule that pulls the parameters towards zero.
    pub weight_decay: f64,
}

/// What a rule is given for one iteration, besides the answer.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    /// How many iterations came before this one.
    pub iteration: u64,
    /// The step size λ, with the schedule applied.
    pub step_size: f64,
    /// The racer's batch size.
    pub batch_size: usize,
}

/// Whether a racer is running, or why it stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Status {
    /// It has not stopped.
    Running,
    /// It stopped itself, since it is at a minimum.
    Converged,
    /// Its parameters blew up, or its code failed.
    Diverged,
    /// It left the region where the objective is defined, as when two images no longer overlap.
    Lost,
    /// No step helps, though it is not at a minimum.
    Stalled,
}

/// A named part of a rule's settings or state, for the step view.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Term {
    /// Its symbol in the formula.
    pub symbol: &'static str,
    /// Its name in words.
    pub name: &'static str,
    /// One number, or one for each parameter.
    pub values: Vec<f64>,
}

impl Term {
    /// A term with these values.
    pub fn new(symbol: &'static str, name: &'static str, values: &[f64]) -> Self {
        Self { symbol, name, values: values.to_vec() }
    }
}

/// An update rule with its settings and state. It is a plain value: rewinding clones it.
pub trait Rule: DynClone + Send + Sync {
    /// Reads the rule's own settings. It is called again on a mid-run change, and keeps the state.
    fn configure(&mut self, _form: &mut Form) -> Result<()> {
        Ok(())
    }

    /// Takes the two parts of the objective, if it needs them, or says why it cannot run, as the end of a sentence that
    /// begins with "it". It is called before [`Rule::configure`].
    fn accept(&mut self, _split: Split) -> std::result::Result<(), &'static str> {
        Ok(())
    }

    /// Is shown the start, which it may move to where it can work.
    fn begin(&mut self, _x: &mut [f64]) {}

    /// Its default step, if it knows that from the [`Split`] and takes none from its family.
    fn usual_step(&self) -> Option<f64> {
        None
    }

    /// What it last multiplied each parameter's step by, if that differs between them. It is projected in that metric.
    fn scales(&self) -> Option<Vec<f64>> {
        None
    }

    /// Says where, and on which batch, it wants a gradient. `point` comes in as the parameters.
    fn ask(&self, _point: &mut [f64], turn: &Turn) -> Batch {
        Batch::Draw { number: turn.iteration, size: turn.batch_size }
    }

    /// Takes the answer to its question, and moves the parameters `x`.
    ///
    /// # Panics
    /// If it is not implemented. Only a rule that [evaluates](Rule::evaluates) may leave it out, since that is never told so.
    fn tell(&mut self, _x: &mut [f64], _answer: &Answer, _turn: &Turn) -> Status {
        unimplemented!("a rule needs `tell`, or else `evaluates` and `tell_and_evaluate`")
    }

    /// Whether it takes its answers by [`Rule::tell_and_evaluate`], so that its cost is known only afterwards.
    fn evaluates(&self) -> bool {
        false
    }

    /// As [`Rule::tell`], for a rule that evaluates the objective at further points within one iteration.
    fn tell_and_evaluate(
        &mut self,
        x: &mut [f64],
        answer: &Answer,
        turn: &Turn,
        _: &mut dyn Evaluator,
    ) -> Status {
        self.tell(x, answer, turn)
    }

    /// Hears that its question has no answer, as when two images do not overlap.
    fn miss(&mut self, _x: &mut [f64], _turn: &Turn) -> Status {
        Status::Running
    }

    /// The next update, a line for each assignment. `{m}` is a term before the step and `{m'}` after it.
    /// The race adds the terms `x`, `p` (the point asked about), `g` and `λ`.
    fn formula(&self) -> &'static [&'static str];

    /// The terms that the formula names.
    fn terms(&self) -> Vec<Term> {
        Vec::new()
    }

    /// What the default step of its family is multiplied by to suit this rule.
    fn step_factor(&self) -> f64 {
        1.0
    }

    /// The share of their size to within which the user has asked for the parameters, if the rule has such a setting.
    fn tolerance(&self) -> f64 {
        0.0
    }

    /// The size of its batch, if the rule chooses that itself.
    fn own_batch_size(&self) -> Option<usize> {
        None
    }

    /// The most bytes that its state can take, beyond a few vectors. A race limits its snapshots by this.
    fn footprint(&self, _size: ProblemSize) -> u64 {
        0
    }

    /// What went wrong, if the rule stopped on an error of its own.
    fn error(&self) -> Option<String> {
        None
    }
}

dyn_clone::clone_trait_object!(Rule);
