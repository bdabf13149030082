//! The config of a race, checked once.

use super::setup::{Setup, rule_for};
use super::{About, BatchUse, Catalogue, Clock, Problem, RuleInfo};
use crate::optim::{Family, Kind, ProblemSize};
use crate::settings::{Form, Sheet, Value};
use crate::threads::Threads;
use crate::{Error, Result, random};
use std::sync::Arc;

/// The most racers in one race.
pub const MOST_RACERS: usize = 64;
const MOST_CHANGES: usize = 1000;
/// The most bytes that one state of all the racers may take.
const MOST_STATE: u64 = 128 << 20;
/// The largest whole number that JavaScript holds exactly.
const LARGEST_WHOLE: u64 = (1 << 53) - 1;

/// An edit to one racer that holds from an iteration on.
pub(super) struct Change {
    pub iteration: u64,
    pub set: Value,
    /// The racer's settings with this edit and all earlier ones made.
    pub setup: Setup,
}

/// One racer's settings at the start, and its changes in order.
pub(super) struct RacerConfig {
    pub first: Setup,
    pub changes: Vec<Change>,
}

/// A checked config, with its problem built.
pub struct Config {
    /// The seed, as given or freshly drawn.
    pub seed: u64,
    /// What is kept equal between racers.
    pub clock: Clock,
    /// The problem.
    pub problem: Arc<dyn Problem>,
    /// The problem's facts.
    pub about: About,
    /// The settings beside `problem`, `optimizers` and `changes`.
    pub sheet: Sheet,
    /// The problem's settings.
    pub problem_sheet: Sheet,
    pub(super) racers: Vec<RacerConfig>,
    pub(super) threads: Threads,
    catalogue: Catalogue,
    size: ProblemSize,
}

impl Config {
    /// Checks `{ seed, problem, optimizers, clock, changes }` and builds its problem.
    /// Fails on the first unknown key, value out of range, or rule that cannot run on its objective.
    pub fn read(given: &Value, catalogue: &Catalogue) -> Result<Self> {
        Self::read_realization(given, catalogue, 0)
    }

    /// As [`Config::read`], with `offset` added to the seed.
    pub fn read_realization(given: &Value, catalogue: &Catalogue, offset: u64) -> Result<Self> {
        let mut form = Form::new("", given)?;
        let fresh = if form.given("seed").is_some() { 0 } else { random::fresh_seed()? };
        let seed = form
            .field("seed", "Seed", "The same seed gives the same images and the same samples.")
            .big_whole(0..=LARGEST_WHOLE, fresh)?
            .wrapping_add(offset);
        let (problem, optimizers) = (form.raw("problem", "Problem"), form.raw("optimizers", "Optimizer[]"));
        let changes = form.raw("changes", "Change[]");
        // A mistyped key is the likeliest reason for a missing one, so it is reported first.
        let read_clock = |form: &mut Form, default| {
            form.field("clock", "Keep equal", "What is kept equal between the racers.").choice(default)
        };
        let mut probe = form.clone();
        read_clock(&mut probe, Clock::Iteration)?;
        probe.finish()?;

        let problem = problem.ok_or_else(|| Error::invalid("problem", "missing", "an object with a kind"))?;
        let mut problem_form = Form::new("problem", problem)?;
        let kinds = catalogue.problems.iter().map(|kind| (kind.key, kind.label)).collect();
        let kind =
            problem_form.field("kind", "Problem", "What is solved.").when(false).one_of(kinds, None)?;
        let problem = (catalogue.problems[kind].read)(&mut problem_form, seed)
            .map_err(|error| problem_form.explain(error))?;
        let (about, problem_sheet) = (problem.about(), problem_form.finish()?);
        let clock = read_clock(&mut form, about.clock)?;

        let size = ProblemSize {
            dimension: about.params.len(),
            items: about.items,
            seed,
            weight_decay: about.weight_decay,
        };
        let (sheet, catalogue) = (form.finish()?, catalogue.clone());
        let threads = Threads::for_config(given);
        let mut config = Self {
            seed,
            clock,
            problem,
            about,
            sheet,
            problem_sheet,
            racers: vec![],
            threads,
            catalogue,
            size,
        };
        for (index, racer) in list("optimizers", optimizers, 1, MOST_RACERS)?.iter().enumerate() {
            let path = format!("optimizers[{index}]");
            let first = config.setup(&path, index, racer)?;
            config.check_state(&path, first.footprint)?;
            config.racers.push(RacerConfig { first, changes: Vec::new() });
        }
        if changes.is_some() {
            // In the order of time, no change has to be read twice.
            let mut changes: Vec<_> = list("changes", changes, 0, MOST_CHANGES)?.iter().enumerate().collect();
            let time = |change: &Value| change.get("iteration").and_then(Value::as_number).unwrap_or(0.0);
            for next in 1..changes.len() {
                let place = changes[..next].partition_point(|other| time(other.1) <= time(changes[next].1));
                changes[place..=next].rotate_right(1);
            }
            for (index, change) in changes {
                config.add_change(&format!("changes[{index}]"), change)?;
            }
        }
        config.mark_idle_settings();
        Ok(config)
    }

