//! What it takes to hold the pages of a stack without loss.

use crate::{Image, SampleType};
use serde::{Deserialize, Serialize};

/// The size and the depth of the pages of a file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Shape {
    /// The width and the height.
    pub size: [usize; 2],
    /// The count of numbers in a pixel.
    pub bands: usize,
    /// Their type.
    pub sample_type: SampleType,
}

impl Shape {
    /// The least that holds an image without loss.
    pub fn of(image: &Image) -> Self {
        Self { size: image.size(), bands: image.bands(), sample_type: image.stored_type() }
    }

    /// The least that holds images of both shapes.
    pub fn holding(self, other: Self) -> Self {
        // Grey with alpha, and colour, fit together only in four channels.
        let bands = if matches!([self.bands, other.bands], [2, 3] | [3, 2]) {
            4
        } else {
            self.bands.max(other.bands)
        };
        let size = [0, 1].map(|axis| self.size[axis].max(other.size[axis]));
        Self { size, bands, sample_type: self.sample_type.holding(other.sample_type) }
    }

    pub(crate) fn byte_length(self) -> u64 {
        (self.size[0] * self.size[1]) as u64 * (self.bands * self.sample_type.size()) as u64
    }

    pub(crate) fn in_words(self) -> String {
        let Self { size: [width, height], bands, .. } = self;
        format!("{width} × {height} pixels in {bands} channel{}", if bands > 1 { "s" } else { "" })
    }
}
