//! The race of inference methods.

use super::elimination;
use super::field::NoisyGrid;
use super::racer::{self, Sweeper, Sweeping, kind};
use crate::Result;
use crate::crf::inference::mean_field::MeanField;
use crate::crf::inference::messages::{Combine, Messages};
use crate::crf::inference::tree_reweighted::TreeReweighted;
use crate::crf::inference::{bethe, gibbs};
use crate::crf::patterns::Pattern;
use crate::crf::potentials::best_label;
use crate::crf::{Potentials, Table};
use crate::optim::Kind;
use crate::race::{About, Objective, Problem, Score, ScoreRole};
use crate::random::{Generator, Purpose, generator};
use crate::settings::{Form, Value};
use std::sync::Arc;

/// A method has converged once a sweep changes nothing by more. The page shows fewer digits than this.
const TOLERANCE: f64 = 1e-5;

const METHODS: [Kind; 4] = [
    kind("lbp", "Loopy BP", "Each pixel tells its neighbours what it believes. It is exact without loops."),
    kind("meanField", "Mean field", "Treats the pixels as independent. Its log Z is a lower bound."),
    kind("trbp", "Tree-reweighted", "Averages the rows and the columns. Its log Z is an upper bound."),
    kind("gibbs", "Gibbs", "Draws each label anew, given its neighbours', and counts."),
];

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

    fn scores(&self) -> &'static [Score] {
        if self.exact.is_some() { &WITH_EXACT } else { &WITHOUT_EXACT }
    }
}

impl Problem for InferenceProblem {
    fn about(&self) -> About {
        racer::about(self.scores(), 50)
    }

    fn start(&self) -> Vec<f64> {
        vec![0.0; self.scores().len()]
    }

    fn score(&self, x: &[f64]) -> Result<Vec<f64>> {
        Ok(x.to_vec())
    }

    fn rules(&self) -> Option<&'static [Kind]> {
        Some(&METHODS)
    }

    fn objective(self: Arc<Self>, racer: &mut Form) -> Result<Box<dyn Objective>> {
        let (potentials, is) =
            (self.field.potentials(), |key: &str| racer.given("kind") == Some(&Value::from(key)));
        let state = if is("meanField") {
            State::MeanField(MeanField::new(&potentials))
        } else if is("trbp") {
            State::TreeReweighted(TreeReweighted::new(&potentials))
        } else if is("gibbs") {
            State::Gibbs(Chain::new(&potentials, generator(self.seed, Purpose::Chain, 0)))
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
        Ok(Sweeping::boxed(Inferring { problem: self, state }))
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
        };
        (bethe(potentials, &marginals), marginals.node)
    }
}

impl Sweeper for Inferring {
    fn sweep(&mut self) -> bool {
        let potentials = &self.problem.field.potentials();
        let nodes = 0..potentials.graph.node_count();
        let change = match &mut self.state {
            State::Loopy { messages, together: true } => messages.send_together(potentials),
            State::Loopy { messages, .. } => {
                nodes.map(|node| messages.send(potentials, node)).fold(0.0, f64::max)
            }
            State::MeanField(fit) => nodes.map(|node| fit.update(potentials, node)).fold(0.0, f64::max),
            State::TreeReweighted(messages) => messages.sweep(potentials),
            State::Gibbs(chain) => {
                chain.sweep(potentials);
                f64::INFINITY
            }
        };
        change <= TOLERANCE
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
