//! What a user can say about a table.

use crate::settings::{Form, Value};
use crate::{Error, Result};

/// How to read a table. Whatever is `None` is worked out from the table itself.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The character between cells. A space stands for any run of spaces and tabs.
    pub separator: Option<char>,
    /// Whether the first row that is not skipped names the columns.
    pub header: Option<bool>,
    /// The decimal mark, `.` or `,`.
    pub decimal: Option<char>,
    /// The texts that stand for a missing cell, in every column. An empty cell is always missing.
    pub missing: Option<Vec<String>>,
    /// The rows to skip, by the number of their line in the file, from 1. No other row is then skipped, unless empty.
    pub skip: Option<Vec<usize>>,
    /// A label of the WHATWG Encoding Standard, such as `shift_jis`. A byte-order mark overrules it.
    pub encoding: Option<String>,
}

impl Options {
    /// Reads an object with these members. Fails on any other member, and on a value that is not allowed.
    pub fn read(given: &Value) -> Result<Self> {
        let mut form = Form::new("options", given)?;
        let character = |value: &Value| match value {
            Value::Text(text) => text.parse::<char>().ok(),
            _ => None,
        };
        let text = |value: &Value| if let Value::Text(text) = value { Some(text.clone()) } else { None };
        let line = |&number: &f64| (number >= 1.0 && number.fract() == 0.0).then_some(number as usize);
        let options = Self {
            separator: member(&mut form, "separator", r#"one character, such as "," or "\t""#, |value| {
                character(value).filter(|&character| is_separator(character))
            })?,
            header: member(&mut form, "header", "true or false", |value| match value {
                Value::Flag(flag) => Some(*flag),
                _ => None,
            })?,
            decimal: member(&mut form, "decimal", r#""." or ",""#, |value| {
                character(value).filter(|mark| ['.', ','].contains(mark))
            })?,
            missing: member(&mut form, "missing", "a list of texts", |value| {
                value.as_list()?.iter().map(text).collect()
            })?,
            skip: member(&mut form, "skip", "a list of the numbers of lines, from 1", |value| {
                value.as_numbers()?.iter().map(line).collect()
            })?,
            encoding: member(&mut form, "encoding", r#"a name such as "shift_jis""#, text)?,
        };
        form.finish()?;
        Ok(options)
    }

    /// Whether the user has asked to skip the row on this line.
    pub(super) fn skips(&self, line: usize) -> bool {
        self.skip.as_ref().is_some_and(|lines| lines.contains(&line))
    }
}

pub fn is_separator(character: char) -> bool {
    character.is_ascii() && !character.is_ascii_alphanumeric() && !"\"\r\n".contains(character)
}

fn member<T>(
    form: &mut Form,
    key: &'static str,
    allowed: &str,
    read: impl Fn(&Value) -> Option<T>,
) -> Result<Option<T>> {
    let given = form.raw(key, "").filter(|given| **given != Value::Null);
    given.map(|given| read(given).ok_or_else(|| Error::invalid(form.path(key), given, allowed))).transpose()
}
