//! Tells a sensor's pattern from a still scene by how sharp it is.
//!
//! Optics blur every scene, so its slope at one pixel is like that at the next. A gain pattern is independent from
//! pixel to pixel, or from column to column, so its neighbouring slopes have a correlation of −½. Averaging squares of
//! pixels keeps that so, and weakens the pattern until the scene shows, if there is one.

use crate::raster::Image;
use crate::resampling::shrink_grey;

/// Neighbouring slopes that correlate under this are mostly a pattern's. Above it, a scene has a third of their power or more.
const PATTERN: f64 = -0.33;
/// Squares of this side keep at most an eighth of the power of a pattern's slopes.
const BROAD: f64 = 8.0;
/// A scene that keeps this share there, as even a sharpened photograph does, is too strong for its motion to be missed.
const STRONG_SCENE: f64 = 0.25;
/// The sides of the squares that are averaged, in pixels.
const SQUARES: [f64; 4] = [2.0, 4.0, 8.0, 16.0];
/// A shrunken image needs this many pixels for that correlation to be known to about 0.05.
const LEAST_PIXELS: usize = 500;
/// A still scene lies within this many pixels. The pattern may hide two thirds of the true motion.
pub const STILL: f64 = 0.4;

/// Whether two frames share a sensor's pattern, and no scene that is plainly still behind it.
pub fn is_only_pattern_still(frames: [&Image; 2]) -> bool {
    let is_identical = frames[0].data().iter().zip(frames[1].data()).all(|(a, b)| a.total_cmp(b).is_eq());
    let fine = slopes_of(frames);
    if is_identical || !fine.iter().any(|slopes| slopes.correlation < PATTERN) {
        return false;
    }
    let coarse = slopes_of(frames.map(|frame| shrink_grey(frame, BROAD)).each_ref());
    if coarse[0].power + coarse[1].power > STRONG_SCENE * (fine[0].power + fine[1].power) {
        return false;
    }
    let is_still_scene = |side: f64| {
        let small = frames.map(|frame| shrink_grey(frame, side));
        let slopes = (small[0].data().len() >= LEAST_PIXELS).then(|| slopes_of(small.each_ref()))?;
        let is_scene = slopes.iter().all(|slopes| slopes.correlation > PATTERN);
        is_scene.then(|| side * slopes[0].shift.hypot(slopes[1].shift) < STILL)
    };
    SQUARES.into_iter().find_map(is_still_scene) != Some(true)
}

/// What the slopes that two frames share say, along one axis. Noise is not shared, and so adds nothing.
struct SharedSlopes {
    /// The mean product of the two frames' slopes.
    power: f64,
    /// The correlation of each slope with the next.
    correlation: f64,
    /// The least-squares shift between the frames, in pixels.
    shift: f64,
}

/// The slopes across and down.
fn slopes_of([first, second]: [&Image; 2]) -> [SharedSlopes; 2] {
    let (width, height) = (first.width(), first.height());
    [1, width].map(|next| {
        let (mut power, mut lagged, mut moved) = (0.0, 0.0, 0.0);
        for at in (0..height.saturating_sub(2)).flat_map(|y| y * width..(y + 1) * width - 2.min(width)) {
            let [a, b] = [first, second].map(|frame| [0, 1, 2].map(|k| frame.data()[at + k * next]));
            let [[a_before, a_after], [b_before, b_after]] = [a, b].map(|[p, q, r]| [q - p, r - q]);
            let neighbouring = (a_before * b_after + a_after * b_before) / 2.0;
            if neighbouring.is_finite() {
                power += f64::from(a_before * b_before);
                lagged += f64::from(neighbouring);
                moved += f64::from((a[1] - b[1]) * (a[2] - a[0] + b[2] - b[0]) / 4.0);
            }
        }
        SharedSlopes {
            power: power / first.data().len() as f64,
            correlation: lagged / power,
            shift: moved / power,
        }
    })
}
