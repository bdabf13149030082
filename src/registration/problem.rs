//! The paper's problem: find the motion between two images from a few pixels at a time.

use super::mapping::CentredBend;
use super::pair::{Pair, Source};
use super::spline::{Spline, SplineSettings, bent};
use super::{Matrix, Measure, Model, Motion};
use crate::Result;
use crate::imaging::{Image, Sloped, bilinear, blur};
use crate::race::Problem;
use crate::settings::{Choice, Form};
use std::sync::{Arc, OnceLock};

/// A shift and a turn that are plain to see, and from which every rule finds its way back.
const PORTRAIT_START: [f64; 8] = [10.0, -8.0, 8.0, 1.0, 0.0, 0.0, 0.0, 0.0];
/// The `model` that names a B-spline.
pub(super) const SPLINE: &str = "bspline";
/// The most pixels behind one value of the measure.
const MOST_SAMPLED: usize = 100_000;
/// The most pixels of an image times the smoothing, which bounds the time to blur it.
const MOST_BLURRING: f64 = 2e8;
/// The whole objective sees noisy images blurred by at least this σ, in pixels. A line search needs the exact
/// slope, and noise would give that a false minimum every pixel or so. A sample's wide difference has no such trouble.
const DENOISING: f64 = 3.0;

/// How the slope of the moving image is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Derivative {
    Wide,
    Exact,
}

impl Choice for Derivative {
    const ALL: &[(Self, &str, &str)] =
        &[(Self::Wide, "wide", "Wide difference"), (Self::Exact, "exact", "Exact slope between pixels")];
}

/// A registration problem, built for one seed.
pub struct RegistrationProblem {
    /// The images as they are shown, and the true motion.
    pub pair: Pair,
    /// The two images after smoothing, if there is any.
    smoothed: Option<[Image; 2]>,
    /// If the images are noisy and not smoothed enough, the two that the whole objective reads, once it has.
    denoised: Option<OnceLock<[Image; 2]>>,
    /// The shades that show as black and white in each image. Every frame asks for them.
    pub(super) display_ranges: OnceLock<[[f32; 2]; 2]>,
    /// The moving image with wide differences, unless samples use the exact slope.
    pub(super) sloped: Option<Sloped>,
    pub(super) measure: Measure,
    pub(super) sample_size: usize,
    pub(super) full_size: usize,
    pub(super) seed: u64,
    /// One over each unit: what a coordinate is multiplied by to give its parameter.
    pub(super) per_coordinate: Vec<f64>,
    /// The grid, if the motion is a spline. The `model` is then not used.
    pub(super) spline: Option<Spline>,
    pub(super) model: Model,
    pub(super) balance: f64,
    pub(super) stiffness: f64,
    pub(super) start: Vec<f64>,
    pub(super) goal: f64,
}

