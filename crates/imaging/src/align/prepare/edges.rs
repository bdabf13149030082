//! The directions of an image's edges, which stay the same under a change of light or of modality.

use crate::filters::smooth;
use crate::raster::{Image, combine, or_zero};

/// Each pixel's gradient as a complex number, squared so that the sign of the contrast is lost.
///
/// This is a normalized gradient field. Strong and middling edges count about the same, since no direction is longer
/// than 1. It is 0 where there is no data.
pub struct Edges {
    /// The count of columns.
    pub width: usize,
    /// The real parts and the imaginary parts, row by row.
    pub directions: [Vec<f32>; 2],
    /// The length of the gradient. It is NaN where there is no data, and along the image's sides.
    pub strength: Vec<f32>,
}

impl Edges {
    pub fn new(image: &Image) -> Self {
        /// A gradient under this is rounding: a quarter of an 8-bit grey level for each pixel.
        const FAINTEST: f32 = 1e-3;
        /// An edge counts in full from about this many times the gradient around it. Weaker ones are mostly noise.
        const FULL: f32 = 1.8;
        let (width, pixels) = (image.width(), image.data());
        let [mut across, mut down] = [0; 2].map(|_| vec![f32::NAN; pixels.len()]);
        let inner = width.saturating_sub(2);
        for y in (1..image.height() - 1).filter(|_| inner > 0) {
            let [nw, n, ne, w, _, e, sw, s, se] =
                std::array::from_fn(|k| &pixels[(y + k / 3 - 1) * width + k % 3..][..inner]);
            let (across, down) = (&mut across[y * width + 1..][..inner], &mut down[y * width + 1..][..inner]);
            for x in 0..inner {
                // Scharr's weights, which favour no direction.
                let (falling, rising) = (se[x] - nw[x], ne[x] - sw[x]);
                across[x] = 0.3 * (e[x] - w[x]) + 0.1 * (falling + rising);
                down[x] = 0.3 * (s[x] - n[x]) + 0.1 * (falling - rising);
            }
        }
        let strength = combine(&across, &down, |x, y| (x * x + y * y).sqrt());
        /// The gradient around a pixel is a mean with a standard deviation of 2.5 pixels.
        const SURROUNDINGS: &[usize] = &[2, 3];
        let typical = smooth(strength.iter().map(|&length| or_zero(length)).collect(), width, SURROUNDINGS);
        let scale = combine(&strength, &typical, |length, typical| {
            1.0 / (length * length + (FULL * typical) * (FULL * typical) + FAINTEST * FAINTEST)
        });
        let parts =
            [combine(&across, &down, |x, y| x * x - y * y), combine(&across, &down, |x, y| 2.0 * x * y)];
        let directions = parts.map(|part| combine(&part, &scale, |part, scale| or_zero(part * scale)));
        Self { width, directions, strength }
    }
}
