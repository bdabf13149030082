//! Whether the point at which a method has stopped is a minimum, and what it is if not.
//!
//! A method stops when its own steps gain nothing. That also happens on a maximum, on a saddle, in a crease, and on
//! a slope that has flattened to rounding. So the point is examined apart from the method. The objective is followed
//! outwards along several lines, and BFGS is restarted from beside the point. Only differences of values and their
//! ratios are used, so neither the objective's scale nor its offset matters until rounding hides its shape.

mod lines;
mod restart;

use super::EvaluatedPoint;
use super::eigen::scaled_eigenpairs;
use super::vector::{difference, dot, is_finite, largest};
use super::wolfe::ROUNDING;
use lines::Side;
use serde::Serialize;

/// Points that differ by less than this share of each parameter's size count as the same point.
const SAME_POINT: f64 = 1e-6;
/// A slow method stops a little short. It has still converged if the minimum is within this share of each
/// parameter's size, and is lower by at most [`LAST_SHARE`] of the whole descent or [`LAST_DIGITS`] of the value.
const CLOSE: f64 = 1e-2;
const LAST_SHARE: f64 = 1e-6;
const LAST_DIGITS: f64 = 1e-10;
/// With up to this many parameters, each axis is followed too, and every eigenvector of the Hessian.
/// With more, only this many eigenvectors are, from the least curved.
const FEW_PARAMS: usize = 8;

/// Why a racer has stopped somewhere other than at a minimum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum StopReason {
    /// The slope vanishes, and the value falls in every direction.
    Maximum,
    /// The slope vanishes, and the value falls in some directions. An inflection is one too.
    Saddle,
    /// The value is level to rounding around the point, and lower further away.
    Plateau,
    /// The value falls for ever in some direction, whether or not it has a lower bound.
    NoMinimum,
    /// The value still falls at the largest parameters that the problem allows.
    Limit,
    /// The point is at a pole, at a jump, or on the edge of where the objective is defined.
    Edge,
    /// There is a way downhill that the method's steps cannot follow, as along a crease.
    Stuck,
    /// It stepped to where the objective is not defined.
    Undefined,
    /// The user's own code threw, or returned something that is not a point.
    CodeFailed,
}

impl StopReason {
    /// The reason as a clause.
    pub fn words(self) -> &'static str {
        match self {
            Self::Maximum => "it is on a maximum, where the slope is zero and every way leads down",
            Self::Saddle => {
                "it is on a saddle or an inflection, where the slope is zero but some way leads down"
            }
            Self::Plateau => {
                "it is on a plateau, which is level to rounding, and there are lower points further away"
            }
            Self::NoMinimum => {
                "the value keeps falling as the parameters grow, so there is no minimum that way"
            }
            Self::Limit => "the value is still falling at the largest parameters that a race allows",
            Self::Edge => "it is at a pole, at a jump, or on the edge of where the function is defined",
            Self::Stuck => {
                "it is short of a minimum, but its steps cannot follow the way down, as in a crease, a very narrow \
                valley or a rough patch"
            }
            Self::Undefined => "the objective is not defined there",
            Self::CodeFailed => "its code failed",
        }
    }
}

/// The whole objective at a point, or `None` where it is not defined. The value may be infinite.
pub type Oracle<'a> = &'a mut dyn FnMut(&[f64]) -> Option<EvaluatedPoint>;

/// The examination of one point.
pub struct Examination<'a> {
    oracle: Oracle<'a>,
    here: EvaluatedPoint,
    /// The way from the start of the run to the point.
    travel: Vec<f64>,
    /// How far the value has fallen on that way.
    descent: f64,
    /// The size of each parameter, in shares of which all distances are given.
    sizes: Vec<f64>,
}

