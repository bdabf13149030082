//! The race of decoders.

use super::field::NoisyGrid;
use super::racer::{self, Sweeper, Sweeping, kind};
use crate::crf::decoding::{expansion, improve};
use crate::crf::inference::messages::{Combine, Messages};
use crate::crf::patterns::Pattern;
use crate::crf::{Budget, Decoder};
use crate::optim::Kind;
use crate::race::{About, Objective, Problem, Score, ScoreRole};
use crate::settings::{Choice, Form, Value};
use crate::{Error, Result};
use std::sync::Arc;

const METHODS: [Kind; 4] = [
    kind("icm", "ICM", "Changes one pixel at a time, while that lowers the energy."),
    kind("maxProduct", "Max-product", "Belief propagation with a maximum in place of each sum."),
    kind("graphCut", "Graph cut", "Finds the lowest energy at once, but only with two labels."),
    kind(
        "alphaExpansion",
        "Alpha-expansion",
        "Lets one label at a time take the pixels that a graph cut gives it.",
    ),
];

const SCORES: [Score; 2] = [
    Score::primary("energy", "Energy E"),
    Score { key: "pixelError", label: "Wrong pixels", unit: "%", role: ScoreRole::Other },
];

/// One field, on which decoders race.
pub struct DecodingProblem {
    pub(super) field: NoisyGrid,
}

impl DecodingProblem {
    /// Reads the settings and makes the image. Fails on a setting that is not allowed.
    pub fn read(form: &mut Form, seed: u64) -> Result<Self> {
        Ok(Self { field: NoisyGrid::read(form, seed, 48, Pattern::Ring)? })
    }

    /// −S(y), counted from the score that all neighbours would have if they agreed.
    pub(super) fn energy(&self, labels: &[u8]) -> f64 {
        let potentials = self.field.potentials();
        self.field.coupling * potentials.graph.edge_count() as f64 - potentials.sum_at(labels)
    }
}

impl Problem for DecodingProblem {
    fn about(&self) -> About {
        racer::about(&SCORES, 20)
    }

    fn start(&self) -> Vec<f64> {
        vec![0.0; SCORES.len()]
    }

    fn score(&self, x: &[f64]) -> Result<Vec<f64>> {
        Ok(x.to_vec())
    }

    fn rules(&self) -> Option<&'static [Kind]> {
        Some(&METHODS)
    }

    fn objective(self: Arc<Self>, racer: &mut Form) -> Result<Box<dyn Objective>> {
        let potentials = self.field.potentials();
        let is = |decoder: Decoder| racer.given("kind") == Some(&Value::from(decoder.key()));
        let refuse =
            |reason| Err(Error::refused(format!("{} cannot run here: {reason}", racer.path("kind"))));
        let state = if is(Decoder::Icm) {
            State::Icm
        } else if is(Decoder::MaxProduct) {
            State::MaxProduct(Messages::uniform(&potentials, Combine::Max))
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
        Ok(Sweeping::boxed(Decoding { labels: potentials.best_alone(), problem: self, state }))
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
    /// The label whose move is next, and how many labels in a row have nothing more to gain.
    Expansion {
        alpha: u8,
        exhausted: usize,
    },
}

impl Sweeper for Decoding {
    fn sweep(&mut self) -> bool {
        let (potentials, labels) = (&self.problem.field.potentials(), &mut self.labels);
        let (nodes, k) = (0..labels.len(), potentials.label_count());
        match &mut self.state {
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
        }
    }

    fn scores(&self) -> Vec<f64> {
        vec![self.problem.energy(&self.labels), self.problem.field.pixel_error(self.labels.iter().copied())]
    }

    fn footprint(&self) -> u64 {
        self.problem.field.footprint()
    }
}
