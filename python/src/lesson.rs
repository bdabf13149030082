//! The header of a lesson file, for a notebook that has no page to read it.

use crate::convert::to_python;
use descent_lab::Value;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use yaml_rust2::scanner::{Scanner, TokenType};
use yaml_rust2::{Yaml, YamlLoader};

fn value_of(yaml: &Yaml) -> Value {
    match yaml {
        Yaml::Boolean(flag) => Value::Flag(*flag),
        Yaml::Integer(number) => Value::Number(*number as f64),
        Yaml::Real(_) => yaml.as_f64().map_or(Value::Null, Value::Number),
        Yaml::String(text) => Value::Text(text.clone()),
        Yaml::Array(items) => Value::List(items.iter().map(value_of).collect()),
        Yaml::Hash(members) => {
            Value::object(members.iter().filter_map(|(key, value)| Some((key.as_str()?, value_of(value)))))
        }
        _ => Value::Null,
    }
}

/// The YAML between a lesson's first two lines of `---`.
#[pyfunction]
pub fn lesson_header<'py>(py: Python<'py>, text: &str) -> PyResult<Bound<'py, PyAny>> {
    let is_fence = |line: &&str| line.trim() == "---";
    let lines = text.lines().skip_while(|line| !is_fence(line)).skip(1).take_while(|line| !is_fence(line));
    let yaml = Vec::from_iter(lines).join("\n");
    // Aliases can make a short text stand for a huge value.
    if Scanner::new(yaml.chars()).any(|token| matches!(token.1, TokenType::Anchor(_))) {
        return Err(PyValueError::new_err("a lesson's header may not have anchors (&)"));
    }
    let documents = YamlLoader::load_from_str(&yaml)
        .map_err(|error| PyValueError::new_err(format!("the lesson's header is not YAML: {error}")))?;
    match documents.first() {
        Some(header @ Yaml::Hash(_)) => to_python(py, &value_of(header)),
        _ => Err(PyValueError::new_err("a lesson starts with a header between two lines of ---")),
    }
}
