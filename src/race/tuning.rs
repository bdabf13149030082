//! The search for each racer's best step size, with the same budget for all.
//!
//! Steps lie on a grid of 2^(j/2) around the rule's default. While any racer's best lies at an edge,
//! every racer gets the same count of further steps, on the side that its best is nearer to.

use super::setup::rounded;
use super::{Catalogue, Clock, Config, ScoreRole, Spread, Trial, TrialPlan, TrialResult};
use crate::settings::{Form, Value};
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Added to the seed. No study reaches it, since seeds end at 2⁵³.
const OWN_SEEDS: u64 = 1 << 62;
/// The first grid runs this many half-octaves each way, and each widening adds as many.
const REACH: i32 = 6;
const MOST_WIDENINGS: usize = 8;
/// The most realizations times racers, which bounds the finishes that are kept.
const MOST_RUNS: usize = 6400;
/// A step whose guard score is this many times the best one's is ruled out. On a CRF, this keeps a
/// low Bethe likelihood from hiding many wrong pixels.
const GUARD: f64 = 1.25;

/// One job: a racer at several step sizes, on one seed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct TuningJob {
    /// Which of the tuning seeds to use.
    realization: usize,
    racer: usize,
    rungs: Vec<i32>,
}

impl TuningJob {
    /// The config to run: that of the search, on one of tuning's own seeds, with one racer at each step
    /// and no changes. `given` must have its seed. Fails as [`Config::read`] does.
    pub fn config(&self, given: &Value, catalogue: &Catalogue) -> Result<Config> {
        let racer = given.get("optimizers").and_then(Value::as_list).and_then(|all| all.get(self.racer));
        let racer = racer.ok_or(Error::refused("that job is not of this config"))?;
        let racers = self.rungs.iter().map(|&rung| racer.clone().with("stepSize", step_of(rung).into()));
        let job = given.clone().with("optimizers", Value::List(racers.collect()));
        let offset = OWN_SEEDS + self.realization as u64;
        Config::read_realization(&job.with("changes", Value::List(Vec::new())), catalogue, offset)
    }
}

/// What tuning found for one racer.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Tuned {
    /// The racer's label.
    pub label: String,
    /// The best step. A rule that searches for its own step keeps the one that it had.
    pub step_size: f64,
    /// Whether the best step is still at an edge of the grid.
    pub at_edge: bool,
    /// The result at each step tried, from the smallest.
    pub steps: Vec<StepResult>,
}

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
}

struct StepGrid {
    label: String,
    given_step: f64,
    /// The finishes at each rung j, for a step of 2^(j/2). It is empty for a rule with no step to tune.
    rungs: BTreeMap<i32, Vec<TrialResult>>,
}

/// A search in rounds: take [`Tuning::next_round`], run its jobs, and [`Tuning::record`] each.
///
/// ```
/// use descent_lab::race::{Config, Tuning};
/// use descent_lab::{Value, catalogue};
///
/// let given = Value::from_json(
///     r#"{ "seed": 1, "problem": { "kind": "surface", "condition": 1 }, "optimizers": [{ "kind": "sgd" }] }"#,
/// )?;
/// let mut tuning = Tuning::new(&Config::read(&given, &catalogue())?, &Value::object([]))?;
/// while let jobs @ [_, ..] = &tuning.next_round().to_vec()[..] {
///     for (index, job) in jobs.iter().enumerate() {
///         tuning.record(index, tuning.plan.run(&job.config(&given, &catalogue())?)?)?;
///     }
/// }
/// assert_eq!(tuning.results()[0].step_size, 1.0, "one step solves a round bowl");
/// # Ok::<(), descent_lab::Error>(())
/// ```
pub struct Tuning {
    /// The plan that every job runs.
    pub plan: TrialPlan,
    clock: Clock,
    /// The indices of the primary score and of the guard.
    primary: usize,
    guard: Option<usize>,
    realizations: usize,
    grids: Vec<StepGrid>,
    rounds: usize,
    jobs: Vec<TuningJob>,
}

fn step_of(rung: i32) -> f64 {
    rounded((f64::from(rung) / 2.0).exp2())
}

