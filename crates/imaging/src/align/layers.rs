//! Two frames of one camera may hold a layer that stays still and a layer that moves. This finds which is the scene.
//!
//! Whatever is fixed to the sensor or to the file matches at exactly no motion, and so does a scene from a tripod.
//! They differ in what else there is: behind a fixed pattern the scene moves everywhere, and in front of a still
//! scene a subject moves in one place.

use super::blocks::REACH;
use super::judge::judge;
use super::pair::{PreparedPair, UNMOVED};
use super::prepared::Prepared;
use super::search::Search;
use super::still::{mended, what_changed};
use super::survey::Survey;
use super::verdict::{Answer, CLEAR_LOSS, Verdict, risk_of_chance};
use super::{Options, Reason};
use crate::geometry::{Ellipse, Point};
use crate::geometry::{Matrix, Model};
use std::ops::Range;

/// The still layer is within this many pixels of no motion. A scene that has moved seldom is.
const EXACTLY_STILL: f64 = 0.3;
/// A moving layer that spreads over more than this share of the detail is the scene.
const WIDE: f64 = 0.6;
/// One that spreads over less than this share may be a subject.
pub const NARROW: f64 = 0.4;
/// The side, in pixels, at which the layers are mapped.
const SIDE: f64 = 160.0;

/// Two images without their fixed pattern.
pub struct Filtered {
    mended: [Prepared; 2],
    changed: [Prepared; 2],
}

impl Filtered {
    pub fn pair(&self) -> PreparedPair<'_> {
        PreparedPair { originals: Some(self.mended.each_ref()), ..PreparedPair::of(self.changed.each_ref()) }
    }

    pub fn swapped(self) -> Self {
        let [mended, changed] = [self.mended, self.changed].map(|[first, second]| [second, first]);
        Self { mended, changed }
    }
}

/// Whether `matrix` leaves the fixed image within `pixels` of where it is.
pub fn is_within(pair: &PreparedPair, matrix: &Matrix, pixels: f64) -> bool {
    pair.fixed.content.gap(matrix, &Matrix::IDENTITY) < pixels * pair.fixed.finest_step()
}

/// Whether the answer is no motion between images of one size, so that it may be a fixed pattern's.
pub fn is_unmoved(pair: &PreparedPair, verdict: &Verdict) -> bool {
    let is_related = verdict.reason() != Some(Reason::Unrelated);
    is_related
        && pair.fixed.size() == pair.moving.size()
        && verdict.best.is_some_and(|best| is_within(pair, &best.matrix, UNMOVED))
}

/// The verdict on the scene's motion, and the images without their fixed pattern if they have one.
///
/// `None` if nothing is exactly still, so that the images need an ordinary search.
pub fn separate(
    pair: &PreparedPair,
    options: &Options,
    progress: &mut dyn FnMut(f64),
) -> Option<(Verdict, Option<Filtered>)> {
    let mut still = still_layer(pair, options.model)?;
    let mended = mended(pair);
    let filtered = Filtered { changed: what_changed(&PreparedPair::of(mended.each_ref())), mended };
    let layers = Layers::new(&filtered)?;
    let is_exact = is_within(pair, &still.best?.matrix, EXACTLY_STILL);
    let is_overlay = is_exact && layers.is_overlay(pair);

    let has_moved = |matrix: &Matrix| !is_within(pair, matrix, UNMOVED);
    let search = Search::new(filtered.pair(), options.model, &has_moved);
    let mut moved = match &options.start {
        Some(start) if !has_moved(start) => return Some((still, None)),
        Some(start) => search.around(start, progress),
        None if is_overlay => search.everywhere(progress),
        None if layers.has_changed() => search.between_frames(progress),
        None => Verdict::UNRELATED,
    };
    let found =
        moved.best.filter(|best| moved.reason() != Some(Reason::Unrelated) && has_moved(&best.matrix));
    let Some(matched) = found.and_then(|found| layers.moving_places(&found)) else {
        still.test(if is_overlay { f64::INFINITY } else { 0.0 }, Reason::Unrelated);
        return is_exact.then_some((still, None));
    };
    if !is_exact {
        // A pattern has drawn the first fit aside, or that fit is the scene's own, and the more exact of the two.
        let is_same = pair.fixed.content.gap(&still.best?.matrix, &moved.best?.matrix)
            < UNMOVED * pair.fixed.finest_step();
        return (moved.reason().is_none() && !is_same).then_some((moved, None));
    }
    match if options.start.is_some() { Scene::Moves } else { layers.scene(&matched) } {
        Scene::IsStill => return Some((still, None)),
        Scene::Moves => {}
        Scene::IsEither => {
            moved.test(f64::INFINITY, Reason::Ambiguous);
            moved.rivals.extend(still.best.map(|best| best.matrix));
        }
    }
    Some((moved, Some(filtered)))
}

