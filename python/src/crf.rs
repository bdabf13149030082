//! A CRF with its data.

use crate::convert::{refusal, to_value};
use descent_lab::crf::Query;
use numpy::PyArray1;
use pyo3::prelude::*;

type Any<'py> = Bound<'py, PyAny>;
type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// A [`Query`]. Each method does what the query's own of that name does, and raises where that fails.
#[pyclass(frozen)]
pub struct Crf(Query);

#[pymethods]
impl Crf {
    #[new]
    fn new(py: Python, data: &Any, options: &Any) -> PyResult<Self> {
        let (data, options) = (to_value("data", data)?, to_value("options", options)?);
        py.detach(|| Query::new(&data, &options)).map(Self).map_err(refusal)
    }

    fn weight_names(&self) -> Vec<String> {
        self.0.0.weight_names()
    }

    fn label_count(&self) -> usize {
        self.0.0.label_count()
    }

    fn evaluate<'py>(
        &self,
        weights: &Any<'py>,
        options: &Any,
    ) -> PyResult<(Option<f64>, Array<'py, f64>, bool)> {
        let (py, weights, options) =
            (weights.py(), to_value("weights", weights)?, to_value("options", options)?);
        let found = py.detach(|| self.0.evaluate(&weights, &options)).map_err(refusal)?;
        Ok((found.value, PyArray1::from_vec(py, found.gradient), found.unconverged == 0))
    }

    fn infer<'py>(
        &self,
        weights: &Any<'py>,
        image: &Any,
        options: &Any,
    ) -> PyResult<(f64, Array<'py, f64>, bool)> {
        let (py, weights) = (weights.py(), to_value("weights", weights)?);
        let (image, options) = (to_value("image", image)?, to_value("options", options)?);
        let found = py.detach(|| self.0.infer(&weights, &image, &options)).map_err(refusal)?;
        Ok((found.log_z, PyArray1::from_vec(py, found.values), found.converged))
    }

    fn decode<'py>(&self, weights: &Any<'py>, image: &Any, options: &Any) -> PyResult<(Array<'py, u8>, f64)> {
        let (py, weights) = (weights.py(), to_value("weights", weights)?);
        let (image, options) = (to_value("image", image)?, to_value("options", options)?);
        let found = py.detach(|| self.0.decode(&weights, &image, &options)).map_err(refusal)?;
        Ok((PyArray1::from_vec(py, found.labels), found.score))
    }
}
