//! The motions that keypoints vote for: between the images as they are, and with one seen from the side.

use super::keypoints::{Keypoint, detect};
use super::pair::PreparedPair;
use super::plane::resample;
use super::prepared::Prepared;
use super::{consensus, links};
use crate::geometry::Matrix;
use crate::geometry::{Rect, between};
use crate::resampling::{Level, Pyramid};

/// The motions that have enough votes to be tried, each with its votes.
pub struct VotedMotions(pub Vec<(f64, Matrix)>);

impl VotedMotions {
    fn of(votes: Vec<(usize, Matrix)>) -> Self {
        /// Three links agree on some motion by chance.
        const FEWEST: usize = 4;
        let most = votes.iter().map(|vote| vote.0).max().unwrap_or(0);
        let tried = votes.into_iter().filter(|vote| vote.0 >= FEWEST.max(most / 5));
        Self(tried.map(|(votes, matrix)| (votes as f64, matrix)).collect())
    }

    /// Whether a motion has so many votes that the scene is no repeating pattern.
    ///
    /// A keypoint is linked only if it looks like no other, so a pattern gives few links.
    pub fn is_clear(&self) -> bool {
        self.0.iter().any(|vote| vote.0 >= consensus::CLEAR_VOTES as f64)
    }
}

/// The vote of the keypoints of all levels of up to `pixels`, mirrored or not.
pub fn upright(pair: &PreparedPair, pixels: usize) -> VotedMotions {
    let links = links::link(&pair.fixed.keypoints(pixels), &pair.moving.keypoints(pixels));
    VotedMotions::of(links.iter().flat_map(|links| consensus::propose(links, &pair.fixed.content)).collect())
}

/// The vote between views of the two images that are squeezed in one direction after another, as in ASIFT.
///
/// Each image's tilt undoes a part of the difference, so together they reach the square of [`TILT`].
pub fn tilted(pair: &PreparedPair, pixels: usize) -> VotedMotions {
    let [fixed, moving] = [pair.fixed, pair.moving].map(|image| views_of(image, pixels));
    let mut votes = Vec::new();
    for (first, second) in fixed.iter().flat_map(|first| moving.iter().map(move |second| (first, second))) {
        let [own, others] = [first, second].map(|view| view.keypoints.iter().collect::<Vec<_>>());
        let [links, _] = links::link(&own, &others);
        let best = consensus::propose(&links, &first.rect).into_iter().take(1);
        votes
            .extend(best.map(|(votes, matrix)| (votes, first.to_view.then(&matrix).then(&second.from_view))));
    }
    VotedMotions::of(votes)
}

/// The factor by which a view is squeezed. Descriptions still match under a squeeze of about its square root.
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
    const DIRECTIONS: usize = 5;
    /// The pairs of views are many, so only the strongest keypoints take part.
    const MOST_A_LEVEL: usize = 140;
    let step = (image.whole.area() / pixels as f64).sqrt().max(image.finest_step());
    let view = |direction: usize| {
        let tilt = if direction == 0 { 1.0 } else { TILT };
        let (sin, cos) = (std::f64::consts::PI * direction as f64 / DIRECTIONS as f64).sin_cos();
        let squeeze = Matrix([[cos / tilt, sin / tilt, 0.0], [-sin, cos, 0.0], [0.0, 0.0, step]]);
        let around = image.content.mapped(&squeeze);
        let to_view = between([0.0; 2], &squeeze, around.low.map(|low| -low));
        // A long strip, seen along its diagonal, would fill a huge rectangle.
        let from_view = to_view.inverse().filter(|_| around.area() < 2.0 * pixels as f64)?;
        let (source, size) =
            (image.level_near(step * tilt.sqrt()), around.size().map(|length| length as usize + 1));
        let mut image = resample(
            &source.image,
            size,
            &Matrix::IDENTITY,
            None,
            &from_view.then(&Matrix(source.to_level())),
        );
        // A straight edge makes no keypoint, and a pyramid with no missing data is much quicker to build.
        image.data_mut().iter_mut().for_each(|shade| *shade = if shade.is_nan() { 0.5 } else { *shade });
        let levels = Pyramid::new(Level { image, step: 1.0 }).levels;
        let keypoints = levels.iter().flat_map(|level| detect(level, MOST_A_LEVEL)).collect();
        Some(TiltedView { keypoints, rect: Rect { low: [0.0; 2], high: around.size() }, to_view, from_view })
    };
    (0..=DIRECTIONS).filter_map(view).collect()
}
