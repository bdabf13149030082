//! Files of images, motions and tables, and the command.

use crate::convert::{refusal, to_python, to_value};
use crate::image::{Made, Page, engine_error, from_image};
use crate::motion::GivenMotion;
use crate::supervise::Supervision;
use descent_lab::files::{self, Colours, Format, HEAP, ImageFile, Input, TransformFormat};
use descent_lab::settings::Form;
use descent_lab::table::{self, Cell};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyFloat, PyList, PyString};
use std::ffi::OsString;
use std::path::PathBuf;

type Any<'py> = Bound<'py, PyAny>;
/// A file's bytes, its media type and its extension.
type Written<'py> = (Bound<'py, PyBytes>, String, String);

#[derive(FromPyObject)]
pub enum Source {
    Bytes(PyBackedBytes),
    Path(PathBuf),
}

/// The pages of a file, or only the first, and the count of those that are lost because it is cut short.
#[pyfunction]
pub fn read_images(
    py: Python<'_>,
    source: Source,
    in_colour: bool,
    only_first: bool,
    how: Supervision,
) -> PyResult<(Vec<Made<'_>>, usize)> {
    let input = match source {
        Source::Bytes(bytes) => Input::bytes("", &*bytes),
        Source::Path(path) => Input::path(path),
    };
    let colours = if in_colour { Colours::Colour } else { Colours::Grey };
    let (pages, missing) = how.run(py, |progress| {
        let mut file = ImageFile::open(&input).map_err(engine_error)?;
        let count = if only_first { 1 } else { file.contents().page_count() };
        let read = |page| {
            progress(page as f64 / count as f64)?;
            file.read(page, colours).map_err(engine_error)
        };
        Ok(((0..count).map(read).collect::<Result<Vec<_>, _>>()?, file.contents().missing_pages))
    })?;
    Ok((pages.into_iter().map(|page| from_image(py, page)).collect::<PyResult<_>>()?, missing))
}

/// [`files::write_image`], or a TIFF if there are several pages or if that is the `wanted` extension.
#[pyfunction]
pub fn write_images<'py>(py: Python<'py>, pages: Vec<Page>, wanted: Option<&str>) -> PyResult<Written<'py>> {
    let (mut pages, mut bytes) =
        (pages.iter().map(Page::to_image).collect::<PyResult<Vec<_>>>()?, Vec::new());
    let written = py.detach(|| match &mut pages[..] {
        [only] if wanted != Some("tif") => {
            only.metadata.format.take_if(|_| wanted.is_some());
            files::write_image(only, &mut bytes)
        }
        all => files::write_images(all, &mut bytes).and(Ok(Format::Tiff)),
    });
    let format = written.map_err(engine_error).map_err(refusal)?;
    Ok((PyBytes::new(py, &bytes), format.media_type(), format.extension()))
}

/// [`files::write_transform`]. `notes` has the `model` and the `confidence`.
#[pyfunction]
pub fn write_transform<'py>(motion: GivenMotion, notes: &Any, options: &Any<'py>) -> PyResult<Written<'py>> {
    let (py, options, mut bytes) = (options.py(), to_value("options", options)?, Vec::new());
    let format = Form::new("options", &options)
        .and_then(|mut form| form.field("format", "", "").choice(TransformFormat::Json))
        .map_err(refusal)?;
    let (motion, notes) = (motion.to_motion([1, 1])?, pythonize::depythonize(notes)?);
    py.detach(|| files::write_transform(&motion, format, &notes, HEAP, &mut bytes))
        .map_err(engine_error)
        .map_err(refusal)?;
    let [extension, media_type] = format.extension_and_type();
    Ok((PyBytes::new(py, &bytes), media_type.into(), extension.into()))
}

/// [`table::read`]: the columns, the rows, and how it was understood.
#[pyfunction]
pub fn read_table<'py>(
    bytes: &[u8],
    options: &Any<'py>,
) -> PyResult<(Vec<String>, Vec<Bound<'py, PyList>>, Any<'py>)> {
    let (py, options) = (options.py(), to_value("options", options)?);
    let table = py.detach(|| table::read(bytes, &table::Options::read(&options)?)).map_err(refusal)?;
    let cell = |row, column| match table.cell(row, column) {
        Cell::Number(number) => PyFloat::new(py, number).into_any(),
        Cell::Text(text) => PyString::new(py, text).into_any(),
        Cell::Missing => py.None().into_bound(py),
    };
    let row = |row| PyList::new(py, (0..table.columns().len()).map(|column| cell(row, column)));
    let rows = (0..table.row_count()).map(row).collect::<PyResult<_>>()?;
    Ok((table.columns().into(), rows, to_python(py, table.understood())?))
}

/// Runs the command, and gives its exit status. A signal ends the process.
#[pyfunction]
pub fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| descent_lab_cli::run_natively(arguments))
}
