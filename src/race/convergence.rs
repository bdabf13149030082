//! When a run reached its goal, and when it converged.

use super::Moment;
use super::state::RacerState;
use crate::optim::Status;

/// A run that stays under the goal for this many iterations has converged, even if noise lifts it out later.
pub const HOLD: u64 = 100;

/// Follows the scores of one run. It converged at the first iteration from which its score stays under the
/// goal to the end, or for [`HOLD`] iterations provided that its last [`HOLD`] scores also average under it.
/// A costly score is seen only at the plan's times, and must stay under the goal to the end.
pub struct ConvergenceDetector {
    pub goal: f64,
    pub sparse: bool,
    /// When the score was first under the goal.
    pub reached: Option<Moment>,
    /// When the first stretch of [`HOLD`] iterations under the goal began.
    pub held: Option<Moment>,
    /// When the present stretch under the goal began.
    since: Option<Moment>,
    recent: [f64; HOLD as usize],
    seen: usize,
}

impl ConvergenceDetector {
    pub fn new(goal: f64, sparse: bool) -> Self {
        Self { goal, sparse, reached: None, held: None, since: None, recent: [0.0; HOLD as usize], seen: 0 }
    }

    pub fn see(&mut self, state: &RacerState, score: f64) {
        let (iteration, cost) = (state.iteration, state.cost);
        self.recent[self.seen % HOLD as usize] = score;
        self.seen += 1;
        self.since = (score < self.goal).then(|| self.since.unwrap_or(Moment { iteration, cost }));
        self.reached = self.reached.or(self.since);
        if self.held.is_none() {
            self.held = self.since.filter(|since| iteration + 1 - since.iteration >= HOLD);
        }
    }

    /// When the run that ends in `state` converged, if it did.
    pub fn verdict(&self, state: &RacerState) -> Option<Moment> {
        let recent = &self.recent[..self.seen.min(HOLD as usize)];
        let ends_well = recent.iter().sum::<f64>() < self.goal * recent.len() as f64;
        match state.status {
            Status::Diverged | Status::Lost => None,
            _ if self.sparse => self.since,
            // A racer that has stopped stays where it is for good.
            Status::Converged | Status::Stalled => self.since.and(self.held.or(self.since)),
            Status::Running => self.held.filter(|_| ends_well).or(self.since),
        }
    }
}
