//! Splits a formula into numbers, names and signs, in whichever of the usual notations it is written.

use super::expression::Operator;
use super::functions::{CUBE_ROOT, FUNCTIONS, Function, LOGARITHM, ROOT};
use super::{Mistake, Names};
use std::f64::consts::{E, PI};

/// The names of the usual variables.
pub const VARIABLES: [&str; 2] = ["x", "y"];

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// A number in digits, as it was written.
    Number(f64, String),
    /// A number that has a sign of its own, with its TeX.
    Constant(f64, String),
    /// An exponent in raised digits.
    Superscript(f64),
    Variable(usize),
    Function(&'static Function),
    /// `min`, `max` or `pow`.
    OfSeveral(Operator),
    /// TeX's `\frac`.
    Fraction,
    /// An opening bracket, with the one that closes it. A bar is one only where TeX says that it opens.
    Open(char),
    /// A closing bracket.
    Close(char),
    /// A bar that may open or close.
    Bar,
    /// One of `+ - * / ^ _ , °`.
    Sign(char),
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    /// How many characters come before it.
    pub place: usize,
    /// Whether a space comes before it.
    pub is_spaced: bool,
    /// Whether it is a command of TeX.
    pub is_tex: bool,
}

const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
const SUBSCRIPTS: &str = "₀₁₂₃₄₅₆₇₈₉";
const MINUS_SIGNS: &str = "-−–‐‑";
const FRACTIONS: [(char, u8, u8); 6] =
    [('½', 1, 2), ('⅓', 1, 3), ('⅔', 2, 3), ('¼', 1, 4), ('¾', 3, 4), ('⅛', 1, 8)];
/// Code that is pasted in has these before its functions.
const LIBRARIES: [&str; 5] = ["np.", "numpy.", "jnp.", "math.", "torch."];
/// Signs of several characters.
const LONG_SIGNS: [(&str, char); 6] =
    [("**", '^'), (".^", '^'), (".*", '*'), ("./", '/'), ("^\\circ", '°'), ("^{\\circ}", '°')];
/// Commands of TeX that only leave a space, or begin or end a formula.
const TEX_SPACES: [&str; 13] =
    [",", ";", ":", "!", " ", "quad", "qquad", "displaystyle", "textstyle", "(", ")", "[", "]"];
/// Commands of TeX that only set the size of a bracket, and those that only set the type of a name.
const TEX_SIZES: [&str; 4] = ["big", "Big", "bigg", "Bigg"];
const TEX_TYPES: [&str; 5] = ["operatorname", "mathrm", "mathit", "text", "textrm"];

/// The tokens of `text` from character `from` on. The last is [`Kind::End`].
pub fn tokens(text: &[char], from: usize, own: &Names) -> Result<Vec<Token>, Mistake> {
    let mut reader = Reader { text, own, at: from, is_spaced: false, tokens: Vec::new() };
    while reader.at < text.len() {
        reader.read()?;
    }
    reader.push(Kind::End, 0);
    Ok(reader.tokens)
}

