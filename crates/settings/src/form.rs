//! Reads and checks the members of one object.

use super::{Entry, Sheet, Value};
use crate::{Error, Result, SettingError};

/// One object of a config, being read.
#[derive(Clone)]
pub struct Form<'a> {
    path: String,
    given: &'a [(String, Value)],
    pub(super) sheet: Sheet,
    /// Whose settings these are, as the page would say it after a label: " of racer 2".
    pub(super) owner: String,
}

impl<'a> Form<'a> {
    /// Starts on `given`, which errors will call `path`. Fails unless it is an object.
    pub fn new(path: impl Into<String>, given: &'a Value) -> Result<Self> {
        let path = path.into();
        match given {
            Value::Object(given) => Ok(Self { path, given, sheet: Sheet::default(), owner: String::new() }),
            _ => Err(Error::invalid(if path.is_empty() { "the config" } else { &path }, given, "an object")),
        }
    }

    /// Says whose settings these are, such as "racer 2", for the messages that the page shows.
    pub fn owned_by(mut self, owner: &str) -> Self {
        self.owner = format!(" of {owner}");
        self
    }

    /// The member `key` as it was given.
    pub fn given(&self, key: &str) -> Option<&'a Value> {
        self.given.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// How errors name the member `key`.
    pub fn path(&self, key: &str) -> String {
        if self.path.is_empty() { key.to_owned() } else { format!("{}.{key}", self.path) }
    }

    /// What has been read so far.
    pub fn sheet(&self) -> &Sheet {
        &self.sheet
    }

    /// Adds the page's wording to an error whose message begins with the path of a setting that was read.
    /// The path becomes the setting's label, and each quoted key of a choice becomes that choice's label.
    pub fn explain(&self, error: Error) -> Error {
        let message = error.to_string();
        let subject = self.sheet.0.iter().filter(|entry| !entry.label.is_empty()).find_map(|entry| {
            let rest = message.strip_prefix(&self.path(entry.key))?;
            (!rest.starts_with(char::is_alphanumeric)).then_some((entry, rest))
        });
        let (Some((entry, rest)), false) = (subject, matches!(error, Error::Setting(_))) else {
            return error;
        };
        let rest = [entry]
            .into_iter()
            .chain(&self.sheet.0)
            .fold(rest.to_owned(), |text, entry| entry.with_labels(text));
        let rest = rest.strip_prefix('.').map_or(rest.clone(), |member| format!(": {member}"));
        self.refusal(entry, message.clone(), &rest)
    }

    /// An error about `entry`, whose wording for the page is its label followed by `plain_rest`.
    pub(super) fn refusal(&self, entry: &Entry, message: String, plain_rest: &str) -> Error {
        let (path, label) = (self.path(entry.key), entry.label);
        let plain_message =
            if label.is_empty() { message.clone() } else { format!("{label}{}{plain_rest}", self.owner) };
        Error::Setting(Box::new(SettingError { path, label, message, plain_message }))
    }

    /// Ends the reading. Fails if the object has a key that nothing asked for.
    pub fn finish(self) -> Result<Sheet> {
        let known: Vec<_> = self.sheet.0.iter().map(|entry| entry.key).collect();
        match self.given.iter().find(|(key, _)| !known.contains(&key.as_str())) {
            Some((key, value)) => Err(Error::refused(format!(
                "{} (given as {value}) is not a setting; the settings here are {}",
                self.path(key),
                known.join(", ")
            ))),
            None => Ok(self.sheet),
        }
    }
}
