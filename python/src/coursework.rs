//! The checks of students' work. Each does what its namesake in the engine does.

use crate::convert::{refusal, to_python, to_value};
use crate::race::catalogue;
use crate::supervise::Supervision;
use descent_lab::coursework::{self, RulePath};
use descent_lab::{Result, Value};
use pyo3::prelude::*;

type Any<'py> = Bound<'py, PyAny>;

/// The problems on which rules are compared with one reference, and its paths on them.
#[pyclass(frozen)]
pub struct RuleTest(coursework::RuleTest, Vec<RulePath>);

#[pymethods]
impl RuleTest {
    #[new]
    fn new(reference: &Any, seed: u32, how: Supervision) -> PyResult<Self> {
        let (py, reference) = (reference.py(), to_value("reference", reference)?);
        how.run_here(py, |_| {
            let test = coursework::RuleTest::new(&reference, seed, &catalogue())?;
            let paths = test.paths(&reference, &catalogue())?;
            Ok(Self(test, paths))
        })
    }

    fn check<'py>(&self, racer: &Any<'py>, how: Supervision) -> PyResult<Any<'py>> {
        let (py, racer) = (racer.py(), to_value("rule", racer)?);
        to_python(
            py,
            &coursework::compare_paths(&self.1, &how.run_here(py, |_| self.0.paths(&racer, &catalogue()))?),
        )
    }
}

fn values(name: &str, items: &[Any]) -> PyResult<Vec<Value>> {
    items.iter().map(|item| to_value(name, item)).collect()
}

#[pyfunction]
pub fn compare_values<'py>(
    py: Python<'py>,
    name: &str,
    calls: Vec<Any>,
    expected: Vec<Any>,
    given: Vec<Any>,
    tolerance: f64,
) -> PyResult<Any<'py>> {
    let (calls, expected, given) = (
        values("inputs", &calls)?,
        values("the reference's result", &expected)?,
        values("the result", &given)?,
    );
    to_python(py, &coursework::compare_values(name, &calls, &expected, &given, tolerance))
}

#[pyfunction]
pub fn compare_samples<'py>(
    py: Python<'py>,
    name: &str,
    calls: Vec<Any>,
    expected: Vec<Vec<Any>>,
    given: Vec<Vec<Any>>,
) -> PyResult<Any<'py>> {
    let draws =
        |all: &[Vec<Any>]| all.iter().map(|draws| values("a draw", draws)).collect::<PyResult<Vec<_>>>();
    to_python(
        py,
        &coursework::compare_samples(name, &values("inputs", &calls)?, &draws(&expected)?, &draws(&given)?),
    )
}

#[pyfunction]
pub fn numeric_gradient<'py>(point: &Any<'py>, function: &Any<'py>) -> PyResult<Any<'py>> {
    let (py, mut raised) = (point.py(), None);
    let mut call = |point: &Value| -> Result<f64> {
        let value = to_python(py, point).and_then(|point| function.call1((point,))?.extract());
        value.map_err(|error| descent_lab::Error::refused(raised.insert(error)))
    };
    let slopes = coursework::numeric_gradient(&to_value("the first input", point)?, &mut call);
    to_python(py, &slopes.map_err(|error| raised.unwrap_or_else(|| refusal(error)))?)
}
