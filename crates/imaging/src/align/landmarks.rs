//! Fits a motion to pairs of points that a user has marked, and says how well each agrees with the others.

use super::options::ModelChoice;
use super::result::Alignment;
use super::thresholds::RESIDUAL_QUANTILE;
use crate::fitting::{Constraint, Step, solve_bend};
use crate::geometry::{Bend, Matrix, Model, Point, Pose, Rect, Transform, centroid, distance};
use crate::statistics::quantile;
use descent_lab_settings::{Choice, Error, Result};

/// The most pairs of points. Each costs a fit of its own.
pub const MOST_LANDMARKS: usize = 500;

/// One place in both images: x and y in the fixed one, and then x and y in the moving one.
pub type Landmark = [f64; 4];

/// The answer of [`fit_landmarks`].
#[derive(Clone, Debug)]
pub struct LandmarkFit {
    /// The motion. Its residual is the distance within which three quarters of the `errors` lie, and its confidence
    /// is a half, since no image was looked at.
    pub alignment: Alignment,
    /// How far the motion that is fitted to the others misses each landmark, in pixels of the fixed image.
    /// There is none if the others are too few.
    pub errors: Vec<Option<f64>>,
}

/// The motion that best takes each landmark from a fixed image of `size` to the moving one, by least squares.
///
/// The automatic choice is the simplest matrix that predicts left-out landmarks about as well as any. Fails if the
/// landmarks are not finite, are over [`MOST_LANDMARKS`], or are too few or too much in line for the model.
pub fn fit_landmarks(landmarks: &[Landmark], choice: ModelChoice, size: [usize; 2]) -> Result<LandmarkFit> {
    let count = format!("{} pair{} of points", landmarks.len(), if landmarks.len() == 1 { "" } else { "s" });
    if !(1..=MOST_LANDMARKS).contains(&landmarks.len()) {
        return Err(Error::invalid("landmarks", count, format!("from 1 to {MOST_LANDMARKS} pairs")));
    }
    if let Some(index) = landmarks.iter().position(|mark| !mark.iter().all(|at| at.abs() < 1e9)) {
        return Err(Error::invalid(
            format!("landmarks[{index}]"),
            format!("{:?}", landmarks[index]),
            "four numbers, each under 1e9",
        ));
    }
    let may_mirror = !matches!(choice, ModelChoice::Matrix(model) if model < Model::Affine);
    let family = |model| Family { model, may_mirror, bends_over: None };
    let model = if let ModelChoice::Matrix(model) = choice { model } else { simplest(landmarks, family) };
    let family = Family { bends_over: (choice == ModelChoice::Deformable).then_some(size), ..family(model) };
    let Some(transform) = family.fit(landmarks) else {
        let (least, key) = (model.parameter_count().div_ceil(2), model.key());
        let place = if model >= Model::Affine { "not in a line" } else { "apart" };
        return Err(Error::invalid(
            "landmarks",
            count,
            format!("at least {least} that are {place}, for the {key} model"),
        ));
    };
    let errors = family.left_out_errors(landmarks);
    let residual = quantile(errors.iter().flatten().copied().collect(), RESIDUAL_QUANTILE);
    let alignment = Alignment {
        reason: None,
        best: Some(transform),
        model: Some(model),
        residual: Some(residual).filter(|residual| residual.is_finite()),
        confidence: 0.5,
        ..Alignment::BLANK
    };
    Ok(LandmarkFit { alignment, errors })
}

fn simplest(landmarks: &[Landmark], family: impl Fn(Model) -> Family) -> Model {
    /// A more general model must divide the error by this, since a few clicks favour one or another by chance.
    const CLEARLY_BETTER: f64 = 1.5;
    /// No click is more exact than this many pixels.
    const CLICK: f64 = 0.01;
    // Two landmarks cannot test a turn and a scale, but are marked in order to give them.
    if landmarks.len() == 2 && family(Model::Similarity).fit(landmarks).is_some() {
        return Model::Similarity;
    }
    let error = |model| {
        let total = family(model).left_out_errors(landmarks).into_iter().sum::<Option<f64>>();
        total.map_or(f64::INFINITY, |total| total / landmarks.len() as f64 + CLICK)
    };
    let errors = Model::NESTED.map(error);
    let least = errors.into_iter().fold(f64::INFINITY, f64::min);
    Model::NESTED
        .into_iter()
        .find(|&model| errors[model as usize] <= CLEARLY_BETTER * least)
        .unwrap_or(Model::Translation)
}

