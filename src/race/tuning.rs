//! The search for each racer's best step size, with the same budget for all.
//!
//! Steps lie on a grid of 2^(j/2) around the rule's default, and the racer's present step is tried too. While any
//! racer's best lies at an edge, or it has no stable step, every racer gets the same count of further steps.
//! By default each step gets the very study that [`Study`](super::Study) would make of it.

use super::step_grid::{Criteria, Ranking, StepGrid, StepResult};
use super::study::USUAL_REALIZATIONS;
use super::{Catalogue, Config, ScoreRole, Trial, TrialPlan};
use crate::settings::{Form, Value};
use crate::threads::run_jobs;
use crate::{Error, Progress, Result, UNWATCHED};
use serde::{Deserialize, Serialize};

/// The option `heldOutSeeds` adds this to the seed. No study reaches it, since seeds end at 2⁵³.
const HELD_OUT_SEEDS: u64 = 1 << 62;
/// The grid is widened this often for a best step at an edge, which spans a factor of 16 million.
const MOST_WIDENINGS: usize = 8;
/// Rounds in which some racer has no stable step do not count, up to this many. They span 18 powers of ten.
const MOST_DESCENTS: usize = 20;
/// Where a pass is costly, a study's usual count of runs at each step would take minutes.
const COSTLY_REALIZATIONS: usize = 2;
/// The most realizations times racers, which bounds the results that are kept.
const MOST_RUNS: usize = 6400;

/// One job: a racer at several step sizes, on one seed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct TuningJob {
    /// What is added to the seed.
    realization: usize,
    held_out_seeds: bool,
    racer: usize,
    steps: Vec<f64>,
}

impl TuningJob {
    /// The config to run: that of the search, on one seed, with one racer at each step
    /// and no changes. `given` must have its seed. Fails as [`Config::read`] does.
    pub fn config(&self, given: &Value, catalogue: &Catalogue) -> Result<Config> {
        let racer = given.get("optimizers").and_then(Value::as_list).and_then(|all| all.get(self.racer));
        let racer = racer.ok_or(Error::refused("that job is not of this config"))?;
        let racers = self.steps.iter().map(|&step| racer.clone().with("stepSize", step.into()));
        let job = given.clone().with("optimizers", Value::List(racers.collect()));
        let offset = self.realization as u64 + if self.held_out_seeds { HELD_OUT_SEEDS } else { 0 };
        Config::read_realization(&job.with("changes", Value::List(Vec::new())), catalogue, offset)
    }
}

/// How the search went for one racer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum TuningOutcome {
    /// It has a best step.
    Found,
    /// The search is still going on, or was cancelled, before it could tell.
    Unfinished,
    /// Every step that was tried blew up, got lost or made things worse.
    NoStableStep,
    /// The rule has no step to tune, as a line search has none.
    NoStepToTune,
}

/// What tuning found for one racer.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Tuned {
    /// The racer's label.
    pub label: String,
    /// Whether a step was found.
    pub outcome: TuningOutcome,
    /// The best step if one was found, and otherwise the one that the racer had.
    pub step_size: f64,
    /// Whether the best step is still at an edge of the grid.
    pub at_edge: bool,
    /// The result at each step tried, from the smallest.
    pub steps: Vec<StepResult>,
}

struct TunedRacer {
    label: String,
    given_step: f64,
    grid: StepGrid,
}

/// A search in rounds: take [`Tuning::next_round`], run its jobs, and [`Tuning::record`] each.
/// [`Tuning::run`] does all of it in one call.
pub struct Tuning {
    criteria: Criteria,
    held_out_seeds: bool,
    racers: Vec<TunedRacer>,
    widenings: usize,
    descents: usize,
    jobs: Vec<TuningJob>,
    is_over: bool,
}

impl Tuning {
    /// Plans a search with the options `{ realizations, length, goal, rankBy, heldOutSeeds }`.
    /// Fails on a bad option.
    pub fn new(config: &Config, options: &Value) -> Result<Self> {
        let (mut form, about) = (Form::new("options", options)?, &config.about);
        let realizations = form.field("realizations", "Runs", "How many seeds each step gets.").whole(
            1..=(MOST_RUNS / config.racers.len()).min(1000),
            if about.costly_score || about.costly_objective {
                COSTLY_REALIZATIONS
            } else {
                USUAL_REALIZATIONS
            },
        )?;
        let mut plan = TrialPlan::read(&mut form, config)?;
        let ranking =
            form.field("rankBy", "Rank by", "Which time ranks the steps.").choice(Ranking::Reached)?;
        let held_out_seeds = form
            .field("heldOutSeeds", "Held-out seeds", "Search on seeds that no study uses.")
            .flag(false)?;
        form.finish()?;
        // Only the ends of a curve matter, unless a time is read off it.
        if plan.goal.is_none() || (ranking == Ranking::Converged && !about.costly_score) {
            plan.times = vec![0, plan.length()];
        }
        let racers = config.racers.iter().map(|racer| &racer.first).map(|setup| TunedRacer {
            label: setup.label.clone(),
            given_step: setup.descent().map_or(1.0, |descent| descent.stepping.step_size),
            grid: setup
                .stepping()
                .map(|steps| StepGrid::new(steps.usual_step, steps.step_size))
                .unwrap_or_default(),
        });
        let (primary, guard) = (about.primary(), about.score_with(ScoreRole::Guard));
        let criteria = Criteria { plan, clock: config.clock, ranking, realizations, primary, guard };
        Ok(Self {
            criteria,
            held_out_seeds,
            racers: racers.collect(),
            widenings: 0,
            descents: 0,
            jobs: Vec::new(),
            is_over: false,
        })
    }

