//! Keypoints: the peaks of the determinant of the Hessian, which marks blobs and corners.

use super::descriptor::{Descriptor, describe, dominant_direction};
use crate::filters::smooth_interior;
use crate::geometry::Point;
use crate::raster::Image;
use crate::resampling::Level;
use crate::statistics::{best_first, parabolic_peak};

/// A place that can be recognized in another image.
pub struct Keypoint {
    /// In the image's own pixels.
    pub at: Point,
    /// The step of the level where it was found.
    pub step: f64,
    /// How strong a blob it is.
    pub strength: f64,
    /// The direction of its main edge, in radians. It is known only up to a half turn.
    pub angle: f64,
    /// What surrounds it, seen at that angle.
    pub descriptor: Descriptor,
}

/// The `most` strongest keypoints of one level. A cell of the image gives at most one, so that a bright
/// cloud cannot crowd out the faint parts.
pub fn detect_keypoints(level: &Level, most: usize) -> Vec<Keypoint> {
    /// The side of a cell. It is about half that of a descriptor, so neighbours describe different things.
    const CELL: usize = 9;
    /// Room for the slopes from which the direction is taken.
    const MARGIN: usize = 6;
    /// A response under this is rounding.
    const FAINTEST: f32 = 1e-8;
    let (width, height) = (level.image.width(), level.image.height());
    if width.min(height) <= 2 * MARGIN {
        return Vec::new();
    }
    let blurred = smooth_interior(&level.image);
    let response = hessian_determinant(&blurred);
    let to_original = level.to_original();
    let mut blobs = Vec::new();
    for top in (MARGIN..height - MARGIN).step_by(CELL) {
        for left in (MARGIN..width - MARGIN).step_by(CELL) {
            let (mut strongest, mut found) = (FAINTEST, None);
            for y in top..(top + CELL).min(height - MARGIN) {
                let row = y * width + left..y * width + (left + CELL).min(width - MARGIN);
                for (at, &value) in row.clone().zip(&response[row]) {
                    let beats =
                        |offset: usize| value > response[at - offset] && value >= response[at + offset];
                    if value > strongest && beats(1) && beats(width) && beats(width - 1) && beats(width + 1) {
                        (strongest, found) = (value, Some(at));
                    }
                }
            }
            blobs.extend(found.map(|at| (f64::from(strongest), at)));
        }
    }
    let keypoint = |at: usize| {
        let vertex =
            |offset: usize| parabolic_peak(response[at - offset], response[at], response[at + offset]);
        let place = [(at % width) as f32 + vertex(1), (at / width) as f32 + vertex(width)];
        let angle = dominant_direction(&blurred, at);
        let descriptor = describe(&blurred, place, angle)?;
        let (at, strength) = (to_original.apply(place.map(f64::from)), response[at].into());
        Some(Keypoint { at, step: level.step, strength, angle: angle.into(), descriptor })
    };
    best_first(blobs).take(most).filter_map(keypoint).collect()
}

/// The determinant of the Hessian, which is the same for a dark blob as for a light one.
fn hessian_determinant(image: &Image) -> Vec<f32> {
    let (width, pixels) = (image.width(), image.data());
    let mut response = vec![0.0; pixels.len()];
    let inner = &mut response[width + 1..pixels.len() - width - 1];
    let [nw, n, ne, w, c, e, sw, s, se] =
        std::array::from_fn(|k| &pixels[k / 3 * width + k % 3..][..inner.len()]);
    for (k, value) in inner.iter_mut().enumerate() {
        let mixed = (nw[k] + se[k] - ne[k] - sw[k]) / 4.0;
        *value = (w[k] + e[k] - 2.0 * c[k]) * (n[k] + s[k] - 2.0 * c[k]) - mixed * mixed;
    }
    response
}