pub(super) fn read(form: &mut Form, seed: u64) -> Result<Arc<dyn Problem>> {
    let source = Source::read(form)?;
    let mut motions: Vec<_> = Model::ALL.iter().map(|&(_, key, label)| (key, label)).collect();
    motions.push((SPLINE, "B-spline: a smooth bend"));
    let field = form.field("model", "Motion", "The kind of motion that is searched for.");
    let matrix_model =
        Model::ALL.get(field.one_of(motions, Some(Model::Similarity.key()))?).map(|choice| choice.0);
    let (model, is_spline) = (matrix_model.unwrap_or(Model::Translation), matrix_model.is_none());
    let settings = SplineSettings::read(form, is_spline, source != Source::Own)?;
    let stiffness = read_stiffness(form, source, matrix_model)?;
    let usual_measure =
        if source == Source::Brain { Measure::MutualInformation } else { Measure::Correlation };
    let measure = form.field("measure", "Measure", "How likeness is scored.").choice(usual_measure)?;
    let usual_size = match (measure, source) {
        (Measure::MutualInformation, _) if is_spline => 500,
        _ if is_spline => 100,
        (Measure::MutualInformation, _) => 200,
        (_, Source::Wave) => 5,
        _ => 25,
    };
    let sample_size = form
        .field("sampleSize", "Sample size μ", "How many random pixels one gradient is made from.")
        .log_slider(3.0, 500.0)
        .whole(if measure == Measure::MeanSquares { 1 } else { 3 }..=MOST_SAMPLED, usual_size)?;
    let mut spline = None;
    let pair = Pair::read(form, source, matrix_model, seed, |fixed| {
        let true_seed = (source != Source::Own).then_some(seed);
        spline =
            is_spline.then(|| Spline::new(settings, [fixed.width(), fixed.height()], stiffness, true_seed));
        spline.as_ref()?.truth.as_ref().map(|truth| bent(fixed, truth))
    })?;
    let names = model.names();
    // The portrait's two images are the same, so its racers begin away from the truth.
    let usual_start = if source == Source::Portrait { PORTRAIT_START } else { Motion::IDENTITY };
    let start = form
        .field("start", "Start", "The motion that every racer begins from.")
        .when(!is_spline)
        .numbers(names, -1e6..=1e6, &usual_start[..names.len()])?;
    let (usual_smoothing, usual_reach) = match source {
        Source::Wave => (0.0, 8),
        // A control point has only the detail of its own cells to go by.
        _ if is_spline => (2.0, 3),
        // The land changed between these dates. Blurred more, the two match nearly as well 20 pixels from the
        // truth, at a place that a motion with stretch and shear slides into.
        Source::TwoDates if matches!(model, Model::Affine | Model::Projective) => (1.0, 2),
        _ => (3.0, 5),
    };
    let pixels = pair.fixed.data().len().max(pair.moving.data().len());
    let smoothing = form
        .field(
            "smoothing",
            "Smoothing σ",
            "How much both images are blurred first, in pixels. Blur widens the basin.",
        )
        .slider(0.0, 10.0)
        .number(0.0..=(MOST_BLURRING / pixels as f64).floor().min(100.0), usual_smoothing)?;
    let derivative = form
        .field("derivative", "Image slope", "How the slope of the moving image is taken.")
        .choice(Derivative::Wide)?;
    let reach = form
        .field("reach", "Difference reach", "The wide difference spans this many pixels each way.")
        .when(derivative == Derivative::Wide)
        .slider(1.0, 16.0)
        .whole(1..=256, usual_reach)?;
    let balance = form
        .field(
            "balance",
            "Unit balance k",
            "At 1, a unit of any parameter moves the image about a pixel. This is the gain matrix Λ.",
        )
        .when(!is_spline)
        .log_slider(0.01, 10.0)
        .number(1e-4..=1e4, 1.0)?;
    let usual_full_size = if measure == Measure::MutualInformation { 8192 } else { 2048 };
    let full_size = form
        .field(
            "fullSize",
            "Full sample",
            "How many fixed points stand for the whole image, for line searches and the landscape.",
        )
        .log_slider(256.0, 16384.0)
        .whole(16..=MOST_SAMPLED, usual_full_size)?;

    let smoothed = (smoothing > 0.0).then(|| [&pair.fixed, &pair.moving].map(|image| blur(image, smoothing)));
    let moving = smoothed.as_ref().map_or(&pair.moving, |[_, moving]| moving);
    let sloped = (derivative == Derivative::Wide).then(|| Sloped::new(moving, reach));
    let (start, per_coordinate) = match spline.as_ref().map(|spline| spline.names().len()) {
        Some(count) => (vec![0.0; count], vec![1.0; count]),
        None => (
            start,
            units(&pair.fixed, balance, stiffness)[..names.len()].iter().map(|unit| unit.recip()).collect(),
        ),
    };
    let goal = match source {
        // These two scenes are themselves about half a Landsat pixel apart, and the land has changed.
        Source::TwoDates => 6.0,
        // A bend starts only a few pixels off.
        _ if is_spline => 1.0,
        // Heavy noise leaves every rule a wider floor.
        _ if pair.snr.is_some_and(|snr| snr < 10.0) => 4.0,
        _ => 2.0,
    };
    let denoised = (pair.snr.is_some() && smoothing < DENOISING).then(OnceLock::new);
    let problem = RegistrationProblem {
        pair,
        smoothed,
        denoised,
        display_ranges: OnceLock::new(),
        sloped,
        measure,
        sample_size,
        full_size,
        seed,
        per_coordinate,
        spline,
        model,
        balance,
        stiffness,
        start,
        goal,
    };
    Ok(Arc::new(problem))
}

