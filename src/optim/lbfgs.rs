//! L-BFGS with a strong Wolfe line search (Liu and Nocedal 1989).

use super::curvature::CurvaturePairs;
use super::stopping::{SINGLE_PRECISION, Stopping};
use super::vector::{add_scaled, difference, dot, is_finite};
use super::wolfe::{Probe, Search, Verdict};
use super::{Answer, Batch, EvaluatedPoint, Family, Kind, Needs, ProblemSize, Rule, Status, Term, Turn};
use crate::Result;
use crate::settings::Form;

pub const KIND: Kind = Kind {
    key: "lbfgs",
    label: "L-BFGS",
    help: "Learns the curvature from full gradients, and searches along each direction.",
    family: Family::Searched,
    needs: Needs { value: true, unconstrained: true, ..Needs::GRADIENT },
    new: |_| Box::new(Lbfgs::default()),
};

/// How much of the first slope a search may leave. A loose search is enough, since the first trial is good.
const CURVATURE: f64 = 0.9;
/// It is at rest after this many negligible steps in a row. One or two may only be settling a steep
/// direction, before the curvature of a gentle one is learnt.
const NEGLIGIBLE_STEPS: u32 = 4;
/// A search that gave up has still done well if it gained this share of the value.
const GOOD_GAIN: f64 = 0.01;

#[derive(Clone, Default)]
pub struct Lbfgs {
    pub curvature: CurvaturePairs,
    pub stopping: Stopping,
    tolerance: f64,
    /// Where the current search began; `None` before the first answer.
    origin: Option<EvaluatedPoint>,
    /// The best point of the current search.
    best: Option<EvaluatedPoint>,
    direction: Vec<f64>,
    step: f64,
    search: Search,
    /// How many searches in a row made a negligible step.
    negligible: u32,
    /// Whether the last search failed, and whether it had next to nothing to gain.
    has_failed: bool,
    was_at_bottom: bool,
    kept: bool,
}

impl Lbfgs {
    pub fn begin_search(&mut self, origin: EvaluatedPoint, turn: &Turn) -> Status {
        let direction = self.curvature.direction(&origin.gradient);
        self.search_along(direction, origin, turn)
    }

    fn search_along(&mut self, direction: Vec<f64>, origin: EvaluatedPoint, turn: &Turn) -> Status {
        self.stopping.visit(&origin);
        let is_stationary = origin.gradient.iter().all(|&slope| slope == 0.0);
        self.search = Search::new(origin.value, dot(&origin.gradient, &direction), CURVATURE);
        (self.direction, self.step, self.origin, self.best) = (direction, turn.step_size, Some(origin), None);
        if is_stationary { Status::Converged } else { Status::Running }
    }

    /// Takes the result of a trial, which is `None` where the objective is not defined.
    fn judge(&mut self, x: &mut [f64], trial: Option<EvaluatedPoint>, turn: &Turn) -> Status {
        let probe = Probe::of(self.step, trial.as_ref(), &self.direction);
        self.kept = self.search.improves(probe);
        if let (true, Some(trial)) = (self.kept, trial) {
            x.copy_from_slice(&trial.x);
            self.best = Some(trial);
        }
        let verdict = self.search.judge(probe);
        if let Verdict::Try(step) = verdict {
            self.step = step;
            return Status::Running;
        }
        let Some(origin) = self.origin.take() else { return Status::Stalled };
        let here = self.best.take().unwrap_or_else(|| origin.clone());
        let gain = origin.value - here.value;
        let is_on_the_way =
            gain > 0.0 && (!self.search.is_bracketed() || gain > GOOD_GAIN * origin.value.abs());
        if verdict == Verdict::GiveUp && !is_on_the_way {
            return self.recover(here, turn);
        }
        let is_negligible = self.stopping.is_negligible(&origin, &here, self.tolerance);
        // If an earlier search failed at the minimum, a gain as small as rounding does not mean that it was wrong.
        self.was_at_bottom &= gain <= SINGLE_PRECISION * origin.value.abs();
        self.has_failed = false;
        self.negligible = if is_negligible { self.negligible + 1 } else { 0 };
        if self.negligible >= NEGLIGIBLE_STEPS && self.stopping.is_flat(&here) {
            return Status::Converged;
        }
        self.curvature.remember(difference(&here.x, &origin.x), difference(&here.gradient, &origin.gradient));
        self.begin_search(here, turn)
    }

