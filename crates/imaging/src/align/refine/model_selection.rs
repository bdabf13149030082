//! Chooses the model of a pair's motion: the simplest that the tiles do not prove wrong.

use super::block_matching::SEARCH_RADIUS;
use super::candidate::Candidate;
use super::cost_volume::CostVolume;
use super::subpixel::{Estimate, FEW_TILES, MATRIX_TILES, Tiles, mean_curvature};
use crate::align::prepare::PreparedPair;
use crate::align::thresholds::{FULL_AGREEMENT, UNMOVED, VISIBLE_RESIDUAL};
use crate::fitting::{Constraint, Jackknife, nearest_in_model, simplest_sufficient};
use crate::geometry::{Matrix, Model, Point, Pose, Rect, centroid, mean_distance};

/// Nobody would see this difference, in pixels.
const INVISIBLE: f64 = 0.03;
/// A fit whose tiles have this share of another's mean curvature matches as well.
const AS_SHARP: f64 = 0.98;
/// In an obvious match, tiles that are this many of their pixels off lose far more curvature than that.
const OBVIOUS_SLIDE: f64 = 0.5;
/// Within this many of their pixels, the tiles' linearization holds, and they need not be compared afresh.
const LINEAR: f64 = 0.15;
/// Where tiles fail, the blocks alone are good to about one part in this many of their pixel.
const BLOCK_PRECISION: f64 = 5.0;
/// Their error at the corners is then about this many times as large.
const CORNER_ERROR: f64 = 2.0;

/// Refines `candidate` within `model`, or else within the simplest model that does as well as any.
///
/// The cost `volume` is the one around the candidate.
pub fn select_model(
    pair: &PreparedPair,
    volume: &CostVolume,
    candidate: &Candidate,
    model: Option<Model>,
) -> (Estimate, Model) {
    let (refiner, start) = Refiner::new(pair, volume, candidate);
    let Refiner { points, scale, .. } = &refiner;
    let general = refiner.refine(start, Model::Projective, candidate.level);
    let pixel = pair.step(general.level) * scale;
    // A plain outline lets a general fit slide along it. A simpler one then lies elsewhere, and matches as well.
    let slide = match refiner.shared_tiles {
        _ if candidate.support.agreement <= FULL_AGREEMENT => 0.0,
        Some(_) => OBVIOUS_SLIDE * pixel,
        None => refiner.reach,
    };
    let evenly: Vec<_> = points.iter().map(|&at| Constraint::towards(at, at, 1.0)).collect();
    let nearest = Model::NESTED.map(|model| match model {
        Model::Projective => general.matrix,
        _ => nearest_in_model(&general.matrix, model, &evenly, &volume.rect),
    });
    let needed = model.unwrap_or_else(|| refiner.needed_model(&general, &nearest, &volume.rect));
    let is_tried = |&simple: &Model| simple < Model::Projective && model.is_none_or(|model| model == simple);
    for simple in Model::NESTED.into_iter().filter(is_tried) {
        let start = nearest[simple as usize];
        let difference = mean_distance(points, &start, &general.matrix);
        let is_chosen = simple == needed;
        if is_chosen && difference < LINEAR * pixel && !general.constraints.is_empty() {
            let matrix = nearest_in_model(&general.matrix, simple, &general.constraints, &volume.rect);
            return (Estimate { matrix, ..general }, simple);
        }
        if is_chosen || difference < slide {
            let estimate = refiner.refine(start, simple, general.level);
            let is_as_sharp = estimate.level == general.level
                && mean_curvature(&estimate.constraints) > AS_SHARP * mean_curvature(&general.constraints);
            if is_chosen || is_as_sharp {
                return (estimate, simple);
            }
        }
    }
    (general, Model::Projective)
}

