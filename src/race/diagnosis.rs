//! What is going wrong with a racer, judged from its own run, and the likely remedy.

use super::step_settings::{STEP_SIZES, rounded};
use super::{Race, Trace};
use crate::optim::{Status, StopReason};
use crate::settings::Value;
use serde::Serialize;

/// A path is judged in about this many legs, so that a slow drift shows through the noise of single steps.
const LEGS: usize = 8;
/// A remedy changes the step by at least this factor, since tuning cannot tell steps half as far apart.
const STEP_CHANGE: f64 = 4.0;
/// A racer has made progress once it has gained this share of its first score.
const PROGRESS: f64 = 0.25;
/// One that gained this share of its score in the last quarter of its run is doing well.
const QUICK_GAIN: f64 = 0.2;
/// One that gained less than this share of its whole gain has arrived, unless it is short of a goal.
const DWINDLED_GAIN: f64 = 0.03;
/// Short of a goal, it is at rest once it gains less than this share of its score.
const LEAST_GAIN: f64 = 1e-3;
/// A change of this share of a score shows clearly on a curve.
const VISIBLE: f64 = 0.1;
/// A path doubles back if its ends are closer than this share of its length.
const STRAIGHT: f64 = 0.5;
/// A racer that is still gaining needs no advice within this many times the goal.
const NEAR_GOAL: f64 = 3.0;

/// A way to fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Trouble {
    /// Its parameters blew up.
    Diverged,
    /// Its own code threw, or returned something that is not a point. The run's `error` says what.
    CodeFailed,
    /// It went where the objective is not defined. The run's `error` says where.
    Undefined,
    /// It stopped at something other than a minimum, such as a saddle. The run's `reason` and `error` say what.
    NotAMinimum,
    /// It left the image.
    Lost,
    /// No step helps.
    Stalled,
    /// It moves a lot, goes nowhere, and is no better than at the start.
    Wandering,
    /// It moves calmly, and is worse off than at the start.
    Astray,
    /// It made progress, and now moves a lot and goes nowhere.
    Bouncing,
    /// It has converged or come to rest short of the goal: in a false minimum, on a saddle or a plateau,
    /// or because its schedule has ended.
    Settled,
    /// It heads one way, too slowly to arrive.
    Crawling,
}

/// A racer's trouble, with the figures that show it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    /// What is wrong.
    pub trouble: Trouble,
    /// The primary score at the start.
    pub first: f64,
    /// The mean of that score over the last quarter of the run.
    pub level: f64,
    /// The settings that are likely to help, if any are.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Record<string, Value> | null"))]
    pub remedy: Option<Value>,
}

/// The second half of a run, in figures.
struct SecondHalf {
    /// The mean score over the third quarter, and over the fourth.
    levels: [f64; 2],
    /// The distance between the ends of the path, as a share of its length.
    straightness: f64,
    /// The lowest score in the last quarter, and how far the score swings there.
    lowest: f64,
    swing: f64,
}

impl Race {
    /// Each racer's trouble, if it has any. It goes by the points that are scored so far.
    pub fn diagnose(&self) -> Vec<Option<Diagnosis>> {
        (0..self.racers.len()).map(|racer| self.diagnose_one(racer)).collect()
    }

