//! Images across the boundary. The engine reads an array where it lies, whatever its strides.

use crate::convert::{refusal, to_python};
use descent_lab::files::{self, HEAP, Image, MOST_BANDS, SampleType, Samples, Store, WhiteIsZero};
use descent_lab::imaging::Layout;
use numpy::{PyArray1, PyArrayDescrMethods, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use std::sync::Arc;

/// What an image's file held besides its pixels.
#[pyclass(frozen)]
pub struct Notes {
    metadata: files::Metadata,
    alpha: Option<usize>,
    bit_depth: u32,
    /// See [`fractional_sum`].
    sum: Option<f64>,
}

/// The sum of an image's numbers, if saving it would round some of them to the whole numbers of its file.
fn fractional_sum(image: &Image) -> Option<f64> {
    if !image.sample_type().is_float() || image.file_type().is_float() {
        return None;
    }
    let (mut row, mut sum, mut has_fractions) = (vec![0.0_f64; image.layout.row_length()], 0.0, false);
    for y in 0..image.layout.height {
        image.samples.read(y * row.len(), &mut row);
        for value in row.iter().filter(|value| value.is_finite()) {
            (sum, has_fractions) = (sum + value, has_fractions | (*value != *value as i64 as f64));
        }
    }
    has_fractions.then_some(sum)
}

impl Notes {
    /// `image` with these notes. If its array has since been given other fractions, as by `image /= 255`, it no longer
    /// has the number type of its file.
    fn applied_to(&self, image: Image) -> Image {
        let alpha = self.alpha.filter(|&alpha| alpha < image.layout.channels);
        let own_depth = image.bit_depth;
        let mut image = Image { metadata: self.metadata.clone(), alpha, bit_depth: self.bit_depth, ..image };
        if fractional_sum(&image).is_some_and(|sum| Some(sum) != self.sum) {
            (image.bit_depth, image.metadata.sample_type, image.metadata.stored_bits) =
                (own_depth, None, None);
            image.metadata.white_is_zero.take_if(|meaning| *meaning == WhiteIsZero::Inverted);
        }
        image
    }
}

#[pymethods]
impl Notes {
    fn metadata<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.metadata)
    }

    /// The series that the page is in, and the axes of that.
    fn arrangement(&self) -> (Option<usize>, Vec<(char, usize)>) {
        (self.metadata.series, self.metadata.axes.clone().unwrap_or_default().0)
    }
}

/// An image as `descent_lab.pixels.page` gives it.
#[derive(FromPyObject)]
pub struct Page<'py>(
    /// What errors call it.
    String,
    /// Height × width × channels, in one of the engine's types.
    Bound<'py, PyUntypedArray>,
    Option<Bound<'py, Notes>>,
    /// Whether its last channel is opacity, unless the notes say.
    bool,
);

impl Page<'_> {
    /// The image shares the array's memory, and keeps the array alive.
    pub fn to_image(&self) -> PyResult<Image> {
        let Self(name, array, notes, has_alpha) = self;
        let (&[height, width, channels], &[row, pixel, channel]) = (array.shape(), array.strides()) else {
            return Err(PyValueError::new_err(format!("{name} must have three axes")));
        };
        let layout = Layout { width, height, channels }.check(name).map_err(refusal)?;
        if channels > MOST_BANDS + 1 {
            let message = format!("{name} has {channels} channels, which is over the limit of {MOST_BANDS}");
            return Err(PyValueError::new_err(message));
        }
        let sample_type = sample_type_of(array)
            .ok_or_else(|| PyTypeError::new_err(format!("{name} holds {}", array.dtype())))?;
        let store = ArrayStore {
            // SAFETY: the pointer is that of a live array, which the GIL guards.
            first: unsafe { (*numpy::npyffi::_PyArray_GET_ITEM_DATA(array.as_array_ptr())).data.cast() },
            _array: array.clone().unbind(),
            layout,
            strides: [row, pixel, channel],
            size: sample_type.size(),
        };
        let samples = Samples::in_store(sample_type, array.len(), Arc::new(store), HEAP);
        let image = Image::new(layout, samples).map_err(|error| refusal(engine_error(error)))?;
        Ok(match notes.as_ref().map(Bound::get) {
            Some(notes) => notes.applied_to(image),
            None => Image { alpha: has_alpha.then(|| channels - 1), ..image },
        })
    }
}

