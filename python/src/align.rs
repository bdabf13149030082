//! Finds the motion between two images, and applies one.

use crate::convert::{refusal, to_value};
use crate::image::{Made, Page, engine_error, from_image};
use crate::motion::{GivenMotion, from_alignment};
use crate::supervise::{Supervision, stoppable};
use descent_lab::align::{self, ModelChoice, Options};
use descent_lab::files::{self, Motion, WarpOptions};
use descent_lab::imaging::{LONGEST_SIDE, Raster};
use descent_lab::registration::Matrix;
use descent_lab::settings::Form;
use descent_lab::{Error, Result, Value};
use numpy::PyReadwriteArray2;
use pyo3::prelude::*;

type Any<'py> = Bound<'py, PyAny>;

/// [`align::align`] if it `may_bend`, and otherwise [`align::register`].
#[pyfunction]
pub fn find_motion<'py>(
    fixed: Page,
    moving: Page,
    mask: Option<Page>,
    may_bend: bool,
    options: &Any<'py>,
    how: Supervision,
) -> PyResult<Any<'py>> {
    let (py, options) = (options.py(), read_options(&to_value("options", options)?).map_err(refusal)?);
    let (fixed, moving) = (fixed.to_image()?, moving.to_image()?);
    let mask = mask.as_ref().map(Page::to_image).transpose()?.map(|mask| (mask.size(), mask.shown()));
    if let Some((size, _)) = mask.as_ref().filter(|mask| mask.0 != fixed.size()) {
        let [own, wanted] = [*size, fixed.size()].map(|[width, height]| format!("{width} × {height} pixels"));
        return Err(refusal(Error::invalid("mask", own, format!("the size of the fixed image, {wanted}"))));
    }
    let procedure = if may_bend { align::align } else { align::register };
    let found = how.run(py, |progress| {
        let mask = mask.as_ref().map(|mask| &mask.1 as &dyn Raster);
        stoppable(progress, |listener| {
            procedure(&fixed.matched(), &moving.matched(), mask, &options, listener)
        })
    })?;
    from_alignment(py, &found, &Motion::between(&fixed, &moving, found.transform()))
}

/// [`align::fit_landmarks`], with each landmark's error as `errors`.
#[pyfunction]
pub fn fit_landmarks<'py>(landmarks: Vec<[f64; 4]>, options: &Any<'py>) -> PyResult<Any<'py>> {
    let (py, given) = (options.py(), to_value("options", options)?);
    let fit = || {
        let mut form = Form::new("options", &given)?;
        let model = form.field("model", "", "").choice(ModelChoice::Auto)?;
        let mut side = |key| form.field(key, "", "").whole(1..=LONGEST_SIDE, 1);
        let size = [side("width")?, side("height")?];
        Ok((align::fit_landmarks(&landmarks, model, size)?, size))
    };
    let (fit, size) = py.detach(fit).map_err(refusal)?;
    let result = from_alignment(py, &fit.alignment, &Motion::onto_size(Matrix::IDENTITY.into(), size))?;
    result.set_item("errors", fit.errors).and(Ok(result))
}

fn read_options(given: &Value) -> Result<Options> {
    let mut form = Form::new("options", given)?;
    let model = form.field("model", "", "").choice(ModelChoice::Auto)?;
    let start = form.raw("start", "").map(|start| Matrix::read("options.start", start)).transpose()?;
    form.finish()?;
    Ok(Options { start, ..model.options() })
}

/// Reads `interpolation` and `fill`. The result keeps its number type.
pub fn read_warp_options(given: &Any) -> PyResult<WarpOptions> {
    let given = to_value("options", given)?;
    let mut form = Form::new("options", &given).map_err(refusal)?;
    let interpolation = form.field("interpolation", "", "").choice(None).map_err(refusal)?;
    Ok(WarpOptions { interpolation, fill: given.get("fill").and_then(Value::as_number), keeps_type: true })
}

/// [`files::warp`]. If it is to `expand` the canvas, it also gives the place of that canvas's first pixel.
///
/// A motion that `is_bare` may lead onto a map that is not named, so no place on Earth is claimed for the result.
#[pyfunction]
pub fn warp<'py>(
    moving: Page,
    motion: GivenMotion,
    is_bare: bool,
    expand: bool,
    options: &Any<'py>,
    how: Supervision,
) -> PyResult<(Made<'py>, Option<[f64; 2]>)> {
    let (py, options, mut image) = (options.py(), read_warp_options(options)?, moving.to_image()?);
    if let Some(calibration) = image.metadata.calibration.as_mut().filter(|_| is_bare) {
        calibration.geo_tags.clear();
    }
    let motion = motion.to_motion(image.size())?;
    let (warped, origin) = how.run(py, |_| {
        let expanded = expand.then(|| motion.expanded(&image)).transpose().map_err(engine_error)?;
        let (motion, origin) = expanded.map_or((motion, None), |(motion, origin)| (motion, Some(origin)));
        Ok((files::warp(&image, &motion, &options).map_err(engine_error)?, origin))
    })?;
    Ok((from_image(py, warped)?, origin))
}

/// Takes each row (x, y) of `points` from the fixed image to the moving one, or back.
#[pyfunction]
pub fn map_points(
    py: Python,
    motion: GivenMotion,
    mut points: PyReadwriteArray2<f64>,
    inverse: bool,
) -> PyResult<()> {
    let (transform, coordinates) = (motion.to_motion([1, 1])?.transform, points.as_slice_mut()?);
    py.detach(|| {
        for point in coordinates.as_chunks_mut().0 {
            *point = if inverse { transform.unmap(*point) } else { transform.map(*point) };
        }
    });
    Ok(())
}
