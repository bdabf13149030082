//! One realization of a race, run to its end with no rewinding: the unit of work of studies and tuning.

use super::config::Entrant;
use super::runner::Runner;
use super::{Clock, Config, MOST_ITERATIONS};
use crate::optim::Status;
use crate::settings::Form;
use crate::{Error, Result};
use serde::{Deserialize, Serialize};

/// A run must stay under the goal for this many iterations to have converged.
const HOLD: u64 = 100;

/// How long a trial is, where its curves are sampled, and what counts as arriving.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Course {
    /// The times, on the config's clock, at which the scores are noted. The last is the end.
    pub times: Vec<u64>,
    /// A run has converged once its first score stays under this.
    pub goal: Option<f64>,
}

/// How one racer did in one trial.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Finish {
    /// The first score at each of the course's times. A racer that stopped keeps its last one.
    pub curve: Vec<f64>,
    /// All the scores at the end.
    pub scores: Vec<f64>,
    /// The status at the end.
    pub status: Status,
    /// The iteration and the cost from which it stayed under the goal, if it converged.
    pub converged_at: Option<(u64, u64)>,
}

/// How each racer did on one seed.
pub type Trial = Vec<Finish>;

impl Course {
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
            true => (0..=20).map(|k| at((f64::from(k) / 20.0).powi(2))).collect(),
            false => (0..=200).map(|k| at(f64::from(k) / 200.0)).collect(),
        };
        times.dedup();
        Ok(Self { times, goal })
    }

    /// The time at which a run ends.
    pub fn length(&self) -> u64 {
        self.times.last().copied().unwrap_or(0)
    }

    /// Runs every racer of `config` over the course.
    pub fn run(&self, config: &Config) -> Result<Trial> {
        config.entrants.iter().map(|entrant| self.run_one(config, entrant)).collect()
    }

    fn run_one(&self, config: &Config, entrant: &Entrant) -> Result<Finish> {
        let (problem, about) = (&*config.problem, &config.about);
        let mut runner = Runner::new(entrant, problem.start(), about.bound);
        let mut watch = Watch::new(self.goal.unwrap_or(f64::NEG_INFINITY), about.costly_score);
        let (mut scores, mut scored_at) = (problem.score(&runner.x)?, 0);
        watch.see(&runner, scores[0]);
        let mut curve = Vec::with_capacity(self.times.len());
        for &time in &self.times {
            while runner.step_within(entrant, config.clock, time)? {
                if self.goal.is_some() && !about.costly_score {
                    watch.see(&runner, problem.first_score(&runner.x)?);
                }
            }
            if runner.iteration > scored_at {
                (scores, scored_at) = (problem.score(&runner.x)?, runner.iteration);
                if about.costly_score {
                    watch.see(&runner, scores[0]);
                }
            }
            curve.push(scores[0]);
        }
        if let Some(error) = runner.rule.error() {
            return Err(Error::refused(error));
        }
        Ok(Finish { curve, scores, status: runner.status, converged_at: watch.verdict(&runner) })
    }
}

impl Config {
    /// How long a typical run is, on the config's clock.
    pub fn usual_length(&self) -> u64 {
        self.about.length * self.draw_time()
    }

    /// How long one draw of one item or sample takes, on the config's clock.
    pub fn draw_time(&self) -> u64 {
        if self.clock == Clock::Cost && self.about.items == 0 { self.about.pass_cost } else { 1 }
    }
}

/// Decides when a run converged: at the first iteration from which its score stays under the goal for
/// [`HOLD`] iterations, provided that the last [`HOLD`] scores also average under it. A costly score is
/// seen only at the course's times, and must stay under the goal to the end.
struct Watch {
    goal: f64,
    sparse: bool,
    /// The iteration and cost at which the present stretch under the goal began.
    since: Option<(u64, u64)>,
    held: Option<(u64, u64)>,
    recent: [f64; HOLD as usize],
    seen: usize,
}

impl Watch {
    fn new(goal: f64, sparse: bool) -> Self {
        Self { goal, sparse, since: None, held: None, recent: [0.0; HOLD as usize], seen: 0 }
    }

    fn see(&mut self, runner: &Runner, score: f64) {
        self.recent[self.seen % HOLD as usize] = score;
        self.seen += 1;
        self.since = (score < self.goal).then(|| self.since.unwrap_or((runner.iteration, runner.cost)));
        if self.held.is_none() {
            self.held = self.since.filter(|(first, _)| runner.iteration + 1 - first >= HOLD);
        }
    }

    fn verdict(&self, runner: &Runner) -> Option<(u64, u64)> {
        let recent = &self.recent[..self.seen.min(HOLD as usize)];
        match runner.status {
            Status::Diverged | Status::Lost => None,
            _ if self.sparse => self.since,
            // A racer that has stopped stays where it is for good.
            Status::Converged | Status::Stalled => self.since.and(self.held.or(self.since)),
            Status::Running => {
                self.held.filter(|_| recent.iter().sum::<f64>() < self.goal * recent.len() as f64)
            }
        }
    }
}
