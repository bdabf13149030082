//! Finds the smooth bend that is left once the matrix is known.
//!
//! Blocks pull it in from coarse to fine, and tiles make it exact. Each step solves for all control points at
//! once, against a penalty on curvature, so the bend runs on smoothly where the images show nothing.

use super::fit::Constraint;
use super::judge::misfit;
use super::pair::{Overlap, PreparedPair};
use super::polish::{Tiles, scatter};
use super::survey::{Support, Survey};
use crate::geometry::confine;
use crate::geometry::{Bend, Transform};
use crate::geometry::{Matrix, Model};
use crate::linear::Banded;

/// The rounds of block matching: the side of the overlap in pixels, and the cells of the grid along that side.
const COARSE_ROUNDS: [(f64, f64); 5] = [(40.0, 3.0), (56.0, 4.0), (85.0, 6.0), (128.0, 8.0), (128.0, 8.0)];
const FINE_ROUND: (f64, f64) = (256.0, 14.0);
/// The factor by which the evidence must rise for the matrix to be replaced.
const CLEARLY_BETTER: f64 = 1.1;

/// A bend, and how well the images bear it out.
pub struct Bent {
    pub transform: Transform,
    pub support: Support,
    /// How far the images still disagree, in pixels of the fixed image.
    pub residual: f64,
}

