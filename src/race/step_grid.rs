//! The step sizes that tuning has tried for one racer, and which of them is best.

use super::step_settings::{STEP_SIZES, rounded};
use super::{Clock, Curve, Spread, TrialPlan, TrialResult};
use crate::optim::Status;
use crate::settings::Choice;
use serde::Serialize;
use std::ops::Range;

/// The first grid runs this many half-octaves each way, and each widening adds as many.
const REACH: i32 = 6;
/// A step whose guard score is this many times the best one's is ruled out. On a CRF, the guard is the share
/// of wrong pixels, which can be high even where the Bethe estimate of the loss is low.
const GUARD: f64 = 1.25;
/// A guard score may exceed that by this much, since the best one may be 0.
const GUARD_SLACK: f64 = 1e-3;

/// A long step may touch the goal early, and never stay there. So a step is ruled out if its runs take this many times
/// as long to converge as the quickest step's. Neighbouring steps differ by √2, so both of the best one's are kept.
const SLOWEST: f64 = 1.5;

/// The result at one step size.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct StepResult {
    /// The step size.
    pub step_size: f64,
    /// The time that steps are ranked by. By default it is a study's `median_reached`, and so `None` if the
    /// median curve never gets under the goal, or there is no goal.
    pub time: Option<f64>,
    /// The mean time to converge, a failure counting as twice the run, if there is a goal.
    pub time_to_converge: Option<f64>,
    /// The median of each score at the end.
    pub scores: Vec<f64>,
    /// The count of runs that failed.
    pub failed: usize,
    /// Whether it may be chosen: no run blew up, and most ended no worse than they began and were not lost.
    pub stable: bool,
}

/// Which time ranks the steps, where there is a goal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ranking {
    /// When the median curve is first under the goal, which is a study's headline.
    Reached,
    /// The mean time to converge, a failure counting as twice the run. It favours steps that never fail.
    Converged,
}

impl Choice for Ranking {
    const ALL: &[(Self, &str, &str)] =
        &[(Self::Reached, "reached", "Time to the goal"), (Self::Converged, "converged", "Time to converge")];
}

/// How steps are judged.
pub struct Criteria {
    pub plan: TrialPlan,
    pub clock: Clock,
    pub ranking: Ranking,
    pub realizations: usize,
    /// The indices of the primary score and of the guard.
    pub primary: usize,
    pub guard: Option<usize>,
}

struct Candidate {
    step: f64,
    /// Its runs so far. Their curves are large, so they are dropped once `result` sums them up.
    runs: Vec<TrialResult>,
    result: Option<StepResult>,
}

/// A step of 2^(j/2) for each place j of a range, and the racer's present step, from the shortest.
/// It is empty for a rule with no step to tune.
#[derive(Default)]
pub struct StepGrid {
    places: Range<i32>,
    candidates: Vec<Candidate>,
}

fn step_at(place: i32) -> f64 {
    rounded((f64::from(place) / 2.0).exp2())
}

impl StepGrid {
    pub fn new(usual_step: f64, present_step: f64) -> Self {
        let middle = (2.0 * usual_step.log2()).round() as i32;
        let mut grid = Self { places: middle - REACH..middle + REACH + 1, candidates: Vec::new() };
        grid.add(grid.places.clone().map(step_at).chain([present_step]));
        grid
    }

    pub fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    /// Whether a better step than this one could lie outside the grid.
    pub fn is_at_edge(&self, step: f64) -> bool {
        step <= step_at(self.places.start) || step >= step_at(self.places.end - 1)
    }

    /// Adds longer steps if the best is among the longer half, and otherwise shorter ones.
    pub fn widen(&mut self, criteria: &Criteria) {
        if self.is_empty() {
            return;
        }
        let Range { start, end } = self.places;
        let middle = step_at(start.midpoint(end));
        if self.best(criteria).is_some_and(|best| best >= middle) {
            self.places.end += REACH;
        } else {
            self.places.start -= REACH;
        }
        self.add(self.places.clone().map(step_at));
    }

