//! Racers that are methods of inference or decoding. They work sweep by sweep, and have no objective, no gradient and
//! no step size.

use crate::Result;
use crate::graphs::Field;
use crate::race::Score;
use crate::random::Generator;
use crate::settings::Form;
use dyn_clone::DynClone;
use serde::Serialize;
use std::any::Any;
use std::sync::Arc;

/// A method with its state. It is a plain value: rewinding clones it.
pub trait Method: DynClone + Any + Send + Sync {
    /// Makes one sweep, and says whether the method has now converged. It fails only if the user's own code does.
    fn sweep(&mut self) -> Result<bool>;

    /// The problem's scores of its present answer. They stand as the racer's parameters too.
    fn scores(&self) -> Vec<f64>;

    /// The most bytes that it takes. A race limits its snapshots by this.
    fn footprint(&self) -> u64;
}

dyn_clone::clone_trait_object!(Method);

/// A problem on which methods race. Every such type is a [`Problem`](super::Problem).
pub trait MethodProblem: Any + Send + Sync {
    /// What each method's answer is judged by.
    fn scores(&self) -> Vec<Score>;

    /// How many sweeps a typical run makes.
    fn length(&self) -> u64;

    /// The methods that a racer may be.
    fn kinds(&self) -> Vec<RuleInfo>;

    /// Starts the method with one of those keys, and reads its settings from the racer's form.
    fn start_method(
        self: Arc<Self>,
        key: &str,
        racer: &mut Form,
        own_code: Option<ReadOwnCode>,
    ) -> Result<Box<dyn Method>>;

    /// The keys of its settings, or `seed`, that can have no effect on racers with these keys.
    fn unused_settings(&self, _keys: &[&str]) -> Vec<&'static str> {
        Vec::new()
    }
}

/// A sampler or a decoder that the user has written, with the state that it keeps.
pub trait OwnCode: DynClone + Send + Sync {
    /// Makes sweep `t`, from 1. It is given a joint state of the field, and returns the next.
    fn step(&mut self, field: &Arc<Field>, states: &[usize], t: u64, random: Generator) -> Result<Vec<f64>>;
}

dyn_clone::clone_trait_object!(OwnCode);

/// Reads the user's code from a racer's form. The text is the JavaScript that a new racer starts with.
pub type ReadOwnCode = fn(&mut Form, &'static str) -> Result<Box<dyn OwnCode>>;

/// One update rule or method, as a menu lists it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct RuleInfo {
    /// Its `kind` in a config.
    pub key: &'static str,
    /// Its name on the page.
    pub label: &'static str,
    /// What it does, in a sentence.
    pub help: &'static str,
    /// The heading that it stands under.
    pub group: &'static str,
    /// Whether it can run on this problem with its default settings.
    pub available: bool,
}
