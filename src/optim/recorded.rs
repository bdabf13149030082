//! Replays a rule that ran somewhere else, so that the page can show a student's Python rule.
//!
//! Each step also records what the rule was told. If this race tells it something else, the race is another one, and
//! the replay stops and says so.

use super::external::{StepInputs, Stepper, kind};
use super::{Answer, Kind, Status, Turn};
use crate::settings::Form;
use crate::{Error, Result};
use base64::prelude::*;
use std::sync::Arc;

/// Its entry in a catalogue.
pub const KIND: Kind =
    kind::<Recorded>("recorded", "An update rule that ran in Python. The page replays its steps.");

/// The most numbers in a recording, which is 8 MB.
const MOST_NUMBERS: usize = 1 << 20;
/// A step is written as its step size, its gradient's digest and its further evaluations, and then the point.
const HEAD: usize = 3;
/// Two machines' mathematical functions may round differently, by far less than this share.
const AGREEMENT: f64 = 1e-6;
/// The rules that are recorded may evaluate this often in one step.
const MOST_EVALUATIONS: f64 = 10_000.0;

/// One step of a recording.
#[derive(Clone, Debug)]
pub struct RecordedStep(Vec<f64>);

/// A number that changes when a gradient does.
fn digest(answer: &Answer) -> f64 {
    answer.gradient.iter().zip(1..).map(|(slope, place)| slope.abs() * f64::from(place).sqrt()).sum()
}

impl RecordedStep {
    /// The step in which a rule was told `answer`, evaluated `further` times more, and moved to `x`.
    pub fn new(answer: &Answer, turn: &Turn, further: u64, x: &[f64]) -> Self {
        Self([&[turn.step_size, digest(answer), further as f64], x].concat())
    }

    /// Whether a recording has room for this many steps.
    pub fn fits(count: usize, dimension: usize) -> bool {
        count * (HEAD + dimension) <= MOST_NUMBERS
    }

    /// The text of a recording: the numbers of its steps as little-endian doubles, in base64.
    pub fn write(steps: &[Self]) -> String {
        let bytes = steps.iter().flat_map(|step| &step.0).flat_map(|number| number.to_le_bytes());
        BASE64_STANDARD.encode(Vec::from_iter(bytes))
    }
}

#[derive(Clone, Default)]
struct Recorded {
    numbers: Arc<[f64]>,
}

impl Stepper for Recorded {
    const ON_FAILURE: Status = Status::Stalled;

    fn configure(&mut self, form: &mut Form) -> Result<()> {
        let field = form.field("recording", "Recording", "The steps that the rule made.").when(false);
        let bytes = BASE64_STANDARD.decode(field.text(11 * MOST_NUMBERS, "")?);
        let bytes = bytes.map_err(|error| Error::refused(format!("{}: {error}", form.path("recording"))))?;
        self.numbers = bytes.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect();
        Ok(())
    }

    fn step(&mut self, inputs: StepInputs) -> std::result::Result<Vec<f64>, String> {
        let StepInputs { x, answer, turn, evaluator, .. } = inputs;
        let mut steps = self.numbers.chunks_exact(HEAD + x.len());
        let first_digest = steps.clone().next().map_or(0.0, |first| first[1]);
        let Some([step_size, told, further, next @ ..]) = steps.nth(turn.iteration as usize) else {
            return Err("Python ran it only this far.".into());
        };
        // Near a minimum the gradient is all rounding, so it is held against the first one's size too.
        let is_told_alike = (digest(answer) - told).abs() <= AGREEMENT * told.max(first_digest);
        if !is_told_alike || (turn.step_size - step_size).abs() > AGREEMENT * step_size {
            return Err("the race has changed since Python ran it.".into());
        }
        // These only count the cost that the rule had.
        for _ in 0..further.min(MOST_EVALUATIONS) as usize {
            evaluator.evaluate(x, evaluator.batch());
        }
        Ok(next.to_vec())
    }
}