    /// Marks the settings that these racers leave with no effect, so that the page offers no control for them.
    fn mark_idle_settings(&mut self) {
        let kinds = || self.racers.iter().filter_map(|racer| Some(racer.first.descent()?.kind));
        let batches = BatchUse {
            random: kinds()
                .any(|kind| (kind.family != Family::Searched && !kind.needs.split) || kind.needs.items),
            whole: kinds()
                .any(|kind| kind.family == Family::Searched || kind.needs.split || kind.needs.items),
        };
        let keys: Vec<_> = self.racers.iter().map(|racer| racer.first.key).collect();
        // A user's own code is given random numbers, whatever the problem.
        let has_code =
            self.racers.iter().any(|racer| racer.first.sheet.0.iter().any(|entry| entry.key == "code"));
        let idle = match self.problem.clone().methods() {
            Some(problem) => problem.unused_settings(&keys),
            None => self.problem.idle_settings(batches),
        };
        for entry in self.sheet.0.iter_mut().chain(&mut self.problem_sheet.0) {
            entry.active &= !idle.contains(&entry.key) || (entry.key == "seed" && has_code);
        }
    }

    /// The config with every default filled in. The user's own images or data stand as `null`.
    pub fn full(&self) -> Value {
        self.write(Sheet::full)
    }

    /// The config with only its seed and what differs from the defaults.
    pub fn lean(&self) -> Value {
        self.with_seed(&self.write(Sheet::lean))
    }

    /// `given`, from which this was read, with the seed that was drawn if it had none.
    pub fn with_seed(&self, given: &Value) -> Value {
        given.clone().with("seed", (self.seed as f64).into())
    }

    /// The settings of each racer that are in force after `iterations[racer]` iterations, or at the start.
    pub fn racer_sheets(&self, iterations: &[u64]) -> Vec<&Sheet> {
        let setups = self.racers.iter().enumerate().map(|(racer, racer_config)| {
            racer_config
                .setup_after(iterations.get(racer).map_or(0, |&now| racer_config.changes_made_by(now)))
        });
        setups.map(|setup| &setup.sheet).collect()
    }

    /// Every rule of the catalogue, or else the problem's own methods, and whether each can run on this problem.
    pub fn rules(&self) -> Vec<RuleInfo> {
        if let Some(problem) = self.problem.clone().methods() {
            return problem.kinds();
        }
        let defaults = Value::object([]);
        let objective =
            Form::new("", &defaults).and_then(|mut form| self.problem.clone().objective(&mut form));

        let info = |kind @ &Kind { key, label, help, .. }: &Kind| RuleInfo {
            key,
            label,
            help,
            group: kind.heading(),
            available: objective
                .as_ref()
                .is_ok_and(|objective| rule_for(*kind, &**objective, self.size).is_ok()),
        };
        self.catalogue.rules.iter().map(info).collect()
    }

    /// Checks and adds `{ racer, iteration, set }`. Returns the racer and the iteration.
    pub(super) fn add_change(&mut self, path: &str, given: &Value) -> Result<(usize, u64)> {
        if self.racers.iter().map(|racer_config| racer_config.changes.len()).sum::<usize>() >= MOST_CHANGES {
            return Err(Error::refused(format!("a race may have at most {MOST_CHANGES} changes")));
        }
        let mut form = Form::new(path, given)?;
        let racer = form.field("racer", "", "").whole(0..=self.racers.len() - 1, 0)?;
        let iteration = form.field("iteration", "", "").big_whole(0..=LARGEST_WHOLE, 0)?;
        let set = form.raw("set", "").cloned().unwrap_or_default();
        let missing = ["racer", "iteration", "set"].into_iter().find(|key| form.given(key).is_none());
        form.finish()?;
        if let Some(key) = missing {
            return Err(Error::invalid(
                format!("{path}.{key}"),
                "missing",
                "given: a change is { racer, iteration, set }",
            ));
        }

        // Later changes build on this one, so they are read again.
        let racer_config = &self.racers[racer];
        let kept = racer_config.changes_made_by(iteration);
        let later = racer_config.changes[kept..].iter().map(|change| (change.iteration, change.set.clone()));
        let mut redone: Vec<Change> = Vec::new();
        for (iteration, set) in [(iteration, set)].into_iter().chain(later) {
            let before = redone.last().map_or(racer_config.setup_after(kept), |change| &change.setup);
            let setup = self.edited(&format!("{path}.set"), racer, before, &set)?;
            self.check_state(path, setup.footprint.saturating_sub(racer_config.footprint()))?;
            redone.push(Change { iteration, set, setup });
        }
        self.racers[racer].changes.truncate(kept);
        self.racers[racer].changes.append(&mut redone);
        Ok((racer, iteration))
    }