    /// After a search that failed, the curvature may be out of date. So it is forgotten, and one more search
    /// goes straight downhill, as far as the last one promised. If that fails too, the method is at rest.
    fn recover(&mut self, here: EvaluatedPoint, turn: &Turn) -> Status {
        let promise = -self.search.start.slope;
        let is_at_bottom = promise <= SINGLE_PRECISION * here.value.abs()
            || self.stopping.is_short(&here.x, self.direction.iter().copied(), self.tolerance);
        let mut direction = self.stopping.downhill(&here);
        let length = promise / -dot(&direction, &here.gradient);
        direction.iter_mut().for_each(|part| *part *= length);
        if self.has_failed || !is_finite(&direction) {
            let has_arrived = (is_at_bottom || self.was_at_bottom) && self.stopping.is_flat(&here);
            return if has_arrived { Status::Converged } else { Status::Stalled };
        }
        (self.has_failed, self.was_at_bottom) = (true, is_at_bottom || self.was_at_bottom);
        self.curvature.clear();
        self.search_along(direction, here, turn)
    }
}

impl Rule for Lbfgs {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.curvature.configure(form)?;
        self.tolerance = form
            .field(
                "tolerance",
                "Tolerance",
                "It has converged once its steps change everything by less than this share.",
            )
            .log_slider(1e-12, 1e-2)
            .number(0.0..=1.0, 1e-9)?;
        Ok(())
    }

    fn ask(&self, point: &mut [f64], _turn: &Turn) -> Batch {
        if let Some(origin) = &self.origin {
            point.copy_from_slice(&origin.x);
            add_scaled(point, self.step, &self.direction);
        }
        Batch::All
    }

    fn tell(&mut self, x: &mut [f64], answer: &Answer, turn: &Turn) -> Status {
        let mut point = x.to_vec();
        self.ask(&mut point, turn);
        match (EvaluatedPoint::of(&point, answer), &self.origin) {
            (trial, Some(_)) => self.judge(x, trial, turn),
            (Some(first), None) => self.begin_search(first, turn),
            (None, None) => Status::Diverged,
        }
    }

    fn miss(&mut self, x: &mut [f64], turn: &Turn) -> Status {
        if self.origin.is_some() { self.judge(x, None, turn) } else { Status::Running }
    }

    fn formula(&self) -> &'static [&'static str] {
        if self.origin.is_some() { SEARCHING } else { &["{x'} = {x}"] }
    }

    fn terms(&self) -> Vec<Term> {
        let origin = self.origin.as_ref().map_or(&[][..], |origin| &origin.x);
        search_terms(origin, self.step, &self.direction, self.kept)
    }

    fn tolerance(&self) -> f64 {
        self.tolerance
    }

    fn footprint(&self, size: ProblemSize) -> u64 {
        self.curvature.footprint(size.dimension)
    }
}

/// The formula of one trial in a line search.
pub const SEARCHING: &[&str] = &["{p} = {x₀} + {α} · {d}", "{x'} = {x} + {keep'} · ({p} − {x})"];

/// The terms of [`SEARCHING`].
pub fn search_terms(origin: &[f64], step: f64, direction: &[f64], kept: bool) -> Vec<Term> {
    vec![
        Term::new("x₀", "start of this search", origin),
        Term::new("α", "trial step", &[step]),
        Term::new("d", "search direction", direction),
        Term::new("keep", "1 if the trial is the best so far", &[f64::from(kept)]),
    ]
}

/// Minimizes a function by L-BFGS, outside any race, and leaves the best point in `x`.
///
/// `evaluate` writes the gradient and returns the value, or `None` where there is none. The run ends
/// when steps change the point and the value by less than `tolerance` of their size, when no step helps,
/// or after `budget` calls.
///
/// ```
/// let mut x = [0.0];
/// descent_lab::optim::minimize(&mut x, 1e-9, 20, |x, gradient| {
///     gradient[0] = 2.0 * (x[0] - 3.0);
///     Some((x[0] - 3.0).powi(2))
/// });
/// assert!((x[0] - 3.0).abs() < 1e-8);
/// ```
pub fn minimize(
    x: &mut [f64],
    tolerance: f64,
    budget: u64,
    mut evaluate: impl FnMut(&[f64], &mut [f64]) -> Option<f64>,
) -> Status {
    let mut rule = Lbfgs { curvature: CurvaturePairs::with_memory(10), tolerance, ..Lbfgs::default() };
    let mut answer = Answer { gradient: x.to_vec(), ..Answer::default() };
    for iteration in 0..budget {
        let (turn, mut point) = (Turn { iteration, step_size: 1.0, batch_size: 1 }, x.to_vec());
        rule.ask(&mut point, &turn);
        answer.value = evaluate(&point, &mut answer.gradient);
        match rule.tell(x, &answer, &turn) {
            Status::Running => {}
            stopped => return stopped,
        }
    }
    Status::Running
}
