//! The template: the running mean of the aligned frames, which each new frame is compared with.

use super::frame::Frame;
use crate::raster::{Image, is_known, kept_if, sum_terms};
use crate::statistics::mean_and_deviation;
use multiversion::multiversion;

/// The scene has changed once two frames in a row differ from the mean in the same way, by this share of its
/// variance. Noise never does that. A smaller share would follow cells that flash, and drift with them.
const CHANGED: f32 = 0.1;
/// The scene is changing, if only slightly, once two frames in a row differ from the mean with this correlation.
/// Under noise alone it is 0, with a standard deviation of about 0.02 in a smoothed frame of 128 × 128.
const CHANGING: f64 = 0.15;

/// A weighted mean for each pixel of a canvas.
#[derive(Clone)]
pub struct Template {
    /// The place of the canvas's first pixel in the first frame.
    pub origin: [f64; 2],
    /// NaN where no frame has had data.
    mean: Image,
    /// How many frames each pixel of the mean stands for.
    counts: Vec<f32>,
    /// The most frames that a pixel may stand for. While the scene is steady, that is all so far.
    memory: f32,
    /// How the last frame differed from the mean.
    residual: Vec<f32>,
    /// Whether the scene has changed, or the canvas has moved.
    pub has_changed: bool,
    /// The correlation of how the last two frames differed from the mean, and so also of their errors.
    persistence: f64,
    /// The standard error of the mean's place, in pixels. Every frame that is added moves it by a share of its own.
    pub error: f64,
    /// The part of that error that the next frame's is correlated with.
    recent_error: f64,
}

impl Template {
    /// An empty mean of the size of `like`.
    pub fn new(like: &Image) -> Self {
        let mean = Image::from_fn(like.width(), like.height(), |_, _| f32::NAN);
        let (counts, residual) = (vec![0.0; like.data().len()], mean.data().to_vec());
        Self {
            origin: [0.0; 2],
            mean,
            counts,
            memory: 0.0,
            residual,
            has_changed: false,
            persistence: 0.0,
            error: 0.0,
            recent_error: 0.0,
        }
    }

    /// The mean itself.
    pub fn image(&self) -> &Image {
        &self.mean
    }

    /// Whether the scene is changing, however slightly.
    pub fn is_changing(&self) -> bool {
        self.persistence > CHANGING
    }

    /// Adds to the template's error, now that a frame with this standard `error` against it has been added.
    pub fn add_drift(&mut self, error: f64) {
        let moved = error * self.last_share();
        self.recent_error *= self.persistence;
        self.error = (self.error.powi(2) + moved * (moved + 2.0 * self.recent_error)).sqrt();
        self.recent_error += moved;
    }

    /// Draws the template's error towards this standard `error`, which the last frame had against the keyframe.
    pub fn reset_drift(&mut self, error: f64) {
        self.error += (error - self.error) * self.last_share();
        self.recent_error = 0.0;
    }

    /// The last frame's share of the mean. It is large where the view has only just arrived.
    fn last_share(&self) -> f64 {
        mean_reciprocal(&self.counts)
    }

    /// The mean, ready for comparison.
    pub fn frame(&self, step: f64) -> Frame {
        Frame::of_smooth(self.mean.clone(), step)
    }

    /// Adds a frame that lies on the canvas. If the scene is changing, the mean first forgets half of its frames.
    /// Under steady change it comes to hold only the last few, which chains each frame to its neighbours.
    pub fn update(&mut self, aligned: &Image) {
        let offset = mean_difference(aligned.data(), self.mean.data());
        let [count, shared, squares] =
            renew_residual(&mut self.residual, aligned.data(), offset, self.mean.data());
        self.persistence = (2.0 * shared / squares).max(0.0);
        if (shared / count) as f32 > CHANGED * mean_and_deviation(self.mean.data()).1.powi(2) {
            (self.memory, self.has_changed) = (self.memory / 2.0, true);
        }
        self.blend(aligned, offset, 1.0);
    }

    /// Lets the next frame replace all earlier ones, wherever it has data.
    pub fn forget(&mut self) {
        (self.memory, self.has_changed) = (0.0, true);
    }

    /// Adds a frame that lies on the canvas, just as it is.
    pub fn add(&mut self, aligned: &Image) {
        self.blend(aligned, 0.0, 1.0);
    }

    /// Takes out a frame that was added.
    pub fn remove(&mut self, aligned: &Image) {
        self.blend(aligned, 0.0, -1.0);
    }

    fn blend(&mut self, aligned: &Image, offset: f32, weight: f32) {
        blend(self.mean.data_mut(), &mut self.counts, aligned.data(), offset, weight, self.memory);
        self.memory += weight;
    }

    /// Moves the canvas by whole pixels, to follow a view that is leaving it.
    pub fn pan(&mut self, by: [f64; 2]) {
        let [width, height] = self.mean.size();
        let [right, down] = by.map(|length| length.round() as isize);
        let moved = |pixels: &[f32], outside: f32| {
            Image::from_fn(width, height, |x, y| {
                let (x, y) = (x.wrapping_add_signed(right), y.wrapping_add_signed(down));
                if x < width && y < height { pixels[y * width + x] } else { outside }
            })
        };
        (self.mean, self.counts) =
            (moved(self.mean.data(), f32::NAN), moved(&self.counts, 0.0).data().to_vec());
        self.residual.fill(f32::NAN);
        (self.origin, self.has_changed) =
            ([self.origin[0] + right as f64, self.origin[1] + down as f64], true);
    }
}

/// Adds each of the `values`, less the `offset`, to its mean. That then stands for at most `memory` others.
#[multiversion(targets = "simd")]
fn blend(means: &mut [f32], counts: &mut [f32], values: &[f32], offset: f32, weight: f32, memory: f32) {
    for ((mean, count), &value) in means.iter_mut().zip(counts).zip(values) {
        let before = if *count > 0.0 { *mean } else { 0.0 };
        let total = if *count < memory { *count } else { memory } + weight;
        let blended = before + (value - offset - before) * weight / total;
        let after = if total > 0.0 { blended } else { f32::NAN };
        *mean = if is_known(value) { after } else { *mean };
        *count = if is_known(value) { total } else { *count };
    }
}

/// Sets `residual` to how the `values`, less the `offset`, differ from the `means`. Gives the count of the pixels that
/// have both the old and the new one, the sum of their products, and that of both their squares.
#[multiversion(targets = "simd")]
fn renew_residual(residual: &mut [f32], values: &[f32], offset: f32, means: &[f32]) -> [f64; 3] {
    let sums = sum_terms([residual, values, means], |[old, value, mean]| {
        let new = value - offset - mean;
        kept_if(is_known(new * old), [1.0, new * old, new * new + old * old])
    });
    residual.iter_mut().zip(values).zip(means).for_each(|((new, value), mean)| *new = value - offset - mean);
    sums
}

/// How much brighter a frame is than the mean, where both have data. Left in, that would draw the frame's edge.
#[multiversion(targets = "simd")]
fn mean_difference(values: &[f32], means: &[f32]) -> f32 {
    let [count, sum] =
        sum_terms([values, means], |[value, mean]| kept_if(is_known(value - mean), [1.0, value - mean]));
    if count > 0.0 { (sum / count) as f32 } else { 0.0 }
}

/// The mean of one over each count that is positive.
#[multiversion(targets = "simd")]
fn mean_reciprocal(counts: &[f32]) -> f64 {
    let [count, sum] = sum_terms([counts], |[count]| kept_if(count > 0.0, [1.0, count.recip()]));
    sum / count
}
