//! The race of methods on one graph, against the exact answer.

use super::methods::{OWN_DECODER, OWN_SAMPLER, decoder_info, estimator_info, start_decoder};
use super::own::Own;
use super::source::read_graph;
use crate::graphs::{
    Counting, Decoder, DecoderKind, Estimate, Estimator, EstimatorKind, Example, JunctionTree, Question,
};
use crate::race::{Method, MethodProblem, ReadOwnCode, RuleInfo, Score, ScoreRole};
use crate::settings::{Choice, Form, Value};
use crate::{Result, UNWATCHED};
use std::sync::Arc;

/// What the methods are asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    Infer,
    Decode,
}

impl Choice for Task {
    const ALL: &[(Self, &str, &str)] =
        &[(Self::Infer, "infer", "Probabilities"), (Self::Decode, "decode", "The most probable state")];
}

const fn other(key: &'static str, label: &'static str) -> Score {
    Score { key, label, unit: "", role: ScoreRole::Other }
}

const CELLS: Score = other("cells", "Table entries worked out");
const INFERRING: [Score; 3] = [
    Score::primary("marginalError", "Mean error of the probabilities"),
    other("logZError", "log Z, less the exact one"),
    CELLS,
];
const INFERRING_UNCHECKED: [Score; 2] = [Score::primary("logZ", "Estimate of log Z"), CELLS];
const DECODING: [Score; 2] =
    [Score::primary("energy", "Energy E"), other("leastEnergy", "Bound on the energy")];

/// The exact answer to the task.
pub enum Truth {
    Marginals(Estimate),
    /// The most probable state, and its score.
    Best(Vec<usize>, f64),
}

/// A graph and its evidence, on which methods race.
pub struct GraphProblem {
    pub(super) question: Question,
    pub(super) task: Task,
    /// The exact answer and the width that it took, or why the graph is too wide for one.
    pub(super) exact: Result<(Truth, usize)>,
    seed: u64,
}

impl GraphProblem {
    /// Reads the settings, and finds the exact answer. Fails on a bad graph, or on evidence that is impossible.
    pub fn read(form: &mut Form, seed: u64) -> Result<Self> {
        let graph = read_graph(form, Example::Late)?;
        let evidence = graph
            .read_evidence(&form.path("evidence"), form.raw("evidence", "Record<string, string> | null"))?;
        let task =
            form.field("task", "Ask for", "What the methods are to find.").when(false).choice(Task::Infer)?;
        let options = Value::object([("evidence", graph.evidence_to_value(&evidence)), ("seed", 0.into())]);
        let question = Question::new(graph, evidence)?;
        let exact = JunctionTree::of(&question.field).and_then(|tree| {
            let truth = match task {
                Task::Infer => Truth::Marginals(tree.clone().merged().solve(&question.field)),
                Task::Decode => question
                    .graph
                    .decode(&options, UNWATCHED)
                    .map(|best| Truth::Best(best.states, best.score))?,
            };
            Ok((truth, tree.width()))
        });
        Ok(Self { question, task, exact, seed })
    }

    /// A method's messages or counts take about as much as the field, with a list for each of its parts.
    fn footprint(&self) -> u64 {
        (4 * size_of::<f64>() * self.question.field.size()) as u64
    }
}

impl MethodProblem for GraphProblem {
    fn scores(&self) -> Vec<Score> {
        match self.task {
            Task::Infer if self.exact.is_ok() => INFERRING.to_vec(),
            Task::Infer => INFERRING_UNCHECKED.to_vec(),
            Task::Decode => DECODING.to_vec(),
        }
    }

    fn length(&self) -> u64 {
        200
    }

