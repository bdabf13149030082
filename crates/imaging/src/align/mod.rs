//! Automatic alignment: finds the motion between any two images, or says why there is none.
//!
//! Keypoints, constellations and exhaustive sweeps propose motions (`search`). Block matching improves each from
//! coarse to fine, and weighs the evidence for it (`survey`). Gauss-Newton on small tiles makes the best one exact
//! (`polish`), and four tests decide whether it may be called right (`verdict`). What is fixed to the sensor is
//! set apart first (`layers`), and a bend may follow (`deform`). `docs/alignment.md` has the reasons.

mod blocks;
mod consensus;
mod constellation;
mod deform;
mod edges;
mod exact;
mod faint;
mod field;
mod fit;
mod improve;
mod judge;
mod keypoints;
mod landmarks;
mod layers;
mod links;
mod margins;
mod options;
mod pair;
mod plane;
mod polish;
mod prepared;
mod report;
mod result;
mod search;
mod still;
mod survey;
mod sweep;
mod tile;
mod verdict;
mod votes;

pub use options::{ModelChoice, Options};
pub use report::AlignmentReport;
pub use result::{Alignment, Reason};
pub(crate) use {faint::has_moving_layer, pair::UNMOVED, still::share_detail};

use crate::geometry::{self, Bend, Transform};
use crate::geometry::{Matrix, Model};
use crate::raster::Raster;
use layers::Filtered;
use pair::PreparedPair;
use prepared::Prepared;
use search::Search;
use verdict::Verdict;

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
    /// The share of the progress that stands for the first pass.
    const FIRST_PASS: f64 = 0.6;
    with_prepared(fixed, moving, mask, progress, |fixed, moving, progress| {
        let straight = register_prepared(fixed, moving, options, &mut |done| progress(FIRST_PASS * done));
        if !straight.bendable {
            return straight;
        }
        let start = straight.best.as_ref().map(|best| best.matrix);
        let bending = Options { model: None, deformable: true, start };
        let bent = register_prepared(fixed, moving, &bending, &mut |done| {
            progress(FIRST_PASS + (1.0 - FIRST_PASS) * done)
        });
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
    with_prepared(fixed, moving, mask, progress, |fixed, moving, progress| {
        register_prepared(fixed, moving, options, progress)
    })
}

/// Prepares both images and hands them to `find`, unless one is blank. The progress ends at 1 either way.
fn with_prepared(
    fixed: &dyn Raster,
    moving: &dyn Raster,
    mask: Option<&dyn Raster>,
    progress: &mut dyn FnMut(f64),
    find: impl FnOnce(&Prepared, &Prepared, &mut dyn FnMut(f64)) -> Alignment,
) -> Alignment {
    let alignment = match (Prepared::new(fixed, mask), Prepared::new(moving, None)) {
        (Some(fixed), Some(moving)) => find(&fixed, &moving, progress),
        _ => Alignment::BLANK,
    };
    progress(1.0);
    alignment
}

fn register_prepared(
    fixed: &Prepared,
    moving: &Prepared,
    options: &Options,
    progress: &mut dyn FnMut(f64),
) -> Alignment {
    progress(0.0);
    let pair = PreparedPair::of([fixed, moving]);
    let share = if options.deformable { 0.5 } else { 1.0 };
    let searching = &mut |done| progress(share * done);
    // The images are always searched in the same order, so swapping them cannot change the verdict.
    let (mut verdict, filtered) = if fixed.rank() >= moving.rank() {
        find(&pair, options, searching)
    } else {
        let options = Options { start: options.start.and_then(|start| start.inverse()), ..*options };
        let swapped = PreparedPair::of([moving, fixed]);
        let (verdict, filtered) = find(&swapped, &options, searching);
        (verdict.inverted(&swapped), filtered.map(Filtered::swapped))
    };
    verdict.doubt_distant_rivals(&pair);
    // A similarity has no mirror, unless the start gives it one.
    if options.start.is_none()
        && options.model.is_some_and(|model| fit::freedom(model) < fit::freedom(Model::Affine))
    {
        let is_mirrored = verdict.best.is_some_and(|best| geometry::is_mirrored(&best.matrix));
        verdict.test(if is_mirrored { f64::INFINITY } else { 0.0 }, Reason::Model);
    }
    let mut bend = options.deformable.then(|| deform::no_bend(&pair));
    if options.deformable && (verdict.rivals.is_empty() || calls_for_bend(&pair, &verdict)) {
        let pair = filtered.as_ref().map_or(pair, Filtered::pair);
        let bending = &mut |done| progress(share + (1.0 - share) * done);
        if let Some(bent) = verdict.best.and_then(|best| deform::deform(&pair, best.matrix, bending))
            && let Some(after) = verdict.after_bending(&pair, &bent)
        {
            (verdict, bend) = (after, bent.transform.bend);
        }
    }
    // Filtering adds to the residual, so then only a refusal calls for a bend.
    let needs_bend =
        calls_for_bend(&pair, &verdict) && (filtered.is_none() || verdict.reason() == Some(Reason::Model));
    report(
        &verdict,
        bend,
        needs_bend && verdict.is_far_beyond_chance() && options.model.is_none() && !options.deformable,
    )
}

/// The verdict on the best matrix, and the images without their fixed pattern if they have one.
fn find(
    pair: &PreparedPair,
    options: &Options,
    progress: &mut dyn FnMut(f64),
) -> (Verdict, Option<Filtered>) {
    let (verdict, filtered) = find_among_layers(pair, options, progress);
    match faint::second_look(pair, &verdict, options) {
        Some(corrected) => (corrected, None),
        None => (verdict, filtered),
    }
}

/// The same, but a scene that is too faint for the search is missed.
fn find_among_layers(
    pair: &PreparedPair,
    options: &Options,
    progress: &mut dyn FnMut(f64),
) -> (Verdict, Option<Filtered>) {
    let may_have_layers = still::may_have_pattern(pair);
    let begun = if may_have_layers { 0.3 } else { 0.0 };
    if may_have_layers
        && let Some(found) = layers::separate(pair, options, &mut |done| progress(begun * done))
    {
        return found;
    }
    let verdict = search_plainly(pair, options, &mut |done| progress(begun + (1.0 - begun) * done));
    let is_suspect = !may_have_layers && layers::is_unmoved(pair, &verdict);
    is_suspect.then(|| layers::separate(pair, options, &mut |_| {})).flatten().unwrap_or((verdict, None))
}

/// The verdict on the images as they are or, if that finds nothing, without their clouds.
fn search_plainly(pair: &PreparedPair, options: &Options, progress: &mut dyn FnMut(f64)) -> Verdict {
    let search = |pair| Search::new(pair, options.model, &|_| true);
    let verdict = match &options.start {
        Some(start) => search(*pair).around(start, &mut |done| progress(0.8 * done)),
        None => search(*pair).everywhere(&mut |done| progress(0.8 * done)),
    };
    if verdict.reason() != Some(Reason::Unrelated) {
        return verdict;
    }
    let [fixed, moving] = [pair.fixed, pair.moving].map(Prepared::without_clouds);
    if fixed.is_none() && moving.is_none() {
        return verdict;
    }
    let clear =
        PreparedPair::of([fixed.as_ref().unwrap_or(pair.fixed), moving.as_ref().unwrap_or(pair.moving)]);
    let (search, progress) =
        (Search::new(clear, options.model, &|_| true), &mut |done| progress(0.8 + 0.2 * done));
    let second = match &options.start {
        Some(start) => search.around(start, progress),
        None => search.again(progress),
    };
    if second.is_beyond_doubt() { second } else { verdict }
}

/// Whether the matrix leaves a residual that is plain to see, and a bend would not hide a choice between rivals.
fn calls_for_bend(pair: &PreparedPair, verdict: &Verdict) -> bool {
    const SHARE_OF_TOLERANCE: f64 = 0.6;
    verdict.may_be_one_scene(pair)
        && verdict.best.is_some_and(|best| {
            pair.overlap(&best.matrix)
                .is_some_and(|overlap| best.residual > SHARE_OF_TOLERANCE * pair.tolerance(&overlap))
        })
}

fn report(verdict: &Verdict, bend: Option<Bend>, bendable: bool) -> Alignment {
    let (reason, best) = (verdict.reason(), verdict.best.as_ref());
    let tidy = |Matrix(rows): Matrix| Matrix(rows.map(|row| row.map(|entry| entry / rows[2][2].abs() + 0.0)));
    let all = best.map(|best| best.matrix).into_iter().chain(verdict.rivals.iter().copied());
    Alignment {
        reason,
        best: best.map(|best| Transform { matrix: tidy(best.matrix), bend }),
        model: best.map(|best| best.model),
        residual: best.map(|best| best.residual).filter(|residual| residual.is_finite()),
        confidence: verdict.confidence(),
        candidates: all.filter(|_| reason == Some(Reason::Ambiguous)).map(tidy).collect(),
        bendable,
    }
}
