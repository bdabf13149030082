//! Default step sizes.

use crate::crf::{GridCrf, Inference, Loss, Method};
use crate::optim::Family;

/// The pixels of one image of the demo.
const DEMO_PIXELS: f64 = 1024.0;
/// The tree-reweighted bound is smooth and convex, and its minimum lies further out than Bethe's, so a longer
/// step is both safe and needed.
const LONGER_ON_BOUND: f64 = 3.0;
/// SGD's step in the demo, and the most that a batch may make of it before the curvature, not the noise, is the limit.
const PLAIN: [f64; 2] = [1e-4, 5e-4];
/// The same with momentum, which makes each step about ten times as long.
const MOMENTUM: [f64; 2] = [2e-5, 2e-4];
/// Averaging removes the noise of long steps, so it takes ten times SGD's.
const AVERAGED: f64 = 1e-3;
/// A rule that adapts its own gains starts from the longest plain step.
const ADAPTED: f64 = PLAIN[1];
/// The weights end at a size of about 1 to 3. Adagrad's first move, which is its step, covers a good part of that.
const ACCUMULATED: f64 = 0.3;
/// Adam and its kin move by about their step each time, so these cover it in about a hundred steps, or a few dozen.
const NORMALIZED: [f64; 2] = [0.02, 0.1];

/// A step that works for rules of this family.
pub fn default_step(crf: &GridCrf, method: &Method, family: Family, batch_size: usize) -> f64 {
    let training = crf.training();
    let pixels = training.iter().map(|image| image.pixel_count()).max().unwrap_or(1) as f64;
    // The noise of a mean gradient falls as the root of the batch size, so the step may grow by as much.
    let batch_factor = (batch_size.min(training.len()) as f64).sqrt();
    let is_bound = (method.loss, method.inference) == (Loss::Likelihood, Inference::Trbp);
    let factor = if is_bound { LONGER_ON_BOUND * batch_factor } else { batch_factor };
    let on_demo = match family {
        Family::Plain => (PLAIN[0] * factor).min(PLAIN[1]),
        Family::Momentum => (MOMENTUM[0] * factor).min(MOMENTUM[1]),
        Family::Averaged => AVERAGED,
        Family::Adapted => ADAPTED,
        Family::Accumulated => return ACCUMULATED,
        Family::Normalized => return (NORMALIZED[0] * batch_factor).min(NORMALIZED[1]),
        _ => return 1.0,
    };
    // A gradient is a sum over pixels, so a rule that does not normalize it needs a shorter step on a larger image.
    on_demo * DEMO_PIXELS / pixels
}
