//! A data set with its model, and how weights are scored on it.

use super::settings::{self, Training};
use crate::Result;
use crate::crf::grid::labelled_count;
use crate::crf::{GridCrf, Inference};
use crate::race::ItemSampler;
use crate::settings::Form;

/// Good weights are below 100. A racer that passes this has diverged.
pub const BOUND: f64 = 1e4;

/// A data set, the demo's model, and the default way to train it.
pub struct CrfProblem {
    pub(super) crf: GridCrf,
    pub(super) l2: f64,
    pub(super) start: Vec<f64>,
    pub(super) training: Training,
    pub(super) sampler: ItemSampler,
}

impl CrfProblem {
    /// Reads the settings and makes the data. Fails on a setting that is not allowed.
    pub fn read(form: &mut Form, seed: u64) -> Result<Self> {
        let crf = settings::read_crf(form, seed)?;
        let l2 = form
            .field("l2", "L2 penalty λ", "Adds λ times the sum of the squared weights to the loss.")
            .slider(0.0, 1000.0)
            .number(0.0..=1e12, 0.0)?;
        let names = crf.weight_names();
        let start = form
            .field("start", "Starting weights", "Where every racer begins.")
            .slider(-3.0, 3.0)
            .numbers(&names, -BOUND..=BOUND, &vec![0.0; names.len()])?;
        let training = Training::usual(form).read(form)?;
        let sampler = ItemSampler::new(seed, crf.training().len());
        Ok(Self { crf, l2, start, training, sampler })
    }

    /// The model with its data.
    pub fn crf(&self) -> &GridCrf {
        &self.crf
    }

    /// The scores, with the wrong pixels of this inference. The NLL is the same for all, so that it can rank them.
    pub(super) fn score_by(&self, weights: &[f64], inference: Inference) -> Result<Vec<f64>> {
        let (training, shared, mut scores) =
            (self.crf.training(), self.training.scoring_inference(), Vec::new());
        for images in [training, self.crf.held_out()].into_iter().filter(|images| !images.is_empty()) {
            let [nll, mut error] = self.crf.nll_and_error(weights, images, shared)?;
            if inference != shared {
                error = self.crf.pixel_error(weights, images, inference)?;
            }
            // The held-out NLL is scaled to the size of the training set, so that both fit one plot.
            let size = |images| labelled_count(images) as f64;
            scores.extend([if scores.is_empty() { nll } else { nll * size(training) / size(images) }, error]);
        }
        Ok(scores)
    }
}
