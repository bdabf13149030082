//! The settings of one racer.

use super::{Objective, Problem};
use crate::optim::{Batch, Family, Kind, Needs, ProblemSize, Rule, Schedule};
use crate::settings::{Form, Sheet, Value};
use crate::{Error, Result};
use std::ops::RangeInclusive;
use std::rc::Rc;

/// The largest batch where the problem has no items to run out of.
const LARGEST_BATCH: usize = 1000;

/// The most that one random batch may cost.
const MOST_BATCH_COST: u64 = 10_000_000;
/// A racer's state holds at most this many vectors, besides what its rule and its objective declare.
const VECTORS: usize = 16;

/// The step sizes allowed.
pub const STEP_SIZES: RangeInclusive<f64> = 1e-30..=1e30;

/// What the race itself needs of a racer's settings.
#[derive(Clone, Copy)]
pub struct Pace {
    pub step_size: f64,
    pub batch_size: usize,
    pub schedule: Schedule,
}

/// A racer's checked settings, with an objective that has not yet been used.
#[derive(Clone)]
pub struct Setup {
    pub kind: Kind,
    pub label: String,
    pub sheet: Sheet,
    pub pace: Pace,
    pub size: ProblemSize,
    /// The most bytes that one state of the racer takes.
    pub footprint: u64,
    pub objective: Box<dyn Objective>,
    /// The settings that the objective read. While they stay the same, it keeps its state.
    pub objective_settings: Value,
}

impl Setup {
    /// Reads the settings, and makes their rule.
    pub fn read(
        mut form: Form,
        kinds: &[Kind],
        problem: &Rc<dyn Problem>,
        size: ProblemSize,
    ) -> Result<(Self, Box<dyn Rule>)> {
        let (setup, rule) =
            Self::read_known(&mut form, kinds, problem, size).map_err(|error| form.explain(error))?;
        Ok((Self { sheet: form.finish()?, ..setup }, rule))
    }

    /// Reads every setting that is known, and leaves the sheet empty.
    fn read_known(
        form: &mut Form,
        kinds: &[Kind],
        problem: &Rc<dyn Problem>,
        size: ProblemSize,
    ) -> Result<(Self, Box<dyn Rule>)> {
        let options = kinds.iter().map(|kind| (kind.key, kind.label)).collect();
        let kind = kinds[form.field("kind", "Rule", "The update rule.").one_of(options, None)?];
        let label =
            form.field("label", "Name", "What the racer is called on the page.").text(200, kind.label)?;

        let before = form.sheet().0.len();
        let objective = problem.clone().objective(form)?;
        let objective_settings = Sheet(form.sheet().0[before..].to_vec()).full();
        if let Some(lack) = lack(kind.needs, objective.offers()) {
            let key = form.path("kind");
            return Err(Error::refused(format!(
                "{key} is \"{}\", which cannot run here: it {lack}",
                kind.key
            )));
        }

        let pace = Pace::read(form, kind, &*objective, size)?;
        let mut rule = (kind.new)(size);
        rule.configure(form)?;
        let vectors = (VECTORS * size.dimension * size_of::<f64>()) as u64;
        let footprint = vectors + rule.footprint(size) + objective.footprint();
        Ok((
            Self {
                kind,
                label,
                sheet: Sheet::default(),
                pace,
                size,
                footprint,
                objective,
                objective_settings,
            },
            rule,
        ))
    }

    /// The step that the racer would have by default.
    pub fn usual_step(&self) -> f64 {
        let family = self.kind.family;
        if family.has_step() {
            rounded(self.objective.default_step(family, self.pace.batch_size))
        } else {
            1.0
        }
    }
}

impl Pace {
    fn read(form: &mut Form, kind: Kind, objective: &dyn Objective, size: ProblemSize) -> Result<Self> {
        if kind.family == Family::Fixed {
            return Ok(Self { step_size: 1.0, batch_size: 1, schedule: Schedule::CONSTANT });
        }
        let searched = kind.family == Family::Searched;
        let affordable =
            (MOST_BATCH_COST / objective.cost(Batch::Draw { number: 0, size: 1 })).max(1) as usize;
        let most = if size.items > 0 { size.items } else { LARGEST_BATCH.min(affordable) };
        let batch_size = form
            .field("batchSize", "Batch size", "How many images or samples one gradient is the mean of.")
            .when(!searched || kind.needs.items)
            .log_slider(1.0, most.clamp(2, 100) as f64)
            .whole(1..=most, 1)?;
        let usual = if searched { 1.0 } else { rounded(objective.default_step(kind.family, batch_size)) };
        let step_size = form
            .field(
                "stepSize",
                "Step size",
                "How far it moves for a given gradient. A line search starts from it.",
            )
            .log_slider(usual / 100.0, usual * 100.0)
            .number(STEP_SIZES, usual)?;
        let schedule =
            form.field("schedule", "Schedule", "How the step changes over the run.").group(Schedule::read)?;

        Ok(Self { step_size, batch_size, schedule })
    }
}

/// What a rule needs and does not get, as the end of a sentence.
pub fn lack(needs: Needs, offers: Needs) -> Option<&'static str> {
    [
        (needs.value && !offers.value, "searches along a line, and this loss has no value to compare"),
        (needs.items && !offers.items, "needs an objective that is a sum over items, and this one is not"),
        (needs.smooth && !offers.smooth, "needs a smooth gradient, and this loss has a jumpy or sampled one"),
        (
            needs.unconstrained && !offers.unconstrained,
            "searches along a straight line, which projection would bend",
        ),
    ]
    .into_iter()
    .find_map(|(lacking, reason)| lacking.then_some(reason))
}

/// Three significant digits, which is all that a default step means.
pub fn rounded(step: f64) -> f64 {
    format!("{step:.2e}").parse().unwrap_or(step)
}
