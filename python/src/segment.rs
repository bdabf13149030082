//! Labels a photograph from strokes.

use crate::image::Page;
use crate::supervise::Supervision;
use descent_lab::crf;
use numpy::PyArray1;
use pyo3::prelude::*;

type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// [`crf::segment`]: the count of labels, each pixel's label, and the marginals if they are wanted.
#[pyfunction]
pub fn segment<'py>(
    py: Python<'py>,
    image: Page,
    strokes: Page,
    with_marginals: bool,
    how: Supervision,
) -> PyResult<(usize, Array<'py, u8>, Array<'py, f32>)> {
    let (image, strokes) = (image.to_image()?, strokes.to_image()?);
    let (count, labels, marginals) = how.run(py, |progress| {
        let height = image.layout.height;
        let (found, mut labels, mut marginals) = (crf::segment(&image, &strokes)?, Vec::new(), Vec::new());
        for y in 0..height {
            progress(y as f64 / height as f64)?;
            let (row_labels, row_marginals) = found.row(y);
            labels.extend(row_labels);
            if with_marginals {
                marginals.extend(row_marginals);
            }
        }
        Ok((found.label_count(), labels, marginals))
    })?;
    Ok((count, PyArray1::from_vec(py, labels), PyArray1::from_vec(py, marginals)))
}
