//! Two frames of one camera may hold a layer that stays still and a layer that moves. This finds which is the scene.
//!
//! Whatever is fixed to the sensor or to the file matches at exactly no motion, and so does a scene from a tripod.
//! They differ in what else there is: behind a fixed pattern the scene moves everywhere, and in front of a still
//! scene a subject moves in one place.
//!
//! | The part that has changed | Answer |
//! |---|---|
//! | It moves, and the still layer lies over it or only beside it | Its motion |
//! | It moves in a small part of the picture, and hides the still layer there | No motion, since it is a subject |
//! | It moves, and neither of those clearly holds | Ambiguous, with both motions |
//! | It is most of the picture, and matches nowhere | Unrelated |
//! | It is very small, or it matches without moving | No motion |

use super::suppress::Filtered;
use crate::align::options::Options;
use crate::align::prepare::PreparedPair;
use crate::align::progress::Progress;
use crate::align::refine::{CostVolume, SEARCH_RADIUS};
use crate::align::result::Reason;
use crate::align::search::{Method, Search};
use crate::align::thresholds::{CLEAR_DIFFERENCE, UNMOVED};
use crate::align::verify::{Answer, Verdict, is_significant, verify};
use crate::geometry::{Ellipse, Matrix, Model, Point};
use std::ops::Range;

/// The still layer is within this many pixels of no motion. A scene that has moved seldom is.
const EXACTLY_STILL: f64 = 0.3;
/// A fit that lies between two layers leaves a residual of over this many pixels. One layer alone leaves about 0.05.
const ONE_LAYER: f64 = 0.2;
/// A moving layer that spreads over more than this share of the detail is the scene.
const SCENE_SPREAD: f64 = 0.6;
/// One that spreads over less than this share may be a subject.
pub const SUBJECT_SPREAD: f64 = 0.4;

/// The verdict on the scene's motion.
pub struct Scene {
    pub verdict: Verdict,
    /// The images without their fixed pattern, if the verdict rests on those.
    pub filtered: Option<Filtered>,
    /// Whether the scene is too faint behind its pattern for a bend, which would follow the pattern or the noise.
    pub is_faint: bool,
}

impl Scene {
    pub fn unfiltered(verdict: Verdict) -> Self {
        Self { verdict, filtered: None, is_faint: false }
    }

    pub fn faint(verdict: Verdict) -> Self {
        Self { is_faint: true, ..Self::unfiltered(verdict) }
    }

    /// The images that the verdict rests on: the filtered ones, or else the `originals`.
    pub fn images<'a>(&'a self, originals: &PreparedPair<'a>) -> PreparedPair<'a> {
        self.filtered.as_ref().map_or(*originals, Filtered::pair)
    }
}

/// Whether the answer is no motion between images of one size, so that it may be a fixed pattern's.
pub fn is_unmoved(pair: &PreparedPair, verdict: &Verdict) -> bool {
    let is_related = verdict.reason() != Some(Reason::Unrelated);
    is_related && pair.is_one_size() && verdict.best.is_some_and(|best| pair.is_still(&best.matrix))
}

