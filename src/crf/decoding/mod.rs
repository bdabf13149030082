//! Decoding: one labelling with a high score.

pub(super) mod expansion;
mod graph_cut;

use super::inference::messages::{Combine, Messages};
use super::inference::{enumeration, sweep_to_rest};
use super::potentials::best_label;
use super::{Budget, Potentials};
use crate::Result;
use crate::settings::Choice;

/// Each change raises the score, so ICM ends by itself. This only guards against a cycle of roundings.
const MOST_ICM_SWEEPS: usize = 10_000;

/// A way to choose a labelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decoder {
    /// Graph cut or alpha-expansion where one can run; elsewhere max-product, improved by ICM.
    Auto,
    /// A minimum cut. It finds the best labelling, but only of a binary, submodular field.
    GraphCut,
    /// Lets each label in turn take over the pixels that a graph cut gives it, until none gains.
    AlphaExpansion,
    /// Iterated conditional modes: changes one label at a time, while that raises the score.
    Icm,
    /// Belief propagation with a maximum in place of each sum.
    MaxProduct,
    /// Each node's most probable label, by loopy belief propagation.
    Marginals,
    /// Max-product on a tree, or else the best of every labelling.
    Exact,
}

impl Choice for Decoder {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Auto, "auto", "Graph cuts where possible"),
        (Self::GraphCut, "graphCut", "Graph cut"),
        (Self::AlphaExpansion, "alphaExpansion", "Alpha-expansion"),
        (Self::Icm, "icm", "One pixel at a time (ICM)"),
        (Self::MaxProduct, "maxProduct", "Max-product"),
        (Self::Marginals, "marginals", "Largest marginals"),
        (Self::Exact, "exact", "Exact (tiny images and chains)"),
    ];
}

/// A labelling with its score.
#[derive(Clone, Debug)]
pub struct Decoded {
    /// A label for each node.
    pub labels: Vec<u8>,
    /// S(y).
    pub score: f64,
}

impl Decoder {
    /// Decodes. Fails, with the reason, if graph cuts do not apply or exact decoding would take too long.
    pub fn run(self, potentials: &Potentials, budget: Budget) -> Result<Decoded> {
        let loopy = |combine| Messages::loopy(potentials, combine, budget).0;
        let labels = match self {
            Self::Auto => graph_cut::best(potentials)
                .or_else(|_| expansion::best(potentials))
                .unwrap_or_else(|_| icm(potentials, loopy(Combine::Max).labelling(potentials))),
            Self::GraphCut => graph_cut::best(potentials)?,
            Self::AlphaExpansion => expansion::best(potentials)?,
            Self::Icm => icm(potentials, potentials.best_alone()),
            Self::MaxProduct => loopy(Combine::Max).labelling(potentials),
            Self::Marginals => loopy(Combine::Sum)
                .marginals(potentials)
                .node
                .chunks(potentials.label_count())
                .map(best_label)
                .collect(),
            Self::Exact if potentials.graph.is_forest() => {
                Messages::on_forest(potentials, Combine::Max).labelling(potentials)
            }
            Self::Exact => enumeration::best(potentials)?,
        };
        Ok(Decoded { score: potentials.sum_at(&labels), labels })
    }
}

/// Iterated conditional modes (Besag 1986).
fn icm(potentials: &Potentials, mut labels: Vec<u8>) -> Vec<u8> {
    sweep_to_rest(potentials, MOST_ICM_SWEEPS, |node| improve(potentials, &mut labels, node));
    labels
}

/// Gives one node its best label, given its neighbours', and says whether that raised the score.
pub(super) fn improve(potentials: &Potentials, labels: &mut [u8], node: usize) -> bool {
    let scores = potentials.given_neighbours(node, labels);
    let best = best_label(&scores[..potentials.label_count()]);
    let improves = scores[usize::from(best)] > scores[usize::from(labels[node])];
    if improves {
        labels[node] = best;
    }
    improves
}