impl<'a> Examination<'a> {
    /// Prepares to examine `x`, which a run has reached from `start`. It is `None` where `x` has no value.
    pub fn new(oracle: Oracle<'a>, start: &[f64], x: &[f64]) -> Option<Self> {
        let here = oracle(x)?;
        let descent = oracle(start).map_or(0.0, |first| (first.value - here.value).max(0.0));
        // A parameter that tends to 0 keeps the size that it began with, or else that of the others, up to 1.
        let usual = Some(largest(x).max(largest(start))).filter(|&size| size > 0.0).unwrap_or(1.0);
        let size =
            |(x, start): (&f64, &f64)| x.abs().max(if *start == 0.0 { usual } else { start.abs() }.min(1.0));
        let sizes = x.iter().zip(start).map(size).collect();
        Some(Self { oracle, travel: difference(x, start), here, descent, sizes })
    }

    /// Why the point is no minimum, or `None` if it is one, as far as rounding can show.
    ///
    /// With the `hessian` there, row by row, the search for a lower point is thorough. Without it, a narrow way down
    /// may be missed. A minimum within `tolerance` of each parameter's size is as good as the point itself.
    pub fn fault(&mut self, hessian: Option<Vec<f64>>, tolerance: f64) -> Option<StopReason> {
        if !self.here.value.is_finite() || !is_finite(&self.here.gradient) {
            return Some(StopReason::Edge);
        }
        let is_thorough = hessian.is_some();
        let (directions, units) = self.directions(hessian.filter(|hessian| is_finite(hessian)));
        let mut lines = Vec::new();
        for direction in &directions {
            let opposite: Vec<f64> = direction.iter().map(|part| -part).collect();
            let sides = [self.follow(direction), self.follow(&opposite)];
            if self.levels_off(&sides, [&opposite, direction]) {
                return Some(StopReason::NoMinimum);
            }
            lines.push(sides);
        }
        if lines.iter().flatten().any(|side| matches!(side, Side::Breaks)) {
            return Some(StopReason::Edge);
        }
        let falls = || lines.iter().flatten().filter_map(Side::fall);
        let lowest = falls().map(|fall| &fall.lowest).min_by(|a, b| a.value.total_cmp(&b.value));
        let lower = self.restart(lowest, &units, is_thorough)?;
        if self.is_close_to(&lower, tolerance) {
            return None;
        }
        let is_level = |line: &[Side; 2]| line.iter().all(|side| side.is_level_nearby());
        let is_peak = |line: &[Side; 2]| line.iter().all(|side| side.fall().is_some());
        let is_stationary = match lowest {
            Some(_) => falls().any(|fall| fall.is_concave),
            None => self.is_concave_towards(&lower),
        };
        Some(if !is_stationary {
            if falls().any(|fall| fall.is_endless) { StopReason::NoMinimum } else { StopReason::Stuck }
        } else if lines.iter().all(is_peak) {
            StopReason::Maximum
        } else if lines.iter().all(is_level) {
            StopReason::Plateau
        } else {
            StopReason::Saddle
        })
    }

    /// For a run that the limit on the parameters kept from going on to `next`: why, if the value is lower there.
    pub fn fall_towards(&mut self, next: &[f64]) -> Option<StopReason> {
        if self.here.value == f64::NEG_INFINITY {
            return Some(StopReason::NoMinimum);
        }
        let is_lower = is_finite(next) && (self.oracle)(next)?.value < self.here.value;
        let direction = self.normalized(difference(next, &self.here.x)).filter(|_| is_lower)?;
        Some(if self.follow(&direction).fall()?.is_endless {
            StopReason::NoMinimum
        } else {
            StopReason::Limit
        })
    }

    /// The directions to follow, and a unit for each parameter in which all of them curve about equally.
    fn directions(&self, hessian: Option<Vec<f64>>) -> (Vec<Vec<f64>>, Vec<f64>) {
        let (n, sizes) = (self.sizes.len(), &self.sizes);
        let steepest = largest(&self.here.gradient).max(f64::MIN_POSITIVE);
        let downhill =
            self.here.gradient.iter().zip(sizes).map(|(slope, size)| -slope / steepest * size * size);
        let mut all = vec![downhill.collect(), self.travel.clone(), self.here.x.clone(), self.oblique()];
        if n <= FEW_PARAMS {
            all.extend((0..n).map(|axis| (0..n).map(|i| f64::from(i == axis)).collect()));
        }
        let mut units = sizes.clone();
        if let Some(hessian) = hessian {
            let curvatures: Vec<f64> = hessian.iter().step_by(n + 1).map(|entry| entry.abs()).collect();
            if curvatures.iter().all(|curvature| curvature.is_normal()) {
                units = curvatures.iter().map(|curvature| curvature.sqrt().recip()).collect();
            }
            let mut pairs = scaled_eigenpairs(hessian, n);
            pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
            all.extend(pairs.into_iter().take(FEW_PARAMS).map(|(_, vector)| vector));
        }
        (all.into_iter().filter_map(|direction| self.normalized(direction)).collect(), units)
    }

