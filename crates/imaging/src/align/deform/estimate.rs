//! Blocks pull the bend in from coarse to fine, tiles make it exact, and then it is put to the tests again.

use crate::align::prepare::{Overlap, PreparedPair};
use crate::align::progress::Progress;
use crate::align::refine::{CostVolume, SEARCH_RADIUS, TIGHT_SIGMA, Tiles, mean_residual};
use crate::align::result::Reason;
use crate::align::thresholds::{
    CLEAR_DIFFERENCE, DECISIVE_MARGIN, FAR_RESIDUAL, RESIDUAL_QUANTILE, SIGNIFICANT_EVIDENCE,
};
use crate::align::verify::{Answer, Verdict, measure_residual, overall_residual, risk_of_imprecision};
use crate::fitting::{Constraint, solve_bend};
use crate::geometry::{Bend, Matrix, Model, Transform, distance, restrict_to};
use crate::statistics::quantile;
use std::f64::consts::SQRT_2;

/// A round of block matching: the side of the overlap in pixels, and the cells of the grid along that side.
type Round = (f64, f64);

/// Each round can follow a few pixels of its level, so the side grows by only half at a time, with about two blocks
/// to a cell.
const COARSE_ROUNDS: [Round; 5] = [(40.0, 3.0), (56.0, 4.0), (85.0, 6.0), (128.0, 8.0), (128.0, 8.0)];
const FINE_ROUND: Round = (256.0, 14.0);

/// The best bend to go with the matrix of a `straight` verdict, and the verdict on both together.
///
/// A bend finds some agreement in anything. So this is `None` unless the matrix alone is far beyond chance, or the
/// bend is beyond chance at a fine level, where it has many blocks for each of its own parameters.
pub fn deform(pair: &PreparedPair, straight: &Verdict, mut progress: Progress) -> Option<(Verdict, Bend)> {
    // Images that match beyond chance, and are still called unrelated, share only an overlay.
    let is_overlay = straight.chance() <= 1.0 && straight.reason() == Some(Reason::Unrelated);
    let best = straight.best.filter(|_| !is_overlay)?;
    let overlap = pair.overlap(&best.matrix)?;
    let mut transform = fit_coarsely(pair, &overlap, best.matrix, progress.part(0.0..0.4));
    follow_blocks(pair, &overlap, FINE_ROUND, &mut transform);
    progress.report(0.6);
    let evidence_of = |transform: &Transform| {
        (!straight.is_far_beyond_chance()).then(|| corner_evidence(pair, &overlap, transform))
    };
    // Tiles are slow, and never double the evidence.
    if evidence_of(&transform).is_some_and(|evidence| 2.0 * evidence < SIGNIFICANT_EVIDENCE) {
        return None;
    }
    let level = pair.level_of(&overlap, FINE_ROUND.0);
    let by_tiles = follow_tiles(pair, &overlap, level, &mut transform);
    let evidence = evidence_of(&transform);
    let chance = evidence.map_or(straight.chance(), |evidence| SIGNIFICANT_EVIDENCE / evidence.max(0.0));
    progress.report(0.9);

    let (matrix, volume) = (transform.matrix, CostVolume::new(pair, &transform, &overlap, level));
    let residual = measure_residual(pair, &transform, &volume, &matrix, by_tiles);
    let tolerance = pair.tolerance(&pair.overlap(&matrix)?);
    let mut verdict = Verdict::new(Answer { matrix, residual, level, ..best }, straight.chance().min(chance));
    verdict.test(residual / tolerance, Reason::Model);
    // A bend cannot make an imprecise matrix precise.
    if straight.reason() == Some(Reason::Ambiguous) && straight.rivals.is_empty() {
        verdict.test(straight.risk(), Reason::Ambiguous);
    }
    // A matrix that looked like chance was put to no other test, and may be right in only a part of the image.
    if let Some(evidence) = evidence.filter(|_| straight.chance() > 1.0) {
        let overall = overall_residual(pair, &transform, level, residual);
        verdict.test(overall / (FAR_RESIDUAL * tolerance), Reason::Model);
        verdict.test(risk_of_imprecision(&volume, Model::Similarity, tolerance), Reason::Ambiguous);
        let beside = bent_evidence_beside(pair, &overlap, &transform.matrix, volume.step);
        verdict.test(DECISIVE_MARGIN * beside / evidence, Reason::Unrelated);
    }
    (chance <= 1.0).then_some((verdict, transform.bend?))
}