/// The best bend to go with `matrix`. `None` if the images do not overlap under it.
pub fn deform(pair: &PreparedPair, matrix: Matrix, progress: &mut dyn FnMut(f64)) -> Option<Bent> {
    let overlap = pair.overlap(&matrix)?;
    let follow = |transform: &mut Transform, (side, cells): (f64, f64)| {
        let survey = Survey::new(pair, transform, &overlap, pair.level_of(&overlap, side));
        transform.bend = Some(follow_blocks(&survey, transform, grid(pair, &overlap, cells)));
        survey.support(&transform.matrix).evidence
    };
    // A perspective that was fitted to one part of a bent scene may be far off elsewhere, and a similarity less so.
    let plain = confine(&matrix, Model::Similarity, overlap.pose.from);
    let mut best = (f64::MIN, Transform::from(matrix));
    for start in [matrix, plain].into_iter().take(if plain == matrix { 1 } else { 2 }) {
        let mut transform = Transform::from(start);
        let evidence = COARSE_ROUNDS.into_iter().fold(0.0, |_, round| follow(&mut transform, round));
        if evidence > CLEARLY_BETTER * best.0.max(0.0) || start == matrix {
            best = (evidence, transform);
        }
        progress(if start == matrix { 0.2 } else { 0.4 });
    }
    let (mut transform, level) = (best.1, pair.level_of(&overlap, FINE_ROUND.0));
    follow(&mut transform, FINE_ROUND);
    progress(0.6);
    let scatter = follow_tiles(pair, &overlap, level, &mut transform);
    progress(0.9);
    let survey = Survey::new(pair, &transform, &overlap, level);
    let residual = survey.residual(misfit(pair, &transform, &survey, &transform.matrix), scatter);
    Some(Bent { support: survey.support(&transform.matrix), transform, residual })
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

/// The bend on the grid of `bend` that the blocks favour. They were matched around `surveyed`.
fn follow_blocks(survey: &Survey, surveyed: &Transform, mut bend: Bend) -> Bend {
    const SPREADS: [f32; 4] = [2.0, 1.4, 1.0, 0.7];
    let before: Vec<[f64; 2]> = survey.blocks.iter().map(|block| displacement(surveyed, block.at)).collect();
    let mut now = before.clone();
    for spread in SPREADS {
        let constraint = |((block, before), now): ((_, &[f64; 2]), &[f64; 2])| {
            let shift = [0, 1].map(|k| ((now[k] - before[k]) / survey.step) as f32);
            survey.constraint(block, shift, spread).seen_from(*now)
        };
        let constraints: Vec<Constraint> =
            survey.blocks.iter().zip(&before).zip(&now).map(constraint).collect();
        bend = solve(bend, &constraints, survey.step.powi(-2));
        now = survey.blocks.iter().map(|block| bend.at(block.at)).collect();
    }
    bend
}

/// Polishes the bend from `level` down, for as long as the tiles agree better. Gives their scatter.
fn follow_tiles(pair: &PreparedPair, overlap: &Overlap, mut level: usize, transform: &mut Transform) -> f64 {
    const TILES: usize = 3600;
    const ITERATIONS: usize = 3;
    /// About how many of a tile's 64 pixels are independent.
    const INDEPENDENT_PIXELS: f64 = 20.0;
    let (finest, mut least) = (pair.finest_level(overlap), f64::INFINITY);
    loop {
        let tiles = Tiles::new(pair, overlap, level, TILES);
        let weight = INDEPENDENT_PIXELS / (tiles.depth * pair.fixed.pyramid.levels[level].step.powi(2));
        for iteration in 0..ITERATIONS {
            let constraints = tiles.constraints(transform);
            if iteration == 0 && scatter(&constraints) > least {
                return least;
            }
            least = scatter(&constraints);
            let absolute: Vec<_> =
                constraints.iter().map(|one| one.seen_from(displacement(transform, one.at))).collect();
            transform.bend = transform.bend.take().map(|bend| solve(bend, &absolute, weight));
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

/// The bend on the same grid that best meets `constraints`, whose cost times `weight` is a log likelihood.
///
/// It cannot fold: if the best one might, the grid is made stiffer.
fn solve(mut bend: Bend, constraints: &[Constraint], weight: f64) -> Bend {
    /// The standard deviation that is expected of the change in slope from one cell to the next.
    const CURVATURE: f64 = 0.08;
    let system = normal_equations(&bend, constraints, weight);
    for stiffer in [1.0, 4.0, 16.0, 64.0, 256.0] {
        let mut system = system.clone();
        add_penalty(&mut system, &bend, stiffer / (CURVATURE * bend.spacing).powi(2));
        let Some(solution) = system.solve() else { break };
        let solved = Bend { shifts: solution.as_chunks().0.to_vec(), ..bend.clone() };
        if solved.is_valid() && solved.cannot_fold() {
            bend = solved;
            break;
        }
    }
    bend
}

/// The unknowns are the x and the y of each control point in turn.
fn normal_equations(bend: &Bend, constraints: &[Constraint], weight: f64) -> Banded {
    let mut system = Banded::zeros(2 * bend.shifts.len(), 2 * (3 * bend.columns + 3) + 1);
    for constraint in constraints {
        let points = bend.control_points(constraint.at);
        let [xx, xy, yy] = constraint.stiffness.map(|entry| entry * weight);
        for (k, &(own, own_share)) in points.iter().enumerate() {
            (0..2)
                .for_each(|axis| system.right[2 * own + axis] += own_share * weight * constraint.pull[axis]);
            for &(other, other_share) in &points[..=k] {
                let share = own_share * other_share;
                system.add(2 * own, 2 * other, share * xx);
                system.add(2 * own, 2 * other + 1, share * xy);
                system.add(2 * own + 1, 2 * other, share * xy);
                system.add(2 * own + 1, 2 * other + 1, share * yy);
            }
        }
    }
    system
}

/// Adds the bending energy of a thin plate, and a little for size, so that far from any data the bend fades.
fn add_penalty(system: &mut Banded, bend: &Bend, stiffness: f64) {
    const FADING: f64 = 1e-4;
    bend.for_each_curvature(|terms| {
        for &(own, own_factor) in terms {
            for &(other, other_factor) in terms {
                (0..2).for_each(|axis| {
                    system.add(2 * own + axis, 2 * other + axis, stiffness * own_factor * other_factor)
                });
            }
        }
    });
    (0..2 * bend.shifts.len()).for_each(|unknown| system.add(unknown, unknown, FADING * stiffness));
}
