//! The objective along a line through the point where a racer stands.

use crate::lab::Float64Array;
use crate::optim::vector::{difference, dot, largest};
use crate::optim::{Answer, Batch};
use crate::race::Outcome;
use crate::random::{Purpose, generator, normal};
use crate::settings::{Form, Value};
use crate::{Race, Result};
use serde::Serialize;

/// How many points a profile has by default, and how many if the objective is costly.
const POINTS: [usize; 2] = [201, 41];
/// A point is outside the feasible set if projection moves it by more than this share of the reach.
const OUTSIDE: f64 = 1e-9;

/// The objective along a line.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Profile {
    /// The parameter's values, or for a random direction the distances along it. The racer is in the middle.
    pub places: Float64Array,
    /// The objective there. It is NaN where it has no value.
    pub values: Float64Array,
    /// Whether each point is in the feasible set.
    pub feasible: Vec<bool>,
}

impl Race {
    /// The whole objective of `racer`, along the `parameter` with this index, or else along the random `direction` with
    /// this number. `zoom` multiplies its reach, and it has `points` points. Fails on a bad option.
    pub fn profile(&self, options: &Value) -> Result<Profile> {
        let (config, runs, mut form) = (self.config(), self.runs(), Form::new("options", options)?);
        let (about, units) = (&config.about, config.problem.units());
        let racer = form.field("racer", "", "").whole(0..=runs.len() - 1, 0)?;
        let is_along_axis = form.given("parameter").is_some();
        let axis = form.field("parameter", "", "").whole(0..=units.len() - 1, 0)?;
        let number = form.field("direction", "", "").big_whole(0..=u64::from(u32::MAX), 0)?;
        let reach = 2.0 * about.map_reach * form.field("zoom", "", "").number(1e-12..=1e12, 1.0)?;
        let count =
            form.field("points", "", "").whole(2..=10_000, POINTS[usize::from(about.costly_objective)])?;
        form.finish()?;

        let (here, mut random) = (&runs[racer].params, generator(config.seed, Purpose::Direction, number));
        let direction = Vec::from_iter(
            (0..units.len()).map(|i| if is_along_axis { f64::from(i == axis) } else { normal(&mut random) }),
        );
        let (length, mut objective) = (dot(&direction, &direction).sqrt(), self.fresh_objective(racer)?);
        let mut profile = Profile {
            places: Float64Array::default(),
            values: Float64Array::default(),
            feasible: Vec::new(),
        };
        for along in (0..count).map(|at| reach * (2.0 * at as f64 / (count - 1) as f64 - 1.0)) {
            let x =
                Vec::from_iter((0..units.len()).map(|i| here[i] * units[i] + along * direction[i] / length));
            let (mut answer, mut nearest) = (Answer::blank(x.len()), x.clone());
            let is_answered = objective.evaluate(&x, Batch::All, &mut answer)? == Outcome::Answered;
            objective.project(&mut nearest);
            profile.places.0.push(if is_along_axis { x[axis] / units[axis] } else { along });
            profile.values.0.push(answer.value.filter(|_| is_answered).unwrap_or(f64::NAN));
            profile.feasible.push(largest(&difference(&x, &nearest)) <= OUTSIDE * reach);
        }
        Ok(profile)
    }
}
