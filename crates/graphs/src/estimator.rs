//! What a method of inference is.

use descent_lab_settings::Result;
use dyn_clone::DynClone;
use std::any::Any;

/// What a method makes of a field.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// The log of the sum of the products of the factors, over the joint states that agree with the evidence.
    pub log_z: f64,
    /// The probability of each state of each node.
    pub marginals: Vec<Vec<f64>>,
}

/// A method of inference, with its state.
pub trait Estimator: DynClone + Any + Send + Sync {
    /// Makes one sweep, and says whether the method has now converged.
    fn sweep(&mut self) -> Result<bool>;

    /// Its present answer.
    fn estimate(&self) -> Estimate;

    /// How many cells of tables it has worked out, if that is not the same in each sweep.
    fn cells_visited(&self) -> Option<f64> {
        None
    }

    /// The most bytes that it takes, beyond a few copies of the field's tables.
    fn extra_bytes(&self) -> u64 {
        0
    }
}

dyn_clone::clone_trait_object!(Estimator);
