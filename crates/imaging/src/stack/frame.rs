//! One frame, made ready to be compared with the mean of others.

use crate::filters::blur;
use crate::raster::{Image, Layout, Raster};
use crate::resampling::shrink_grey;
use crate::statistics::mean_and_deviation;

/// The standard deviation of the smoothing, in pixels. It removes most noise, and little of what optics resolve.
const SMOOTHING: f64 = 1.0;
/// A lone pixel this many standard deviations above all its neighbours is a fault of the sensor.
const HOT: f32 = 4.0;
/// A frame is mostly noise if smoothing leaves under this share of its variance. Of white noise it leaves 0.08.
const NOISY: f32 = 0.5;

/// The factors by which frames are shrunk.
#[derive(Clone, Copy)]
pub struct Steps {
    /// How many pixels of a frame make a fine pixel, along each side.
    pub fine: f64,
    /// How many of those make a coarse one.
    coarse: f64,
}

impl Steps {
    /// How many pixels of a frame make a coarse pixel, along each side.
    pub fn overall(self) -> f64 {
        self.fine * self.coarse
    }

    pub fn for_layout(Layout { width, height, .. }: Layout) -> Self {
        /// A larger frame is averaged down by a whole factor, which bounds time and memory.
        const MOST_FINE_PIXELS: f64 = 1.1e6;
        /// The coarse image is about as large as a square of this side, which makes its FFT cheap.
        const COARSE_SIDE: f64 = 128.0;
        /// It is kept at least this wide, so that it holds some tiles.
        const NARROWEST: f64 = 32.0;
        let (side, narrowest) = (((width * height) as f64).sqrt(), width.min(height) as f64);
        let fine = (side / MOST_FINE_PIXELS.sqrt()).ceil();
        Self {
            fine,
            coarse: (side / fine / COARSE_SIDE).ceil().min((narrowest / fine / NARROWEST).floor()).max(1.0),
        }
    }
}

/// A smoothed grey image at two resolutions.
#[derive(Clone)]
pub struct Frame {
    pub fine: Image,
    pub coarse: Image,
    /// How many fine pixels make one coarse one.
    pub step: f64,
    /// The image before it was smoothed, in which a sensor's pattern is plainest. A mean of frames has none.
    unsmoothed: Option<Image>,
    is_noisy: bool,
}

impl Frame {
    /// Shrinks `source` by the `steps`, and scales it to a variance of 1. `None` if it has a single shade.
    pub fn new(source: &dyn Raster, steps: Steps) -> Option<Self> {
        let mut image = shrink_grey(source, steps.fine);
        let (mean, deviation) = mean_and_deviation(image.data());
        if deviation.is_nan() || deviation == 0.0 {
            return None;
        }
        for pixel in image.data_mut() {
            *pixel = (*pixel - mean) / deviation;
        }
        remove_hot_pixels(&mut image);
        let smooth = Self::of_smooth(blur(&image, SMOOTHING), steps.coarse);
        let is_noisy = mean_and_deviation(smooth.fine.data()).1.powi(2) < NOISY;
        Some(Self { unsmoothed: Some(image), is_noisy, ..smooth })
    }

    /// Whether a frame that [`Frame::new`] made is mostly noise.
    pub fn is_noisy(&self) -> bool {
        self.is_noisy
    }

    /// Adds the coarse resolution to an image that is smoothed already.
    pub fn of_smooth(fine: Image, step: f64) -> Self {
        Self {
            coarse: blur(&shrink_grey(&fine, step), SMOOTHING),
            fine,
            step,
            unsmoothed: None,
            is_noisy: false,
        }
    }

    /// The image with all the detail that it has.
    pub fn sharpest(&self) -> &Image {
        self.unsmoothed.as_ref().unwrap_or(&self.fine)
    }
}

/// Hot pixels stay put while the scene moves, and would hold every frame at no motion.
fn remove_hot_pixels(image: &mut Image) {
    /// A small, bright spot that is in focus is at most this many times as high as its neighbours.
    const SHARPEST_SPOT: f32 = 3.0;
    let (width, pixels) = (image.width(), image.data_mut());
    for at in width + 1..pixels.len().saturating_sub(width + 1) {
        if pixels[at] > HOT {
            let around = [at - 1, at + 1, at - width, at + width].map(|near| pixels[near]);
            let brightest = around.into_iter().fold(f32::NEG_INFINITY, f32::max);
            if pixels[at] > HOT + SHARPEST_SPOT * brightest.max(0.0) {
                pixels[at] = brightest;
            }
        }
    }
}
