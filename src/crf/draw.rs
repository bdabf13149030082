//! Pictures of images, labels and marginals.

use super::{LabelledImage, UNLABELLED};
use crate::imaging::paint::{self, LABEL_COLOURS, Picture};
use crate::imaging::{Image, Layout};

const WRONG: [u8; 4] = [200, 30, 45, 255];
const RIGHT: [u8; 4] = [236, 238, 242, 255];
const CLEAR: [u8; 4] = [0; 4];

/// An image in its own colours if it has three channels, and otherwise its first channel in grey.
pub fn observed(image: &LabelledImage) -> Picture {
    let (width, height, stride) = (image.width(), image.height(), image.channels());
    let channels = if stride == 3 { 3 } else { 1 };
    let samples = Image::from_fn(width * channels, height, |x, y| {
        image.observed()[(y * width + x / channels) * stride + x % channels] as f32
    });
    paint::colour(Layout { width, height, channels }, samples.data(), paint::display_range(&samples))
}

/// Each pixel in the colour of its label, and clear where it has none.
pub fn labels(width: usize, labels: &[u8]) -> Picture {
    let colour =
        |&label: &u8| LABEL_COLOURS.get(usize::from(label)).map_or(CLEAR, |&[r, g, b]| [r, g, b, 255]);
    Picture { width, height: labels.len() / width, pixels: labels.iter().map(colour).collect() }
}

/// The colours of each pixel's labels, mixed by their probabilities.
pub fn marginals(width: usize, label_count: usize, marginals: &[f64]) -> Picture {
    let height = marginals.len() / label_count / width;
    paint::mixture(width, height, label_count, |pixel, label| marginals[pixel * label_count + label])
}

/// Red where a label is wrong, and clear where the truth is not known.
pub fn errors(width: usize, labels: &[u8], truth: &[u8]) -> Picture {
    let colour = |(&label, &truth): (&u8, &u8)| match truth {
        UNLABELLED => CLEAR,
        _ if label == truth => RIGHT,
        _ => WRONG,
    };
    Picture { width, height: labels.len() / width, pixels: labels.iter().zip(truth).map(colour).collect() }
}
