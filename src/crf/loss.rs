//! What training minimizes, for one labelled example.

use super::inference::gibbs;
use super::potentials::softmax_with_log_sum;
use super::{Beliefs, Budget, Decoder, Inference, Potentials, Table, UNLABELLED};
use crate::Result;
use crate::optim::vector::add_scaled;
use crate::random::Generator;
use crate::settings::Choice;
use std::borrow::Cow;

/// A measure of how badly a field explains the true labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// log Z − S(y).
    Likelihood,
    /// −Σ log p(a node's label | its neighbours' true labels) (Besag 1975).
    Pseudo,
    /// How far the truth is from beating each labelling by that one's count of wrong nodes.
    MaxMargin,
    /// The likelihood's gradient, from a few Gibbs sweeps that start at the truth (Hinton 2002).
    Contrastive,
    /// The same, from a chain that goes on where it last stopped (Younes 1989).
    Persistent,
}

impl Choice for Loss {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Likelihood, "likelihood", "Likelihood"),
        (Self::Pseudo, "pseudo", "Pseudo-likelihood"),
        (Self::MaxMargin, "maxMargin", "Max-margin"),
        (Self::Contrastive, "contrastive", "Contrastive divergence"),
        (Self::Persistent, "persistent", "Persistent contrastive divergence"),
    ];
}

/// A loss, with the means to compute it.
#[derive(Clone, Copy, Debug)]
pub struct Method {
    /// The loss.
    pub loss: Loss,
    /// What the likelihood uses.
    pub inference: Inference,
    /// What max-margin uses.
    pub decoder: Decoder,
    /// When inference or decoding stops.
    pub budget: Budget,
    /// How many Gibbs sweeps the contrastive losses make.
    pub chain_sweeps: usize,
}

/// A loss at one example.
#[derive(Clone, Debug)]
pub struct Slope {
    /// Its value. The contrastive losses have none.
    pub value: Option<f64>,
    /// Its derivative along each score.
    pub table: Table,
    /// Whether inference converged, or true if there was none.
    pub converged: bool,
}

impl Method {
    /// A loss with loopy BP, the automatic decoder, and one Gibbs sweep.
    pub fn new(loss: Loss, budget: Budget) -> Self {
        Self { loss, inference: Inference::Lbp, decoder: Decoder::Auto, budget, chain_sweeps: 1 }
    }

    /// Whether its gradient is random.
    pub fn samples(&self) -> bool {
        match self.loss {
            Loss::Likelihood => self.inference == Inference::Gibbs,
            Loss::Pseudo | Loss::MaxMargin => false,
            Loss::Contrastive | Loss::Persistent => true,
        }
    }

    /// Whether it runs exact inference or exact decoding.
    pub fn is_exact(&self) -> bool {
        (self.loss, self.inference) == (Loss::Likelihood, Inference::Exact)
            || (self.loss, self.decoder) == (Loss::MaxMargin, Decoder::Exact)
    }

    /// The loss of the labels `truth`, of which some may be [`UNLABELLED`]. The persistent loss keeps its
    /// labelling in `chain`, which starts empty.
    /// Fails if the labels do not fit, or if the inference or the decoder cannot run.
    pub fn slope(
        &self,
        potentials: &Potentials,
        truth: &[u8],
        chain: &mut Vec<u8>,
        generator: &mut Generator,
    ) -> Result<Slope> {
        potentials.check_labels(truth, true)?;
        match self.loss {
            Loss::Likelihood => self.likelihood(potentials, truth, generator),
            Loss::Pseudo => Ok(pseudo(potentials, truth)),
            Loss::MaxMargin => {
                let complete = self.completed(potentials, truth)?;
                let rival = self.decoder.run(&with_hamming_loss(potentials, truth), self.budget)?;
                let excess = rival.score - potentials.sum_at(&complete);
                // An approximate decoder can return something worse than the truth, which then is the rival.
                let labels = if excess > 0.0 { &rival.labels[..] } else { &complete };
                Ok(contrast(potentials, labels, &complete, Some(excess.max(0.0))))
            }
            Loss::Contrastive | Loss::Persistent => {
                let mut complete = self.completed(potentials, truth)?;
                if let Cow::Owned(guessed) = &mut complete {
                    gibbs::sweep(&potentials.clamped(truth), guessed, generator);
                }
                if self.loss == Loss::Contrastive || chain.is_empty() {
                    *chain = complete.to_vec();
                }
                potentials.check_labels(chain, false)?;
                (0..self.chain_sweeps).for_each(|_| gibbs::sweep(potentials, chain, generator));
                Ok(contrast(potentials, chain, &complete, None))
            }
        }
    }

