//! What is going wrong with a racer, judged from its own run, and the likely remedy.

use super::setup::{STEP_SIZES, rounded};
use super::{Race, Trace};
use crate::optim::Status;
use crate::settings::Value;
use serde::Serialize;

/// A path is judged in about this many legs, so that a slow drift shows through the noise of single steps.
const LEGS: usize = 8;

/// A way to fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Trouble {
    /// Its parameters blew up.
    Diverged,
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
struct Late {
    /// The mean score over the third quarter, and over the fourth.
    levels: [f64; 2],
    /// The distance between the ends of the path, as a share of its length.
    straightness: f64,
    /// How far the score swings in the last quarter.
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
        let searched = !setup.kind.family.has_step();
        // A step that is far from the usual one goes straight to it.
        let (step, usual) = (setup.pace.step_size, setup.usual_step());
        let with_step = |step: f64| {
            Value::object([("stepSize", rounded(step).clamp(*STEP_SIZES.start(), *STEP_SIZES.end()).into())])
        };
        let (shorter, longer) = (with_step((step / 4.0).min(usual)), with_step((step * 4.0).max(usual)));
        // No step helps a racer that searches for its own, whose code failed, or that never had a gradient.
        let curable = !searched && state.rule.error().is_none() && state.has_had_answer;
        let found = |trouble, level, remedy: Value| {
            Some(Diagnosis { trouble, first, level, remedy: curable.then_some(remedy) })
        };
        match state.status {
            Status::Diverged => return found(Trouble::Diverged, last, shorter),
            Status::Lost => return found(Trouble::Lost, last, shorter),
            Status::Stalled => return found(Trouble::Stalled, last, shorter),
            Status::Running if !searched && state.iteration >= about.length / 2 => {}
            Status::Running | Status::Converged => return None,
        }

        let Late { levels: [earlier, level], straightness, swing } = Late::of(&trace, scores, &self.units)?;
        let (gain, whole_gain) = (earlier - level, first - level);
        let has_progressed = whole_gain > 0.25 * first.abs();
        // With no goal to say how far there is to go, a racer whose gains have dwindled has arrived.
        let is_gaining =
            gain > (0.03 * whole_gain).min(about.goal.map_or(f64::MAX, |_| 1e-3 * level)).max(0.0);
        let is_jittery = straightness < 0.5 && swing > 0.1 * level.abs();
        if gain > 0.2 * earlier.abs() || about.goal.is_some_and(|goal| level < goal) {
            None
        } else if is_jittery && !has_progressed {
            found(Trouble::Wandering, level, shorter)
        } else if whole_gain < -0.1 * first.abs() && step <= 4.0 * usual {
            // The objective itself leads away from the truth, so no step helps.
            Some(Diagnosis { trouble: Trouble::Astray, first, level, remedy: None })
        } else if is_jittery && setup.pace.schedule.at(state.iteration) >= 1.0 {
            let after = (about.length / 20).max(1) as f64;
            let schedule = Value::object([("kind", "inverse".into()), ("after", after.into())]);
            found(Trouble::Bouncing, level, Value::object([("schedule", schedule)]))
        } else if straightness >= 0.5
            && is_gaining
            && level > about.goal.map_or(0.25 * first, |goal| 3.0 * goal)
        {
            // A rule that divides by past gradients also crawls after one step that was far too long.
            found(Trouble::Crawling, level, if step > 4.0 * usual { shorter } else { longer })
        } else {
            None
        }
    }
}

impl Late {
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
            swing: high - low,
        })
    }
}
