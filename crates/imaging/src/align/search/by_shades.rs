//! The last resort, for images whose edges hardly correspond: mutual information proposes, and the edges check.

use crate::align::prepare::PreparedPair;
use crate::align::propose::best_by_mutual_information;
use crate::align::result::Reason;
use crate::align::thresholds::SINGLE_MOTION_EVIDENCE;
use crate::align::verify::{Answer, Verdict, measure_residual, risk_of_imprecision};
use crate::geometry::Model;

/// The sides of the overlap, in pixels, at which the edges are compared. A scan of activity has no finer detail.
const SIDES: [f64; 3] = [64.0, 90.0, 128.0];

/// The verdict on the rigid motion that has the most mutual information.
///
/// The edges had no say in that motion, and are asked about no other. So far less of their evidence rules out chance
/// than after a search among thousands of perspectives.
pub fn search_by_shades(pair: &PreparedPair) -> Option<Verdict> {
    let proposed = best_by_mutual_information(pair)?;
    let overlap = pair.overlap(&proposed)?;
    let candidates =
        SIDES.iter().filter_map(|&side| pair.candidate_at(&proposed, pair.level_of(&overlap, side)));
    let best = candidates.max_by(|a, b| a.support.corner_evidence.total_cmp(&b.support.corner_evidence))?;
    let chance = SINGLE_MOTION_EVIDENCE / best.support.corner_evidence.max(0.0);

    let matrix = pair.improve_at(&proposed, Model::Rigid, best.level)?.matrix;
    let volume = pair.cost_volume(&matrix, best.level)?;
    let residual = measure_residual(pair, &matrix.into(), &volume, &matrix, volume.resolution());
    let mut verdict =
        Verdict::new(Answer { matrix, model: Model::Rigid, residual, level: best.level }, chance);
    // Nothing can be known more exactly than the level at which the images have anything in common.
    let tolerance = pair.tolerance(&overlap).max(volume.step);
    verdict.test(residual / tolerance, Reason::Model);
    // That two measures agree on the motion is most of the test of precision. But both would let a round shape turn.
    verdict.test(risk_of_imprecision(&volume, Model::Rigid, 2.0 * tolerance), Reason::Ambiguous);
    verdict.test(overlap.rect.mean_distance(&matrix, &proposed) / tolerance, Reason::Ambiguous);
    Some(verdict)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::align::prepare::Prepared;
    use crate::filters::blur;
    use crate::geometry::{Matrix, Motion, Rect};
    use crate::raster::Image;

    /// A round head with two tissues and a skull, each drawn in one of the `shades`.
    fn head(seed: f64, shades: [f32; 3], motion: &Matrix, softness: f64) -> Prepared {
        let back = motion.inverse().unwrap();
        let shade = |x: usize, y: usize| {
            let [x, y] = back.apply([x as f64, y as f64]).map(|at| at - 127.5);
            let wave = |k: f64| (0.008 * k * (x * (seed * k).cos() + y * (seed * k).sin()) + k * k).sin();
            match x.hypot(y) {
                ..100.0 => shades[usize::from((8..24).map(f64::from).map(wave).sum::<f64>() > 0.0)],
                ..110.0 => shades[2],
                _ => 0.0,
            }
        };
        Prepared::new(&blur(&Image::from_fn(256, 256, shade), softness), None).unwrap()
    }

    #[test]
    fn a_blurred_map_of_activity_is_laid_on_its_anatomy_and_on_no_other() {
        let truth = Motion::new([6.0, -4.0, 48.0]).between([127.5; 2], [127.5; 2]);
        let activity = head(1.0, [1.0, 0.3, 0.0], &truth, 3.0);
        let find = |seed| {
            let anatomy = head(seed, [0.4, 0.7, 1.0], &Matrix::IDENTITY, 1.0);
            search_by_shades(&PreparedPair::of([&anatomy, &activity])).unwrap()
        };
        let found = find(1.0);
        assert_eq!(found.reason(), None);
        assert!(Rect::of_image([256; 2]).mean_distance(&found.best.unwrap().matrix, &truth) < 2.0);
        assert!(find(2.3).reason().is_some());
    }
}
