//! Finds a faint scene behind a strong fixed pattern, by the autocorrelation of the difference of the two frames.
//!
//! The pattern cancels in the difference d of the two frames, and the scene appears there twice, with opposite
//! signs. If W is the scene's motion, d(x) therefore correlates negatively with d(Wx). With m for the mean of the
//! frames, m(x) d(Wx) − d(x) m(Wx) is also positive on average, which tells W from its inverse. Between still frames
//! neither holds. Both terms are summed over the whole picture, so they show a scene that is under the noise.
//! The scene's second copy is its *echo*, as in cepstral analysis. Scores are z-scores: standard deviations of chance.

use super::detect::may_have_pattern;
use super::dust::has_moved_behind_dust;
use super::layers::{SUBJECT_SPREAD, Scene};
use super::sharpness::is_only_pattern_still;
use super::spread::Spread;
use crate::align::options::Options;
use crate::align::prepare::{Prepared, PreparedPair};
use crate::align::result::Reason;
use crate::align::verify::{Answer, Verdict, verify};
use crate::filters::fft::{ComplexGrid, Fft};
use crate::filters::{high_pass, smooth};
use crate::geometry::{Matrix, Model, Pose};
use crate::raster::{Image, combine, count_known, or_zero, sum_of_products, where_known};
use crate::resampling::{Level, resample_linear};

/// The most pixels along a side of each level that is searched, and the largest turn in degrees that is tried there.
/// A turn costs least to try at the coarsest.
const LEVELS: [(usize, f64); 4] = [(256, 1.0), (128, 4.0), (64, 12.0), (32, 180.0)];
/// The score that a motion must reach. The search compares up to 100,000 scores, whose highest is about 4.4 by chance.
const SIGNIFICANT_Z: f64 = 5.5;
/// Chance does not reach this score even once in a long movie.
const UNMISTAKABLE_Z: f64 = 7.5;
/// Blocks need far more of a scene than this search does, so its motion is measured only from this score.
const MEASURABLE_Z: f64 = 3.0 * SIGNIFICANT_Z;
/// The term that tells a motion from its inverse is tested only once, so it needs only this score.
const DIRECTION_Z: f64 = 2.5;
/// The weight of the mean in the score. It holds the pattern too, and so says less of the scene than the difference.
const MEAN_WEIGHT: f32 = 0.5;
/// The slight blur after whitening makes a sum of products vary as if this many pixels were one. It is the sum of
/// the squares of that blur's autocorrelation.
const CORRELATION_AREA: f64 = 3.8;

/// The motion between the two copies of a scene in the difference of two frames.
struct Echo {
    /// In pixels of the level.
    matrix: Matrix,
    /// Its score, in standard deviations.
    score: f64,
}

/// The whitened mean and difference of two frames at one level. Each has a variance of about 1, and is NaN where
/// either frame has no data.
struct FrameDifference {
    mean: Image,
    difference: Image,
    /// Before whitening, the root mean square of the difference over that of the mean.
    strength: f64,
}

/// A better verdict than the `scene` has, if a faint layer moves all over the picture, and not by the verdict's motion.
///
/// Two answers are checked: no motion, and a weak match between frames that have a pattern. Either is ambiguous if the
/// scene cannot be measured.
pub fn find_faint_scene(pair: &PreparedPair, scene: &Scene, options: &Options) -> Option<Verdict> {
    let verdict = &scene.verdict;
    let is_checked = verdict.reason().is_none() && pair.is_one_size();
    let answer = verdict.best.filter(|_| is_checked)?.matrix;
    let still = match pair.is_still(&answer) {
        // A start at no motion chooses the still layer.
        true => options.start.is_none_or(|start| !pair.is_still(&start)).then_some(answer),
        false => (!verdict.is_conclusive() && may_have_pattern(pair)).then_some(Matrix::IDENTITY),
    }?;
    let doubt = |matrix: Matrix, rivals: Vec<Matrix>| {
        let mut doubtful = verdict.clone();
        doubtful.refuse(Reason::Ambiguous);
        doubtful.best = verdict.best.map(|best| Answer { matrix, model: Model::Rigid, ..best });
        doubtful.rivals = rivals;
        doubtful
    };
    let Some((echo, difference, level)) = strongest_echo(pair, &still) else {
        let frames = [pair.fixed, pair.moving].map(|image| &image.pyramid.levels[0].image);
        let is_doubtful = match pair.is_still(&answer) {
            true => is_only_pattern_still(frames) || has_moved_behind_dust(pair, &answer),
            // A motion that shows through the pattern with no filtering is no faint scene's.
            false => scene.is_faint && is_only_pattern_still(frames),
        };
        return is_doubtful.then(|| doubt(answer, Vec::new()));
    };
    let rough = level.to_level().then(&echo.matrix).then(&level.to_original());
    // The echo is good to about a pixel of its level.
    let from_echo = pair.fixed.content.mean_distance(&rough, &answer);
    if !pair.is_still(&answer) && from_echo < pair.tolerance(&pair.overlap(&answer)?) + level.step {
        return None;
    }
    let exact = (echo.score > MEASURABLE_Z).then(|| difference.measure(level, pair, &rough, options.model));
    exact.flatten().or_else(|| Some(doubt(rough, vec![still])))
}

