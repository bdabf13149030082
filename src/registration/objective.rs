//! The measure and its gradient on a random sample of pixels.

use super::mapping::{Mapping, Spot};
use super::{Measure, RegistrationProblem};
use crate::Result;
use crate::imaging::{Reading, bilinear};
use crate::optim::{Answer, Batch, Family, Needs};
use crate::race::{Objective, Outcome};
use crate::random::{Generator, Purpose, generator};
use rand::{Rng, RngExt};
use std::sync::Arc;

/// A sample of μ pixels may take this many times μ tries to find them inside the overlap.
const TRIES: usize = 20;
/// The fixed set of points keeps this share of each side from the edges. The measure jumps whenever a point
/// leaves the overlap, which stalls a line search, and inner points seldom do.
const MARGIN: f64 = 0.125;
/// A spline moves the sides little, and each of its control points needs pixels of its own.
const SPLINE_MARGIN: f64 = 0.02;
/// Stepping by these shares of the sides covers an image far more evenly than random points do. They are
/// the inverse of the plastic number and its square (Roberts 2018).
const EVEN_STRIDES: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];

/// One racer's view of the problem. It has no state, only room to work in.
pub struct SampledMeasure {
    problem: Arc<RegistrationProblem>,
    sample: Sample,
}

/// Pixels that lie in both images.
#[derive(Default)]
struct Sample {
    a: Vec<f64>,
    b: Vec<f64>,
    /// The derivative of the measure in each `b`.
    slopes: Vec<f64>,
    spots: Vec<Spot>,
}

impl Clone for SampledMeasure {
    fn clone(&self) -> Self {
        Self::new(self.problem.clone())
    }
}

impl Sample {
    /// Takes points of the fixed image, each with its value, until it has `wanted` that lie in both images.
    #[inline]
    fn take(
        &mut self,
        problem: &RegistrationProblem,
        motion: &impl Mapping,
        points: impl Iterator<Item = ([f64; 2], f64)>,
        wanted: usize,
        read: impl Fn([f64; 2]) -> Option<Reading>,
    ) {
        let [fixed, moving] = problem.images();
        let (origin, target) = (fixed.centre(), moving.centre());
        self.a.clear();
        self.b.clear();
        self.spots.clear();
        for ([x, y], a) in points {
            let from = [x - origin[0], y - origin[1]];
            let to = motion.apply(from);
            if let (false, Some([b, across, down])) =
                (a.is_nan(), read([to[0] + target[0], to[1] + target[1]]))
            {
                self.a.push(a);
                self.b.push(b);
                self.spots.push(Spot { from, to, slope: [across, down] });
                if self.a.len() == wanted {
                    break;
                }
            }
        }
        self.slopes.resize(self.a.len(), 0.0);
    }

    /// Takes the problem's one fixed set of points with exact slopes, and says whether enough overlap.
    ///
    /// The points lie between pixels. Interpolation averages noise away most at half a pixel, so under a shift,
    /// whole pixels would all gain together, and the measure would have a false minimum in every cell of the grid.
    fn draw_full(&mut self, problem: &RegistrationProblem, motion: &impl Mapping) -> bool {
        let ([fixed, moving], mut random) =
            (problem.full_images(), generator(problem.seed, Purpose::Shuffle, 0));
        let margin = if problem.spline.is_some() { SPLINE_MARGIN } else { MARGIN };
        let offsets: [f64; 2] = [random.random(), random.random()];
        let place = |k: usize, axis: usize, side: usize| {
            let share = (offsets[axis] + k as f64 * EVEN_STRIDES[axis]).fract();
            (margin + (1.0 - 2.0 * margin) * share) * (side - 1) as f64
        };
        let points =
            (0..problem.full_size).map(|k| [place(k, 0, fixed.width()), place(k, 1, fixed.height())]);
        let points =
            points.map(|point| (point, bilinear(fixed, point).map_or(f64::NAN, |[value, ..]| value)));
        self.take(problem, motion, points, problem.full_size, |point| bilinear(moving, point));
        self.a.len() * TRIES >= problem.full_size
    }

    /// Takes the next μ pixels of a draw, and says whether it found them.
    #[inline]
    fn draw_next(
        &mut self,
        problem: &RegistrationProblem,
        motion: &impl Mapping,
        random: &mut Generator,
    ) -> bool {
        let ([fixed, moving], wanted) = (problem.images(), problem.sample_size);
        let pixels = (0..TRIES * wanted).map(|_| {
            let (bits, pick) =
                (random.next_u64(), |half: u64, count: usize| ((half * count as u64) >> 32) as usize);
            let (x, y) = (pick(bits >> 32, fixed.width()), pick(bits & 0xffff_ffff, fixed.height()));
            ([x as f64, y as f64], f64::from(fixed.at(x, y)))
        });
        match &problem.sloped {
            Some(sloped) => self.take(problem, motion, pixels, wanted, |point| sloped.read(point)),
            None => self.take(problem, motion, pixels, wanted, |point| bilinear(moving, point)),
        }
        self.a.len() == problem.sample_size
    }

