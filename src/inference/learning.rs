//! The race of optimizers to learn a graph's tables from samples.

use super::samples::{MOST_ROUNDS, read_pseudo_count, read_samples, read_tied};
use super::source::{Drawing, read_graph};
use crate::graphs::{Example, Graph, Likelihood, Samples};
use crate::lab::{Edit, Lab};
use crate::optim::{Answer, Batch, Family, MOMENTUM_DIVISOR, MOST_NEWTON_PARAMS, Needs};
use crate::race::{About, Clock, ItemSampler, Objective, Outcome, Problem, ProblemKind, Score, ScoreRole};
use crate::settings::{Form, Value};
use crate::{Error, Race, Result, UNWATCHED};
use serde::Serialize;
use std::sync::Arc;

const MOST_WEIGHTS: usize = 20_000;
const MOST_DRAWN: usize = 100_000;
/// The page waits for counting, so it gets only the rounds that work out this many cells, in about a second.
const SCENE_CELLS: f64 = 5e6;
const USUAL_BATCH: usize = 10;

const LOSS: Score = Score::primary("loss", "Negative log-likelihood, per sample");
const BY_TRUTH: [Score; 2] = [
    Score {
        key: "heldOutLoss",
        label: "The same, on endless new samples",
        unit: "",
        role: ScoreRole::HeldOut,
    },
    Score { key: "divergence", label: "Divergence from the true model", unit: "", role: ScoreRole::Other },
];

/// A graph whose tables are to be learned, and the samples.
pub struct LearningProblem {
    graph: Graph,
    likelihood: Likelihood,
    /// Whether the samples were drawn from the graph's own tables, and the learned ones can be judged by those.
    knows_truth: bool,
    pseudo_count: f64,
    seed: u64,
}

impl LearningProblem {
    /// Reads the settings, and draws samples unless they are given. Fails on a bad graph or sample.
    pub fn read(form: &mut Form, seed: u64) -> Result<Self> {
        let graph = read_graph(form, Example::Weather)?;
        let given = form
            .raw("samples", "string | Record<string, string>[] | null")
            .filter(|given| **given != Value::Null);
        let help = "How many samples are drawn from the graph's own tables.";
        let count = form
            .field("sampleCount", "Samples", help)
            .when(given.is_none())
            .log_slider(5.0, 5000.0)
            .whole(1..=MOST_DRAWN, 200)?;
        let (tied, pseudo_count) = (read_tied(form, false)?, read_pseudo_count(form)?);
        let samples = match given {
            Some(given) => read_samples(&graph, &form.path("samples"), given)?,
            None => {
                let drawn = graph.sample(
                    &Value::object([("count", (count as f64).into()), ("seed", (seed as f64).into())]),
                    UNWATCHED,
                )?;
                Samples(drawn.into_iter().map(|states| states.into_iter().map(Some).collect()).collect())
            }
        };
        let likelihood = Likelihood::new(&graph, samples, tied)?;
        let start = likelihood.start(seed);
        if !(1..=MOST_WEIGHTS).contains(&start.len()) {
            return Err(Error::invalid(
                "the count of weights to learn",
                start.len(),
                format!("from 1 to {MOST_WEIGHTS}"),
            ));
        }
        let knows_truth = given.is_none() && likelihood.true_loss(&start).is_some();
        Ok(Self { graph, likelihood, knows_truth, pseudo_count, seed })
    }
}

impl Problem for LearningProblem {
    fn about(&self) -> About {
        let (items, scores) = (
            self.likelihood.sample_count(),
            [LOSS].into_iter().chain(BY_TRUTH.into_iter().filter(|_| self.knows_truth)),
        );
        About {
            cost_unit: "samples",
            items,
            pass_cost: Some(items as u64),
            clock: Clock::Cost,
            length: (20 * items as u64).clamp(1000, 50_000),
            costly_score: true,
            costly_objective: true,
            ..About::new(self.likelihood.weight_names(), scores.collect())
        }
    }

    fn start(&self) -> Vec<f64> {
        self.likelihood.start(self.seed)
    }

