//! What the page draws of a surface.

use super::constrained::{ActiveConstraint, balance};
use super::problem::read;
use super::region::in_plane;
use super::theory::{LinearRule, StabilityMap, predicted_rate};
use super::{QuadraticModel, SurfaceMap, SurfaceProblem};
use crate::formula::Formula;
use crate::lab::{Edit, Float64Array, Lab};
use crate::optim::Status;
use crate::race::{Problem, ProblemKind, Trace};
use crate::settings::{Choice, Form, Value};
use crate::{Race, Result};
use serde::Serialize;

/// A surface's map.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct SurfaceScene {
    /// The formula as it can be typed.
    pub formula: String,
    /// The same in TeX, with its left side.
    pub tex: String,
    /// The surface over its usual window.
    pub map: SurfaceMap,
    /// Where the surface is lowest, as points of the map. It is empty if there may be no lowest point.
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
    /// The surface over the window that the reader has chosen, if they have.
    pub map: Option<SurfaceMap>,
    /// Newton's model, if that was asked for.
    pub model: Option<QuadraticModel>,
    /// How the constraints bear on the minimum, if there are any.
    pub optimality: Option<Optimality>,
}

/// The conditions of optimality at a constrained minimum.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Optimality {
    /// Each constraint, as text.
    pub constraints: Vec<String>,
    /// The gradient at the minimum.
    pub gradient: [f64; 2],
    /// The constraints that balance it.
    pub active: Vec<ActiveConstraint>,
    /// The central path, if a racer follows it.
    pub central_path: Vec<[f64; 2]>,
}

/// The points at which a barrier that is lowered slowly is centred.
fn trace_central_path(race: &Race) -> Vec<[f64; 2]> {
    const SHRINK: f64 = 0.7;
    const MOST_ITERATIONS: u64 = 200;
    let (mut path, mut last) = (Vec::new(), f64::NAN);
    let visit = |x: &[f64], rule: &dyn crate::optim::Rule| {
        let mu = rule.terms()[0].values[0];
        if mu < std::mem::replace(&mut last, mu) {
            path.push(in_plane(x));
        }
        true
    };
    let racer = Value::object([("kind", "barrier".into()), ("shrink", SHRINK.into())]);
    race.config().run_aside(&racer, MOST_ITERATIONS, visit).map_or(Vec::new(), |_| path)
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
    fn optimality(&self, race: &Race) -> Option<Optimality> {
        let region = self.region.as_ref()?;
        let at = self.overview.minima.first().copied();
        let gradient = at.map_or([0.0; 2], |at| self.slope(at).1);
        let (config, mut central_path) = (race.config().full(), Vec::new());
        let racers = config.get("optimizers").and_then(Value::as_list).unwrap_or_default();
        if racers.iter().any(|racer| racer.get("kind") == Some(&"barrier".into())) {
            central_path = self.central_path.get_or_init(|| trace_central_path(race)).clone();
        }
        let constraints = region.constraints.iter().map(|constraint| constraint.text.clone()).collect();
        Some(Optimality {
            constraints,
            gradient,
            active: at.map_or(Vec::new(), |at| balance(region, at, gradient)),
            central_path,
        })
    }

    fn convergence(&self, Trace { params, iteration, .. }: &Trace, rate: Option<f64>) -> Convergence {
        let points = || (0..iteration.len()).map(|at| [params[0][at], params.get(1).map_or(0.0, |y| y[at])]);
        let minima = &self.overview.minima;
        let distance = |[x, y]: [f64; 2]| minima.iter().map(|[u, v]| (x - u).hypot(y - v)).reduce(f64::min);
        let slopes = points().map(|point| self.slope(point).1);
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
        Ok(SurfaceScene {
            formula: self.text.clone(),
            tex: format!("f({}) = {}", ["x", "x, y"][self.start.len() - 1], self.formula.tex),
            map: self.map(self.window()),
            minima: self
                .overview
                .minima
                .iter()
                .filter(|_| self.overview.has_bottom)
                .map(|&at| if self.start.len() == 1 { [at[0], self.height(at)] } else { at })
                .collect(),
            stability: self
                .curvature_range()
                .filter(|&[least, _]| is_asked && least > 0.0 && self.region.is_none())
                .map(|curvatures| rule.stability_map(curvatures)),
        })
    }

    /// The option `convergence` asks for that, and `model` for the quadratic model of the first Newton racer, while it runs.
    /// `window` gives the ends of x and then of y, and counts only while `windowOf` is the scene's formula.
    fn view(&self, race: &Race, options: &mut Form) -> Result<SurfaceView> {
        let (config, mut convergence) = (race.config().full(), Vec::new());
        if options.field("convergence", "", "").flag(false)? {
            let traces = race.scored_traces(&[0, 1][..self.start.len()])?;
            let of_racer = |(racer, trace)| self.convergence(trace, predicted_rate(race, racer));
            convergence = traces.iter().enumerate().map(of_racer).collect();
        }
        let mut chosen = None;
        if options.given("windowOf") == Some(&self.text.as_str().into()) {
            let names = ["left", "right", "bottom", "top"];
            let ends = options.field("window", "", "").numbers(
                &names,
                -1e12..=1e12,
                self.window().as_flattened(),
            )?;
            chosen = Some([[ends[0], ends[1]], [ends[2], ends[3]]]);
        }
        let racers = config.get("optimizers").and_then(Value::as_list).unwrap_or_default();
        let newton = racers.iter().position(|racer| racer.get("kind") == Some(&"newton".into()));
        let wants_model = options.field("model", "", "").flag(false)?;
        let model = newton.filter(|&racer| wants_model && race.runs()[racer].status == Status::Running).map(
            |racer| {
                self.quadratic_model(
                    racer,
                    &race.runs()[racer].params,
                    chosen.unwrap_or_else(|| self.window()),
                )
            },
        );
        Ok(SurfaceView {
            convergence,
            map: chosen.map(|ranges| self.map(ranges)),
            model,
            optimality: self.optimality(race),
        })
    }

    fn follow_edit(problem: &Value, set: &Value) -> Vec<Edit> {
        let Some(Value::Text(text)) = set.get("formula") else {
            return Edit::reset(set, &["shape"], &["start", "formula"]);
        };
        // A start that was chosen is kept while the formula is typed, for as long as it fits.
        let (start, formula) = (problem.get("start").and_then(Value::as_numbers), Formula::parse(text).ok());
        // A formula with named parameters cannot be parsed here, where their values are not known.
        let has_y = text.contains(['y', 'Y']);
        let fits = start.is_some_and(|start| {
            formula.map_or(start.len() == 1 + usize::from(has_y), |formula| {
                start.len() == formula.dimension && formula.value(in_plane(&start)).is_finite()
            })
        });
        Edit::reset(set, &["formula"], if fits { &[] } else { &["start"] })
    }
}
