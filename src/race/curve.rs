//! The score over time across many runs, and the figures that are read off it.
//!
//! Studies and tuning both take their figures from here, so a table cannot disagree with its plot.

use super::{Spread, TrialPlan, TrialResult};
use serde::Serialize;

/// The score over time, across every run, failed ones included.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Curve {
    /// The mean at each time.
    pub mean: Vec<f64>,
    /// The median.
    pub median: Vec<f64>,
    /// The first quartile.
    pub low: Vec<f64>,
    /// The third quartile.
    pub high: Vec<f64>,
}

/// When one line of a [`Curve`] is under the goal. Both times are `None` if there is no goal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Crossing {
    /// The time of its first point under the goal.
    pub reached: Option<f64>,
    /// The time from which all its points are under the goal.
    pub settled: Option<f64>,
}

/// The [`Crossing`] of each line that can stand for a racer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Crossings {
    /// That of the median line.
    pub median: Crossing,
    /// That of the mean line.
    pub mean: Crossing,
}

impl Curve {
    /// The curve of some runs over `plan`. It is empty if there are none.
    pub(super) fn across<'a>(runs: impl Iterator<Item = &'a TrialResult> + Clone, plan: &TrialPlan) -> Self {
        let mut curve = Self::default();
        for spread in (0..plan.times.len()).filter_map(|at| Spread::of(runs.clone().map(|run| run.curve[at])))
        {
            curve.mean.push(spread.mean);
            curve.median.push(spread.median);
            curve.low.push(spread.low);
            curve.high.push(spread.high);
        }
        curve
    }

    pub(super) fn crossings(&self, plan: &TrialPlan) -> Crossings {
        Crossings { median: Crossing::of(&self.median, plan), mean: Crossing::of(&self.mean, plan) }
    }
}

impl Crossing {
    fn of(line: &[f64], plan: &TrialPlan) -> Self {
        let Some(goal) = plan.goal else { return Self::default() };
        let points = || line.iter().zip(&plan.times);
        let is_under = |(score, _): &(&f64, &u64)| **score < goal;
        let time = |(_, &time): (&f64, &u64)| time as f64;
        Self {
            reached: points().find(is_under).map(time),
            settled: points().rev().take_while(is_under).last().map(time),
        }
    }
}
