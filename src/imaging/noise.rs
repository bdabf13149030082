//! Intensity statistics, and sensor noise.

use super::Image;
use crate::random::{Generator, normal};

/// Adds independent Gaussian noise of this standard deviation to each pixel.
pub fn add_noise(image: &mut Image, deviation: f64, random: &mut Generator) {
    image.data_mut().iter_mut().for_each(|pixel| *pixel += (deviation * normal(random)) as f32);
}

/// Shifts and scales the pixels that have data to a mean of 0 and a variance of 1.
/// A constant image becomes 0, and an infinite pixel becomes no data.
pub fn standardize(image: &mut Image) {
    let known = || image.data().iter().filter(|pixel| pixel.is_finite()).map(|&pixel| f64::from(pixel));
    let count = known().count() as f64;
    let mean = known().sum::<f64>() / count;
    let deviation = (known().map(|pixel| (pixel - mean).powi(2)).sum::<f64>() / count).sqrt();
    let scale = if deviation > 1e-9 * mean.abs() { deviation.recip() } else { 0.0 };
    for pixel in image.data_mut() {
        *pixel = if pixel.is_finite() { ((f64::from(*pixel) - mean) * scale) as f32 } else { f32::NAN };
    }
}

/// The correlation between pixels `lag` apart along rows and columns, taking the mean to be 0.
pub fn autocorrelation(image: &Image, lag: usize) -> f64 {
    let (mut products, mut squares) = (0.0, 0.0);
    for y in 0..image.height().saturating_sub(lag) {
        for x in 0..image.width().saturating_sub(lag) {
            let [here, right, below] =
                [(x, y), (x + lag, y), (x, y + lag)].map(|(x, y)| f64::from(image.at(x, y)));
            products += here * (right + below);
            squares += here * here + 0.5 * (right * right + below * below);
        }
    }
    if squares > 0.0 { products / squares } else { 0.0 }
}
