//! Short runs of the usual rules on a formula, which show whether a start keeps them on the map.

use super::bottom::End;
use super::steps::Steps;
use crate::formula::Formula;
use crate::optim::{Answer, Batch, Evaluator, KINDS, Kind, ProblemSize, Status, Turn};
use crate::settings::{Form, Value};

/// The rules, each with how many iterations it makes.
const RULES: [(&str, u64); 7] = [
    ("sgd", 400),
    ("momentum", 400),
    ("adam", 400),
    ("backtracking", 40),
    ("conjugateGradient", 20),
    ("lbfgs", 60),
    ("newton", 20),
];

struct TrialRunner<'a> {
    formula: &'a Formula,
    window: [[f64; 2]; 2],
    answer: Answer,
}

impl Evaluator for TrialRunner<'_> {
    fn batch(&self) -> Batch {
        Batch::All
    }

    fn evaluate(&mut self, point: &[f64], _batch: Batch) -> Option<&Answer> {
        let at = Some(self.formula.derivatives([point[0], point[1]])).filter(|at| !at.value.is_nan())?;
        self.answer.value = Some(at.value);
        self.answer.gradient.copy_from_slice(&at.gradient);
        Some(&self.answer)
    }

    fn hessian(&mut self, point: &[f64]) -> Option<Vec<f64>> {
        Some(self.formula.derivatives([point[0], point[1]]).hessian.concat())
    }
}

impl TrialRunner<'_> {
    fn is_in_view(&self, point: [f64; 2]) -> bool {
        point.iter().zip(self.window).all(|(x, [low, high])| (low..=high).contains(x))
    }

    /// Where a rule ends, unless it leaves the window on the way. A line search may leap off the map, if it comes back.
    fn run(&mut self, kind: &Kind, iterations: u64, steps: &Steps, mut x: [f64; 2]) -> Option<[f64; 2]> {
        let mut rule = (kind.new)(ProblemSize { dimension: 2, items: 0, seed: 0, weight_decay: 0.0 });
        rule.configure(&mut Form::new("", &Value::object([])).ok()?).ok()?;
        let has_step = kind.family.has_step();
        let step_size = if has_step { steps.of(kind.family) } else { 1.0 };
        for iteration in 0..iterations {
            let (turn, mut point) = (Turn { iteration, step_size, batch_size: 1 }, x);
            rule.ask(&mut point, &turn);
            let status = match self.evaluate(&point, Batch::All).cloned() {
                Some(answer) => rule.tell_and_evaluate(&mut x, &answer, &turn, self),
                None if has_step => return None,
                None => rule.miss(&mut x, &turn),
            };
            if has_step && !self.is_in_view(x) {
                return None;
            }
            if status != Status::Running {
                break;
            }
        }
        Some(x)
    }
}

/// How many of the usual rules leave the window from `start`, or head for somewhere outside it.
/// Some valleys lead out of it for ever, as on Beale's function.
pub fn count_leaving(
    formula: &Formula,
    minima: &[[f64; 2]],
    window: [[f64; 2]; 2],
    start: [f64; 2],
) -> usize {
    let steps = Steps::of_formula(formula, minima, window, start);
    let mut runner = TrialRunner { formula, window, answer: Answer::blank(2) };
    let leaves = |kind: &&Kind| {
        RULES.iter().find(|rule| rule.0 == kind.key).is_some_and(|&(_, iterations)| {
            let end = runner.run(kind, iterations, &steps, start);
            !end.is_some_and(|end| runner.is_in_view(End::of(formula, end).point))
        })
    };
    KINDS.iter().filter(leaves).count()
}
