//! A fresh descent from beside the examined point, by BFGS with a weak Wolfe line search. Unlike the methods that
//! race, that pair also finds its way along a crease (Lewis and Overton 2013).

use super::{CLOSE, Examination, SAME_POINT};
use crate::optim::EvaluatedPoint;
use crate::optim::curvature::{Secant, two_loop_recursion};
use crate::optim::vector::{add_scaled, difference, dot};
use crate::optim::wolfe::{ROUNDING, SUFFICIENT_DECREASE};

/// How much of the first slope a search may leave.
const CURVATURE: f64 = 0.9;
/// The evaluations that one descent may make: in a thorough examination, and otherwise.
const THOROUGH_BUDGET: u32 = 600;
const BRIEF_BUDGET: u32 = 20;
/// A search gives up after this many doublings and halvings of its step.
const MOST_TRIALS: u32 = 50;
/// A descent has come back once its steps are this share of the distance at which it began.
const RETURNED: f64 = 1e-4;

impl Examination<'_> {
    /// The end of a full descent from beside the examined point, if that is lower.
    pub fn polish(&mut self) -> Option<Vec<f64>> {
        let beside = self.at(SAME_POINT, &self.oblique())?;
        let end = self.descend(beside, &self.sizes.clone(), THOROUGH_BUDGET, f64::INFINITY).pop()?;
        (end.value < self.here.value).then_some(end.x)
    }

    /// Descends from `lower`, if such a point is known already, and otherwise from both sides of the examined point.
    /// Returns where that ends, if it is clearly lower.
    pub(super) fn restart(
        &mut self,
        lower: Option<&EvaluatedPoint>,
        units: &[f64],
        is_thorough: bool,
    ) -> Option<EvaluatedPoint> {
        let budget = if is_thorough { THOROUGH_BUDGET } else { BRIEF_BUDGET };
        if let Some(lower) = lower {
            return Some(
                self.descend(lower.clone(), units, budget, CLOSE).pop().unwrap_or_else(|| lower.clone()),
            );
        }
        let oblique = self.oblique();
        let sides: &[f64] = if is_thorough { &[1.0, -1.0] } else { &[1.0] };
        sides.iter().find_map(|side| {
            let beside = self.at(side * SAME_POINT, &oblique)?;
            let path = self.descend(beside, units, budget, CLOSE);
            // A path that bends may hide its gain from a test along the straight way to its end.
            let is_lower = path.iter().rev().step_by(path.len() / 8 + 1).any(|at| self.is_clearly_lower(at));
            path.into_iter().next_back().filter(|_| is_lower)
        })
    }

    /// The points that a descent visits after `from`. It stops early once it is `far` from the examined point and lower.
    fn descend(
        &mut self,
        mut from: EvaluatedPoint,
        units: &[f64],
        mut budget: u32,
        far: f64,
    ) -> Vec<EvaluatedPoint> {
        let first_length = self.length(&two_loop_recursion(&[], |i| units[i] * units[i], &from.gradient));
        let diagonal = |i: usize| units[i] * units[i] * (SAME_POINT / first_length);
        let (mut path, mut pairs, mut short_steps) = (Vec::new(), Vec::new(), 0);
        while let Some(next) =
            self.search(&from, &two_loop_recursion(&pairs, diagonal, &from.gradient), &mut budget)
        {
            let step = difference(&next.x, &from.x);
            short_steps = if self.length(&step) < RETURNED * SAME_POINT { short_steps + 1 } else { 0 };
            pairs.push(Secant::new(step, difference(&next.gradient, &from.gradient)));
            path.push(next.clone());
            from = next;
            let is_away = self.length(&difference(&from.x, &self.here.x)) > far;
            if short_steps > units.len().min(super::FEW_PARAMS) || (is_away && self.is_clearly_lower(&from)) {
                break;
            }
        }
        path
    }

    /// A point along `direction` at which the slope has flattened, and the value is no higher than rounding allows.
    /// If the budget ends first, it is the last point that was on the way down.
    fn search(
        &mut self,
        from: &EvaluatedPoint,
        direction: &[f64],
        budget: &mut u32,
    ) -> Option<EvaluatedPoint> {
        let slope = Some(dot(&from.gradient, direction)).filter(|slope| *slope < 0.0 && slope.is_finite())?;
        let (mut low, mut high, mut step, mut last_low) = (0.0, f64::INFINITY, 1.0, None);
        for _ in 0..MOST_TRIALS.min(*budget) {
            *budget -= 1;
            let mut x = from.x.clone();
            add_scaled(&mut x, step, direction);
            let allowed = from.value + SUFFICIENT_DECREASE * step * slope + ROUNDING * from.value.abs();
            match (self.oracle)(&x).filter(|trial| trial.value <= allowed) {
                Some(trial) if dot(&trial.gradient, direction) >= CURVATURE * slope => return Some(trial),
                Some(trial) => (low, last_low) = (step, Some(trial)),
                None => high = step,
            }
            step = if high.is_finite() { 0.5 * (low + high) } else { 2.0 * step };
        }
        *budget = 0;
        last_low
    }
}
