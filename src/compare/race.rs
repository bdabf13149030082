//! A pair of the user's images as a problem for the registration lab.

use super::Preview;
use crate::imaging::{Image, Raster, shrink_grey};
use crate::registration::{Matrix, Model};

/// The longest side of the fixed image in a race.
const RACED: f64 = 256.0;
/// A race starts this far from the alignment: a shift, degrees, and a change of scale.
const NUDGE: [f64; 8] = [5.0, -4.0, 3.0, 0.02, 0.0, 0.0, 0.0, 0.0];
/// A stretch or a tilt that moves a corner by under this many pixels is left out of the race's model.
const NEGLIGIBLE: f64 = 0.01;

/// Small grey copies of two images, with the motion between them.
pub struct RaceSetup {
    /// The fixed image, and the moving one.
    pub images: [Image; 2],
    /// The simplest model that holds the motion, and at least a similarity.
    pub model: Model,
    /// The motion, as that model's parameters.
    pub found: Vec<f64>,
    /// Parameters a few pixels from those.
    pub start: Vec<f64>,
}

impl RaceSetup {
    /// The lab's models cannot mirror, so a moving image that `matrix` mirrors is flipped back.
    pub fn new<R: Raster>(fixed: &Preview<R>, moving: &Preview<R>, matrix: &Matrix) -> Self {
        let (large, other) = (fixed.full.layout(), moving.full.layout());
        let step = large.step_to_fit(RACED);
        let growth = area_ratio(matrix, large.centre());
        let alike = step * growth.abs().sqrt();
        let moving_step = alike.max(other.step_to_fit(4.0 * RACED)).min(other.step_to_fit(RACED / 8.0));
        let (first, mut second) = (shrink_grey(&fixed.full, step), shrink_grey(&moving.full, moving_step));
        let [x, y] = second.centre();
        let mut centred = Matrix::translation(first.centre())
            .then(&Matrix::zoom(step))
            .then(matrix)
            .then(&Matrix::zoom(moving_step.recip()))
            .then(&Matrix::translation([-x, -y]));
        if growth < 0.0 {
            let width = second.width();
            second.data_mut().chunks_exact_mut(width).for_each(<[f32]>::reverse);
            centred.0[0] = centred.0[0].map(|entry| -entry);
        }

        let [[a, b, x], [c, d, y], [tilt_x, tilt_y, _]] =
            centred.0.map(|row| row.map(|entry| entry / centred.0[2][2]));
        let (cos, sin, stretch, shear) = ((a + d) / 2.0, (c - b) / 2.0, (a - d) / 2.0, (b + c) / 2.0);
        let model = match (tilt_x.hypot(tilt_y) * RACED * RACED, stretch.hypot(shear) * RACED) {
            (tilt, _) if tilt > NEGLIGIBLE => Model::Projective,
            (_, skew) if skew > NEGLIGIBLE => Model::Affine,
            _ => Model::Similarity,
        };
        let params = [x, y, sin.atan2(cos).to_degrees(), sin.hypot(cos), stretch, shear, tilt_x, tilt_y];
        let found = params[..model.names().len()].to_vec();
        let start = found.iter().zip(NUDGE).map(|(param, nudge)| param + nudge).collect();
        Self { images: [first, second], model, found, start }
    }
}

/// The area that one pixel becomes at `point`. It is negative if the matrix mirrors.
fn area_ratio(matrix: &Matrix, [x, y]: [f64; 2]) -> f64 {
    let [here, right, below] = [[x, y], [x + 1.0, y], [x, y + 1.0]].map(|point| matrix.apply(point));
    (right[0] - here[0]) * (below[1] - here[1]) - (right[1] - here[1]) * (below[0] - here[0])
}