    fn kinds(&self) -> Vec<RuleInfo> {
        let estimator = |&(kind, ..): &(EstimatorKind, _, _)| {
            let available = match kind {
                EstimatorKind::Elimination | EstimatorKind::JunctionTree | EstimatorKind::ExactSamples => {
                    self.exact.is_ok()
                }
                EstimatorKind::Forward | EstimatorKind::Rejection => self.question.graph.is_directed(),
                _ => true,
            };
            RuleInfo { available, ..estimator_info(kind) }
        };
        let decoder = |&(kind, ..): &(DecoderKind, _, _)| RuleInfo {
            available: kind != DecoderKind::Exact || self.exact.is_ok(),
            ..decoder_info(kind)
        };
        match self.task {
            Task::Infer => EstimatorKind::ALL.iter().map(estimator).chain([OWN_SAMPLER]).collect(),
            Task::Decode => DecoderKind::ALL.iter().map(decoder).chain([OWN_DECODER]).collect(),
        }
    }

    fn start_method(
        self: Arc<Self>,
        key: &str,
        racer: &mut Form,
        own_code: Option<ReadOwnCode>,
    ) -> Result<Box<dyn Method>> {
        let (question, field) = (&self.question, &self.question.field);
        if self.task == Task::Decode {
            let decoder = start_decoder(key, own_code, racer, field, question.start()?, self.seed)?;
            return Ok(Box::new(Decoding { problem: self, decoder }));
        }
        let estimator = match EstimatorKind::from_key(key) {
            Some(kind) => kind.start(question, racer, self.seed, 0)?,
            None => {
                let own = Own::sampler(own_code, racer, field, question.start()?, self.seed)?;
                Box::new(Counting::new(field.clone(), Box::new(own), 0))
            }
        };
        Ok(Box::new(Inferring { problem: self, estimator, sweeps: 0 }))
    }

    fn unused_settings(&self, keys: &[&str]) -> Vec<&'static str> {
        let is_random = |key: &&str| {
            EstimatorKind::from_key(key).is_some_and(EstimatorKind::is_sampler)
                || DecoderKind::from_key(key).is_some_and(DecoderKind::is_random)
        };
        if keys.iter().any(is_random) { Vec::new() } else { vec!["seed"] }
    }
}

/// A racer that estimates the marginals.
#[derive(Clone)]
pub struct Inferring {
    problem: Arc<GraphProblem>,
    pub estimator: Box<dyn Estimator>,
    sweeps: u64,
}

impl Method for Inferring {
    fn sweep(&mut self) -> Result<bool> {
        self.sweeps += 1;
        self.estimator.sweep()
    }

    fn scores(&self) -> Vec<f64> {
        let (field, Estimate { log_z, marginals }) =
            (&self.problem.question.field, self.estimator.estimate());
        let cells = self.estimator.cells_visited().unwrap_or(self.sweeps as f64 * field.size() as f64);
        let Ok((Truth::Marginals(exact), _)) = &self.problem.exact else { return vec![log_z, cells] };
        // The mean, over the nodes that are not known, of the probability that is misplaced.
        let pairs = marginals.iter().flatten().zip(exact.marginals.iter().flatten());
        let misplaced: f64 = pairs.map(|(estimated, exact)| (estimated - exact).abs() / 2.0).sum();
        let free = field.sizes().iter().filter(|&&size| size > 1).count().max(1);
        vec![misplaced / free as f64, log_z - exact.log_z, cells]
    }

    fn footprint(&self) -> u64 {
        self.problem.footprint() + self.estimator.extra_bytes()
    }
}

/// A racer that looks for the most probable state. The energy of a state is minus its score.
#[derive(Clone)]
pub struct Decoding {
    problem: Arc<GraphProblem>,
    pub decoder: Box<dyn Decoder>,
}

impl Method for Decoding {
    fn sweep(&mut self) -> Result<bool> {
        self.decoder.sweep()
    }

    /// A decoder that proves no bound has the one that is free: the sum of each table's best.
    fn scores(&self) -> Vec<f64> {
        let field = &self.problem.question.field;
        vec![
            -field.finite_score(self.decoder.states()),
            -self.decoder.bound().unwrap_or_else(|| field.plain_bound()),
        ]
    }

    fn footprint(&self) -> u64 {
        self.problem.footprint()
    }
}