/// Refuses the matrix of a faint match, if a bend matches clearly better and lies far from it.
///
/// In noise, the blocks find only the parts of a bent scene that the matrix lays in place, so the test of fit passes.
pub fn test_against_bend(pair: &PreparedPair, verdict: &mut Verdict) {
    /// Where the overlap has about this side in pixels, noise is weak, and there are still more blocks than cells.
    const SIDE: f64 = 90.0;
    let is_faint = verdict.reason().is_none() && !verdict.is_conclusive();
    let Some(best) = verdict.best.filter(|_| is_faint) else { return };
    let Some(overlap) = pair.overlap(&best.matrix) else { return };
    let bent = fit_coarsely(pair, &overlap, best.matrix, Progress::silent());
    let volume_of = |transform| CostVolume::new(pair, transform, &overlap, pair.level_of(&overlap, SIDE));
    let evidence_of = |volume: &CostVolume| volume.support(&volume.matrix).corner_evidence;
    let (straight, volume) = (best.matrix.into(), volume_of(&bent));
    if evidence_of(&volume) < evidence_of(&volume_of(&straight)) + CLEAR_DIFFERENCE {
        return;
    }
    let gap_at = |place| distance(best.matrix.apply(place), bent.map(place)) / overlap.pose.scale;
    let gap = quantile(volume.detailed().into_iter().map(gap_at).collect(), RESIDUAL_QUANTILE);
    let most = FAR_RESIDUAL * pair.tolerance(&overlap);
    if gap > most {
        verdict.best = Some(Answer { residual: gap, ..best });
        verdict.test(gap / most, Reason::Model);
    }
}

/// The corner evidence for `transform` at the level of the fine round, or at the next coarser one if that has more.
fn corner_evidence(pair: &PreparedPair, overlap: &Overlap, transform: &Transform) -> f64 {
    let at = |side: f64| {
        let volume = CostVolume::new(pair, transform, overlap, pair.level_of(overlap, side));
        volume.support(&transform.matrix).corner_evidence
    };
    at(FINE_ROUND.0).max(at(FINE_ROUND.0 / SQRT_2))
}

/// The corner evidence that a bend finds once `matrix` is shifted out of the reach of blocks with pixels of this `step`.
///
/// Unrelated images may share a fine lattice, such as a halftone screen, and a bend locks onto that anywhere.
fn bent_evidence_beside(pair: &PreparedPair, overlap: &Overlap, matrix: &Matrix, step: f64) -> f64 {
    /// So many search radii away, the true match is out of reach even where it bends towards the shift.
    const RADII: f64 = 5.0;
    let shift = Matrix::translation([RADII * SEARCH_RADIUS as f64 * step; 2]);
    let mut transform = Transform::from(shift.then(matrix));
    follow_blocks(pair, overlap, FINE_ROUND, &mut transform);
    corner_evidence(pair, overlap, &transform)
}

/// Runs the coarse rounds from `matrix`, and from the similarity nearest to it, and keeps the better.
///
/// A perspective that was fitted to one part of a bent scene may be far off elsewhere, and a similarity less so.
fn fit_coarsely(pair: &PreparedPair, overlap: &Overlap, matrix: Matrix, mut progress: Progress) -> Transform {
    /// The factor by which the evidence must rise for the matrix to be replaced. Resampling alone varies it by less.
    const CLEARLY_BETTER: f64 = 1.1;
    let fit = |start: Matrix| {
        let (mut transform, mut evidence) = (Transform::from(start), 0.0);
        for round in COARSE_ROUNDS {
            evidence = follow_blocks(pair, overlap, round, &mut transform);
        }
        (transform, evidence)
    };
    let (given, evidence) = fit(matrix);
    progress.report(0.5);
    let similarity = restrict_to(&matrix, Model::Similarity, overlap.pose.from);
    let simpler = (similarity != matrix).then(|| fit(similarity));
    progress.report(1.0);
    simpler
        .filter(|(_, other)| *other > CLEARLY_BETTER * evidence.max(0.0))
        .map_or(given, |(transform, _)| transform)
}

/// The bend that moves nothing.
pub fn no_bend(pair: &PreparedPair) -> Bend {
    Bend::flat(pair.fixed.size(), pair.fixed.whole.size()[0].max(pair.fixed.whole.size()[1]).max(1.0))
}

/// A flat bend over the fixed image, with about this many `cells` along a side of the overlap.
fn grid(pair: &PreparedPair, overlap: &Overlap, cells: f64) -> Bend {
    /// These bound the size of the linear system, for a small overlap and for a long strip.
    const LEAST_SHARE: f64 = 0.7;
    const LONGEST: f64 = 3.0;
    /// A cell must hold enough pixels to place its control point.
    const LEAST_PIXELS: f64 = 10.0;
    let whole = pair.fixed.whole;
    let side = overlap.area.sqrt().max(LEAST_SHARE * whole.area().sqrt());
    let side = side.max(whole.size()[0].max(whole.size()[1]) / LONGEST);
    Bend::flat(pair.fixed.size(), (side / cells).max(LEAST_PIXELS))
}

