//! Lets Python functions be the objective of a race, and its update rules.

use crate::supervise::carried;
use descent_lab::function::{Evaluate, read};
use descent_lab::optim::external::{StepInputs, Stepper, kind};
use descent_lab::optim::{Evaluator, Kind};
use descent_lab::race::ProblemKind;
use descent_lab::random::{Purpose, generator};
use descent_lab::settings::Form;
use descent_lab::{Error, Result, Value};
use numpy::{AllowTypeChange, PyArray1, PyArrayLikeDyn, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use rand::RngExt;
use std::sync::Arc;

pub type Function = Arc<Py<PyAny>>;

pub const FUNCTION: ProblemKind = ProblemKind {
    key: "function",
    label: "Your own function",
    read: |form, seed| read(form, seed, evaluate_in),
};

pub fn function_in(form: &mut Form, key: &'static str) -> Result<Function> {
    match form.raw(key, "") {
        Some(Value::Host(host)) => host.clone().downcast().ok(),
        _ => None,
    }
    .ok_or_else(|| {
        let given = form.given(key).map_or("missing".into(), Value::to_string);
        Error::invalid(form.path(key), given, "a Python function")
    })
}

/// Reads a vector that the user's function gave. Errors call it `name`.
pub fn vector(name: &str, given: &Bound<PyAny>, count: usize) -> PyResult<Vec<f64>> {
    let numbers: PyArrayLikeDyn<f64, AllowTypeChange> =
        given.extract().map_err(|_| PyTypeError::new_err(format!("{name} must be an array of numbers")))?;
    if given.is_none() || numbers.len() != count {
        let found =
            if given.is_none() { "is None".into() } else { format!("has the shape {:?}", numbers.shape()) };
        return Err(PyValueError::new_err(format!("{name} {found}, but must have {count} numbers")));
    }
    Ok(numbers.as_array().iter().copied().collect())
}

/// The two parts of what a function returned, which errors call `expected`.
pub fn pair<'py>(
    result: &Bound<'py, PyAny>,
    expected: &str,
) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
    result.cast::<PyTuple>().ok().and_then(|both| both.extract().ok()).ok_or_else(|| {
        let kind = result.get_type().name().map_or(String::new(), |name| name.to_string());
        PyTypeError::new_err(format!("{expected}, but it returned a value of the type {kind}"))
    })
}

fn evaluate_in(form: &mut Form) -> Result<Evaluate> {
    let function = function_in(form, "evaluate")?;
    Ok(Arc::new(move |x, items| {
        Python::attach(|py| {
            let point = PyArray1::from_slice(py, x);
            let result = match items {
                Some(items) => function
                    .call1(py, (point, PyArray1::from_iter(py, items.iter().map(|&item| item as i64)))),
                None => function.call1(py, (point,)),
            };
            let (value, gradient) = pair(result?.bind(py), "evaluate must return (value, gradient)")?;
            Ok((
                vector("the value from evaluate", &value, 1)?[0],
                vector("the gradient from evaluate", &gradient, x.len())?,
            ))
        })
        .map_err(carried)
    }))
}

pub const CUSTOM: Kind = kind::<Custom>("custom", "An update rule that you write in Python.");

/// A line search that never ends is stopped after this many evaluations.
const MOST_CALLS: usize = 10_000;

/// Clones share the state. Where a step may be made twice, `repeatable` in `races.py` copies it.
#[derive(Clone, Default)]
struct Custom {
    step: Option<Function>,
    state: Option<Function>,
}

/// What a rule may call during its step: `random` and `evaluate`.
#[pyclass(unsendable)]
struct Step {
    random: Box<dyn FnMut() -> f64>,
    /// It is borrowed for one call of the rule, and is `None` afterwards.
    evaluator: Option<*mut dyn Evaluator>,
    dimension: usize,
    calls: usize,
}

#[pymethods]
impl Step {
    /// A seeded random number from 0 to 1.
    fn random(&mut self) -> f64 {
        (self.random)()
    }

    /// The value and the gradient at another point, on this step's batch.
    fn evaluate<'py>(
        &mut self,
        point: &Bound<'py, PyAny>,
    ) -> PyResult<(Option<f64>, Bound<'py, PyArray1<f64>>)> {
        let over =
            || PyValueError::new_err("evaluate may be called only during the step that it was given to");
        // SAFETY: `Custom::call` takes the pointer away before its borrow ends, and does not use it meanwhile.
        // This class stays on its thread, and `&mut self` rules out a second call at the same time.
        let evaluator = unsafe { &mut *self.evaluator.ok_or_else(over)? };
        self.calls += 1;
        if self.calls > MOST_CALLS {
            return Err(PyValueError::new_err(format!(
                "one step may call evaluate at most {MOST_CALLS} times"
            )));
        }
        let (py, x) = (point.py(), vector("the point given to evaluate", point, self.dimension)?);
        Ok(
            match evaluator
                .evaluate(&x, evaluator.batch())
                .filter(|answer| !answer.value.is_some_and(f64::is_nan))
            {
                Some(answer) => (answer.value, PyArray1::from_slice(py, &answer.gradient)),
                // An infinite value makes any line search back out of where the objective is not defined.
                None => (Some(f64::INFINITY), PyArray1::from_vec(py, vec![f64::NAN; x.len()])),
            },
        )
    }
}

impl Custom {
    fn call(&mut self, py: Python, inputs: StepInputs) -> PyResult<Vec<f64>> {
        let StepInputs { x, answer, turn, t, seed, evaluator } = inputs;
        let mut random = generator(seed, Purpose::Rule, t);
        // SAFETY: only the lifetime changes. See `Step::evaluate` for why the pointer never outlives it.
        let evaluator =
            unsafe { std::mem::transmute::<&mut dyn Evaluator, *mut (dyn Evaluator + 'static)>(evaluator) };
        let step = Step {
            random: Box::new(move || random.random()),
            evaluator: Some(evaluator),
            dimension: x.len(),
            calls: 0,
        };
        let (step, inputs) = (Bound::new(py, step)?, PyDict::new(py));
        inputs.set_item("x", PyArray1::from_slice(py, x))?;
        inputs.set_item("gradient", PyArray1::from_slice(py, &answer.gradient))?;
        inputs.set_item("value", answer.value)?;
        inputs.set_item("step_size", turn.step_size)?;
        inputs.set_item("t", t)?;
        inputs.set_item("state", self.state.as_deref())?;
        inputs.set_item("random", step.getattr("random")?)?;
        inputs.set_item("evaluate", step.getattr("evaluate")?)?;
        let result = self.step.as_ref().map_or(Ok(py.None()), |rule| rule.call(py, (), Some(&inputs)));
        step.borrow_mut().evaluator = None;
        let (next, state) = pair(result?.bind(py), "a rule must return (next_x, state)")?;
        self.state = Some(Arc::new(state.unbind()));
        vector("the point that the rule returned", &next, x.len())
    }
}

impl Stepper for Custom {
    fn configure(&mut self, form: &mut Form) -> Result<()> {
        // The settings after a change in mid-run have null in place of the function, which stays.
        if form.given("step") == Some(&Value::Null) {
            form.raw("step", "");
        } else {
            self.step = Some(function_in(form, "step")?);
        }
        Ok(())
    }

    fn step(&mut self, inputs: StepInputs) -> std::result::Result<Vec<f64>, String> {
        Python::attach(|py| self.call(py, inputs)).map_err(|error| carried(error).to_string())
    }
}