    fn score(&self, x: &[f64]) -> Result<Vec<f64>> {
        let loss = self.likelihood.evaluate(x, None, &mut vec![0.0; x.len()]);
        Ok([loss]
            .into_iter()
            .chain(self.knows_truth.then(|| self.likelihood.true_loss(x)).into_iter().flatten().flatten())
            .collect())
    }

    fn objective(self: Arc<Self>, _racer: &mut Form) -> Result<Box<dyn Objective>> {
        Ok(Box::new(Learning {
            sampler: ItemSampler::new(self.seed, self.likelihood.sample_count()),
            problem: self,
        }))
    }
}

#[derive(Clone)]
struct Learning {
    problem: Arc<LearningProblem>,
    sampler: ItemSampler,
}

impl Objective for Learning {
    fn offers(&self) -> Needs {
        Needs { items: true, hessian: self.problem.start().len() <= MOST_NEWTON_PARAMS, ..Needs::SMOOTH }
    }

    /// A weight's gradient is a difference of probabilities, whose slope is under a half for each table that shares it.
    fn default_step(&self, family: Family, batch_size: usize) -> f64 {
        let noise = (batch_size as f64 / USUAL_BATCH as f64).sqrt().min(2.0);
        let plain = 0.5 * noise / self.problem.likelihood.most_coupled() as f64;
        match family {
            Family::Momentum => plain / MOMENTUM_DIVISOR,
            Family::Accumulated => 0.5,
            Family::Normalized => 0.03 * noise,
            _ => plain,
        }
    }

    fn default_batch_size(&self) -> usize {
        USUAL_BATCH
    }

    fn cost(&self, batch: Batch) -> u64 {
        self.sampler.cost(batch)
    }

    fn evaluate(&mut self, point: &[f64], batch: Batch, answer: &mut Answer) -> Result<Outcome> {
        answer.items = self.sampler.items(batch);
        answer.value =
            Some(self.problem.likelihood.evaluate(point, Some(&answer.items), &mut answer.gradient));
        Ok(Outcome::Answered)
    }
}

/// The graph, and what counting makes of the samples.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct LearningScene {
    /// The graph with its own tables, unless it is too large to draw.
    pub drawing: Option<Drawing>,
    /// Those tables, scaled as the learned ones are, if the samples were drawn from them.
    pub truth: Option<Vec<Vec<f64>>>,
    /// How many samples there are.
    pub sample_count: usize,
    /// The tables that counting gives.
    pub counted: Vec<Vec<f64>>,
    /// Their scores.
    pub counted_scores: Vec<f64>,
}

/// What the racers have learned.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct LearningView {
    /// Each racer's tables.
    pub tables: Vec<Vec<Vec<f64>>>,
}

impl Lab for LearningProblem {
    const KIND: ProblemKind = ProblemKind {
        key: "learning",
        label: "Learning a graphical model",
        read: |form, seed| Ok(Arc::new(Self::read(form, seed)?)),
    };
    type Scene = LearningScene;
    type View = LearningView;

    fn scene(&self, _options: &mut Form) -> Result<LearningScene> {
        let rounds = self.likelihood.rounds_within(SCENE_CELLS).clamp(1, MOST_ROUNDS);
        let counted = self.likelihood.count(self.pseudo_count, self.seed, rounds, UNWATCHED)?;
        Ok(LearningScene {
            drawing: Drawing::of(&self.graph),
            truth: self.knows_truth.then(|| self.likelihood.true_tables()),
            sample_count: self.likelihood.sample_count(),
            counted: self.likelihood.tables(&counted),
            counted_scores: self.score(&counted)?,
        })
    }

    fn view(&self, race: &Race, _options: &mut Form) -> Result<LearningView> {
        Ok(LearningView {
            tables: race.runs().iter().map(|run| self.likelihood.tables(&run.params)).collect(),
        })
    }

    fn follow_edit(_problem: &Value, set: &Value) -> Vec<Edit> {
        // The samples of another built-in graph cannot fit it. An edit to one's own keeps them.
        if matches!(set.get("graph"), Some(Value::Text(_))) {
            Edit::reset(set, &["graph"], &["samples"])
        } else {
            Vec::new()
        }
    }
}
