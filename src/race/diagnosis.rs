//! What is going wrong with a racer, judged from its own run, and the likely remedy.

use super::setup::rounded;
use super::{Race, Trace};
use crate::optim::{Family, Status};
use crate::settings::Value;
use serde::Serialize;

/// A way to fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
    /// It made progress, and now moves a lot and goes nowhere.
    Bouncing,
    /// It heads one way, too slowly to arrive.
    Crawling,
}

/// A racer's trouble, with the figures that show it.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    /// What is wrong.
    pub trouble: Trouble,
    /// The first score at the start.
    pub first: f64,
    /// The mean of that score over the last quarter of the run.
    pub level: f64,
    /// The settings that are likely to help, if any are.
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
        let (runner, about, trace) =
            (&self.racers[racer].runner, &self.config.about, self.scored_trace(racer));
        let (first, last) = (*trace.scores[0].first()?, *trace.scores[0].last()?);
        let entrant = &self.config.entrants[racer];
        let setup = entrant
            .setup_after(entrant.changes.partition_point(|change| change.iteration <= runner.iteration));
        let searched = setup.kind.family == Family::Searched;
        let step_times =
            |factor: f64| Value::object([("stepSize", rounded(setup.pace.step_size * factor).into())]);
        let found = |trouble, level, remedy: Value| {
            Some(Diagnosis {
                trouble,
                first,
                level,
                remedy: (!searched && runner.rule.error().is_none()).then_some(remedy),
            })
        };
        match runner.status {
            Status::Diverged => return found(Trouble::Diverged, last, step_times(0.25)),
            Status::Lost => return found(Trouble::Lost, last, step_times(0.25)),
            Status::Stalled => return found(Trouble::Stalled, last, step_times(0.25)),
            Status::Running if !searched && runner.iteration >= about.length / 2 => {}
            Status::Running | Status::Converged => return None,
        }

        let Late { levels: [earlier, level], straightness, swing } = Late::of(&trace, &self.units)?;
        let improving = earlier - level > 0.2 * earlier.abs();
        if improving || about.goal.is_some_and(|goal| level < goal) {
            None
        } else if straightness > 0.5 && level > 0.25 * first {
            found(Trouble::Crawling, level, step_times(4.0))
        } else if level > 0.75 * first {
            found(Trouble::Wandering, level, step_times(0.25))
        } else if straightness < 0.5
            && swing > 0.1 * level.abs()
            && setup.pace.schedule.at(runner.iteration) >= 1.0
        {
            let after = (about.length / 20).max(1) as f64;
            let schedule = Value::object([("kind", "inverse".into()), ("after", after.into())]);
            found(Trouble::Bouncing, level, Value::object([("schedule", schedule)]))
        } else {
            None
        }
    }
}

impl Late {
    fn of(trace: &Trace, units: &[f64]) -> Option<Self> {
        let (end, scores) = (trace.iteration.len(), &trace.scores[0]);
        let from = |share: f64| trace.iteration.partition_point(|&at| at < share * trace.iteration[end - 1]);
        // A coarse curve has only three points to a doubling, so look further back on it.
        let (half, quarter) = (from(0.5).min(end.checked_sub(6)?), from(0.75).min(end - 3));
        let mean = |scores: &[f64]| scores.iter().sum::<f64>() / scores.len() as f64;
        let distance = |a: usize, b: usize| {
            let squares =
                trace.params.iter().zip(units).map(|(column, unit)| ((column[a] - column[b]) * unit).powi(2));
            squares.sum::<f64>().sqrt()
        };
        let length: f64 = (half + 1..end).map(|at| distance(at - 1, at)).sum();
        let (low, high) =
            scores[quarter..].iter().fold((f64::MAX, f64::MIN), |(low, high), &s| (low.min(s), high.max(s)));
        Some(Self {
            levels: [mean(&scores[half..quarter]), mean(&scores[quarter..])],
            straightness: if length > 0.0 { distance(half, end - 1) / length } else { 1.0 },
            swing: high - low,
        })
    }
}