impl Tuning {
    /// Plans a search with the options `{ realizations, length, goal }`. Fails on a bad option.
    pub fn new(config: &Config, options: &Value) -> Result<Self> {
        let mut form = Form::new("options", options)?;
        let usual = if config.about.costly_score { 2 } else { 40 };
        let realizations = form
            .field("realizations", "Runs", "How many seeds each step gets.")
            .whole(1..=(MOST_RUNS / config.racers.len()).min(1000), usual)?;
        let mut plan = TrialPlan::read(&mut form, config)?;
        form.finish()?;
        if plan.goal.is_none() || !config.about.costly_score {
            plan.times = vec![plan.length()];
        }
        let grids = config.racers.iter().map(|racer_config| {
            let (setup, mut rungs) = (&racer_config.first, BTreeMap::new());
            if setup.kind.family.has_step() {
                let middle = (2.0 * setup.usual_step().log2()).round() as i32;
                rungs.extend((middle - REACH..=middle + REACH).map(|rung| (rung, Vec::new())));
            }
            let label = setup.label.clone();
            StepGrid { label, given_step: setup.pace.step_size, rungs }
        });
        Ok(Self {
            plan,
            clock: config.clock,
            primary: config.about.primary(),
            guard: config.about.score_with(ScoreRole::Guard),
            realizations,
            grids: grids.collect(),
            rounds: 0,
            jobs: Vec::new(),
        })
    }

    /// The jobs of the next round. There are none when the search is over.
    pub fn next_round(&mut self) -> &[TuningJob] {
        if self.rounds > 0
            && self.rounds <= MOST_WIDENINGS
            && self.results().iter().any(|tuned| tuned.at_edge)
        {
            self.widen();
        }
        self.rounds += 1;
        self.jobs.clear();
        for realization in 0..self.realizations {
            for (racer, grid) in self.grids.iter().enumerate() {
                let rungs: Vec<i32> =
                    grid.rungs.iter().filter(|(_, runs)| runs.is_empty()).map(|(&j, _)| j).collect();
                if !rungs.is_empty() {
                    self.jobs.push(TuningJob { realization, racer, rungs });
                }
            }
        }
        &self.jobs
    }

    /// Takes the trial of one job of this round. Fails if there is no such job.
    pub fn record(&mut self, job: usize, trial: Trial) -> Result<()> {
        let TuningJob { racer, rungs, .. } =
            self.jobs.get(job).ok_or(Error::refused("that job is not of this round"))?;
        for (&rung, finish) in rungs.iter().zip(trial) {
            self.grids[*racer].rungs.entry(rung).or_default().push(finish);
        }
        Ok(())
    }

    /// The best steps so far.
    pub fn results(&self) -> Vec<Tuned> {
        self.grids.iter().map(|grid| self.judge(grid).0).collect()
    }

    fn widen(&mut self) {
        for racer in 0..self.grids.len() {
            let (tuned, best) = self.judge(&self.grids[racer]);
            let rungs = &mut self.grids[racer].rungs;
            let (Some(&first), Some(&last)) = (rungs.keys().next(), rungs.keys().next_back()) else {
                continue;
            };
            let more =
                if 2 * best < tuned.steps.len() { first - REACH..first } else { last + 1..last + 1 + REACH };
            rungs.extend(more.map(|rung| (rung, Vec::new())));
        }
    }

    /// One racer's results, and the index of its best step.
    fn judge(&self, grid: &StepGrid) -> (Tuned, usize) {
        let tried = grid.rungs.iter().filter(|(_, finishes)| !finishes.is_empty());
        let steps: Vec<StepResult> =
            tried.map(|(&rung, finishes)| self.rung(step_of(rung), finishes)).collect();
        let second = |rung: &StepResult| self.guard.map_or(0.0, |guard| rung.scores[guard]);
        let least_second = steps.iter().map(second).fold(f64::INFINITY, f64::min);
        let rank = |rung: &StepResult| {
            let guarded = f64::from(second(rung) > GUARD * least_second + 1e-3);
            [guarded, rung.time.unwrap_or(rung.failed as f64), rung.scores[self.primary]]
        };
        let best =
            (0..steps.len()).reduce(|best, k| if rank(&steps[k]) < rank(&steps[best]) { k } else { best });
        let tuned = Tuned {
            label: grid.label.clone(),
            step_size: best.map_or(grid.given_step, |best| steps[best].step_size),
            at_edge: best.is_some_and(|best| best == 0 || best + 1 == steps.len()),
            steps,
        };
        (tuned, best.unwrap_or(0))
    }

    fn rung(&self, step_size: f64, finishes: &[TrialResult]) -> StepResult {
        let time_of = |finish: &TrialResult| match (finish.converged_at, self.clock) {
            (Some((iteration, _)), Clock::Iteration) => iteration as f64,
            (Some((_, cost)), Clock::Cost) => cost as f64,
            (None, _) => 2.0 * self.plan.length() as f64,
        };
        let median =
            |score: usize| Spread::of(finishes.iter().map(|finish| finish.scores[score])).map(|s| s.median);
        StepResult {
            step_size,
            time: self.plan.goal.and(Spread::of(finishes.iter().map(time_of))).map(|spread| spread.mean),
            scores: (0..finishes[0].scores.len()).filter_map(median).collect(),
            failed: finishes.iter().filter(|finish| finish.failed(&self.plan)).count(),
        }
    }
}
