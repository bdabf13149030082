//! Values and errors across the boundary.

use descent_lab::{Error, Value};
use numpy::{PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyList, PyString};
use serde::Serialize;
use std::sync::Arc;

/// No config nests this deep, so anything deeper refers to itself.
const DEEPEST: usize = 8;

/// A refusal of the engine, as Python's error for a bad value.
pub fn refusal(error: Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// Plain dicts, lists and numbers.
pub fn to_python<'py>(py: Python<'py>, value: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    Ok(pythonize::pythonize(py, value)?)
}

/// Reads what `descent_lab.arrays.plain` gives: dicts, lists, numbers, text, functions and arrays of float64.
/// Errors call it `name`.
pub fn to_value(name: &str, given: &Bound<PyAny>) -> PyResult<Value> {
    read(name, given, 0)
}

fn read(name: &str, given: &Bound<PyAny>, depth: usize) -> PyResult<Value> {
    if depth > DEEPEST {
        return Err(PyValueError::new_err(format!("{name} nests over {DEEPEST} deep")));
    }
    Ok(if given.is_none() {
        Value::Null
    } else if let Ok(flag) = given.cast::<PyBool>() {
        Value::Flag(flag.is_true())
    } else if let Ok(text) = given.cast::<PyString>() {
        Value::Text(text.to_cow()?.into_owned())
    } else if let Ok(array) = given.cast::<PyArrayDyn<f64>>() {
        let array = array.try_readonly()?;
        let list = |numbers: numpy::ndarray::ArrayViewD<f64>| {
            Value::Numbers(numbers.as_slice().map_or_else(|| numbers.iter().copied().collect(), Arc::from))
        };
        match array.ndim() {
            0 | 1 => list(array.as_array()),
            _ => Value::List(array.as_array().outer_iter().map(list).collect()),
        }
    } else if let Ok(items) = given.cast::<PyList>() {
        let items: Vec<_> = items.iter().map(|item| read(name, &item, depth + 1)).collect::<PyResult<_>>()?;
        let numbers: Option<Arc<[f64]>> = items.iter().map(Value::as_number).collect();
        numbers.map_or(Value::List(items), Value::Numbers)
    } else if let Ok(members) = given.cast::<PyDict>() {
        let member = |(key, value): (Bound<PyAny>, Bound<PyAny>)| {
            let key = key.str()?.to_cow()?.into_owned();
            let value = read(&format!("{name}.{key}"), &value, depth + 1)?;
            Ok((key, value))
        };
        Value::Object(members.iter().map(member).collect::<PyResult<_>>()?)
    } else if given.is_callable() {
        Value::Host(Arc::new(given.clone().unbind()))
    } else if let (false, Ok(number)) = (given.is_instance_of::<PyUntypedArray>(), given.extract()) {
        Value::Number(number)
    } else {
        let kind = given.get_type().name()?;
        return Err(PyTypeError::new_err(format!("{name} is of the type {kind}, which no setting may have")));
    })
}
