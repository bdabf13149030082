//! Chooses the model of a match: the simplest whose polished motion does as well as a perspective.

use super::blocks::REACH;
use super::fit::{Constraint, nearest};
use super::improve::Candidate;
use super::pair::{PreparedPair, UNMOVED};
use super::polish::{FEW_TILES, Polished, TILES, Tiles, firmness};
use super::survey::{Survey, places};
use super::verdict::NEARLY_ALL;
use crate::geometry::{Matrix, Model};
use crate::geometry::{Point, Pose, centroid, gap};

/// Two fits are as good as each other within this many standard errors.
const STANDARD_ERRORS: f64 = 2.0;
/// Nobody would see this difference, in pixels.
const INVISIBLE: f64 = 0.03;
/// A fit whose tiles have this share of another's firmness matches as well.
const AS_FIRM: f64 = 0.98;
/// In an obvious match, tiles that are this many of their pixels off lose far more firmness than that.
const LOOSE: f64 = 0.5;
/// Within this many of their pixels, the tiles' linearization holds, and they need not be compared afresh.
const LINEAR: f64 = 0.15;
/// Where tiles fail, the blocks alone are good to about one part in this many of their pixel.
const BLOCK_PRECISION: f64 = 5.0;

/// Polishes the surveyed `candidate` within `model`, or else within the simplest model that does as well as any.
pub fn simplest_exact(
    pair: &PreparedPair,
    survey: &Survey,
    candidate: &Candidate,
    model: Option<Model>,
) -> (Polished, Model) {
    let places = places(survey, &survey.matrix);
    let scale = Pose::of(&survey.matrix, centroid(&places)).scale;
    let block_reach = REACH as f64 * survey.step * scale;
    let shared = candidate.is_obvious.then(|| best_tiles(pair, candidate, &places, block_reach)).flatten();
    let polish = |matrix: Matrix, model, level| {
        // Tiles that go far from where the blocks match have found something else, such as the fixed pattern.
        let is_astray = |polished: &Matrix| {
            let is_still = gap(&places, polished, &Matrix::IDENTITY) < UNMOVED * pair.fixed.finest_step();
            gap(&places, polished, &matrix) > block_reach || pair.originals.is_some() && is_still
        };
        let polished = match &shared {
            Some((_, tiles)) => tiles.align(matrix, model, &places),
            None => pair.polish(&matrix, model, level, &places, TILES),
        };
        polished.filter(|one| !is_astray(&one.matrix)).unwrap_or(Polished {
            matrix,
            level,
            error: survey.step / BLOCK_PRECISION,
            constraints: Vec::new(),
        })
    };
    let start = shared.as_ref().map_or(survey.matrix, |(rough, _)| *rough);
    let free = polish(start, Model::Projective, candidate.level);
    let allowance = (STANDARD_ERRORS * free.error).max(INVISIBLE) * scale;
    let pixel = pair.fixed.pyramid.levels[free.level].step * scale;
    // A plain outline lets a free fit slide along it. A simpler one then lies elsewhere, and matches as well.
    let slide = match shared {
        _ if candidate.support.agreement <= NEARLY_ALL => 0.0,
        Some(_) => LOOSE * pixel,
        None => block_reach,
    };
    let evenly: Vec<_> =
        places.iter().map(|&at| Constraint { at, stiffness: [1.0, 0.0, 1.0], pull: [0.0; 2] }).collect();
    let simpler = [Model::Translation, Model::Rigid, Model::Similarity, Model::Affine];
    for simple in simpler.into_iter().filter(|&simple| model.is_none_or(|model| model == simple)) {
        let start = nearest(&free.matrix, simple, &evenly, &survey.rect);
        let gap = gap(&places, &start, &free.matrix);
        let is_chosen = model.is_some() || gap < allowance;
        if is_chosen && gap < LINEAR * pixel && !free.constraints.is_empty() {
            let matrix = nearest(&free.matrix, simple, &free.constraints, &survey.rect);
            return (Polished { matrix, ..free }, simple);
        }
        if is_chosen || gap < slide {
            let polished = polish(start, simple, free.level);
            let [own, frees] = [&polished, &free].map(|fit| firmness(&fit.constraints));
            if is_chosen || polished.level == free.level && own > AS_FIRM * frees {
                return (polished, simple);
            }
        }
    }
    (free, Model::Projective)
}

/// For an obvious match: nearly its motion, and the tiles of its best level, which then serve every model.
///
/// A few tiles find both. `None` if they go further than `reach` from where the blocks match.
fn best_tiles<'a>(
    pair: &PreparedPair<'a>,
    candidate: &Candidate,
    places: &[Point],
    reach: f64,
) -> Option<(Matrix, Tiles<'a>)> {
    let Polished { matrix, level, .. } =
        pair.polish(&candidate.matrix, Model::Projective, candidate.level, places, FEW_TILES)?;
    let overlap = pair.overlap(&matrix).filter(|_| gap(places, &matrix, &candidate.matrix) < reach)?;
    Some((matrix, Tiles::new(pair, &overlap, level, TILES)))
}
