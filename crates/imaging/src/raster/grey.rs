//! A grey view of a colour image.

use super::{Layout, Raster};

/// The luma weights of ITU-R BT.601, which JPEG, OpenCV and Pillow use.
const LUMA: [f32; 3] = [0.299, 0.587, 0.114];
/// An image is a drawing if under one in this many visible pixels differs from the one before it. In a photograph,
/// noise makes nearly all differ.
const FLAT_RUN: u32 = 10;
/// A drawing whose mean grey is above this share of white would hardly show on white, and is put on black.
const PALE: f64 = 0.75;

/// Shows any raster as one number a pixel.
///
/// Transparency has two uses. In a photograph it marks pixels with no data, which become NaN. In a
/// drawing of a few flat colours it is the picture itself, so a drawing is put on a plain backdrop.
pub struct Grey<'a> {
    source: &'a dyn Raster,
    opaque: f32,
    /// The shade behind a drawing.
    backdrop: Option<f32>,
    /// Whether it has alpha, and all that is visible is black.
    is_black: bool,
}

impl<'a> Grey<'a> {
    /// Wraps `source`, and reads it through once if it has alpha. Its largest alpha counts as opaque.
    pub fn new(source: &'a dyn Raster) -> Self {
        let layout = source.layout();
        let mut grey = Self { source, opaque: 0.0, backdrop: None, is_black: false };
        if !layout.has_alpha() {
            return grey;
        }
        let mut row = vec![0.0; layout.row_length()];
        let (mut visible, mut changes, mut total, mut last) = (0_u32, 0_u32, 0.0, 0.0);
        let mut opacity_changes = 0;
        for y in 0..layout.height {
            source.read(y * row.len(), &mut row);
            let opacities = || row.iter().skip(layout.colours()).step_by(layout.channels);
            opacity_changes += opacities().zip(opacities().skip(1)).filter(|(a, b)| a != b).count() as u32;
            for pixel in row.chunks_exact(layout.channels).filter(|pixel| pixel[layout.colours()] > 0.0) {
                let shade = luma(pixel);
                grey.opaque = grey.opaque.max(pixel[layout.colours()]);
                (visible, changes) = (visible + 1, changes + u32::from(shade != last));
                (total, last) = (total + f64::from(shade), shade);
            }
        }
        grey.is_black = total == 0.0;
        // Smoothed edges mix a drawing's colours, but they change its opacity even more often.
        if changes < (visible / FLAT_RUN).max(opacity_changes) {
            let is_pale = total / f64::from(visible) > PALE * f64::from(grey.opaque);
            grey.backdrop = Some(if is_pale { 0.0 } else { grey.opaque });
        }
        grey
    }

    /// Wraps a mask. What is transparent in it is 0, unless it is painted in black alone, which shows only on white.
    pub(crate) fn of_mask(source: &'a dyn Raster) -> Self {
        let grey = Self::new(source);
        Self { backdrop: grey.backdrop.map(|shade| if grey.is_black { shade } else { 0.0 }), ..grey }
    }

    /// For a drawing on a transparent ground: the shade that is put behind it, and the alpha that is opaque.
    pub fn backdrop(&self) -> Option<[f32; 2]> {
        self.backdrop.map(|shade| [shade, self.opaque])
    }

    fn shade(&self, pixel: &[f32]) -> f32 {
        let &([_, alpha] | [_, _, _, alpha]) = pixel else { return luma(pixel) };
        match self.backdrop {
            _ if alpha == self.opaque && alpha > 0.0 => luma(pixel),
            Some(backdrop) => backdrop + (luma(pixel) - backdrop) * alpha / self.opaque,
            None if alpha > 0.0 => luma(pixel),
            None => f32::NAN,
        }
    }
}

impl Raster for Grey<'_> {
    fn layout(&self) -> Layout {
        Layout { channels: 1, ..self.source.layout() }
    }

    fn read(&self, start: usize, samples: &mut [f32]) {
        let channels = self.source.layout().channels;
        if channels == 1 {
            return self.source.read(start, samples);
        }
        let mut pixels = vec![0.0; samples.len() * channels];
        self.source.read(start * channels, &mut pixels);
        for (sample, pixel) in samples.iter_mut().zip(pixels.chunks_exact(channels)) {
            *sample = self.shade(pixel);
        }
    }
}

/// The grey of a colour. It is green plus two differences, so that a pixel that is grey already keeps its exact value.
fn luma(pixel: &[f32]) -> f32 {
    match *pixel {
        [red, green, blue, ..] => green + LUMA[0] * (red - green) + LUMA[2] * (blue - green),
        _ => pixel[0],
    }
}