struct Reader<'a> {
    own: &'a Names,
    text: &'a [char],
    at: usize,
    is_spaced: bool,
    tokens: Vec<Token>,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a [char] {
        &self.text[self.at..]
    }

    fn push(&mut self, kind: Kind, length: usize) {
        let (is_spaced, is_tex) = (std::mem::take(&mut self.is_spaced), self.rest().first() == Some(&'\\'));
        self.tokens.push(Token { kind, place: self.at, is_spaced, is_tex });
        self.at += length;
    }

    fn skip_space(&mut self, length: usize) {
        (self.at, self.is_spaced) = (self.at + length, true);
    }

    /// Reads what begins at the present place.
    fn read(&mut self) -> Result<(), Mistake> {
        let rest = self.rest();
        if let Some((written, sign)) = LONG_SIGNS.iter().find(|(written, _)| begins_with(rest, written)) {
            self.push(Kind::Sign(*sign), written.len());
            return Ok(());
        }
        match rest[0] {
            first if first.is_whitespace() || "$~\u{200b}".contains(first) => self.skip_space(1),
            // Copied MathML has invisible signs for "applied to" and "times".
            '\u{2061}' | '\u{2062}' => self.at += 1,
            // A formula that ended a sentence.
            '.' | ',' if rest[1..].iter().all(|&c| c.is_whitespace() || c == '$') => self.skip_space(1),
            '0'..='9' | '.' => self.number()?,
            '\\' => self.command()?,
            first if SUPERSCRIPTS.contains(first) => {
                let (value, written) = self.small_number(SUPERSCRIPTS)?;
                self.push(Kind::Superscript(value), written.len());
            }
            first if SUBSCRIPTS.contains(first) => {
                let (value, written) = self.small_number(SUBSCRIPTS)?;
                self.push(Kind::Sign('_'), 0);
                self.push(Kind::Number(value, written.clone()), written.len());
            }
            first => match sign(first) {
                Some(kind) => self.push(kind, 1),
                None => self.word()?,
            },
        }
        Ok(())
    }

    fn value_of(&self, written: &str) -> Result<f64, Mistake> {
        let value = written.parse().ok().filter(|value: &f64| value.is_finite());
        value.ok_or_else(|| Mistake::new(self.at, format!("{written} is not a number that can be used")))
    }

    /// An e belongs to a number only if digits follow it, so that `2e-3` is a number and `2e-x` is not.
    fn number(&mut self) -> Result<(), Mistake> {
        let rest = self.rest();
        let mantissa = rest.iter().take_while(|&&c| c.is_ascii_digit() || c == '.').count();
        let length = match rest[mantissa..] {
            ['e' | 'E', '0'..='9', ..] => mantissa + 1 + digits(&rest[mantissa + 1..]),
            ['e' | 'E', sign, '0'..='9', ..] if sign == '+' || MINUS_SIGNS.contains(sign) => {
                mantissa + 2 + digits(&rest[mantissa + 2..])
            }
            _ => mantissa,
        };
        let plain = |&c: &char| if MINUS_SIGNS.contains(c) { '-' } else { c };
        let written: String = rest[..length].iter().map(plain).collect();
        let value = self.value_of(&written)?;
        // A whole number and a fraction, as in 2½, are one number.
        let gap = rest[length..].iter().take_while(|c| c.is_whitespace()).count();
        match rest.get(length + gap).and_then(|&next| fraction(next)) {
            Some((part, part_tex)) if digits(rest) == length => {
                let tex = format!("\\left({written} + {part_tex}\\right)");
                self.push(Kind::Constant(value + part, tex), length + gap + 1);
            }
            _ => self.push(Kind::Number(value, written), length),
        }
        Ok(())
    }

    /// The number that is written here in raised or lowered digits, and the same in ordinary ones.
    fn small_number(&self, small_digits: &str) -> Result<(f64, String), Mistake> {
        let ordinary =
            |small: &char| small_digits.chars().zip("0123456789-".chars()).find(|pair| pair.0 == *small);
        let written: String = self.rest().iter().map_while(ordinary).map(|pair| pair.1).collect();
        Ok((self.value_of(&written)?, written))
    }

    /// A name. Names need no space between them, as in `xy` and `πx`, except in code.
    fn word(&mut self) -> Result<(), Mistake> {
        if let Some(library) = LIBRARIES.iter().find(|library| begins_with(self.rest(), library)) {
            self.at += library.len();
            let word: String = self.rest().iter().take_while(|&&c| c.is_alphanumeric() || c == '_').collect();
            self.push(
                named(&word).ok_or_else(|| unknown_name(self.own, self.at, &word))?,
                word.chars().count(),
            );
            return Ok(());
        }
        let rest = self.rest();
        let fits =
            |(name, _): &(&str, Kind)| begins_with(rest, name) && !is_cut_short(name, &rest[name.len()..]);
        let built_in = names().filter(fits).max_by_key(|(name, _)| name.len());
        let own = self
            .own_names()
            .filter(|(name, _)| name.chars().eq(rest.iter().copied().take(name.chars().count())))
            .max_by_key(|(name, _)| name.len());
        if let Some((name, kind)) = own.filter(|(name, _)| {
            built_in.as_ref().is_none_or(|(other, _)| other.len() <= name.chars().count())
        }) {
            self.push(kind, name.chars().count());
            return Ok(());
        }
        // X and Y stand for x and y only where those are the variables.
        let is_usual = self.own.variables == VARIABLES;
        let (name, kind) = built_in
            .filter(|(_, kind)| is_usual || !matches!(kind, Kind::Variable(_)))
            .ok_or_else(|| self.unknown())?;
        if let Kind::Function(function) = kind {
            let after = &rest[name.len()..];
            let count = digits(after);
            let is_called = after.get(count).is_some_and(|next| "([{".contains(*next));
            let is_apart = after.get(count).is_some_and(|next| next.is_whitespace())
                && after[count..]
                    .iter()
                    .find(|c| !c.is_whitespace())
                    .is_some_and(|c| c.is_alphabetic() || *c == '(');
            if function == LOGARITHM && name == "log" && count > 0 && is_called {
                self.push(kind, name.len());
                self.push(Kind::Sign('_'), 0);
                return Ok(());
            }
            if count > 0 && (is_called || is_apart || name == "log") {
                let number: String = after[..count].iter().collect();
                let other =
                    if name == "log" { format!("log_{number}(x)") } else { format!("{name}^{number}(x)") };
                let reason =
                    format!("“{name}{number}” could be read in two ways. Write {name}({number}x) or {other}");
                return Err(Mistake::new(self.at, reason));
            }
            // "sine x" is not the sine of e times x.
            if matches!(after, ['e' | 'E', ..]) && !begins_with(after, "exp") {
                return Err(self.unknown());
            }
        }
        self.push(kind, name.len());
        Ok(())
    }

    fn own_names(&self) -> impl Iterator<Item = (&'a str, Kind)> + use<'a> {
        let parameters = self
            .own
            .parameters
            .iter()
            .map(|(name, value)| (name.as_str(), Kind::Constant(*value, Names::tex(name))));
        self.own.variables.iter().map(String::as_str).zip((0..).map(Kind::Variable)).chain(parameters)
    }

    /// A command of TeX.
    fn command(&mut self) -> Result<(), Mistake> {
        let rest = &self.rest()[1..];
        let letters = rest.iter().take_while(|c| c.is_ascii_alphabetic()).count().max(1).min(rest.len());
        let (name, after): (String, _) = (rest[..letters].iter().collect(), &rest[letters..]);
        let (name, mut length) = (name.as_str(), 1 + letters);
        let side = name.strip_suffix(['l', 'r']).filter(|size| TEX_SIZES.contains(size));
        let kind = match name {
            _ if TEX_SPACES.contains(&name) => {
                self.skip_space(length);
                return Ok(());
            }
            _ if ["left", "right"].contains(&name) || side.is_some() || TEX_SIZES.contains(&name) => {
                let gap = after.iter().take_while(|c| c.is_whitespace()).count();
                let bar = ["|", "\\vert"].into_iter().find(|bar| begins_with(&after[gap..], bar));
                let Some(bar) = bar.filter(|_| !TEX_SIZES.contains(&name)) else {
                    self.at += length + gap;
                    return Ok(());
                };
                length += gap + bar.len();
                if name == "left" || name.ends_with('l') { Kind::Open('|') } else { Kind::Close('|') }
            }
            _ if TEX_TYPES.contains(&name) && after.first() == Some(&'{') => {
                let word: String = after[1..].iter().take_while(|&&c| c != '}').collect();
                length = (length + word.chars().count() + 2).min(self.rest().len());
                named(word.trim()).ok_or_else(|| unknown_name(self.own, self.at, &word))?
            }
            "frac" | "dfrac" | "tfrac" | "cfrac" => Kind::Fraction,
            "cdot" | "times" | "ast" => Kind::Sign('*'),
            "div" => Kind::Sign('/'),
            "degree" => Kind::Sign('°'),
            "lvert" => Kind::Open('|'),
            "rvert" => Kind::Close('|'),
            "vert" => Kind::Bar,
            "{" | "lbrace" => Kind::Open('}'),
            "}" | "rbrace" => Kind::Close('}'),
            _ => (self.own_names().find(|own| own.0 == name).map(|own| own.1))
                .or_else(|| named(name))
                .filter(|_| name.len() > 1)
                .ok_or_else(|| unknown_name(self.own, self.at, &format!("\\{name}")))?,
        };
        self.push(kind, length);
        // TeX needs a space to end a command's name, so that one parts nothing.
        self.at += self.rest().iter().take_while(|c| c.is_whitespace()).count();
        Ok(())
    }

    fn unknown(&self) -> Mistake {
        let (before, rest) = self.text.split_at(self.at);
        if !rest[0].is_alphabetic() {
            return Mistake::new(self.at, format!("“{}” has no meaning here", rest[0]));
        }
        let start = self.at - before.iter().rev().take_while(|c| c.is_alphabetic()).count();
        unknown_name(
            self.own,
            start,
            &self.text[start..].iter().take_while(|c| c.is_alphabetic()).collect::<String>(),
        )
    }
}

