//! The race of inference methods.

use super::elimination;
use super::field::NoisyGrid;
use crate::Result;
use crate::crf::inference::mean_field::MeanField;
use crate::crf::inference::messages::{Combine, Messages};
use crate::crf::inference::tree_reweighted::TreeReweighted;
use crate::crf::inference::{bethe, gibbs};
use crate::crf::patterns::Pattern;
use crate::crf::potentials::best_label;
use crate::crf::{Potentials, Table};
use crate::graphs::{self, Counting, Estimate, Estimator, EstimatorKind, Move};
use crate::inference::{OWN_SAMPLER, Own, estimator_info};
use crate::race::{Method, MethodProblem, ReadOwnCode, RuleInfo, Score, ScoreRole};
use crate::random::{Generator, Purpose, generator};
use crate::settings::{Choice, Form};
use std::sync::Arc;

/// A method has converged once a sweep changes nothing by more. The page shows fewer digits than this.
const TOLERANCE: f64 = 1e-5;

/// These have kernels for grids. Saved experiments replay by their sweeps, which go pixel by pixel.
const ON_GRIDS: [EstimatorKind; 4] =
    [EstimatorKind::Loopy, EstimatorKind::MeanField, EstimatorKind::TreeReweighted, EstimatorKind::Gibbs];
/// These are the methods for any graph.
const GENERAL: [Move; 2] = [Move::Blocks, Move::Metropolis];

const WRONG_PIXELS: Score =
    Score { key: "pixelError", label: "Wrong pixels", unit: "%", role: ScoreRole::Other };
const WITH_EXACT: [Score; 3] = [
    Score::primary("marginalError", "Mean error of the probabilities"),
    Score { key: "logZError", label: "log Z, less the exact one", unit: "", role: ScoreRole::Other },
    WRONG_PIXELS,
];
const WITHOUT_EXACT: [Score; 2] = [
    Score { role: ScoreRole::Primary, ..WRONG_PIXELS },
    Score { key: "logZ", label: "Estimate of log Z", unit: "", role: ScoreRole::Other },
];

/// One field, on which inference methods race.
pub struct InferenceProblem {
    pub(super) field: NoisyGrid,
    /// The true log Z and marginals, unless the image is too large to find them.
    pub(super) exact: Option<(f64, Vec<f64>)>,
    seed: u64,
}

impl InferenceProblem {
    /// Reads the settings and makes the image. Fails on a setting that is not allowed.
    pub fn read(form: &mut Form, seed: u64) -> Result<Self> {
        let field = NoisyGrid::read(form, seed, 12, Pattern::Ring)?;
        let potentials = field.potentials();
        let exact = if potentials.graph.is_forest() {
            let marginals = Messages::on_forest(&potentials, Combine::Sum).marginals(&potentials);
            Some((bethe(&potentials, &marginals), marginals.node))
        } else {
            elimination::solve(&field.grid_scores())
        };
        Ok(Self { field, exact, seed })
    }
}

impl MethodProblem for InferenceProblem {
    fn scores(&self) -> Vec<Score> {
        if self.exact.is_some() { WITH_EXACT.to_vec() } else { WITHOUT_EXACT.to_vec() }
    }

    fn length(&self) -> u64 {
        50
    }

    fn kinds(&self) -> Vec<RuleInfo> {
        let kinds = ON_GRIDS.into_iter().chain(GENERAL.map(EstimatorKind::from));
        kinds.map(estimator_info).chain([OWN_SAMPLER]).collect()
    }

    fn start_method(
        self: Arc<Self>,
        key: &str,
        racer: &mut Form,
        own_code: Option<ReadOwnCode>,
    ) -> Result<Box<dyn Method>> {
        let (grid, is) = (&self.field, |kind: EstimatorKind| key == kind.key());
        let (potentials, generator) = (grid.potentials(), generator(self.seed, Purpose::Chain, 0));
        let counted = |sampler| State::General(Counting::new(grid.general().clone(), sampler, 0));
        let state = if is(EstimatorKind::MeanField) {
            State::MeanField(MeanField::new(&potentials))
        } else if is(EstimatorKind::TreeReweighted) {
            State::TreeReweighted(TreeReweighted::new(&potentials))
        } else if is(EstimatorKind::Gibbs) {
            State::Gibbs(Chain::new(&potentials, generator))
        } else if let Some(kind) = GENERAL.into_iter().find(|&kind| is(kind.into())) {
            counted(Box::new(graphs::Chain::new(
                grid.general().clone(),
                kind,
                grid.general_start(),
                generator,
            )))
        } else if key == OWN_SAMPLER.key {
            counted(Box::new(Own::sampler(own_code, racer, grid.general(), grid.general_start(), self.seed)?))
        } else {
            let together = racer
                .field(
                    "together",
                    "All at once",
                    "Renew all messages at once, and not one pixel after another.",
                )
                .flag(false)?;
            State::Loopy { messages: Messages::uniform(&potentials, Combine::Sum), together }
        };
        Ok(Box::new(Inferring { problem: self, state }))
    }
}

