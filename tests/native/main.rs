//! The crate's integration tests, in one binary so that they link once.
#![cfg(not(target_arch = "wasm32"))]

mod crf;
mod fit;
mod formula;
mod notation;
mod optimizers;
mod overview;
mod race;
mod registration;
mod released_manual;
mod samples;
mod support;
mod table;
mod theory;
mod threads;
