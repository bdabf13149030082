//! Races.

mod problem;

pub use problem::{About, Clock, Objective, Outcome, Problem, ProblemKind, Score};