/// Whether a layer plainly moves between two frames of one size that mostly match at no motion.
pub fn has_moving_layer(frames: [&Image; 2]) -> bool {
    let [Some(first), Some(second)] = frames.map(|frame| Prepared::new(frame, None)) else { return false };
    let found = strongest_echo(&PreparedPair::of([&first, &second]), &Matrix::IDENTITY);
    found.is_some_and(|(echo, ..)| echo.score > UNMISTAKABLE_Z)
}

/// The clearest moving layer at any level, beside the `still` one.
fn strongest_echo<'a>(pair: &PreparedPair<'a>, still: &Matrix) -> Option<(Echo, FrameDifference, &'a Level)> {
    let mut best: Option<(Echo, FrameDifference, &Level)> = None;
    for (side, turn_range) in LEVELS {
        let fits = |level: &Level| level.image.width().max(level.image.height()) <= side;
        let Some(index) = pair.fixed.pyramid.levels.iter().position(fits) else { break };
        let [fixed, moving] = [pair.fixed, pair.moving].map(|image| &image.pyramid.levels[index]);
        let size = fixed.image.size();
        let outer = still.then(&moving.to_level());
        let laid = resample_linear(&moving.image, size, &fixed.to_original(), None, &outer);
        let difference = FrameDifference::new(&fixed.image, &laid, fixed.step / pair.fixed.finest_step());
        let shift = pair.fixed.content.mean_distance(still, &Matrix::IDENTITY) / fixed.step;
        let echo = difference.search(turn_range).filter(|echo| difference.exceeds_interpolation(echo, shift));
        if let Some(echo) = echo.filter(|one| best.as_ref().is_none_or(|best| one.score > best.0.score)) {
            best = Some((echo, difference, fixed));
        }
    }
    best
}

impl FrameDifference {
    /// `step` is the side of the images' pixels, in those of the finest level.
    fn new(first: &Image, second: &Image, step: f64) -> Self {
        /// Shading broader than this many pixels is removed, so that the image's sides make no step in the transform.
        const BACKGROUND: f64 = 4.0;
        /// The fit of a still scene may be off by this many pixels of the finest level, which is no second layer.
        const MISFIT: f64 = 0.1;
        let width = first.width();
        let detail = |term: fn(f32, f32) -> f32| {
            high_pass(&first.with_data(combine(first.data(), second.data(), term)), BACKGROUND)
        };
        let (mean_image, mut difference) = (detail(f32::midpoint), detail(|a, b| b - a).data().to_vec());
        let mean = mean_image.data();
        // A change of exposure leaves the mean in the difference, and a misfit leaves its slopes across and down. Each is
        // regressed out in turn.
        let misfit = (MISFIT / step) as f32;
        for (offset, most) in [(0, f32::INFINITY), (1, misfit), (width, misfit)] {
            let near = |at: usize| mean.get(at).copied().unwrap_or(f32::NAN);
            let term = |at: usize| match offset {
                0 => mean[at],
                _ => or_zero(0.5 * (near(at + offset) - near(at.wrapping_sub(offset)))),
            };
            let term: Vec<f32> = (0..mean.len()).map(term).collect();
            let amount = or_zero(sum_of_products(&difference, &term) / sum_of_products(&term, &term))
                .clamp(-most, most);
            difference = combine(&difference, &term, |difference, term| difference - amount * term);
        }
        let strength =
            f64::from(sum_of_products(&difference, &difference) / sum_of_products(mean, mean)).sqrt();
        Self { strength, mean: whitened(&mean_image), difference: whitened(&first.with_data(difference)) }
    }

