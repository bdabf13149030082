//! The race: several racers on one problem, moved together.

use super::config::RacerConfig;
use super::history::RacerHistory;
use super::state::RacerState;
use super::{Catalogue, Clock, Config, Method, Objective, Problem, Scores, Solves, Trace};
use crate::optim::{Status, StopReason};
use crate::settings::Value;
use crate::{Error, Result};
use serde::Serialize;

/// The most iterations that one call may ask of a racer.
pub const MOST_ITERATIONS: u64 = 10_000_000;

/// Where one racer stands.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Run {
    /// Its parameters, in the user's units. They are always finite.
    pub params: Vec<f64>,
    /// For a fit, the same model in the table's own units, laid out as the parameters are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weights: Option<Vec<f64>>,
    /// The iterations made.
    pub iteration: u64,
    /// The work done, in the problem's unit of cost.
    pub cost: u64,
    /// Whether it is running, or why it stopped.
    pub status: Status,
    /// Why it stopped short of a minimum, if more is known than its status says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<StopReason>,
    /// That reason in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Run {
    pub(super) fn of(state: &RacerState, problem: &dyn Problem, units: &[f64]) -> Self {
        let params: Vec<f64> = state.x.iter().zip(units).map(|(x, unit)| x / unit).collect();
        Self {
            weights: problem.weights(&params),
            params,
            iteration: state.iteration,
            cost: state.cost,
            status: state.status,
            reason: state.stop.as_ref().map(|stop| stop.reason),
            error: state.stop.as_ref().map(|stop| stop.words.clone()),
        }
    }
}

/// Racers on one problem. The state after an iteration is a pure function of the config, however it is reached.
pub struct Race {
    pub(super) config: Config,
    pub(super) racers: Vec<RacerHistory>,
    pub(super) units: Vec<f64>,
    pub(super) optimum: std::sync::OnceLock<Option<super::Optimum>>,
}

impl Race {
    /// Puts every racer at the start. Fails as [`Config::read`] does.
    pub fn new(config: &Value, catalogue: &Catalogue) -> Result<Self> {
        let config = Config::read(config, catalogue)?;
        let racers = config
            .racers
            .iter()
            .map(|racer_config| RacerHistory::new(racer_config, &*config.problem, &config.about));
        let mut race = Self {
            racers: racers.collect(),
            units: config.problem.units(),
            optimum: Default::default(),
            config,
        };
        race.limit_snapshots();
        Ok(race)
    }

    /// The checked config.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Every racer that is still running makes `count` iterations. Fails past [`MOST_ITERATIONS`].
    pub fn step(&mut self, count: u64) -> Result<()> {
        if count > MOST_ITERATIONS {
            return Err(Error::invalid("count", count, format!("at most {MOST_ITERATIONS} in one call")));
        }
        for (racer, racer_config) in self.racers.iter_mut().zip(&self.config.racers) {
            racer.step(racer_config, count)?;
        }
        Ok(())
    }

    /// Each racer goes on as far as it can without its cost passing `cost`. None goes back.
    pub fn advance_to(&mut self, cost: u64) -> Result<()> {
        self.check_reach(Clock::Cost, cost)?;
        for (racer, racer_config) in self.racers.iter_mut().zip(&self.config.racers) {
            racer.advance(racer_config, Clock::Cost, cost)?;
        }
        Ok(())
    }

    /// Each racer goes back or forward to its last state that does not pass `target` on `clock`.
    pub fn seek(&mut self, clock: Clock, target: u64) -> Result<()> {
        self.check_reach(clock, target)?;
        for (racer, racer_config) in self.racers.iter_mut().zip(&self.config.racers) {
            racer.seek(racer_config, clock, target)?;
        }
        Ok(())
    }

    /// The least cost at which some racer makes its next iteration, or `None` if all have stopped.
    pub fn next_cost(&mut self) -> Result<Option<u64>> {
        let racers = self.racers.iter_mut().zip(&self.config.racers);
        let costs = racers
            .filter(|(racer, _)| racer.state.status == Status::Running)
            .map(|(racer, racer_config)| racer.state.next_cost(racer_config));
        Ok(costs.collect::<Result<Vec<_>>>()?.into_iter().min())
    }

    /// The time on the config's clock at which the race has made `count` more iterations than at `time`. On the clock of
    /// cost, they are those of the racer that moves next. It may leave the race at `time`, and fails as [`Race::seek`].
    pub fn time_after(&mut self, time: u64, count: u64) -> Result<u64> {
        if self.config.clock == Clock::Iteration || count == 0 {
            return Ok(time.saturating_add(count));
        }
        self.seek(Clock::Cost, time)?;
        let Some(first) = self.next_cost()? else { return Ok(time) };
        let before = self.racers.iter().map(|racer| racer.state.cost).filter(|&cost| cost < first).max();
        Ok(first.saturating_add((count - 1).saturating_mul(first - before.unwrap_or(first))))
    }

    /// Adds `{ racer, iteration, set }` to the config. The race is then as if it had always been there.
    pub fn change(&mut self, change: &Value) -> Result<()> {
        let (racer, iteration) = self.config.add_change("change", change)?;
        self.limit_snapshots();
        self.racers[racer].rewrite_from(&self.config.racers[racer], iteration)
    }

