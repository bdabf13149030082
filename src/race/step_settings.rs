//! The settings that every racer has: its step size, its batches and its schedule.

use super::Objective;
use crate::Result;
use crate::optim::{Batch, Family, Kind, ProblemSize, Rule, Schedule};
use crate::settings::{Choice, Form};
use std::ops::RangeInclusive;

/// The largest batch where the problem has no items to run out of.
const LARGEST_BATCH: usize = 1000;

/// The most that one random batch may cost.
const MOST_BATCH_COST: u64 = 10_000_000;

/// How the items of each batch are chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sampling {
    Random,
    Shuffled,
    InOrder,
}

impl Choice for Sampling {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Random, "random", "At random each time"),
        (Self::Shuffled, "shuffled", "Shuffled, each once a pass"),
        (Self::InOrder, "inOrder", "In order, never shuffled"),
    ];
}

/// The step sizes allowed.
pub const STEP_SIZES: RangeInclusive<f64> = 1e-30..=1e30;

/// What the race itself needs of a racer's settings.
#[derive(Clone, Copy)]
pub struct StepSettings {
    pub step_size: f64,
    /// The step that the racer would have by default.
    pub usual_step: f64,
    pub batch_size: usize,
    pub sampling: Sampling,
    pub schedule: Schedule,
}

impl StepSettings {
    pub fn read(
        form: &mut Form,
        kind: Kind,
        rule: &dyn Rule,
        objective: &dyn Objective,
        size: ProblemSize,
    ) -> Result<Self> {
        let searched = kind.family == Family::Searched;
        let takes_step = !(searched && kind.needs.split);
        let affordable =
            (MOST_BATCH_COST / objective.cost(Batch::Draw { number: 0, size: 1 })).max(1) as usize;
        let most = if size.items > 0 { size.items } else { LARGEST_BATCH.min(affordable) };
        let batch_size = form
            .field("batchSize", "Batch size", "How many items or samples one gradient is the mean of.")
            .when((!searched && !kind.needs.split) || kind.needs.items)
            .log_slider(1.0, most.clamp(2, 100) as f64)
            .whole(1..=most, objective.default_batch_size().min(most))?;
        let sampling = form
            .field("sampling", "Sampling", "How the items of each batch are chosen.")
            .when(size.items > 0 && !searched && !kind.needs.split)
            .choice(Sampling::Random)?;
        let sampling = if size.items > 0 { sampling } else { Sampling::Random };
        let usual = if searched {
            1.0
        } else {
            let of_family = || rule.step_factor() * objective.default_step(kind.family, batch_size);
            rounded(rule.usual_step().map_or_else(of_family, |step| step.clamp(1e-27, 1e27)))
        };
        let step_size = form
            .field(
                "stepSize",
                "Step size",
                "How far it moves for a given gradient. A line search starts from it.",
            )
            .when(takes_step)
            .log_slider(usual / 100.0, usual * 100.0)
            .number(STEP_SIZES, usual)?;
        let schedule = form
            .field("schedule", "Schedule", "How the step changes over the run.")
            .when(takes_step)
            .group(Schedule::read)?;

        Ok(Self { step_size, usual_step: usual, batch_size, sampling, schedule })
    }
}

/// Three significant digits, which is all that a default step means.
pub fn rounded(step: f64) -> f64 {
    format!("{step:.2e}").parse().unwrap_or(step)
}