/// One racer.
#[derive(Clone)]
pub struct Inferring {
    problem: Arc<InferenceProblem>,
    pub state: State,
}

#[derive(Clone)]
pub enum State {
    Loopy { messages: Messages, together: bool },
    MeanField(MeanField),
    TreeReweighted(TreeReweighted),
    Gibbs(Chain),
    General(Counting),
}

/// A Markov chain, with how often it has had each label and each pair.
#[derive(Clone)]
pub struct Chain {
    pub labels: Vec<u8>,
    counts: Table,
    samples: f64,
    generator: Generator,
}

impl Chain {
    fn new(potentials: &Potentials, generator: Generator) -> Self {
        let (labels, mut counts) =
            (potentials.best_alone(), Table::zeros(potentials.graph, potentials.label_count()));
        counts.add_at(potentials.graph, &labels, 1.0);
        Self { labels, counts, samples: 1.0, generator }
    }

    fn sweep(&mut self, potentials: &Potentials) {
        gibbs::sweep(potentials, &mut self.labels, &mut self.generator);
        self.counts.add_at(potentials.graph, &self.labels, 1.0);
        self.samples += 1.0;
    }

    fn frequencies(&self) -> Table {
        let mut table = self.counts.clone();
        table.node.iter_mut().chain(&mut table.edge).for_each(|count| *count /= self.samples);
        table
    }
}

impl Inferring {
    /// Its estimates of log Z and of each pixel's marginals.
    pub fn estimates(&self) -> (f64, Vec<f64>) {
        let potentials = &self.problem.field.potentials();
        let marginals = match &self.state {
            State::Loopy { messages, .. } => messages.marginals(potentials),
            State::MeanField(fit) => fit.marginals(potentials),
            State::TreeReweighted(messages) => return (messages.log_z, messages.marginals(potentials).node),
            State::Gibbs(chain) => chain.frequencies(),
            State::General(counting) => {
                let Estimate { log_z, marginals } = counting.estimate();
                return (log_z, self.problem.field.general().full_marginals(marginals).concat());
            }
        };
        (bethe(potentials, &marginals), marginals.node)
    }
}

impl Method for Inferring {
    fn sweep(&mut self) -> Result<bool> {
        let potentials = &self.problem.field.potentials();
        let nodes = 0..potentials.graph.node_count();
        let change = match &mut self.state {
            State::Loopy { messages, together: true } => messages.send_together(potentials),
            State::Loopy { messages, .. } => {
                nodes.map(|node| messages.send(potentials, node)).fold(0.0, f64::max)
            }
            State::MeanField(fit) => nodes.map(|node| fit.update(potentials, node)).fold(0.0, f64::max),
            State::TreeReweighted(messages) => messages.sweep(potentials),
            State::General(counting) => return counting.sweep(),
            State::Gibbs(chain) => {
                chain.sweep(potentials);
                f64::INFINITY
            }
        };
        Ok(change <= TOLERANCE)
    }

    fn scores(&self) -> Vec<f64> {
        let (field, (log_z, marginals)) = (&self.problem.field, self.estimates());
        let wrong = field.pixel_error(marginals.chunks(field.label_count()).map(best_label));
        let Some((exact_log_z, exact)) = &self.problem.exact else { return vec![wrong, log_z] };
        // The mean over the pixels of the probability that is misplaced.
        let misplaced: f64 = marginals.iter().zip(exact).map(|(a, b)| (a - b).abs() / 2.0).sum();
        vec![misplaced / field.image.pixel_count() as f64, log_z - exact_log_z, wrong]
    }

    fn footprint(&self) -> u64 {
        self.problem.field.footprint()
    }
}