fn sample_type_of(array: &Bound<PyUntypedArray>) -> Option<SampleType> {
    let dtype = Some(array.dtype()).filter(|dtype| dtype.is_native_byteorder() != Some(false))?;
    Some(match (dtype.kind(), dtype.itemsize()) {
        (b'u', 1) => SampleType::Uint8,
        (b'u', 2) => SampleType::Uint16,
        (b'u', 4) => SampleType::Uint32,
        (b'i', 1) => SampleType::Int8,
        (b'i', 2) => SampleType::Int16,
        (b'i', 4) => SampleType::Int32,
        (b'f', 4) => SampleType::Float32,
        (b'f', 8) => SampleType::Float64,
        _ => return None,
    })
}

/// An array's numbers, as if they lay row by row.
struct ArrayStore {
    _array: Py<PyUntypedArray>,
    first: *const u8,
    layout: Layout,
    /// The bytes from one row, one pixel and one channel to the next.
    strides: [isize; 3],
    /// The bytes in one number.
    size: usize,
}

// SAFETY: the memory is only read, and NumPy does not move that of an array to which another reference is held.
unsafe impl Send for ArrayStore {}
// SAFETY: as for `Send`.
unsafe impl Sync for ArrayStore {}

impl ArrayStore {
    /// Copies the numbers from the index `start` on, each of `SIZE` bytes.
    fn gather<const SIZE: usize>(&self, start: usize, mut numbers: &mut [[u8; SIZE]]) {
        let (Layout { width, height, channels }, [row, pixel, channel]) = (self.layout, self.strides);
        let length = width * channels;
        assert!(start + numbers.len() <= height * length, "the numbers lie within the image");
        let is_packed = pixel == (channels * SIZE) as isize && (channels == 1 || channel == SIZE as isize);
        let (mut y, mut within) = (start / length, start % length);
        while let Some(run) =
            numbers.split_off_mut(..numbers.len().min(length - within)).filter(|run| !run.is_empty())
        {
            let (mut x, mut band) = (within / channels, within % channels);
            let place = |x: usize, band: usize| {
                let offset = y as isize * row + x as isize * pixel + band as isize * channel;
                self.first.wrapping_offset(offset).cast::<[u8; SIZE]>()
            };
            if is_packed {
                // SAFETY: the run lies within one row of the array, whose numbers follow one another.
                unsafe { place(x, band).copy_to_nonoverlapping(run.as_mut_ptr(), run.len()) };
            } else {
                for number in run {
                    // SAFETY: each index is within the array's shape, and bytes need no alignment.
                    *number = unsafe { place(x, band).read() };
                    (x, band) = if band + 1 == channels { (x + 1, 0) } else { (x, band + 1) };
                }
            }
            (y, within) = (y + 1, 0);
        }
    }
}

impl Store for ArrayStore {
    fn read(&self, start: usize, bytes: &mut [u8]) {
        match self.size {
            1 => self.gather::<1>(start, bytes.as_chunks_mut().0),
            2 => self.gather::<2>(start / 2, bytes.as_chunks_mut().0),
            4 => self.gather::<4>(start / 4, bytes.as_chunks_mut().0),
            _ => self.gather::<8>(start / 8, bytes.as_chunks_mut().0),
        }
    }

    fn write(&mut self, _: usize, _: &[u8]) {
        unreachable!("the engine writes only to the images that it has made");
    }
}

/// An array of height × width × channels, and the notes that go with it.
pub type Made<'py> = (Bound<'py, PyAny>, Notes);

/// Hands an image to Python.
pub fn from_image(py: Python<'_>, image: Image) -> PyResult<Made<'_>> {
    fn array<'py, T: files::Sample + numpy::Element>(
        py: Python<'py>,
        image: &Image,
    ) -> PyResult<Bound<'py, PyAny>> {
        let Layout { width, height, channels } = image.layout;
        Ok(PyArray1::from_vec(py, image.samples.to_vec::<T>()).reshape([height, width, channels])?.into_any())
    }
    let to_array = match image.sample_type() {
        SampleType::Uint8 => array::<u8>,
        SampleType::Uint16 => array::<u16>,
        SampleType::Uint32 => array::<u32>,
        SampleType::Int8 => array::<i8>,
        SampleType::Int16 => array::<i16>,
        SampleType::Int32 => array::<i32>,
        SampleType::Float32 => array::<f32>,
        SampleType::Float64 => array::<f64>,
    };
    let sum = fractional_sum(&image);
    Ok((
        to_array(py, &image)?,
        Notes { sum, metadata: image.metadata, alpha: image.alpha, bit_depth: image.bit_depth },
    ))
}

/// An error of `descent_lab::files`, as one of the engine.
pub fn engine_error(error: files::Error) -> descent_lab::Error {
    descent_lab::Error::refused(error)
}
