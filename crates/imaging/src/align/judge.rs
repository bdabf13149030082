//! Makes one candidate exact, and puts it to the tests of chance, fit and precision.

use super::Reason;
use super::blocks::REACH;
use super::exact::simplest_exact;
use super::fit::{Fit, freedom};
use super::improve::Candidate;
use super::landmarks::Landmark;
use super::pair::PreparedPair;
use super::plane::quantile;
use super::polish::{Polished, TILES, Tiles, firmness, scatter};
use super::survey::{BEYOND_CHANCE, PLENTY, Survey, thin};
use super::verdict::{Answer, CLEAR_LOSS, Extent, NEARLY_ALL, Verdict};
use crate::geometry::Transform;
use crate::geometry::{Ellipse, Point, distance, is_mirrored};
use crate::geometry::{Matrix, Model};

/// The share of the measured places that must lie within the tolerance. The rest may be a subject or a nearer object.
const FITTING_SHARE: f64 = 0.75;

/// The share of the detail that counts as most of it. It is over a half, so no other motion can match as much.
const MOST: f64 = 0.6;

/// Makes `candidate` exact within `model`, or the simplest model that fits, and tests all but its rivals.
pub fn judge(pair: &PreparedPair, candidate: Candidate, model: Option<Model>) -> Verdict {
    let Some((free, survey)) = free_fit(pair, candidate) else { return Verdict::UNRELATED };
    let rough =
        Answer { matrix: free.matrix, model: Model::Projective, residual: f64::NAN, level: free.level };
    let mut verdict = Verdict::by_chance(rough, &free.support);
    let Some(overlap) = pair.overlap(&free.matrix).filter(|_| verdict.reason().is_none()) else {
        return verdict;
    };
    (verdict.extent, verdict.is_obvious) = (extent_of(&survey, &free), free.is_obvious);
    let tolerance = pair.tolerance(&overlap);
    let (Polished { matrix, constraints, .. }, chosen) = simplest_exact(pair, &survey, &free, model);
    let scatter = scatter(&constraints);
    // If all the detail agrees there is no misfit to look for, and landmarks on smooth shapes are inexact.
    let residual = match survey.support(&survey.matrix).agreement > NEARLY_ALL && model.is_none() {
        true => scatter.min(survey.resolution()),
        false => survey.residual(misfit(pair, &free.matrix.into(), &survey, &matrix), scatter),
    };
    let answer = Answer { matrix, model: chosen, residual, ..rough };
    verdict.best = Some(answer);
    verdict.test(residual / tolerance, Reason::Model);
    // Without a model, the images might also have turned.
    let doubted = if model.is_none() && freedom(chosen) < freedom(Model::Similarity) {
        Model::Similarity
    } else {
        chosen
    };
    let risk = match free.support.corner_evidence < PLENTY && free.support.agreement > NEARLY_ALL {
        true => risk_for_plain_shapes(pair, &survey, &answer, doubted, tolerance),
        false => risk_of_imprecision(&survey, doubted, tolerance),
    };
    verdict.test(risk, Reason::Ambiguous);
    verdict
}

fn extent_of(survey: &Survey, candidate: &Candidate) -> Extent {
    let area = |points: Vec<Point>| Ellipse::around(&points).area();
    if candidate.support.agreement > MOST {
        Extent::Most
    } else if !is_mirrored(&candidate.matrix)
        && area(survey.matched(&survey.matrix)) > MOST * area(survey.detailed())
    {
        Extent::Scattered
    } else {
        Extent::Part
    }
}

/// Frees `candidate` up to a perspective, and takes a faint match to a finer level, where there are more blocks.
fn free_fit(pair: &PreparedPair, candidate: Candidate) -> Option<(Candidate, Survey)> {
    /// Blocks are matched at up to this side, in pixels, which bounds the time.
    const FINEST_SIDE: f64 = 450.0;
    /// Evidence in this range may be owed to look-alike detail, so what a motion beside it scores is taken off.
    const DOUBTFUL: std::ops::Range<f64> = BEYOND_CHANCE..3.0 * BEYOND_CHANCE;
    let (mut best, mut survey) = pair.settle(candidate.matrix, candidate.level)?;
    if best.support.corner_evidence > PLENTY {
        return Some((best, survey));
    }
    let finer = pair.sharpen(best, Model::Projective, FINEST_SIDE);
    if finer.support.evidence > best.support.evidence {
        survey = pair.survey(&finer.matrix, finer.level)?;
        best = Candidate::new(&survey, finer.matrix, finer.level);
    }
    best = pair.over_octaves(best, FINEST_SIDE);
    if DOUBTFUL.contains(&best.support.corner_evidence) {
        best.support.corner_evidence -= pair.evidence_beside(&best);
    }
    Some((best, survey))
}

