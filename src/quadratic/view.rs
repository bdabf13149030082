//! What the page draws of a quadratic: the error along each eigenvector.

use super::QuadraticProblem;
use super::settings::read;
use crate::lab::{Edit, Float64Array, Lab};
use crate::optim::vector::difference;
use crate::race::ProblemKind;
use crate::settings::{Form, Value};
use crate::{Race, Result};
use serde::Serialize;

/// The spectrum.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct QuadraticScene {
    /// The eigenvalues.
    pub eigenvalues: Float64Array,
}

/// Errors, each a list with one for each eigenvalue.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct QuadraticView {
    /// What they are measured from, in words.
    pub measured_from: &'static str,
    /// Those of the start.
    pub start: Float64Array,
    /// Those of each racer.
    pub errors: Vec<Float64Array>,
}

impl Lab for QuadraticProblem {
    const KIND: ProblemKind = ProblemKind { key: "quadratic", label: "Quadratics", read };
    type Scene = QuadraticScene;
    type View = QuadraticView;

    fn scene(&self, _options: &mut Form) -> Result<QuadraticScene> {
        Ok(QuadraticScene { eigenvalues: Float64Array(self.matrix.eigenvalues.clone()) })
    }

    fn view(&self, race: &Race, _options: &mut Form) -> Result<QuadraticView> {
        let origin = vec![0.0; self.start.len()];
        let (centre, measured_from) = match (race.optimum(), &self.stationary) {
            (Some(best), _) => (&best.points[0], "the minimum"),
            (None, Some(point)) if self.split.set.is_none() => {
                (point, "the stationary point, which is no minimum")
            }
            _ => (&origin, "the origin, since no minimum is known"),
        };
        let errors = |x: &[f64]| {
            Float64Array(self.matrix.parts(&difference(x, centre)).into_iter().map(f64::abs).collect())
        };
        Ok(QuadraticView {
            measured_from,
            start: errors(&self.start),
            errors: race.runs().iter().map(|run| errors(&run.params)).collect(),
        })
    }

    fn follow_edit(problem: &Value, set: &Value) -> Vec<Edit> {
        let size =
            |value: &Value| value.as_list().map(<[_]>::len).or(value.as_numbers().map(|list| list.len()));
        let own_size = |of: &Value| ["matrix", "eigenvalues"].into_iter().find_map(|key| size(of.get(key)?));
        let keeps_size = own_size(set).is_some() && own_size(set) == own_size(problem);
        let sized: &[_] = if keeps_size { &[] } else { &["start", "linear"] };
        [
            Edit::reset(set, &["matrix", "eigenvalues", "dimension"], sized),
            Edit::reset(set, &["matrix"], &["eigenvalues"]),
            Edit::reset(set, &["eigenvalues"], &["matrix"]),
        ]
        .concat()
    }
}
