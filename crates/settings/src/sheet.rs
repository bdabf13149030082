//! The record of which settings were read, and what each may be.

use super::Value;
use serde::Serialize;
use std::fmt;

/// The most parameters that are named or shown one by one.
pub const MOST_LISTED: usize = 32;

/// One of the values of a choice.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Alternative {
    /// What a config calls it.
    pub key: &'static str,
    /// What the page calls it.
    pub label: &'static str,
}

/// The part of a setting's range that its slider covers.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Slider {
    /// The value at its left end.
    pub from: f64,
    /// The value at its right end.
    pub to: f64,
    /// Whether its scale is logarithmic.
    pub is_log: bool,
}

/// The values that a setting may take.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "type", rename_all = "camelCase")]
#[allow(missing_docs, reason = "the fields are the bounds that their names say")]
pub enum Allowed {
    /// A number between two bounds, both included.
    Number { min: f64, max: f64, whole: bool },
    /// A list of a given length, with a name for each place unless it is longer than [`MOST_LISTED`].
    Numbers { min: f64, max: f64, count: usize, names: Vec<String> },
    /// `true` or `false`.
    Flag,
    /// A string.
    Text { longest: usize },
    /// One of some keys, each with its words.
    Choice { options: Vec<Alternative> },
    /// Data of a shape of its own, which `words` describe.
    Data { words: &'static str },
    /// An object of further settings.
    Group { entries: Sheet },
}

impl fmt::Display for Allowed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let range = |min: f64, max: f64| format!("from {} to {}", Value::from(min), Value::from(max));
        match self {
            Self::Number { min, max, whole: true } => write!(f, "a whole number {}", range(*min, *max)),
            Self::Number { min, max, .. } => write!(f, "a number {}", range(*min, *max)),
            Self::Numbers { min, max, count, names } => {
                let names = if names.is_empty() { String::new() } else { format!(" ({})", names.join(", ")) };
                write!(f, "a list of {count} numbers{names}, each {}", range(*min, *max))
            }
            Self::Flag => f.write_str("true or false"),
            Self::Text { longest } => write!(f, "text of at most {longest} characters"),
            Self::Choice { options } => {
                let keys: Vec<_> = options.iter().map(|option| format!("\"{}\"", option.key)).collect();
                write!(f, "one of {}", keys.join(", "))
            }
            Self::Data { words } => f.write_str(words),
            Self::Group { .. } => f.write_str("an object"),
        }
    }
}

/// One setting: its declaration, and the value that it took.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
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
    /// Its slider, if it has one.
    pub slider: Option<Slider>,
    /// False when other settings leave this one with no effect.
    pub active: bool,
    /// The value in force. The user's own data is not copied here: it stands as `null`.
    pub value: Value,
    /// The value that it takes when none is given.
    pub default: Value,
}

impl Entry {
    /// `text`, with each quoted key of this setting's choices replaced by its label.
    pub(super) fn with_labels(&self, text: String) -> String {
        let Allowed::Choice { options } = &self.allowed else { return text };
        options.iter().fold(text, |text, Alternative { key, label }| {
            text.replace(&format!("\"{key}\""), &format!("“{label}”"))
        })
    }
}

/// The settings of one object, in the order read.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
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
