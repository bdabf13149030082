//! What stands before the `=` of a formula.

use super::Mistake;
use super::tokens::{Kind, named};

/// Parts of TeX, and the colon of `:=`, which say nothing about the heading.
const DECORATIONS: [&str; 9] = ["\\left", "\\right", "\\displaystyle", "\\(", "\\[", "\\,", "$", "&", ":"];

/// A formula's `z =` or `f(x, y) =`.
#[derive(Default)]
pub struct Heading {
    /// How many characters it has, with its `=`.
    pub length: usize,
    /// Whether it lists y as a variable.
    pub declares_y: bool,
    /// Whether it names the value y, which then cannot be a variable too.
    pub is_y: bool,
}

impl Heading {
    /// Fails if the text is an equation, such as `xy = 1` or `sin(x) = y`, and not the definition of a function.
    pub fn read(text: &[char]) -> Result<Self, Mistake> {
        let Some(equals) = text.iter().position(|&c| c == '=') else { return Ok(Self::default()) };
        let left: String = text[..equals].iter().filter(|c| !c.is_whitespace()).collect();
        let left =
            DECORATIONS.iter().fold(left, |left, decoration| left.replace(decoration, "")).to_lowercase();
        let (name, variables) = left.split_at(left.find('(').unwrap_or(left.len()));
        let letters =
            name.trim_start_matches('\\').trim_end_matches(|c: char| c.is_ascii_digit() || "_{}".contains(c));
        let is_a_term = |word: &str| matches!(named(word), Some(Kind::Function(_) | Kind::Variable(_)));
        // Such a word is a product or a call, as "xy" and "sinx" are.
        let stem = letters.trim_end_matches(['x', 'y']);
        let is_name = letters == "y"
            || name.is_empty()
            || (letters.chars().all(char::is_alphabetic)
                && !stem.is_empty()
                && !is_a_term(stem)
                && !is_a_term(letters));
        if !is_name || !["", "(x)", "(x,y)"].contains(&variables) {
            return Err(Self::mistake(equals));
        }
        Ok(Self { length: equals + 1, declares_y: variables == "(x,y)", is_y: letters == "y" })
    }

    pub fn mistake(equals: usize) -> Mistake {
        Mistake::new(equals, "only a name such as z, f(x) or f(x, y) may stand before “=”")
    }
}
