//! Races: runs, traces, rewinding, statistics over many seeds, and tuning.
//!
//! This module knows update rules and the [`Problem`] trait, and no problem in particular.

mod about;
mod builder;
mod clock;
mod config;
mod convergence;
mod curve;
mod diagnosis;
mod evaluator;
mod history;
mod inspect;
mod landscape;
mod method;
mod optimum;
mod problem;
#[expect(clippy::module_inception, reason = "the file is named after the type that it holds")]
mod race;
mod recording;
mod sampler;
mod setup;
mod state;
mod statistics;
mod step_grid;
mod step_settings;
mod study;
mod trace;
mod trial;
mod tuning;

pub use about::{About, ParamGroup, Score, ScoreRole, Scores};
pub use builder::{RaceSettings, Settings};
pub use clock::{Clock, Moment};
pub use config::{Config, MOST_RACERS};
pub use curve::{Crossing, Crossings, Curve};
pub use diagnosis::{Diagnosis, Trouble};
pub use inspect::{NextBatch, StepReport};
pub use landscape::Window;
pub use method::{Method, MethodProblem, OwnCode, ReadOwnCode, RuleInfo};
pub use problem::{BatchUse, Catalogue, Objective, Optimum, Outcome, Problem, ProblemKind, Solves};
pub use race::{MOST_ITERATIONS, Race, Run};
pub use recording::{Path, Recording};
pub use sampler::ItemSampler;
pub use statistics::Spread;
pub use step_grid::StepResult;
pub(crate) use step_settings::rounded;
pub use study::{RacerSummary, RunSummary, Study, Summary};
pub use trace::Trace;
pub use trial::{Trial, TrialPlan, TrialResult};
pub use tuning::{Tuned, Tuning, TuningJob, TuningOutcome};
