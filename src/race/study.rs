//! Statistics over many realizations of one race.

use super::{Catalogue, Clock, Config, Crossings, Curve, Spread, Trial, TrialPlan, TrialResult};
use crate::optim::Status;
use crate::settings::{Form, Value};
use crate::threads::run_jobs;
use crate::{Error, Progress, Result, UNWATCHED};
use serde::Serialize;

/// How many runs a study has by default, which is as many as the registration paper averages over.
pub(super) const USUAL_REALIZATIONS: usize = 50;
const MOST_REALIZATIONS: usize = 10_000;
/// The most runs, realizations times racers, that one study keeps.
const MOST_RUNS: usize = 100_000;

/// Collects trials in any order, and summarizes those that it has. Realization k uses the seed plus k.
/// [`Study::run`] does all of it in one call.
pub struct Study {
    /// The plan that every trial runs.
    pub plan: TrialPlan,
    clock: Clock,
    primary: usize,
    score: &'static str,
    labels: Vec<String>,
    trials: Vec<Option<Trial>>,
}

/// A study's figures. They are the same in whatever order its trials came.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// The count of realizations asked for.
    pub realizations: usize,
    /// The count that the figures are of.
    pub done: usize,
    /// What `times` counts: `"iteration"` or `"cost"`.
    pub clock: Clock,
    /// The key of the score that the curves show.
    pub score: &'static str,
    /// Where the curves are sampled.
    pub times: Vec<u64>,
    /// What a run must stay under to have converged.
    pub goal: Option<f64>,
    /// The figures of each racer.
    pub racers: Vec<RacerSummary>,
}

/// One racer's figures.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct RacerSummary {
    /// The racer's label.
    pub label: String,
    /// The score over time.
    pub curve: Curve,
    /// The count of runs that diverged, got lost, or did not converge.
    pub failed: usize,
    /// The median iterations to converge over all runs, a failure counting as never.
    /// It is `None` when half or more failed, or there is no goal.
    pub median_iterations: Option<f64>,
    /// The same in cost.
    pub median_cost: Option<f64>,
    /// The time, on the study's clock, of the median curve's first point under the goal, if it has one.
    /// It is the figure that racers are ranked by.
    pub median_reached: Option<f64>,
    /// When the median curve and the mean one are under the goal.
    pub crossings: Crossings,
    /// The spread of the final score over all runs.
    pub final_score: Option<Spread>,
    /// Every run, in the order of the seeds.
    pub runs: Vec<RunSummary>,
}

/// How one run ended.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    /// What was added to the seed.
    pub realization: usize,
    /// The status at the end.
    pub status: Status,
    /// Whether it diverged, got lost, or did not converge.
    pub failed: bool,
    /// The iterations to converge, if it did.
    pub iterations: Option<u64>,
    /// The time, on the study's clock, at which it was first under the goal, if it ever was.
    pub reached: Option<u64>,
    /// All the scores at the end.
    pub scores: Vec<f64>,
}

impl TrialResult {
    /// Whether the run blew up, got lost, or missed a goal that it had.
    pub fn failed(&self, plan: &TrialPlan) -> bool {
        matches!(self.status, Status::Diverged | Status::Lost)
            || (plan.goal.is_some() && self.converged_at.is_none())
    }
}

impl Study {
    /// Plans a study with the options `{ realizations, length, goal }`. Fails on a bad option.
    pub fn new(config: &Config, options: &Value) -> Result<Self> {
        let mut form = Form::new("options", options)?;
        let racers = config.racers.len();
        let realizations = form
            .field("realizations", "Runs", "How many seeds to run.")
            .whole(1..=MOST_REALIZATIONS.min(MOST_RUNS / racers), USUAL_REALIZATIONS)?;
        let plan = TrialPlan::read(&mut form, config)?;
        form.finish()?;
        let labels = config.racers.iter().map(|racer_config| racer_config.first.label.clone());
        let primary = config.about.primary();
        let (clock, score) = (config.clock, config.about.scores[primary].key);
        Ok(Self { plan, clock, primary, score, labels: labels.collect(), trials: vec![None; realizations] })
    }

