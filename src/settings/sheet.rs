//! The record of which settings were read, and what each may be.

use super::Value;
use serde::Serialize;
use std::fmt;

/// The values that a setting may take.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
#[allow(missing_docs, reason = "the fields are the bounds that their names say")]
pub enum Allowed {
    /// A number between two bounds, both included.
    Number { min: f64, max: f64, whole: bool },
    /// A list of a given length, with a name for each place.
    Numbers { min: f64, max: f64, names: Vec<String> },
    /// `true` or `false`.
    Flag,
    /// A string.
    Text { longest: usize },
    /// One of some keys, each with its words.
    Choice { options: Vec<(&'static str, &'static str)> },
    /// An object of further settings.
    Group { entries: Sheet },
}

impl fmt::Display for Allowed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let range = |min: f64, max: f64| format!("from {} to {}", Value::from(min), Value::from(max));
        match self {
            Self::Number { min, max, whole: true } => write!(f, "a whole number {}", range(*min, *max)),
            Self::Number { min, max, .. } => write!(f, "a number {}", range(*min, *max)),
            Self::Numbers { min, max, names } => {
                write!(
                    f,
                    "a list of {} numbers ({}), each {}",
                    names.len(),
                    names.join(", "),
                    range(*min, *max)
                )
            }
            Self::Flag => f.write_str("true or false"),
            Self::Text { longest } => write!(f, "text of at most {longest} characters"),
            Self::Choice { options } => {
                let keys: Vec<_> = options.iter().map(|(key, _)| format!("\"{key}\"")).collect();
                write!(f, "one of {}", keys.join(", "))
            }
            Self::Group { .. } => f.write_str("an object"),
        }
    }
}

/// One setting: its declaration, and the value that it took.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// Its key in a config.
    pub key: &'static str,
    /// Its name on the page.
    pub label: &'static str,
    /// What it does, in a sentence.
    pub help: &'static str,
    /// What it may be.
    pub allowed: Allowed,
    /// What `null` means, if it is allowed.
    pub null_means: Option<&'static str>,
    /// The TypeScript type of the user's own data, if that may stand here.
    pub own_type: Option<&'static str>,
    /// The part of the range that a slider covers, and whether it is logarithmic.
    pub slider: Option<(f64, f64, bool)>,
    /// False when other settings leave this one with no effect.
    pub active: bool,
    /// The value in force. The user's own data is not copied here: it stands as `null`.
    pub value: Value,
    /// The value that it takes when none is given.
    pub default: Value,
}

/// The settings of one object, in the order read.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Sheet(pub Vec<Entry>);

impl Sheet {
    /// The object with every default filled in.
    pub fn full(&self) -> Value {
        Value::object(self.0.iter().map(|entry| (entry.key, entry.value.clone())))
    }

    /// The object with only what differs from the defaults.
    pub fn lean(&self) -> Value {
        let chosen = self.0.iter().filter(|entry| entry.value != entry.default);
        Value::object(chosen.map(|entry| (entry.key, entry.value.clone())))
    }
}
