//! The grey image.

use super::{Layout, Raster};
use descent_lab_settings::{Error, Result};

/// One number a pixel, row by row. NaN means no data. Pixel (0, 0) has its centre at the origin.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    width: usize,
    height: usize,
    data: Vec<f32>,
}

impl Image {
    /// Wraps `data`. Fails unless it holds `width × height` numbers, and at least one.
    pub fn new(width: usize, height: usize, data: Vec<f32>) -> Result<Self> {
        if data.is_empty() || width.checked_mul(height) != Some(data.len()) {
            let allowed = format!("{width} × {height} numbers, and at least one");
            return Err(Error::invalid("data", format!("{} numbers", data.len()), allowed));
        }
        Ok(Self { width, height, data })
    }

    /// The image whose pixel (x, y) is `pixel(x, y)`.
    pub fn from_fn(width: usize, height: usize, mut pixel: impl FnMut(usize, usize) -> f32) -> Self {
        let mut data = Vec::with_capacity(width * height);
        for y in 0..height {
            data.extend((0..width).map(|x| pixel(x, y)));
        }
        Self { width, height, data }
    }

    /// The count of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The count of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The width and the height.
    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    /// An image of the same size with other pixels.
    pub(crate) fn with_data(&self, data: Vec<f32>) -> Self {
        assert_eq!(data.len(), self.data.len(), "a plane has its image's size");
        Self { data, ..*self }
    }

    /// The pixels.
    pub fn data(&self) -> &[f32] {
        &self.data
    }

    /// The pixels, to change.
    pub fn data_mut(&mut self) -> &mut [f32] {
        &mut self.data
    }

    /// The pixel in column `x` of row `y`.
    pub fn at(&self, x: usize, y: usize) -> f32 {
        self.data[y * self.width + x]
    }

    /// The point halfway between the first pixel and the last.
    pub fn centre(&self) -> [f64; 2] {
        self.layout().centre()
    }
}

impl Raster for Image {
    fn layout(&self) -> Layout {
        Layout { width: self.width(), height: self.height(), channels: 1 }
    }

    fn read(&self, start: usize, samples: &mut [f32]) {
        samples.copy_from_slice(&self.data()[start..][..samples.len()]);
    }
}
