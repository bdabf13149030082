//! Looks for a faint scene that moves behind a strong fixed pattern, where the search has found only the pattern.
//!
//! The pattern cancels in the difference d of the two frames, and the scene appears there twice, with opposite
//! signs. If W is the scene's motion, d(x) therefore correlates negatively with d(Wx). With m for the mean of the
//! frames, m(x) d(Wx) − d(x) m(Wx) is also positive on average, which tells W from its inverse. Between still frames
//! neither holds. Both terms are summed over the whole picture, so they show a scene that is under the noise.

use super::judge::judge;
use super::layers::{NARROW, is_within};
use super::pair::{PreparedPair, UNMOVED};
use super::plane::{combine, or_zero, resample, smooth};
use super::prepared::Prepared;
use super::still::may_have_pattern;
use super::verdict::{Answer, Verdict};
use super::{Options, Reason};
use crate::filters::blur;
use crate::filters::fft::{ComplexGrid, Fft};
use crate::geometry::{Matrix, Model};
use crate::geometry::{Point, Pose};
use crate::raster::Image;
use crate::resampling::Level;

/// The most pixels along a side of each level that is searched, and the largest turn in degrees that is tried there.
/// A turn costs least to try at the coarsest.
const LEVELS: [(usize, f64); 4] = [(256, 1.0), (128, 4.0), (64, 12.0), (32, 180.0)];
/// The search compares up to about 100,000 independent scores, whose highest is about 4.4 standard deviations by
/// chance.
/// A motion's score must reach this.
const BEYOND_CHANCE: f64 = 5.5;
/// Chance does not reach this score even once in a long movie.
const UNMISTAKABLE: f64 = 7.5;
/// Blocks need far more of a scene than this search does, so its motion is measured only from this score.
const MEASURABLE: f64 = 3.0 * BEYOND_CHANCE;
/// The term that tells a motion from its inverse is tested only once, so it needs only this many.
const DIRECTED: f64 = 2.5;
/// The weight of the mean in the score. It holds the pattern too, and so says less of the scene than the difference.
const MEAN_WEIGHT: f32 = 0.5;
/// The slight blur after whitening makes a sum of products vary as if this many pixels were one. It is the sum of
/// the squares of that blur's autocorrelation.
const PIXELS_AS_ONE: f64 = 3.8;

/// A motion that the difference of two frames shows.
struct Trace {
    /// In pixels of the level.
    matrix: Matrix,
    /// Its score, in standard deviations.
    score: f64,
}

/// The whitened mean and difference of two frames at one level. Each has a variance of about 1, and is NaN where
/// either frame has no data.
struct Parts {
    mean: Image,
    difference: Image,
}

/// A better verdict than `verdict`, if a faint layer moves all over the picture in a way that its motion does not.
///
/// Two answers are checked: no motion, and a weak match between frames that have a pattern.
pub fn second_look(pair: &PreparedPair, verdict: &Verdict, options: &Options) -> Option<Verdict> {
    let is_checked = verdict.reason().is_none() && pair.fixed.size() == pair.moving.size();
    let answer = verdict.best.filter(|_| is_checked)?.matrix;
    let is_unmoved = |matrix: &Matrix| is_within(pair, matrix, UNMOVED);
    let still = match is_unmoved(&answer) {
        // A start at no motion chooses the still layer.
        true => options.start.is_none_or(|start| !is_unmoved(&start)).then_some(answer),
        false => (!verdict.is_far_beyond_chance() && may_have_pattern(pair)).then_some(Matrix::IDENTITY),
    }?;
    let (trace, parts, level) = strongest_trace(pair, &still)?;
    let rough = Matrix(level.to_level()).then(&trace.matrix).then(&Matrix(level.to_original()));
    // The trace is rough, so it only overrules an answer that has missed half of its motion.
    let gap = |other: &Matrix| pair.fixed.content.gap(&rough, other);
    if !is_unmoved(&answer) && gap(&answer) < pair.tolerance(&pair.overlap(&answer)?).max(gap(&still) / 2.0) {
        return None;
    }
    let exact = (trace.score > MEASURABLE).then(|| parts.measure(level, pair, &rough, options.model));
    exact.flatten().or_else(|| {
        let mut doubtful = verdict.clone();
        doubtful.test(f64::INFINITY, Reason::Ambiguous);
        doubtful.best = verdict.best.map(|best| Answer { matrix: rough, model: Model::Rigid, ..best });
        doubtful.rivals = vec![still];
        Some(doubtful)
    })
}

/// Whether a layer plainly moves between two frames of one size, of which most is still.
pub fn has_moving_layer(frames: [&Image; 2]) -> bool {
    let [Some(first), Some(second)] = frames.map(|frame| Prepared::new(frame, None)) else { return false };
    let found = strongest_trace(&PreparedPair::of([&first, &second]), &Matrix::IDENTITY);
    found.is_some_and(|(trace, ..)| trace.score > UNMISTAKABLE)
}