    fn diagnose_one(&self, racer: usize) -> Option<Diagnosis> {
        let (state, about, trace) = (
            &self.racers[racer].state,
            &self.config.about,
            self.scored_trace(racer, &Vec::from_iter(0..self.units.len())),
        );
        let scores = &trace.scores[about.primary()];
        let (first, last) = (*scores.first()?, *scores.last()?);
        let racer_config = &self.config.racers[racer];
        let setup = racer_config.setup_after(racer_config.changes_made_by(state.iteration));
        let (stepping, searched) = (setup.stepping(), setup.stepping().is_none());
        // A step that is far from the usual one goes straight to it.
        let (step, usual) = stepping.map_or((1.0, 1.0), |steps| (steps.step_size, steps.usual_step));
        let with_step = |step: f64| {
            Value::object([("stepSize", rounded(step).clamp(*STEP_SIZES.start(), *STEP_SIZES.end()).into())])
        };
        let (shorter, longer) =
            (with_step((step / STEP_CHANGE).min(usual)), with_step((step * STEP_CHANGE).max(usual)));
        // No step helps a racer that searches for its own, or that never had a gradient.
        let has_remedy = !searched && state.descent().is_ok_and(|descent| descent.has_had_answer);
        let found = |trouble, level, remedy: Value| {
            Some(Diagnosis { trouble, first, level, remedy: has_remedy.then_some(remedy) })
        };
        let without_remedy = |trouble, level| Some(Diagnosis { trouble, first, level, remedy: None });
        let is_short = |score: f64| about.goal.is_some_and(|goal| score >= goal);
        // The curve may not have been scored as far as the point at which the racer stopped.
        let is_scored = trace.iteration.last() == Some(&(state.iteration as f64));
        match state.stop.as_ref().map(|stop| stop.reason) {
            Some(StopReason::CodeFailed) => return without_remedy(Trouble::CodeFailed, last),
            Some(StopReason::Undefined) => return found(Trouble::Undefined, last, shorter),
            Some(StopReason::Stuck) if about.goal.is_some_and(|goal| last < goal) => return None,
            Some(_) => return without_remedy(Trouble::NotAMinimum, last),
            None => {}
        }
        match state.status {
            Status::Converged if is_scored && is_short(last) => {
                return without_remedy(Trouble::Settled, last);
            }
            Status::Stalled if about.goal.is_some_and(|goal| last < goal) => return None,
            Status::Diverged => return found(Trouble::Diverged, last, shorter),
            Status::Lost => return found(Trouble::Lost, last, shorter),
            Status::Stalled => return found(Trouble::Stalled, last, shorter),
            Status::Running if !searched && state.iteration >= about.length / 2 => {}
            Status::Running | Status::Converged => return None,
        }

        let SecondHalf { levels: [earlier, level], straightness, lowest, swing } =
            SecondHalf::of(&trace, scores, &self.units)?;
        let (gain, whole_gain) = (earlier - level, first - level);
        let has_progressed = whole_gain > PROGRESS * first.abs();
        // With no goal to say how far there is to go, a racer whose gains have dwindled has arrived.
        let is_gaining = gain
            > (DWINDLED_GAIN * whole_gain)
                .min(about.goal.map_or(f64::MAX, |_| LEAST_GAIN * level.abs()))
                .max(0.0);
        let is_jittery = straightness < STRAIGHT && swing > VISIBLE * level.abs();
        if gain > QUICK_GAIN * earlier.abs() || about.goal.is_some_and(|goal| level < goal) {
            None
        } else if is_jittery && !has_progressed {
            found(Trouble::Wandering, level, shorter)
        } else if whole_gain < -VISIBLE * first.abs() && step <= STEP_CHANGE * usual {
            // The objective itself leads away from the truth, so no step helps.
            without_remedy(Trouble::Astray, level)
        } else if is_jittery && stepping.is_some_and(|steps| steps.schedule.at(state.iteration) >= 1.0) {
            let after = (about.length / 20).max(1) as f64;
            let schedule = Value::object([("kind", "inverse".into()), ("after", after.into())]);
            found(Trouble::Bouncing, level, Value::object([("schedule", schedule)]))
        } else if straightness >= STRAIGHT
            && is_gaining
            && level > about.goal.map_or(PROGRESS * first, |goal| goal + (NEAR_GOAL - 1.0) * goal.abs())
        {
            // A rule that divides by past gradients also crawls after one step that was far too long.
            found(Trouble::Crawling, level, if step > STEP_CHANGE * usual { shorter } else { longer })
        } else if is_short(lowest) && !is_gaining && swing <= VISIBLE * level.abs() {
            // A step that is far too short leaves a racer at rest anywhere.
            match !has_progressed && step < usual / STEP_CHANGE {
                true => found(Trouble::Crawling, level, longer),
                false => without_remedy(Trouble::Settled, level),
            }
        } else {
            None
        }
    }
}

impl SecondHalf {
    fn of(trace: &Trace, scores: &[f64], units: &[f64]) -> Option<Self> {
        let end = trace.iteration.len();
        let from = |share: f64| trace.iteration.partition_point(|&at| at < share * trace.iteration[end - 1]);
        // A coarse curve has only three points to a doubling, so look further back on it.
        let (half, quarter) = (from(0.5).min(end.checked_sub(6)?), from(0.75).min(end - 3));
        let mean = |scores: &[f64]| scores.iter().sum::<f64>() / scores.len() as f64;
        let distance = |a: usize, b: usize| {
            let squares =
                trace.params.iter().zip(units).map(|(column, unit)| ((column[a] - column[b]) * unit).powi(2));
            squares.sum::<f64>().sqrt()
        };
        // An odd stride keeps a racer that flips between two points from seeming to stand still.
        let stride = ((end - half) / LEGS) | 1;
        let legs = (half..end - stride).step_by(stride).map(|at| (at + stride, distance(at, at + stride)));
        let (last, length) = legs.fold((half, 0.0), |(_, sum), (to, leg)| (to, sum + leg));
        let (low, high) =
            scores[quarter..].iter().fold((f64::MAX, f64::MIN), |(low, high), &s| (low.min(s), high.max(s)));
        Some(Self {
            levels: [mean(&scores[half..quarter]), mean(&scores[quarter..])],
            straightness: if length > 0.0 { distance(half, last) / length } else { 1.0 },
            lowest: low,
            swing: high - low,
        })
    }
}
