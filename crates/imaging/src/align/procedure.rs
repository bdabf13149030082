//! The stages of alignment, in order.

use super::deform::{deform, no_bend, test_against_bend};
use super::fixed_pattern::{
    Filtered, Scene, find_faint_scene, is_unmoved, may_have_pattern, separate_layers,
};
use super::options::Options;
use super::prepare::{Prepared, PreparedPair};
use super::progress::Progress;
use super::result::{Alignment, Reason};
use super::search::search_pair;
use super::thresholds::{FOLD_GAIN, MOST_RIVALS, SAME_MOTION, VISIBLE_RESIDUAL};
use super::verify::{Extent, Verdict, overall_residual};
use crate::geometry::{Bend, Ellipse, Matrix, Model, Transform};
use crate::raster::Raster;

/// Finds the motion that takes `fixed` to `moving`: a matrix, and a bend as well where no matrix will do.
///
/// This is [`register`], and then a bend if its answer is [`Alignment::bendable`] or too faint to prove. The matrix
/// stands unless the bend is aligned and fits better. A model in the `options` is kept, so then no bend is tried.
pub fn align(
    fixed: &dyn Raster,
    moving: &dyn Raster,
    mask: Option<&dyn Raster>,
    options: &Options,
    progress: &mut dyn FnMut(f64),
) -> Alignment {
    with_prepared(fixed, moving, mask, progress, |pair, mut progress| {
        if options.deformable || options.model.is_some() {
            return register_pair(pair, options, progress);
        }
        let scene = search(pair, options, progress.part(0.0..0.7));
        let straight = without_bend(pair, &scene, options);
        // No matrix lays much of a bent scene in place, so even the best one may look like chance.
        let is_worth_trying = straight.bendable || scene.verdict.chance() > 1.0;
        let bent = is_worth_trying.then(|| with_bend(pair, &scene, progress.part(0.7..1.0))).flatten();
        let gain = if has_visible_residual(pair, &scene.verdict) { 1.0 } else { FOLD_GAIN };
        let fits_better = |bent: &Alignment| bent.residual.map(|left| gain * left) < straight.residual;
        let is_better =
            |bent: &Alignment| bent.reason.is_none() && (straight.reason.is_some() || fits_better(bent));
        bent.filter(is_better).unwrap_or(straight)
    })
}

/// Finds the motion that takes `fixed` to `moving`, from the pixels where the fixed image's `mask` is not 0.
/// It has a bend only if the `options` ask for one.
///
/// `progress` is told rising numbers from 0 to 1.
pub fn register(
    fixed: &dyn Raster,
    moving: &dyn Raster,
    mask: Option<&dyn Raster>,
    options: &Options,
    progress: &mut dyn FnMut(f64),
) -> Alignment {
    with_prepared(fixed, moving, mask, progress, |pair, progress| register_pair(pair, options, progress))
}

/// Whether fine detail across the whole of `fixed` lies where `matrix` puts it in `moving`.
///
/// An outline that grows, as from one slice of a head to the next, also fits a change of size. Its detail does not.
pub fn holds_throughout(fixed: &dyn Raster, moving: &dyn Raster, matrix: &Matrix) -> bool {
    /// Detail is compared where the overlap has about these sides, in pixels. A soft image has none at the first.
    const SIDES: [f64; 2] = [256.0, 128.0];
    /// The places that match must spread over this share of the overlap.
    const LEAST_SPREAD: f64 = 0.5;
    let (Some(fixed), Some(moving)) = (Prepared::new(fixed, None), Prepared::new(moving, None)) else {
        return false;
    };
    let pair = PreparedPair::of([&fixed, &moving]);
    let Some(overlap) = pair.overlap(matrix) else { return false };
    SIDES.iter().filter_map(|&side| pair.cost_volume(matrix, pair.level_of(&overlap, side))).any(|volume| {
        let places: Vec<_> = volume.landmarks().iter().map(|mark| mark.at).collect();
        volume.fits_throughout(matrix) && Ellipse::around(&places).area() > LEAST_SPREAD * overlap.area
    })
}

