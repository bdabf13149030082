//! Motions across the boundary.

use crate::convert::{refusal, to_python, to_value};
use descent_lab::Error;
use descent_lab::align::{Alignment, AlignmentReport, Bend, Transform};
use descent_lab::files::{ItkFrame, Motion};
use descent_lab::imaging::LONGEST_SIDE;
use descent_lab::registration::Matrix;
use descent_lab::settings::Form;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

/// A motion as `descent_lab.motions.for_engine` gives it.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct GivenMotion<'py> {
    /// What errors call it.
    name: String,
    matrix: Bound<'py, PyAny>,
    bend: Bound<'py, PyAny>,
    /// Any `width` and `height` of the fixed image.
    size: Bound<'py, PyAny>,
    placement: Bound<'py, PyAny>,
    itk_frames: Bound<'py, PyAny>,
    shift_z: Bound<'py, PyAny>,
}

impl GivenMotion<'_> {
    /// A side that it does not give is that of `size`.
    pub fn to_motion(&self, size: [usize; 2]) -> PyResult<Motion> {
        let (name, sides) = (&self.name, to_value(&self.name, &self.size)?);
        let matrix = Matrix::read(name, &to_value(name, &self.matrix)?).map_err(refusal)?;
        let bend: Option<Bend> = self.part("bend", &self.bend)?;
        if bend.as_ref().is_some_and(|bend| !bend.is_valid()) {
            return Err(self.malformed("bend"));
        }
        let mut form = Form::new(name, &sides).map_err(refusal)?;
        let mut side = |key, usual| form.field(key, "", "").whole(1..=LONGEST_SIDE, usual).map_err(refusal);
        Ok(Motion {
            slice_shift: self.part::<Option<_>>("shift_z", &self.shift_z)?.unwrap_or(0),
            calibration: self.part("placement", &self.placement)?,
            itk_frames: self.part::<Option<_>>("itk_frames", &self.itk_frames)?.unwrap_or_default(),
            ..Motion::onto_size(
                Transform { matrix, bend },
                [side("width", size[0])?, side("height", size[1])?],
            )
        })
    }

    fn part<T: DeserializeOwned>(&self, key: &str, given: &Bound<PyAny>) -> PyResult<T> {
        pythonize::depythonize(given).map_err(|_| self.malformed(key))
    }

    fn malformed(&self, key: &str) -> PyErr {
        refusal(Error::invalid(format!("{}.{key}", self.name), "malformed", "as `align` gives it"))
    }
}

/// An answer as a dict, with where the pixels of the two images lie if their files said so.
pub fn from_alignment<'py>(
    py: Python<'py>,
    found: &Alignment,
    motion: &Motion,
) -> PyResult<Bound<'py, PyAny>> {
    let result = to_python(py, &AlignmentReport::new(found, motion.size))?;
    if let Some(calibration) = &motion.calibration {
        result.set_item("placement", to_python(py, calibration)?)?;
    }
    if motion.itk_frames != [ItkFrame::default(); 2] {
        result.set_item("itk_frames", to_python(py, &motion.itk_frames)?)?;
    }
    Ok(result)
}