    /// The motion with the highest score, if it is beyond chance and is a whole layer's.
    fn search(&self, turn_range: f64) -> Option<Echo> {
        let (size, centre) = (self.mean.size(), self.mean.centre());
        let fft = Fft::new(size);
        let (mean, difference) = (self.mean.data(), self.difference.data());
        let count = count_known(mean);
        // The real part of a complex correlation is the sum of two real ones, and so holds the whole score.
        let weights = [
            combine(mean, difference, |m, d| MEAN_WEIGHT * m - d),
            combine(mean, difference, |_, d| -MEAN_WEIGHT * d),
        ];
        let unmoved = fft.forward(grid_of(&fft, [&weights[0], &weights[1]], size[0]));
        // Neighbouring turns move the middle of the longer side's ends by two pixels.
        let steps = (turn_range.to_radians() * centre[0].max(centre[1]) / 2.0).round() as i32;
        let mut best = Echo { matrix: Matrix::IDENTITY, score: SIGNIFICANT_Z };
        for step in -steps..=steps {
            let degrees = turn_range * f64::from(step) / f64::from(steps.max(1));
            let turn = Pose { from: centre, to: centre, degrees, scale: 1.0, mirrored: false }.matrix();
            let [mean, difference] = self.warped(&turn);
            let turned = fft.forward(grid_of(&fft, [difference.data(), mean.data()], size[0]));
            let scores = fft.correlate(&turned, &unmoved);
            // Every fourth row is enough, and misses the trough at no motion. The sum is divided by the image's
            // pixels and not the grid's, as short shifts have all of those in their overlap.
            let deviation = (4.0 * scores.power((2..fft.size()[1]).step_by(4)) / count).sqrt();
            for (peak, cell) in scores.peaks(1.0) {
                let (shift, score) =
                    (scores.shift_at(cell).map(|length| length as f64), f64::from(peak / deviation));
                if score > best.score {
                    best = Echo { matrix: Matrix::translation(shift).then(&turn), score };
                }
            }
        }
        (best.score > SIGNIFICANT_Z && self.is_layer(&best.matrix)).then_some(best)
    }

    /// Whether `echo` is stronger than what is left of a scene that was laid on itself, by a `shift` in pixels of the level.
    ///
    /// No interpolation is exact. In clean frames its error follows the scene's slopes, as a layer that moves a little does.
    fn exceeds_interpolation(&self, echo: &Echo, shift: f64) -> bool {
        /// The share of the mean that an echo must have for each pixel of the shift. On photographs, interpolation
        /// gave up to 0.34, and scenes behind a pattern 0.7 or more.
        const SHARE_A_PIXEL: f64 = 0.5;
        /// Rounding to whole shades leaves about as much as a shift of this many pixels.
        const ROUNDING: f64 = 0.01;
        let correlation = echo.score * (CORRELATION_AREA / f64::from(count_known(self.mean.data()))).sqrt();
        self.strength * correlation > SHARE_A_PIXEL * (shift + ROUNDING)
    }

    /// The mean and the difference at the places where `matrix` sends each pixel.
    fn warped(&self, matrix: &Matrix) -> [Image; 2] {
        let size = self.mean.size();
        [&self.mean, &self.difference]
            .map(|image| resample_linear(image, size, &Matrix::IDENTITY, None, matrix))
    }

    /// Whether the score of `matrix` comes from a motion, and from more of the picture than a subject would cover.
    fn is_layer(&self, matrix: &Matrix) -> bool {
        let [mean, difference] = self.warped(matrix);
        let (mut directed, mut squares) = (0.0, 0.0);
        let (mut by_score, mut by_area) = (Spread::default(), Spread::default());
        for (at, (&moved_m, &moved_d)) in mean.data().iter().zip(difference.data()).enumerate() {
            let (m, d) = (self.mean.data()[at], self.difference.data()[at]);
            let term = f64::from(m * moved_d - d * moved_m);
            if !term.is_nan() {
                let place = [at % mean.width(), at / mean.width()].map(|index| index as f64);
                (directed, squares) = (directed + term, squares + term * term);
                by_score.add(place, f64::from(MEAN_WEIGHT) * term - f64::from(d * moved_d));
                by_area.add(place, 1.0);
            }
        }
        let is_directed = directed > DIRECTION_Z * (CORRELATION_AREA * squares).sqrt();
        (is_directed || self.has_single_copy(matrix)) && by_score.area() > SUBJECT_SPREAD * by_area.area()
    }

