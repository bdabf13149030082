//! A photograph at its working size, in colours whose distances are roughly those that the eye sees.

use crate::graphs::pairwise::grid_edges;
use crate::imaging::{Layout, Raster, shrink};

/// A larger photograph is shrunk to about this many pixels, where a graph cut takes some milliseconds.
const WORKING_PIXELS: f64 = 40_000.0;
/// Lightness counts for this share of what hue does, since shadows and highlights change it within one object.
const LIGHTNESS_WEIGHT: f32 = 0.5;

/// CIELAB, with its lightness weighted.
pub type Colour = [f32; 3];

/// Turns the samples of one image, whatever their range, into colours.
#[derive(Clone, Copy)]
pub struct Converter {
    black: f32,
    white: f32,
    opaque: f32,
}

impl Converter {
    /// Black is 0 unless a sample is lower, and white is the highest sample.
    fn of(layout: Layout, samples: &[f32]) -> Self {
        let (mut black, mut white, mut opaque) = (0_f32, f32::MIN, 0_f32);
        for pixel in samples.chunks_exact(layout.channels) {
            for &value in pixel[..layout.colours()].iter().filter(|value| value.is_finite()) {
                (black, white) = (black.min(value), white.max(value));
            }
            opaque = opaque.max(pixel[layout.channels - 1]);
        }
        Self { black, white: if white > black { white } else { black + 1.0 }, opaque }
    }

    /// Red, green and blue from 0 to 1. Grey shows through where a pixel is transparent or has no data.
    pub fn rgb(&self, pixel: &[f32]) -> [f32; 3] {
        let colours = if pixel.len() < 3 { 1 } else { 3 };
        let opacity = pixel.get(colours).map_or(1.0, |alpha| (alpha / self.opaque).min(1.0));
        [0, 1, 2].map(|channel| {
            let level = (pixel[channel % colours] - self.black) / (self.white - self.black);
            let shown = 0.5 + opacity * (level.clamp(0.0, 1.0) - 0.5);
            if shown.is_finite() { shown } else { 0.5 }
        })
    }

    /// The colour of a pixel, taken as sRGB.
    pub fn colour(&self, pixel: &[f32]) -> Colour {
        /// From linear RGB to XYZ, each row divided by its value for white.
        const TO_XYZ: [[f32; 3]; 3] =
            [[0.4340, 0.3762, 0.1898], [0.2126, 0.7152, 0.0722], [0.0178, 0.1095, 0.8727]];
        let linear =
            self.rgb(pixel).map(|v| if v > 0.04045 { ((v + 0.055) / 1.055).powf(2.4) } else { v / 12.92 });
        let [x, y, z] = TO_XYZ.map(|row| {
            let t = row[0] * linear[0] + row[1] * linear[1] + row[2] * linear[2];
            if t > 0.008856 { t.cbrt() } else { 7.787 * t + 16.0 / 116.0 }
        });
        [LIGHTNESS_WEIGHT * (116.0 * y - 16.0), 500.0 * (x - y), 200.0 * (y - z)]
    }
}

/// The working copy of a photograph.
#[derive(Clone)]
pub struct Photo {
    pub width: usize,
    pub height: usize,
    /// Its width before it was shrunk, in working pixels. Rounding makes it differ a little from `width`.
    pub exact_width: f64,
    pub converter: Converter,
    pub colours: Vec<Colour>,
    /// The mean squared difference between the colours of neighbours.
    pub mean_square: f32,
}

impl Photo {
    pub fn new(image: &dyn Raster) -> Self {
        let Layout { width, height, .. } = image.layout();
        let step = (width as f64 * height as f64 / WORKING_PIXELS).sqrt().max(1.0);
        let (layout, samples) = shrink(image, step);
        let converter = Converter::of(layout, &samples);
        let colours: Vec<_> =
            samples.chunks_exact(layout.channels).map(|pixel| converter.colour(pixel)).collect();
        let squares =
            grid_edges(layout.width, layout.height).map(|[i, j]| squared_distance(colours[i], colours[j]));
        // The floor is far below what the eye can see, and keeps a flat image from dividing by zero.
        let mean_square = (squares.sum::<f32>() / (2 * colours.len()) as f32).max(1e-4);
        let exact_width = width as f64 / step;
        Self { width: layout.width, height: layout.height, exact_width, converter, colours, mean_square }
    }

    /// Where a column or a row of a copy that is `width` wide lies in this one, whose pixel 0 spans 0 to 1.
    pub fn place(&self, at: usize, width: usize) -> f64 {
        (at as f64 + 0.5) * self.exact_width / width as f64
    }

    /// The squared difference of two pixels' colours, in units of the mean between neighbours.
    pub fn contrast(&self, i: usize, j: usize) -> f32 {
        squared_distance(self.colours[i], self.colours[j]) / self.mean_square
    }
}

pub fn squared_distance<const N: usize>(a: [f32; N], b: [f32; N]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}
