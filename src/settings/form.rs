//! Reads and checks the members of one object.

use super::{Allowed, Entry, Sheet, Value};
use crate::{Error, Result};
use std::ops::RangeInclusive;

/// An enum whose variants a config names by key.
pub trait Choice: Copy + PartialEq + 'static {
    /// Every variant, with its key and its words on the page.
    const ALL: &'static [(Self, &'static str, &'static str)];

    /// The key of this variant.
    fn key(self) -> &'static str {
        Self::ALL.iter().find(|option| option.0 == self).map_or("", |option| option.1)
    }
}

/// One object of a config, being read.
#[derive(Clone)]
pub struct Form<'a> {
    path: String,
    given: &'a [(String, Value)],
    sheet: Sheet,
}

impl<'a> Form<'a> {
    /// Starts on `given`, which errors will call `path`. Fails unless it is an object.
    pub fn new(path: impl Into<String>, given: &'a Value) -> Result<Self> {
        let path = path.into();
        match given {
            Value::Object(given) => Ok(Self { path, given, sheet: Sheet::default() }),
            _ => Err(Error::invalid(if path.is_empty() { "the config" } else { &path }, given, "an object")),
        }
    }

    /// Declares a setting. The [`Field`] says what it may be, and reads it.
    pub fn field(&mut self, key: &'static str, label: &'static str, help: &'static str) -> Field<'_, 'a> {
        let entry = Entry {
            key,
            label,
            help,
            allowed: Allowed::Flag,
            null_means: None,
            own_type: None,
            slider: None,
            active: true,
            value: Value::Null,
            default: Value::Null,
        };
        Field { form: self, entry }
    }