    /// Where each racer stands, in the order given.
    pub fn runs(&self) -> Vec<Run> {
        self.racers.iter().map(|racer| Run::of(&racer.state, &*self.config.problem, &self.units)).collect()
    }

    /// For each racer, how its inner solves have gone, if it makes any.
    pub fn solves(&self) -> Vec<Option<Solves>> {
        self.racers.iter().map(|racer| racer.state.descent().ok()?.objective.solves()).collect()
    }

    /// Each racer's scores now. They are never counted as cost.
    pub fn measure(&mut self) -> Result<Vec<Scores>> {
        let problem = &*self.config.problem;
        let racers = self.racers.iter_mut().zip(&self.config.racers);
        racers
            .map(|(racer, racer_config)| {
                Ok(Scores::new(&self.config.about, racer.measure(problem, racer_config)?.scores.clone()))
            })
            .collect()
    }

    /// Each racer's scores at exactly `time` on the config's clock, which a thinned curve may not hold.
    /// The race does not move. Fails as [`Race::seek`] does.
    pub fn scores_at(&self, time: u64) -> Result<Vec<Scores>> {
        let Config { clock, problem, racers, .. } = &self.config;
        self.check_reach(*clock, time)?;
        let replay = |(racer, racer_config): (&RacerHistory, &RacerConfig)| {
            let mut state = racer.nearest_before(*clock, time).clone();
            while state.step_within(racer_config, *clock, time)? {}
            Ok(Scores::new(&self.config.about, racer_config.score(&**problem, state.iteration, &state.x)?))
        };
        self.racers.iter().zip(racers).map(replay).collect()
    }

    /// One racer's objective, in its present state. Fails if there is no such racer, or if it is a method.
    pub fn objective(&self, racer: usize) -> Result<&dyn Objective> {
        Ok(&*self.racer(racer)?.state.descent()?.objective)
    }

    /// Each racer, as it stands. Fails unless all are methods of this type.
    pub fn methods<M: Method>(&self) -> Result<Vec<&M>> {
        let methods = self.racers.iter().map(|racer| racer.state.method()).collect::<Option<_>>();
        methods.ok_or_else(|| Error::refused("this race makes no sweeps"))
    }

    /// Each racer's curve, from the start to where it stands.
    pub fn trace(&mut self) -> Result<Vec<Trace>> {
        self.score_traces(usize::MAX)?;
        self.measure()?;
        let traces = self.scored_traces(&Vec::from_iter(0..self.units.len()))?;
        Ok(traces.into_iter().map(|trace| trace.with_weights(&*self.config.problem)).collect())
    }

    /// Scores at most `most` more points of each curve, and says whether none is left.
    /// With [`Race::scored_traces`] it lets a page spread the work over frames.
    pub fn score_traces(&mut self, most: usize) -> Result<bool> {
        let mut done = true;
        for (racer, racer_config) in self.racers.iter_mut().zip(&self.config.racers) {
            done &= racer.log.score(&*self.config.problem, racer_config, racer.state.iteration, most)?;
        }
        Ok(done)
    }

    /// The curves as far as they are scored, with a column for each of the parameters with these indices.
    /// Fails if there is no such parameter.
    pub fn scored_traces(&self, params: &[usize]) -> Result<Vec<Trace>> {
        self.check_params(params)?;
        Ok((0..self.racers.len()).map(|racer| self.scored_trace(racer, params)).collect())
    }

    pub(super) fn scored_trace(&self, racer: usize, params: &[usize]) -> Trace {
        let racer = &self.racers[racer];
        let points = racer.log.scored_until(racer.state.iteration);
        Trace::new(points, racer.measured(), params, &self.units, self.config.about.scores.len())
    }

    pub(super) fn check_params(&self, params: &[usize]) -> Result<()> {
        match params.iter().find(|&&index| index >= self.units.len()) {
            Some(index) => Err(Error::invalid("parameter", index, format!("under {}", self.units.len()))),
            None => Ok(()),
        }
    }

    pub(super) fn racer(&self, index: usize) -> Result<&RacerHistory> {
        let allowed = || format!("from 0 to {}", self.racers.len() - 1);
        self.racers.get(index).ok_or_else(|| Error::invalid("racer", index, allowed()))
    }

    fn limit_snapshots(&mut self) {
        let footprint = self.config.footprint();
        self.racers.iter_mut().for_each(|racer| racer.limit_snapshots(footprint));
    }

    /// Refuses a target that is more than [`MOST_ITERATIONS`] away, at the racer's present cost a step.
    fn check_reach(&self, clock: Clock, target: u64) -> Result<()> {
        for (racer, racer_config) in self.racers.iter().zip(&self.config.racers) {
            let from = racer.nearest_before(clock, target);
            let distance = target - from.time(clock);
            if distance <= MOST_ITERATIONS || from.status != Status::Running {
                continue;
            }
            let (key, each) = match clock {
                Clock::Iteration => ("iteration", 1),
                Clock::Cost => ("cost", from.clone().asking_cost(racer_config)?.max(1)),
            };
            if distance / each > MOST_ITERATIONS {
                return Err(Error::invalid(
                    key,
                    target,
                    format!("at most {MOST_ITERATIONS} iterations away"),
                ));
            }
        }
        Ok(())
    }
}
