//! Brings intensities to a common range, and repairs faulty pixels.

use crate::raster::Image;
use crate::statistics::{quantile, subsample};

/// The intensities that are within one whole range of the bulk, which [`normalize`] puts between 0 and 1.
const USUAL: (f32, f32) = (-1.0, 2.0);

/// Maps the 1st and the 99th percentile onto 0 and 1, and infinities to NaN. `None` if all values are the same.
pub fn normalize(image: &mut Image) -> Option<()> {
    /// So many values put twenty beyond each of those percentiles.
    const SAMPLES: usize = 2000;
    /// Outliers are clamped here, so that later sums of their squares stay far from overflow.
    const LARGEST: f32 = 1e4;
    let (low, high) = match bulk(subsample(image.data(), SAMPLES)) {
        Some((low, high)) if low < high => (low, high),
        // Nearly all is background, or missing, so the range is taken from what is left.
        flat => {
            let background = flat.map_or(f64::NAN, |(low, _)| low);
            let (low, high) = bulk(image.data().iter().filter(|&&value| f64::from(value) != background))?;
            (low.min(background), high.max(background))
        }
    };
    let scale = (low < high).then(|| 1.0 / (high - low))?;
    for pixel in image.data_mut() {
        let scaled = ((f64::from(*pixel) - low) * scale) as f32;
        *pixel = if pixel.is_finite() { scaled.clamp(-LARGEST, LARGEST) } else { f32::NAN };
    }
    Some(())
}

/// The range of the finite values, without the lowest and highest hundredth.
fn bulk<'a>(values: impl Iterator<Item = &'a f32>) -> Option<(f64, f64)> {
    let values: Vec<f64> = values.filter(|value| value.is_finite()).map(|&value| value.into()).collect();
    (!values.is_empty()).then(|| (quantile(values.clone(), 0.01), quantile(values, 0.99)))
}

/// Clips the hot and dead pixels of a normalized image, and fills its pinholes.
pub fn repair_pixels(image: &mut Image) {
    if has_any(image, is_spike) {
        clip_spikes(image);
    }
    if has_any(image, f32::is_nan) {
        fill_pinholes(image);
    }
}

/// Like `Iterator::any`, but it never stops early, and so compiles to SIMD.
fn has_any(image: &Image, is_wanted: impl Fn(f32) -> bool) -> bool {
    image.data().iter().fold(false, |found, &pixel| found | is_wanted(pixel))
}

fn is_spike(pixel: f32) -> bool {
    (pixel < USUAL.0) | (pixel > USUAL.1)
}

/// The values of the eight pixels around one, where they have data.
fn neighbours(image: &Image, index: usize) -> impl Iterator<Item = f32> {
    let (x, y) = (index % image.width(), index / image.width());
    let places =
        [0, 1, 2, 3, 5, 6, 7, 8].map(|near| ((x + near % 3).wrapping_sub(1), (y + near / 3).wrapping_sub(1)));
    let inside = places.into_iter().filter(|&(x, y)| x < image.width() && y < image.height());
    inside.map(|(x, y)| image.at(x, y)).filter(|value| !value.is_nan())
}

/// Cuts a hot or dead pixel down to the range of its neighbours. A star, which is wider, survives.
fn clip_spikes(image: &mut Image) {
    for index in 0..image.data().len() {
        let value = image.data()[index];
        if is_spike(value) {
            let (low, high) =
                neighbours(image, index).fold(USUAL, |(low, high), near| (low.min(near), high.max(near)));
            image.data_mut()[index] = value.clamp(low, high);
        }
    }
}

/// Fills lone missing pixels and thin lines of them, each of which would spoil a whole tile.
fn fill_pinholes(image: &mut Image) {
    /// A whole side of a pixel has this many neighbours.
    const LEAST_NEIGHBOURS: f32 = 3.0;
    let holes = (0..image.data().len()).filter(|&index| image.data()[index].is_nan());
    let mean = |index: usize| {
        let (count, sum) =
            neighbours(image, index).fold((0.0, 0.0), |(count, sum), near| (count + 1.0, sum + near));
        (count >= LEAST_NEIGHBOURS).then_some((index, sum / count))
    };
    for (index, value) in holes.filter_map(mean).collect::<Vec<_>>() {
        image.data_mut()[index] = value;
    }
}
