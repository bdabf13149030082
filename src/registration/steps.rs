//! The default step sizes of the registration problem.

use super::spline::Spline;
use super::{Measure, Model, RegistrationProblem};
use crate::optim::Family;

impl RegistrationProblem {
    /// A step that works. On the paper's set-up it is within a factor of two of the best; elsewhere it follows how
    /// the best steps move with the sample, the noise, the images and the measure.
    pub(super) fn default_step(&self, family: Family, batch_size: usize) -> f64 {
        let pixels = (self.sample_size * batch_size) as f64;
        if let Some(spline) = &self.spline {
            return self.spline_step(spline, family, pixels);
        }
        let noise = (self.pair.snr.unwrap_or(50.0) / 50.0).min(1.0);
        let gain = match (self.pair.radius, self.measure) {
            (_, Measure::MutualInformation) => 40.0 * (pixels / 200.0).min(2.0),
            (Some(radius), _) => 22.6 * (pixels / 5.0).min(4.0) * noise.powf(0.43) * (radius / 32.0).min(1.0),
            (None, _) => 22.6 * (pixels / 25.0).min(2.0) * noise.powf(0.43),
        };
        let gain = if self.measure == Measure::MeanSquares { gain / 2.0 } else { gain };
        // Each further parameter adds its own noise to the mismatch, unless it is stiff.
        let further = (self.start.len() as f64 - 4.0).max(0.0) / self.stiffness.max(1.0).powi(2);
        // Under a balance k below 1, a unit of turn or scale moves the image by 1/k, and the step must suit those.
        let balance = if self.model == Model::Translation { 1.0 } else { self.balance.min(1.0) };
        let gain = gain * (4.0 / (4.0 + further)) * balance * balance;
        match family {
            Family::Momentum => gain * 2.0 / 22.6,
            Family::Accumulated if self.measure == Measure::MutualInformation => 2.0 * balance,
            Family::Accumulated => 4.0 * balance,
            Family::Normalized => 0.25 * balance,
            _ => gain,
        }
    }

    /// The same for a spline, from samples of so many `pixels`.
    fn spline_step(&self, spline: &Spline, family: Family, pixels: f64) -> f64 {
        // A control point moves one cell's share of the pixels, so its gradient is that much smaller. Once each
        // cell has a few pixels, the curvature of the measure limits the step and no longer the noise.
        let per_pixel = if self.measure == Measure::Correlation { 16.0 } else { 8.0 };
        let by_measure = per_pixel * pixels.min(4.0 * spline.cell_count());
        let gain = 1.0 / (1.0 / by_measure + spline.penalty_curvature());
        match family {
            Family::Momentum => gain / 10.0,
            Family::Accumulated => 2.0,
            Family::Normalized => 0.2,
            _ => gain,
        }
    }
}
