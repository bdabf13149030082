//! A racer with its past: the snapshots that rewind it, and the log behind its curve.

use super::config::RacerConfig;
use super::state::RacerState;
use super::trace::{Log, Point};
use super::{About, Clock, Problem};
use crate::Result;
use crate::optim::Status;

/// A racer keeps at most this many snapshots, and fewer if all racers' would pass [`SNAPSHOT_BYTES`].
const MOST_SNAPSHOTS: u64 = 32;
const SNAPSHOT_BYTES: u64 = 256 << 20;

pub struct RacerHistory {
    pub state: RacerState,
    pub log: Log,
    /// The states at iterations 0, `interval`, 2 · `interval` and so on.
    snapshots: Vec<RacerState>,
    interval: u64,
    /// When there are more snapshots than this, every other one is dropped.
    most_snapshots: usize,
    /// The last state that was scored off the log's grid.
    measured: Option<Point>,
    /// Where it was last sent. One that stopped short goes on to there if a change revives it.
    sent_to: (Clock, u64),
}

impl RacerHistory {
    pub fn new(racer_config: &RacerConfig, problem: &dyn Problem, about: &About) -> Self {
        let state = RacerState::new(racer_config, problem.start(), about.bound);
        let log = Log::new(&state, about.costly_score);
        let (snapshots, sent_to) = (vec![state.clone()], (Clock::Iteration, 0));
        Self { snapshots, interval: 4, most_snapshots: 1, state, log, measured: None, sent_to }
    }

    /// Sets how many snapshots it may keep, from the bytes that one state of all the racers takes.
    pub fn limit_snapshots(&mut self, footprint: u64) {
        self.most_snapshots = (SNAPSHOT_BYTES / footprint.max(1)).clamp(2, MOST_SNAPSHOTS) as usize;
    }

    /// Goes forward as far as it can without passing `limit`.
    pub fn advance(&mut self, racer_config: &RacerConfig, clock: Clock, limit: u64) -> Result<()> {
        self.sent_to = (clock, limit);
        while self.state.step_within(racer_config, clock, limit)? {
            self.log.note(&self.state);
            if self.state.iteration == self.snapshots.len() as u64 * self.interval {
                self.take_snapshot();
            }
        }
        Ok(())
    }

    /// Makes `count` more iterations, unless it stops.
    pub fn step(&mut self, racer_config: &RacerConfig, count: u64) -> Result<()> {
        let from = match self.sent_to {
            (Clock::Iteration, sent) if self.state.status != Status::Running => sent,
            _ => self.state.iteration,
        };
        self.advance(racer_config, Clock::Iteration, from + count)
    }

    /// The known state from which `target` is reached soonest.
    pub fn nearest_before(&self, clock: Clock, target: u64) -> &RacerState {
        let snapshot =
            &self.snapshots[self.snapshots.partition_point(|state| state.time(clock) <= target) - 1];
        if (snapshot.time(clock)..=target).contains(&self.state.time(clock)) { &self.state } else { snapshot }
    }

    /// Goes back or forward to the last state that does not pass `target`.
    pub fn seek(&mut self, racer_config: &RacerConfig, clock: Clock, target: u64) -> Result<()> {
        let nearest = self.nearest_before(clock, target);
        if nearest.iteration != self.state.iteration {
            self.state = nearest.clone();
        }
        self.advance(racer_config, clock, target)
    }

    /// Drops all that a change at `iteration` makes untrue, and replays to where the racer was sent.
    pub fn rewrite_from(&mut self, racer_config: &RacerConfig, iteration: u64) -> Result<()> {
        self.snapshots.retain(|state| state.iteration <= iteration);
        self.log.forget_after(iteration);
        self.measured = None;
        let now = self.state.iteration;
        let (clock, limit) =
            if self.state.status == Status::Running { (Clock::Iteration, now) } else { self.sent_to };
        if now > iteration {
            self.state = self.snapshots[self.snapshots.len() - 1].clone();
        }
        self.advance(racer_config, clock, limit)
    }

    /// The present state, scored.
    pub fn measure(&mut self, problem: &dyn Problem, racer_config: &RacerConfig) -> Result<&Point> {
        if let Some(logged) =
            self.log.scored_until(self.state.iteration).last().filter(|p| p.is_at(&self.state))
        {
            return Ok(logged);
        }
        let point = match self.measured.take().filter(|point| point.is_at(&self.state)) {
            Some(point) => point,
            None => Point::of(&self.state).scored(problem, racer_config)?,
        };
        Ok(self.measured.insert(point))
    }

    /// The present state, if it has been scored.
    pub fn measured(&self) -> Option<&Point> {
        self.measured.as_ref().filter(|point| point.is_at(&self.state))
    }

    fn take_snapshot(&mut self) {
        self.snapshots.push(self.state.clone());
        while self.snapshots.len() > self.most_snapshots {
            self.interval *= 2;
            self.snapshots.retain(|state| state.iteration % self.interval == 0);
        }
    }
}
