//! A line search for the strong Wolfe conditions (Nocedal and Wright, algorithms 3.5 and 3.6),
//! turned inside out so that it makes one trial an iteration.

/// The share of the promised decrease that a step must deliver.
pub const SUFFICIENT_DECREASE: f64 = 1e-4;
/// How much of the first slope may be left.
const CURVATURE: f64 = 0.9;
/// An objective can jump, as the Bethe likelihood does, and then no step meets the conditions.
const MOST_NARROWINGS: u32 = 6;
/// Trials that land far too high, or that are still on the way down, may go on for longer.
const MOST_TRIALS: u32 = 30;

/// The objective at one step along the line.
#[derive(Clone, Copy, Debug, Default)]
pub struct Probe {
    pub step: f64,
    pub value: f64,
    pub slope: f64,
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
    /// The lowest probe with sufficient decrease.
    low: Probe,
    /// The other end of the bracket, once there is one.
    high: Option<Probe>,
    trials: u32,
    narrowings: u32,
}

impl Search {
    pub fn new(value: f64, slope: f64) -> Self {
        let start = Probe { step: 0.0, value, slope };
        Self { start, low: start, ..Self::default() }
    }

    /// Whether this probe is the best so far.
    pub fn improves(&self, probe: Probe) -> bool {
        probe.value <= self.start.value + SUFFICIENT_DECREASE * probe.step * self.start.slope
            && probe.value < self.low.value
    }

    pub fn judge(&mut self, probe: Probe) -> Verdict {
        let previous = self.low;
        if !self.improves(probe) {
            self.high = Some(probe);
        } else if probe.slope.abs() <= -CURVATURE * self.start.slope {
            return Verdict::Accept;
        } else {
            let towards_high = self.high.map_or(1.0, |high| high.step - previous.step);
            if probe.slope * towards_high >= 0.0 {
                self.high = Some(previous);
            }
            self.low = probe;
        }
        self.trials += 1;
        let overshot = probe.value - self.start.value > 0.01 * self.start.value.abs();
        self.narrowings += u32::from(self.high.is_some() && !overshot);
        if self.trials >= MOST_TRIALS || self.narrowings >= MOST_NARROWINGS {
            return Verdict::GiveUp;
        }
        Verdict::Try(match self.high {
            Some(high) => {
                let margin = 0.1 * (high.step - self.low.step);
                let (near, far) = (self.low.step + margin, high.step - margin);
                cubic_minimum(self.low, high).map_or(near, |step| step.max(near.min(far)).min(near.max(far)))
            }
            None => {
                let ahead = cubic_minimum(previous, probe).filter(|&step| step > probe.step);
                ahead.unwrap_or(f64::INFINITY).max(2.0 * probe.step).min(10.0 * probe.step)
            }
        })
    }
}

/// Where the cubic through two probes is lowest, if it has a minimum.
pub fn cubic_minimum(a: Probe, b: Probe) -> Option<f64> {
    let d1 = a.slope + b.slope - 3.0 * (a.value - b.value) / (a.step - b.step);
    let d2 = (d1 * d1 - a.slope * b.slope).sqrt().copysign(b.step - a.step);
    let step = b.step - (b.step - a.step) * (b.slope + d2 - d1) / (b.slope - a.slope + 2.0 * d2);
    step.is_finite().then_some(step)
}