    /// Whether the difference plainly holds a negative copy of itself under `matrix`, and little at half or twice that
    /// motion. A blur from shaking would have one at half of it too, and a repeating scene a positive one at twice.
    fn has_single_copy(&self, matrix: &Matrix) -> bool {
        let unmoved = self.difference.data();
        let echo = |matrix: &Matrix| f64::from(sum_of_products(unmoved, self.warped(matrix)[1].data()));
        let halfway =
            Matrix([0, 1, 2].map(|i| [0, 1, 2].map(|j| matrix.0[i][j].midpoint(Matrix::IDENTITY.0[i][j]))));
        let least = UNMISTAKABLE_Z * (CORRELATION_AREA * f64::from(count_known(unmoved))).sqrt();
        let depth = -echo(matrix);
        depth > least && [halfway, matrix.then(matrix)].iter().all(|other| 2.0 * echo(other).abs() < depth)
    }

    /// The verdict on the layer that moves by about `rough`, if it passes. The difference is of `level` of `pair`.
    fn measure(
        &self,
        level: &Level,
        pair: &PreparedPair,
        rough: &Matrix,
        model: Option<Model>,
    ) -> Option<Verdict> {
        /// Under this many pixels of the level, the scene's two copies in the difference overlap, and seem further
        /// apart than they are.
        const RESOLVED: f64 = 4.0;
        /// Brings the values to a range of about 1, as a prepared image has.
        const CONTRAST: f32 = 0.1;
        // Each of these has the scene where one of the frames has it, and the pattern no stronger than that.
        let layers = [-CONTRAST, CONTRAST].map(|sign| {
            let pixel = |m, d| CONTRAST * MEAN_WEIGHT * m + sign * d;
            let image = self.mean.with_data(combine(self.mean.data(), self.difference.data(), pixel));
            Prepared::from_level(Level { image, step: level.step }, pair.fixed.whole)
        });
        let layers = PreparedPair::of(layers.each_ref());
        let verdict = verify(&layers, layers.improve_at(rough, model.unwrap_or(Model::Rigid), 0)?, model);
        let matrix = verdict.best?.matrix;
        let is_near = pair.fixed.content.mean_distance(&matrix, rough) < RESOLVED / 2.0 * level.step;
        (verdict.reason().is_none() && is_near && !layers.are_within(&matrix, &Matrix::IDENTITY, RESOLVED))
            .then_some(verdict)
    }
}

/// `detail` with equal power at all frequencies but the highest, a variance of about 1, and no outliers.
fn whitened(detail: &Image) -> Image {
    /// Values are clipped at this many standard deviations, so that a few bright spots cannot make a match.
    const CLIP: f32 = 2.5;
    let (width, pixels) = (detail.width(), detail.data());
    let fft = Fft::new([width, detail.height()]);
    let white = fft.whiten(grid_of(&fft, [pixels, &vec![0.0; pixels.len()]], width));
    let white = (0..pixels.len()).map(|at| white.real((at % width) as isize, (at / width) as isize));
    // The highest frequencies hold least of a scene, and do not survive interpolation.
    let white = combine(&smooth(white.collect(), width, &[1]), pixels, where_known);
    let deviation = (sum_of_products(&white, &white) / count_known(&white)).sqrt();
    detail.with_data(white.iter().map(|value| (value / deviation).clamp(-CLIP, CLIP)).collect())
}

/// The grid with these real and imaginary parts. It is 0 where they have no data.
fn grid_of(fft: &Fft, [real, imaginary]: [&[f32]; 2], width: usize) -> ComplexGrid {
    fft.grid(
        [0; 2],
        width,
        real.iter().zip(imaginary).map(|(&real, &imaginary)| [or_zero(real), or_zero(imaginary)]),
    )
}
