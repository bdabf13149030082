//! The measure, shown three ways: what it is computed from, how it varies with a parameter, and how it falls.

use super::objective::SampledMeasure;
use super::{Motion, RegistrationProblem};
use crate::imaging::bilinear;
use crate::imaging::paint::Picture;
use crate::race::Problem;
use crate::{Race, Result};
use serde::Serialize;

/// The measure is taken on a lattice with this many points a side. It is few enough to redraw at every frame.
const LATTICE: usize = 36;
/// The histogram is drawn from a finer lattice, so that its bins fill.
const FINE_LATTICE: usize = 96;
/// The histogram has this many bins a side.
const BINS: usize = 40;
/// It spans this many standard deviations each way from an image's mean.
const SPAN: f64 = 2.5;
/// The profile spans this many pixels of shift each way from the start, which holds the usual truth.
const REACH: f64 = 60.0;
/// The profile has this many points on each side of its middle.
const PROFILE_STEPS: i32 = 20;
/// A racer's curve has between this many points and twice as many.
const CURVE_POINTS: u64 = 12;

/// What the measure sees of the chosen racer's motion.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct MeasureView {
    /// The joint histogram: the fixed image's grey runs right and the moving one's up. A fuller bin is more opaque.
    pub histogram: Picture,
    /// The measure against the shift in x, with the other parameters as the racer has them.
    pub profile: MeasureCurve,
    /// Each racer's measure against its iteration. There is none where the measure is the race's own score.
    pub curves: Vec<MeasureCurve>,
}

/// The measure at some places. It is not a number where the images hardly overlap.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct MeasureCurve {
    /// The places.
    pub x: Vec<f64>,
    /// The measure at each.
    pub y: Vec<f64>,
}

impl RegistrationProblem {
    /// The greys of both images at the points of a lattice that lie in both.
    fn grey_pairs(&self, params: &[f64], side: usize) -> (Vec<f64>, Vec<f64>) {
        let [fixed, moving] = self.images();
        let matrix = Motion::new(params.iter().copied()).between(fixed.centre(), moving.centre());
        let place = |at: usize, count: usize| (2 * at + 1) * count / (2 * side);
        let pair = |at: usize| {
            let (x, y) = (place(at % side, fixed.width()), place(at / side, fixed.height()));
            let [grey, ..] = bilinear(moving, matrix.apply([x as f64, y as f64]))?;
            Some((f64::from(fixed.at(x, y)), grey)).filter(|(a, b)| (a + b).is_finite())
        };
        (0..side * side).filter_map(pair).unzip()
    }

    /// With no true motion the measure is the race's score, and so must be taken on the score's own points.
    fn measure_at(&self, params: &[f64]) -> f64 {
        if !self.has_truth() {
            let x: Vec<f64> = params.iter().zip(self.units()).map(|(param, unit)| param * unit).collect();
            return SampledMeasure::full_value(self, &x);
        }
        let (a, b) = self.grey_pairs(params, LATTICE);
        // On under a tenth of the lattice, the measure is mostly noise.
        let overlaps = 10 * a.len() > LATTICE * LATTICE;
        self.measure.evaluate(&a, &b, &mut vec![0.0; a.len()]).filter(|_| overlaps).unwrap_or(f64::NAN)
    }

    fn histogram(&self, params: &[f64]) -> Picture {
        let (a, b) = self.grey_pairs(params, FINE_LATTICE);
        let bin = |grey: f64| (((grey / SPAN + 1.0) / 2.0 * BINS as f64) as usize).min(BINS - 1);
        let mut counts = vec![0.0_f64; BINS * BINS];
        a.iter().zip(&b).for_each(|(&a, &b)| counts[(BINS - 1 - bin(b)) * BINS + bin(a)] += 1.0);
        // The logarithm lets thin parts show beside the fullest bin.
        let fullest = counts.iter().copied().fold(1.0, f64::max).ln_1p();
        let pixels =
            counts.iter().map(|count| [45, 125, 225, (255.0 * count.ln_1p() / fullest) as u8]).collect();
        Picture { width: BINS, height: BINS, pixels }
    }

    pub(super) fn measure_view(&self, race: &Race, racer: usize) -> Result<MeasureView> {
        let params = race.runs().swap_remove(racer).params;
        let mut x: Vec<f64> = (-PROFILE_STEPS..=PROFILE_STEPS)
            .map(|k| self.start[0] + REACH * f64::from(k) / f64::from(PROFILE_STEPS))
            .collect();
        // The racer is marked on the profile, so its own shift is one of the points.
        if (params[0] - self.start[0]).abs() < REACH {
            x.insert(x.partition_point(|&shift| shift < params[0]), params[0]);
        }
        let y = x.iter().map(|&shift| self.measure_at(&[&[shift], &params[1..]].concat())).collect();

        let traces = race.scored_traces(&Vec::from_iter(0..params.len()))?;
        let curves = traces.iter().filter(|_| self.has_truth()).map(|trace| {
            let last = trace.iteration.len().saturating_sub(1);
            // A power of two keeps the earlier points in their places as the run grows.
            let stride = (last as u64 / (2 * CURVE_POINTS)).next_power_of_two() as usize;
            let points = (0..trace.iteration.len()).filter(|at| at % stride == 0 || *at == last);
            let point = |at: usize| {
                (
                    trace.iteration[at],
                    self.measure_at(&Vec::from_iter(trace.params.iter().map(|column| column[at]))),
                )
            };
            let (x, y) = points.map(point).unzip();
            MeasureCurve { x, y }
        });
        Ok(MeasureView {
            histogram: self.histogram(&params),
            profile: MeasureCurve { x, y },
            curves: curves.collect(),
        })
    }
}
