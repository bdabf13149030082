//! The update rules.

mod course;
mod defaults;
mod dual;
mod more_garbow_hillstrom;
mod rules;
mod stopping;
mod verdict;
