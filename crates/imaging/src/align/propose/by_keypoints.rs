//! Guesses from matched keypoints: between the images as they are, and with either seen from the side.

use super::consensus::{CLEAR_INLIERS, Consensus, find_consensus};
use super::correspondences::match_keypoints;
use super::guess::Guess;
use crate::align::prepare::{Keypoint, Prepared, PreparedPair, detect_keypoints};
use crate::geometry::{Matrix, Rect};
use crate::resampling::{Level, Pyramid, resample_linear};

/// The guesses from the keypoints of all levels of up to `pixels`, mirrored or not. A score is a count of inliers.
pub fn guess_by_keypoints(pair: &PreparedPair, pixels: usize) -> Vec<Guess> {
    let matches = match_keypoints(&pair.fixed.keypoints(pixels), &pair.moving.keypoints(pixels));
    worth_trying(matches.iter().flat_map(|matches| find_consensus(matches, &pair.fixed.content)).collect())
}

/// The guesses between views of the two images that are squeezed in one direction after another, as in ASIFT
/// (Morel and Yu, 2009).
///
/// Each image's tilt undoes a part of the difference, so together they reach the square of [`TILT`].
pub fn guess_by_tilted_views(pair: &PreparedPair, pixels: usize) -> Vec<Guess> {
    let [fixed, moving] = [pair.fixed, pair.moving].map(|image| views_of(image, pixels));
    let best_between = |first: &TiltedView, second: &TiltedView| {
        let [matches, _mirrored] =
            match_keypoints(&Vec::from_iter(&first.keypoints), &Vec::from_iter(&second.keypoints));
        let best = *find_consensus(&matches, &first.rect).first()?;
        Some(Consensus { matrix: first.to_view.then(&best.matrix).then(&second.from_view), ..best })
    };
    worth_trying(
        fixed
            .iter()
            .flat_map(|first| moving.iter().filter_map(|second| best_between(first, second)))
            .collect(),
    )
}

/// Whether one of the guesses from keypoints has so many inliers that the scene is no repeating pattern.
///
/// A keypoint is matched only if it looks like no other, so a pattern gives few matches.
pub fn rules_out_repeats(guesses: &[Guess]) -> bool {
    guesses.iter().any(|guess| guess.score >= CLEAR_INLIERS as f64)
}

fn worth_trying(motions: Vec<Consensus>) -> Vec<Guess> {
    /// Three correspondences agree on some motion by chance.
    const LEAST_INLIERS: usize = 4;
    /// A motion with this many times fewer inliers than the best is no rival to it.
    const FAR_BEHIND: usize = 5;
    let most = motions.iter().map(|motion| motion.inliers).max().unwrap_or(0);
    let kept = motions.into_iter().filter(|motion| motion.inliers >= LEAST_INLIERS.max(most / FAR_BEHIND));
    kept.map(|Consensus { matrix, inliers }| Guess { score: inliers as f64, matrix }).collect()
}

/// The factor by which a view is squeezed. Descriptors still match under a squeeze of about its square root.
const TILT: f64 = 2.3;

/// The keypoints of an image as it would look from one side.
struct TiltedView {
    keypoints: Vec<Keypoint>,
    rect: Rect,
    to_view: Matrix,
    from_view: Matrix,
}

/// The view from the front, and those from five sides, of an image that is shrunk to at most `pixels`.
fn views_of(image: &Prepared, pixels: usize) -> Vec<TiltedView> {
    /// Directions are 36° apart, so that the nearest one is never off by more than descriptors can bear.
    const DIRECTIONS: usize = 5;
    /// The pairs of views are many, so only the strongest keypoints take part.
    const MOST_A_LEVEL: usize = 140;
    let step = (image.whole.area() / pixels as f64).sqrt().max(image.finest_step());
    let view = |direction: usize| {
        let tilt = if direction == 0 { 1.0 } else { TILT };
        let (sin, cos) = (std::f64::consts::PI * direction as f64 / DIRECTIONS as f64).sin_cos();
        let squeeze = Matrix([[cos / tilt, sin / tilt, 0.0], [-sin, cos, 0.0], [0.0, 0.0, step]]);
        let around = image.content.mapped(&squeeze);
        let to_view = squeeze.about([0.0; 2], around.low.map(|low| -low));
        // A long strip, seen along its diagonal, would fill a huge rectangle.
        let from_view = to_view.inverse().filter(|_| around.area() < 2.0 * pixels as f64)?;
        let (source, size) =
            (image.level_near(step * tilt.sqrt()), around.size().map(|length| length as usize + 1));
        let mut image = resample_linear(
            &source.image,
            size,
            &Matrix::IDENTITY,
            None,
            &from_view.then(&source.to_level()),
        );
        // A straight edge makes no keypoint, and a pyramid with no missing data is much quicker to build.
        image.data_mut().iter_mut().for_each(|pixel| *pixel = if pixel.is_nan() { 0.5 } else { *pixel });
        let levels = Pyramid::new(Level { image, step: 1.0 }).levels;
        let keypoints = levels.iter().flat_map(|level| detect_keypoints(level, MOST_A_LEVEL)).collect();
        Some(TiltedView { keypoints, rect: Rect { low: [0.0; 2], high: around.size() }, to_view, from_view })
    };
    (0..=DIRECTIONS).filter_map(view).collect()
}