    /// Runs a whole study, on every core. `options` are those of [`Study::new`].
    /// Fails on a bad setting or option.
    ///
    /// ```
    /// use descent_lab::race::{RaceSettings, Settings, Study};
    ///
    /// let race = RaceSettings::new(Settings::of("surface").with("gradientNoise", 0.1)).racer(Settings::of("adam")).seed(1);
    /// let summary = Study::run(&race.into(), &Settings::new().with("realizations", 10).into(), &descent_lab::catalogue())?;
    /// assert_eq!((summary.done, summary.racers[0].failed), (10, 0));
    /// # Ok::<(), descent_lab::Error>(())
    /// ```
    pub fn run(config: &Value, options: &Value, catalogue: &Catalogue) -> Result<Summary> {
        Self::run_with(config, options, catalogue, UNWATCHED)
    }

    /// As [`Study::run`], with progress.
    pub fn run_with(
        config: &Value,
        options: &Value,
        catalogue: &Catalogue,
        progress: Progress,
    ) -> Result<Summary> {
        let first = Config::read(config, catalogue)?;
        let (mut study, seeded) = (Self::new(&first, options)?, first.with_seed(config));
        let trials = run_jobs(study.realizations(), first.threads, progress, |realization, progress| {
            study.plan.run_with(&Config::read_realization(&seeded, catalogue, realization as u64)?, progress)
        })?;
        study.trials = trials.into_iter().map(Some).collect();
        Ok(study.summary())
    }

    /// The count of realizations planned.
    pub fn realizations(&self) -> usize {
        self.trials.len()
    }

    /// Takes the trial of one realization. Fails if it is not of this study's shape.
    pub fn record(&mut self, realization: usize, trial: Trial) -> Result<()> {
        let fits =
            trial.len() == self.labels.len() && trial.iter().all(|f| f.curve.len() == self.plan.times.len());
        let slot = self.trials.get_mut(realization).filter(|_| fits);
        *slot.ok_or(Error::refused("that trial is not of this study"))? = Some(trial);
        Ok(())
    }

    /// The figures of the trials so far.
    pub fn summary(&self) -> Summary {
        Summary {
            realizations: self.trials.len(),
            done: self.trials.iter().flatten().count(),
            clock: self.clock,
            score: self.score,
            times: self.plan.times.clone(),
            goal: self.plan.goal,
            racers: (0..self.labels.len()).map(|racer| self.summarize(racer)).collect(),
        }
    }

    fn summarize(&self, racer: usize) -> RacerSummary {
        let done = self.trials.iter().enumerate().filter_map(|(k, trial)| Some((k, &trial.as_ref()?[racer])));
        let results = || done.clone().map(|(_, result)| result);
        let curve = Curve::across(results(), &self.plan);
        let crossings = curve.crossings(&self.plan);
        let median_time = |clock: Clock| {
            let time =
                |result: &TrialResult| result.converged_at.map_or(f64::INFINITY, |at| clock.time(at) as f64);
            Spread::of(results().map(time)).map(|spread| spread.median).filter(|median| median.is_finite())
        };
        let run = |(realization, result): (usize, &TrialResult)| RunSummary {
            realization,
            status: result.status,
            failed: result.failed(&self.plan),
            iterations: result.converged_at.map(|at| at.iteration),
            reached: result.reached_at.map(|at| self.clock.time(at)),
            scores: result.scores.clone(),
        };
        RacerSummary {
            label: self.labels[racer].clone(),
            curve,
            failed: results().filter(|result| result.failed(&self.plan)).count(),
            median_iterations: median_time(Clock::Iteration),
            median_cost: median_time(Clock::Cost),
            median_reached: crossings.median.reached,
            crossings,
            final_score: Spread::of(results().map(|result| result.scores[self.primary])),
            runs: done.clone().map(run).collect(),
        }
    }
}
