//! The step sizes that tuning has tried for one racer, and which of them is best.

use super::step_settings::{STEP_SIZES, rounded};
use super::{Clock, Spread, TrialPlan, TrialResult};
use crate::optim::Status;
use serde::Serialize;
use std::collections::BTreeMap;

/// The first grid runs this many half-octaves each way, and each widening adds as many.
const REACH: i32 = 6;
/// A step whose guard score is this many times the best one's is ruled out. On a CRF, the guard is the share
/// of wrong pixels, which can be high even where the Bethe estimate of the loss is low.
const GUARD: f64 = 1.25;
/// A guard score may exceed that by this much, since the best one may be 0.
const GUARD_SLACK: f64 = 1e-3;

/// The result at one step size.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct StepResult {
    /// The step size.
    pub step_size: f64,
    /// The mean time to converge, a failure counting as twice the run. `None` with no goal.
    pub time: Option<f64>,
    /// The median of each score at the end.
    pub scores: Vec<f64>,
    /// The count of runs that failed.
    pub failed: usize,
    /// Whether it may be chosen: no run blew up, and most ended no worse than they began and were not lost.
    pub stable: bool,
}

/// How steps are judged.
pub struct Criteria {
    pub plan: TrialPlan,
    pub clock: Clock,
    pub realizations: usize,
    /// The indices of the primary score and of the guard.
    pub primary: usize,
    pub guard: Option<usize>,
}

/// The trials at each place j, for a step of 2^(j/2). It is empty for a rule with no step to tune.
#[derive(Default)]
pub struct StepGrid(pub BTreeMap<i32, Vec<TrialResult>>);

pub fn step_at(place: i32) -> f64 {
    rounded((f64::from(place) / 2.0).exp2())
}

impl StepGrid {
    pub fn around(step: f64) -> Self {
        let (mut grid, middle) = (Self::default(), (2.0 * step.log2()).round() as i32);
        grid.add(middle - REACH..middle + REACH + 1);
        grid
    }

    /// Adds longer steps if the best is among the longer half, and otherwise shorter ones.
    pub fn widen(&mut self, criteria: &Criteria) {
        let (Some(&first), Some(&last)) = (self.0.keys().next(), self.0.keys().next_back()) else { return };
        let steps = self.results(criteria, criteria.realizations);
        let is_long = criteria.best(&steps).is_some_and(|best| 2 * best >= steps.len());
        self.add(if is_long { last + 1..last + 1 + REACH } else { first - REACH..first });
    }

    /// The results, from the shortest step, at those steps that have had at least `least_runs`.
    pub fn results(&self, criteria: &Criteria, least_runs: usize) -> Vec<StepResult> {
        let tried = self.0.iter().filter(|(_, runs)| runs.len() >= least_runs);
        tried.map(|(&place, runs)| criteria.summarize(step_at(place), runs)).collect()
    }

    fn add(&mut self, places: std::ops::Range<i32>) {
        self.0.extend(
            places.filter(|&place| STEP_SIZES.contains(&step_at(place))).map(|place| (place, Vec::new())),
        );
    }
}

impl Criteria {
    /// The index of the best stable step, if there is one.
    pub fn best(&self, steps: &[StepResult]) -> Option<usize> {
        let stable = || steps.iter().enumerate().filter(|(_, step)| step.stable);
        let guard = |step: &StepResult| self.guard.map_or(0.0, |guard| step.scores[guard]);
        let least_guard = stable().map(|(_, step)| guard(step)).fold(f64::INFINITY, f64::min);
        let rank = |step: &StepResult| {
            let is_ruled_out = guard(step) > GUARD * least_guard + GUARD_SLACK;
            [f64::from(is_ruled_out), step.time.unwrap_or(step.failed as f64), step.scores[self.primary]]
        };
        stable()
            .reduce(|best, next| if rank(next.1) < rank(best.1) { next } else { best })
            .map(|(index, _)| index)
    }

    fn summarize(&self, step_size: f64, runs: &[TrialResult]) -> StepResult {
        let time_of = |run: &TrialResult| {
            run.converged_at.map_or(2 * self.plan.length(), |at| self.clock.time(at)) as f64
        };
        let median = |score: usize| Spread::of(runs.iter().map(|run| run.scores[score])).map(|s| s.median);
        // A run can be on its way to blowing up without having got there, and then it ends above its start.
        let is_sound = |run: &&TrialResult| {
            run.converged_at.is_some()
                || (run.status != Status::Lost && run.scores[self.primary] <= run.curve[0])
        };
        StepResult {
            step_size,
            time: self.plan.goal.and(Spread::of(runs.iter().map(time_of))).map(|spread| spread.mean),
            scores: (0..runs[0].scores.len()).filter_map(median).collect(),
            failed: runs.iter().filter(|run| run.failed(&self.plan)).count(),
            stable: runs.iter().all(|run| run.status != Status::Diverged)
                && 2 * runs.iter().filter(is_sound).count() > runs.len(),
        }
    }
}
