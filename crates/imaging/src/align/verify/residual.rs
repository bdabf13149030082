//! What the test of fit measures: how far the images still disagree under a motion.

use crate::align::prepare::PreparedPair;
use crate::align::refine::{BLOCK_SIDE, CostVolume, Landmark, SEARCH_RADIUS};
use crate::align::thresholds::RESIDUAL_QUANTILE;
use crate::geometry::{Matrix, Point, Transform, distance};
use crate::statistics::quantile;

/// The distance within which [`RESIDUAL_QUANTILE`] of the places lie from where a motion puts them, in pixels of the
/// fixed image.
///
/// The cost `volume` is around the transform `measured`. The motion is that with `matrix` in place of its own.
/// `by_tiles` is the mean residual of the tiles under it.
pub fn measure_residual(
    pair: &PreparedPair,
    measured: &Transform,
    volume: &CostVolume,
    matrix: &Matrix,
    by_tiles: f64,
) -> f64 {
    let (by_blocks, least) = (block_residual(pair, measured, volume, matrix), volume.resolution());
    // The tiles decide below what blocks can measure. Noise scatters tiles too, so the blocks still bound the answer.
    if by_blocks >= least { by_blocks } else { by_tiles.min(by_blocks.max(least / 2.0)) }
}

/// The distance within which [`RESIDUAL_QUANTILE`] of all the detail lies, in pixels of the fixed image.
///
/// [`measure_residual`] sees only what is within the blocks' reach. Here each place that does not match at `level` is
/// looked for an octave coarser, and so on. One that matches at no level is taken to be as far off as the nearest
/// matches are, once for each block between it and them. So a cloud over an exact match adds little, and the far side
/// of a fold much. `measured` is what [`measure_residual`] gave.
pub fn overall_residual(pair: &PreparedPair, transform: &Transform, level: usize, measured: f64) -> f64 {
    /// An overlap with a shorter side than this, in pixels of a level, has too few blocks for a landmark.
    const COARSEST_SIDE: f64 = 45.0;
    /// The median of so many matches is not swayed by one at the rim of a cloud.
    const NEAREST: usize = 5;
    let Some(overlap) = pair.overlap(&transform.matrix) else { return measured };
    let (mut errors, mut matched, mut unmatched) = (Vec::new(), Vec::new(), Vec::new());
    for own in (level..=pair.level_of(&overlap, COARSEST_SIDE).max(level)).step_by(2) {
        let volume = CostVolume::new(pair, transform, &overlap, own);
        if own == level {
            unmatched = volume.detailed();
        }
        let reach = (BLOCK_SIDE as f64 / 2.0) * volume.step;
        let is_on =
            |block: Point, place: Point| (0..2).all(|axis| (block[axis] - place[axis]).abs() <= reach);
        let (marks, inliers) = (Vec::from_iter(scene_landmarks(pair, transform, &volume)), volume.inliers());
        unmatched.retain(|&place| {
            let error =
                marks.iter().find(|mark| is_on(mark.at, place)).map(|mark| distance(mark.at, mark.place()));
            let error = error.or_else(|| {
                inliers.iter().any(|&at| is_on(at, place)).then_some(if own == level {
                    measured
                } else {
                    volume.resolution()
                })
            });
            errors.extend(error);
            matched.extend(error.map(|error| (place, error)));
            error.is_none()
        });
    }
    let guess = |place: Point| {
        let mut near = Vec::from_iter(matched.iter().map(|&(other, error)| (distance(place, other), error)));
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let blocks = near.first()?.0 / (BLOCK_SIDE as f64 * pair.step(level));
        Some(blocks * quantile(near.iter().take(NEAREST).map(|&(_, error)| error).collect(), 0.5))
    };
    errors.extend(unmatched.into_iter().filter_map(guess));
    quantile(errors, RESIDUAL_QUANTILE).max(measured)
}

/// The landmarks of a `volume` around `transform`, without those that lie where a fixed pattern would put them.
fn scene_landmarks<'a>(
    pair: &PreparedPair,
    transform: &Transform,
    volume: &'a CostVolume,
) -> impl Iterator<Item = &'a Landmark> {
    let is_filtered = pair.originals.is_some();
    let is_scene =
        move |mark: &&Landmark| !is_filtered || distance(mark.at, transform.map(mark.place())) > volume.step;
    volume.landmarks().iter().filter(is_scene)
}

fn block_residual(pair: &PreparedPair, measured: &Transform, volume: &CostVolume, matrix: &Matrix) -> f64 {
    let (Some(overlap), Some(back)) = (pair.overlap(&measured.matrix), matrix.inverse()) else {
        return f64::INFINITY;
    };
    let change = measured.matrix.then(&back);
    // A place behind the horizon is NaN, and counts as the farthest.
    let error = |at: Point, place: Point| distance(at, change.apply(place)).min(f64::MAX);
    let errors_of_landmarks = |volume: &CostVolume, least_shift: f64| -> Vec<f64> {
        scene_landmarks(pair, measured, volume)
            .filter(|mark| distance(mark.at, mark.place()) >= least_shift)
            .map(|mark| error(mark.at, mark.place()))
            .collect()
    };
    let volume_of = |images: &PreparedPair, step: f64| {
        CostVolume::new(images, measured, &overlap, pair.fixed.pyramid.nearest(step))
    };
    let residual_of = |images: &PreparedPair, fine: &CostVolume| {
        let mut errors = errors_of_landmarks(fine, 0.0);
        // A faint match has few landmarks, of which some are chance. The blocks that match alone outvote those.
        let inliers = fine.inliers().into_iter().skip(errors.len());
        errors.extend(inliers.map(|at| error(at, at)));
        // What lies beyond the blocks' reach is measured an octave coarser, where each block stands for four.
        let beyond = (SEARCH_RADIUS as f64 - 0.5) * fine.step;
        errors.extend(errors_of_landmarks(&volume_of(images, 2.0 * fine.step), beyond).repeat(4));
        quantile(errors, RESIDUAL_QUANTILE).max(0.0)
    };
    // Filtering and the pattern itself can each only add to the residual, so the smaller of the two is the truer.
    let originals = pair.originals.map(PreparedPair::of);
    let unfiltered =
        originals.map_or(f64::INFINITY, |images| residual_of(&images, &volume_of(&images, volume.step)));
    residual_of(pair, volume).min(unfiltered)
}
