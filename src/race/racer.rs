//! A racer with its past: the snapshots that rewind it, and the log behind its curve.

use super::config::RacerConfig;
use super::runner::RacerState;
use super::trace::{Log, Point};
use super::{About, Clock, Problem};
use crate::Result;
use crate::optim::Status;

/// A racer keeps at most this many snapshots, and fewer if all racers' would pass [`SNAPSHOT_BYTES`].
const MOST_SNAPSHOTS: u64 = 32;
const SNAPSHOT_BYTES: u64 = 256 << 20;

pub struct RacerHistory {
    pub runner: RacerState,
    pub log: Log,
    /// The states at iterations 0, `interval`, 2 · `interval` and so on.
    snapshots: Vec<RacerState>,
    interval: u64,
    /// When there are more snapshots than this, every other one is dropped.
    ration: usize,
    /// The last state that was scored off the log's grid.
    measured: Option<Point>,
    /// Where it was last sent. One that stopped short goes on to there if a change revives it.
    sent_to: (Clock, u64),
}

impl RacerHistory {
    pub fn new(entrant: &RacerConfig, problem: &dyn Problem, about: &About) -> Self {
        let runner = RacerState::new(entrant, problem.start(), about.bound);
        let log = Log::new(&runner, about.costly_score);
        let (snapshots, sent_to) = (vec![runner.clone()], (Clock::Iteration, 0));
        Self { snapshots, interval: 4, ration: 1, runner, log, measured: None, sent_to }
    }

    /// Sets how many snapshots it may keep, from the bytes that one state of all the racers takes.
    pub fn ration(&mut self, footprint: u64) {
        self.ration = (SNAPSHOT_BYTES / footprint.max(1)).clamp(2, MOST_SNAPSHOTS) as usize;
    }

    /// Goes forward as far as it can without passing `limit`.
    pub fn advance(&mut self, entrant: &RacerConfig, clock: Clock, limit: u64) -> Result<()> {
        self.sent_to = (clock, limit);
        while self.runner.step_within(entrant, clock, limit)? {
            self.log.note(&self.runner);
            if self.runner.iteration == self.snapshots.len() as u64 * self.interval {
                self.take_snapshot();
            }
        }
        Ok(())
    }

    /// Makes `count` more iterations, unless it stops.
    pub fn step(&mut self, entrant: &RacerConfig, count: u64) -> Result<()> {
        let from = match self.sent_to {
            (Clock::Iteration, sent) if self.runner.status != Status::Running => sent,
            _ => self.runner.iteration,
        };
        self.advance(entrant, Clock::Iteration, from + count)
    }

    /// The known state from which `target` is reached soonest.
    pub fn nearest_before(&self, clock: Clock, target: u64) -> &RacerState {
        let snapshot =
            &self.snapshots[self.snapshots.partition_point(|state| state.time(clock) <= target) - 1];
        if (snapshot.time(clock)..=target).contains(&self.runner.time(clock)) {
            &self.runner
        } else {
            snapshot
        }
    }

    /// Goes back or forward to the last state that does not pass `target`.
    pub fn seek(&mut self, entrant: &RacerConfig, clock: Clock, target: u64) -> Result<()> {
        let nearest = self.nearest_before(clock, target);
        if nearest.iteration != self.runner.iteration {
            self.runner = nearest.clone();
        }
        self.advance(entrant, clock, target)
    }

    /// Drops all that a change at `iteration` makes untrue, and replays to where the racer was sent.
    pub fn rewrite_from(&mut self, entrant: &RacerConfig, iteration: u64) -> Result<()> {
        self.snapshots.retain(|state| state.iteration <= iteration);
        self.log.forget_after(iteration);
        let now = self.runner.iteration;
        let (clock, limit) =
            if self.runner.status == Status::Running { (Clock::Iteration, now) } else { self.sent_to };
        if now > iteration {
            self.runner = self.snapshots[self.snapshots.len() - 1].clone();
        }
        self.advance(entrant, clock, limit)
    }

    /// The present state, scored.
    pub fn measure(&mut self, problem: &dyn Problem) -> Result<&Point> {
        if let Some(logged) =
            self.log.scored_until(self.runner.iteration).last().filter(|p| p.is_at(&self.runner))
        {
            return Ok(logged);
        }
        let point = match self.measured.take().filter(|point| point.is_at(&self.runner)) {
            Some(point) => point,
            None => Point::of(&self.runner).scored(problem)?,
        };
        Ok(self.measured.insert(point))
    }

    /// The present state, if it has been scored.
    pub fn measured(&self) -> Option<&Point> {
        self.measured.as_ref().filter(|point| point.is_at(&self.runner))
    }

    fn take_snapshot(&mut self) {
        self.snapshots.push(self.runner.clone());
        while self.snapshots.len() > self.ration {
            self.interval *= 2;
            self.snapshots.retain(|state| state.iteration % self.interval == 0);
        }
    }
}