/// Refines one match within any model.
struct Refiner<'a> {
    pair: &'a PreparedPair<'a>,
    /// Where motions are compared.
    points: Vec<Point>,
    /// The pixels of the moving image to one of the fixed image.
    scale: f64,
    /// How far the blocks looked, in pixels of the moving image.
    reach: f64,
    /// The error of the blocks' own motion.
    block_error: f64,
    /// For an obvious match, the tiles of its best level, which serve every model.
    shared_tiles: Option<Tiles<'a>>,
}

impl<'a> Refiner<'a> {
    /// Also gives the best motion so far.
    fn new(pair: &'a PreparedPair<'a>, volume: &CostVolume, candidate: &Candidate) -> (Self, Matrix) {
        let points = volume.test_points();
        let scale = Pose::of(&volume.matrix, centroid(&points)).scale;
        let reach = SEARCH_RADIUS as f64 * volume.step * scale;
        // In an obvious match, a few tiles find the best level and nearly the motion.
        let shortcut = || {
            let Estimate { matrix, level, .. } = pair.refine_subpixel(
                &candidate.matrix,
                Model::Projective,
                candidate.level,
                &points,
                FEW_TILES,
            )?;
            let overlap = pair
                .overlap(&matrix)
                .filter(|_| mean_distance(&points, &matrix, &candidate.matrix) < reach)?;
            Some((matrix, Tiles::new(pair, &overlap, level, MATRIX_TILES)))
        };
        let (start, shared_tiles) = candidate.is_obvious.then(shortcut).flatten().unzip();
        let block_error = volume.step / BLOCK_PRECISION;
        (Self { pair, points, scale, reach, block_error, shared_tiles }, start.unwrap_or(volume.matrix))
    }

    /// The simplest model that the tiles of the `general` fit, which lie in `region`, do not prove wrong.
    /// `nearest` has the motion of each model that is nearest to that fit.
    fn needed_model(&self, general: &Estimate, nearest: &[Matrix; 5], region: &Rect) -> Model {
        let Self { pair, points, scale, .. } = self;
        // The smaller image is the one that must lie right all over. What the larger has beyond it is not used.
        let corners: Vec<Point> = match general.matrix.inverse() {
            Some(back) if pair.moving.whole.area() < pair.fixed.whole.area() * scale * scale / 2.0 => {
                pair.moving.whole.lattice(2).map(|corner| back.apply(corner)).collect()
            }
            _ => pair.fixed.whole.lattice(2).collect(),
        };
        let fit = Jackknife::new(&general.constraints, Model::Projective, region);
        // However uncertain the corners are, a misfit that is plain to see is never left.
        let visible =
            pair.overlap(&general.matrix).map_or(0.0, |overlap| VISIBLE_RESIDUAL * pair.tolerance(&overlap));
        let uncertainty = |model| {
            let error = if general.constraints.is_empty() {
                CORNER_ERROR * general.error
            } else {
                fit.standard_error(model, &corners)
            };
            error.min(visible).max(INVISIBLE)
        };
        let correction = |simple: Model, general: Model| {
            mean_distance(points, &nearest[simple as usize], &nearest[general as usize]) / scale
        };
        simplest_sufficient(Model::Translation..=Model::Projective, correction, uncertainty)
    }

    /// The tiles' fit from `start`, or `start` itself if they fail.
    fn refine(&self, start: Matrix, model: Model, level: usize) -> Estimate {
        let Self { pair, points, .. } = self;
        // Tiles that go far from where the blocks match have found something else, such as the fixed pattern.
        let is_astray = |found: &Matrix| {
            let is_still =
                mean_distance(points, found, &Matrix::IDENTITY) < UNMOVED * pair.fixed.finest_step();
            mean_distance(points, found, &start) > self.reach || pair.originals.is_some() && is_still
        };
        let estimate = match &self.shared_tiles {
            Some(tiles) => tiles.fit(start, model, points),
            None => pair.refine_subpixel(&start, model, level, points, MATRIX_TILES),
        };
        let unrefined = Estimate { matrix: start, level, error: self.block_error, constraints: Vec::new() };
        estimate.filter(|estimate| !is_astray(&estimate.matrix)).unwrap_or(unrefined)
    }
}