/// The clearest moving layer at any level, beside the `still` one.
fn strongest_trace<'a>(pair: &PreparedPair<'a>, still: &Matrix) -> Option<(Trace, Parts, &'a Level)> {
    let mut best: Option<(Trace, Parts, &Level)> = None;
    for (side, turn_range) in LEVELS {
        let fits = |level: &Level| level.image.width().max(level.image.height()) <= side;
        let Some(index) = pair.fixed.pyramid.levels.iter().position(fits) else { break };
        let [fixed, moving] = [pair.fixed, pair.moving].map(|image| &image.pyramid.levels[index]);
        let size = [fixed.image.width(), fixed.image.height()];
        let outer = still.then(&Matrix(moving.to_level()));
        let laid = resample(&moving.image, size, &Matrix(fixed.to_original()), None, &outer);
        let parts = Parts::new(&fixed.image, &laid, fixed.step / pair.fixed.finest_step());
        let trace = parts.search(turn_range);
        if let Some(trace) = trace.filter(|one| best.as_ref().is_none_or(|best| one.score > best.0.score)) {
            best = Some((trace, parts, fixed));
        }
    }
    best
}

impl Parts {
    /// `step` is the side of the images' pixels, in those of the finest level.
    fn new(first: &Image, second: &Image, step: f64) -> Self {
        /// Shading broader than this many pixels is removed, so that the image's sides make no step in the transform.
        const BACKGROUND: f64 = 4.0;
        /// The fit of a still scene may be off by this many pixels of the finest level, which is no second layer.
        const MISFIT: f64 = 0.1;
        let width = first.width();
        let detail = |term: fn(f32, f32) -> f32| {
            let whole = with_pixels(first, &combine(first.data(), second.data(), term));
            combine(whole.data(), blur(&whole, BACKGROUND).data(), |all, broad| all - broad)
        };
        let (mean, mut difference) = (detail(f32::midpoint), detail(|a, b| b - a));
        // A change of exposure leaves the mean in the difference, and a misfit leaves its slopes.
        let misfit = (MISFIT / step) as f32;
        for (gap, most) in [(0, f32::INFINITY), (1, misfit), (width, misfit)] {
            let near = |at: usize| mean.get(at).copied().unwrap_or(f32::NAN);
            let term = |at: usize| match gap {
                0 => mean[at],
                _ => or_zero(0.5 * (near(at + gap) - near(at.wrapping_sub(gap)))),
            };
            let term: Vec<f32> = (0..mean.len()).map(term).collect();
            let amount = or_zero(dot(&difference, &term) / dot(&term, &term)).clamp(-most, most);
            difference = combine(&difference, &term, |difference, term| difference - amount * term);
        }
        let [mean, difference] = [mean, difference].map(|plane| whitened(&with_pixels(first, &plane)));
        Self { mean, difference }
    }

    /// The motion with the highest score, if it is beyond chance and is a whole layer's.
    fn search(&self, turn_range: f64) -> Option<Trace> {
        let (size, centre) = ([self.mean.width(), self.mean.height()], self.mean.centre());
        let fft = Fft::new(size);
        let [width, height] = fft.size().map(|side| side as isize);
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
        let mut best = Trace { matrix: Matrix::IDENTITY, score: BEYOND_CHANCE };
        for step in -steps..=steps {
            let degrees = turn_range * f64::from(step) / f64::from(steps.max(1));
            let turn = Pose { from: centre, to: centre, degrees, scale: 1.0, mirrored: false }.matrix();
            let [mean, difference] = self.under(&turn);
            let turned = fft.forward(grid_of(&fft, [difference.data(), mean.data()], size[0]));
            let scores = fft.correlate(&turned, &unmoved);
            let row = |y| (0..width).map(|x| scores.real(x, y).powi(2)).sum::<f32>();
            // Every fourth row is enough, and misses the trough at no motion. The sum is divided by the image's
            // pixels and not the grid's, as short shifts have all of those in their overlap.
            let deviation = (4.0 * (2..height).step_by(4).map(row).sum::<f32>() / count).sqrt();
            for (peak, [x, y]) in scores.peaks(1.0) {
                let signed = |at: isize, length: isize| ((at + length / 2) % length - length / 2) as f64;
                let (shift, score) = ([signed(x, width), signed(y, height)], f64::from(peak / deviation));
                if score > best.score {
                    best = Trace { matrix: Matrix::translation(shift).then(&turn), score };
                }
            }
        }
        (best.score > BEYOND_CHANCE && self.is_layer(&best.matrix)).then_some(best)
    }

    /// The mean and the difference at the places where `matrix` sends each pixel.
    fn under(&self, matrix: &Matrix) -> [Image; 2] {
        let size = [self.mean.width(), self.mean.height()];
        [&self.mean, &self.difference].map(|image| resample(image, size, &Matrix::IDENTITY, None, matrix))
    }

