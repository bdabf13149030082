//! Checks an update rule by following its path beside a reference's, on problems that it has not seen.

use super::{Check, hidden, quoted};
use crate::optim::{Family, Status, StopReason};
use crate::race::{Catalogue, Config};
use crate::settings::Value;
use crate::{Race, Result};
use serde::{Deserialize, Serialize};

/// Each problem's count of parameters, and its step size where the reference names none. The smallest comes first, so
/// that a mistake is shown where it is easiest to follow.
const PROBLEMS: [(usize, f64); 4] = [(1, 0.1), (2, 0.05), (5, 0.2), (12, 0.03)];
/// Enough steps for a second moment with a memory of 1000 steps to fall.
const STEPS: u64 = 40;
/// A line search is at the minimum, and so at the mercy of rounding, soon after this many.
const SEARCHED_STEPS: u64 = 4;
/// A problem's length scale is this many step sizes, on which plain descent is stable at any step size.
const SCALE_IN_STEPS: f64 = 20.0;
/// For a line search it is this, at which a whole step overshoots.
const SEARCHED_SCALE: f64 = 0.3;
/// Paths may differ by this share of the distance travelled. The usual places of an ε of 10⁻⁸ differ by about a tenth
/// of it, and a β₂ of 0.99 in place of 0.999 by hundreds of times as much.
const TOLERANCE: f64 = 2e-5;

/// The conditions under which rules are compared with one reference. They do not give the reference away.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct RuleTest {
    seed: u32,
    /// The step size on each problem.
    step_sizes: Vec<f64>,
    #[cfg_attr(target_arch = "wasm32", tsify(type = "Value"))]
    schedule: Value,
    is_searched: bool,
}

/// What a rule did on one problem.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct RulePath {
    /// Its start, and its parameters after each step.
    points: Vec<Vec<f64>>,
    /// Where it would take its next gradient, at each of those. Some textbooks call that point the iterate.
    look_aheads: Vec<Vec<f64>>,
    /// Why its code failed, if it did.
    error: Option<String>,
}

/// The first number in which a rule differs from the reference.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Departure {
    /// How many parameters the problem has.
    pub size: usize,
    /// The step, from 1.
    pub step: usize,
    /// The index of the parameter.
    pub index: usize,
    /// That parameter at the start and after each step, by the rule.
    pub path: Vec<f64>,
    /// The same by the reference.
    pub expected: Vec<f64>,
}

fn with_hidden(catalogue: &Catalogue) -> Catalogue {
    Catalogue { problems: vec![hidden::KIND], ..catalogue.clone() }
}

impl RuleTest {
    /// Takes a racer's settings as the reference. Fails if they are wrong, or if its rule needs a sum over items.
    pub fn new(reference: &Value, seed: u32, catalogue: &Catalogue) -> Result<Self> {
        let config = Value::object([
            ("seed", 0.into()),
            ("problem", Value::object([("kind", "hidden".into())])),
            ("optimizers", Value::List(vec![reference.clone()])),
        ]);
        let renamed = |error: crate::Error| {
            crate::Error::refused(error.to_string().replace("optimizers[0]", "the reference"))
        };
        let config = Config::read(&config, &with_hidden(catalogue)).map_err(renamed)?;
        let settings = config.racer_sheets(&[])[0].full();
        let is_searched = catalogue
            .rules
            .iter()
            .any(|kind| kind.family == Family::Searched && reference.get("kind") == Some(&kind.key.into()));
        let given = reference.get("stepSize").and_then(Value::as_number).or(is_searched.then_some(1.0));
        let step_sizes = PROBLEMS.iter().map(|&(_, usual)| given.unwrap_or(usual)).collect();
        Ok(Self {
            seed,
            step_sizes,
            schedule: settings.get("schedule").cloned().unwrap_or_default(),
            is_searched,
        })
    }

