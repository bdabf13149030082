//! How a problem describes itself to a race: its parameters, its scores and its costs.

use super::Clock;
use crate::settings::MOST_LISTED;
use serde::Serialize;
use std::ops::{Deref, Index};

/// What a score is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum ScoreRole {
    /// Goals, studies, tuning and diagnoses go by it. A problem has exactly one.
    Primary,
    /// Tuning rules out a step that does much worse in it than the best step does.
    Guard,
    /// It is measured on data that no racer trains on.
    HeldOut,
    /// It is only shown.
    Other,
}

/// One of the numbers by which a problem judges parameters. Lower is better.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Score {
    /// Its key in the result of `measure`.
    pub key: &'static str,
    /// Its name on the page.
    pub label: &'static str,
    /// Its unit: `"px"`, `"%"` for a fraction that is shown as a percentage, or `""`.
    pub unit: &'static str,
    /// What it is used for.
    pub role: ScoreRole,
}

impl Score {
    /// The score of a smooth problem on a bounded set, which for a convex one bounds f − f*.
    pub const GAP: Self = Self { key: "gap", label: "Frank-Wolfe gap", unit: "", role: ScoreRole::Other };

    /// A primary score with no unit.
    pub const fn primary(key: &'static str, label: &'static str) -> Self {
        Self { key, label, unit: "", role: ScoreRole::Primary }
    }
}

/// One racer's scores. Take one by its key, as in `scores["nll"]`, or by its place in [`About::scores`].
#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    keys: Vec<&'static str>,
    values: Vec<f64>,
}

impl Scores {
    pub(super) fn new(about: &About, values: Vec<f64>) -> Self {
        Self { keys: about.scores.iter().map(|score| score.key).collect(), values }
    }

    /// Each score with its key.
    pub fn named(&self) -> impl Iterator<Item = (&'static str, f64)> {
        self.keys.iter().copied().zip(self.values.iter().copied())
    }
}

impl Index<&str> for Scores {
    type Output = f64;

    /// Panics if the problem has no such score.
    fn index(&self, key: &str) -> &f64 {
        match self.keys.iter().position(|known| *known == key) {
            Some(place) => &self.values[place],
            None => panic!("there is no score {key}; the scores are {}", self.keys.join(", ")),
        }
    }
}

impl Index<usize> for Scores {
    type Output = f64;

    fn index(&self, place: usize) -> &f64 {
        &self.values[place]
    }
}

impl Deref for Scores {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.values
    }
}

/// Neighbouring parameters of one kind, such as the weights of one layer.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ParamGroup {
    /// What they are.
    pub label: String,
    /// The index of the first.
    pub start: usize,
    /// How many there are.
    pub count: usize,
}

/// The facts of a problem that a race, a study and the page go by. Start from [`About::new`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct About {
    /// The name of each parameter.
    pub params: Vec<String>,
    /// The name of each of [`Problem::weights`](super::Problem::weights), if the problem has them.
    pub weights: Vec<String>,
    /// The parameters by kind, in order.
    pub groups: Vec<ParamGroup>,
    /// The scores.
    pub scores: Vec<Score>,
    /// What one unit of cost is, in the plural.
    pub cost_unit: &'static str,
    /// The cost of drawing one item or one sample.
    pub draw_cost: u64,
    /// The cost of one pass over the data, if there is data to pass over.
    pub pass_cost: Option<u64>,
    /// How many items the objective is the mean of, or 0 if it has none.
    pub items: usize,
    /// The default clock.
    #[serde(skip)]
    pub clock: Clock,
    /// How long a typical run is, in draws.
    pub length: u64,
    /// Whether scoring costs far more than a step, so that curves must have few points.
    pub costly_score: bool,
    /// Whether the whole objective is so slow to evaluate that a map of it must be coarse.
    pub costly_objective: bool,
    /// How far a map of the objective must reach from a point to show its surroundings, in coordinates.
    pub map_reach: f64,
    /// The default weight decay of AdamW. It is 0 where nothing favours small parameters.
    pub weight_decay: f64,
    /// A run has converged once its primary score stays under this.
    pub goal: Option<f64>,
    /// A racer has diverged once a coordinate passes this in magnitude.
    pub bound: f64,
}

impl About {
    /// The facts of a cheap problem with no items and no goal, whose parameters form one group.
    pub fn new(params: Vec<String>, scores: Vec<Score>) -> Self {
        Self {
            groups: vec![ParamGroup { label: "Parameters".into(), start: 0, count: params.len() }],
            params,
            weights: Vec::new(),
            scores,
            cost_unit: "evaluations",
            draw_cost: 1,
            pass_cost: None,
            items: 0,
            clock: Clock::Iteration,
            length: 1000,
            costly_score: false,
            costly_objective: false,
            map_reach: 1.5,
            weight_decay: 0.01,
            goal: None,
            bound: 1e9,
        }
    }

    /// The index of the score with this role, if there is one.
    pub fn score_with(&self, role: ScoreRole) -> Option<usize> {
        self.scores.iter().position(|score| score.role == role)
    }

    /// The index of the primary score.
    pub fn primary(&self) -> usize {
        self.score_with(ScoreRole::Primary).unwrap_or(0)
    }

    /// The indices of the parameters to show one by one: all if they are few, else the first two of each group.
    pub fn shown_params(&self) -> Vec<usize> {
        if self.params.len() <= MOST_LISTED {
            return (0..self.params.len()).collect();
        }
        let firsts = self.groups.iter().flat_map(|group| group.start..group.start + group.count.min(2));
        firsts.take(MOST_LISTED).collect()
    }
}