/// The test of fit: the distance within which [`FITTING_SHARE`] of the places lie from where a motion puts them.
///
/// The places are measured around `surveyed`, at the level of its `survey`. The motion is that with `matrix` in
/// place of its own. The distance is in pixels of the fixed image.
pub fn misfit(pair: &PreparedPair, surveyed: &Transform, survey: &Survey, matrix: &Matrix) -> f64 {
    let (Some(overlap), Some(back)) = (pair.overlap(&surveyed.matrix), matrix.inverse()) else {
        return f64::INFINITY;
    };
    let change = surveyed.matrix.then(&back);
    let miss = |mark: Landmark| distance(mark.at, change.apply(mark.place())).min(f64::MAX);
    let measure = |source: &PreparedPair, fine: &Survey| {
        let misses = |survey: &Survey, least: f64| -> Vec<f64> {
            // A fixed pattern is no part of the scene.
            let is_scene = |mark: &Landmark| {
                pair.originals.is_none() || distance(mark.at, surveyed.map(mark.place())) > survey.step
            };
            let marks = survey.landmarks().iter().copied().filter(is_scene);
            marks.filter(|mark| distance(mark.at, mark.place()) >= least).map(miss).collect()
        };
        let mut all = misses(fine, 0.0);
        // A faint match has few landmarks, of which some are chance. The blocks that match alone outvote those.
        let matched = fine.matched(&fine.matrix).into_iter().skip(all.len());
        all.extend(matched.map(|at| miss(Landmark { at, shift: [0.0; 2], contrast: 0.0 })));
        // What lies beyond the blocks' reach is measured an octave coarser, where each stands for four.
        let coarse = Survey::new(source, surveyed, &overlap, pair.fixed.pyramid.nearest(2.0 * fine.step));
        all.extend(misses(&coarse, (REACH as f64 - 0.5) * fine.step).repeat(4));
        quantile(all, FITTING_SHARE).max(0.0)
    };
    // Filtering and the pattern itself can each only add to the misfit.
    let unfiltered = pair.originals.map(PreparedPair::of).map_or(f64::INFINITY, |originals| {
        measure(
            &originals,
            &Survey::new(&originals, surveyed, &overlap, pair.fixed.pyramid.nearest(survey.step)),
        )
    });
    measure(pair, survey).min(unfiltered)
}

/// The test of precision: the motions of `model` that the blocks tell least from the surveyed one do clearly worse
/// once they are `tolerance` away, or a pixel of the level if that is more.
fn risk_of_imprecision(survey: &Survey, model: Model, tolerance: f64) -> f64 {
    let Some(equations) = survey.equations(&survey.matrix, model, 1.0) else { return f64::INFINITY };
    let neighbours =
        equations.least_certain(&survey.matrix, &thin(survey.detailed()), tolerance.max(survey.step));
    let [left, right] = neighbours.map(|other| survey.support(&other).evidence);
    CLEAR_LOSS / (survey.support(&survey.matrix).evidence - left.midpoint(right)).max(0.0)
}

/// The same test for a few plain shapes, by tiles. Blocks cannot turn, so to them a round shape seems to fix a turn.
fn risk_for_plain_shapes(
    pair: &PreparedPair,
    survey: &Survey,
    answer: &Answer,
    model: Model,
    tolerance: f64,
) -> f64 {
    /// The share of their firmness that the tiles must lose. A round shape that is turned loses next to none.
    const CLEAR_SHARE: f64 = 0.05;
    let Some(overlap) = pair.overlap(&answer.matrix) else { return f64::INFINITY };
    let tiles = Tiles::new(pair, &overlap, answer.level, TILES);
    let own = tiles.constraints(&answer.matrix.into());
    let Some(equations) = Fit::new(&own, model, &survey.rect) else { return f64::INFINITY };
    let neighbours =
        equations.least_certain(&answer.matrix, &thin(survey.detailed()), tolerance.max(survey.step));
    let [left, right] = neighbours.map(|other| firmness(&tiles.constraints(&other.into())));
    CLEAR_SHARE / (1.0 - left.max(right) / firmness(&own)).max(0.0)
}
