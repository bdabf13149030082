//! L-BFGS with a strong Wolfe line search (Liu and Nocedal 1989).

use super::curvature::{Curvature, Stopping};
use super::vector::{add_scaled, difference, dot, is_finite};
use super::wolfe::{Probe, Search, Verdict};
use super::{Answer, Batch, Family, Kind, Needs, ProblemSize, Rule, Status, Term, Turn};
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

/// A point with its value and gradient.
#[derive(Clone, Default)]
pub struct Place {
    pub x: Vec<f64>,
    pub value: f64,
    pub gradient: Vec<f64>,
}

impl Place {
    /// The answer at `x`, unless it has no finite value and gradient.
    pub fn of(x: &[f64], answer: &Answer) -> Option<Self> {
        let value = answer.value.filter(|value| value.is_finite() && is_finite(&answer.gradient))?;
        Some(Self { x: x.to_vec(), value, gradient: answer.gradient.clone() })
    }
}

#[derive(Clone, Default)]
struct Lbfgs {
    curvature: Curvature,
    stopping: Stopping,
    /// Where the current search began; `None` before the first answer.
    origin: Option<Place>,
    /// The best point of the current search.
    best: Option<Place>,
    direction: Vec<f64>,
    step: f64,
    search: Search,
    /// How many searches in a row gave up.
    failures: u32,
    kept: bool,
}

impl Lbfgs {
    fn begin_search(&mut self, origin: Place, turn: &Turn) -> Status {
        let converged = self.stopping.is_met(&origin.gradient);
        self.direction = self.curvature.direction(&origin.gradient);
        self.search = Search::new(origin.value, dot(&origin.gradient, &self.direction));
        (self.step, self.origin, self.best) = (turn.step_size, Some(origin), None);
        if converged { Status::Converged } else { Status::Running }
    }

    /// Takes the result of a trial, which is `None` where the objective is not defined.
    fn judge(&mut self, x: &mut [f64], trial: Option<Place>, turn: &Turn) -> Status {
        let (value, slope) =
            trial.as_ref().map_or((f64::INFINITY, 0.0), |p| (p.value, dot(&p.gradient, &self.direction)));
        let probe = Probe { step: self.step, value, slope };
        self.kept = self.search.improves(probe);
        if let (true, Some(trial)) = (self.kept, trial) {
            x.copy_from_slice(&trial.x);
            self.best = Some(trial);
        }
        match self.search.judge(probe) {
            Verdict::Try(step) => {
                self.step = step;
                return Status::Running;
            }
            Verdict::Accept => self.failures = 0,
            Verdict::GiveUp => self.failures += 1,
        }
        let Some(origin) = self.origin.take() else { return Status::Stalled };
        let Probe { value, slope, .. } = self.search.start;
        if self.failures > 0 && self.stopping.is_at_rounding_floor(value, slope, &origin.gradient) {
            return Status::Converged;
        }
        match self.best.take() {
            _ if self.failures >= 2 => Status::Stalled,
            Some(best) => {
                self.curvature
                    .remember(difference(&best.x, &origin.x), difference(&best.gradient, &origin.gradient));
                self.begin_search(best, turn)
            }
            None if self.curvature.is_empty() => Status::Stalled,
            None => {
                self.curvature.clear();
                self.begin_search(origin, turn)
            }
        }
    }
}

impl Rule for Lbfgs {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        self.curvature.configure(form)?;
        self.stopping.configure(form)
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
        match (Place::of(&point, answer), &self.origin) {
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
/// when the gradient is `tolerance` times the first, when no step helps, or after `budget` calls.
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
    let (curvature, stopping) = (Curvature::with_memory(10), Stopping::with_tolerance(tolerance));
    let mut rule = Lbfgs { curvature, stopping, ..Lbfgs::default() };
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