/// Replaces the bend of `transform` by the one that the blocks of a round favour. Gives the evidence before that.
fn follow_blocks(
    pair: &PreparedPair,
    overlap: &Overlap,
    (side, cells): Round,
    transform: &mut Transform,
) -> f64 {
    /// As for a matrix, wide sigmas pull the bend in and tight ones shed outliers.
    const SIGMAS: [f32; 4] = [2.0, 1.4, 1.0, TIGHT_SIGMA];
    let volume = CostVolume::new(pair, transform, overlap, pair.level_of(overlap, side));
    let before: Vec<[f64; 2]> = volume.blocks.iter().map(|block| displacement(transform, block.at)).collect();
    let (mut bend, mut now) = (grid(pair, overlap, cells), before.clone());
    for sigma in SIGMAS {
        let constraint = |((block, before), now): ((_, &[f64; 2]), &[f64; 2])| {
            let shift = [0, 1].map(|k| ((now[k] - before[k]) / volume.step) as f32);
            volume.constraint(block, shift, sigma).offset_by(*now)
        };
        let constraints: Vec<Constraint> =
            volume.blocks.iter().zip(&before).zip(&now).map(constraint).collect();
        bend = solve_bend(bend, &constraints, volume.step.powi(-2));
        now = volume.blocks.iter().map(|block| bend.at(block.at)).collect();
    }
    transform.bend = Some(bend);
    volume.support(&transform.matrix).evidence
}

/// Refines the bend from `level` down, for as long as the tiles agree better. Gives their mean residual.
fn follow_tiles(pair: &PreparedPair, overlap: &Overlap, mut level: usize, transform: &mut Transform) -> f64 {
    /// That is about 18 tiles to a cell of the finest grid.
    const TILES: usize = 3600;
    /// The blocks leave under a pixel, which so many Gauss-Newton steps remove.
    const ITERATIONS: usize = 3;
    /// About how many of a tile's 64 pixels are independent.
    const INDEPENDENT_PIXELS: f64 = 20.0;
    let (finest, mut least) = (pair.finest_level(overlap), f64::INFINITY);
    loop {
        let tiles = Tiles::new(pair, overlap, level, TILES);
        let weight = INDEPENDENT_PIXELS / (tiles.redundancy * pair.step(level).powi(2));
        for iteration in 0..ITERATIONS {
            let constraints = tiles.constraints(transform);
            if iteration == 0 && mean_residual(&constraints) > least {
                return least;
            }
            least = mean_residual(&constraints);
            let absolute: Vec<_> =
                constraints.iter().map(|one| one.offset_by(displacement(transform, one.at))).collect();
            transform.bend = transform.bend.take().map(|bend| solve_bend(bend, &absolute, weight));
        }
        if level == finest {
            return least;
        }
        level = level.saturating_sub(2).max(finest);
    }
}

fn displacement(transform: &Transform, point: [f64; 2]) -> [f64; 2] {
    transform.bend.as_ref().map_or([0.0; 2], |bend| bend.at(point))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::align::prepare::Prepared;
    use crate::geometry::Point;
    use crate::raster::Image;

    fn waves(seed: f64, [x, y]: Point) -> f64 {
        let wave = |k: f64| (0.015 * k * (x * (seed * k).cos() + y * (seed * k).sin()) + k * k).sin();
        (5..60).map(f64::from).map(wave).sum()
    }

    /// The outcome for two drawn images whose best matrix was no motion, with half the evidence that it needed.
    fn bend_between(fixed: impl Fn(Point) -> f64, moving: impl Fn(Point) -> f64) -> Option<Bend> {
        let draw = |shade: &dyn Fn(Point) -> f64| {
            Prepared::new(&Image::from_fn(256, 256, |x, y| shade([x as f64, y as f64]) as f32), None).unwrap()
        };
        let answer =
            Answer { matrix: Matrix::IDENTITY, model: Model::Projective, residual: f64::NAN, level: 2 };
        let (fixed, moving) = (draw(&fixed), draw(&moving));
        let found =
            deform(&PreparedPair::of([&fixed, &moving]), &Verdict::new(answer, 2.0), Progress::silent());
        found.filter(|(verdict, _)| verdict.reason().is_none()).map(|(_, bend)| bend)
    }

    #[test]
    fn a_bend_proves_one_scene_but_not_two_even_if_they_share_a_screen() {
        let shift = |[x, y]: Point| [4.0 * (y / 30.0).sin(), 4.0 * (x / 35.0).cos()];
        let bent = |point: Point| waves(1.0, [0, 1].map(|axis| point[axis] + shift(point)[axis]));
        let bend = bend_between(bent, |point| waves(1.0, point)).unwrap();
        assert!(distance(bend.at([100.0, 140.0]), shift([100.0, 140.0])) < 0.5);
        assert!(bend_between(bent, |point| waves(2.3, point)).is_none());
        let screen = |[x, y]: Point| 12.0 * (0.8 * x).sin() * (0.8 * y).sin();
        assert!(bend_between(|at| bent(at) + screen(at), |at| waves(2.3, at) + screen(at)).is_none());
    }
}
