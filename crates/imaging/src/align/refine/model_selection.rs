//! Chooses the model of a pair's motion: the simplest whose refined fit does as well as a perspective.

use super::block_matching::SEARCH_RADIUS;
use super::candidate::Candidate;
use super::cost_volume::CostVolume;
use super::subpixel::{Estimate, FEW_TILES, MATRIX_TILES, Tiles, mean_curvature};
use crate::align::prepare::PreparedPair;
use crate::align::thresholds::{FULL_AGREEMENT, UNMOVED};
use crate::fitting::{Constraint, nearest_in_model};
use crate::geometry::{Matrix, Model, Point, Pose, centroid, mean_distance};

/// Two fits are as good as each other within this many standard errors.
const STANDARD_ERRORS: f64 = 2.0;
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
    let allowance = (STANDARD_ERRORS * general.error).max(INVISIBLE) * scale;
    let pixel = pair.step(general.level) * scale;
    // A plain outline lets a general fit slide along it. A simpler one then lies elsewhere, and matches as well.
    let slide = match refiner.shared_tiles {
        _ if candidate.support.agreement <= FULL_AGREEMENT => 0.0,
        Some(_) => OBVIOUS_SLIDE * pixel,
        None => refiner.reach,
    };
    let evenly: Vec<_> = points.iter().map(|&at| Constraint::towards(at, at, 1.0)).collect();
    let is_tried = |&simple: &Model| simple < Model::Projective && model.is_none_or(|model| model == simple);
    for simple in Model::NESTED.into_iter().filter(is_tried) {
        let start = nearest_in_model(&general.matrix, simple, &evenly, &volume.rect);
        let difference = mean_distance(points, &start, &general.matrix);
        let is_chosen = model.is_some() || difference < allowance;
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
