//! A typed expression, such as `f - fstar`, at the points of each racer's curve.

use crate::formula::{Formula, Names};
use crate::lab::Float64Array;
use crate::optim::vector::{add_scaled, difference, dot};
use crate::optim::{Answer, Batch};
use crate::race::{Objective, Outcome};
use crate::settings::MOST_LISTED;
use crate::{Error, Race, Result};
use serde::Serialize;

/// The names that every problem has. The keys of its scores follow, and then p1, p2 and so on for its parameters.
const NAMES: [&str; 8] = ["t", "cost", "f", "fstar", "f0", "gradient", "distance", "nonzero"];
const FSTAR: usize = 3;
const GRADIENT: usize = 5;
const DISTANCE: usize = 6;
/// A gradient is a pass over the data, so a curve of gradients has about this many points, or fewer if they are costly.
const GRADIENT_POINTS: [usize; 2] = [400, 16];

/// An expression along every racer's path.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Plot {
    /// One for each racer.
    pub lines: Vec<PlotLine>,
    /// Whether it needs an optimum that is not known, for which the lowest point of any racer so far then stands.
    pub is_estimated: bool,
}

/// One racer's values.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct PlotLine {
    /// The iteration of each.
    pub iteration: Float64Array,
    /// The cost at each.
    pub cost: Float64Array,
    /// The values.
    pub values: Float64Array,
    /// What theory says that the distance is multiplied by at each step, if it says anything.
    pub rate: Option<f64>,
}

fn length(v: &[f64]) -> f64 {
    dot(v, v).sqrt()
}

/// The gradient's length. With a proximal part it is that of the gradient mapping, which is 0 at the optimum too.
fn gradient_norm(objective: &mut dyn Objective, x: &[f64]) -> Result<f64> {
    let mut answer = Answer::blank(x.len());
    if objective.evaluate(x, Batch::All, &mut answer)? != Outcome::Answered {
        return Ok(f64::NAN);
    }
    let Some(split) = objective.split().filter(|split| split.has_proximal_part()) else {
        return Ok(length(&answer.gradient));
    };
    split.add_penalty(x, -1.0, &mut answer);
    let (step, mut stepped) = (split.curvature.largest().recip(), x.to_vec());
    add_scaled(&mut stepped, -step, &answer.gradient);
    Ok(length(&difference(x, &split.prox(&stepped, step))) / step)
}

impl Race {
    /// An expression at the points of each curve that are scored. Fails on a mistake in it.
    pub fn plot(&self, expression: &str) -> Result<Plot> {
        let (about, problem) = (&self.config().about, &self.config().problem);
        let (count, units) = (about.params.len(), problem.units());
        let mut names = Names::of(&NAMES);
        names.variables.extend(about.scores.iter().map(|score| score.key.to_owned()));
        let first_param = names.variables.len();
        let listed = if expression.contains('p') { count } else { count.min(MOST_LISTED) };
        names.variables.extend((1..=listed).map(|index| format!("p{index}")));
        // A parameter whose name is one word, as x is, also goes by that.
        names.variables.extend(about.params.iter().take(MOST_LISTED).cloned());
        let formula = Formula::parse_with(expression, &names).map_err(|mistake| {
            let reason = if mistake.reason.contains("is not known") {
                format!(
                    "that name is not known. The names are {}, and p1 to p{count}",
                    names.variables[..first_param].join(", ")
                )
            } else {
                mistake.reason
            };
            Error::refused(format!(
                "The expression {}",
                crate::formula::Mistake { reason, ..mistake }.describe(expression)
            ))
        })?;

        let traces = self.scored_traces(&Vec::from_iter(0..count))?;
        let point =
            |racer: usize, at: usize| Vec::from_iter(traces[racer].params.iter().map(|column| column[at]));
        let needs_optimum = formula.uses(FSTAR) || formula.uses(DISTANCE);
        let optimum = if needs_optimum { self.optimum() } else { None };
        let all = traces.iter().enumerate().flat_map(|(racer, trace)| {
            trace.scores[about.primary()].iter().enumerate().map(move |(at, &f)| (f, racer, at))
        });
        let lowest = all.filter(|(f, ..)| f.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0));
        let (fstar, best) = match optimum {
            Some(optimum) => (optimum.value, optimum.points.clone()),
            None => lowest.map_or((f64::NAN, Vec::new()), |(f, racer, at)| (f, vec![point(racer, at)])),
        };
        let line = |(racer, trace): (usize, &crate::race::Trace)| {
            let mut objective = formula.uses(GRADIENT).then(|| self.fresh_objective(racer)).transpose()?;
            let (f, end) = (&trace.scores[about.primary()], trace.iteration.len());
            let most = if objective.is_some() {
                GRADIENT_POINTS[usize::from(about.costly_objective)]
            } else {
                usize::MAX
            };
            // The first points are all kept, for a logarithmic axis. An odd stride does not fall into step with a swing.
            let kept = Vec::from_iter(
                (0..end).filter(|&at| at < most / 8 || at % ((end / most) | 1) == 0 || at + 1 == end),
            );
            let value = |&at: &usize| {
                let x = point(racer, at);
                let coordinates = || Vec::from_iter(x.iter().zip(&units).map(|(x, unit)| x * unit));
                let gradient = objective
                    .as_mut()
                    .map_or(Ok(f64::NAN), |objective| gradient_norm(&mut **objective, &coordinates()))?;
                let distance = best.iter().map(|best| length(&difference(&x, best))).fold(f64::NAN, f64::min);
                let weights = about
                    .groups
                    .iter()
                    .filter(|group| !group.label.ends_with("biases"))
                    .flat_map(|group| &x[group.start..][..group.count]);
                let nonzero = weights.filter(|&&weight| weight != 0.0).count() as f64;
                let mut values = vec![
                    trace.iteration[at],
                    trace.cost[at],
                    f[at],
                    fstar,
                    f[0],
                    gradient,
                    distance,
                    nonzero,
                ];
                values.extend(
                    trace.scores.iter().map(|column| column[at]).chain(x[..listed].iter().chain(&x).copied()),
                );
                Ok(formula.value_of(&values))
            };
            let column = |all: &[f64]| Float64Array(kept.iter().map(|&at| all[at]).collect());
            let values = Float64Array(kept.iter().map(value).collect::<Result<_>>()?);
            Ok(PlotLine {
                iteration: column(&trace.iteration),
                cost: column(&trace.cost),
                values,
                rate: crate::surface::predicted_rate(self, racer),
            })
        };
        Ok(Plot {
            lines: traces.iter().enumerate().map(line).collect::<Result<_>>()?,
            is_estimated: needs_optimum && optimum.is_none(),
        })
    }
}
