//! Methods that draw joint states at random, and the estimates that counting them gives.

mod chain;
mod counting;
mod forward;

pub use chain::{Chain, Move};
pub use counting::Counting;
pub use forward::{Forward, Weighting};

use crate::Generator;
use crate::exact::{Eliminated, JunctionTree};
use descent_lab_settings::Result;
use dyn_clone::DynClone;
use std::sync::Arc;

/// A source of joint states of a field.
pub trait Sampler: DynClone + Send + Sync {
    /// Draws the next state. It returns the log of that state's weight, whose mean is Z, if it has one.
    /// A weight of 0 rejects the state.
    fn draw(&mut self) -> Result<Option<f64>>;

    /// The latest state.
    fn states(&self) -> &[usize];
}

dyn_clone::clone_trait_object!(Sampler);

/// Independent samples from the model itself.
#[derive(Clone)]
pub struct ExactSampler {
    solved: Arc<(JunctionTree, Eliminated)>,
    states: Vec<usize>,
    generator: Generator,
}

impl ExactSampler {
    pub fn new(tree: JunctionTree, summed: Eliminated, start: Vec<usize>, generator: Generator) -> Self {
        Self { solved: Arc::new((tree, summed)), states: start, generator }
    }
}

impl Sampler for ExactSampler {
    fn draw(&mut self) -> Result<Option<f64>> {
        let (tree, summed) = &*self.solved;
        self.states = summed.draw(tree, &mut self.generator);
        Ok(Some(summed.total))
    }

    fn states(&self) -> &[usize] {
        &self.states
    }
}
