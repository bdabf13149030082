//! Makes one candidate exact, and puts it to the three tests that need no other: chance, fit and precision.

use super::chance::{gather_support, risk_of_chance};
use super::precision::{risk_for_plain_shapes, risk_of_imprecision};
use super::residual::measure_residual;
use super::verdict::{Answer, Extent, Verdict};
use crate::align::prepare::PreparedPair;
use crate::align::refine::{Candidate, CostVolume, mean_residual, select_model};
use crate::align::result::Reason;
use crate::align::thresholds::{CONCLUSIVE_EVIDENCE, FULL_AGREEMENT, MAJORITY_AGREEMENT, OBVIOUS_AGREEMENT};
use crate::geometry::{Ellipse, Model, Point, centroid, restrict_to};

/// The verdict on `candidate` within `model`, or else within the simplest model that fits. Rivals are not tested.
pub fn verify(pair: &PreparedPair, candidate: Candidate, model: Option<Model>) -> Verdict {
    // The test of chance.
    let Some((candidate, volume)) = gather_support(pair, candidate) else { return Verdict::UNRELATED };
    let Candidate { matrix, support, level, is_obvious } = candidate;
    let rough = Answer { matrix, model: Model::Projective, residual: f64::NAN, level };
    let mut verdict = Verdict::new(rough, risk_of_chance(&support));
    let Some(overlap) = pair.overlap(&matrix).filter(|_| verdict.reason().is_none()) else { return verdict };
    (verdict.extent, verdict.is_obvious) = (extent_of(&volume, &candidate), is_obvious);

    // The test of fit.
    let simpler = simpler_start(pair, &candidate, &volume);
    let sufficient = simpler.as_ref().map(|&(.., sufficient)| sufficient).filter(|_| model.is_none());
    let (candidate, volume) =
        simpler.map_or((candidate, volume), |(candidate, volume, _)| (candidate, volume));
    let (matrix, mut selected) = (candidate.matrix, select_model(pair, &volume, &candidate, model));
    // Tiles that are mostly noise may wander. They can refine the blocks' motion, but not visibly distort it.
    if sufficient.is_some() && !pair.corners_agree(&selected.0.matrix, &matrix, pair.tolerance(&overlap)) {
        selected = select_model(pair, &volume, &candidate, sufficient);
    }
    let (exact, chosen) = selected;
    let by_tiles = mean_residual(&exact.constraints);
    // If all the detail agrees there is no misfit to look for, and landmarks on smooth shapes are inexact.
    let residual = match volume.support(&matrix).agreement > FULL_AGREEMENT && model.is_none() {
        true => by_tiles.min(volume.resolution()),
        false => measure_residual(pair, &matrix.into(), &volume, &exact.matrix, by_tiles),
    };
    let (answer, tolerance) =
        (Answer { matrix: exact.matrix, model: chosen, residual, level }, pair.tolerance(&overlap));
    verdict.best = Some(answer);
    verdict.test(residual / tolerance, Reason::Model);

    // The test of precision. Unless the caller has ruled them out, a turn and a zoom must be settled too.
    let probed = if model.is_none() { chosen.max(Model::Similarity) } else { chosen };
    let risk = match support.corner_evidence < CONCLUSIVE_EVIDENCE && support.agreement > FULL_AGREEMENT {
        true => risk_for_plain_shapes(pair, &volume, &answer, probed, tolerance),
        false => risk_of_imprecision(&volume, probed, tolerance),
    };
    verdict.test(risk, Reason::Ambiguous);
    verdict
}

/// A shift or a similarity that has as much evidence as `candidate`, though its corners lie far from that one's.
///
/// Blocks that match in one small part let a perspective go astray beyond it, further than tiles can bring it back.
fn simpler_start(
    pair: &PreparedPair,
    candidate: &Candidate,
    volume: &CostVolume,
) -> Option<(Candidate, CostVolume, Model)> {
    let Candidate { matrix, level, is_obvious, .. } = *candidate;
    let (middle, evidence) = (centroid(&volume.test_points()), volume.support(&matrix).evidence);
    let tolerance = pair.tolerance(&pair.overlap(&matrix)?);
    [Model::Translation, Model::Similarity].into_iter().filter(|_| !is_obvious).find_map(|model| {
        let start = restrict_to(&matrix, model, middle);
        let is_worth_trying = !pair.corners_agree(&start, &matrix, tolerance)
            && volume.support(&start).evidence > evidence / 2.0;
        let matrix = is_worth_trying.then(|| pair.improve_at(&start, model, level))??.matrix;
        let volume = pair.cost_volume(&matrix, level)?;
        (volume.support(&matrix).evidence > evidence).then_some((
            Candidate { matrix, ..*candidate },
            volume,
            model,
        ))
    })
}

fn extent_of(volume: &CostVolume, candidate: &Candidate) -> Extent {
    /// Inliers are scattered if they spread over this share of the area of the detail.
    const WIDE_SPREAD: f64 = 0.6;
    let area = |points: Vec<Point>| Ellipse::around(&points).area();
    if candidate.support.agreement > OBVIOUS_AGREEMENT {
        Extent::All
    } else if candidate.support.agreement > MAJORITY_AGREEMENT {
        Extent::Most
    } else if !candidate.matrix.is_mirrored()
        && area(volume.inliers()) > WIDE_SPREAD * area(volume.detailed())
    {
        Extent::Scattered
    } else {
        Extent::Part
    }
}