/// The motions that a fit chooses among.
#[derive(Clone, Copy)]
struct Family {
    model: Model,
    may_mirror: bool,
    /// If they bend, the size of the fixed image.
    bends_over: Option<[usize; 2]>,
}

impl Family {
    fn left_out_errors(&self, landmarks: &[Landmark]) -> Vec<Option<f64>> {
        let error = |(index, &[x, y, u, v]): (usize, &Landmark)| {
            let others = self.fit(&[&landmarks[..index], &landmarks[index + 1..]].concat())?;
            Some(distance(others.unmap([u, v]), [x, y])).filter(|error| error.is_finite())
        };
        landmarks.iter().enumerate().map(error).collect()
    }

    /// `None` if the landmarks do not settle the motion.
    fn fit(&self, landmarks: &[Landmark]) -> Option<Transform> {
        /// Gauss-Newton needs a few steps from a similarity to a steep perspective.
        const STEPS: usize = 12;
        /// The grid of a bend has this many cells along the image's longer side.
        const CELLS: f64 = 8.0;
        /// A click is good to about half a pixel.
        const WEIGHT: f64 = 4.0;
        let (fixed, moving): (Vec<Point>, Vec<Point>) =
            landmarks.iter().map(|&[x, y, u, v]| ([x, y], [u, v])).unzip();
        let pose = nearest_similarity(&fixed, &moving, self.may_mirror && self.model > Model::Translation);
        let mut matrix = match self.model {
            Model::Translation => Pose { degrees: 0.0, scale: 1.0, ..pose },
            Model::Rigid => Pose { scale: 1.0, ..pose },
            _ => pose,
        }
        .matrix();
        let constraints = |matrix: &Matrix| {
            let back = matrix.inverse()?;
            Some(Vec::from_iter(
                fixed.iter().zip(&moving).map(|(&at, &to)| Constraint::towards(at, back.apply(to), 1.0)),
            ))
        };
        let radius = fixed.iter().map(|&point| distance(point, pose.from)).fold(1.0, f64::max);
        let region = Rect { low: pose.from.map(|at| at - radius), high: pose.from.map(|at| at + radius) };
        for _ in 0..STEPS {
            matrix = Step::new(&constraints(&matrix)?, self.model, &region)?.applied_to(&matrix, 1.0);
        }
        let rest = constraints(&matrix)?;
        let flat = |size: [usize; 2]| Bend::flat(size, size[0].max(size[1]) as f64 / CELLS);
        Some(Transform {
            matrix: matrix.normalized(),
            bend: self.bends_over.map(|size| solve_bend(flat(size), &rest, WEIGHT)),
        })
    }
}

/// The least-squares similarity, in closed form. It is mirrored only if that fits clearly better.
fn nearest_similarity(fixed: &[Point], moving: &[Point], may_mirror: bool) -> Pose {
    /// Points in a line fit both ways. A mirror must leave under this share of the other's squared error.
    const MIRROR_SHARE: f64 = 0.1;
    let (from, to) = (centroid(fixed), centroid(moving));
    let spread =
        |points: &[Point], centre| points.iter().map(|&point| distance(point, centre).powi(2)).sum::<f64>();
    let fit = |mirrored: bool| {
        let (mut along, mut across) = (0.0, 0.0);
        for (a, b) in fixed.iter().zip(moving) {
            let [x, y] = [if mirrored { from[0] - a[0] } else { a[0] - from[0] }, a[1] - from[1]];
            let [u, v] = [b[0] - to[0], b[1] - to[1]];
            (along, across) = (along + x * u + y * v, across + x * v - y * u);
        }
        let scale = along.hypot(across) / spread(fixed, from);
        // One square pixel is added, so that rounding cannot choose between two exact fits.
        let error = spread(moving, to) - scale * along.hypot(across) + 1.0;
        (Pose { from, to, degrees: across.atan2(along).to_degrees(), scale, mirrored }, error)
    };
    let ((plain, error), (mirrored, mirrored_error)) = (fit(false), fit(true));
    if may_mirror && mirrored_error < MIRROR_SHARE * error { mirrored } else { plain }
}
