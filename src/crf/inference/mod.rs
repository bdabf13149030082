//! Inference: the marginals of a field, and its normalizer Z.

mod beliefs;
mod budget;
pub(super) mod enumeration;
pub(super) mod gibbs;
pub(super) mod mean_field;
pub(super) mod messages;
pub(super) mod tree_reweighted;

pub use beliefs::Beliefs;
pub(super) use beliefs::bethe;
pub use budget::Budget;
pub(super) use budget::sweep_to_rest;

use super::Potentials;
use crate::Result;
use crate::random::Generator;
use crate::settings::Choice;
use messages::{Combine, Messages};

/// A way to find marginals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inference {
    /// Loopy belief propagation, with the Bethe estimate of log Z.
    Lbp,
    /// Tree-reweighted belief propagation. Its log Z is a convex upper bound, and is exact on a tree.
    Trbp,
    /// Independent nodes fitted to the field. Its log Z is a lower bound.
    MeanField,
    /// Message passing on a tree, or else a sum over every labelling.
    Exact,
    /// Averages over two Markov chains. Its log Z is the Bethe formula at the sampled marginals.
    Gibbs,
}

impl Choice for Inference {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Lbp, "lbp", "Loopy belief propagation"),
        (Self::Trbp, "trbp", "Tree-reweighted belief propagation"),
        (Self::MeanField, "meanField", "Mean field"),
        (Self::Exact, "exact", "Exact (tiny images and chains)"),
        (Self::Gibbs, "gibbs", "Gibbs sampling"),
    ];
}

impl Budget {
    /// What a race scores and draws with.
    pub fn for_scores(inference: Inference) -> Self {
        match inference {
            // It stops close to where UGM does.
            Inference::Lbp => Self { tolerance: 1e-4, ..Self::QUICK },
            // Enough to tell which label a pixel takes most often.
            Inference::Gibbs => Self { max_sweeps: 12, ..Self::QUICK },
            _ => Self::QUICK,
        }
    }
}

impl Inference {
    /// Whether it sweeps until it converges, and so has a tolerance that it may fail to meet.
    pub(super) fn iterates(self) -> bool {
        matches!(self, Self::Lbp | Self::Trbp | Self::MeanField)
    }

    /// Runs the method. Only Gibbs sampling draws from `generator`.
    /// Fails, at once, only if exact inference would take too long.
    pub fn run(self, potentials: &Potentials, budget: Budget, generator: &mut Generator) -> Result<Beliefs> {
        let (marginals, converged) = match self {
            Self::Lbp => {
                let (messages, converged) = Messages::loopy(potentials, Combine::Sum, budget);
                (messages.marginals(potentials), converged)
            }
            Self::MeanField => mean_field::marginals(potentials, budget),
            Self::Gibbs => gibbs::marginals(potentials, budget.max_sweeps, generator),
            Self::Exact | Self::Trbp if potentials.graph.is_forest() => {
                (Messages::on_forest(potentials, Combine::Sum).marginals(potentials), true)
            }
            Self::Trbp => return Ok(tree_reweighted::beliefs(potentials, budget)),
            Self::Exact => return enumeration::beliefs(potentials),
        };
        Ok(Beliefs { log_z: bethe(potentials, &marginals), marginals, converged })
    }
}
