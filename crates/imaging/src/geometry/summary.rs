//! A motion in the terms that a person would use.

use super::Transform;
use super::pose::Pose;
use super::shapes::{Rect, distance};
use serde::Serialize;

/// What a motion does at the centre of the fixed image, and how that varies over the image.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct MotionSummary {
    /// The centre of the fixed image. The shift is measured from there.
    pub from: [f64; 2],
    /// How far the matrix moves that point to the right, in pixels.
    pub shift_x: f64,
    /// How far it moves it down.
    pub shift_y: f64,
    /// Whether left and right change places. That comes first, before the stretch and the turn.
    pub mirrored: bool,
    /// The turn, from −180 to 180.
    pub degrees_clockwise: f64,
    /// The factor by which lengths grow: the root of the factor for areas.
    pub scale: f64,
    /// The longest axis of what a circle becomes, over the shortest. It is 1 if the circle stays one.
    pub stretch: f64,
    /// The direction in the fixed image that grows most, clockwise from the x axis, from −90 to 90.
    pub stretch_degrees: f64,
    /// By how much the right angle between the x axis and the y axis closes.
    pub shear_degrees: f64,
    /// The largest scale in the image over the smallest. It is 1 if there is no perspective.
    pub perspective: f64,
    /// The farthest that the bend moves a point, in pixels of the fixed image.
    pub bend: f64,
}

impl MotionSummary {
    /// Describes `transform` over a fixed image of `size`.
    pub fn of(transform: &Transform, size: [usize; 2]) -> Self {
        let (matrix, whole) = (&transform.matrix, Rect::of_image(size));
        let pose = Pose::of(matrix, whole.centre());
        let [shift_x, shift_y] = pose.shift();
        // The squared lengths of the images of the two axes, and their dot product.
        let [[xx, xy], [yx, yy]] = matrix.jacobian(pose.from);
        let (across, down, mixed) = (xx * xx + yx * yx, xy * xy + yy * yy, xx * xy + yx * yy);
        let excess = ((across - down) / 2.0).hypot(mixed);
        let is_round = excess < 1e-9 * across;
        // A corner behind the horizon has no scale, and `min` and `max` pass over it.
        let scales = || whole.lattice(3).map(|point| Pose::of(matrix, point).scale);
        let bend = transform
            .bend
            .iter()
            .flat_map(|bend| whole.lattice(50).map(|point| distance(bend.at(point), [0.0; 2])));
        Self {
            from: pose.from,
            shift_x,
            shift_y,
            mirrored: pose.mirrored,
            degrees_clockwise: pose.degrees,
            scale: pose.scale,
            stretch: if is_round { 1.0 } else { (across.midpoint(down) + excess) / pose.scale.powi(2) },
            stretch_degrees: if is_round {
                0.0
            } else {
                (2.0 * mixed).atan2(across - down).to_degrees() / 2.0
            },
            shear_degrees: if is_round { 0.0 } else { mixed.atan2(pose.scale.powi(2)).to_degrees() },
            perspective: scales().fold(0.0, f64::max) / scales().fold(f64::INFINITY, f64::min),
            bend: bend.fold(0.0, f64::max),
        }
    }
}
