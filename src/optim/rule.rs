//! What an update rule is, and what it exchanges with a problem.

use crate::Result;
use crate::settings::Form;
use dyn_clone::DynClone;
use serde::Serialize;

/// The data that a rule wants a gradient from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Batch {
    /// A random draw. The same number gives the same sample, to every racer.
    Draw {
        /// Which draw.
        number: u64,
        /// How many items or samples it holds.
        size: usize,
    },
    /// A stretch of one fixed shuffle of the items.
    Range {
        /// The first place in the shuffle.
        start: usize,
        /// The place after the last.
        end: usize,
    },
    /// The whole objective.
    All,
}

/// What a problem says of a point and a batch.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// The batch's mean value, if the objective has one.
    pub value: Option<f64>,
    /// The batch's mean gradient.
    pub gradient: Vec<f64>,
    /// The items that the batch held, if the objective is a sum over items.
    pub items: Vec<usize>,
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
    /// Its own stopping rule was met.
    Converged,
    /// Its parameters blew up, or its code failed.
    Diverged,
    /// Many steps in a row found no overlap between the images.
    Lost,
    /// No step helps.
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
pub trait Rule: DynClone {
    /// Reads the rule's own settings. It is called again on a mid-run change, and keeps the state.
    fn configure(&mut self, _form: &mut Form) -> Result<()> {
        Ok(())
    }

    /// Says where, and on which batch, it wants a gradient. `point` comes in as the parameters.
    fn ask(&self, _point: &mut [f64], turn: &Turn) -> Batch {
        Batch::Draw { number: turn.iteration, size: turn.batch_size }
    }

    /// Takes the answer to its question, and moves the parameters `x`.
    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status;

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

    /// The size of its batch, if the rule chooses that itself.
    fn own_batch_size(&self) -> Option<usize> {
        None
    }

    /// The most bytes that its state can take, beyond a few vectors. A race rations its snapshots by this.
    fn footprint(&self, _shape: ProblemSize) -> u64 {
        0
    }

    /// What went wrong, if the rule stopped on an error of its own.
    fn error(&self) -> Option<String> {
        None
    }
}

dyn_clone::clone_trait_object!(Rule);

/// Rules whose good step sizes are alike. A problem gives a default step for each family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Moves by λ times the gradient.
    Plain,
    /// Sums past steps, so it moves about ten times as far.
    Momentum,
    /// Divides by the root of all squared gradients so far.
    Accumulated,
    /// Divides by the recent size of the gradient, so it moves about λ.
    Normalized,
    /// Moves by λ times a mean of stored gradients.
    Averaged,
    /// Starts from λ, and adapts it.
    Adapted,
    /// Searches for its step; λ scales the first trial, and is 1 by default.
    Searched,
    /// Has no step size, batch or schedule, as a sweep of an inference method has none.
    Fixed,
}

impl Family {
    /// Whether the rule's success depends on a step size, which tuning and diagnosis can then mend.
    pub fn has_step(self) -> bool {
        !matches!(self, Self::Searched | Self::Fixed)
    }

    /// The heading under which a menu lists rules of this family.
    pub fn heading(self) -> &'static str {
        match self {
            Self::Plain | Self::Momentum => "Gradient and momentum",
            Self::Accumulated | Self::Normalized | Self::Adapted => "Adaptive steps",
            Self::Averaged => "Variance reduction",
            Self::Searched => "Line search and curvature",
            Self::Fixed => "Methods",
        }
    }
}

/// What a rule needs of an objective, or what an objective offers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// A value that the gradient is the slope of.
    pub value: bool,
    /// A sum over items.
    pub items: bool,
    /// A gradient that changes smoothly with the parameters.
    pub smooth: bool,
    /// Parameters that nothing projects between steps.
    pub unconstrained: bool,
}

impl Needs {
    /// Nothing but a gradient.
    pub const GRADIENT: Self = Self { value: false, items: false, smooth: false, unconstrained: false };
}

/// The size of a problem.
#[derive(Clone, Copy, Debug)]
pub struct ProblemSize {
    /// How many parameters it has.
    pub dimension: usize,
    /// How many items it sums over, or 0.
    pub items: usize,
    /// The race's seed, for a rule that draws numbers of its own.
    pub seed: u64,
}

/// The entry of one rule in the catalogue.
#[derive(Clone, Copy)]
pub struct Kind {
    /// Its `kind` in a config.
    pub key: &'static str,
    /// Its name on the page.
    pub label: &'static str,
    /// What it does, in a sentence.
    pub help: &'static str,
    /// Which default step it takes.
    pub family: Family,
    /// What it cannot work without.
    pub needs: Needs,
    /// Makes one at rest. [`Rule::configure`] is called next.
    pub new: fn(ProblemSize) -> Box<dyn Rule>,
}
