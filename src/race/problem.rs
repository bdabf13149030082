//! What a race needs of a problem.

use super::{About, MethodProblem, ReadOwnCode};
use crate::optim::vector::largest;
use crate::optim::{Answer, Batch, Family, Kind, Needs, Split, StopReason};
use crate::settings::Form;
use crate::{Error, Result};
use dyn_clone::DynClone;
use serde::Serialize;
use std::any::Any;
use std::sync::Arc;

/// A problem, built for one seed. Racers move in its *coordinates*, which may be scaled parameters.
pub trait Problem: Any + Send + Sync {
    /// Its facts.
    fn about(&self) -> About;

    /// The coordinates that every racer starts from.
    fn start(&self) -> Vec<f64>;

    /// What each parameter, in the user's units, is multiplied by to give its coordinate.
    fn units(&self) -> Vec<f64> {
        vec![1.0; self.start().len()]
    }

    /// The same model as `params` in the data's own units, for a problem that scales its data.
    fn weights(&self, _params: &[f64]) -> Option<Vec<f64>> {
        None
    }

    /// The scores at `x`, in the order of [`About::scores`]. They are never counted as cost.
    fn score(&self, x: &[f64]) -> Result<Vec<f64>>;

    /// The primary score alone. A study asks for it at every iteration, so a problem may give it faster.
    fn primary_score(&self, x: &[f64]) -> Result<f64> {
        Ok(self.score(x)?[self.about().primary()])
    }

    /// Itself, if its racers are methods and not update rules. It is enough to implement [`MethodProblem`].
    fn methods(self: Arc<Self>) -> Option<Arc<dyn MethodProblem>> {
        None
    }

    /// Its optimum, if it knows that without solving itself.
    fn optimum(&self) -> Option<Optimum> {
        None
    }

    /// The least and the greatest eigenvalue of its Hessian, if it is a quadratic.
    fn curvature_range(&self) -> Option<[f64; 2]> {
        None
    }

    /// The keys of its settings, or `seed`, that can have no effect on racers which ask only for these batches.
    fn idle_settings(&self, _batches: BatchUse) -> Vec<&'static str> {
        Vec::new()
    }

    /// Makes one racer's objective, and reads from that racer's form any settings that it may choose.
    fn objective(self: Arc<Self>, racer: &mut Form) -> Result<Box<dyn Objective>>;
}

impl<P: MethodProblem> Problem for P {
    fn about(&self) -> About {
        let names = self.scores().iter().map(|score| score.label.to_owned()).collect();
        About {
            cost_unit: "sweeps",
            length: self.length(),
            bound: f64::MAX,
            ..About::new(names, self.scores())
        }
    }

    fn start(&self) -> Vec<f64> {
        vec![0.0; self.scores().len()]
    }

    fn score(&self, x: &[f64]) -> Result<Vec<f64>> {
        Ok(x.to_vec())
    }

    fn methods(self: Arc<Self>) -> Option<Arc<dyn MethodProblem>> {
        Some(self)
    }

    fn objective(self: Arc<Self>, _racer: &mut Form) -> Result<Box<dyn Objective>> {
        Err(Error::refused("only methods race on this problem"))
    }
}

/// Which kinds of batch the racers of a race may ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BatchUse {
    /// Whether some racer draws at random.
    pub random: bool,
    /// Whether some racer takes the whole objective.
    pub whole: bool,
}

impl BatchUse {
    /// The idle settings of a problem whose only randomness is this much `gradientNoise`.
    pub(crate) fn idle_with_noise(self, noise: f64) -> Vec<&'static str> {
        match self.random {
            false => vec!["gradientNoise", "seed"],
            true if noise == 0.0 => vec!["seed"],
            true => Vec::new(),
        }
    }
}

/// The best that a problem allows.
#[derive(Clone, Debug)]
pub struct Optimum {
    /// The primary score there.
    pub value: f64,
    /// The points that have it, in the user's units. There is at least one.
    pub points: Vec<Vec<f64>>,
}

/// Whether a question had an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The answer is filled in.
    Answered,
    /// This sample says nothing, so the step is skipped.
    Uninformative,
    /// The point lies where the problem has no data, so the step is skipped.
    Outside,
}

/// The inner solves that one racer's objective has made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Solves {
    /// How many there were.
    pub count: u64,
    /// How many of them did not converge.
    pub unconverged: u64,
}

