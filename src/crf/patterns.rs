//! The built-in label images, and noisy copies of them.

use crate::crf::LabelledImage;
use crate::random::{Purpose, generator, normal};
use crate::settings::Choice;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    NoisyX,
    Ring,
    Checkers,
    Stripes,
    /// Rings about the centre that take the labels in turn.
    Target,
}

impl Choice for Pattern {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::NoisyX, "noisyX", "The noisy X"),
        (Self::Ring, "ring", "A ring"),
        (Self::Checkers, "checkers", "A chessboard"),
        (Self::Stripes, "stripes", "Thin stripes"),
        (Self::Target, "target", "A target, with several labels"),
    ];
}

impl Pattern {
    pub fn usual_label_count(self) -> usize {
        if self == Self::Target { 3 } else { 2 }
    }

    /// The labels, row by row. With two labels, the figure has label 0 and the ground label 1.
    pub fn draw(self, width: usize, height: usize, label_count: usize) -> Vec<u8> {
        let label = |x: usize, y: usize| {
            // From −1 to 1 across the image.
            let (u, v) = ((2 * x + 1) as f64 / width as f64 - 1.0, (2 * y + 1) as f64 / height as f64 - 1.0);
            let radius = (u * u + v * v).sqrt();
            match self {
                Self::NoisyX => u8::from((u.abs() - v.abs()).abs() > 0.16 || u.abs().max(v.abs()) > 0.86),
                Self::Ring => u8::from(!(0.45..0.75).contains(&radius)),
                Self::Checkers => ((4 * x / width + 4 * y / height) % 2) as u8,
                Self::Stripes => ((x + y) / 3 % 2) as u8,
                Self::Target => ((5.0 * radius) as usize % label_count) as u8,
            }
        };
        (0..height).flat_map(|y| (0..width).map(move |x| label(x, y))).collect()
    }
}

/// A copy in which each pixel is its label plus Gaussian noise. The same number gives the same noise.
pub fn noisy_copy(width: usize, labels: &[u8], noise: f64, seed: u64, number: u64) -> LabelledImage {
    let mut generator = generator(seed, Purpose::Noise, number);
    let observed = labels.iter().map(|&label| f64::from(label) + noise * normal(&mut generator));
    LabelledImage::trusted(width, observed.collect(), labels.to_vec())
}