    /// The member `key` as it was given.
    pub fn given(&self, key: &str) -> Option<&'a Value> {
        self.given.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// The member `key` unchecked, for a reader of its own. It counts as a known key.
    pub fn raw(&mut self, key: &'static str, own_type: &'static str) -> Option<&'a Value> {
        let mut field = self.field(key, "", "").when(false).or_own(own_type);
        field.entry.allowed = Allowed::Choice { options: Vec::new() };
        let Field { entry, .. } = field;
        self.sheet.0.push(entry);
        self.given(key)
    }

    /// How errors name the member `key`.
    pub fn path(&self, key: &str) -> String {
        if self.path.is_empty() { key.to_owned() } else { format!("{}.{key}", self.path) }
    }

    /// What has been read so far.
    pub fn sheet(&self) -> &Sheet {
        &self.sheet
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

/// A declared setting that is about to be read. Every reader fails on a value that is not allowed.
#[must_use]
pub struct Field<'f, 'a> {
    form: &'f mut Form<'a>,
    entry: Entry,
}

impl<'a> Field<'_, 'a> {
    /// Marks the setting as having an effect only if `active`. It is checked either way.
    pub fn when(mut self, active: bool) -> Self {
        self.entry.active = active;
        self
    }

    /// Gives it a slider over the useful part of its range.
    pub fn slider(mut self, from: f64, to: f64) -> Self {
        self.entry.slider = Some((from, to, false));
        self
    }

    /// Gives it a logarithmic slider.
    pub fn log_slider(mut self, from: f64, to: f64) -> Self {
        self.entry.slider = Some((from, to, true));
        self
    }

    /// Lets the user's own data, an object of this TypeScript type, stand in place of a choice.
    /// [`Field::choice`] then returns its default, and the caller takes the data from [`Form::given`].
    pub fn or_own(mut self, own_type: &'static str) -> Self {
        self.entry.own_type = Some(own_type);
        self
    }

    /// Reads a number.
    pub fn number(self, range: RangeInclusive<f64>, default: f64) -> Result<f64> {
        Ok(self.read_number(range, false, Some(default))?.unwrap_or(default))
    }

    /// Reads a number or `null`, which means `null_means`.
    pub fn number_or_null(
        mut self,
        range: RangeInclusive<f64>,
        default: Option<f64>,
        null_means: &'static str,
    ) -> Result<Option<f64>> {
        self.entry.null_means = Some(null_means);
        self.read_number(range, false, default)
    }

    /// Reads a whole number.
    pub fn whole(self, range: RangeInclusive<usize>, default: usize) -> Result<usize> {
        Ok(self.big_whole(*range.start() as u64..=*range.end() as u64, default as u64)? as usize)
    }

    /// Reads a whole number that may not fit 32 bits.
    pub fn big_whole(self, range: RangeInclusive<u64>, default: u64) -> Result<u64> {
        let range = *range.start() as f64..=*range.end() as f64;
        Ok(self.read_number(range, true, Some(default as f64))?.map_or(default, |n| n as u64))
    }

    /// Reads a list with one number for each of `names`.
    pub fn numbers(
        self,
        names: &[impl AsRef<str>],
        range: RangeInclusive<f64>,
        default: &[f64],
    ) -> Result<Vec<f64>> {
        let names: Vec<_> = names.iter().map(|name| name.as_ref().to_owned()).collect();
        let count = names.len();
        let allowed = Allowed::Numbers { min: *range.start(), max: *range.end(), names };
        self.read(allowed, Value::Numbers(default.into()), |value| {
            let list = value.as_numbers()?;
            (list.len() == count && list.iter().all(|n| range.contains(n))).then(|| list.into_owned())
        })
    }

    /// Reads `true` or `false`.
    pub fn flag(self, default: bool) -> Result<bool> {
        self.read(Allowed::Flag, Value::Flag(default), |value| match value {
            Value::Flag(flag) => Some(*flag),
            _ => None,
        })
    }

    /// Reads a string of at most `longest` characters.
    pub fn text(self, longest: usize, default: &str) -> Result<String> {
        self.read(Allowed::Text { longest }, default.into(), |value| match value {
            Value::Text(text) if text.chars().count() <= longest => Some(text.clone()),
            _ => None,
        })
    }

    /// Reads the key of one variant.
    pub fn choice<C: Choice>(self, default: C) -> Result<C> {
        let options = C::ALL.iter().map(|&(_, key, label)| (key, label)).collect();
        Ok(C::ALL[self.one_of(options, Some(default.key()))?].0)
    }

    /// Reads one of `options`, each a key and its words, and returns its index.
    /// With no default, the setting is required.
    pub fn one_of(
        mut self,
        options: Vec<(&'static str, &'static str)>,
        default: Option<&str>,
    ) -> Result<usize> {
        let find = |key: &str| options.iter().position(|option| option.0 == key);
        let allowed = Allowed::Choice { options: options.clone() };
        let own = self.entry.own_type.is_some() && matches!(self.given(), Some(Value::Object(_)));
        if let (true, Some(key)) = (own, default) {
            (self.entry.allowed, self.entry.default) = (allowed, key.into());
            self.form.sheet.0.push(self.entry);
            return Ok(find(key).unwrap_or(0));
        }
        self.read(allowed, default.map_or(Value::Null, Value::from), |value| match value {
            Value::Text(key) => find(key),
            _ => None,
        })
    }

    /// Reads an object of further settings, which may be left out.
    pub fn group<T>(mut self, read: impl Fn(&mut Form) -> Result<T>) -> Result<T> {
        let (path, nothing) = (self.form.path(self.entry.key), Value::object([]));
        let mut defaults = Form::new(path.clone(), &nothing)?;
        read(&mut defaults)?;
        let mut form = Form::new(path, self.given().unwrap_or(&nothing))?;
        let result = read(&mut form)?;
        let entries = form.finish()?;
        (self.entry.value, self.entry.default) = (entries.full(), defaults.sheet.full());
        self.entry.allowed = Allowed::Group { entries };
        self.form.sheet.0.push(self.entry);
        Ok(result)
    }

    fn given(&self) -> Option<&'a Value> {
        self.form.given(self.entry.key)
    }

    fn read_number(
        self,
        range: RangeInclusive<f64>,
        whole: bool,
        default: Option<f64>,
    ) -> Result<Option<f64>> {
        let nullable = self.entry.null_means.is_some();
        let allowed = Allowed::Number { min: *range.start(), max: *range.end(), whole };
        self.read(allowed, default.map_or(Value::Null, Value::from), |value| match *value {
            Value::Null if nullable => Some(None),
            Value::Number(n) if range.contains(&n) && (!whole || n.fract() == 0.0) => Some(Some(n)),
            _ => None,
        })
    }

    fn read<T>(self, allowed: Allowed, default: Value, accept: impl Fn(&Value) -> Option<T>) -> Result<T> {
        let Some(result) = accept(self.given().unwrap_or(&default)) else {
            return Err(self.refusal(&allowed));
        };
        self.record(allowed, default);
        Ok(result)
    }

    fn record(self, allowed: Allowed, default: Value) {
        let value = self.given().unwrap_or(&default).clone();
        self.form.sheet.0.push(Entry { allowed, value, default, ..self.entry });
    }

    fn refusal(&self, allowed: &Allowed) -> Error {
        let mut allowed = allowed.to_string();
        if let Some(meaning) = self.entry.null_means {
            allowed += &format!(", or null for {meaning}");
        }
        if let Some(own_type) = self.entry.own_type {
            allowed += &format!(", or your own {own_type}");
        }
        let value = self.given().map_or("missing".to_owned(), Value::to_string);
        Error::invalid(self.form.path(self.entry.key), value, allowed)
    }
}
