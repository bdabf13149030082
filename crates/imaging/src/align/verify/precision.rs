//! The test of precision: the match must get clearly worse one tolerance away, even in its least certain direction.
//!
//! A straight edge fails it because it can slide, and a round spot because it can turn.

use super::verdict::Answer;
use crate::align::prepare::PreparedPair;
use crate::align::refine::{CostVolume, MATRIX_TILES, Tiles, mean_curvature, thinned};
use crate::align::thresholds::CLEAR_DIFFERENCE;
use crate::fitting::Step;
use crate::geometry::{Matrix, Model};

/// The test by blocks, for changes within `model` to the motion of `volume`.
pub fn risk_of_imprecision(volume: &CostVolume, model: Model, tolerance: f64) -> f64 {
    /// The blocks' curvature is taken over this standard deviation, which is the least distance that is probed.
    const SIGMA: f32 = 1.0;
    let Some(step) = volume.newton_step(&volume.matrix, model, SIGMA) else { return f64::INFINITY };
    let [left, right] =
        probes(&step, &volume.matrix, volume, tolerance).map(|other| volume.support(&other).evidence);
    CLEAR_DIFFERENCE / (volume.support(&volume.matrix).evidence - left.midpoint(right)).max(0.0)
}

/// The test by tiles, for a few plain shapes. Blocks cannot turn, so to them a round shape seems to fix a turn.
pub fn risk_for_plain_shapes(
    pair: &PreparedPair,
    volume: &CostVolume,
    answer: &Answer,
    model: Model,
    tolerance: f64,
) -> f64 {
    /// The share of their mean curvature that the tiles must lose. A round shape that is turned loses next to none.
    const CLEAR_SHARE: f64 = 0.05;
    let Some(overlap) = pair.overlap(&answer.matrix) else { return f64::INFINITY };
    let tiles = Tiles::new(pair, &overlap, answer.level, MATRIX_TILES);
    let at_answer = tiles.constraints(&answer.matrix.into());
    let Some(step) = Step::new(&at_answer, model, &volume.rect) else { return f64::INFINITY };
    let [left, right] = probes(&step, &answer.matrix, volume, tolerance)
        .map(|other| mean_curvature(&tiles.constraints(&other.into())));
    CLEAR_SHARE / (1.0 - left.max(right) / mean_curvature(&at_answer)).max(0.0)
}

/// The least certain motions on either side of `matrix`, a `tolerance` away or a pixel of the level if that is more.
fn probes(step: &Step, matrix: &Matrix, volume: &CostVolume, tolerance: f64) -> [Matrix; 2] {
    step.least_certain(matrix, &thinned(&volume.detailed()), tolerance.max(volume.step))
}
