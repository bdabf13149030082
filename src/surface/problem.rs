//! A surface as a problem to race on.

use super::bottom::FURTHEST;
use super::constrained::looks_convex;
use super::constraint::{Constraint, read_constraints, read_parameters};
use super::overview::Overview;
use super::region::{Region, in_plane};
use super::steps::Steps;
use super::{BuiltIn, Shape};
use crate::formula::{Formula, LONGEST_FORMULA};
use crate::optim::{Answer, Batch, Family, FeasibleSet, Needs, Set, Split};
use crate::race::{About, BatchUse, Objective, Optimum, Outcome, Problem, Score, rounded};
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
    pub(super) region: Option<Region>,
    pub(super) central_path: std::sync::OnceLock<Vec<[f64; 2]>>,
    split: Split,
    has_gap: bool,
    noise: f64,
    seed: u64,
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
    let names = read_parameters(form)?;
    let mut constraints = read_constraints(form, &names)?;
    let refusal = |reason: &str| Error::refused(format!("{} {reason}", form.path("formula")));
    let mut formula =
        Formula::parse_with(&text, &names).map_err(|mistake| refusal(&mistake.describe(&text)))?;
    formula.dimension =
        constraints.iter().map(|constraint| constraint.g.dimension).fold(formula.dimension, usize::max);
    let mut overview = match built_in {
        Some(_) => Overview::of_shape(shape),
        None => {
            Overview::of_formula(&formula).or_else(|| given_overview(form, &formula)).ok_or_else(|| {
                refusal("is not defined at any point that was tried. If it is somewhere, give a start there")
            })?
        }
    };
    let (set, is_typed) = (Set::read(form, formula.dimension)?, !constraints.is_empty());
    constraints.extend(set.iter().flat_map(|set| Constraint::of_set(set, formula.dimension)));
    let region = read_region(form, constraints, formula.dimension)?;
    let is_convex = (region.is_some() || formula.degree() <= 2.0)
        && looks_convex(&formula, region.as_ref().map_or([0.0; 2], |region| region.centre));
    if let Some(region) = &region {
        overview = overview.within(&formula, region, is_convex);
    }
    // A set alone has exact operations of its own, but for the barrier of the L1 ball.
    let feasible: Option<Arc<dyn FeasibleSet>> =
        match set.filter(|set| !is_typed && !matches!(set, Set::L1Ball(_))) {
            Some(set) => Some(Arc::new(set)),
            None => region.clone().map(|region| Arc::new(region) as _),
        };
    let start = form.field("start", "Start", "Where every racer begins.").numbers(
        &["x", "y"][..formula.dimension],
        -FURTHEST..=FURTHEST,
        &overview.start[..formula.dimension],
    )?;
    let mut first = start.clone();
    if let Some(set) = &feasible {
        set.project(&mut first, &[1.0; 2][..start.len()]);
    }
    if !formula.value(in_plane(&first)).is_finite() {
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
        Steps::of_formula(&formula, &overview.minima, overview.window, in_plane(&first))
    };
    let is_quadratic = formula.degree() <= 2.0;
    let exact = crate::optim::vector::largest(&formula.derivatives([0.0; 2]).curvatures());
    let steps =
        if region.is_some() && exact == 0.0 && is_quadratic { steps.for_linear_program() } else { steps };
    let smoothness = if is_quadratic && exact > 0.0 { exact } else { steps.smoothness() };
    let split = Split {
        set: feasible,
        is_convex,
        is_quadratic,
        ..Split::smooth(0..start.len(), Arc::new(smoothness))
    };
    Ok(Arc::new(SurfaceProblem {
        built_in,
        central_path: Default::default(),
        region,
        has_gap: split.has_gap(),
        split,
        text,
        formula,
        overview,
        start,
        steps,
        noise,
        seed,
    }))
}

fn read_region(form: &Form, constraints: Vec<Constraint>, dimension: usize) -> Result<Option<Region>> {
    if constraints.is_empty() {
        return Ok(None);
    }
    let start = form.given("start").and_then(Value::as_numbers).filter(|start| start.len() == dimension);
    let region = Region::new(constraints.clone(), dimension, [0.0; 2])
        .or_else(|| Region::new(constraints, dimension, in_plane(&start?)));
    region.map(Some).ok_or_else(|| Error::refused(format!("{} leave an empty feasible set: no point was found that meets them all. If there is one, give it as the start", form.path("constraints"))))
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
            ..About::new(
                params,
                [Score::primary("value", "Height")]
                    .into_iter()
                    .chain(self.has_gap.then_some(Score::GAP))
                    .collect(),
            )
        }
    }

    fn start(&self) -> Vec<f64> {
        self.start.clone()
    }

    fn score(&self, x: &[f64]) -> Result<Vec<f64>> {
        let gap = self
            .has_gap
            .then(|| self.split.frank_wolfe_gap(x, &self.slope(in_plane(x)).1[..x.len()]))
            .flatten();
        Ok([self.height(in_plane(x))].into_iter().chain(gap.map(|(_, gap)| gap)).collect())
    }

    fn optimum(&self) -> Option<Optimum> {
        let minima = &self.overview.minima;
        let value = self.height(*minima.first().filter(|_| self.overview.has_bottom)?);
        Some(Optimum { value, points: minima.iter().map(|at| at[..self.start.len()].to_vec()).collect() })
    }

    fn curvature_range(&self) -> Option<[f64; 2]> {
        if let Some(valley) = self.built_in.filter(|built_in| built_in.shape == Shape::Valley) {
            return Some([valley.condition.recip(), 1.0]);
        }
        let at = self.formula.derivatives([0.0; 2]);
        self.split
            .is_quadratic
            .then(|| if self.start.len() == 1 { [at.hessian[0][0]; 2] } else { at.curvatures() })
    }

    fn primary_score(&self, x: &[f64]) -> Result<f64> {
        Ok(self.height(in_plane(x)))
    }

    fn idle_settings(&self, batches: BatchUse) -> Vec<&'static str> {
        batches.idle_with_noise(self.noise)
    }

    fn objective(self: Arc<Self>, _racer: &mut Form) -> Result<Box<dyn Objective>> {
        Ok(Box::new(self))
    }
}

impl Objective for Arc<SurfaceProblem> {
    fn offers(&self) -> Needs {
        Needs { hessian: true, unconstrained: self.region.is_none(), ..Needs::SMOOTH }
    }

    fn split(&self) -> Option<&Split> {
        Some(&self.split)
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
