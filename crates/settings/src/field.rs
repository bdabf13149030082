//! Declares and reads one setting.

use super::{Allowed, Alternative, Choice, Entry, Form, MOST_LISTED, Slider, Value};
use crate::{Error, Result};
use std::ops::RangeInclusive;

/// A declared setting that is about to be read. Every reader fails on a value that is not allowed.
#[must_use]
pub struct Field<'f, 'a> {
    form: &'f mut Form<'a>,
    /// It is boxed, so that each call in a chain moves a pointer and not the whole entry.
    entry: Box<Entry>,
}

impl<'a> Form<'a> {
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
        Field { form: self, entry: Box::new(entry) }
    }

    /// The member `key` unchecked, for a reader of its own. It counts as a known key.
    pub fn raw(&mut self, key: &'static str, own_type: &'static str) -> Option<&'a Value> {
        let mut field = self.field(key, "", "").when(false).or_own(own_type);
        field.entry.allowed = Allowed::Choice { options: Vec::new() };
        let Field { entry, .. } = field;
        self.sheet.0.push(*entry);
        self.given(key)
    }
}

impl<'a> Field<'_, 'a> {
    /// Marks the setting as having an effect only if `active`. It is checked either way.
    pub fn when(mut self, active: bool) -> Self {
        self.entry.active = active;
        self
    }

    /// Gives it a slider over the useful part of its range.
    pub fn slider(mut self, from: f64, to: f64) -> Self {
        self.entry.slider = Some(Slider { from, to, is_log: false });
        self
    }

    /// Gives it a logarithmic slider.
    pub fn log_slider(mut self, from: f64, to: f64) -> Self {
        self.entry.slider = Some(Slider { from, to, is_log: true });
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

    /// Reads a list with one number for each of `names`. One longer than [`MOST_LISTED`] gets no control.
    pub fn numbers(
        mut self,
        names: &[impl AsRef<str>],
        range: RangeInclusive<f64>,
        default: &[f64],
    ) -> Result<Vec<f64>> {
        let count = names.len();
        let is_listed = count <= MOST_LISTED;
        self.entry.active &= is_listed;
        let names = names.iter().filter(|_| is_listed).map(|name| name.as_ref().to_owned()).collect();
        let allowed = Allowed::Numbers { min: *range.start(), max: *range.end(), count, names };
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

    /// Reads data of the TypeScript type `own_type`, which `words` describe. `accept` gives `None` for any other.
    pub fn data<T>(
        mut self,
        own_type: &'static str,
        words: &'static str,
        default: Value,
        accept: impl Fn(&Value) -> Option<T>,
    ) -> Result<T> {
        if let Some(given) = self.given().filter(|given| accept(given).is_none()) {
            return Err(Error::invalid(self.form.path(self.entry.key), given, words));
        }
        self.entry.own_type = Some(own_type);
        self.read(Allowed::Data { words }, default, accept)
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
        let allowed = Allowed::Choice {
            options: options.iter().map(|&(key, label)| Alternative { key, label }).collect(),
        };
        let own = self.entry.own_type.is_some() && matches!(self.given(), Some(Value::Object(_)));
        if let (true, Some(key)) = (own, default) {
            (self.entry.allowed, self.entry.default) = (allowed, key.into());
            self.form.sheet.0.push(*self.entry);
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
        form.owner.clone_from(&self.form.owner);
        let result = read(&mut form)?;
        let entries = form.finish()?;
        (self.entry.value, self.entry.default) = (entries.full(), defaults.sheet.full());
        self.entry.allowed = Allowed::Group { entries };
        self.form.sheet.0.push(*self.entry);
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
            return Err(self.refusal(allowed));
        };
        self.record(allowed, default);
        Ok(result)
    }

    fn record(self, allowed: Allowed, default: Value) {
        let value = self.given().unwrap_or(&default).clone();
        self.form.sheet.0.push(Entry { allowed, value, default, ..*self.entry });
    }

    fn refusal(mut self, allowed: Allowed) -> Error {
        let value = self.given().map_or("missing".to_owned(), Value::to_string);
        let (mut for_programs, mut for_readers) = (allowed.to_string(), allowed.to_string());
        if let Some(meaning) = self.entry.null_means {
            for_programs += &format!(", or null for {meaning}");
            for_readers += &format!(", or {meaning}");
        }
        if let Some(own_type) = self.entry.own_type {
            for_programs += &format!(", or your own {own_type}");
            for_readers += ", or your own";
        }
        self.entry.allowed = allowed;
        let message = Error::invalid(self.form.path(self.entry.key), &value, for_programs).to_string();
        let for_readers = self.entry.with_labels(for_readers);
        self.form.refusal(&self.entry, message, &format!(" is {value}, but must be {for_readers}"))
    }
}
