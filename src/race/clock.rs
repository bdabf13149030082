//! The two ways to count time in a race.

use crate::settings::Choice;
use serde::{Deserialize, Serialize};

/// One time in a run, on both clocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Moment {
    /// The iterations made.
    pub iteration: u64,
    /// The work done.
    pub cost: u64,
}

/// What is kept equal between racers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Clock {
    /// The count of iterations.
    Iteration,
    /// The work done.
    Cost,
}

impl Clock {
    /// What this clock shows at a moment.
    pub fn time(self, moment: Moment) -> u64 {
        match self {
            Self::Iteration => moment.iteration,
            Self::Cost => moment.cost,
        }
    }
}

impl Choice for Clock {
    const ALL: &[(Self, &str, &str)] =
        &[(Self::Iteration, "iteration", "Iterations"), (Self::Cost, "cost", "Cost")];
}
