//! Features of a pixel's surroundings, for photographs: local means and contrast at a few scales.

use super::LabelledImage;
use super::image::Scale;
use crate::imaging::{Image, blur};

/// The standard deviations, in pixels, of the Gaussian windows. Each is twice the last, as in a pyramid.
const MEAN_SCALES: [f64; 3] = [1.0, 2.0, 4.0];
/// A fine and a coarse window, for texture.
const CONTRAST_SCALES: [f64; 2] = [1.0, 4.0];

/// The name of each of the [`planes`], given the names of the channels.
pub fn names(channels: &[String]) -> Vec<String> {
    let means =
        channels.iter().flat_map(|name| MEAN_SCALES.map(|scale| format!("{name}'s mean at {scale} px")));
    means.chain(CONTRAST_SCALES.map(|scale| format!("contrast at {scale} px"))).collect()
}

/// Each feature at each pixel. A mean is given as its difference from the next finer one: the means
/// themselves are so alike that gradient descent would take long to tell them apart.
pub fn planes(image: &LabelledImage) -> Vec<Vec<f64>> {
    let single = |plane: &[f64]| {
        Image::from_fn(image.width(), image.height(), |x, y| plane[y * image.width() + x] as f32)
    };
    let mut planes = Vec::new();
    for channel in 0..image.channels() {
        let plane = single(&image.channel(channel));
        let mut finer = plane.clone();
        for scale in MEAN_SCALES {
            let mean = blur(&plane, scale);
            planes.push(mean.data().iter().zip(finer.data()).map(|(a, b)| f64::from(a - b)).collect());
            finer = mean;
        }
    }
    let grey = single(&image.grey());
    for scale in CONTRAST_SCALES {
        let mut deviations = blur(&grey, scale);
        deviations.data_mut().iter_mut().zip(grey.data()).for_each(|(mean, x)| *mean = (x - *mean).abs());
        planes.push(blur(&deviations, scale).data().iter().map(|&mean| f64::from(mean)).collect());
    }
    planes
}

/// The mean and the standard deviation of each of the [`planes`], over a training set.
pub fn scales(training: &[LabelledImage]) -> Vec<Scale> {
    /// A plane that varies less than this, in the image's standard deviations, holds only rounding errors.
    const FLAT: f64 = 1e-5;
    let mut sums = vec![[0.0; 2]; training[0].channels() * MEAN_SCALES.len() + CONTRAST_SCALES.len()];
    for image in training {
        for ([sum, squares], plane) in sums.iter_mut().zip(planes(image)) {
            plane.iter().for_each(|value| (*sum, *squares) = (*sum + value, *squares + value * value));
        }
    }
    let count = super::pixel_count(training) as f64;
    let scale = |[sum, squares]: [f64; 2]| {
        let (mean, deviation) = (sum / count, (squares / count - (sum / count).powi(2)).sqrt());
        Scale { mean, deviation: if deviation > FLAT { deviation } else { 1.0 } }
    };
    sums.into_iter().map(scale).collect()
}
