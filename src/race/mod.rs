//! Races: runs, traces, rewinding, statistics over many seeds, and tuning.
//!
//! This module knows update rules and the [`Problem`] trait, and no problem in particular.

mod config;
mod diagnosis;
mod inspect;
mod landscape;
mod problem;
mod racer;
mod runner;
mod setup;
mod statistics;
mod study;
mod trace;
mod track;
mod trial;
mod tuning;

pub use config::{Config, MOST_RACERS};
pub use diagnosis::{Diagnosis, Trouble};
pub use inspect::StepReport;
pub use landscape::Window;
pub use problem::{About, Catalogue, Clock, Objective, Outcome, Problem, ProblemKind, Score};
pub use statistics::Spread;
pub use study::{Curve, RacerSummary, RunSummary, Study, Summary};
pub use trace::Trace;
pub use track::{MOST_ITERATIONS, Race, Run};
pub use trial::{Course, Finish, Trial};
pub use tuning::{Heat, Rung, Tuned, Tuning};