    /// −log p(the known labels), which sums over the labels of the other nodes.
    fn likelihood(&self, potentials: &Potentials, truth: &[u8], generator: &mut Generator) -> Result<Slope> {
        let Beliefs { log_z, marginals: mut table, converged } =
            self.inference.run(potentials, self.budget, generator)?;
        if !truth.contains(&UNLABELLED) {
            table.add_at(potentials.graph, truth, -1.0);
            return Ok(Slope { value: Some(log_z - potentials.sum_at(truth)), table, converged });
        }
        let given = self.inference.run(&potentials.clamped(truth), self.budget, generator)?;
        add_scaled(&mut table.node, -1.0, &given.marginals.node);
        add_scaled(&mut table.edge, -1.0, &given.marginals.edge);
        Ok(Slope { value: Some(log_z - given.log_z), table, converged: converged && given.converged })
    }

    /// The true labels, with the best guess at each one that is not known.
    fn completed<'t>(&self, potentials: &Potentials, truth: &'t [u8]) -> Result<Cow<'t, [u8]>> {
        Ok(match truth.contains(&UNLABELLED) {
            true => self.decoder.run(&potentials.clamped(truth), self.budget)?.labels.into(),
            false => truth.into(),
        })
    }
}

/// Nodes that are not labelled are left out, with their edges.
fn pseudo(potentials: &Potentials, truth: &[u8]) -> Slope {
    let (graph, k) = (potentials.graph, potentials.label_count());
    let (mut value, mut table) = (0.0, Table::zeros(graph, k));
    for (node, &label) in truth.iter().enumerate().filter(|(_, label)| **label != UNLABELLED) {
        let local = &mut potentials.given_neighbours(node, truth)[..k];
        let true_score = local[usize::from(label)];
        value += softmax_with_log_sum(local) - true_score;
        local[usize::from(label)] -= 1.0;
        table.node[node * k..][..k].copy_from_slice(local);
        for link in graph.links(node).iter().filter(|link| truth[link.neighbour()] != UNLABELLED) {
            let theirs = usize::from(truth[link.neighbour()]);
            (0..k).for_each(|mine| table.edge[link.slot(k, mine, theirs)] += local[mine]);
        }
    }
    Slope { value: Some(value), table, converged: true }
}

/// The field in which each wrong label scores one more.
fn with_hamming_loss<'g>(potentials: &Potentials<'g>, truth: &[u8]) -> Potentials<'g> {
    let mut augmented = potentials.clone();
    for (scores, &right) in augmented.scores.node.chunks_mut(potentials.label_count()).zip(truth) {
        scores
            .iter_mut()
            .zip(0..)
            .for_each(|(score, label)| *score += f64::from(label != right && right != UNLABELLED));
    }
    augmented
}

/// The slope of S(rival) − S(truth).
fn contrast(potentials: &Potentials, rival: &[u8], truth: &[u8], value: Option<f64>) -> Slope {
    let mut table = Table::zeros(potentials.graph, potentials.label_count());
    table.add_at(potentials.graph, rival, 1.0);
    table.add_at(potentials.graph, truth, -1.0);
    Slope { value, table, converged: true }
}
