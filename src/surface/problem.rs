//! A surface as a problem to race on.

use super::bottom::FURTHEST;
use super::overview::Overview;
use super::steps::Steps;
use super::{BuiltIn, Shape};
use crate::formula::{Formula, LONGEST_FORMULA};
use crate::optim::{Answer, Batch, Family, Needs};
use crate::race::{About, BatchUse, Objective, Outcome, Problem, Score, rounded};
use crate::random::{Purpose, generator, normal};
use crate::settings::{Form, Value};
use crate::{Error, Result};
use std::sync::Arc;

/// A surface with a start, and Gaussian noise on its sampled gradients.
pub struct SurfaceProblem {
    /// The shape, unless the user typed a formula. Its own code is faster than its formula.
    pub(super) built_in: Option<BuiltIn>,
    /// The formula, as text and parsed.
    pub(super) text: String,
    pub(super) formula: Formula,
    pub(super) overview: Overview,
    pub(super) start: Vec<f64>,
    steps: Steps,
    noise: f64,
    seed: u64,
}

/// A point in one or two variables, as one in two.
pub(super) fn in_plane(x: &[f64]) -> [f64; 2] {
    [x[0], x.get(1).copied().unwrap_or(0.0)]
}

pub(super) fn read(form: &mut Form, seed: u64) -> Result<Arc<dyn Problem>> {
    let shape = form
        .field("shape", "Shape", "The function to descend, unless there is a formula.")
        .choice(Shape::Valley)?;
    let typed = form
        .field(
            "formula",
            "Formula",
            "A function of x, or of x and y, in place of the shape: 0.1x^2 + 2y^2, say.",
        )
        .text(LONGEST_FORMULA, "")?;
    let is_valley = shape == Shape::Valley && typed.is_empty();
    let condition = form
        .field("condition", "Condition number κ", "How many times steeper the valley is across than along.")
        .when(is_valley)
        .log_slider(1.0, 1000.0)
        .number(1.0..=1e12, 20.0)?;
    let angle = form
        .field("angle", "Angle", "How far the valley is turned from the x axis, in degrees.")
        .when(is_valley)
        .slider(0.0, 90.0)
        .number(-360.0..=360.0, 0.0)?;
    let built_in = typed.is_empty().then(|| BuiltIn::new(shape, condition, angle));
    let text = built_in.map_or(typed, |built_in| built_in.formula());
    let refusal = |reason: &str| Error::refused(format!("{} {reason}", form.path("formula")));
    let formula = Formula::parse(&text).map_err(|mistake| refusal(&mistake.describe(&text)))?;
    let overview = match built_in {
        Some(_) => Overview::of_shape(shape),
        None => {
            Overview::of_formula(&formula).or_else(|| given_overview(form, &formula)).ok_or_else(|| {
                refusal("is not defined at any point that was tried. If it is somewhere, give a start there")
            })?
        }
    };
    let start = form.field("start", "Start", "Where every racer begins.").numbers(
        &["x", "y"][..formula.dimension],
        -FURTHEST..=FURTHEST,
        &overview.start[..formula.dimension],
    )?;
    if !formula.value(in_plane(&start)).is_finite() {
        return Err(Error::invalid(
            form.path("start"),
            Value::from(start),
            "a point at which the formula has a finite value",
        ));
    }
    let noise = form
        .field(
            "gradientNoise",
            "Gradient noise",
            "The standard deviation of the noise on a sampled gradient. Line searches see none.",
        )
        .slider(0.0, 2.0)
        .number(0.0..=1e6, 0.0)?;
    let steps = if built_in.is_some() {
        Steps::of_shape(shape)
    } else {
        Steps::of_formula(&formula, &overview.minima, overview.window, in_plane(&start))
    };
    Ok(Arc::new(SurfaceProblem { built_in, text, formula, overview, start, steps, noise, seed }))
}

