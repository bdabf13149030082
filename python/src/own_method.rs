//! Lets a Python function be a sampler or a decoder.

use crate::callbacks::{Function, function_in, pair, vector};
use crate::convert::refusal;
use crate::supervise::carried;
use descent_lab::graphs::Field;
use descent_lab::race::OwnCode;
use descent_lab::random::Generator;
use descent_lab::settings::Form;
use descent_lab::{Result, Value};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rand::RngExt;
use std::sync::Arc;

/// Clones share the state. Where a step may be made twice, `repeatable` in `races.py` copies it.
#[derive(Clone)]
struct OwnMethod {
    step: Function,
    state: Option<Function>,
}

pub fn read(form: &mut Form, _first_code: &'static str) -> Result<Box<dyn OwnCode>> {
    Ok(Box::new(OwnMethod { step: function_in(form, "step")?, state: None }))
}

/// What a method may call during its sweep.
#[pyclass]
struct Sweep {
    field: Arc<Field>,
    generator: Generator,
}

fn state_in(states: &Bound<PyAny>) -> impl Fn(usize) -> Value {
    |node| states.get_item(node).and_then(|state| state.extract()).map_or(Value::Null, Value::Number)
}

#[pymethods]
impl Sweep {
    /// A seeded random number from 0 to 1.
    fn random(&mut self) -> f64 {
        self.generator.random()
    }

    /// The log score of each state of a node, given the states of the others.
    fn scores_of<'py>(&self, node: f64, states: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let scores = self.field.checked_scores_of(&node.into(), state_in(states)).map_err(refusal)?;
        Ok(PyArray1::from_vec(states.py(), scores))
    }

    /// The log of the product of the tables at a joint state.
    fn score(&self, states: &Bound<PyAny>) -> PyResult<f64> {
        self.field.checked_score(state_in(states)).map_err(refusal)
    }
}

impl OwnCode for OwnMethod {
    fn step(
        &mut self,
        field: &Arc<Field>,
        states: &[usize],
        t: u64,
        generator: Generator,
    ) -> Result<Vec<f64>> {
        Python::attach(|py| {
            let (sweep, inputs) =
                (Bound::new(py, Sweep { field: field.clone(), generator })?, PyDict::new(py));
            for (name, numbers) in [("states", states), ("sizes", field.sizes())] {
                inputs
                    .set_item(name, PyArray1::from_iter(py, numbers.iter().map(|&number| number as i64)))?;
            }
            for name in ["random", "scores_of", "score"] {
                inputs.set_item(name, sweep.getattr(name)?)?;
            }
            inputs.set_item("t", t)?;
            inputs.set_item("state", self.state.as_deref())?;
            let (next, state) = pair(
                self.step.call(py, (), Some(&inputs))?.bind(py),
                "a method must return (states, state)",
            )?;
            self.state = Some(Arc::new(state.unbind()));
            vector("the states that the method returned", &next, states.len())
        })
        .map_err(carried)
    }
}