    /// The mean measure over a batch, and the count of samples that it is the mean of. The sum of their gradients
    /// is added to `sums`.
    #[inline]
    fn measure(
        &mut self,
        problem: &RegistrationProblem,
        motion: &impl Mapping,
        batch: Batch,
        sums: &mut [f64],
    ) -> std::result::Result<(f64, f64), Outcome> {
        let (mut total, mut count) = (0.0, 0.0_f64);
        let overlaps = self.for_each(problem, motion, batch, |sample| {
            if let Some(value) = problem.measure.evaluate(&sample.a, &sample.b, &mut sample.slopes) {
                sample
                    .spots
                    .iter()
                    .zip(&sample.slopes)
                    .for_each(|(spot, &pull)| motion.add_gradient(spot, pull, sums));
                (total, count) = (total + value, count + 1.0);
            }
        });
        match (count > 0.0, overlaps) {
            (true, _) => Ok((count.recip() * total, count)),
            (false, true) => Err(Outcome::Uninformative),
            (false, false) => Err(Outcome::Outside),
        }
    }
}

impl SampledMeasure {
    pub fn new(problem: Arc<RegistrationProblem>) -> Self {
        Self { problem, sample: Sample::default() }
    }

    /// The measure on the fixed set of pixels. Where it has none, it is that of two unrelated images.
    pub fn full_value(problem: &RegistrationProblem, x: &[f64]) -> f64 {
        let mut sample = Sample::default();
        let overlaps = match &problem.spline {
            Some(spline) => sample.draw_full(problem, &problem.bend(spline, x)),
            None => sample.draw_full(problem, &problem.motion(x)),
        };
        let value = problem.measure.evaluate(&sample.a, &sample.b, &mut sample.slopes).filter(|_| overlaps);
        value.unwrap_or(match problem.measure {
            Measure::Correlation => 1.0,
            Measure::MeanSquares => 2.0,
            Measure::MutualInformation => 0.0,
        })
    }

    /// The pixels of the fixed image that a batch uses.
    pub fn pixels(problem: &RegistrationProblem, x: &[f64], batch: Batch) -> Vec<[f64; 2]> {
        let (mut pixels, [cx, cy]) = (Vec::new(), problem.pair.fixed.centre());
        let keep = |sample: &mut Sample| {
            pixels.extend(sample.spots.iter().map(|spot| [spot.from[0] + cx, spot.from[1] + cy]));
        };
        match &problem.spline {
            Some(spline) => Sample::default().for_each(problem, &problem.bend(spline, x), batch, keep),
            None => Sample::default().for_each(problem, &problem.motion(x), batch, keep),
        };
        pixels
    }
}

impl Sample {
    /// Visits each sample of a batch that lies in the overlap, and says whether there was one.
    #[inline]
    fn for_each(
        &mut self,
        problem: &RegistrationProblem,
        motion: &impl Mapping,
        batch: Batch,
        mut visit: impl FnMut(&mut Sample),
    ) -> bool {
        let Batch::Draw { number, size } = batch else {
            return self.draw_full(problem, motion).then(|| visit(self)).is_some();
        };
        let (mut random, mut found) = (generator(problem.seed, Purpose::Batch, number), false);
        for _ in 0..size {
            if self.draw_next(problem, motion, &mut random) {
                visit(self);
                found = true;
            }
        }
        found
    }
}

impl Objective for SampledMeasure {
    fn offers(&self) -> Needs {
        Needs::SMOOTH
    }

    fn default_step(&self, family: Family, batch_size: usize) -> f64 {
        self.problem.default_step(family, batch_size)
    }

    fn cost(&self, batch: Batch) -> u64 {
        match batch {
            Batch::Draw { size, .. } => size as u64 * self.problem.sample_size as u64,
            _ => self.problem.full_size as u64,
        }
    }

    fn footprint(&self) -> u64 {
        let pixels = self.problem.sample_size.max(self.problem.full_size);
        (pixels * (size_of::<Spot>() + 3 * size_of::<f64>())) as u64
    }

    fn evaluate(&mut self, point: &[f64], batch: Batch, answer: &mut Answer) -> Result<Outcome> {
        let (problem, gradient) = (&*self.problem, &mut answer.gradient);
        let value = if let Some(spline) = &problem.spline {
            let measured = self.sample.measure(problem, &problem.bend(spline, point), batch, gradient);
            measured.map(|(value, count)| {
                gradient.iter_mut().for_each(|slope| *slope /= count);
                value + spline.penalty(point, gradient)
            })
        } else {
            let (motion, mut by_entry) = (problem.motion(point), [[0.0; 3]; 3]);
            self.sample.measure(problem, &motion, batch, by_entry.as_flattened_mut()).map(|(value, count)| {
                let (share, by_param) = (count.recip(), motion.pull_back(&by_entry));
                for ((slope, by_param), factor) in
                    gradient.iter_mut().zip(by_param).zip(&problem.per_coordinate)
                {
                    *slope = share * by_param * factor;
                }
                value
            })
        };
        answer.value = value.ok();
        Ok(value.err().unwrap_or(Outcome::Answered))
    }
}
