//! Inference: the marginals of a field, and its normalizer Z.

pub(super) mod enumeration;
pub(super) mod gibbs;
pub(super) mod mean_field;
pub(super) mod messages;
pub(super) mod tree_reweighted;

use super::{Potentials, Table};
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

/// When an iterative method stops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    /// It has converged once a sweep changes no message's log-odds (in mean field, no marginal) by more.
    pub tolerance: f64,
    /// It gives up after this many sweeps. Gibbs sampling always makes this many.
    pub max_sweeps: usize,
}

impl Budget {
    /// Enough to train on, with UGM's cap on sweeps.
    pub const QUICK: Self = Self { tolerance: 1e-3, max_sweeps: 100 };
    /// For numbers that someone will read.
    pub const PRECISE: Self = Self { tolerance: 1e-8, max_sweeps: 1000 };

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

/// The result of inference.
#[derive(Clone, Debug)]
pub struct Beliefs {
    /// The logarithm of the normalizer, or the method's estimate of it.
    pub log_z: f64,
    /// The probability of each label, and of each pair of labels on an edge.
    pub marginals: Table,
    /// Whether the method met its tolerance. For Gibbs sampling: whether its two chains agree.
    pub converged: bool,
}

impl Inference {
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

/// Expected score + Σ edge entropies − Σ (degree − 1) · node entropy.
///
/// On a tree with true marginals this is log Z. With independent nodes it is the mean-field bound.
pub(super) fn bethe(potentials: &Potentials, marginals: &Table) -> f64 {
    let entropy = |p: &[f64]| p.iter().filter(|&&p| p > 0.0).map(|p| -p * p.ln()).sum::<f64>();
    let expected = |p: &[f64], scores: &[f64]| p.iter().zip(scores).map(|(p, s)| p * s).sum::<f64>();
    let overcounted: f64 = (0..potentials.graph.node_count())
        .map(|node| (potentials.graph.links(node).len() as f64 - 1.0) * entropy(marginals.of_node(node)))
        .sum();
    let scores = &potentials.scores;
    expected(&marginals.node, &scores.node)
        + expected(&marginals.edge, &scores.edge)
        + entropy(&marginals.edge)
        - overcounted
}

/// Calls `update` on the nodes in order, sweep after sweep, and returns whether they came to rest.
///
/// `update` says whether the node changed. A node is skipped while none of its neighbours has.
pub(super) fn sweep_to_rest(
    potentials: &Potentials,
    max_sweeps: usize,
    mut update: impl FnMut(usize) -> bool,
) -> bool {
    let mut awake = vec![true; potentials.graph.node_count()];
    (0..max_sweeps).any(|_| {
        let mut at_rest = true;
        for node in 0..awake.len() {
            if std::mem::take(&mut awake[node]) && update(node) {
                potentials.graph.links(node).iter().for_each(|link| awake[link.neighbour()] = true);
                at_rest = false;
            }
        }
        at_rest
    })
}