    /// The steps that have had no run.
    pub fn untried(&self) -> Vec<f64> {
        let is_untried = |candidate: &&Candidate| candidate.result.is_none() && candidate.runs.is_empty();
        self.candidates.iter().filter(is_untried).map(|candidate| candidate.step).collect()
    }

    pub fn record(&mut self, step: f64, run: TrialResult, criteria: &Criteria) {
        let Some(candidate) = self.candidates.iter_mut().find(|candidate| candidate.step == step) else {
            return;
        };
        candidate.runs.push(run);
        if candidate.runs.len() == criteria.realizations {
            candidate.result = Some(criteria.summarize(step, &std::mem::take(&mut candidate.runs)));
        }
    }

    /// The results so far at each step that has had a run.
    pub fn results(&self, criteria: &Criteria) -> Vec<StepResult> {
        let so_far = |Candidate { step, runs, result }: &Candidate| {
            result.clone().or_else(|| (!runs.is_empty()).then(|| criteria.summarize(*step, runs)))
        };
        self.candidates.iter().filter_map(so_far).collect()
    }

    /// The best stable step of those that have had all their runs, if there is one.
    pub fn best(&self, criteria: &Criteria) -> Option<f64> {
        let stable =
            || self.candidates.iter().filter_map(|one| one.result.as_ref()).filter(|step| step.stable);
        let guard = |step: &StepResult| criteria.guard.map_or(0.0, |guard| step.scores[guard]);
        let least_guard = stable().map(guard).fold(f64::INFINITY, f64::min);
        let is_guarded = |step: &&StepResult| guard(step) <= GUARD * least_guard + GUARD_SLACK;
        let quickest = stable()
            .filter(is_guarded)
            .filter_map(|step| step.time_to_converge)
            .fold(f64::INFINITY, f64::min);
        let rank = |step: &StepResult| {
            let is_ruled_out =
                !is_guarded(&step) || step.time_to_converge.is_some_and(|time| time > SLOWEST * quickest);
            let (time, end) = (step.time.unwrap_or(f64::INFINITY), step.scores[criteria.primary]);
            [f64::from(is_ruled_out), time, end, step.failed as f64]
        };
        stable()
            .reduce(|best, next| if rank(next) < rank(best) { next } else { best })
            .map(|best| best.step_size)
    }

    fn add(&mut self, steps: impl Iterator<Item = f64>) {
        for step in steps.filter(|step| STEP_SIZES.contains(step)) {
            if let Err(place) = self.candidates.binary_search_by(|other| other.step.total_cmp(&step)) {
                self.candidates.insert(place, Candidate { step, runs: Vec::new(), result: None });
            }
        }
    }
}

impl Criteria {
    fn summarize(&self, step_size: f64, runs: &[TrialResult]) -> StepResult {
        let median = |score: usize| Spread::of(runs.iter().map(|run| run.scores[score])).map(|s| s.median);
        // A run can be on its way to blowing up without having got there, and then it ends above its start.
        let is_sound = |run: &&TrialResult| {
            run.converged_at.is_some()
                || (run.status != Status::Lost && run.scores[self.primary] <= run.curve[0])
        };
        StepResult {
            step_size,
            time: self.time(runs),
            time_to_converge: self.mean_time_to_converge(runs),
            scores: (0..runs[0].scores.len()).filter_map(median).collect(),
            failed: runs.iter().filter(|run| run.failed(&self.plan)).count(),
            stable: runs.iter().all(|run| run.status != Status::Diverged)
                && 2 * runs.iter().filter(is_sound).count() > runs.len(),
        }
    }

    fn mean_time_to_converge(&self, runs: &[TrialResult]) -> Option<f64> {
        self.plan.goal?;
        let to_converge = |run: &TrialResult| {
            run.converged_at.map_or(2 * self.plan.length(), |at| self.clock.time(at)) as f64
        };
        Spread::of(runs.iter().map(to_converge)).map(|spread| spread.mean)
    }

    fn time(&self, runs: &[TrialResult]) -> Option<f64> {
        self.plan.goal?;
        match self.ranking {
            Ranking::Reached => Curve::across(runs.iter(), &self.plan).crossings(&self.plan).median.reached,
            Ranking::Converged => self.mean_time_to_converge(runs),
        }
    }
}
