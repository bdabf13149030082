//! Questions that are answered in one call.

use crate::exact::{Eliminated, JunctionTree};
use crate::methods::read_burn_in;
use crate::{Counting, DecoderKind, Estimate, EstimatorKind, Evidence, Graph, Question};
use descent_lab_settings::{Choice, Error, Form, Result, Value};
use std::any::Any;

/// Is told the share of some work that is done. An error from it stops the work.
pub type Progress<'a> = &'a (dyn Fn(f64) -> Result<()> + Sync);

const MOST_SWEEPS: usize = 100_000_000;
/// A method that has not converged after this many sweeps is unlikely to.
const USUAL_SWEEPS: usize = 1000;
/// By default a sampler makes as many draws as visit this many cells, which takes about a second, within these bounds.
/// The upper one estimates a probability to about 0.002.
const USUAL_CELLS: f64 = 5e7;
const USUAL_DRAWS: [f64; 2] = [1000.0, 100_000.0];
/// The draws that a chain passes over by default.
const USUAL_BURN_IN: usize = 200;
/// The most states that one call may return, over all its samples and nodes.
const MOST_SAMPLED_STATES: usize = 50_000_000;
/// Rejection sampling is given up after this many rejections in a row.
const MOST_REJECTIONS: usize = 1_000_000;

/// What [`Graph::infer`] found.
#[derive(Clone, Debug)]
pub struct Answer {
    /// Log Z, given the evidence. In a directed graph that is the log of the evidence's probability.
    pub log_z: f64,
    /// The probability of each state of each node.
    pub marginals: Vec<Vec<f64>>,
    /// For a method that iterates to a fixed point, whether it got there.
    pub converged: Option<bool>,
    /// For weighted samples, how many of equal weight they are worth.
    pub effective_samples: Option<f64>,
}

/// What [`Graph::decode`] found.
#[derive(Clone, Debug)]
pub struct Best {
    /// The state of each node.
    pub states: Vec<usize>,
    /// The log of the product of the factors there.
    pub score: f64,
    /// A score that no joint state passes, if the method proves one.
    pub bound: Option<f64>,
}

/// The options that every question has. `method` is `None` for the exact one.
struct Options<'a, K> {
    form: Form<'a>,
    evidence: Evidence,
    method: Option<K>,
    seed: u64,
}

impl<'a, K: Choice> Options<'a, K> {
    fn read(graph: &Graph, given: &'a Value, is_offered: impl Fn(K) -> bool) -> Result<Self> {
        let mut form = Form::new("options", given)?;
        let evidence = graph.read_evidence("the evidence", form.raw("evidence", ""))?;
        let kinds: Vec<_> = K::ALL.iter().filter(|kind| kind.1 != "exact" && is_offered(kind.0)).collect();
        let keys = [("exact", "")].into_iter().chain(kinds.iter().map(|kind| (kind.1, ""))).collect();
        let method = form
            .field("method", "", "")
            .one_of(keys, Some("exact"))?
            .checked_sub(1)
            .map(|index| kinds[index].0);
        let fresh = || getrandom::u32().map_err(|_| Error::refused("no random source here: give a seed"));
        let fresh = if form.given("seed").is_some() { 0 } else { fresh()? };
        let seed = form.field("seed", "", "").big_whole(0..=(1 << 53) - 1, fresh.into())?;
        Ok(Self { form, evidence, method, seed })
    }
}

