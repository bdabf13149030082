//! The menu of methods, which graphs and grids share.

use super::own::Own;
use crate::Result;
use crate::graphs::{Decoder, DecoderKind, EstimatorKind, Field};
use crate::race::{ReadOwnCode, RuleInfo};
use crate::settings::{Choice, Form};
use std::sync::Arc;

const fn info(key: &'static str, label: &'static str, group: &'static str, help: &'static str) -> RuleInfo {
    RuleInfo { key, label, help, group, available: true }
}

pub const OWN_SAMPLER: RuleInfo =
    info("custom", "My sampler", "Your own", "A Markov chain that you write in JavaScript.");
pub const OWN_DECODER: RuleInfo =
    info("custom", "My decoder", "Your own", "A search that you write in JavaScript.");

/// The decoders that only grids have.
pub const GRAPH_CUTS: [RuleInfo; 2] = [
    info("graphCut", "Graph cut", "Decoders", "Finds the lowest energy at once, but only with two labels."),
    info(
        "alphaExpansion",
        "Alpha-expansion",
        "Decoders",
        "Lets one label at a time take the pixels that a graph cut gives it.",
    ),
];

pub fn estimator_info(kind: EstimatorKind) -> RuleInfo {
    let group = match kind {
        EstimatorKind::Elimination | EstimatorKind::JunctionTree => "Exact",
        _ if kind.is_sampler() => "Sampling",
        _ => "Approximate",
    };
    info(kind.key(), kind.label(), group, kind.help())
}

pub fn decoder_info(kind: DecoderKind) -> RuleInfo {
    info(kind.key(), kind.label(), "Decoders", kind.help())
}

/// The key of each method. Some come twice.
pub fn method_keys() -> impl Iterator<Item = &'static str> {
    let (estimators, decoders) = (EstimatorKind::ALL.iter(), DecoderKind::ALL.iter());
    estimators.map(|kind| kind.1).chain(decoders.map(|kind| kind.1)).chain(GRAPH_CUTS.map(|kind| kind.key))
}

/// Starts the decoder with this key, or else the user's own.
pub fn start_decoder(
    key: &str,
    own_code: Option<ReadOwnCode>,
    racer: &mut Form,
    field: &Arc<Field>,
    start: Vec<usize>,
    seed: u64,
) -> Result<Box<dyn Decoder>> {
    match DecoderKind::from_key(key) {
        Some(kind) => kind.start(field, start, racer, seed),
        None => Ok(Box::new(Own::decoder(own_code, racer, field, start, seed)?)),
    }
}
