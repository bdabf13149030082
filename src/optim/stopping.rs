//! When a line search method stops.
//!
//! A small gradient proves nothing, since "small" depends on the function's units and on the start. So a
//! method goes on until its steps no longer change anything. The gradient then tells a minimum from a
//! jump or a crease. Every test is relative, and is made for each parameter separately.
//! In a race the status that a method gives itself is only a first opinion, which `verdict` checks.

use super::vector::{difference, largest};
use super::wolfe::search_line;
use super::{EvaluatedPoint, Evaluator, Status};

/// A slope has vanished once it is this share of the steepest that its parameter has had, or once changing
/// the parameter by its whole size would change the value by this share. The value falls as the slope's square,
/// so this is the root of [`SINGLE_PRECISION`], and an objective such as the CRF's can do no better.
const FLAT: f64 = 1e-3;
/// Single precision cannot show a change of less than this share.
pub const SINGLE_PRECISION: f64 = 1e-6;

/// What a run has shown of the sizes of its parameters and slopes.
#[derive(Clone, Default)]
pub struct Stopping {
    /// The largest magnitude that each parameter has had.
    largest: Vec<f64>,
    /// The largest magnitude that each slope has had.
    steepest: Vec<f64>,
    /// The largest magnitude that the value has had.
    highest: f64,
}

impl Stopping {
    /// Takes note of a point that the method has visited.
    pub fn visit(&mut self, point: &EvaluatedPoint) {
        self.highest = self.highest.max(point.value.abs());
        for (records, values) in [(&mut self.largest, &point.x), (&mut self.steepest, &point.gradient)] {
            records.resize(values.len(), 0.0);
            records.iter_mut().zip(values).for_each(|(record, value)| *record = record.max(value.abs()));
        }
    }

    /// Whether no parameter moves by more than `share` of its size, or by more than rounding does.
    pub fn is_short(&self, from: &[f64], step: impl IntoIterator<Item = f64>, share: f64) -> bool {
        let share = share.max(f64::EPSILON);
        step.into_iter().enumerate().all(|(i, step)| step.abs() <= share * self.size(from, i))
    }

    /// Whether a move is too small to count: both the parameters and the value change by less than
    /// `tolerance` of their size. A value that tends to 0 never passes that test, so it is excused once it is
    /// as good as 0, or the move is less than the square of `tolerance`.
    pub fn is_negligible(&self, from: &EvaluatedPoint, to: &EvaluatedPoint, tolerance: f64) -> bool {
        let is_zero = from.value.abs() <= f64::EPSILON.powi(2) * self.highest;
        let is_level = is_zero || from.value - to.value <= tolerance * from.value.abs();
        let step = to.x.iter().zip(&from.x).map(|(to, from)| to - from);
        self.is_short(&from.x, step, if is_level { tolerance } else { tolerance * tolerance })
    }

    /// Whether every slope is negligible, compared with the steepest that it has been or with the value.
    pub fn is_flat(&self, point: &EvaluatedPoint) -> bool {
        point.gradient.iter().zip(&self.steepest).enumerate().all(|(i, (slope, steepest))| {
            slope.abs() <= FLAT * steepest
                || slope.abs() * self.size(&point.x, i).max(1.0) <= FLAT * point.value.abs()
        })
    }

    /// Downhill, with each parameter moving in proportion to its size, so that their units do not matter.
    pub fn downhill(&self, point: &EvaluatedPoint) -> Vec<f64> {
        let weighted = |(i, slope): (usize, &f64)| -slope * self.size(&point.x, i).max(f64::EPSILON).powi(2);
        point.gradient.iter().enumerate().map(weighted).collect()
    }

    /// The status of a method that can find nothing lower than `point`. A slow method may fail far from a
    /// minimum, so one more search has to confirm that nothing is lower.
    pub fn at_rest(&self, point: &EvaluatedPoint, evaluator: &mut dyn Evaluator) -> Status {
        let direction = self.downhill(point);
        let first = SINGLE_PRECISION * largest(&point.x).max(f64::EPSILON) / largest(&direction);
        let is_clearly_lower = |(_, found): (f64, EvaluatedPoint)| {
            point.value - found.value > SINGLE_PRECISION * point.value.abs()
                && !self.is_short(&point.x, difference(&found.x, &point.x), SINGLE_PRECISION)
        };
        match self.is_flat(point)
            && !search_line(evaluator, point, &direction, first).is_some_and(is_clearly_lower)
        {
            true => Status::Converged,
            false => Status::Stalled,
        }
    }

    /// The size of a parameter. One that tends to 0 keeps the size that it had, up to 1.
    fn size(&self, x: &[f64], index: usize) -> f64 {
        x[index].abs().max(self.largest[index].min(1.0))
    }
}
