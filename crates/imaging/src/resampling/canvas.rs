//! The pixels that a moving image is resampled onto.

use crate::geometry::Transform;
use crate::raster::{Raster, is_label_map};
use crate::resampling::{Interpolation, Mapping};
use descent_lab_settings::{Error, Result};

/// How many points along each side of the moving image are traced back. A bend curves the sides.
const OUTLINE_POINTS: usize = 256;

/// A rectangle of the fixed image's plane, with the motion that takes it into the moving image.
#[derive(Clone, Copy, Debug)]
pub struct Canvas<'a> {
    /// From the fixed image to the moving one.
    pub transform: &'a Transform,
    /// The place of the canvas's first pixel in the fixed image.
    pub origin: [f64; 2],
    /// Its width and height.
    pub size: [usize; 2],
}

impl Canvas<'_> {
    /// The interpolation that suits `source` on this canvas: nearest for a map of labels, and otherwise cubic.
    pub fn interpolation_for(&self, source: &dyn Raster) -> Interpolation {
        let shrinks = self.stretch(self.size.map(|length| length as f64 / 2.0)) != [1.0; 2];
        if is_label_map(source, shrinks) { Interpolation::Nearest } else { Interpolation::Cubic }
    }

    /// The smallest canvas on the same pixels that also holds a moving image of this width and height.
    ///
    /// Fails if part of that image lies beyond the horizon of a perspective.
    pub fn expanded(self, moving: [usize; 2]) -> Result<Self> {
        let [width, height] = moving.map(|length| length as f64);
        let (mut low, mut high) =
            (self.origin, [0, 1].map(|axis| self.origin[axis] + self.size[axis] as f64));
        for share in (0..=OUTLINE_POINTS).map(|k| k as f64 / OUTLINE_POINTS as f64) {
            for [x, y] in [[share, 0.0], [share, 1.0], [0.0, share], [1.0, share]] {
                let point = self.transform.unmap([x * width - 0.5, y * height - 0.5]);
                if point[0].is_nan() {
                    return Err(Error::refused(
                        "no canvas can hold the moving image, which reaches the horizon",
                    ));
                }
                for axis in 0..2 {
                    low[axis] = low[axis].min(point[axis].floor() + 1.0);
                    high[axis] = high[axis].max(point[axis].ceil());
                }
            }
        }
        Ok(Self { origin: low, size: [0, 1].map(|axis| (high[axis] - low[axis]) as usize), ..self })
    }
}

impl Mapping for Canvas<'_> {
    fn is_shift(&self) -> bool {
        self.transform.bend.is_none() && self.transform.matrix.0.is_shift()
    }

    fn map_row(&self, [x, y]: [f64; 2], places: &mut [[f64; 2]]) {
        let first = [x + self.origin[0], y + self.origin[1]];
        match self.transform.bend {
            Some(_) => self.transform.map_row(first, places),
            None => self.transform.matrix.0.map_row(first, places),
        }
    }
}
