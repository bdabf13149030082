//! Automatic alignment: finds the motion between any two images, or says that there is none.
//!
//! Keypoints, constellations and an exhaustive sweep propose motions. Gauss-Newton refines each on small tiles, from
//! coarse to fine. A verdict then asks whether the best is beyond chance, unrivalled, exact, and within
//! the model. `docs/alignment.md` tells the whole story.

mod bend;
mod canvas;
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
mod transform;
mod verdict;

pub use bend::Bend;
pub use canvas::Canvas;
pub use geometry::Pose;
pub use picture::Picture as Prepared;
pub use transform::Transform;
pub use verdict::Reason;

use crate::imaging::Raster;
use crate::registration::{Matrix, Model};
use pair::Pair;
use search::Search;

/// What to look for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The family of the matrix. `None` asks for the simplest one that fits.
    pub model: Option<Model>,
    /// Whether a smooth bend follows the matrix.
    pub deformable: bool,
    /// A rough matrix. Only motions near it are tried.
    pub start: Option<Matrix>,
}

/// The answer of [`register`].
#[derive(Clone, Debug, PartialEq)]
pub struct Alignment {
    /// Why the images were not aligned, or `None` if they were.
    pub reason: Option<Reason>,
    /// The best motion that was found, even if it was refused.
    pub best: Option<Transform>,
    /// From 0 to 1, and at least a half exactly when the images were aligned. It is not a probability.
    pub confidence: f64,
}

impl Alignment {
    /// The answer when an image has a single shade, or no data.
    pub const BLANK: Self = Self { reason: Some(Reason::Blank), best: None, confidence: 0.0 };

    /// The motion from the fixed image to the moving one, if the images were aligned.
    pub fn transform(&self) -> Option<&Transform> {
        self.best.as_ref().filter(|_| self.reason.is_none())
    }
}

/// Finds the motion that takes `fixed` to `moving`, from the pixels where the fixed image's `mask` is not 0.
///
/// `progress` is told rising numbers from 0 to 1.
pub fn register(
    fixed: &dyn Raster,
    moving: &dyn Raster,
    mask: Option<&dyn Raster>,
    options: &Options,
    progress: &mut dyn FnMut(f64),
) -> Alignment {
    let alignment = match (Prepared::new(fixed, mask), Prepared::new(moving, None)) {
        (Some(fixed), Some(moving)) => register_prepared(&fixed, &moving, options, progress),
        _ => Alignment::BLANK,
    };
    progress(1.0);
    alignment
}

/// [`register`] for images that are prepared already, so that one reference can serve many frames.
pub fn register_prepared(
    fixed: &Prepared,
    moving: &Prepared,
    options: &Options,
    progress: &mut dyn FnMut(f64),
) -> Alignment {
    progress(0.0);
    let model = options.model.unwrap_or(Model::Similarity);
    let mut search = |fixed: &Prepared, moving: &Prepared, begun: f64| {
        let report = &mut |done| progress(begun + 0.5 * done);
        let search = Search::new(Pair { fixed, moving, region: fixed.content }, model, report);
        match &options.start {
            Some(start) => search.around(start),
            None => search.everywhere(),
        }
    };
    let mut verdict = search(fixed, moving, 0.0);
    if !verdict.is_accepted() && verdict.doubt == Reason::Unrelated {
        let [clear_fixed, clear_moving] = [fixed, moving].map(Prepared::without_clouds);
        if clear_fixed.is_some() || clear_moving.is_some() {
            let second =
                search(clear_fixed.as_ref().unwrap_or(fixed), clear_moving.as_ref().unwrap_or(moving), 0.5);
            verdict = if second.is_accepted() { second } else { verdict };
        }
    }
    let rows = verdict.matrix.0;
    let matrix = Matrix(rows.map(|row| row.map(|entry| entry / rows[2][2] + 0.0)));
    Alignment {
        reason: (!verdict.is_accepted()).then_some(verdict.doubt),
        best: Some(matrix.into()),
        confidence: verdict.confidence,
    }
}

/// The answer of [`refine`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Refined {
    /// The motion from the fixed image to the moving one.
    pub matrix: Matrix,
    /// How far above chance the images agree there, in standard deviations. Unrelated images stay under 5.
    pub evidence: f64,
    /// The standard error of the motion, in pixels.
    pub error: f64,
}

/// Improves `start`, which is within about 2% of the image's side of the truth, with no search and no verdict.
///
/// `None` if the images do not overlap there, or have too little detail to determine a motion.
pub fn refine(fixed: &Prepared, moving: &Prepared, start: &Matrix, model: Model) -> Option<Refined> {
    let found = Pair { fixed, moving, region: fixed.content }.refine(start, model, 96.0, pair::FINE)?;
    Some(Refined { matrix: found.matrix, evidence: found.evidence, error: found.error })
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