/// Prepares both images and hands them to `find`, unless one is blank. The progress ends at 1 either way.
fn with_prepared(
    fixed: &dyn Raster,
    moving: &dyn Raster,
    mask: Option<&dyn Raster>,
    listener: &mut dyn FnMut(f64),
    find: impl FnOnce(&PreparedPair, Progress) -> Alignment,
) -> Alignment {
    let alignment = match (Prepared::new(fixed, mask), Prepared::new(moving, None)) {
        (Some(fixed), Some(moving)) => find(&PreparedPair::of([&fixed, &moving]), Progress::new(listener)),
        _ => Alignment::BLANK,
    };
    listener(1.0);
    alignment
}

fn register_pair(pair: &PreparedPair, options: &Options, mut progress: Progress) -> Alignment {
    if !options.deformable {
        return without_bend(pair, &search(pair, options, progress), options);
    }
    let scene = search(pair, options, progress.part(0.0..0.5));
    with_bend(pair, &scene, progress.part(0.5..1.0))
        .unwrap_or_else(|| conclude(&scene.images(pair), &scene.verdict, Some(no_bend(pair))))
}

/// The verdict on the best matrix that the `options` allow.
fn search(pair: &PreparedPair, options: &Options, mut progress: Progress) -> Scene {
    progress.report(0.0);
    let mut scene = find_in_canonical_order(pair, options, progress);
    let verdict = &mut scene.verdict;
    verdict.put_distant_rivals_first(pair);
    if options.start.is_none() && scene.filtered.is_none() {
        offer_nearest_rival(pair, options, verdict);
    }
    if options.model.is_none() && scene.filtered.is_none() && !scene.is_faint {
        test_against_bend(pair, verdict);
    }
    // A similarity has no mirror, unless the start gives it one.
    let forbids_mirror = options.start.is_none() && options.model.is_some_and(|model| model < Model::Affine);
    if forbids_mirror && verdict.best.is_some_and(|best| best.matrix.is_mirrored()) {
        verdict.refuse(Reason::Model);
    }
    scene
}

/// The scene's matrix as the answer.
fn without_bend(pair: &PreparedPair, scene: &Scene, options: &Options) -> Alignment {
    let Scene { verdict, filtered, is_faint } = scene;
    let found = conclude(&scene.images(pair), verdict, None);
    // Filtering adds to the residual, so after it only a refusal calls for a bend.
    let needs_bend = has_visible_residual(pair, verdict)
        && (filtered.is_none() || verdict.reason() == Some(Reason::Model));
    let overlap = verdict.best.and_then(|best| pair.overlap(&best.matrix));
    let has_far_parts = filtered.is_none()
        && verdict.may_be_one_scene(pair)
        && overlap.is_some_and(|overlap| found.residual > Some(pair.tolerance(&overlap)));
    let may_bend = verdict.reason() != Some(Reason::Unrelated) && !is_faint && options.model.is_none();
    Alignment { bendable: may_bend && (needs_bend || has_far_parts), ..found }
}

/// The scene's matrix and a bend as the answer, unless no bend can be proved.
fn with_bend(pair: &PreparedPair, scene: &Scene, progress: Progress) -> Option<Alignment> {
    let (verdict, images) = (&scene.verdict, scene.images(pair));
    // A bend must not hide a choice between rivals, unless they are the parts of one bent scene.
    let may_bend = !scene.is_faint && (verdict.rivals.is_empty() || has_visible_residual(pair, verdict));
    let (verdict, bend) = may_bend.then(|| deform(&images, verdict, progress))??;
    Some(conclude(&images, &verdict, Some(bend)))
}

