//! The default step sizes of the registration problem.

use super::spline::Spline;
use super::{Measure, Model, RegistrationProblem};
use crate::optim::Family;

/// The steps of each family on the paper's set-up, which are within a factor of two of what tuning finds there.
const PLAIN: f64 = 22.6;
const MOMENTUM: f64 = 2.0;
const ACCUMULATED: f64 = 4.0;
const NORMALIZED: f64 = 0.25;
/// That set-up's signal-to-noise ratio, correlation radius and count of parameters.
const PAPER_SNR: f64 = 50.0;
const PAPER_RADIUS: f64 = 32.0;
const PAPER_PARAMS: f64 = 4.0;
/// Under more noise the best step falls about as this power of the signal-to-noise ratio.
const NOISE_POWER: f64 = 0.43;

/// A larger sample has a less noisy gradient, so the step grows with it until the curvature is the limit.
struct BySample {
    /// The step at a sample of `pixels`.
    step: f64,
    pixels: f64,
    /// How many times that step it may grow to.
    most: f64,
}

const ON_WAVES: BySample = BySample { step: PLAIN, pixels: 5.0, most: 4.0 };
/// A photograph's detail is uneven, so it needs more pixels for the same step.
const ON_PHOTOGRAPHS: BySample = BySample { step: PLAIN, pixels: 25.0, most: 2.0 };
/// Mutual information needs enough pixels to fill a histogram.
const BY_INFORMATION: BySample = BySample { step: 40.0, pixels: 200.0, most: 2.0 };

impl BySample {
    fn at(&self, pixels: f64) -> f64 {
        self.step * (pixels / self.pixels).min(self.most)
    }
}

impl RegistrationProblem {
    /// A step that works. It follows how the best steps move with the sample, the noise, the images and the measure.
    pub(super) fn default_step(&self, family: Family, batch_size: usize) -> f64 {
        let pixels = (self.sample_size * batch_size) as f64;
        if let Some(spline) = &self.spline {
            return self.spline_step(spline, family, pixels);
        }
        let noise = (self.pair.snr.unwrap_or(PAPER_SNR) / PAPER_SNR).min(1.0).powf(NOISE_POWER);
        let gain = match (self.pair.radius, self.measure) {
            (_, Measure::MutualInformation) => BY_INFORMATION.at(pixels),
            (Some(radius), _) => ON_WAVES.at(pixels) * noise * (radius / PAPER_RADIUS).min(1.0),
            (None, _) => ON_PHOTOGRAPHS.at(pixels) * noise,
        };
        // On standardized images, mean squares are 2 (1 − correlation), so their gradient is twice as large.
        let gain = if self.measure == Measure::MeanSquares { gain / 2.0 } else { gain };
        // Each further parameter adds its own noise to the mismatch, unless it is stiff.
        let further = (self.start.len() as f64 - PAPER_PARAMS).max(0.0) / self.stiffness.max(1.0).powi(2);
        // Under a balance k below 1, a unit of turn or scale moves the image by 1/k, and the step must suit those.
        let balance = if self.model == Model::Translation { 1.0 } else { self.balance.min(1.0) };
        let gain = gain * (PAPER_PARAMS / (PAPER_PARAMS + further)) * balance * balance;
        match family {
            Family::Momentum => gain * MOMENTUM / PLAIN,
            Family::Accumulated if self.measure == Measure::MutualInformation => ACCUMULATED / 2.0 * balance,
            Family::Accumulated => ACCUMULATED * balance,
            Family::Normalized => NORMALIZED * balance,
            _ => gain,
        }
    }

    /// The same for a spline, from samples of so many `pixels`.
    fn spline_step(&self, spline: &Spline, family: Family, pixels: f64) -> f64 {
        /// A control point moves one cell's share of the pixels, so the step grows by this much for each pixel.
        const PER_PIXEL: f64 = 8.0;
        /// Once each cell has this many pixels, the curvature of the measure limits the step and no longer the noise.
        const ENOUGH: f64 = 4.0;
        /// A momentum of 0.9 makes a step this many times as long.
        const MOMENTUM_GAIN: f64 = 10.0;
        /// A bend is only a few pixels, so the rules that move by their step size take a little less than for a matrix.
        const MOVES: [f64; 2] = [2.0, 0.2];
        let per_pixel = if self.measure == Measure::Correlation { 2.0 * PER_PIXEL } else { PER_PIXEL };
        let by_measure = per_pixel * pixels.min(ENOUGH * spline.cell_count());
        let gain = 1.0 / (1.0 / by_measure + spline.penalty_curvature());
        match family {
            Family::Momentum => gain / MOMENTUM_GAIN,
            Family::Accumulated => MOVES[0],
            Family::Normalized => MOVES[1],
            _ => gain,
        }
    }
}
