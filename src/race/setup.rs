//! The settings of one racer.

use super::step_settings::StepSettings;
use super::{Catalogue, Method, MethodProblem, Objective, Problem};
use crate::optim::{Kind, Needs, ProblemSize, Rule};
use crate::settings::{Form, Sheet, Value};
use crate::{Error, Result};
use std::sync::Arc;

/// A racer's state holds at most this many vectors, besides what its rule and its objective declare.
const VECTORS: usize = 16;

/// A racer's checked settings.
#[derive(Clone)]
pub struct Setup {
    /// Its `kind` in a config.
    pub key: &'static str,
    pub label: String,
    pub sheet: Sheet,
    /// The most bytes that one state of the racer takes.
    pub footprint: u64,
    pub solver: SolverSetup,
    /// The settings that the problem read. While they stay the same, its objective or its method keeps its state.
    pub problem_settings: Value,
}

/// What moves a racer, before any iteration.
#[derive(Clone)]
pub enum SolverSetup {
    Descent(Box<DescentSetup>),
    Method(Box<dyn Method>),
}

/// An update rule and its objective.
#[derive(Clone)]
pub struct DescentSetup {
    pub kind: Kind,
    pub rule: Box<dyn Rule>,
    pub objective: Box<dyn Objective>,
    pub stepping: StepSettings,
    pub size: ProblemSize,
}

impl Setup {
    /// Reads the settings, and makes their rule or method.
    pub fn read(
        mut form: Form,
        catalogue: &Catalogue,
        problem: &Arc<dyn Problem>,
        size: ProblemSize,
    ) -> Result<Self> {
        let setup = match problem.clone().methods() {
            Some(problem) => Self::read_method(&mut form, catalogue, problem),
            None => Self::read_descent(&mut form, &catalogue.rules, problem, size),
        };
        let setup = setup.map_err(|error| form.explain(error))?;
        Ok(Self { sheet: form.finish()?, ..setup })
    }

    /// Its rule and objective, unless it is a method.
    pub fn descent(&self) -> Option<&DescentSetup> {
        if let SolverSetup::Descent(descent) = &self.solver { Some(descent) } else { None }
    }

    /// Its step settings, if its success depends on a step size.
    pub fn stepping(&self) -> Option<&StepSettings> {
        self.descent().filter(|descent| descent.kind.family.has_step()).map(|descent| &descent.stepping)
    }

    fn read_method(form: &mut Form, catalogue: &Catalogue, problem: Arc<dyn MethodProblem>) -> Result<Self> {
        let options: Vec<_> = problem.kinds().iter().map(|kind| (kind.key, kind.label)).collect();
        let (kind, label) = read_kind(form, &options, "Method", "The method.")?;
        let (key, before) = (options[kind].0, form.sheet().0.len());
        let method = problem.start_method(key, form, catalogue.own_code)?;
        let (footprint, problem_settings) =
            (method.footprint(), Sheet(form.sheet().0[before..].to_vec()).full());
        Ok(Self {
            key,
            label,
            sheet: Sheet::default(),
            footprint,
            solver: SolverSetup::Method(method),
            problem_settings,
        })
    }

    fn read_descent(
        form: &mut Form,
        kinds: &[Kind],
        problem: &Arc<dyn Problem>,
        size: ProblemSize,
    ) -> Result<Self> {
        let options: Vec<_> = kinds.iter().map(|kind| (kind.key, kind.label)).collect();
        let (kind, label) = read_kind(form, &options, "Rule", "The update rule.")?;
        let (kind, before) = (kinds[kind], form.sheet().0.len());
        let objective = problem.clone().objective(form)?;
        let problem_settings = Sheet(form.sheet().0[before..].to_vec()).full();
        let (kind, mut rule) = rule_for(kind, &*objective, size).map_err(|lack| {
            Error::refused(format!(
                "{} is \"{}\", which cannot run here: it {lack}",
                form.path("kind"),
                kind.key
            ))
        })?;
        let stepping = StepSettings::read(form, kind, &*rule, &*objective, size)?;
        rule.configure(form)?;
        let vectors = (VECTORS * size.dimension * size_of::<f64>()) as u64;
        let footprint = vectors + rule.footprint(size) + objective.footprint();
        let solver = SolverSetup::Descent(Box::new(DescentSetup { kind, rule, objective, stepping, size }));
        Ok(Self { key: kind.key, label, sheet: Sheet::default(), footprint, solver, problem_settings })
    }
}

/// Reads which of `options` a racer is, each a key and its words, and what the racer is called.
fn read_kind(
    form: &mut Form,
    options: &[(&'static str, &'static str)],
    name: &'static str,
    help: &'static str,
) -> Result<(usize, String)> {
    let kind = form.field("kind", name, help).one_of(options.to_vec(), None)?;
    Ok((
        kind,
        form.field("label", "Name", "What the racer is called on the page.").text(200, options[kind].1)?,
    ))
}

/// A new rule of a kind for an objective, or why it cannot run there, as the end of a sentence.
pub fn rule_for(
    kind: Kind,
    objective: &dyn Objective,
    size: ProblemSize,
) -> std::result::Result<(Kind, Box<dyn Rule>), &'static str> {
    let split = objective.split();
    let kind = crate::optim::form_of(kind, split);
    if split.and_then(|split| split.set.as_ref()).is_some_and(|set| !set.is_convex()) && kind.key != "barrier"
    {
        return Err(
            "needs a convex feasible region, in which each point has one projection. Try \"barrier\"",
        );
    }
    if split.is_some_and(|split| split.l1 > 0.0) && (kind.needs.smooth || kind.needs.value) {
        return Err("needs a smooth gradient, and an L1 penalty has kinks. Try \"fista\" or \"coordinate\"");
    }
    lack(kind.needs, objective.offers()).map_or(Ok(()), Err)?;
    let mut rule = (kind.new)(size);
    if kind.needs.split {
        rule.accept(
            split
                .ok_or("needs a bound on the curvature, which only surfaces, quadratics and fits give")?
                .clone(),
        )?;
    }
    Ok((kind, rule))
}

/// What a rule needs and does not get, as the end of a sentence.
fn lack(needs: Needs, offers: Needs) -> Option<&'static str> {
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
