//! The pixels of an image file, as the data of a CRF.

use crate::imaging::{Grey, Raster};
use crate::{Error, Result};

/// Whether any pixel is not grey.
pub fn has_colour(image: &dyn Raster) -> bool {
    let layout = image.layout();
    let mut row = vec![0.0; layout.row_length()];
    layout.colours() == 3
        && (0..layout.height).any(|y| {
            image.read(y * row.len(), &mut row);
            row.chunks(layout.channels).any(|pixel| pixel[0] != pixel[1] || pixel[1] != pixel[2])
        })
}

/// An image's samples, in grey if `channels` is 1 and otherwise as red, green and blue. They are rescaled so that
/// the first of `whites` becomes the second.
/// Fails if a pixel has no data. The message calls the image `name`.
pub fn training_pixels(
    name: &str,
    image: &dyn Raster,
    channels: usize,
    whites: [f32; 2],
) -> Result<Vec<f32>> {
    let layout = image.layout();
    let mut samples = vec![0.0; layout.width * layout.height];
    Grey::new(image).read(0, &mut samples);
    if !samples.iter().all(|sample| sample.is_finite()) {
        return Err(Error::refused(format!(
            "{name} has transparent or missing pixels, and a CRF needs every one."
        )));
    }
    if channels > 1 && has_colour(image) {
        samples.resize(layout.row_length() * layout.height, 0.0);
        image.read(0, &mut samples);
        samples = samples.chunks(layout.channels).flat_map(|pixel| &pixel[..3]).copied().collect();
    } else if channels > 1 {
        samples = samples.iter().flat_map(|&grey| [grey; 3]).collect();
    }
    Ok(samples.iter().map(|sample| sample / whites[0] * whites[1]).collect())
}