    /// The most bytes that one state of all the racers takes.
    pub(super) fn footprint(&self) -> u64 {
        self.racers.iter().map(RacerConfig::footprint).sum()
    }

    fn check_state(&self, path: &str, more: u64) -> Result<()> {
        match self.footprint() + more {
            ..=MOST_STATE => Ok(()),
            bytes => Err(Error::refused(format!(
                "{path} takes the racers' own state to {} MB, and the limit is {} MB. Use fewer racers, or a \
                 smaller problem",
                bytes.div_ceil(1 << 20),
                MOST_STATE >> 20
            ))),
        }
    }

    pub(super) fn setup(&self, path: &str, racer: usize, given: &Value) -> Result<Setup> {
        let form = Form::new(path, given)?.owned_by(&format!("racer {}", racer + 1));
        Setup::read(form, &self.catalogue, &self.problem, self.size)
    }

    fn edited(&self, path: &str, racer: usize, before: &Setup, set: &Value) -> Result<Setup> {
        let Value::Object(edits) = set else {
            return Err(Error::invalid(path, set, "an object of settings"));
        };
        if let Some(kind) = set.get("kind") {
            return Err(Error::invalid(format!("{path}.kind"), kind, "left out: a racer keeps its rule"));
        }
        let all = edits.iter().fold(before.sheet.full(), |all, (key, value)| all.with(key, value.clone()));
        self.setup(path, racer, &all)
    }

    fn write(&self, sheet: fn(&Sheet) -> Value) -> Value {
        let optimizers = self.racers.iter().map(|racer_config| sheet(&racer_config.first.sheet));
        let changes = self.racers.iter().enumerate().flat_map(|(racer, racer_config)| {
            racer_config.changes.iter().map(move |Change { iteration, set, .. }| {
                let (racer, iteration) = ((racer as f64).into(), (*iteration as f64).into());
                Value::object([("racer", racer), ("iteration", iteration), ("set", set.clone())])
            })
        });
        sheet(&self.sheet)
            .with("problem", sheet(&self.problem_sheet))
            .with("optimizers", Value::List(optimizers.collect()))
            .with("changes", Value::List(changes.collect()))
    }
}

impl RacerConfig {
    /// How many changes hold once `iteration` iterations are made.
    pub fn changes_made_by(&self, iteration: u64) -> usize {
        self.changes.partition_point(|change| change.iteration <= iteration)
    }

    fn footprint(&self) -> u64 {
        self.changes.iter().map(|change| change.setup.footprint).fold(self.first.footprint, u64::max)
    }

    /// The scores at `x`, by the settings that made iteration `iteration`.
    pub fn score(&self, problem: &dyn Problem, iteration: u64, x: &[f64]) -> Result<Vec<f64>> {
        let setup = self.setup_after(self.changes.partition_point(|change| change.iteration < iteration));
        setup.descent().and_then(|descent| descent.objective.score(x)).unwrap_or_else(|| problem.score(x))
    }

    /// The settings once this many changes are made.
    pub fn setup_after(&self, changes: usize) -> &Setup {
        changes.checked_sub(1).map_or(&self.first, |last| &self.changes[last].setup)
    }
}

fn list<'a>(key: &str, given: Option<&'a Value>, fewest: usize, most: usize) -> Result<&'a [Value]> {
    given.and_then(Value::as_list).filter(|items| (fewest..=most).contains(&items.len())).ok_or_else(|| {
        let value = given.map_or("missing".to_owned(), Value::to_string);
        Error::invalid(key, value, format!("a list of {fewest} to {most} objects"))
    })
}
