//! Default step sizes.

use crate::crf::{GridCrf, Inference, Loss, Method};
use crate::optim::Family;

/// The pixels of one image of the demo.
const DEMO_PIXELS: f64 = 1024.0;
/// The tree-reweighted bound is smooth and convex, and its minimum lies further out than Bethe's, so it bears
/// and needs a longer step.
const LONGER_ON_BOUND: f64 = 3.0;

/// A step that works for rules of this family.
pub fn default_step(crf: &GridCrf, method: &Method, family: Family, batch_size: usize) -> f64 {
    let training = crf.training();
    let pixels = training.iter().map(|image| image.pixel_count()).max().unwrap_or(1) as f64;
    let calm = (batch_size.min(training.len()) as f64).sqrt();
    let is_bound = (method.loss, method.inference) == (Loss::Likelihood, Inference::Trbp);
    let reach = if is_bound { LONGER_ON_BOUND * calm } else { calm };
    let on_demo = match family {
        Family::Plain => (1e-4 * reach).min(5e-4),
        Family::Momentum => (2e-5 * reach).min(2e-4),
        Family::Averaged => 1e-3,
        Family::Adapted => 5e-4,
        Family::Accumulated => return 0.3,
        Family::Normalized => return (0.02 * calm).min(0.1),
        _ => return 1.0,
    };
    on_demo * DEMO_PIXELS / pixels
}
