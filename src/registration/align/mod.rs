//! Automatic alignment: finds the motion between any two images, or says that there is none.
//!
//! Keypoints, constellations and an exhaustive sweep propose motions. Gauss-Newton refines each on small tiles, from
//! coarse to fine. A verdict then asks whether the best is beyond chance, unrivalled, exact, and within
//! the model. `docs/alignment.md` tells the whole story.

mod consensus;
mod constellation;
mod field;
mod fit;
mod geometry;
mod grid;
mod keypoints;
mod pair;
mod picture;
mod search;
mod survey;
mod sweep;
mod tile;
mod verdict;

pub use geometry::Pose;
pub use verdict::Reason;

use super::{Matrix, Model};
use crate::imaging::Raster;
use pair::Pair;
use picture::Picture;
use search::Search;

/// The answer of [`register`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alignment {
    /// The matrix that takes a fixed pixel to its place in the moving image, or why there is none.
    pub matrix: Result<Matrix, Reason>,
    /// From 0 to 1, and at least a half exactly when there is a matrix. It is a margin, not a probability.
    pub confidence: f64,
}

/// Finds the motion of `model` that takes `fixed` to `moving`.
///
/// With a `start`, it looks only near that motion. `progress` is told rising numbers from 0 to 1.
pub fn register(
    fixed: &dyn Raster,
    moving: &dyn Raster,
    model: Model,
    start: Option<&Matrix>,
    progress: &mut dyn FnMut(f64),
) -> Alignment {
    let (Some(fixed), Some(moving)) = (Picture::new(fixed), Picture::new(moving)) else {
        progress(1.0);
        return Alignment { matrix: Err(Reason::Blank), confidence: 0.0 };
    };
    progress(0.0);
    let mut search = |fixed: &Picture, moving: &Picture, begun: f64| {
        let report = &mut |done| progress(begun + 0.5 * done);
        let search = Search::new(Pair { fixed, moving, region: fixed.content }, model, report);
        match start {
            Some(start) => search.around(start),
            None => search.everywhere(),
        }
    };
    let mut verdict = search(&fixed, &moving, 0.0);
    if !verdict.is_accepted() && verdict.doubt == Reason::Unrelated {
        let [clear_fixed, clear_moving] = [&fixed, &moving].map(Picture::without_clouds);
        if clear_fixed.is_some() || clear_moving.is_some() {
            let second =
                search(clear_fixed.as_ref().unwrap_or(&fixed), clear_moving.as_ref().unwrap_or(&moving), 0.5);
            verdict = if second.is_accepted() { second } else { verdict };
        }
    }
    progress(1.0);
    let rows = verdict.matrix.0;
    let matrix = Matrix(rows.map(|row| row.map(|entry| entry / rows[2][2] + 0.0)));
    Alignment {
        matrix: verdict.is_accepted().then_some(matrix).ok_or(verdict.doubt),
        confidence: verdict.confidence,
    }
}

/// The items in falling order of their scores. Ties keep their order.
fn best_first<T: Copy>(scored: Vec<(f64, T)>) -> impl Iterator<Item = T> {
    /// Not generic, so that the sort is compiled once.
    fn order(scores: &[f64]) -> Vec<usize> {
        let mut order: Vec<usize> = (0..scores.len()).filter(|&index| !scores[index].is_nan()).collect();
        order.sort_unstable_by(|&a, &b| scores[b].total_cmp(&scores[a]).then(a.cmp(&b)));
        order
    }
    order(&scored.iter().map(|item| item.0).collect::<Vec<_>>()).into_iter().map(move |index| scored[index].1)
}