    /// Runs a whole search, on every core. `options` are those of [`Tuning::new`].
    /// Fails on a bad setting or option.
    ///
    /// ```
    /// use descent_lab::race::{RaceSettings, Settings, Tuning};
    ///
    /// let race = RaceSettings::new(Settings::of("surface").with("condition", 1)).racer(Settings::of("sgd"));
    /// let tuned = Tuning::run(&race.into(), &Settings::new().into(), &descent_lab::catalogue())?;
    /// assert_eq!(tuned[0].step_size, 1.0, "one step solves a round bowl");
    /// # Ok::<(), descent_lab::Error>(())
    /// ```
    pub fn run(config: &Value, options: &Value, catalogue: &Catalogue) -> Result<Vec<Tuned>> {
        Self::run_with(config, options, catalogue, UNWATCHED)
    }

    /// As [`Tuning::run`], with progress. How many rounds there will be is not known, so each counts as half of what
    /// is left.
    pub fn run_with(
        config: &Value,
        options: &Value,
        catalogue: &Catalogue,
        progress: Progress,
    ) -> Result<Vec<Tuned>> {
        let first = Config::read(config, catalogue)?;
        let (mut tuning, seeded, mut left) = (Self::new(&first, options)?, first.with_seed(config), 1.0);
        while !tuning.next_round().is_empty() {
            let of_round = |share: f64| progress(1.0 - left + share * left / 2.0);
            let trials = run_jobs(tuning.jobs.len(), first.threads, &of_round, |job, progress| {
                tuning.plan().run_with(&tuning.jobs[job].config(&seeded, catalogue)?, progress)
            })?;
            trials.into_iter().enumerate().try_for_each(|(job, trial)| tuning.record(job, trial))?;
            left /= 2.0;
        }
        Ok(tuning.results())
    }

    /// The plan that every job runs.
    pub fn plan(&self) -> &TrialPlan {
        &self.criteria.plan
    }

    /// The jobs of the next round. There are none when the search is over.
    pub fn next_round(&mut self) -> &[TuningJob] {
        if !self.jobs.is_empty() && self.may_widen() {
            self.racers.iter_mut().for_each(|racer| racer.grid.widen(&self.criteria));
        }
        self.jobs.clear();
        for (racer, TunedRacer { grid, .. }) in self.racers.iter().enumerate() {
            let (steps, held_out_seeds) = (grid.untried(), self.held_out_seeds);
            let job = |realization| TuningJob { realization, held_out_seeds, racer, steps: steps.clone() };
            if !steps.is_empty() {
                self.jobs.extend((0..self.criteria.realizations).map(job));
            }
        }
        self.is_over = self.jobs.is_empty();
        &self.jobs
    }

    /// Takes the trial of one job of this round. Fails if there is no such job.
    pub fn record(&mut self, job: usize, trial: Trial) -> Result<()> {
        let TuningJob { racer, steps, .. } =
            self.jobs.get(job).ok_or(Error::refused("that job is not of this round"))?;
        for (&step, result) in steps.iter().zip(trial) {
            self.racers[*racer].grid.record(step, result, &self.criteria);
        }
        Ok(())
    }

    /// What has been found so far. A step is chosen only from those that have had all their runs.
    pub fn results(&self) -> Vec<Tuned> {
        let judge = |TunedRacer { label, given_step, grid }: &TunedRacer| {
            let best = grid.best(&self.criteria);
            let at_edge = best.is_some_and(|best| grid.is_at_edge(best));
            let (outcome, step_size) = match best {
                _ if grid.is_empty() => (TuningOutcome::NoStepToTune, *given_step),
                Some(best) if self.is_over || !at_edge => (TuningOutcome::Found, best),
                None if self.is_over => (TuningOutcome::NoStableStep, *given_step),
                _ => (TuningOutcome::Unfinished, *given_step),
            };
            Tuned { label: label.clone(), outcome, step_size, at_edge, steps: grid.results(&self.criteria) }
        };
        self.racers.iter().map(judge).collect()
    }

    /// Whether some racer needs a wider grid, and the budget allows one. If so, it is counted.
    fn may_widen(&mut self) -> bool {
        let results = self.results();
        let unfinished = || results.iter().filter(|tuned| tuned.outcome == TuningOutcome::Unfinished);
        if self.descents < MOST_DESCENTS && unfinished().any(|tuned| !tuned.at_edge) {
            self.descents += 1;
            return true;
        }
        self.widenings += 1;
        self.widenings <= MOST_WIDENINGS && unfinished().any(|tuned| tuned.at_edge)
    }
}
