//! The stages of alignment, in order.

use super::deform::{deform, no_bend};
use super::fixed_pattern::{
    Filtered, Scene, find_faint_scene, is_unmoved, may_have_pattern, separate_layers,
};
use super::options::Options;
use super::prepare::{Prepared, PreparedPair};
use super::progress::Progress;
use super::result::{Alignment, Reason};
use super::search::search_pair;
use super::thresholds::VISIBLE_RESIDUAL;
use super::verify::Verdict;
use crate::geometry::{Bend, Matrix, Model, Transform};
use crate::raster::Raster;

/// Finds the motion that takes `fixed` to `moving`: a matrix, and a bend as well where no matrix will do.
///
/// This is [`register`], and then a deformable second pass if its answer is [`Alignment::bendable`]. The first
/// answer stands unless the second is aligned. A model in the `options` is kept, so then there is no second pass.
pub fn align(
    fixed: &dyn Raster,
    moving: &dyn Raster,
    mask: Option<&dyn Raster>,
    options: &Options,
    progress: &mut dyn FnMut(f64),
) -> Alignment {
    with_prepared(fixed, moving, mask, progress, |pair, mut progress| {
        let straight = register_pair(pair, options, progress.part(0.0..0.6));
        if !straight.bendable {
            return straight;
        }
        let start = straight.best.as_ref().map(|best| best.matrix);
        let bent =
            register_pair(pair, &Options { model: None, deformable: true, start }, progress.part(0.6..1.0));
        if bent.reason.is_none() { bent } else { straight }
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
    progress.report(0.0);
    let searched = if options.deformable { 0.5 } else { 1.0 };
    let Scene { mut verdict, filtered } =
        find_in_canonical_order(pair, options, progress.part(0.0..searched));
    verdict.put_distant_rivals_first(pair);
    // A similarity has no mirror, unless the start gives it one.
    let forbids_mirror = options.start.is_none() && options.model.is_some_and(|model| model < Model::Affine);
    if forbids_mirror && verdict.best.is_some_and(|best| best.matrix.is_mirrored()) {
        verdict.refuse(Reason::Model);
    }

    if options.deformable {
        // A bend must not hide a choice between rivals, unless they are the parts of one bent scene.
        let may_bend = verdict.rivals.is_empty() || has_visible_residual(pair, &verdict);
        let scene = filtered.as_ref().map_or(*pair, Filtered::pair);
        let bent = may_bend.then(|| deform(&scene, &verdict, progress.part(searched..1.0))).flatten();
        let (verdict, bend) = bent.unwrap_or_else(|| (verdict, no_bend(pair)));
        return conclude(&verdict, Some(bend));
    }
    // Filtering adds to the residual, so after it only a refusal calls for a bend.
    let needs_bend = has_visible_residual(pair, &verdict)
        && (filtered.is_none() || verdict.reason() == Some(Reason::Model));
    let bendable = needs_bend && verdict.is_far_beyond_chance() && options.model.is_none();
    Alignment { bendable, ..conclude(&verdict, None) }
}

/// Two images are always searched in the same order, so swapping them cannot change the verdict.
fn find_in_canonical_order(pair: &PreparedPair, options: &Options, progress: Progress) -> Scene {
    if pair.fixed.rank() >= pair.moving.rank() {
        return find_scene(pair, options, progress);
    }
    let options = Options { start: options.start.and_then(|start| start.inverse()), ..*options };
    let swapped = PreparedPair::of([pair.moving, pair.fixed]);
    let Scene { verdict, filtered } = find_scene(&swapped, &options, progress);
    Scene { verdict: verdict.inverted(&swapped), filtered: filtered.map(Filtered::swapped) }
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
    find_faint_scene(pair, &scene.verdict, options).map_or(scene, Scene::unfiltered)
}

/// Whether the matrix leaves a residual that is plain to see, and all its rivals may be parts of the same scene.
fn has_visible_residual(pair: &PreparedPair, verdict: &Verdict) -> bool {
    let Some(best) = verdict.best else { return false };
    let is_visible = |overlap| best.residual > VISIBLE_RESIDUAL * pair.tolerance(&overlap);
    verdict.may_be_one_scene(pair) && pair.overlap(&best.matrix).is_some_and(is_visible)
}

fn conclude(verdict: &Verdict, bend: Option<Bend>) -> Alignment {
    let (reason, best) = (verdict.reason(), verdict.best.as_ref());
    let all = best.map(|best| &best.matrix).into_iter().chain(&verdict.rivals);
    Alignment {
        reason,
        best: best.map(|best| Transform { matrix: best.matrix.normalized(), bend }),
        model: best.map(|best| best.model),
        residual: best.map(|best| best.residual).filter(|residual| residual.is_finite()),
        confidence: verdict.confidence(),
        candidates: all.filter(|_| reason == Some(Reason::Ambiguous)).map(Matrix::normalized).collect(),
        bendable: false,
    }
}