/// The overview around the given start, for a formula whose domain is too small to be found.
fn given_overview(form: &Form, formula: &Formula) -> Option<Overview> {
    let start = in_plane(&form.given("start")?.as_numbers().filter(|start| !start.is_empty())?);
    let window = [[start[0] - 1.0, start[0] + 1.0], [start[1] - 0.75, start[1] + 0.75]];
    formula.value(start).is_finite().then_some(Overview {
        window,
        minima: Vec::new(),
        has_bottom: false,
        goal: None,
        start,
    })
}

impl SurfaceProblem {
    /// The height at a point. It is NaN where the formula is not defined.
    pub fn height(&self, [x, y]: [f64; 2]) -> f64 {
        self.built_in
            .as_ref()
            .map_or_else(|| self.formula.value([x, y]), |built_in| built_in.evaluate(x, y).0)
    }

    /// The height and the gradient at a point.
    #[inline]
    pub fn slope(&self, [x, y]: [f64; 2]) -> (f64, [f64; 2]) {
        let typed = || {
            let at = self.formula.derivatives([x, y]);
            (at.value, at.gradient)
        };
        self.built_in.as_ref().map_or_else(typed, |built_in| built_in.evaluate(x, y))
    }
}

impl Problem for SurfaceProblem {
    fn about(&self) -> About {
        let params = ["x", "y"][..self.start.len()].iter().map(|&name| name.into()).collect();
        About {
            length: self.steps.length,
            goal: self.overview.goal,
            ..About::new(params, vec![Score::primary("value", "Height")])
        }
    }

    fn start(&self) -> Vec<f64> {
        self.start.clone()
    }

    fn score(&self, x: &[f64]) -> Result<Vec<f64>> {
        Ok(vec![self.height(in_plane(x))])
    }

    fn primary_score(&self, x: &[f64]) -> Result<f64> {
        Ok(self.height(in_plane(x)))
    }

    fn idle_settings(&self, batches: BatchUse) -> Vec<&'static str> {
        match batches.random {
            false => vec!["gradientNoise", "seed"],
            true if self.noise == 0.0 => vec!["seed"],
            true => Vec::new(),
        }
    }

    fn objective(self: Arc<Self>, _racer: &mut Form) -> Result<Box<dyn Objective>> {
        Ok(Box::new(self))
    }
}

impl Objective for Arc<SurfaceProblem> {
    fn offers(&self) -> Needs {
        Needs { hessian: true, ..Needs::SMOOTH }
    }

    fn default_step(&self, family: Family, _batch_size: usize) -> f64 {
        self.steps.of(family)
    }

    fn cost(&self, batch: Batch) -> u64 {
        if let Batch::Draw { size, .. } = batch { size as u64 } else { 1 }
    }

    fn evaluate(&mut self, point: &[f64], batch: Batch, answer: &mut Answer) -> Result<Outcome> {
        let (mut value, gradient) = self.slope(in_plane(point));
        if value.is_nan() {
            return Ok(Outcome::Outside);
        }
        answer.gradient.iter_mut().zip(gradient).for_each(|(slot, slope)| *slot = slope);
        if let Batch::Draw { number, size } = batch {
            // One sample is the surface with a random tilt, so its value and gradient agree.
            let mut random = generator(self.seed, Purpose::Batch, number);
            for (slope, x) in answer.gradient.iter_mut().zip(point) {
                let tilt = self.noise / (size as f64).sqrt() * normal(&mut random);
                *slope += tilt;
                value += tilt * x;
            }
        }
        answer.value = Some(value);
        Ok(Outcome::Answered)
    }

    fn hessian(&mut self, point: &[f64]) -> Result<Vec<f64>> {
        Ok(self.formula.derivatives(in_plane(point)).hessian.as_flattened()[..point.len().pow(2)].to_vec())
    }

    fn has_undefined_places(&self) -> bool {
        self.built_in.is_none()
    }

    fn why_undefined(&self, x: &[f64]) -> Option<String> {
        self.height(in_plane(x)).is_nan().then(|| {
            let place = ["x", "y"]
                .iter()
                .zip(x)
                .map(|(name, value)| format!("{name} = {}", Value::from(rounded(*value))));
            format!("the formula is not defined at {}", place.collect::<Vec<_>>().join(", "))
        })
    }
}
