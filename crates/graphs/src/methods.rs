//! The methods that estimate probabilities, by name, and the question that any method is asked.

use crate::approximate::{BeliefPropagation, MeanField, read_damping};
use crate::exact::{Eliminated, JunctionTree, Order, Propagation};
use crate::sampling::{Chain, Counting, ExactSampler, Forward, Move, Sampler, Weighting};
use crate::search::{Found, possible_state};
use crate::{Estimator, Evidence, Field, Generator, Graph};
use descent_lab_settings::{Choice, Error, Form, Result};
use rand::SeedableRng;
use std::sync::Arc;

/// A graph with its evidence, and a joint state from which methods can start.
pub struct Question {
    /// The graph.
    pub graph: Graph,
    /// The evidence.
    pub evidence: Evidence,
    /// The field that they make.
    pub field: Arc<Field>,
    start: Option<Vec<usize>>,
}

impl Question {
    /// Fails if the evidence is found to be impossible. The error names the nodes that conflict.
    pub fn new(graph: Graph, evidence: Evidence) -> Result<Self> {
        let field = graph.given(&evidence);
        let start = match possible_state(&field) {
            Found::State(states) => Some(states),
            Found::Impossible => return Err(graph.why_impossible(&evidence)),
            Found::Unknown => {
                match JunctionTree::of(&field).map(|tree| (Eliminated::maximized(&tree, &field), tree)) {
                    Ok((best, _)) if best.total == f64::NEG_INFINITY => {
                        return Err(graph.why_impossible(&evidence));
                    }
                    Ok((best, tree)) => Some(best.best(&tree)),
                    Err(_) => None,
                }
            }
        };
        Ok(Self { graph, evidence, field: Arc::new(field), start })
    }

    /// A possible state of the field. Fails if the zeros are so many that none was found.
    pub fn start(&self) -> Result<Vec<usize>> {
        let reason =
            "no joint state that the evidence and the tables' zeros allow was found. There may be none";
        self.start.clone().ok_or_else(|| Error::refused(reason))
    }
}

impl Graph {
    /// The error for evidence that is impossible.
    pub(crate) fn why_impossible(&self, evidence: &[Option<usize>]) -> Error {
        self.impossible(evidence, |fewer| !matches!(possible_state(&self.given(fewer)), Found::Impossible))
    }
}

/// A method of inference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "`help` describes each")]
pub enum EstimatorKind {
    Elimination,
    JunctionTree,
    Loopy,
    TreeReweighted,
    MeanField,
    Gibbs,
    BlockGibbs,
    Metropolis,
    ExactSamples,
    Forward,
    Rejection,
    Importance,
}

impl Choice for EstimatorKind {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Elimination, "elimination", "Elimination"),
        (Self::JunctionTree, "junctionTree", "Junction tree"),
        (Self::Loopy, "lbp", "Loopy BP"),
        (Self::TreeReweighted, "trbp", "Tree-reweighted"),
        (Self::MeanField, "meanField", "Mean field"),
        (Self::Gibbs, "gibbs", "Gibbs"),
        (Self::BlockGibbs, "blockGibbs", "Block Gibbs"),
        (Self::Metropolis, "metropolis", "Metropolis-Hastings"),
        (Self::ExactSamples, "exactSamples", "Exact samples"),
        (Self::Forward, "forward", "Forward sampling"),
        (Self::Rejection, "rejection", "Rejection sampling"),
        (Self::Importance, "importance", "Importance sampling"),
    ];
}

impl From<Move> for EstimatorKind {
    fn from(kind: Move) -> Self {
        match kind {
            Move::Gibbs => Self::Gibbs,
            Move::Blocks => Self::BlockGibbs,
            Move::Metropolis => Self::Metropolis,
        }
    }
}

