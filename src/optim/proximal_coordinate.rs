//! Proximal coordinate descent, with the covariance updates and the working set of Friedman and others (2010).
//!
//! An iteration takes one gradient, and then moves coordinates in turn on f's quadratic bound, which for least squares
//! is exact. It is what the kind `coordinate` runs where there is an L1 penalty or a box.

use super::split::soft_threshold;
use super::vector::{add_scaled, largest};
use super::{Answer, Batch, Evaluator, Family, Kind, Needs, Rule, Split, Status, Term, Turn};
use crate::settings::{Form, MOST_LISTED};
use std::sync::Arc;

pub const KIND: Kind = Kind {
    key: "coordinate",
    label: "Coordinate descent",
    help: "Moves each parameter alone to its best value, which is often exactly 0.",
    family: Family::Searched,
    needs: Needs::SPLIT,
    new: |size| {
        Box::new(ProximalCoordinate {
            split: Split::blank(),
            bounds: vec![[f64::MIN, f64::MAX]; size.dimension],
            moves: 0,
            next: 0,
            working: Vec::new(),
            curvatures: Arc::new([]),
            d: vec![0.0; size.dimension],
        })
    },
};

/// The working set grows by at most this many parameters in an iteration, or by its own size if that is more.
const LEAST_GROWTH: usize = 64;
/// With many parameters a gradient costs far more than a sweep, so it serves up to this many by default.
const SWEEPS: usize = 200;
/// A move under this share of the largest parameter is rounding.
const NEGLIGIBLE: f64 = 1e-13;

#[derive(Clone)]
struct ProximalCoordinate {
    split: Split,
    bounds: Vec<[f64; 2]>,
    moves: usize,
    /// The place in the working set whose turn it is.
    next: usize,
    /// The parameters that have ever been worth moving, and the bound on the Hessian among them.
    working: Vec<usize>,
    curvatures: Arc<[f64]>,
    d: Vec<f64>,
}

impl ProximalCoordinate {
    /// The best value of one parameter, which is at `x` with this slope and curvature.
    fn best(&self, i: usize, x: f64, slope: f64, curvature: f64) -> f64 {
        let l1 = if self.split.weights.binary_search(&i).is_ok() { self.split.l1 } else { 0.0 };
        let curvature = curvature.max(f64::MIN_POSITIVE.sqrt());
        soft_threshold(x - slope / curvature, l1 / curvature).clamp(self.bounds[i][0], self.bounds[i][1])
    }

    /// Adds the parameters that most want to move to the working set, and says whether there were any.
    fn grow(&mut self, x: &[f64], g: &[f64], evaluator: &mut dyn Evaluator) -> bool {
        let pull = |i: usize| (self.best(i, x[i], g[i], 1.0) - x[i]).abs();
        let mut new: Vec<_> =
            (0..x.len()).filter(|i| self.working.binary_search(i).is_err() && pull(*i) > 0.0).collect();
        new.sort_by(|&a, &b| pull(b).total_cmp(&pull(a)));
        new.truncate(self.working.len().max(LEAST_GROWTH));
        if new.is_empty() {
            return false;
        }
        self.working.append(&mut new);
        self.working.sort_unstable();
        self.curvatures = self.split.curvature.bound(&self.working).into();
        evaluator.charge((self.curvatures.len() / x.len()) as u64);
        true
    }
}

impl Rule for ProximalCoordinate {
    fn accept(&mut self, split: Split) -> Result<(), &'static str> {
        self.split = split;
        self.split.check_smooth()?;
        if let Some(set) = &self.split.set {
            let bounds = set
                .bounds()
                .ok_or("moves one weight at a time, so the only set that it can keep to is a box")?;
            self.split.weights.iter().zip(bounds).for_each(|(&i, &ends)| self.bounds[i] = ends);
        }
        (self.d.len() <= crate::optim::admm::MOST_PARAMS)
            .then_some(())
            .ok_or("keeps a matrix, and this problem has too many parameters for that")
    }

    fn configure(&mut self, form: &mut Form) -> crate::Result<()> {
        let n = self.d.len();
        self.moves = form
            .field("moves", "Moves for each gradient", "How many coordinates move in one iteration.")
            .whole(1..=10_000_000, if n > MOST_LISTED { SWEEPS * n } else { n })?;
        Ok(())
    }

    fn ask(&self, _point: &mut [f64], _turn: &Turn) -> Batch {
        Batch::All
    }

    fn evaluates(&self) -> bool {
        true
    }

    fn tell_and_evaluate(
        &mut self,
        x: &mut [f64],
        answer: &Answer,
        _turn: &Turn,
        evaluator: &mut dyn Evaluator,
    ) -> Status {
        let has_grown = self.grow(x, &answer.gradient, evaluator);
        let mut slopes: Vec<f64> = self.working.iter().map(|&i| answer.gradient[i]).collect();
        let (count, negligible) = (slopes.len(), NEGLIGIBLE * largest(x));
        let (mut made, mut idle) = (0, 0);
        self.d.fill(0.0);
        while made < self.moves && idle < count {
            let (place, i) = (self.next, self.working[self.next]);
            let row = &self.curvatures[place * count..][..count];
            let best = self.best(i, x[i], slopes[place], row[place]);
            let change = best - std::mem::replace(&mut x[i], best);
            if change != 0.0 {
                self.d[i] += change;
                add_scaled(&mut slopes, change, row);
            }
            (made, idle) = if change.abs() > negligible { (made + 1, 0) } else { (made, idle + 1) };
            self.next = (place + 1) % count;
        }
        if made == 0 && !has_grown && self.split.is_convex { Status::Converged } else { Status::Running }
    }

    fn formula(&self) -> &'static [&'static str] {
        &["{x'} = {x} + {d'}"]
    }

    fn terms(&self) -> Vec<Term> {
        vec![Term::new("d", "move to prox(θ − slope / curvature)", &self.d)]
    }
}
