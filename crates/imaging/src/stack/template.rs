//! The template: the running mean of the aligned frames, which each new frame is compared with.

use super::frame::Frame;
use crate::raster::Image;
use crate::statistics::mean_and_deviation;

/// The scene has changed once two frames in a row differ from the mean in the same way, by this share of its
/// variance. Noise never does that. A smaller share would follow cells that flash, and drift with them.
const CHANGED: f32 = 0.1;
/// The scene is changing, if only slightly, once two frames in a row differ from the mean with this correlation.
/// Under noise alone it is 0, with a standard deviation of about 0.02 in a smoothed frame of 128 × 128.
const CHANGING: f64 = 0.15;
/// Averages are taken over one pixel in this many. A prime does not fall into step with the rows.
const STRIDE: usize = 7;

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
        let shares = self.counts.iter().step_by(STRIDE).filter(|&&count| count > 0.0);
        f64::from(mean_and_deviation(&shares.map(|count| count.recip()).collect::<Vec<_>>()).0)
    }

    /// The mean, ready for comparison.
    pub fn frame(&self, step: f64) -> Frame {
        Frame::of_smooth(self.mean.clone(), step)
    }

    /// Adds a frame that lies on the canvas. If the scene is changing, the mean first forgets half of its frames.
    /// Under steady change it comes to hold only the last few, which chains each frame to its neighbours.
    pub fn update(&mut self, aligned: &Image) {
        let (mut count, mut shared, mut squares) = (0.0, 0.0, 0.0);
        let offset = self.offset_of(aligned);
        for ((last, value), mean) in self.residual.iter_mut().zip(aligned.data()).zip(self.mean.data()) {
            let residual = value - offset - mean;
            let product = residual * *last;
            if product.is_finite() {
                (count, shared, squares) =
                    (count + 1.0, shared + product, squares + residual * residual + *last * *last);
            }
            *last = residual;
        }
        self.persistence = f64::from(2.0 * shared / squares).max(0.0);
        if shared / count > CHANGED * mean_and_deviation(self.mean.data()).1.powi(2) {
            (self.memory, self.has_changed) = (self.memory / 2.0, true);
        }
        self.blend(aligned, offset, 1.0);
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
        let memory = self.memory;
        for ((mean, count), value) in
            self.mean.data_mut().iter_mut().zip(&mut self.counts).zip(aligned.data())
        {
            if value.is_finite() {
                let before = if *count > 0.0 { *mean } else { 0.0 };
                *count = count.min(memory) + weight;
                *mean = if *count > 0.0 {
                    before + (value - offset - before) * weight / *count
                } else {
                    f32::NAN
                };
            }
        }
        self.memory += weight;
    }

    /// How much brighter a frame is than the mean, where both have data. Left in, that would draw the frame's edge.
    fn offset_of(&self, aligned: &Image) -> f32 {
        let pairs = aligned.data().iter().zip(self.mean.data()).step_by(STRIDE);
        let offset = mean_and_deviation(&pairs.map(|(value, mean)| value - mean).collect::<Vec<_>>()).0;
        if offset.is_nan() { 0.0 } else { offset }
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
