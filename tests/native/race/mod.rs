//! Races, studies and tuning.

mod diagnosis;
mod limits;
mod properties;
mod replay;
mod study;
mod tuning;