/// What a single character stands for, unless it is a digit or a Latin letter.
fn sign(character: char) -> Option<Kind> {
    Some(match character {
        _ if MINUS_SIGNS.contains(character) => Kind::Sign('-'),
        '·' | '⋅' | '∙' | '×' | '∗' => Kind::Sign('*'),
        '÷' | '⁄' | '∕' => Kind::Sign('/'),
        '+' | '*' | '/' | '^' | '_' | ',' | '°' => Kind::Sign(character),
        '(' => Kind::Open(')'),
        '[' => Kind::Open(']'),
        '{' => Kind::Open('}'),
        ')' | ']' | '}' => Kind::Close(character),
        '|' | '∣' => Kind::Bar,
        '√' => Kind::Function(ROOT),
        '∛' => Kind::Function(CUBE_ROOT),
        'π' | '𝜋' => named("pi")?,
        '𝑥' => named("x")?,
        '𝑦' => named("y")?,
        '𝑒' => named("e")?,
        _ => fraction(character).map(|(value, tex)| Kind::Constant(value, tex))?,
    })
}

/// The value and the TeX of a fraction that is one character.
fn fraction(character: char) -> Option<(f64, String)> {
    let &(_, above, below) = FRACTIONS.iter().find(|entry| entry.0 == character)?;
    Some((f64::from(above) / f64::from(below), format!("\\tfrac{{{above}}}{{{below}}}")))
}

