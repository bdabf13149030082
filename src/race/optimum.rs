//! The best point of a problem, which plots measure from.

use super::config::RacerConfig;
use super::state::RacerState;
use super::{Clock, Config, Optimum, Race};
use crate::Result;
use crate::optim::Status;
use crate::optim::vector::{difference, largest};
use crate::settings::Value;

/// The first of these that can run on a convex problem solves it.
const SOLVERS: [&str; 3] = ["lbfgs", "fista", "admm"];
/// The solver makes at most this many iterations, and about this many multiplications.
const MOST_ITERATIONS: u64 = 20_000;
const MOST_WORK: u64 = 300_000_000;
/// It has arrived once its moves are under this share of its largest parameter, this many times in a row.
const AT_REST: f64 = 1e-13;
const RESTING_ITERATIONS: u32 = 5;

impl Config {
    /// Runs a racer that is not in the race, for as long as `visit` says so. It is shown each state.
    pub(crate) fn run_aside(
        &self,
        racer: &Value,
        iterations: u64,
        mut visit: impl FnMut(&[f64], &dyn crate::optim::Rule) -> bool,
    ) -> Result<Status> {
        let racer = RacerConfig { first: self.setup("", 0, racer)?, changes: Vec::new() };
        let mut state = RacerState::new(&racer, self.problem.start(), self.about.bound);
        while state.step_within(&racer, Clock::Iteration, iterations)?
            && visit(&state.x, &*state.descent()?.rule)
        {}
        Ok(state.status)
    }

    fn solve(&self) -> Option<Optimum> {
        let objective = &self.racers[0].first.descent()?.objective;
        let is_smooth = objective.split().filter(|split| split.is_convex)?.is_smooth;
        let work = (self.about.items.max(self.about.params.len()) * self.about.params.len()) as u64;
        SOLVERS.into_iter().filter(|&kind| is_smooth || kind == "admm").find_map(|kind| {
            let (mut last, mut resting) = (self.problem.start(), 0);
            let first_size = largest(&last);
            let visit = |x: &[f64], _: &dyn crate::optim::Rule| {
                resting = if largest(&difference(x, &last)) <= AT_REST * largest(x).max(first_size) {
                    resting + 1
                } else {
                    0
                };
                last.copy_from_slice(x);
                kind == "lbfgs" || resting < RESTING_ITERATIONS
            };
            let status = self
                .run_aside(
                    &Value::object([("kind", kind.into())]),
                    MOST_ITERATIONS.min(MOST_WORK / work),
                    visit,
                )
                .ok()?;
            let value = self.problem.primary_score(&last).ok();
            let has_arrived =
                status == Status::Converged || (status == Status::Running && resting >= RESTING_ITERATIONS);
            Some(value.filter(|_| has_arrived).map(|value| Optimum { value, points: vec![last] }))
        })?
    }
}

impl Race {
    /// The problem's optimum, if the problem knows it, or is convex and can be solved in about a second.
    pub fn optimum(&self) -> Option<&Optimum> {
        self.optimum.get_or_init(|| self.config.problem.optimum().or_else(|| self.config.solve())).as_ref()
    }

    /// A copy of the objective that a racer began with. Fails if there is no such racer, or if it is a method.
    pub(crate) fn fresh_objective(&self, racer: usize) -> Result<Box<dyn super::Objective>> {
        self.objective(racer)?;
        let descent = self.config.racers[racer].first.descent();
        descent
            .map(|descent| descent.objective.clone())
            .ok_or_else(|| crate::Error::refused("it descends no objective"))
    }
}