/// Looks for a still layer and a moving one, and decides which is the scene.
///
/// `None` if nothing is exactly still, so that the images need an ordinary search.
pub fn separate_layers(pair: &PreparedPair, options: &Options, progress: Progress) -> Option<Scene> {
    let mut still = verify_still_layer(pair, options.model)?;
    let Answer { matrix: still_matrix, residual, .. } = still.best?;
    let is_exactly_still = pair.are_within(&still_matrix, &Matrix::IDENTITY, EXACTLY_STILL);
    // A scene that has moved a little leaves its slopes in what has changed, and those match at too long a motion.
    if !is_exactly_still && residual < ONE_LAYER && still.reason().is_none() {
        return None;
    }
    let filtered = Filtered::new(pair);
    let layers = Layers::new(&filtered)?;
    // A start at no motion chooses the still layer.
    if options.start.is_some_and(|start| pair.is_still(&start)) {
        return Some(Scene::unfiltered(still));
    }
    let is_overlay = is_exactly_still && layers.has_changed() && layers.is_overlay(pair);

    // Under an overlay the pictures may differ in any way. Two frames of one camera differ little.
    let methods = if is_overlay { Method::all(pair, options.model) } else { Method::FOR_FRAMES.to_vec() };
    let mut moving = match options.start.is_some() || is_overlay || layers.has_changed() {
        true => Search::for_moving_layer(filtered.pair(), options).run(&methods, progress),
        false => Verdict::UNRELATED,
    };
    let found =
        moving.best.filter(|best| moving.reason() != Some(Reason::Unrelated) && !pair.is_still(&best.matrix));
    let Some((found, inliers)) = found.and_then(|found| Some((found, layers.moving_inliers(&found)?))) else {
        // Nothing moves. If the pictures under the overlay differ, then the overlay is all that they share.
        if is_overlay {
            still.refuse(Reason::Unrelated);
        }
        return is_exactly_still.then_some(Scene::unfiltered(still));
    };
    if !is_exactly_still {
        // A pattern has drawn the first fit aside, or that fit is the scene's own, and the more exact of the two.
        let is_other_motion = !pair.are_within(&still_matrix, &found.matrix, UNMOVED);
        return (moving.reason().is_none() && is_other_motion).then_some(Scene::unfiltered(moving));
    }
    match if options.start.is_some() { SceneLayer::Moving } else { layers.scene(&inliers) } {
        SceneLayer::Still => return Some(Scene::unfiltered(still)),
        SceneLayer::Moving => {}
        SceneLayer::Either => {
            moving.refuse(Reason::Ambiguous);
            moving.rivals.push(still_matrix);
        }
    }
    Some(Scene { is_faint: !moving.is_conclusive(), verdict: moving, filtered: Some(filtered) })
}

/// The verdict on the motion near none, if it is beyond chance.
fn verify_still_layer(pair: &PreparedPair, model: Option<Model>) -> Option<Verdict> {
    /// A pattern is mostly fine detail, so it is looked for where the image has about this side.
    const FINE_SIDE: f64 = 400.0;
    let candidate =
        pair.candidate_at(&Matrix::IDENTITY, pair.level_of(&pair.overlap(&Matrix::IDENTITY)?, FINE_SIDE))?;
    is_significant(&candidate).then(|| verify(pair, candidate, model))
}

/// Which layer is the scene.
enum SceneLayer {
    Still,
    Moving,
    Either,
}

/// The cost volumes of two frames at no motion.
struct Layers<'a> {
    /// What has changed between the frames.
    changed: PreparedPair<'a>,
    level: usize,
    /// The volume of the frames as they are, that of what has changed, and that of the frames at a coarse level.
    whole: CostVolume,
    rest: CostVolume,
    coarse: CostVolume,
}

impl<'a> Layers<'a> {
    fn new(filtered: &'a Filtered) -> Option<Self> {
        /// The sides of the overlap, in pixels, at which the layers are mapped and at which large shapes are compared.
        const SIDES: [f64; 2] = [160.0, 160.0 / 3.0];
        let [whole, changed] =
            [&filtered.repaired, &filtered.changed].map(|images| PreparedPair::of(images.each_ref()));
        let overlap = whole.overlap(&Matrix::IDENTITY)?;
        let [level, coarse] = SIDES.map(|side| whole.level_of(&overlap, side));
        let volume = |pair: PreparedPair, level| pair.cost_volume(&Matrix::IDENTITY, level);
        Some(Self {
            changed,
            level,
            whole: volume(whole, level)?,
            rest: volume(changed, level)?,
            coarse: volume(whole, coarse)?,
        })
    }

    /// Whether the frames differ by more than noise anywhere.
    fn has_changed(&self) -> bool {
        /// The share of the contrast that may be left when filtering has found only noise.
        const NOISE: f32 = 0.005;
        self.rest.clear_contrast() > NOISE * self.whole.clear_contrast()
    }