    /// A direction that lies along no axis or diagonal, where creases and lines of symmetry tend to be.
    fn oblique(&self) -> Vec<f64> {
        self.sizes.iter().zip(1..).map(|(size, k)| size * f64::from(k).powi(2).sin()).collect()
    }

    /// The length of a move: the largest share of its size by which any parameter changes.
    fn length(&self, step: &[f64]) -> f64 {
        step.iter().zip(&self.sizes).map(|(part, size)| (part / size).abs()).fold(0.0, f64::max)
    }

    fn normalized(&self, direction: Vec<f64>) -> Option<Vec<f64>> {
        let length = Some(self.length(&direction)).filter(|length| length.is_normal())?;
        Some(direction.into_iter().map(|part| part / length).collect())
    }

    fn at(&mut self, step: f64, direction: &[f64]) -> Option<EvaluatedPoint> {
        let point: Vec<f64> = self.here.x.iter().zip(direction).map(|(x, part)| x + step * part).collect();
        (self.oracle)(&point)
    }

    /// The least change of the value that is more than its own rounding, and that of the parameters.
    fn resolution(&self) -> f64 {
        let of_params: f64 =
            self.here.x.iter().zip(&self.here.gradient).map(|(x, slope)| (x * slope).abs()).sum();
        ROUNDING * (self.here.value.abs() + of_params) + f64::MIN_POSITIVE
    }

    /// Whether `lower` is far lower than the slope at the examined point accounts for, which no convex function allows.
    fn is_concave_towards(&self, lower: &EvaluatedPoint) -> bool {
        2.0 * dot(&self.here.gradient, &difference(&lower.x, &self.here.x)).abs()
            < self.here.value - lower.value
    }

    /// Whether `point` is another point, and lower by more than the noise in the values.
    ///
    /// Cancellation and single precision make that noise far larger than the last digit. It is measured on the way
    /// to the point, as what the trapezoid rule on the slopes leaves unexplained.
    fn is_clearly_lower(&mut self, point: &EvaluatedPoint) -> bool {
        /// The shares of the way at which it is measured. Far from the origin, rounding is coarser at the far end.
        const SAMPLES: [f64; 8] = [0.013, 0.029, 0.041, 0.059, 0.999_991, 0.999_993, 0.999_997, 0.999_999];
        const TIMES_NOISE: f64 = 8.0;
        let (gain, way) = (self.here.value - point.value, difference(&point.x, &self.here.x));
        if !(gain > self.resolution() && self.length(&way) >= SAME_POINT) {
            return false;
        }
        gain.is_infinite()
            || SAMPLES.into_iter().all(|share| {
                self.at(share, &way).is_none_or(|sample| {
                    let (end, step) = if share < 0.5 { (&self.here, share) } else { (point, share - 1.0) };
                    let slopes = dot(&end.gradient, &way) + dot(&sample.gradient, &way);
                    TIMES_NOISE * (sample.value - end.value - 0.5 * step * slopes).abs() < gain
                })
            })
    }

    fn is_close_to(&self, lower: &EvaluatedPoint, tolerance: f64) -> bool {
        let (gain, distance) =
            (self.here.value - lower.value, self.length(&difference(&lower.x, &self.here.x)));
        let is_slight = gain <= (LAST_SHARE * self.descent).max(LAST_DIGITS * self.here.value.abs());
        distance <= tolerance || (distance <= CLOSE && is_slight)
    }
}
