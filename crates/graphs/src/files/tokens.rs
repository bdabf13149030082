//! The words and punctuation of a BIF or UAI file, each with its line.

use crate::model::quoted;
use descent_lab_settings::{Error, Result};
use std::str::FromStr;

const PUNCTUATION: &str = "{}()[],;|";

/// The text that is left, which starts at a token or is empty.
#[derive(Clone)]
pub struct Tokens<'t> {
    rest: &'t str,
    pub line: usize,
}

/// An error about one line of a file.
pub fn at_line(line: usize, fault: impl std::fmt::Display) -> Error {
    Error::refused(format!("line {line}: {fault}"))
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Self {
        let mut tokens = Self { rest: text, line: 1 };
        tokens.pass(0);
        tokens
    }

    /// Goes past `length` bytes, and then past space and comments.
    fn pass(&mut self, mut length: usize) {
        loop {
            let rest = self.rest[length..].trim_start();
            self.line += self.rest[..self.rest.len() - rest.len()].matches('\n').count();
            self.rest = rest;
            length = if rest.starts_with("//") || rest.starts_with('#') {
                rest.find(['\n', '\r']).unwrap_or(rest.len())
            } else if rest.starts_with("/*") {
                rest.find("*/").map_or(rest.len(), |end| end + 2)
            } else {
                return;
            };
        }
    }

    /// The next token, with its quotes if it has any.
    pub fn peek(&self) -> Option<&'t str> {
        let length = match self.rest.chars().next()? {
            '"' => self.rest[1..].find('"').map(|end| end + 2),
            first if PUNCTUATION.contains(first) => Some(1),
            _ => self.rest.find(|next: char| next.is_whitespace() || PUNCTUATION.contains(next)),
        };
        Some(&self.rest[..length.unwrap_or(self.rest.len())])
    }

    /// Takes the next token if it is this one, in any case.
    pub fn accept(&mut self, token: &str) -> bool {
        let is_next = self.peek().is_some_and(|next| next.eq_ignore_ascii_case(token));
        if is_next {
            self.pass(token.len());
        }
        is_next
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.accept(token) { Ok(()) } else { Err(self.unexpected(&quoted(token))) }
    }

    /// Takes the next token if it is a word, and gives it without its quotes.
    pub fn word(&mut self) -> Option<&'t str> {
        let word = self.peek().filter(|token| !PUNCTUATION.contains(token))?;
        self.pass(word.len());
        Some(word.trim_matches('"'))
    }

    /// Takes a number, which the error calls `what`.
    pub fn number<T: FromStr>(&mut self, what: &str) -> Result<T> {
        let number = self.peek().and_then(|token| token.parse().ok()).ok_or_else(|| self.unexpected(what))?;
        self.word();
        Ok(number)
    }

    /// Takes an entry of a table.
    pub fn entry(&mut self) -> Result<f64> {
        let (line, entry) = (self.line, self.number::<f64>("a number")?);
        match (0.0..f64::INFINITY).contains(&entry) {
            true => Ok(entry),
            false => Err(at_line(
                line,
                format!("a table has {entry}, but an entry must be finite and not negative"),
            )),
        }
    }

    /// Goes past the next of this token.
    pub fn skip_past(&mut self, end: &str) -> Result<()> {
        while !self.accept(end) {
            let length = self.peek().ok_or_else(|| self.unexpected(&quoted(end)))?.len();
            self.pass(length);
        }
        Ok(())
    }

    pub fn unexpected(&self, expected: &str) -> Error {
        let found = self.peek().map_or("the end of the file".into(), quoted);
        at_line(self.line, format!("expected {expected}, but found {found}"))
    }
}