    /// What a racer does on each problem. Fails if its settings are wrong, or its code cannot be compiled.
    pub fn paths(&self, racer: &Value, catalogue: &Catalogue) -> Result<Vec<RulePath>> {
        let path = |(&(size, _), &step_size): (&(usize, f64), &f64)| {
            let scale = if self.is_searched { SEARCHED_SCALE } else { SCALE_IN_STEPS * step_size };
            let problem = [
                ("kind", "hidden".into()),
                ("size", (size as f64).into()),
                ("scale", scale.into()),
                ("noisy", (!self.is_searched).into()),
            ];
            let racer =
                racer.clone().with("stepSize", step_size.into()).with("schedule", self.schedule.clone());
            let config = [
                ("seed", f64::from(self.seed).into()),
                ("problem", Value::object(problem)),
                ("optimizers", Value::List(vec![racer])),
            ];
            follow(
                Race::new(&Value::object(config), &with_hidden(catalogue))?,
                if self.is_searched { SEARCHED_STEPS } else { STEPS },
            )
        };
        PROBLEMS.iter().zip(&self.step_sizes).map(path).collect()
    }
}

fn follow(mut race: Race, steps: u64) -> Result<RulePath> {
    let mut path = RulePath::default();
    loop {
        let run = race.runs().swap_remove(0);
        if run.reason == Some(StopReason::CodeFailed) {
            return Ok(RulePath { error: run.error, ..path });
        }
        path.look_aheads.push(race.next_batch(0)?.map_or_else(|| run.params.clone(), |next| next.point));
        path.points.push(run.params);
        if run.iteration == steps || run.status != Status::Running {
            return Ok(path);
        }
        race.step(1)?;
    }
}

/// The first step and index at which a path leaves the expected one. A point that is missing differs.
fn first_difference(expected: &[Vec<f64>], given: &[Vec<f64>]) -> Option<(usize, usize)> {
    let mut travelled = 0.0;
    (1..expected.len()).find_map(|step| {
        travelled += expected[step]
            .iter()
            .zip(&expected[step - 1])
            .map(|(to, from)| (to - from).abs())
            .fold(0.0, f64::max);
        let is_close = |index: usize| {
            given
                .get(step)
                .and_then(|point| point.get(index))
                .is_some_and(|x| (x - expected[step][index]).abs() <= TOLERANCE * travelled)
        };
        (0..expected[step].len()).find(|&index| !is_close(index)).map(|index| (step, index))
    })
}

/// Whether some paths are the reference's. They may follow its iterates or, throughout, its look-ahead points.
pub fn compare_paths(reference: &[RulePath], given: &[RulePath]) -> Check {
    if let Some(error) = reference.iter().find_map(|path| path.error.as_ref()) {
        return Check::failed(format!("The reference's own code failed: {error}"));
    }
    let nothing = RulePath::default();
    let given = |problem: usize| given.get(problem).unwrap_or(&nothing);
    let first_failure = |form: fn(&RulePath) -> &Vec<Vec<f64>>| {
        reference.iter().enumerate().find_map(|(problem, path)| {
            Some((problem, first_difference(form(path), &given(problem).points)?, form(path)))
        })
    };
    let (Some(first), Some(second)) =
        (first_failure(|path| &path.points), first_failure(|path| &path.look_aheads))
    else {
        return Check::passed(format!(
            "It follows the reference at every step, on {} problems of different sizes.",
            reference.len()
        ));
    };
    // The form that it follows for longer is the one that was meant.
    let (problem, (step, index), expected) =
        if (second.0, second.1) > (first.0, first.1) { second } else { first };
    let (size, path) = (expected[0].len(), given(problem));
    let place =
        format!("On a problem with {size} parameter{}, step {step}", if size == 1 { "" } else { "s" });
    let column =
        |points: &[Vec<f64>]| points.iter().map_while(|point| point.get(index).copied()).collect::<Vec<_>>();
    let departure = Departure { size, step, index, path: column(&path.points), expected: column(expected) };
    let Some(&reached) = departure.path.get(step) else {
        return Check::failed(format!(
            "{place} failed: {}",
            path.error.as_deref().unwrap_or("its numbers blew up")
        ));
    };
    let (from, wanted) = (departure.expected[step - 1], departure.expected[step]);
    let ratio = (reached - from) / (wanted - from);
    let hint = if ratio.is_finite() && (ratio - 1.0).abs() > 1e-3 {
        format!(" Your move is {ratio:.3} times as long.")
    } else {
        String::new()
    };
    let [from, reached, wanted] = [from, reached, wanted].map(quoted);
    Check {
        departure: Some(departure),
        ..Check::failed(format!(
            "{place} takes x[{index}] from {from} to {reached}, but should take it to {wanted}.{hint}"
        ))
    }
}
