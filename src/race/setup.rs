//! The settings of one racer.

use super::step_settings::StepSettings;
use super::{Objective, Problem};
use crate::optim::{Kind, Needs, ProblemSize, Rule};
use crate::settings::{Form, Sheet, Value};
use crate::{Error, Result};
use std::sync::Arc;

/// A racer's state holds at most this many vectors, besides what its rule and its objective declare.
const VECTORS: usize = 16;

/// A racer's checked settings, with an objective that has not yet been used.
#[derive(Clone)]
pub struct Setup {
    pub kind: Kind,
    pub label: String,
    pub sheet: Sheet,
    pub stepping: StepSettings,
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
        problem: &Arc<dyn Problem>,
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
        problem: &Arc<dyn Problem>,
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

        let mut rule = (kind.new)(size);
        let stepping = StepSettings::read(form, kind, &*rule, &*objective, size)?;
        rule.configure(form)?;
        let vectors = (VECTORS * size.dimension * size_of::<f64>()) as u64;
        let footprint = vectors + rule.footprint(size) + objective.footprint();
        Ok((
            Self {
                kind,
                label,
                sheet: Sheet::default(),
                stepping,
                size,
                footprint,
                objective,
                objective_settings,
            },
            rule,
        ))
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
        (
            needs.hessian && !offers.hessian,
            "needs second derivatives, which this problem lacks or has too many of",
        ),
    ]
    .into_iter()
    .find_map(|(lacking, reason)| lacking.then_some(reason))
}
