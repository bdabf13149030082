//! A line search for the strong Wolfe conditions (Nocedal and Wright, algorithms 3.5 and 3.6),
//! written so that its caller makes the trials, one at a time.

use super::vector::dot;
use super::{EvaluatedPoint, Evaluator};

/// The share of the promised decrease that a step must deliver.
pub const SUFFICIENT_DECREASE: f64 = 1e-4;
/// How much of the first slope may be left by a search that is to end at the bottom of its line.
const NEARLY_EXACT: f64 = 0.01;
/// A change of less than this share of a value may be rounding, in a sum of many terms.
pub const ROUNDING: f64 = 1e-14;
/// An objective can jump, as the Bethe likelihood does, and then no step meets the conditions.
const MOST_NARROWINGS: u32 = 6;
/// Trials that land far too high, or that are still on the way down, may go on for longer.
const MOST_TRIALS: u32 = 30;

/// A step that changes no value, and leaves this share of the first slope, was far too short.
const STILL_STEEP: f64 = 0.9;
/// The next trial after such a step is this many times as long.
const LEAP: f64 = 100.0;
/// Until a trial goes too far, each is between these multiples of the last, so that a bracket is soon found.
const GROWTH: [f64; 2] = [2.0, 10.0];
/// A trial keeps this share of the bracket from both its ends, so that the bracket always shrinks.
const BRACKET_MARGIN: f64 = 0.1;
/// A trial has gone far too far if the value rose by this share, or if it climbs this many times as steeply as
/// the line first fell. It then does not count against [`MOST_NARROWINGS`].
const OVERSHOT_VALUE: f64 = 0.01;
const OVERSHOT_SLOPE: f64 = 10.0;

/// The objective at one step along the line.
#[derive(Clone, Copy, Debug, Default)]
pub struct Probe {
    pub step: f64,
    pub value: f64,
    pub slope: f64,
}

impl Probe {
    /// The probe of a trial along `direction`. One with no answer counts as infinitely high.
    pub fn of(step: f64, trial: Option<&EvaluatedPoint>, direction: &[f64]) -> Self {
        let (value, slope) =
            trial.map_or((f64::INFINITY, 0.0), |at| (at.value, dot(&at.gradient, direction)));
        Self { step, value, slope }
    }
}

/// What to do after a trial.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// The trial meets both conditions.
    Accept,
    /// Try this step next.
    Try(f64),
    /// No step will meet them: settle for the lowest one seen.
    GiveUp,
}

#[derive(Clone, Default)]
pub struct Search {
    pub start: Probe,
    /// How much of the first slope may be left.
    curvature: f64,
    /// The lowest probe with sufficient decrease.
    low: Probe,
    /// The other end of the bracket, once there is one.
    high: Option<Probe>,
    trials: u32,
    narrowings: u32,
}

impl Search {
    pub fn new(value: f64, slope: f64, curvature: f64) -> Self {
        let start = Probe { step: 0.0, value, slope };
        Self { start, curvature, low: start, ..Self::default() }
    }

    /// Whether this probe is the best so far.
    pub fn improves(&self, probe: Probe) -> bool {
        probe.value <= self.start.value + SUFFICIENT_DECREASE * probe.step * self.start.slope
            && probe.value < self.low.value
    }

    /// Whether any trial has gone too far.
    pub fn is_bracketed(&self) -> bool {
        self.high.is_some()
    }

    /// Whether a step promises less than rounding can show.
    fn is_invisible(&self, step: f64) -> bool {
        -step * self.start.slope <= ROUNDING * self.start.value.abs()
    }

    pub fn judge(&mut self, probe: Probe) -> Verdict {
        let previous = self.low;
        self.trials += 1;
        // A step may be too short to change the value. Its slope, as steep as ever, shows that.
        let is_unseen = self.is_invisible(probe.step) || probe.value == self.start.value;
        if is_unseen
            && self.high.is_none()
            && probe.slope < STILL_STEEP * self.start.slope
            && self.trials < MOST_TRIALS
        {
            if self.improves(probe) {
                self.low = probe;
            }
            return Verdict::Try(LEAP * probe.step);
        }
        if !self.improves(probe) {
            self.high = Some(probe);
        } else if probe.slope.abs() <= -self.curvature * self.start.slope {
            return Verdict::Accept;
        } else {
            let towards_high = self.high.map_or(1.0, |high| high.step - previous.step);
            if probe.slope * towards_high >= 0.0 {
                self.high = Some(previous);
            }
            self.low = probe;
        }
        let overshot = probe.value - self.start.value > OVERSHOT_VALUE * self.start.value.abs()
            || probe.slope > -OVERSHOT_SLOPE * self.start.slope;
        self.narrowings += u32::from(self.high.is_some() && !overshot);
        let is_spent = self.high.is_some_and(|high| self.is_invisible(high.step.max(self.low.step)));
        if is_spent || self.trials >= MOST_TRIALS || self.narrowings >= MOST_NARROWINGS {
            return Verdict::GiveUp;
        }
        Verdict::Try(match self.high {
            Some(high) => {
                let margin = BRACKET_MARGIN * (high.step - self.low.step);
                let (near, far) = (self.low.step + margin, high.step - margin);
                cubic_minimum(self.low, high).map_or(near, |step| step.max(near.min(far)).min(near.max(far)))
            }
            None => {
                let ahead = cubic_minimum(previous, probe).filter(|&step| step > probe.step);
                ahead.unwrap_or(f64::INFINITY).max(GROWTH[0] * probe.step).min(GROWTH[1] * probe.step)
            }
        })
    }
}

/// Searches from `origin` for the bottom of the line along `direction`, with `step` as the first trial.
/// Returns the step to the lowest point found and that point, unless none was lower than the origin.
pub fn search_line(
    evaluator: &mut dyn Evaluator,
    origin: &EvaluatedPoint,
    direction: &[f64],
    mut step: f64,
) -> Option<(f64, EvaluatedPoint)> {
    let slope = dot(&origin.gradient, direction);
    if !(slope < 0.0 && step.is_finite()) {
        return None;
    }
    let (mut search, mut best) = (Search::new(origin.value, slope, NEARLY_EXACT), None);
    loop {
        let trial = evaluator.along(&origin.x, step, direction);
        let probe = Probe::of(step, trial.as_ref(), direction);
        if search.improves(probe) {
            best = trial.map(|trial| (step, trial));
        }
        match search.judge(probe) {
            Verdict::Try(next) => step = next,
            Verdict::Accept | Verdict::GiveUp => return best,
        }
    }
}

/// Where the cubic through two probes is lowest, if it has a minimum.
pub fn cubic_minimum(a: Probe, b: Probe) -> Option<f64> {
    let d1 = a.slope + b.slope - 3.0 * (a.value - b.value) / (a.step - b.step);
    let d2 = (d1 * d1 - a.slope * b.slope).sqrt().copysign(b.step - a.step);
    let step = b.step - (b.step - a.step) * (b.slope + d2 - d1) / (b.slope - a.slope + 2.0 * d2);
    step.is_finite().then_some(step)
}
