//! What training minimizes, for one labelled example.

use super::inference::gibbs;
use super::potentials::{log_sum_exp, softmax};
use super::{Budget, Decoder, Inference, Potentials, Table};
use crate::Result;
use crate::random::Generator;
use crate::settings::Choice;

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

    /// The loss of the labels `truth`. The persistent loss keeps its labelling in `chain`, which starts empty.
    /// Fails if the labels do not fit, or if the inference or the decoder cannot run.
    pub fn slope(
        &self,
        potentials: &Potentials,
        truth: &[u8],
        chain: &mut Vec<u8>,
        generator: &mut Generator,
    ) -> Result<Slope> {
        let true_score = potentials.score(truth)?;
        match self.loss {
            Loss::Likelihood => {
                let mut beliefs = self.inference.run(potentials, self.budget, generator)?;
                beliefs.marginals.add_at(potentials.graph, truth, -1.0);
                let value = Some(beliefs.log_z - true_score);
                Ok(Slope { value, table: beliefs.marginals, converged: beliefs.converged })
            }
            Loss::Pseudo => Ok(pseudo(potentials, truth)),
            Loss::MaxMargin => {
                let rival = self.decoder.run(&with_hamming_loss(potentials, truth), self.budget)?;
                // An approximate decoder can return something worse than the truth, which then is the rival.
                let labels = if rival.score > true_score { &rival.labels } else { truth };
                Ok(contrast(potentials, labels, truth, Some((rival.score - true_score).max(0.0))))
            }
            Loss::Contrastive | Loss::Persistent => {
                if self.loss == Loss::Contrastive || chain.is_empty() {
                    *chain = truth.to_vec();
                }
                potentials.check_labels(chain)?;
                (0..self.chain_sweeps).for_each(|_| gibbs::sweep(potentials, chain, generator));
                Ok(contrast(potentials, chain, truth, None))
            }
        }
    }
}

fn pseudo(potentials: &Potentials, truth: &[u8]) -> Slope {
    let (graph, k) = (potentials.graph, potentials.label_count());
    let (mut value, mut table) = (0.0, Table::zeros(graph, k));
    for (node, &label) in truth.iter().enumerate() {
        let local = &mut potentials.given_neighbours(node, truth)[..k];
        value += log_sum_exp(local) - local[usize::from(label)];
        softmax(local);
        local[usize::from(label)] -= 1.0;
        table.node[node * k..][..k].copy_from_slice(local);
        for link in graph.links(node) {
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
        scores.iter_mut().zip(0..).for_each(|(score, label)| *score += f64::from(label != right));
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