impl EstimatorKind {
    /// What it does, in a sentence.
    pub fn help(self) -> &'static str {
        match self {
            Self::Elimination => {
                "Sums out one node at a time, then goes back for each node's marginal. It is exact."
            }
            Self::JunctionTree => "Passes messages up and down a tree of cliques. It is exact.",
            Self::Loopy => "Each table tells its nodes what it believes. It is exact without loops.",
            Self::TreeReweighted => {
                "Averages over spanning trees. Once it has converged, its log Z is an upper bound."
            }
            Self::MeanField => "Treats the nodes as independent. Its log Z is a lower bound.",
            Self::Gibbs => "Draws each node anew, given the others, and counts.",
            Self::BlockGibbs => "Draws whole trees of nodes anew, given the others, and counts.",
            Self::Metropolis => {
                "Proposes a state for each node at random, and accepts it by a ratio of probabilities."
            }
            Self::ExactSamples => "Counts independent samples, which elimination draws.",
            Self::Forward => {
                "Draws each node after its parents. It needs arrows, and evidence only at the top."
            }
            Self::Rejection => {
                "Draws each node after its parents, and keeps the samples that agree with the evidence."
            }
            Self::Importance => {
                "Sets the known nodes, draws the others, and weights each sample by the evidence."
            }
        }
    }

    /// Whether it draws at random.
    pub fn is_sampler(self) -> bool {
        !matches!(
            self,
            Self::Elimination | Self::JunctionTree | Self::Loopy | Self::TreeReweighted | Self::MeanField
        )
    }

    /// Whether its draws are a Markov chain, whose first ones depend on its start.
    pub fn is_chain(self) -> bool {
        matches!(self, Self::Gibbs | Self::BlockGibbs | Self::Metropolis)
    }

    /// Starts it, and reads its own settings from `form`. A chain passes over `burn_in` draws unless they say otherwise.
    /// Fails, with the reason, if it cannot serve the question.
    pub fn start(
        self,
        question: &Question,
        form: &mut Form,
        seed: u64,
        burn_in: usize,
    ) -> Result<Box<dyn Estimator>> {
        let field = question.field.clone();
        Ok(match self {
            Self::Elimination => Box::new(Propagation::new(&field, read_tree(question, form)?)),
            Self::JunctionTree => Box::new(Propagation::new(&field, read_tree(question, form)?.merged())),
            Self::Loopy => Box::new(BeliefPropagation::loopy(field, read_damping(form, 0.0)?)),
            // Weights under 1 make its updates overshoot.
            Self::TreeReweighted => {
                Box::new(BeliefPropagation::tree_reweighted(field, read_damping(form, 0.3)?))
            }
            Self::MeanField => Box::new(MeanField::new(field, &question.start()?)),
            _ => {
                let burn_in = if self.is_chain() { read_burn_in(form, burn_in)? } else { 0 };
                Box::new(Counting::new(field, self.sampler(question, seed)?.0, burn_in))
            }
        })
    }

    /// Its source of samples, and about how many cells a draw works out. Any that is no sampler gives exact samples.
    pub(crate) fn sampler(self, question: &Question, seed: u64) -> Result<(Box<dyn Sampler>, f64)> {
        let Question { graph, evidence, field, .. } = question;
        let (generator, cells) = (Generator::seed_from_u64(seed), field.size() as f64);
        let chain = |kind, generator| -> Result<(Box<dyn Sampler>, f64)> {
            let chain = Chain::new(field.clone(), kind, question.start()?, generator);
            let cells = cells + chain.block_cells();
            Ok((Box::new(chain), cells))
        };
        let forward = |weighting, generator| -> Result<(Box<dyn Sampler>, f64)> {
            let refusal = |reason| Error::refused(format!("\"{}\" cannot run here: {reason}", self.key()));
            Ok((Box::new(Forward::new(graph, evidence, weighting, generator).map_err(refusal)?), cells))
        };
        match self {
            Self::Gibbs => chain(Move::Gibbs, generator),
            Self::BlockGibbs => chain(Move::Blocks, generator),
            Self::Metropolis => chain(Move::Metropolis, generator),
            Self::Forward => forward(Weighting::Forward, generator),
            Self::Rejection => forward(Weighting::Rejection, generator),
            Self::Importance => forward(Weighting::Importance, generator),
            _ => {
                let tree = JunctionTree::of(field)?;
                let summed = Eliminated::summed(&tree, field);
                Ok((Box::new(ExactSampler::new(tree, summed, question.start()?, generator)), cells))
            }
        }
    }
}

/// The most draws that a chain may pass over.
const MOST_BURN_IN: usize = 10_000_000;

pub(crate) fn read_burn_in(form: &mut Form, default: usize) -> Result<usize> {
    let help = "How many of the first draws are not counted, since they depend on the start.";
    form.field("burnIn", "Burn-in", help).slider(0.0, 200.0).whole(0..=MOST_BURN_IN, default)
}

fn read_tree(Question { graph, field, .. }: &Question, form: &mut Form) -> Result<JunctionTree> {
    let help = "The nodes to eliminate first, by name, with commas between them.";
    let names = form.field("first", "Eliminate first", help).text(10_000, "")?;
    let order = form.field("order", "Then", "How each further node is chosen.").choice(Order::MinFill)?;
    let names = names.split(',').map(str::trim).filter(|name| !name.is_empty());
    let first = names.map(|name| graph.find(&form.path("first"), name)).collect::<Result<Vec<_>>>()?;
    JunctionTree::in_order(field, order, &first)
}
