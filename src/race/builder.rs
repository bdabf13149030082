//! A config built from Rust values, for those who would rather not write JSON.

use super::Clock;
use crate::settings::Value;

/// The settings of a problem, a racer, a schedule or a study. They are checked when they are used.
#[derive(Clone, Debug)]
#[must_use]
pub struct Settings(Value);

impl Settings {
    /// No settings, so that every default holds.
    pub fn new() -> Self {
        Self(Value::object([]))
    }

    /// The defaults of the problem, rule or schedule of this `kind`.
    pub fn of(kind: &str) -> Self {
        Self::new().with("kind", kind)
    }

    /// Sets one setting to a number, a flag, a string, a list of numbers, a choice such as
    /// [`Model::Affine`](crate::registration::Model::Affine), or further settings.
    pub fn with(self, key: &str, value: impl Into<Value>) -> Self {
        Self(self.0.with(key, value.into()))
    }

    /// Sets a racer's step size.
    pub fn step_size(self, step_size: f64) -> Self {
        self.with("stepSize", step_size)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new()
    }
}

/// The config of a race.
///
/// ```
/// use descent_lab::race::{RaceSettings, Settings};
/// use descent_lab::surface::Shape;
///
/// let mut race = RaceSettings::new(Settings::of("surface").with("shape", Shape::Rosenbrock).with("start", [-1.2, 1.0]))
///     .racer(Settings::of("lbfgs"))
///     .racer(Settings::of("adam").step_size(0.02).with("schedule", Settings::of("cosine").with("after", 100)))
///     .build()?;
/// race.step(100)?;
/// let scores = race.measure()?;
/// assert!(scores[0]["value"] < 1e-20 && scores[1]["value"] > 0.1);
/// # Ok::<(), descent_lab::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct RaceSettings {
    settings: Settings,
    racers: Vec<Value>,
}

impl RaceSettings {
    /// A race on `problem`, with no racers yet.
    pub fn new(problem: Settings) -> Self {
        Self { settings: Settings::new().with("problem", problem), racers: Vec::new() }
    }

    /// Adds a racer.
    pub fn racer(mut self, racer: Settings) -> Self {
        self.racers.push(racer.into());
        self
    }

    /// Sets the seed. Without one, a fresh one is drawn.
    pub fn seed(self, seed: u32) -> Self {
        Self { settings: self.settings.with("seed", f64::from(seed)), ..self }
    }

    /// Sets what a study keeps equal between the racers.
    pub fn clock(self, clock: Clock) -> Self {
        Self { settings: self.settings.with("clock", clock), ..self }
    }
}

impl From<Settings> for Value {
    fn from(settings: Settings) -> Self {
        settings.0
    }
}

impl From<RaceSettings> for Value {
    fn from(race: RaceSettings) -> Self {
        race.settings.with("optimizers", Self::List(race.racers)).into()
    }
}
