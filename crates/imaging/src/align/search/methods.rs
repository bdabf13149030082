//! The ways to propose motions, and the order in which each kind of search tries them.

use crate::align::prepare::PreparedPair;
use crate::align::propose::{
    Guess, Sweep, guess_by_constellation, guess_by_keypoints, guess_by_tilted_views, rules_out_repeats,
};
use crate::geometry::{Model, Pose};
use std::ops::Range;

/// The most pixels of the levels in which keypoints are looked for, at three stages of the search. Each is an octave.
pub const COARSE: usize = 20_000;
pub const MEDIUM: usize = 80_000;
pub const FINE: usize = 320_000;

/// Every turn, and scales from a half to two.
const EVERYWHERE: Sweep = Sweep {
    side: 44.0,
    cells: 64 * 64,
    degrees: 0.0,
    scale: 1.0,
    turn_range: 180.0,
    scale_range: 2.0,
    mirrored: false,
};
/// Finer, for the small turns and changes of scale that most pairs have.
const NEARBY: Sweep =
    Sweep { side: 80.0, cells: 128 * 128, turn_range: 20.0, scale_range: 1.2, ..EVERYWHERE };
/// Around a zoom that the images' sizes suggest. It allows for a crop as well as a resizing.
const RESIZED: Sweep = Sweep { scale_range: 1.25, ..EVERYWHERE };
/// A mirrored image is nearly always the same picture flipped, so few scales are tried.
const MIRRORED: Sweep = Sweep { mirrored: true, scale_range: 1.1, ..EVERYWHERE };
/// Between two frames, a camera turns and zooms only a little.
const BETWEEN_FRAMES: Sweep = Sweep { turn_range: 6.0, scale_range: 1.05, ..NEARBY };
/// Images whose sides are in this ratio differ by about what [`NEARBY`] covers.
const LIKE_SIZES: Range<f64> = 0.8..1.25;

/// One way to propose motions.
#[derive(Clone, Copy)]
pub enum Method {
    /// Keypoints of the levels of up to so many pixels.
    Keypoints(usize),
    /// Keypoints of the images as they would look from the side.
    TiltedViews,
    Sweep(Sweep),
    Constellation,
}

/// What one method has proposed.
pub struct Proposal {
    pub guesses: Vec<Guess>,
    /// The round of refinement at which they start. Only a sweep's guesses are rough enough to need the coarsest.
    pub first_round: usize,
    /// The most general model in which they are refined.
    pub model: Model,
    /// Whether the method would also have found any rival to its best guess.
    pub is_exhaustive: bool,
}

impl Method {
    /// The main methods only, for a second try.
    pub const MAIN: [Self; 2] = [Self::Keypoints(MEDIUM), Self::Sweep(EVERYWHERE)];
    /// The methods that suit two frames of one camera.
    pub const FOR_FRAMES: [Self; 4] =
        [Self::Keypoints(MEDIUM), Self::Sweep(BETWEEN_FRAMES), Self::Keypoints(FINE), Self::Constellation];

    /// All the methods that can find a motion of `model`, with the cheap and decisive ones first.
    pub fn all(pair: &PreparedPair, model: Option<Model>) -> Vec<Self> {
        let size_ratio = (pair.moving.whole.area() / pair.fixed.whole.area()).sqrt();
        let mut methods = vec![Self::Keypoints(COARSE), Self::Keypoints(MEDIUM), Self::Sweep(NEARBY)];
        if !LIKE_SIZES.contains(&size_ratio) {
            // One image may be the other one resized.
            methods.push(Self::Sweep(Sweep { scale: size_ratio, ..RESIZED }));
        }
        methods.extend([Self::Keypoints(FINE), Self::Constellation, Self::Sweep(EVERYWHERE)]);
        if model.is_none_or(|model| model >= Model::Affine) {
            methods.extend([Self::TiltedViews, Self::Sweep(MIRRORED)]);
        }
        methods
    }

    /// The methods for motions that turn and zoom about as `pose` does.
    pub fn near(&Pose { degrees, scale, mirrored, .. }: &Pose) -> [Self; 2] {
        [Self::Keypoints(MEDIUM), Self::Sweep(Sweep { degrees, scale, mirrored, ..NEARBY })]
    }

    /// Runs the method. A `model` that was asked for narrows only a sweep, since the others measure the whole motion.
    pub fn propose(self, pair: &PreparedPair, model: Option<Model>) -> Proposal {
        let precise = |guesses, model| Proposal { guesses, first_round: 1, model, is_exhaustive: true };
        match self {
            Self::Keypoints(pixels) => {
                let guesses = guess_by_keypoints(pair, pixels);
                Proposal { is_exhaustive: rules_out_repeats(&guesses), ..precise(guesses, Model::Projective) }
            }
            // There are 36 pairs of views, so each is kept smaller.
            Self::TiltedViews => precise(guess_by_tilted_views(pair, FINE / 2), Model::Projective),
            Self::Sweep(sweep) => {
                let model = model.unwrap_or(Model::Projective);
                Proposal { first_round: 0, ..precise(sweep.within(model).guesses(pair), model) }
            }
            Self::Constellation => {
                let [fixed, moving] = [pair.fixed, pair.moving].map(|image| image.keypoints(FINE));
                precise(
                    [false, true].map(|mirrored| guess_by_constellation(&fixed, &moving, mirrored)).concat(),
                    Model::Similarity,
                )
            }
        }
    }
}