    /// Whether the still layer is only laid over pictures that differ: most of the detail has changed, or the large
    /// shapes have, and what has changed does not match where it is.
    fn is_overlay(&self, frames: &PreparedPair) -> bool {
        /// A block has changed if this share of its contrast has.
        const MUCH: f32 = 0.3;
        /// Unrelated blocks agree by about 0.1, and a scene that is lit anew by over 0.5.
        const POOR_AGREEMENT: f64 = 0.33;
        /// Filtering leaves under this share of the evidence of a layer whose pixels are identical.
        const FILTERED_AWAY: f64 = 0.43;
        /// The overlay may be the strongest detail by far, so blocks count from this share of the usual contrast.
        const DIM: f32 = 0.25;
        let clear = self.whole.clear_contrast() * DIM;
        let detailed =
            || self.whole.blocks.iter().zip(&self.rest.blocks).filter(|(block, _)| block.contrast > clear);
        let changed = detailed().filter(|(block, rest)| rest.contrast > MUCH * block.contrast).count();
        let [rest, coarse] = [&self.rest, &self.coarse].map(|volume| volume.support(&Matrix::IDENTITY));
        let whole =
            frames.candidate_at(&Matrix::IDENTITY, self.level).map_or(rest, |unmoved| unmoved.support);
        let differs = 2 * changed > detailed().count() || coarse.agreement < POOR_AGREEMENT;
        // A faint likeness between two modalities is not in identical pixels, so filtering leaves most of it.
        differs
            && rest.agreement < POOR_AGREEMENT
            && rest.evidence < FILTERED_AWAY * whole.evidence.max(0.0) + CLEAR_DIFFERENCE
    }

    /// The places that match under the motion of the `moved` layer.
    ///
    /// `None` if it is no layer of its own: what has changed matches better where it is, or matches itself under
    /// that motion, as a tiled watermark does.
    fn moving_inliers(&self, moved: &Answer) -> Option<Vec<Point>> {
        let (matrix, level) = (&moved.matrix, moved.level.min(self.level));
        let volume = self.changed.cost_volume(matrix, level)?;
        let support = volume.support(matrix);
        let unmoved = self.changed.candidate_at(&Matrix::IDENTITY, level)?.support;
        let is_far = !self.changed.are_within(matrix, &Matrix::IDENTITY, SEARCH_RADIUS as f64 * volume.step);
        let repeats = || {
            PreparedPair::of([self.changed.fixed; 2])
                .candidate_at(matrix, level)
                .is_some_and(|with_itself| 2.0 * with_itself.support.evidence > support.evidence)
        };
        (support.agreement > unmoved.agreement && !(is_far && repeats())).then(|| volume.inliers())
    }

    /// Tells the scene from the extent of the moving layer, which has these `inliers`, and from whether it hides the other.
    fn scene(&self, inliers: &[Point]) -> SceneLayer {
        /// The inner part of the moving layer, as a share of its radius.
        const INNER: f64 = 0.7;
        /// The layer is opaque if still places are under this share as dense there as they are outside it.
        const HIDDEN: f64 = 0.4;
        let (region, still) = (Ellipse::around(inliers), self.whole.inliers());
        let all: Vec<Point> = self.whole.blocks.iter().map(|block| block.at).collect();
        let density = |radii: Range<f64>| {
            let count = |points: &[Point]| {
                points.iter().filter(|&&point| radii.contains(&region.radius_of(point))).count()
            };
            count(&still) as f64 / (count(&all) + 1) as f64
        };
        // A subject hides what is still behind it. A pattern lies as densely over the moving layer as beside it.
        let is_opaque = density(0.0..INNER) < HIDDEN * density(1.0..f64::INFINITY);
        // Around a subject, whatever is still belongs to the picture, however dim it is.
        let picture = [self.whole.detailed(), if is_opaque { still } else { Vec::new() }].concat();
        let spread = region.area() / Ellipse::around(&picture).area();
        match is_opaque {
            true if spread < SUBJECT_SPREAD => SceneLayer::Still,
            true if spread > SCENE_SPREAD => SceneLayer::Moving,
            false if spread > SUBJECT_SPREAD / 2.0 => SceneLayer::Moving,
            _ => SceneLayer::Either,
        }
    }
}
