//! What a race needs of a problem.

use crate::Result;
use crate::optim::{Answer, Batch, Family, Kind, Needs};
use crate::settings::{Choice, Form};
use dyn_clone::DynClone;
use serde::Serialize;
use std::any::Any;
use std::rc::Rc;

/// What is kept equal between racers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    /// The count of iterations.
    Iteration,
    /// The work done.
    Cost,
}

impl Choice for Clock {
    const ALL: &[(Self, &str, &str)] =
        &[(Self::Iteration, "iteration", "Iterations"), (Self::Cost, "cost", "Cost")];
}

/// One of the numbers by which a problem judges parameters.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    /// Its key in the result of `measure`.
    pub key: &'static str,
    /// Its name on the page.
    pub label: &'static str,
    /// Its unit: `"px"`, `"%"` for a fraction that is shown as a percentage, or `""`.
    pub unit: &'static str,
}

/// The facts of a problem that a race, a study and the page go by.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct About {
    /// The name of each parameter.
    pub params: Vec<String>,
    /// The scores, lower being better. The first is the one that studies and tuning go by.
    pub scores: Vec<Score>,
    /// What one unit of cost is, in the plural.
    pub cost_unit: &'static str,
    /// The cost of one pass over the data, or of one draw if there is no data to pass over.
    pub pass_cost: u64,
    /// How many items the objective sums over, or 0 if it is not a sum.
    pub items: usize,
    /// The default clock.
    #[serde(skip)]
    pub clock: Clock,
    /// How long a typical run is, in draws of one sample.
    pub length: u64,
    /// Whether scoring costs far more than a step, so that curves must have few points.
    pub costly_score: bool,
    /// A run has converged once its first score stays under this.
    pub goal: Option<f64>,
    /// A racer has diverged once a coordinate passes this in magnitude.
    pub bound: f64,
}

/// A problem, built for one seed. Racers move in its *coordinates*, which may be scaled parameters.
pub trait Problem: Any {
    /// Its facts.
    fn about(&self) -> About;

    /// The coordinates that every racer starts from.
    fn start(&self) -> Vec<f64>;

    /// What each parameter, in the user's units, is multiplied by to give its coordinate.
    fn units(&self) -> Vec<f64> {
        vec![1.0; self.start().len()]
    }

    /// The scores at `x`, in the order of [`About::scores`]. They are never counted as cost.
    fn score(&self, x: &[f64]) -> Result<Vec<f64>>;

    /// The first score alone. A study asks for it at every iteration, so a problem may give it faster.
    fn first_score(&self, x: &[f64]) -> Result<f64> {
        Ok(self.score(x)?[0])
    }

    /// Makes one racer's objective, and reads from that racer's form any settings that it may choose.
    fn objective(self: Rc<Self>, racer: &mut Form) -> Result<Box<dyn Objective>>;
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

/// What one racer descends, with that racer's share of the problem's state. Rewinding clones it.
pub trait Objective: DynClone {
    /// What it offers to a rule.
    fn offers(&self) -> Needs;

    /// A step size that works here, for a rule of this family. It is not asked for [`Family::Searched`].
    fn default_step(&self, family: Family, batch_size: usize) -> f64;

    /// What this batch will cost. It must be known beforehand, and be at least 1.
    fn cost(&self, batch: Batch) -> u64;

    /// Fills in `answer` for a batch at `point`. Its gradient comes in as zeros, and its items empty.
    fn evaluate(&mut self, point: &[f64], batch: Batch, answer: &mut Answer) -> Result<Outcome>;

    /// Moves `x` to the nearest allowed point. It is called on each point asked about, and after each step.
    fn project(&self, _x: &mut [f64]) {}

    /// The most bytes that its own state can take. A race rations its snapshots by this.
    fn footprint(&self) -> u64 {
        0
    }

    /// How many inner solves, such as runs of belief propagation, were made, and how many did not converge.
    fn solves(&self) -> Option<(u64, u64)> {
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
    pub read: fn(&mut Form, u64) -> Result<Rc<dyn Problem>>,
}

/// The problems and rules that a config may name.
#[derive(Clone)]
pub struct Catalogue {
    /// The problems.
    pub problems: Vec<ProblemKind>,
    /// The update rules.
    pub rules: Vec<Kind>,
}
