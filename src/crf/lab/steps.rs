//! Default step sizes.

use crate::crf::{GridCrf, Inference, Loss, Method};
use crate::optim::Family;

/// The pixels of one image of the demo.
const DEMO_PIXELS: f64 = 1024.0;
/// The tree-reweighted bound is smooth and convex, and its minimum lies further out than Bethe's, so a longer
/// step is both safe and needed.
const LONGER_ON_BOUND: f64 = 3.0;

/// A step that works for rules of this family.
pub fn default_step(crf: &GridCrf, method: &Method, family: Family, batch_size: usize) -> f64 {
    let training = crf.training();
    let pixels = training.iter().map(|image| image.pixel_count()).max().unwrap_or(1) as f64;
    // The noise of a mean gradient falls as the root of the batch size, so the step may grow by as much.
    let batch_factor = (batch_size.min(training.len()) as f64).sqrt();
    let is_bound = (method.loss, method.inference) == (Loss::Likelihood, Inference::Trbp);
    let factor = if is_bound { LONGER_ON_BOUND * batch_factor } else { batch_factor };
    let on_demo = match family {
        Family::Plain => (1e-4 * factor).min(5e-4),
        Family::Momentum => (2e-5 * factor).min(2e-4),
        Family::Averaged => 1e-3,
        Family::Adapted => 5e-4,
        Family::Accumulated => return 0.3,
        Family::Normalized => return (0.02 * batch_factor).min(0.1),
        _ => return 1.0,
    };
    // A gradient is a sum over pixels, so a rule that does not normalize it needs a shorter step on a larger image.
    on_demo * DEMO_PIXELS / pixels
}
