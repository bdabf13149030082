//! One realization of a race, run to its end with no rewinding: the unit of work of studies and tuning.

use super::config::RacerConfig;
use super::convergence::{ConvergenceDetector, HOLD};
use super::state::RacerState;
use super::{Clock, Config, MOST_ITERATIONS, Moment};
use crate::optim::Status;
use crate::settings::Form;
use crate::{Error, Progress, Result, UNWATCHED};
use serde::{Deserialize, Serialize};

/// How many draws a racer makes before the next one has its turn.
const TURN: u64 = 16;
/// A curve is sampled at the ends of this many equal intervals, which is enough for it to look smooth.
const INTERVALS: u32 = 200;
/// The time to the goal is read off a curve, so there each early point is at most this factor later than the last.
const EARLY_GROWTH: f64 = 1.02;
/// A costly score gets this many. They are shortest at the start, where a curve falls fastest.
const COSTLY_INTERVALS: u32 = 20;

/// How long a trial is, where its curves are sampled, and what counts as arriving.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct TrialPlan {
    /// The times, on the config's clock, at which the scores are noted. The last is the end.
    pub times: Vec<u64>,
    /// A run has converged once its primary score stays under this.
    pub goal: Option<f64>,
}

/// How one racer did in one trial.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct TrialResult {
    /// The primary score at each of the plan's times. A racer that stopped keeps its last one.
    pub curve: Vec<f64>,
    /// All the scores at the end.
    pub scores: Vec<f64>,
    /// The status at the end.
    pub status: Status,
    /// When its score was first under the goal, if it ever was.
    pub reached_at: Option<Moment>,
    /// When it converged, if it did.
    pub converged_at: Option<Moment>,
}

/// How each racer did on one seed.
pub type Trial = Vec<TrialResult>;

impl TrialPlan {
    /// Reads the options `length` and `goal`, whose defaults come from the problem.
    pub fn read(form: &mut Form, config: &Config) -> Result<Self> {
        let about = &config.about;
        let longest = MOST_ITERATIONS * config.draw_time();
        let length = form
            .field("length", "Length", "How long each run is, on the config's clock.")
            .big_whole(1..=longest, config.usual_length())?;
        let goal = form
            .field("goal", "Goal", "A run has converged once its score stays under this.")
            .number_or_null(-1e300..=1e300, about.goal, "no goal")?;
        let at = |share: f64| (share * length as f64).round() as u64;
        let mut times: Vec<u64> = match about.costly_score {
            true => (0..=COSTLY_INTERVALS)
                .map(|k| at((f64::from(k) / f64::from(COSTLY_INTERVALS)).powi(2)))
                .collect(),
            false => (0..=INTERVALS).map(|k| at(f64::from(k) / f64::from(INTERVALS))).collect(),
        };
        if goal.is_some() && !about.costly_score {
            let next =
                |time: &u64| Some(((*time as f64 * EARLY_GROWTH) as u64).max(time + config.draw_time()));
            let interval = length as f64 / f64::from(INTERVALS);
            let is_early = |time: &u64| *time as f64 * (EARLY_GROWTH - 1.0) < interval;
            times.extend(std::iter::successors(Some(0), next).take_while(is_early));
            times.sort_unstable();
        }
        times.dedup();
        Ok(Self { times, goal })
    }

    /// The time at which a run ends.
    pub fn length(&self) -> u64 {
        self.times.last().copied().unwrap_or(0)
    }

    /// Runs every racer of `config` over the plan.
    pub fn run(&self, config: &Config) -> Result<Trial> {
        self.run_with(config, UNWATCHED)
    }

    /// As [`TrialPlan::run`], with progress.
    pub fn run_with(&self, config: &Config, progress: Progress) -> Result<Trial> {
        let mut runs = Vec::with_capacity(config.racers.len());
        for racer_config in &config.racers {
            runs.push(TrialRun::new(self, config, racer_config)?);
        }
        let mut now = 0;
        for &time in &self.times {
            while now < time {
                // Racers see the same draws, so if they take short turns they find their pixels in the cache.
                now = time.min(now + TURN * config.draw_time());
                runs.iter_mut().try_for_each(|run| run.advance(now))?;
                progress(now as f64 / self.length() as f64)?;
            }
            runs.iter_mut().try_for_each(TrialRun::note)?;
        }
        runs.into_iter().map(TrialRun::finish).collect()
    }
}

/// One racer on its way over a plan.
struct TrialRun<'a> {
    config: &'a Config,
    racer_config: &'a RacerConfig,
    state: RacerState,
    detector: ConvergenceDetector,
    /// Once a racer has held the goal, its scores matter again only from this iteration on.
    last_stretch: u64,
    scores: Vec<f64>,
    scored_at: u64,
    curve: Vec<f64>,
}

impl<'a> TrialRun<'a> {
    fn new(plan: &TrialPlan, config: &'a Config, racer_config: &'a RacerConfig) -> Result<Self> {
        let state = RacerState::new(racer_config, config.problem.start(), config.about.bound);
        let mut detector =
            ConvergenceDetector::new(plan.goal.unwrap_or(f64::NEG_INFINITY), config.about.costly_score);
        let scores = racer_config.score(&*config.problem, 0, &state.x)?;
        detector.see(&state, scores[config.about.primary()]);
        let last_stretch =
            if config.clock == Clock::Iteration { plan.length().saturating_sub(HOLD) } else { 0 };
        Ok(Self {
            config,
            racer_config,
            state,
            detector,
            last_stretch,
            scores,
            scored_at: 0,
            curve: Vec::with_capacity(plan.times.len()),
        })
    }

    fn advance(&mut self, time: u64) -> Result<()> {
        let Self { config, state, detector, .. } = self;
        let is_watched = detector.goal.is_finite() && !detector.sparse;
        while state.step_within(self.racer_config, config.clock, time)? {
            let matters = detector.held.is_none()
                || state.iteration > self.last_stretch
                || state.status != Status::Running;
            if is_watched && matters {
                detector.see(state, config.problem.primary_score(&state.x)?);
            }
        }
        Ok(())
    }

    /// Adds a point to the curve.
    fn note(&mut self) -> Result<()> {
        if self.state.iteration > self.scored_at {
            (self.scores, self.scored_at) = (
                self.racer_config.score(&*self.config.problem, self.state.iteration, &self.state.x)?,
                self.state.iteration,
            );
            if self.detector.sparse {
                self.detector.see(&self.state, self.scores[self.config.about.primary()]);
            }
        }
        self.curve.push(self.scores[self.config.about.primary()]);
        Ok(())
    }

    fn finish(self) -> Result<TrialResult> {
        let Self { state, detector, scores, curve, .. } = self;
        match state.code_failure() {
            Some(error) => Err(Error::refused(error)),
            None => Ok(TrialResult {
                curve,
                scores,
                status: state.status,
                reached_at: detector.reached,
                converged_at: detector.verdict(&state),
            }),
        }
    }
}

impl Config {
    /// How long a typical run is, on the config's clock.
    pub fn usual_length(&self) -> u64 {
        self.about.length * self.draw_time()
    }

    /// How long one draw of one item or sample takes, on the config's clock.
    pub fn draw_time(&self) -> u64 {
        if self.clock == Clock::Cost { self.about.draw_cost } else { 1 }
    }
}