fn digits(text: &[char]) -> usize {
    text.iter().take_while(|c| c.is_ascii_digit()).count()
}

/// Whether `text` begins with `word`, which is ASCII, in either case.
fn begins_with(text: &[char], word: &str) -> bool {
    text.iter().take(word.len()).map(char::to_ascii_lowercase).eq(word.chars())
}

/// Whether a name that ends in a digit is only the start of something else, as `exp2` is in `exp2x`.
fn is_cut_short(name: &str, after: &[char]) -> bool {
    match after.first() {
        _ if !name.ends_with(|last: char| last.is_ascii_digit()) => false,
        Some(&next) if name.starts_with("log") => next.is_ascii_alphanumeric() || ".π".contains(next),
        next => !next.is_some_and(|next| "([{".contains(*next)),
    }
}

fn names() -> impl Iterator<Item = (&'static str, Kind)> {
    let others = [
        ("e", Kind::Constant(E, "e".into())),
        ("pi", Kind::Constant(PI, "\\pi ".into())),
        ("min", Kind::OfSeveral(Operator::Min)),
        ("minimum", Kind::OfSeveral(Operator::Min)),
        ("max", Kind::OfSeveral(Operator::Max)),
        ("maximum", Kind::OfSeveral(Operator::Max)),
        ("pow", Kind::OfSeveral(Operator::Power)),
        ("power", Kind::OfSeveral(Operator::Power)),
    ];
    let functions = FUNCTIONS
        .iter()
        .flat_map(|function| function.names.iter().map(move |&name| (name, Kind::Function(function))));
    VARIABLES.into_iter().zip((0..).map(Kind::Variable)).chain(functions).chain(others)
}

/// What a whole word stands for.
pub fn named(word: &str) -> Option<Kind> {
    names().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, kind)| kind)
}

fn unknown_name(own: &Names, place: usize, word: &str) -> Mistake {
    const LONGEST: usize = 30;
    let word: String = word.chars().take(LONGEST).collect();
    let functions: Vec<_> = FUNCTIONS.iter().map(|function| function.names[0]).collect();
    let variables = Vec::from_iter(
        own.variables.iter().chain(own.parameters.iter().map(|(name, _)| name)).map(String::as_str),
    );
    let known = format!("{}, e, pi, {}, min, max and pow", variables.join(", "), functions.join(", "));
    Mistake::new(place, format!("“{word}” is not known. The names are {known}"))
}