/// Calls `sweep` until it says that it has converged, or `most` times. Returns whether it did converge.
fn repeat(most: usize, progress: Progress, mut sweep: impl FnMut() -> Result<bool>) -> Result<bool> {
    for done in 0..most {
        progress(done as f64 / most as f64)?;
        if sweep()? {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Graph {
    /// Log Z and the marginals. The options are `evidence`, `method`, `seed`, `sweeps` and the method's own.
    /// Fails on a bad option, on impossible evidence, or if the method cannot serve the graph.
    pub fn infer(&self, options: &Value, progress: Progress) -> Result<Answer> {
        let Options::<EstimatorKind> { mut form, evidence, method, seed } =
            Options::read(self, options, |_| true)?;
        let Some(kind) = method else {
            form.finish()?;
            let field = self.given(&evidence);
            let Estimate { log_z, marginals } = JunctionTree::of(&field)?.merged().solve(&field);
            if log_z == f64::NEG_INFINITY {
                return Err(self.why_impossible(&evidence));
            }
            return Ok(Answer {
                log_z,
                marginals: field.full_marginals(marginals),
                converged: None,
                effective_samples: None,
            });
        };
        let question = Question::new(self.clone(), evidence)?;
        let usual = match kind {
            EstimatorKind::Elimination | EstimatorKind::JunctionTree => MOST_SWEEPS,
            _ if kind.is_sampler() => (USUAL_CELLS / kind.sampler(&question, seed)?.1)
                .clamp(USUAL_DRAWS[0], USUAL_DRAWS[1]) as usize,
            _ => USUAL_SWEEPS,
        };
        let sweeps = form.field("sweeps", "", "").whole(1..=MOST_SWEEPS, usual)?;
        let mut method = kind.start(&question, &mut form, seed, USUAL_BURN_IN.min(sweeps / 5))?;
        form.finish()?;
        let converged = repeat(sweeps, progress, || method.sweep())?;
        let counting = (&*method as &dyn Any).downcast_ref::<Counting>();
        let effective_samples = counting.and_then(Counting::effective_count);
        if counting.is_some_and(|counting| counting.latest().is_none()) {
            return Err(Error::refused("options.burnIn leaves no sweep to count"));
        }
        if effective_samples == Some(0.0) {
            return Err(Error::refused(format!(
                "none of {sweeps} samples agreed with the evidence. Use more sweeps, or another method"
            )));
        }
        let Estimate { log_z, marginals } = method.estimate();
        let marginals = question.field.full_marginals(marginals);
        Ok(Answer { log_z, marginals, converged: counting.is_none().then_some(converged), effective_samples })
    }

    /// The most probable joint state, or the best that the method meets. It takes options and fails as [`Graph::infer`].
    pub fn decode(&self, options: &Value, progress: Progress) -> Result<Best> {
        let Options::<DecoderKind> { mut form, evidence, method, seed } =
            Options::read(self, options, |_| true)?;
        let Some(kind) = method else {
            form.finish()?;
            let field = self.given(&evidence);
            let tree = JunctionTree::of(&field)?;
            let states = Eliminated::maximized(&tree, &field).best(&tree);
            let score = field.score(&states);
            if score == f64::NEG_INFINITY {
                return Err(self.why_impossible(&evidence));
            }
            return Ok(Best { states: field.full_states(&states), score, bound: Some(score) });
        };
        let question = Question::new(self.clone(), evidence)?;
        let (field, mut states) = (&question.field, question.start()?);
        let sweeps = form.field("sweeps", "", "").whole(1..=MOST_SWEEPS, USUAL_SWEEPS)?;
        let (mut method, mut score) =
            (kind.start(field, states.clone(), &mut form, seed)?, field.score(&states));
        form.finish()?;
        repeat(sweeps, progress, || {
            let has_converged = method.sweep()?;
            let reached = field.score(method.states());
            if reached > score {
                (states, score) = (method.states().to_vec(), reached);
            }
            Ok(has_converged)
        })?;
        Ok(Best { states: field.full_states(&states), score, bound: method.bound() })
    }

    /// Joint states drawn at random, each as the state of every node. The options are `count`, `evidence`, `method`,
    /// `seed`, and `burnIn` for a Markov chain. It fails as [`Graph::infer`] does.
    pub fn sample(&self, options: &Value, progress: Progress) -> Result<Vec<Vec<usize>>> {
        // Importance samples mean nothing without their weights.
        let is_offered = |kind: EstimatorKind| kind.is_sampler() && kind != EstimatorKind::Importance;
        let Options { mut form, evidence, method, seed } = Options::read(self, options, is_offered)?;
        let count = form.field("count", "", "").whole(0..=MOST_SAMPLED_STATES / self.nodes().len(), 1)?;
        let burn_in = if method.is_some_and(EstimatorKind::is_chain) {
            read_burn_in(&mut form, USUAL_BURN_IN)?
        } else {
            0
        };
        form.finish()?;
        let question = Question::new(self.clone(), evidence)?;
        let start = |kind: EstimatorKind| kind.sampler(&question, seed).map(|(sampler, _)| sampler);
        let mut sampler = match method {
            Some(kind) => start(kind)?,
            // Where forward sampling can serve, it is exact at any width.
            None => start(EstimatorKind::Forward).or_else(|_| start(EstimatorKind::ExactSamples))?,
        };
        let mut samples = Vec::with_capacity(count);
        for done in 0..burn_in + count {
            let report = |_| progress(done as f64 / (burn_in + count) as f64);
            if !repeat(MOST_REJECTIONS, &report, || Ok(sampler.draw()? != Some(f64::NEG_INFINITY)))? {
                return Err(Error::refused(format!(
                    "{MOST_REJECTIONS} samples in a row disagreed with the evidence. Use another method"
                )));
            }
            samples.extend((done >= burn_in).then(|| question.field.full_states(sampler.states())));
        }
        Ok(samples)
    }
}
