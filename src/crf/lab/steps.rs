//! Default step sizes.

use super::CrfProblem;
use crate::optim::Family;

/// The pixels of one image of the demo.
const DEMO_PIXELS: f64 = 1024.0;

/// A step that works for rules of this family.
pub fn default_step(problem: &CrfProblem, family: Family, batch_size: usize) -> f64 {
    let training = problem.crf.training();
    let pixels = training.iter().map(|picture| picture.observed().len()).max().unwrap_or(1) as f64;
    let calm = (batch_size.min(training.len()) as f64).sqrt();
    let on_demo = match family {
        Family::Plain => (1e-4 * calm).min(5e-4),
        Family::Momentum => (2e-5 * calm).min(2e-4),
        Family::Averaged => 1e-3,
        Family::Adapted => 5e-4,
        Family::Accumulated => return 0.3,
        Family::Normalized => return (0.02 * calm).min(0.1),
        _ => return 1.0,
    };
    on_demo * DEMO_PIXELS / pixels
}