    /// Whether the score of `matrix` comes from a motion, and from more of the picture than a subject would cover.
    fn is_layer(&self, matrix: &Matrix) -> bool {
        let [mean, difference] = self.under(matrix);
        let (mut directed, mut squares, mut by_score, mut by_area) = (0.0, 0.0, [0.0; 6], [0.0; 6]);
        for (at, (&moved_m, &moved_d)) in mean.data().iter().zip(difference.data()).enumerate() {
            let (m, d) = (self.mean.data()[at], self.difference.data()[at]);
            let term = f64::from(m * moved_d - d * moved_m);
            if !term.is_nan() {
                let place = [at % mean.width(), at / mean.width()].map(|index| index as f64);
                (directed, squares) = (directed + term, squares + term * term);
                add_moments(&mut by_score, place, f64::from(MEAN_WEIGHT) * term - f64::from(d * moved_d));
                add_moments(&mut by_area, place, 1.0);
            }
        }
        let is_directed = directed > DIRECTED * (PIXELS_AS_ONE * squares).sqrt();
        (is_directed || self.has_lone_echo(matrix)) && spread(by_score) > NARROW * spread(by_area)
    }

    /// Whether the difference plainly holds a negative copy of itself under `matrix`, and little at half or twice that
    /// motion. A blur from shaking would have one at half of it too, and a repeating scene a positive one at twice.
    fn has_lone_echo(&self, matrix: &Matrix) -> bool {
        let own = self.difference.data();
        let echo = |matrix: &Matrix| f64::from(dot(own, self.under(matrix)[1].data()));
        let halfway =
            Matrix([0, 1, 2].map(|i| [0, 1, 2].map(|j| matrix.0[i][j].midpoint(Matrix::IDENTITY.0[i][j]))));
        let least = UNMISTAKABLE * (PIXELS_AS_ONE * f64::from(count_known(own))).sqrt();
        let depth = -echo(matrix);
        depth > least && [halfway, matrix.then(matrix)].iter().all(|other| 2.0 * echo(other).abs() < depth)
    }

    /// The verdict on the layer that moves by about `rough`, if it passes. The parts are of `level` of `pair`.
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
            let shade = |m, d| CONTRAST * MEAN_WEIGHT * m + sign * d;
            let image = with_pixels(&self.mean, &combine(self.mean.data(), self.difference.data(), shade));
            Prepared::from_level(Level { image, step: level.step }, pair.fixed.whole)
        });
        let layers = PreparedPair::of(layers.each_ref());
        let verdict = judge(&layers, layers.improve_at(rough, model.unwrap_or(Model::Rigid), 0)?, model);
        let matrix = verdict.best?.matrix;
        let is_near = pair.fixed.content.gap(&matrix, rough) < RESOLVED / 2.0 * level.step;
        (verdict.reason().is_none() && is_near && !is_within(&layers, &matrix, RESOLVED)).then_some(verdict)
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
    let white = combine(&smooth(white.collect(), width, &[1]), pixels, |white, pixel| white + 0.0 * pixel);
    let deviation = (dot(&white, &white) / count_known(&white)).sqrt();
    with_pixels(detail, &combine(&white, &white, |value, _| (value / deviation).clamp(-CLIP, CLIP)))
}

/// The grid with these real and imaginary parts. It is 0 where they have no data.
fn grid_of(fft: &Fft, [real, imaginary]: [&[f32]; 2], width: usize) -> ComplexGrid {
    let mut grid = fft.zeros();
    for (y, (real, imaginary)) in (0..).zip(real.chunks_exact(width).zip(imaginary.chunks_exact(width))) {
        for (x, (&real, &imaginary)) in (0..).zip(real.iter().zip(imaginary)) {
            grid.add(x, y, [or_zero(real), or_zero(imaginary)]);
        }
    }
    grid
}

fn with_pixels(like: &Image, pixels: &[f32]) -> Image {
    Image::new(like.width(), like.height(), pixels.to_vec()).expect("a plane has its image's size")
}

fn count_known(plane: &[f32]) -> f32 {
    plane.iter().filter(|value| !value.is_nan()).count() as f32
}

/// The dot product where both have data.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| or_zero(a * b)).sum()
}

/// Adds a weighted point to the sums of 1, x, y, xx, xy and yy.
fn add_moments(sums: &mut [f64; 6], [x, y]: Point, weight: f64) {
    sums.iter_mut().zip([1.0, x, y, x * x, x * y, y * y]).for_each(|(sum, term)| *sum += weight * term);
}

/// The root of the determinant of the covariance that such sums give, which is in proportion to the points' area.
fn spread(sums: [f64; 6]) -> f64 {
    let [_, x, y, xx, xy, yy] = sums.map(|sum| sum / sums[0]);
    ((xx - x * x).max(0.0) * (yy - y * y) - (xy - x * y).powi(2)).max(0.0).sqrt()
}
