//! Blocks pull the bend in from coarse to fine, tiles make it exact, and then it is put to the tests again.

use crate::align::prepare::{Overlap, PreparedPair};
use crate::align::progress::Progress;
use crate::align::refine::{CostVolume, Support, TIGHT_SIGMA, Tiles, mean_residual};
use crate::align::result::Reason;
use crate::align::thresholds::{CONCLUSIVE_EVIDENCE, SLIGHT_DISAGREEMENT};
use crate::align::verify::{Answer, Verdict, measure_residual};
use crate::fitting::{Constraint, solve_bend};
use crate::geometry::{Bend, Matrix, Model, Transform, restrict_to};

/// A round of block matching: the side of the overlap in pixels, and the cells of the grid along that side.
type Round = (f64, f64);

/// Each round can follow a few pixels of its level, so the side grows by only half at a time, with about two blocks
/// to a cell.
const COARSE_ROUNDS: [Round; 5] = [(40.0, 3.0), (56.0, 4.0), (85.0, 6.0), (128.0, 8.0), (128.0, 8.0)];
const FINE_ROUND: Round = (256.0, 14.0);

/// The best bend to go with the matrix of a `straight` verdict, and the verdict on both together.
///
/// A bend finds some agreement in anything. So this is `None` unless the matrix alone is far beyond chance, or the
/// bend makes most of the detail agree.
pub fn deform(pair: &PreparedPair, straight: &Verdict, mut progress: Progress) -> Option<(Verdict, Bend)> {
    let best = straight.best?;
    let overlap = pair.overlap(&best.matrix)?;
    let mut transform = fit_coarsely(pair, &overlap, best.matrix, progress.part(0.0..0.4));
    follow_blocks(pair, &overlap, FINE_ROUND, &mut transform);
    progress.report(0.6);
    let level = pair.level_of(&overlap, FINE_ROUND.0);
    let by_tiles = follow_tiles(pair, &overlap, level, &mut transform);
    progress.report(0.9);

    let (matrix, volume) = (transform.matrix, CostVolume::new(pair, &transform, &overlap, level));
    let residual = measure_residual(pair, &transform, &volume, &matrix, by_tiles);
    let chance = risk_of_chance_when_bent(&volume.support(&matrix));
    let mut verdict = Verdict::new(Answer { matrix, residual, level, ..best }, straight.chance().min(chance));
    verdict.test(residual / pair.tolerance(&pair.overlap(&matrix)?), Reason::Model);
    // A bend cannot make an imprecise matrix precise.
    if straight.reason() == Some(Reason::Ambiguous) && straight.rivals.is_empty() {
        verdict.test(straight.risk(), Reason::Ambiguous);
    }
    (straight.is_far_beyond_chance() || chance < 1.0).then_some((verdict, transform.bend?))
}

/// A bend has hundreds of parameters, so it needs both conclusive evidence and the agreement of most of the detail.
fn risk_of_chance_when_bent(support: &Support) -> f64 {
    let by_agreement = (1.0 - support.agreement) / (2.0 * SLIGHT_DISAGREEMENT);
    by_agreement.max(CONCLUSIVE_EVIDENCE / support.corner_evidence.max(0.0))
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
