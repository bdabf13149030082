//! Races, studies and tuning.

use crate::convert::{refusal, to_python, to_value};
use crate::supervise::Supervision;
use crate::{callbacks, own_method};
use descent_lab::race::Catalogue;
use descent_lab::race::{self, Config, Study, Tuning};
use descent_lab::{Progress, Race, Result, Value, calls_back};
use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;

type Any<'py> = Bound<'py, PyAny>;

/// Runs work on a config, on this thread if the config holds functions of the user's.
fn run<T: Send>(
    py: Python,
    calls_back: bool,
    how: &Supervision,
    work: impl FnOnce(Progress) -> Result<T> + Send,
) -> PyResult<T> {
    if calls_back { how.run_here(py, work) } else { how.run(py, work) }
}

/// A race that has been run to its end.
#[pyclass(frozen)]
pub struct Recording {
    inner: race::Recording,
    calls_back: bool,
}

#[pymethods]
impl Recording {
    #[new]
    fn new(py: Python, config: &Any, options: &Any, how: Supervision) -> PyResult<Self> {
        let (config, options) = (to_value("config", config)?, to_value("options", options)?);
        let calls_back = calls_back(&config);
        let inner = run(py, calls_back, &how, |progress| {
            race::Recording::run(&config, &options, &catalogue(), progress)
        })?;
        Ok(Self { inner, calls_back })
    }

    /// The `config` with its defaults, the problem's facts as `about`, the `length`, and the `runs` with their `scores`.
    fn summary<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let race::Recording { config, length, runs, scores, .. } = &self.inner;
        let summary = PyDict::new(py);
        summary.set_item("config", to_python(py, &config.full())?)?;
        summary.set_item("about", to_python(py, &config.about)?)?;
        summary.set_item("length", length)?;
        summary.set_item("runs", to_python(py, runs)?)?;
        summary
            .set_item("scores", Vec::from_iter(scores.iter().map(|scores| Vec::from_iter(scores.named()))))?;
        Ok(summary)
    }

    /// Each racer's curve, as arrays by name.
    fn curves<'py>(&self, py: Python<'py>, how: Supervision) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let about = &self.inner.config.about;
        let scores = run(py, self.calls_back, &how, |progress| self.inner.curves(progress))?;
        let counts = |list: &[u64]| PyArray1::from_iter(py, list.iter().map(|&count| count as i64));
        let curve = |(racer, columns): (usize, Vec<Vec<f64>>)| {
            let (path, curve) = (&self.inner.paths[racer], PyDict::new(py));
            curve.set_item("iteration", counts(&path.iteration))?;
            curve.set_item("cost", counts(&path.cost))?;
            let params = PyArray1::from_vec(py, self.inner.params(racer));
            curve.set_item("params", params.reshape([path.iteration.len(), about.params.len()])?)?;
            if !about.weights.is_empty() {
                let weights = PyArray1::from_vec(py, self.inner.weights(racer));
                curve.set_item("weights", weights.reshape([path.iteration.len(), about.weights.len()])?)?;
            }
            if !path.batch_size.is_empty() {
                curve.set_item("batchSize", counts(&path.batch_size))?;
            }
            for (score, column) in about.scores.iter().zip(columns) {
                curve.set_item(score.key, PyArray1::from_vec(py, column))?;
            }
            Ok(curve)
        };
        scores.into_iter().enumerate().map(curve).collect()
    }

    /// For each racer, the text from which the page replays it. It is empty unless the rule is the user's own.
    fn replays(&self) -> Vec<String> {
        (0..self.inner.paths.len()).map(|racer| self.inner.replay_of(racer)).collect()
    }
}

/// Gives the config with its seed and its defaults, and what `work` makes of it.
fn repeat<'py, T: serde::Serialize + Send>(
    (config, options, how): (&Any<'py>, &Any, Supervision),
    work: fn(&Value, &Value, &race::Catalogue, Progress) -> Result<T>,
) -> PyResult<(Any<'py>, Any<'py>)> {
    let (py, given, options) = (config.py(), to_value("config", config)?, to_value("options", options)?);
    let (full, result) = run(py, calls_back(&given), &how, |progress| {
        let first = Config::read(&given, &catalogue())?;
        Ok((first.full(), work(&first.with_seed(&given), &options, &catalogue(), progress)?))
    })?;
    Ok((to_python(py, &full)?, to_python(py, &result)?))
}

/// [`Study::run_with`].
#[pyfunction]
pub fn study<'py>(config: &Any<'py>, options: &Any, how: Supervision) -> PyResult<(Any<'py>, Any<'py>)> {
    repeat((config, options, how), Study::run_with)
}

/// [`Tuning::run_with`].
#[pyfunction]
pub fn tune<'py>(config: &Any<'py>, options: &Any, how: Supervision) -> PyResult<(Any<'py>, Any<'py>)> {
    repeat((config, options, how), Tuning::run_with)
}

/// [`Race::time_after`].
#[pyfunction]
pub fn time_after(config: &Any, time: u64, count: u64) -> PyResult<u64> {
    let (py, config) = (config.py(), to_value("config", config)?);
    py.detach(|| Race::new(&config, &catalogue())?.time_after(time, count)).map_err(refusal)
}

/// The built-in catalogue, with what calls back into Python.
pub fn catalogue() -> Catalogue {
    let mut catalogue = descent_lab::catalogue();
    catalogue.problems.push(callbacks::FUNCTION);
    catalogue.rules.push(callbacks::CUSTOM);
    Catalogue { own_code: Some(own_method::read), ..catalogue }
}
