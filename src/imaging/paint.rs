//! Pictures for the screen: RGBA bytes made from images, label maps and landscapes.

use super::{Image, Layout};
use crate::settings::Choice;

/// RGBA pixels, row by row.
#[derive(Clone, Debug)]
pub struct Picture {
    /// The count of columns.
    pub width: usize,
    /// The count of rows.
    pub height: usize,
    /// Four bytes a pixel.
    pub pixels: Vec<[u8; 4]>,
}

/// A way to show two images in one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlay {
    /// The first in orange and the second in blue, which add to grey where they agree.
    Blend,
    /// Alternate squares.
    Checkerboard,
    /// Dark where they agree.
    Difference,
}

impl Choice for Overlay {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Blend, "blend", "Blend"),
        (Self::Checkerboard, "checkerboard", "Checkerboard"),
        (Self::Difference, "difference", "Difference"),
    ];
}

/// The colours of up to eight labels, which readers with any common colour blindness can tell apart.
pub const LABEL_COLOURS: [[u8; 3]; 8] = [
    [24, 42, 84],
    [250, 240, 214],
    [230, 159, 0],
    [86, 180, 233],
    [0, 158, 115],
    [204, 121, 167],
    [213, 94, 0],
    [140, 140, 140],
];

const CLEAR: [u8; 4] = [0; 4];

impl Picture {
    fn from_fn(width: usize, height: usize, pixel: impl Fn(usize) -> [u8; 4]) -> Self {
        Self { width, height, pixels: (0..width * height).map(pixel).collect() }
    }
}

fn opaque(colour: [f32; 3]) -> [u8; 4] {
    let [red, green, blue] = colour.map(|channel| (255.0 * channel + 0.5) as u8);
    [red, green, blue, 255]
}

/// About `count` of an image's finite values, in order.
fn sorted_sample(image: &Image, count: usize) -> Vec<f64> {
    // An odd stride does not fall into step with the rows of most images.
    let sample = image.data().iter().step_by((image.data().len() / count) | 1);
    let mut values: Vec<f64> = sample.filter(|value| value.is_finite()).map(|&value| value.into()).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The range that holds all but the darkest and the brightest hundredth of the pixels.
pub fn display_range(image: &Image) -> [f32; 2] {
    let values = sorted_sample(image, 4096);
    let at =
        |share: f64| values.get((share * (values.len() as f64 - 1.0)) as usize).map_or(0.0, |&v| v as f32);
    [[at(0.01), at(0.99)], [at(0.0), at(1.0)]]
        .into_iter()
        .find(|[low, high]| low < high)
        .unwrap_or([at(0.0) - 1.0, at(0.0) + 1.0])
}

fn level(value: f32, [low, high]: [f32; 2]) -> f32 {
    ((value - low) / (high - low)).clamp(0.0, 1.0)
}

/// An image in grey, with no data left clear.
pub fn grey(image: &Image) -> Picture {
    let (pixels, range) = (image.data(), display_range(image));
    Picture::from_fn(image.width(), image.height(), |at| match pixels[at].is_nan() {
        true => CLEAR,
        false => opaque([level(pixels[at], range); 3]),
    })
}

/// Two images of one size in one picture, each with its display range. Where only the first has data, it is dimmed.
pub fn overlay(first: &Image, second: &Image, ranges: [[f32; 2]; 2], overlay: Overlay) -> Picture {
    let (width, square) = (first.width(), first.width().max(first.height()).div_ceil(8));
    Picture::from_fn(width, first.height(), |at| {
        let (a, b) = (level(first.data()[at], ranges[0]), level(second.data()[at], ranges[1]));
        match overlay {
            _ if a.is_nan() => CLEAR,
            _ if b.is_nan() => opaque([0.1 + 0.3 * a; 3]),
            Overlay::Blend => opaque([a, 0.5 * (a + b), b]),
            Overlay::Checkerboard => {
                opaque([if (at % width / square + at / width / square) % 2 == 0 { a } else { b }; 3])
            }
            Overlay::Difference => opaque([2.0, 1.6, 0.9].map(|gain| gain * (a - b).abs())),
        }
    })
}

/// The colour of each pixel's labels, mixed by `weight(pixel, label)`.
pub fn mixture(width: usize, height: usize, labels: usize, weight: impl Fn(usize, usize) -> f64) -> Picture {
    Picture::from_fn(width, height, |at| {
        let mixed = |channel: usize| {
            (0..labels).map(|k| weight(at, k) as f32 * f32::from(LABEL_COLOURS[k][channel])).sum::<f32>()
        };
        opaque([0, 1, 2].map(|channel| mixed(channel) / 255.0))
    })
}

/// Interleaved samples in their own colours, with `range` from black to white, and no data left clear.
pub fn colour(layout: Layout, samples: &[f32], range: [f32; 2]) -> Picture {
    Picture::from_fn(layout.width, layout.height, |at| {
        let pixel = &samples[at * layout.channels..][..layout.channels];
        match pixel[0].is_nan() || pixel.get(layout.colours()) == Some(&0.0) {
            true => CLEAR,
            false if layout.colours() == 1 => opaque([level(pixel[0], range); 3]),
            false => opaque([0, 1, 2].map(|channel| level(pixel[channel], range))),
        }
    })
}
