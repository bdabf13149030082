//! One frame, made ready to be compared with the mean of others.

use crate::filters::blur;
use crate::geometry::Matrix;
use crate::raster::{Image, Raster};
use crate::resampling::{Interpolation, Warp, shifted, shrink_grey};
use wide::f32x4;

/// The standard deviation of the smoothing, in pixels. It removes most noise, and little of what optics resolve.
const SMOOTHING: f64 = 1.0;
/// A lone pixel this many standard deviations above all its neighbours is a fault of the sensor.
const HOT: f32 = 4.0;
/// A frame is mostly noise if smoothing leaves under this share of its variance. Of white noise it leaves 0.08.
const NOISY: f32 = 0.5;

/// A smoothed grey image at two resolutions.
#[derive(Clone)]
pub struct Frame {
    pub fine: Image,
    pub coarse: Image,
    /// How many fine pixels make one coarse one.
    pub step: f64,
    /// The image before it was smoothed, in which a sensor's pattern is plainest. A mean of frames has none.
    unsmoothed: Option<Image>,
}

impl Frame {
    /// Shrinks `source` by `shrinking`, and scales it to a variance of 1. `None` if it has a single shade.
    pub fn new(source: &dyn Raster, shrinking: f64, step: f64) -> Option<Self> {
        let mut image = shrink_grey(source, shrinking);
        let (mean, deviation) = mean_and_deviation(image.data());
        if deviation.is_nan() || deviation == 0.0 {
            return None;
        }
        for pixel in image.data_mut() {
            *pixel = (*pixel - mean) / deviation;
        }
        remove_hot_pixels(&mut image);
        let smooth = Self::of_smooth(blur(&image, SMOOTHING), step);
        Some(Self { unsmoothed: Some(image), ..smooth })
    }

    /// Whether a frame that [`Frame::new`] made is mostly noise.
    pub fn is_noisy(&self) -> bool {
        mean_and_deviation(self.fine.data()).1.powi(2) < NOISY
    }

    /// Adds the coarse resolution to an image that is smoothed already.
    pub fn of_smooth(fine: Image, step: f64) -> Self {
        Self { coarse: blur(&shrink_grey(&fine, step), SMOOTHING), fine, step, unsmoothed: None }
    }

    /// The image with all the detail that it has.
    pub fn sharpest(&self) -> &Image {
        self.unsmoothed.as_ref().unwrap_or(&self.fine)
    }
}

/// Of the values that are finite.
pub fn mean_and_deviation(values: &[f32]) -> (f32, f32) {
    /// Sums are kept in single precision over this many values, and then in double.
    const RUN: usize = 256;
    let first = values.iter().copied().find(|value| value.is_finite()).unwrap_or(f32::NAN);
    let mut totals = [0.0; 3];
    for run in values.chunks(RUN) {
        let (fours, rest) = run.as_chunks();
        let last = std::array::from_fn(|k| rest.get(k).copied().unwrap_or(f32::NAN));
        let mut sums = [f32x4::ZERO; 3];
        for &four in fours.iter().chain([&last]) {
            let four = f32x4::from(four) - first;
            let known = four.is_finite();
            sums =
                [sums[0] + (f32x4::ONE & known), sums[1] + (four & known), sums[2] + ((four * four) & known)];
        }
        totals = std::array::from_fn(|k| totals[k] + f64::from(sums[k].reduce_add()));
    }
    let [count, sum, squares] = totals;
    (first + (sum / count) as f32, (squares / count - (sum / count).powi(2)).sqrt() as f32)
}

/// Hot pixels stay put while the scene moves, and would hold every frame at no motion.
fn remove_hot_pixels(image: &mut Image) {
    let (width, pixels) = (image.width(), image.data_mut());
    for at in width + 1..pixels.len().saturating_sub(width + 1) {
        if pixels[at] > HOT {
            let around = [at - 1, at + 1, at - width, at + width].map(|near| pixels[near]);
            let brightest = around.into_iter().fold(f32::NEG_INFINITY, f32::max);
            // The neighbours of a small, bright spot that is in focus still have a third of its height.
            if pixels[at] > HOT + 3.0 * brightest.max(0.0) {
                pixels[at] = brightest;
            }
        }
    }
}

/// `image` on the pixels of `like`, where `matrix` takes those to its own.
pub fn resampled(image: &Image, matrix: &Matrix, like: &Image) -> Image {
    let size = [like.width(), like.height()];
    let by = [matrix.0[0][2], matrix.0[1][2]];
    if *matrix == Matrix::translation(by) {
        return shifted(image, by, size);
    }
    let warp = Warp { interpolation: Interpolation::Cubic, ..Warp::new(image, &matrix.0, size) };
    Image::new(size[0], size[1], warp.samples()).expect("a warp has the size that it was given")
}

/// The same motion between both images when they have `factor` times as many pixels a side.
pub fn rescaled(matrix: &Matrix, factor: f64) -> Matrix {
    let by = [matrix.0[0][2], matrix.0[1][2]];
    // A shift stays exactly a shift, which is quicker to apply.
    if *matrix == Matrix::translation(by) {
        return Matrix::translation(by.map(|length| length * factor));
    }
    let zoom = |by: f64| Matrix([[by, 0.0, (by - 1.0) / 2.0], [0.0, by, (by - 1.0) / 2.0], [0.0, 0.0, 1.0]]);
    zoom(factor.recip()).then(matrix).then(&zoom(factor))
}