/// Two images are always searched in the same order, so swapping them cannot change the verdict.
fn find_in_canonical_order(pair: &PreparedPair, options: &Options, progress: Progress) -> Scene {
    if pair.fixed.rank() >= pair.moving.rank() {
        return find_scene(pair, options, progress);
    }
    let options = Options { start: options.start.and_then(|start| start.inverse()), ..*options };
    let swapped = PreparedPair::of([pair.moving, pair.fixed]);
    let Scene { verdict, filtered, is_faint } = find_scene(&swapped, &options, progress);
    Scene { verdict: verdict.inverted(&swapped), filtered: filtered.map(Filtered::swapped), is_faint }
}

/// The verdict on the best matrix for the scene, as opposed to any fixed pattern.
fn find_scene(pair: &PreparedPair, options: &Options, mut progress: Progress) -> Scene {
    // Detail that lies in the same pixels of both images would win the search, so it is dealt with first.
    let shares_detail = may_have_pattern(pair);
    let separated = if shares_detail { 0.3 } else { 0.0 };
    let layered =
        shares_detail.then(|| separate_layers(pair, options, progress.part(0.0..separated))).flatten();

    let scene = layered.unwrap_or_else(|| {
        let verdict = search_pair(pair, options, progress.part(separated..1.0));
        // A pattern with no fine detail shows itself only now, as an answer of no motion.
        let is_suspect = !shares_detail && is_unmoved(pair, &verdict);
        let layered = is_suspect.then(|| separate_layers(pair, options, Progress::silent())).flatten();
        layered.unwrap_or(Scene::unfiltered(verdict))
    });

    // Either way, a scene may be too faint for the search.
    find_faint_scene(pair, &scene, options).map_or(scene, Scene::faint)
}

/// Of the many motions that a repeating pattern allows, the least is the likeliest to be meant. So it is among the rivals.
fn offer_nearest_rival(pair: &PreparedPair, options: &Options, verdict: &mut Verdict) {
    let Some(best) = verdict.best.filter(|_| !verdict.rivals.is_empty()) else { return };
    let start = Some(Matrix::IDENTITY.about(pair.fixed.whole.centre(), pair.moving.whole.centre()));
    let found = search_pair(pair, &Options { start, ..*options }, Progress::silent());
    let Some(nearest) = found.best.filter(|_| found.is_far_beyond_chance()).map(|answer| answer.matrix)
    else {
        return;
    };
    let is_known = |other: &Matrix| pair.are_within(other, &nearest, SAME_MOTION);
    if !is_known(&best.matrix) && !verdict.rivals.iter().any(is_known) {
        verdict.rivals.insert(0, nearest);
        verdict.rivals.truncate(MOST_RIVALS);
    }
}

/// Whether the matrix leaves a residual that is plain to see, and all its rivals may be parts of the same scene.
fn has_visible_residual(pair: &PreparedPair, verdict: &Verdict) -> bool {
    let Some(best) = verdict.best else { return false };
    let is_visible = |overlap| best.residual > VISIBLE_RESIDUAL * pair.tolerance(&overlap);
    verdict.may_be_one_scene(pair) && pair.overlap(&best.matrix).is_some_and(is_visible)
}

fn conclude(pair: &PreparedPair, verdict: &Verdict, bend: Option<Bend>) -> Alignment {
    let (reason, best) = (verdict.reason(), verdict.best.as_ref());
    let all = best.map(|best| &best.matrix).into_iter().chain(&verdict.rivals);
    let transform = best.map(|best| Transform { matrix: best.matrix.normalized(), bend });
    let residual = best.zip(transform.as_ref()).filter(|(best, _)| best.residual.is_finite()).map(
        |(best, transform)| match verdict.extent {
            Extent::All => best.residual,
            _ => overall_residual(pair, transform, best.level, best.residual),
        },
    );
    Alignment {
        reason,
        best: transform,
        model: best.map(|best| best.model),
        residual,
        confidence: verdict.confidence(),
        candidates: all.filter(|_| reason == Some(Reason::Ambiguous)).map(Matrix::normalized).collect(),
        bendable: false,
    }
}
