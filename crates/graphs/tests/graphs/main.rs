//! Tests of the crate through its public names.

mod approximate;
mod decoding;
mod editing;
mod exact;
mod files;
mod learning;
mod support;