/// What one racer descends, with that racer's share of the problem's state. Rewinding clones it.
pub trait Objective: DynClone + Any + Send + Sync {
    /// What it offers to a rule.
    fn offers(&self) -> Needs;

    /// Its smooth part and its proximal part, if it knows them. [`Objective::evaluate`] gives their sum.
    fn split(&self) -> Option<&Split> {
        None
    }

    /// A step size that works here, for a rule of this family. It is asked only if [`Family::has_step`].
    fn default_step(&self, family: Family, batch_size: usize) -> f64;

    /// The batch size of a racer that gives none.
    fn default_batch_size(&self) -> usize {
        1
    }

    /// What this batch will cost. It must be known beforehand, and be at least 1.
    fn cost(&self, batch: Batch) -> u64;

    /// Fills in `answer` for a batch at `point`. Its gradient comes in as zeros, and its items empty.
    fn evaluate(&mut self, point: &[f64], batch: Batch, answer: &mut Answer) -> Result<Outcome>;

    /// The second derivatives of the whole objective at `point`, row by row. It is asked only of an objective
    /// that offers [`Needs::hessian`]. By default they are central differences of the gradient.
    fn hessian(&mut self, point: &[f64]) -> Result<Vec<f64>> {
        let n = point.len();
        let mut hessian = vec![0.0; n * n];
        let least_size = Some(largest(point).min(1.0)).filter(|&size| size > 0.0).unwrap_or(1.0);
        for (i, side) in (0..n).flat_map(|i| [(i, -1.0), (i, 1.0)]) {
            // The cube root of the precision balances the errors of rounding and of the difference.
            let (reach, mut moved) = (f64::EPSILON.cbrt() * point[i].abs().max(least_size), point.to_vec());
            moved[i] += side * reach;
            let mut answer = Answer::blank(n);
            self.evaluate(&moved, Batch::All, &mut answer)?;
            for (j, slope) in answer.gradient.iter().enumerate() {
                hessian[i * n + j] += side * slope / (4.0 * reach);
                hessian[j * n + i] += side * slope / (4.0 * reach);
            }
        }
        Ok(hessian)
    }

    /// Whether [`Objective::why_undefined`] is to be asked after each step.
    fn has_undefined_places(&self) -> bool {
        false
    }

    /// Why the objective has no value at `x`, for one that can tell cheaply. A racer that steps there stops.
    fn why_undefined(&self, _x: &[f64]) -> Option<String> {
        None
    }

    /// Why `x`, where a line search has stopped, is no minimum, if the objective knows that from its own form.
    fn why_no_minimum(&self, _x: &[f64]) -> Option<(StopReason, &'static str)> {
        None
    }

    /// What the user can do about a racer that has stopped for this reason, as a sentence without its full stop.
    fn advice(&self, _reason: StopReason) -> Option<&'static str> {
        None
    }

    /// The scores at `x` for this racer, if they depend on its settings. `None` stands for the problem's own.
    /// It is called on an objective that has never been evaluated, and must agree with the problem's primary score.
    fn score(&self, _x: &[f64]) -> Option<Result<Vec<f64>>> {
        None
    }

    /// Moves `x` to the nearest allowed point. It is called on each point asked about, and after each step.
    fn project(&self, x: &mut [f64]) {
        if let Some(split) = self.split() {
            split.project(x, None);
        }
    }

    /// The most bytes that its own state can take. A race limits its snapshots by this.
    fn footprint(&self) -> u64 {
        0
    }

    /// How its inner solves, such as runs of belief propagation, have gone, if it makes any.
    fn solves(&self) -> Option<Solves> {
        None
    }
}

dyn_clone::clone_trait_object!(Objective);

/// The entry of one problem in the catalogue.
#[derive(Clone, Copy)]
pub struct ProblemKind {
    /// Its `kind` in a config.
    pub key: &'static str,
    /// Its name on the page.
    pub label: &'static str,
    /// Reads its settings and builds it for a seed.
    pub read: fn(&mut Form, u64) -> Result<Arc<dyn Problem>>,
}

/// The problems and rules that a config may name.
#[derive(Clone)]
pub struct Catalogue {
    /// The problems.
    pub problems: Vec<ProblemKind>,
    /// The update rules.
    pub rules: Vec<Kind>,
    /// How a sampler or a decoder of the user's own is read, where the host can run one.
    pub own_code: Option<ReadOwnCode>,
}
