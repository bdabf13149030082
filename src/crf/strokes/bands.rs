//! Shows an image of two bands, or of more than three, in three colours to which all its bands contribute.

use crate::imaging::{Layout, Raster};
use descent_lab_labelling::{Bands, Exposure, band_count};

/// The components are measured on about this many rows.
const SAMPLED_ROWS: usize = 128;
/// The colours run from 0 to twice this, which every number type can hold.
const MIDDLE: f32 = 63.0;

/// An image as grey or as red, green and blue, with any alpha last. One that is so already is left as it is.
///
/// Otherwise its colours are its first principal components. Each is divided by its usual difference between
/// neighbours, so that no band's unit matters, and a component of pure noise is faint.
pub struct InColour<'a> {
    image: &'a dyn Raster,
    /// How the bands are mixed, and what each component is then multiplied by.
    mixing: Option<(Bands, Exposure, Vec<f32>)>,
}

impl<'a> InColour<'a> {
    /// Measures the image, if its bands must be mixed.
    pub fn new(image: &'a dyn Raster) -> Self {
        let layout = image.layout();
        let is_plain = layout.channels <= 4 && image.alpha() == layout.has_alpha().then(|| layout.colours());
        let mixing = || {
            let bands = Bands::of(&[image], 0, std::iter::empty());
            let exposure = bands.exposure(image).ok()?;
            let count = band_count(image).min(3);
            let (mut squares, mut furthest) = (vec![f32::MIN_POSITIVE; count], vec![0.0_f32; count]);
            for y in (0..layout.height).step_by(layout.height.div_ceil(SAMPLED_ROWS)) {
                for (at, row) in bands
                    .read(image, &exposure, &[0..layout.width, y..y + 1])
                    .0
                    .iter()
                    .take(count)
                    .enumerate()
                {
                    squares[at] += row.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum::<f32>();
                    furthest[at] = row.iter().fold(furthest[at], |most, value| most.max(value.abs()));
                }
            }
            // A component with no noise at all must not drown the others.
            let floor = 0.01 * squares.iter().sum::<f32>();
            let noises = Vec::from_iter(squares.iter().map(|square| (square + floor).sqrt()));
            let widest = furthest.iter().zip(&noises).map(|(far, noise)| far / noise).fold(1e-9, f32::max);
            Some((bands, exposure, noises.iter().map(|noise| MIDDLE / (noise * widest)).collect()))
        };
        Self { image, mixing: if is_plain { None } else { mixing() } }
    }
}

impl Raster for InColour<'_> {
    fn layout(&self) -> Layout {
        let layout = self.image.layout();
        if self.mixing.is_some() { Layout { channels: 3, ..layout } } else { layout }
    }

    /// The pixels must lie in one row.
    fn read(&self, start: usize, samples: &mut [f32]) {
        let Some((bands, exposure, gains)) = &self.mixing else { return self.image.read(start, samples) };
        let width = self.image.layout().width;
        let (x, y) = (start / 3 % width, start / 3 / width);
        let (components, has_data) = bands.read(self.image, exposure, &[x..x + samples.len() / 3, y..y + 1]);
        for (at, sample) in samples.iter_mut().enumerate() {
            let (pixel, colour) = (at / 3, at % 3 % gains.len());
            let level = MIDDLE + (gains[colour] * components[colour][pixel]).clamp(-MIDDLE, MIDDLE);
            *sample = if has_data[pixel] { level } else { f32::NAN };
        }
    }
}