/// Reads `stiffness` for a matrix of `model`, or else for a spline.
fn read_stiffness(form: &mut Form, source: Source, model: Option<Model>) -> Result<f64> {
    let Some(model) = model else {
        let help = "The weight of the penalty on the grid's curvature.";
        return form.field("stiffness", "Stiffness", help).log_slider(0.01, 1000.0).number(0.0..=1e6, 1.0);
    };
    form.field("stiffness", "Stiffness", "Stretch and shear move this many times more slowly, and tilt as many again, so the rest is found first.")
        .when(model.names().len() > Model::Similarity.names().len())
        .log_slider(1.0, 10.0)
        .number(1e-2..=1e2, if source == Source::TwoDates { 8.0 } else { 1.0 })
}

/// The paper's diagonal gain matrix: with a balance of 1, one unit of each coordinate moves the pixels by about one.
fn units(image: &Image, balance: f64, stiffness: f64) -> [f64; 8] {
    let variance = |count: usize| ((count as f64).powi(2) - 1.0) / 12.0;
    let radius = (variance(image.width()) + variance(image.height())).sqrt();
    let unit = balance * radius;
    let (stiff, tilt) = (stiffness * unit, stiffness * stiffness * unit * radius);
    [1.0, 1.0, unit.to_radians(), unit, stiff, stiff, tilt, tilt]
}

impl RegistrationProblem {
    fn matrix(&self, motion: &Motion) -> Matrix {
        motion.between(self.pair.fixed.centre(), self.pair.moving.centre())
    }

    /// Where `motion` puts the corners of the fixed image's middle part, clockwise from the top left.
    /// It is `None` if one of them has no place.
    pub fn frame(&self, motion: &Motion) -> Option<[[f64; 2]; 4]> {
        let (matrix, [cx, cy]) = (self.matrix(motion), self.pair.fixed.centre());
        let corners =
            [[0.4, 0.4], [1.6, 0.4], [1.6, 1.6], [0.4, 1.6]].map(|[x, y]| matrix.apply([x * cx, y * cy]));
        corners.as_flattened().iter().all(|c| c.abs() < 1e6).then_some(corners)
    }

    /// The moving image as it lies on the fixed one under `motion`.
    pub fn warped(&self, motion: &Motion) -> Image {
        let (matrix, Pair { fixed, moving, .. }) = (self.matrix(motion), &self.pair);
        Image::from_fn(fixed.width(), fixed.height(), |x, y| {
            bilinear(moving, matrix.apply([x as f64, y as f64])).map_or(f32::NAN, |[value, ..]| value as f32)
        })
    }

    /// The fixed and the moving image that samples are taken from.
    pub(super) fn images(&self) -> [&Image; 2] {
        self.smoothed.as_ref().map_or([&self.pair.fixed, &self.pair.moving], |smoothed| smoothed.each_ref())
    }

    /// The fixed and the moving image that the whole objective reads.
    pub(super) fn full_images(&self) -> [&Image; 2] {
        let denoise = || [&self.pair.fixed, &self.pair.moving].map(|image| blur(image, DENOISING));
        self.denoised.as_ref().map_or_else(|| self.images(), |images| images.get_or_init(denoise).each_ref())
    }

    pub(super) fn bend(&self, spline: &Spline, x: &[f64]) -> CentredBend {
        CentredBend { bend: spline.bend(x), centre: self.pair.fixed.centre() }
    }

    #[inline]
    pub(super) fn motion(&self, x: &[f64]) -> Motion {
        Motion::new(x.iter().zip(&self.per_coordinate).map(|(x, factor)| x * factor))
    }
}
