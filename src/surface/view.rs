//! What the page draws of a surface.

use super::contours::{ContourMap, HeightGrid};
use super::problem::read;
use super::theory::{LinearRule, StabilityMap};
use super::{Shape, SurfaceProblem};
use crate::lab::{Edit, Float64Array, Lab};
use crate::race::{ProblemKind, Trace};
use crate::settings::{Choice, Form, Value};
use crate::{Race, Result};
use serde::Serialize;

/// The count of heights across a map, and up it. Its contours then look smooth, and take a millisecond or two.
const MAP_POINTS: [usize; 2] = [121, 91];

/// A surface's map.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct SurfaceScene {
    /// The contours.
    pub map: ContourMap,
    /// The ranges of x and of y that they cover.
    pub ranges: [[f64; 2]; 2],
    /// Where the surface is lowest.
    pub minima: Vec<[f64; 2]>,
    /// The stability map of a rule, if one was asked for and the surface is a quadratic.
    pub stability: Option<StabilityMap>,
}

/// What is known of the racers' paths, beyond their traces.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct SurfaceView {
    /// Each racer's convergence, if that was asked for.
    pub convergence: Vec<Convergence>,
}

/// How one racer nears a minimum. Each list has a number for each point of its trace.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Convergence {
    /// The distance to the nearest minimum. It is empty if no minimum is known.
    pub distance: Float64Array,
    /// The length of the gradient.
    pub gradient_norm: Float64Array,
    /// What theory predicts, where it says anything.
    pub theory: Option<PredictedConvergence>,
}

/// The fall that theory predicts in the long run, drawn from the racer's start.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct PredictedConvergence {
    /// What both lists are multiplied by at each step.
    pub rate: f64,
    /// The distance to the minimum.
    pub distance: Float64Array,
    /// The length of the gradient.
    pub gradient_norm: Float64Array,
}

impl Choice for LinearRule {
    const ALL: &[(Self, &str, &str)] = &[(Self::Momentum, "momentum", ""), (Self::Nesterov, "nesterov", "")];
}

impl SurfaceProblem {
    /// The curvatures along the surface's two axes, if it is a quadratic.
    fn curvatures(&self) -> Option<[f64; 2]> {
        (self.terrain.shape == Shape::Valley).then(|| [self.terrain.condition.recip(), 1.0])
    }

    /// Theory covers exact gradients, and a step that never changes.
    fn predicted_rate(&self, config: &Value, racer: usize) -> Option<f64> {
        let settings = config.get("optimizers")?.as_list()?.get(racer)?;
        let is_changed =
            |change: &Value| change.get("racer").and_then(Value::as_number) == Some(racer as f64);
        let schedule = settings.get("schedule")?;
        let is_steady = config.get("problem")?.get("gradientNoise")?.as_number() == Some(0.0)
            && *schedule.get("kind")? == Value::from("constant")
            && schedule.get("warmup")?.as_number()? <= 1.0
            && !config.get("changes").and_then(Value::as_list).unwrap_or_default().iter().any(is_changed);
        let momentum = settings.get("momentum").and_then(Value::as_number).unwrap_or(0.0);
        let rule = LinearRule::of(settings.get("kind")?).filter(|_| is_steady)?;
        Some(rule.rate(settings.get("stepSize")?.as_number()?, momentum, self.curvatures()?))
    }

    fn convergence(&self, Trace { params, iteration, .. }: &Trace, rate: Option<f64>) -> Convergence {
        let points = || params[0].iter().zip(&params[1]).map(|(&x, &y)| [x, y]);
        let minima = self.terrain.shape.minima();
        let distance = |[x, y]: [f64; 2]| minima.iter().map(|[u, v]| (x - u).hypot(y - v)).reduce(f64::min);
        let slopes = points().map(|[x, y]| self.terrain.evaluate(x, y).1);
        let distance = Float64Array(points().filter_map(distance).collect());
        let gradient_norm = Float64Array(slopes.map(|[across, up]| across.hypot(up)).collect());
        let theory = rate.map(|rate| {
            let fall = |Float64Array(measured): &Float64Array| {
                Float64Array(
                    iteration.iter().zip(measured).map(|(t, _)| measured[0] * rate.powf(*t)).collect(),
                )
            };
            PredictedConvergence { rate, distance: fall(&distance), gradient_norm: fall(&gradient_norm) }
        });
        Convergence { distance, gradient_norm, theory }
    }
}

impl Lab for SurfaceProblem {
    const KIND: ProblemKind = ProblemKind { key: "surface", label: "Surfaces", read };
    type Scene = SurfaceScene;
    type View = SurfaceView;

    /// The option `stabilityOf` names the rule whose stability map is wanted.
    fn scene(&self, options: &mut Form) -> Result<SurfaceScene> {
        let is_asked = options.given("stabilityOf").is_some();
        let rule = options.field("stabilityOf", "", "").choice(LinearRule::Momentum)?;
        let ranges = self.window();
        Ok(SurfaceScene {
            map: HeightGrid::sample(ranges, MAP_POINTS, |x, y| self.terrain.evaluate(x, y).0).contours(),
            ranges,
            minima: self.terrain.shape.minima().to_vec(),
            stability: self
                .curvatures()
                .filter(|_| is_asked)
                .map(|curvatures| rule.stability_map(curvatures)),
        })
    }

    /// The option `convergence` asks for that.
    fn view(&self, race: &Race, options: &mut Form) -> Result<SurfaceView> {
        if !options.field("convergence", "", "").flag(false)? {
            return Ok(SurfaceView { convergence: Vec::new() });
        }
        let (config, traces) = (race.config().full(), race.scored_traces(&[0, 1])?);
        let of_racer = |(racer, trace)| self.convergence(trace, self.predicted_rate(&config, racer));
        Ok(SurfaceView { convergence: traces.iter().enumerate().map(of_racer).collect() })
    }

    fn follow_edit(_problem: &Value, set: &Value) -> Vec<Edit> {
        Edit::reset(set, &["shape"], &["start"])
    }
}
