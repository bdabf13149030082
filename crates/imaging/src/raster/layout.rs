//! Pixels that are read a run at a time, so that a large photograph is never copied whole.

use descent_lab_settings::{Error, Result};

/// The most pixels that an image may have. It admits the photographs of a 64-megapixel camera.
pub const MOST_PIXELS: usize = 1 << 26;

/// The most pixels along one side.
pub const LONGEST_SIDE: usize = 1 << 16;

/// The size of an image whose channels are interleaved, row by row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    /// The count of columns.
    pub width: usize,
    /// The count of rows.
    pub height: usize,
    /// 1 for grey, 2 for grey and alpha, 3 for RGB, 4 for RGB and alpha.
    pub channels: usize,
}

impl Layout {
    /// Fails if the image, which the message calls `name`, is over [`MOST_PIXELS`] or [`LONGEST_SIDE`].
    pub fn check(self, name: &str) -> Result<Self> {
        let Self { width, height, .. } = self;
        if width.max(height) > LONGEST_SIDE || width.saturating_mul(height) > MOST_PIXELS {
            let limit = format!("within the limit of {MOST_PIXELS} pixels, and {LONGEST_SIDE} a side");
            return Err(Error::invalid(name, format!("{width} × {height} pixels"), limit));
        }
        Ok(self)
    }

    /// The point halfway between the first pixel and the last.
    pub fn centre(self) -> [f64; 2] {
        [self.width, self.height].map(|length| (length as f64 - 1.0) / 2.0)
    }

    /// How many pixels must make one, along each side, for no side to be over `longest`. It is at least 1.
    pub fn step_to_fit(self, longest: f64) -> f64 {
        (self.width.max(self.height) as f64 / longest).max(1.0)
    }

    /// Whether the last channel is opacity.
    pub fn has_alpha(self) -> bool {
        self.channels.is_multiple_of(2)
    }

    /// The count of channels other than alpha.
    pub fn colours(self) -> usize {
        self.channels - usize::from(self.has_alpha())
    }

    /// The count of numbers in a row.
    pub fn row_length(self) -> usize {
        self.width * self.channels
    }
}

/// A grey or colour image, wherever it is kept and whatever its number type.
pub trait Raster {
    /// Its size.
    fn layout(&self) -> Layout;

    /// Which channel is opacity. Only an image with further bands has it anywhere but where its layout says.
    fn alpha(&self) -> Option<usize> {
        self.layout().has_alpha().then(|| self.layout().colours())
    }

    /// Fills `samples` with the numbers of whole pixels, from index `start` on.
    fn read(&self, start: usize, samples: &mut [f32]);
}

/// A raster that is held whole in memory.
pub struct RasterBuffer {
    /// Its size.
    pub layout: Layout,
    /// Its numbers, with the channels of a pixel side by side.
    pub samples: Vec<f32>,
}

impl Raster for RasterBuffer {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn read(&self, start: usize, samples: &mut [f32]) {
        samples.copy_from_slice(&self.samples[start..][..samples.len()]);
    }
}