/// Which layer is the scene.
enum Scene {
    IsStill,
    Moves,
    IsEither,
}

/// The blocks of two frames, matched at no motion.
struct Layers<'a> {
    /// What has changed between the frames.
    changed: PreparedPair<'a>,
    level: usize,
    /// The blocks of the frames as they are, those of what has changed, and those of the frames at a coarse level.
    whole: Survey,
    rest: Survey,
    coarse: Survey,
}

impl<'a> Layers<'a> {
    fn new(filtered: &'a Filtered) -> Option<Self> {
        let [whole, changed] =
            [&filtered.mended, &filtered.changed].map(|images| PreparedPair::of(images.each_ref()));
        let overlap = whole.overlap(&Matrix::IDENTITY)?;
        let [level, coarse] = [SIDE, SIDE / 3.0].map(|side| whole.level_of(&overlap, side));
        let survey = |pair: PreparedPair, level| pair.survey(&Matrix::IDENTITY, level);
        Some(Self {
            changed,
            level,
            whole: survey(whole, level)?,
            rest: survey(changed, level)?,
            coarse: survey(whole, coarse)?,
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
        let clear = self.whole.clear_contrast() / 4.0;
        let detailed =
            || self.whole.blocks.iter().zip(&self.rest.blocks).filter(|(block, _)| block.contrast > clear);
        let changed = detailed().filter(|(block, rest)| rest.contrast > MUCH * block.contrast).count();
        let [rest, coarse] = [&self.rest, &self.coarse].map(|survey| survey.support(&Matrix::IDENTITY));
        let whole =
            frames.candidate_at(&Matrix::IDENTITY, self.level).map_or(rest, |unmoved| unmoved.support);
        let differs = 2 * changed > detailed().count() || coarse.agreement < POOR_AGREEMENT;
        // A faint likeness between two modalities is not in identical pixels, so filtering leaves most of it.
        differs
            && rest.agreement < POOR_AGREEMENT
            && rest.evidence < FILTERED_AWAY * whole.evidence.max(0.0) + CLEAR_LOSS
    }

    /// The places that match under `moved`.
    ///
    /// `None` if it is no layer of its own: what has changed matches better where it is, or matches itself under
    /// that motion, as a tiled watermark does.
    fn moving_places(&self, moved: &Answer) -> Option<Vec<Point>> {
        let (matrix, level) = (&moved.matrix, moved.level.min(self.level));
        let survey = self.changed.survey(matrix, level)?;
        let own = survey.support(matrix);
        let unmoved = self.changed.candidate_at(&Matrix::IDENTITY, level)?.support;
        let is_far = !is_within(&self.changed, matrix, REACH as f64 * survey.step);
        let repeats = || {
            PreparedPair::of([self.changed.fixed; 2])
                .candidate_at(matrix, level)
                .is_some_and(|own_match| 2.0 * own_match.support.evidence > own.evidence)
        };
        (own.agreement > unmoved.agreement && !(is_far && repeats())).then(|| survey.matched(matrix))
    }

    /// Tells the scene from the extent of the moving layer, which has `matched`, and from whether it hides the other.
    fn scene(&self, matched: &[Point]) -> Scene {
        /// The inner part of the moving layer, as a share of its radius.
        const INNER: f64 = 0.7;
        /// The layer is opaque if still places are under this share as dense there as they are outside it.
        const HIDDEN: f64 = 0.4;
        let (region, still) = (Ellipse::around(matched), self.whole.matched(&Matrix::IDENTITY));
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
            true if spread < NARROW => Scene::IsStill,
            true if spread > WIDE => Scene::Moves,
            false if spread > NARROW / 2.0 => Scene::Moves,
            _ => Scene::IsEither,
        }
    }
}

/// The verdict on the motion near none, if it is beyond chance.
fn still_layer(pair: &PreparedPair, model: Option<Model>) -> Option<Verdict> {
    const FINE_SIDE: f64 = 400.0;
    let candidate =
        pair.candidate_at(&Matrix::IDENTITY, pair.level_of(&pair.overlap(&Matrix::IDENTITY)?, FINE_SIDE))?;
    (risk_of_chance(&candidate.support) < 1.0).then(|| judge(pair, candidate, model))
}
