//! What theory predicts of SGD, momentum and Nesterov's rule on a quadratic, and the same by measurement.
//!
//! Along a direction of curvature h, the error e of each rule obeys e′′ = a·e′ − b·e. So in the long run it is
//! multiplied at each step by the larger root of z² − a·z + b, which is called the rate.

use super::contours::{ContourMap, HeightGrid};
use crate::optim::{self, Answer, ProblemSize, Turn};
use crate::settings::{Form, Value};
use crate::{Error, Race, Result};
use serde::Serialize;

/// The step sizes and the momenta that a stability map spans. No step over 4 is stable at a curvature of 1.
const MAP_RANGES: [[f64; 2]; 2] = [[0.0, 4.2], [0.0, 0.99]];
/// The count of runs across the map, and up it.
const MAP_RUNS: [usize; 2] = [85, 56];
/// A run is measured over three spans of this many steps. The first lets the faster direction die out, and each
/// is long enough to hold a whole swing.
const SPAN: u64 = 60;
/// The rates at which the map has contours. At 1, a run neither settles nor blows up.
const MAP_RATES: [f64; 7] = [1.0, 0.98, 0.95, 0.9, 0.85, 0.8, 0.7];

/// A rule whose rate on a quadratic is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinearRule {
    /// The heavy ball. With no momentum it is gradient descent.
    Momentum,
    /// Nesterov's rule.
    Nesterov,
}

/// The rate that theory gives a racer. It covers a free quadratic, exact gradients, and a step that never changes.
pub fn predicted_rate(race: &Race, racer: usize) -> Option<f64> {
    let split =
        race.objective(racer).ok()?.split().filter(|split| !split.has_proximal_part() && split.is_quadratic);
    let config = split.map(|_| race.config().full())?;
    let settings = config.get("optimizers")?.as_list()?.get(racer)?;
    let number = |of: &Value, key| of.get(key).and_then(Value::as_number).unwrap_or(0.0);
    let is_changed = |change: &Value| number(change, "racer") == racer as f64;
    let (schedule, kind) = (settings.get("schedule")?, settings.get("kind")?);
    let is_exact = *kind == "proximal".into()
        || (number(config.get("problem")?, "gradientNoise") == 0.0
            && number(settings, "batchSize") >= race.config().about.items as f64);
    let is_steady = *schedule.get("kind")? == "constant".into()
        && number(schedule, "warmup") <= 1.0
        && !config.get("changes").and_then(Value::as_list).unwrap_or_default().iter().any(is_changed);
    let rule = LinearRule::of(kind).filter(|_| is_exact && is_steady)?;
    Some(rule.rate(
        number(settings, "stepSize"),
        number(settings, "momentum"),
        race.config().problem.curvature_range()?,
    ))
}

impl LinearRule {
    /// The rule with this `kind`, if theory covers it.
    pub fn of(kind: &Value) -> Option<Self> {
        let known = [
            ("sgd", Self::Momentum),
            ("proximal", Self::Momentum),
            ("momentum", Self::Momentum),
            ("nesterov", Self::Nesterov),
        ];
        known.into_iter().find(|(key, _)| *kind == Value::from(*key)).map(|(_, rule)| rule)
    }

    /// What the distance to the minimum is multiplied by at each step, in the long run.
    pub fn rate(self, step_size: f64, momentum: f64, curvatures: [f64; 2]) -> f64 {
        let along = |curvature: f64| {
            let kept = 1.0 - step_size * curvature;
            let (a, b) = match self {
                Self::Momentum => (kept + momentum, momentum),
                Self::Nesterov => (kept * (1.0 + momentum), kept * momentum),
            };
            let discriminant = a * a - 4.0 * b;
            if discriminant < 0.0 { b.sqrt() } else { (a.abs() + discriminant.sqrt()) / 2.0 }
        };
        along(curvatures[0]).max(along(curvatures[1]))
    }

    /// The step size at which the rate reaches 1, where the larger curvature is `curvature`.
    fn longest_stable_step(self, momentum: f64, curvature: f64) -> f64 {
        let look_ahead = if self == Self::Nesterov { 1.0 + 2.0 * momentum } else { 1.0 };
        2.0 * (1.0 + momentum) / (look_ahead * curvature)
    }

    /// The rate that a run of the real rule shows.
    pub fn measured_rate(self, step_size: f64, momentum: f64, curvatures: [f64; 2]) -> Result<f64> {
        let key = if self == Self::Nesterov { "nesterov" } else { "momentum" };
        let kind =
            optim::KINDS.iter().find(|kind| kind.key == key).ok_or_else(|| Error::refused("no such rule"))?;
        let mut rule = (kind.new)(ProblemSize { dimension: 2, items: 0, seed: 0, weight_decay: 0.0 });
        rule.configure(&mut Form::new("", &Value::object([("momentum", momentum.into())]))?)?;
        let (mut x, mut answer) = ([1.0, 1.0], Answer::blank(2));
        let mut furthest = [0.0_f64; 3];
        for iteration in 0..3 * SPAN {
            let (turn, mut point) = (Turn { iteration, step_size, batch_size: 1 }, x);
            rule.ask(&mut point, &turn);
            answer.gradient.copy_from_slice(&[curvatures[0] * point[0], curvatures[1] * point[1]]);
            rule.tell(&mut x, &answer, &turn);
            let span = &mut furthest[(iteration / SPAN) as usize];
            *span = span.max(x[0].abs()).max(x[1].abs());
        }
        Ok(if furthest[1] == 0.0 { 0.0 } else { (furthest[2] / furthest[1]).powf((SPAN as f64).recip()) })
    }

    /// Runs the rule for many pairs of step size and momentum.
    pub fn stability_map(self, curvatures: [f64; 2]) -> StabilityMap {
        let steepest = curvatures[0].max(curvatures[1]);
        let ranges = [MAP_RANGES[0].map(|step| step / steepest), MAP_RANGES[1]];
        // A step of 0 neither settles nor blows up, and would put a contour along the map's edge.
        let rate = |step: f64, momentum| {
            self.measured_rate(step.max(1e-3 / steepest), momentum, curvatures).unwrap_or(f64::NAN)
        };
        let [low, high] = MAP_RANGES[1];
        let momenta = (0..=20).map(|k| low + (high - low) * f64::from(k) / 20.0);
        StabilityMap {
            ranges,
            measured: HeightGrid::sample(ranges, MAP_RUNS, rate).contours_at(&MAP_RATES),
            predicted: momenta
                .map(|momentum| [self.longest_stable_step(momentum, steepest), momentum])
                .collect(),
        }
    }
}

/// Which pairs of step size and momentum settle, and how fast.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct StabilityMap {
    /// The range of step sizes, and that of momenta.
    pub ranges: [[f64; 2]; 2],
    /// Contours of the measured rate. The first is at 1.
    pub measured: ContourMap,
    /// Points on the edge of stability that theory predicts.
    pub predicted: Vec<[f64; 2]>,
}
