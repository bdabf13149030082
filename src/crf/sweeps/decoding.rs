//! The race of decoders.

use super::field::NoisyGrid;
use crate::crf::decoding::{expansion, improve};
use crate::crf::inference::messages::{Combine, Messages};
use crate::crf::patterns::Pattern;
use crate::crf::{Budget, Decoder};
use crate::graphs::{self, DecoderKind};
use crate::inference::{GRAPH_CUTS, OWN_DECODER, decoder_info, start_decoder};
use crate::race::{Method, MethodProblem, ReadOwnCode, RuleInfo, Score, ScoreRole};
use crate::settings::{Choice, Form};
use crate::{Error, Result};
use std::sync::Arc;

const SCORES: [Score; 2] = [
    Score::primary("energy", "Energy E"),
    Score { key: "pixelError", label: "Wrong pixels", unit: "%", role: ScoreRole::Other },
];

/// One field, on which decoders race.
pub struct DecodingProblem {
    pub(super) field: NoisyGrid,
    seed: u64,
}

impl DecodingProblem {
    /// Reads the settings and makes the image. Fails on a setting that is not allowed.
    pub fn read(form: &mut Form, seed: u64) -> Result<Self> {
        Ok(Self { field: NoisyGrid::read(form, seed, 48, Pattern::Ring)?, seed })
    }

    /// −S(y), counted from the score that all neighbours would have if they agreed.
    pub(super) fn energy(&self, labels: &[u8]) -> f64 {
        self.energy_of_score(self.field.potentials().sum_at(labels))
    }

    fn energy_of_score(&self, score: f64) -> f64 {
        self.field.coupling * self.field.potentials().graph.edge_count() as f64 - score
    }
}

impl MethodProblem for DecodingProblem {
    fn scores(&self) -> Vec<Score> {
        SCORES.to_vec()
    }

    fn length(&self) -> u64 {
        20
    }

    fn kinds(&self) -> Vec<RuleInfo> {
        let general = DecoderKind::ALL.iter().filter(|kind| kind.0 != DecoderKind::Exact);
        general.map(|kind| decoder_info(kind.0)).chain(GRAPH_CUTS).chain([OWN_DECODER]).collect()
    }

    fn start_method(
        self: Arc<Self>,
        key: &str,
        racer: &mut Form,
        own_code: Option<ReadOwnCode>,
    ) -> Result<Box<dyn Method>> {
        let (grid, is) = (&self.field, |decoder: Decoder| key == decoder.key());
        let potentials = grid.potentials();
        let path = racer.path("kind");
        let refuse = |reason| Err(Error::refused(format!("{path} cannot run here: {reason}")));
        let state = if is(Decoder::Icm) {
            State::Icm
        } else if is(Decoder::MaxProduct) {
            State::MaxProduct(Messages::uniform(&potentials, Combine::Max))
        } else if !is(Decoder::GraphCut) && !is(Decoder::AlphaExpansion) {
            State::General(start_decoder(
                key,
                own_code,
                racer,
                grid.general(),
                grid.general_start(),
                self.seed,
            )?)
        } else if self.field.coupling < 0.0 {
            return refuse(
                "graph cuts need neighbours that prefer to agree, so the coupling must not be negative",
            );
        } else if is(Decoder::AlphaExpansion) {
            State::Expansion { alpha: 0, exhausted: 0 }
        } else if self.field.label_count() > 2 {
            return refuse("a graph cut separates only two labels. Alpha-expansion takes more");
        } else {
            State::GraphCut
        };
        Ok(Box::new(Decoding { labels: potentials.best_alone(), problem: self, state }))
    }
}

/// One racer.
#[derive(Clone)]
pub struct Decoding {
    problem: Arc<DecodingProblem>,
    state: State,
    pub labels: Vec<u8>,
}

#[derive(Clone)]
enum State {
    Icm,
    MaxProduct(Messages),
    GraphCut,
    /// A decoder for any graph. The others have kernels for grids, by whose sweeps saved experiments replay.
    General(Box<dyn graphs::Decoder>),
    /// The label whose move is next, and how many labels in a row have nothing more to gain.
    Expansion {
        alpha: u8,
        exhausted: usize,
    },
}

impl Decoding {
    /// An energy that no labelling is under, if the decoder has proved one.
    pub fn least_energy(&self) -> Option<f64> {
        let State::General(decoder) = &self.state else { return None };
        decoder.bound().map(|score| self.problem.energy_of_score(score))
    }
}

impl Method for Decoding {
    fn sweep(&mut self) -> Result<bool> {
        let (potentials, labels) = (&self.problem.field.potentials(), &mut self.labels);
        let (nodes, k) = (0..labels.len(), potentials.label_count());
        Ok(match &mut self.state {
            State::General(decoder) => {
                let has_ended = decoder.sweep()?;
                *labels = self.problem.field.labels_of(decoder.states());
                has_ended
            }
            State::Icm => nodes.filter(|&node| improve(potentials, labels, node)).count() == 0,
            State::MaxProduct(messages) => {
                let change = nodes.map(|node| messages.send(potentials, node)).fold(0.0, f64::max);
                *labels = messages.labelling(potentials);
                change <= Budget::QUICK.tolerance
            }
            State::GraphCut => {
                // From label 0 everywhere, the move towards label 1 can reach any labelling.
                labels.fill(0);
                expansion::expand(potentials, labels, 1);
                true
            }
            State::Expansion { alpha, exhausted } => {
                *exhausted = if expansion::expand(potentials, labels, *alpha) { 1 } else { *exhausted + 1 };
                *alpha = (*alpha + 1) % k as u8;
                *exhausted == k
            }
        })
    }

    fn scores(&self) -> Vec<f64> {
        vec![self.problem.energy(&self.labels), self.problem.field.pixel_error(self.labels.iter().copied())]
    }

    fn footprint(&self) -> u64 {
        self.problem.field.footprint()
    }
}
