//! Methods that look for the most probable joint state.

mod local;
mod passing;
mod swap;

use crate::approximate::read_damping;
use crate::exact::{Eliminated, JunctionTree};
use crate::{Field, Generator};
use descent_lab_settings::{Choice, Error, Form, Result};
use dyn_clone::DynClone;
use local::{Annealing, BlockIcm, Greedy, Icm};
use passing::{Dual, MaxProduct};
use rand::SeedableRng;
use std::sync::Arc;
use swap::Swap;

/// A gain of less than this may be an error of rounding, and following it could go round for ever.
const LEAST_GAIN: f64 = 1e-9;

/// A method of decoding, with its state.
pub trait Decoder: DynClone + Send + Sync {
    /// Makes one sweep, and says whether the method has now ended.
    fn sweep(&mut self) -> Result<bool>;

    /// Its present answer.
    fn states(&self) -> &[usize];

    /// A score that no joint state passes, if it has proved one.
    fn bound(&self) -> Option<f64> {
        None
    }
}

dyn_clone::clone_trait_object!(Decoder);

/// A method of decoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "`help` describes each")]
pub enum DecoderKind {
    Exact,
    Icm,
    Greedy,
    Restarts,
    BlockIcm,
    Annealing,
    MaxProduct,
    Swap,
    Relaxation,
}

impl Choice for DecoderKind {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Exact, "exact", "Exact"),
        (Self::Icm, "icm", "ICM"),
        (Self::Greedy, "greedy", "Greedy search"),
        (Self::Restarts, "restarts", "ICM with restarts"),
        (Self::BlockIcm, "blockIcm", "Block ICM"),
        (Self::Annealing, "annealing", "Annealing"),
        (Self::MaxProduct, "maxProduct", "Max-product"),
        (Self::Swap, "swap", "Swap moves"),
        (Self::Relaxation, "lp", "LP relaxation"),
    ];
}

impl DecoderKind {
    /// What it does, in a sentence.
    pub fn help(self) -> &'static str {
        match self {
            Self::Exact => {
                "Eliminates with a maximum in place of each sum, then reads the states off backwards."
            }
            Self::Icm => "Changes one node at a time, while that lowers the energy.",
            Self::Greedy => "Makes only the one change that lowers the energy most.",
            Self::Restarts => "Starts ICM again from random states, and keeps the best that it finds.",
            Self::BlockIcm => "Gives whole trees of nodes their best states at once.",
            Self::Annealing => "Draws each node at random, at a temperature that falls to zero.",
            Self::MaxProduct => "Belief propagation with a maximum in place of each sum.",
            Self::Swap => "Lets the nodes that have one of two states trade them, as a graph cut finds best.",
            Self::Relaxation => {
                "Solves the dual of a linear program, which proves how low the energy can be."
            }
        }
    }

    /// Whether it draws at random.
    pub fn is_random(self) -> bool {
        matches!(self, Self::Restarts | Self::Annealing)
    }

    /// Starts it at a joint state, and reads its own settings from `form`. Fails if it cannot serve the field.
    pub fn start(
        self,
        field: &Arc<Field>,
        states: Vec<usize>,
        form: &mut Form,
        seed: u64,
    ) -> Result<Box<dyn Decoder>> {
        let (field, generator) = (field.clone(), Generator::seed_from_u64(seed));
        Ok(match self {
            Self::Exact => {
                Box::new(Exact { tree: Arc::new(JunctionTree::of(&field)?), field, states, score: None })
            }
            Self::Icm => Box::new(Icm::new(field, states, 0, generator)),
            Self::Greedy => Box::new(Greedy { field, states }),
            Self::Restarts => {
                let restarts = form
                    .field("restarts", "Restarts", "How often it starts again.")
                    .slider(1.0, 100.0)
                    .whole(0..=1_000_000, 20)?;
                Box::new(Icm::new(field, states, restarts, generator))
            }
            Self::BlockIcm => Box::new(BlockIcm::new(field, states)),
            Self::Annealing => {
                let help = "The temperature of the first sweep. At 1 it samples the model itself.";
                let temperature = form
                    .field("temperature", "Temperature", help)
                    .log_slider(0.1, 10.0)
                    .number(1e-3..=1e6, 2.0)?;
                let help = "What the temperature is multiplied by after each sweep.";
                let cooling = form
                    .field("cooling", "Cooling", help)
                    .slider(0.5, 0.999)
                    .number(0.01..=0.999_999, 0.95)?;
                Box::new(Annealing { field, states, temperature, cooling, generator })
            }
            Self::MaxProduct => Box::new(MaxProduct::new(field, states, read_damping(form, 0.0)?)),
            Self::Swap => {
                let refusal = |reason| Error::refused(format!("\"swap\" cannot run here: {reason}"));
                Box::new(Swap::new(field, states).map_err(refusal)?)
            }
            Self::Relaxation => Box::new(Dual::new(field, states)),
        })
    }
}

/// Max-product elimination, in one sweep.
#[derive(Clone)]
struct Exact {
    field: Arc<Field>,
    tree: Arc<JunctionTree>,
    states: Vec<usize>,
    score: Option<f64>,
}

impl Decoder for Exact {
    fn sweep(&mut self) -> Result<bool> {
        self.states = Eliminated::maximized(&self.tree, &self.field).best(&self.tree);
        self.score = Some(self.field.score(&self.states));
        Ok(true)
    }

    fn states(&self) -> &[usize] {
        &self.states
    }

    fn bound(&self) -> Option<f64> {
        self.score
    }
}
