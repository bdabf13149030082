//! Makes one candidate exact, and puts it to the three tests that need no other: chance, fit and precision.

use super::chance::{gather_support, risk_of_chance};
use super::precision::{risk_for_plain_shapes, risk_of_imprecision};
use super::residual::measure_residual;
use super::verdict::{Answer, Extent, Verdict};
use crate::align::prepare::PreparedPair;
use crate::align::refine::{Candidate, CostVolume, mean_residual, select_model};
use crate::align::result::Reason;
use crate::align::thresholds::{CONCLUSIVE_EVIDENCE, FULL_AGREEMENT, MAJORITY_AGREEMENT};
use crate::geometry::{Ellipse, Model, Point};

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
    let (exact, chosen) = select_model(pair, &volume, &candidate, model);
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

fn extent_of(volume: &CostVolume, candidate: &Candidate) -> Extent {
    /// Inliers are scattered if they spread over this share of the area of the detail.
    const WIDE_SPREAD: f64 = 0.6;
    let area = |points: Vec<Point>| Ellipse::around(&points).area();
    if candidate.support.agreement > MAJORITY_AGREEMENT {
        Extent::Most
    } else if !candidate.matrix.is_mirrored()
        && area(volume.inliers()) > WIDE_SPREAD * area(volume.detailed())
    {
        Extent::Scattered
    } else {
        Extent::Part
    }
}
