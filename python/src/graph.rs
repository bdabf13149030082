//! A graphical model.

use crate::convert::{refusal, to_python, to_value};
use crate::supervise::Supervision;
use descent_lab::graphs::{self, Answer, Best};
use descent_lab::inference;
use numpy::PyArray1;
use pyo3::prelude::*;

type Marginals<'py> = Vec<Bound<'py, PyArray1<f64>>>;

/// Each method does what the engine's own of that name does. Its work stays on the caller's thread, since most
/// questions take less time than threads take to start.
#[pyclass(frozen)]
pub struct Graph(graphs::Graph);

#[pymethods]
impl Graph {
    #[new]
    fn new(spec: &Bound<PyAny>) -> PyResult<Self> {
        graphs::Graph::read("graph", &to_value("graph", spec)?).map(Self).map_err(refusal)
    }

    #[staticmethod]
    fn from_file(py: Python, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| graphs::Graph::from_file(bytes)).map(Self).map_err(refusal)
    }

    fn spec<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.0.to_value())
    }

    fn nodes(&self) -> Vec<(&str, &[String])> {
        self.0.nodes().iter().map(|node| (&*node.name, &node.states[..])).collect()
    }

    fn infer<'py>(
        &self,
        options: &Bound<'py, PyAny>,
        supervision: Supervision,
    ) -> PyResult<(f64, Marginals<'py>, Option<bool>, Option<f64>)> {
        let (py, options) = (options.py(), to_value("options", options)?);
        let Answer { log_z, marginals, converged, effective_samples } =
            supervision.run_here(py, |progress| self.0.infer(&options, progress))?;
        Ok((
            log_z,
            marginals.into_iter().map(|marginal| PyArray1::from_vec(py, marginal)).collect(),
            converged,
            effective_samples,
        ))
    }

    fn decode(
        &self,
        options: &Bound<PyAny>,
        supervision: Supervision,
    ) -> PyResult<(Vec<usize>, f64, Option<f64>)> {
        let (py, options) = (options.py(), to_value("options", options)?);
        let Best { states, score, bound } =
            supervision.run_here(py, |progress| self.0.decode(&options, progress))?;
        Ok((states, score, bound))
    }

    fn sample(&self, options: &Bound<PyAny>, supervision: Supervision) -> PyResult<Vec<Vec<usize>>> {
        let (py, options) = (options.py(), to_value("options", options)?);
        supervision.run_here(py, |progress| self.0.sample(&options, progress))
    }

    fn learn(
        &self,
        samples: &Bound<PyAny>,
        options: &Bound<PyAny>,
        supervision: Supervision,
    ) -> PyResult<Self> {
        let (py, samples, options) =
            (samples.py(), to_value("samples", samples)?, to_value("options", options)?);
        supervision.run_here(py, |progress| inference::learn(&self.0, &samples, &options, progress)).map(Self)
    }
}
