//! Trains a CRF on a few labelled pixels, and labels images with it.

use crate::convert::refusal;
use crate::image::Page;
use crate::supervise::Supervision;
use descent_lab::imaging::Raster;
use descent_lab::labelling::{self, Prediction, Training};
use descent_lab::random::fresh_seed;
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// Each method does what the engine's own of that name does.
#[pyclass(frozen)]
pub struct Segmenter(labelling::Segmenter);

#[pymethods]
impl Segmenter {
    #[new]
    fn load(saved: &[u8]) -> PyResult<Self> {
        labelling::Segmenter::load(saved).map(Self).map_err(refusal)
    }

    #[staticmethod]
    fn train(
        py: Python,
        images: Vec<Page>,
        labels: Vec<Page>,
        seed: Option<u32>,
        names: Vec<String>,
        how: Supervision,
    ) -> PyResult<Self> {
        let read = |pages: &[Page]| pages.iter().map(Page::to_image).collect::<PyResult<Vec<_>>>();
        let (images, labels) = (read(&images)?, read(&labels)?);
        how.run_here(py, |progress| {
            let [images, labels] =
                [&images, &labels].map(|all| Vec::from_iter(all.iter().map(|one| one as &dyn Raster)));
            let mut training =
                Training::new(images, &labels, seed.map_or_else(fresh_seed, |seed| Ok(seed.into()))?)?;
            while let Some(reached) = training.advance()? {
                progress(reached.done)?;
            }
            Ok(Self(labelling::Segmenter { names, ..training.model() }))
        })
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        image: Page,
        with_marginals: bool,
    ) -> PyResult<(Array<'py, u8>, Array<'py, f32>)> {
        let image = image.to_image()?;
        let Prediction { labels, marginals } =
            py.detach(|| self.0.predict(&image, with_marginals)).map_err(refusal)?;
        Ok((PyArray1::from_vec(py, labels), PyArray1::from_vec(py, marginals)))
    }

    fn save<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.save())
    }

    fn bands(&self) -> usize {
        self.0.bands.count()
    }

    fn names(&self) -> Vec<String> {
        (0..self.0.label_count() as u8).map(|label| self.0.name_of(label)).collect()
    }
}
