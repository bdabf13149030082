//! A config before it is checked.

use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

/// What JSON can hold, and what JavaScript adds to it: NaN, typed arrays and functions.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// `null`.
    #[default]
    Null,
    /// `true` or `false`.
    Flag(bool),
    /// Any number.
    Number(f64),
    /// A string.
    Text(String),
    /// A list of numbers, held compactly since it may be an image.
    Numbers(Arc<[f64]>),
    /// Any other list.
    List(Vec<Value>),
    /// An object, in the order of its keys.
    #[serde(with = "pairs")]
    Object(Vec<(String, Value)>),
    /// Something that only the host understands, such as a callback.
    #[serde(skip)]
    Host(Arc<dyn Any + Send + Sync>),
}

impl Value {
    /// Parses JSON. Fails if the text is not JSON.
    pub fn from_json(text: &str) -> Result<Self> {
        serde_json::from_str(text).map_err(Error::refused)
    }

    /// An object with these members.
    pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::Object(members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    /// The member `key` of an object.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let Self::Object(members) = self else { return None };
        members.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// This object with the member `key` replaced or added.
    pub fn with(mut self, key: &str, value: Value) -> Self {
        if let Self::Object(members) = &mut self {
            match members.iter_mut().find(|(name, _)| name == key) {
                Some(member) => member.1 = value,
                None => members.push((key.to_owned(), value)),
            }
        }
        self
    }

    /// The number, if this is one.
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// The numbers, if this is a list of nothing else.
    pub fn as_numbers(&self) -> Option<Cow<'_, [f64]>> {
        match self {
            Self::Numbers(numbers) => Some(Cow::Borrowed(numbers)),
            Self::List(items) => items.iter().map(Self::as_number).collect::<Option<_>>().map(Cow::Owned),
            _ => None,
        }
    }

    /// The items, if this is a list that is empty or holds more than numbers.
    pub fn as_list(&self) -> Option<&[Value]> {
        match self {
            Self::List(items) => Some(items),
            Self::Numbers(numbers) if numbers.is_empty() => Some(&[]),
            _ => None,
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Flag(a), Self::Flag(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Numbers(a), Self::Numbers(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => a == b,
            _ => false,
        }
    }
}

/// The short form that error messages quote.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST_TEXT: usize = 60;
        match self {
            Self::Null => f.write_str("null"),
            Self::Flag(flag) => write!(f, "{flag}"),
            Self::Number(n) if n.is_infinite() => {
                f.write_str(if *n > 0.0 { "Infinity" } else { "-Infinity" })
            }
            Self::Number(n) if *n != 0.0 && !(1e-6..1e21).contains(&n.abs()) => write!(f, "{n:e}"),
            Self::Number(n) => write!(f, "{n}"),
            Self::Text(text) => match text.char_indices().nth(LONGEST_TEXT) {
                Some((end, _)) => write!(f, "\"{}…\"", &text[..end]),
                None => write!(f, "\"{text}\""),
            },
            Self::Numbers(numbers) if numbers.len() <= 10 => {
                let parts: Vec<_> = numbers.iter().map(|&n| Self::Number(n).to_string()).collect();
                write!(f, "[{}]", parts.join(", "))
            }
            Self::Numbers(numbers) => write!(f, "a list of {} numbers", numbers.len()),
            Self::List(items) => write!(f, "a list of {}", items.len()),
            Self::Object(_) => f.write_str("an object"),
            Self::Host(_) => f.write_str("a function or another value that is not data"),
        }
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<i32> for Value {
    fn from(number: i32) -> Self {
        Self::Number(number.into())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<Vec<f64>> for Value {
    fn from(numbers: Vec<f64>) -> Self {
        Self::Numbers(numbers.into())
    }
}

impl<const N: usize> From<[f64; N]> for Value {
    fn from(numbers: [f64; N]) -> Self {
        Self::Numbers(numbers.into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

/// Writes a list of pairs as an object, and reads it back.
mod pairs {
    use super::Value;
    use serde::{Deserialize, Deserializer, Serializer};
    use std::collections::BTreeMap;

    pub fn serialize<S: Serializer>(pairs: &[(String, Value)], out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(pairs.iter().map(|(key, value)| (key, value)))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Vec<(String, Value)>, D::Error> {
        Ok(BTreeMap::deserialize(input)?.into_iter().collect())
    }
}
