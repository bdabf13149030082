//! Splits a formula into numbers, names and signs, in whichever of the usual notations it is written.

use super::Mistake;
use super::expression::Operator;
use super::functions::{FUNCTIONS, Function};
use std::f64::consts::{E, PI};

#[derive(Clone, Debug)]
pub enum Token {
    /// A number, with its TeX.
    Number(f64, String),
    /// A number that has a name, with its TeX.
    Constant(f64, &'static str),
    Variable(usize),
    Function(&'static Function),
    /// `min`, `max` or `pow`.
    OfSeveral(Operator),
    /// One of `+ - * / ^ , | °` or a bracket.
    Sign(char),
    End,
}

/// A token, and how many characters come before it.
pub type Placed = (usize, Token);

const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
/// Code that is pasted in has these before its functions.
const LIBRARIES: [&str; 4] = ["np.", "numpy.", "math.", "torch."];

/// The tokens of `text` from character `at` on. The last is [`Token::End`].
pub fn tokens(text: &[char], mut at: usize) -> Result<Vec<Placed>, Mistake> {
    let mut all = Vec::new();
    while let Some(&first) = text.get(at) {
        let rest = &text[at..];
        let mut push = |token, length: usize| {
            all.push((at, token));
            length
        };
        at += match first {
            _ if first.is_whitespace() => 1,
            '*' if rest.get(1) == Some(&'*') => push(Token::Sign('^'), 2),
            '−' | '–' => push(Token::Sign('-'), 1),
            '·' | '⋅' | '×' | '∗' => push(Token::Sign('*'), 1),
            '÷' => push(Token::Sign('/'), 1),
            '½' => push(Token::Constant(0.5, "\\tfrac{1}{2}"), 1),
            '¼' => push(Token::Constant(0.25, "\\tfrac{1}{4}"), 1),
            _ if "+-*/^,|°()[]{}".contains(first) => push(Token::Sign(first), 1),
            '0'..='9' | '.' => {
                let written: String = rest[..number_length(rest)].iter().collect();
                push(number(&written, at)?, written.len())
            }
            _ if SUPERSCRIPTS.contains(first) => {
                let lowered =
                    |raised| SUPERSCRIPTS.chars().zip("0123456789-".chars()).find(|pair| pair.0 == raised);
                let written: String = rest.iter().map_while(|&raised| Some(lowered(raised)?.1)).collect();
                push(Token::Sign('^'), 0);
                push(number(&written, at)?, written.len())
            }
            _ => match (LIBRARIES.iter().find_map(|library| length_if_first(library, rest)), name(rest)) {
                (Some(length), _) => length,
                (_, Some((length, token))) => push(token, length),
                _ => return Err(unknown(text, at)),
            },
        };
    }
    all.push((text.len(), Token::End));
    Ok(all)
}

/// An e belongs to a number only if digits follow it, so that `2e-3` is a number and `2e-x` is not.
fn number_length(text: &[char]) -> usize {
    let digits_end = |from: usize| from + text[from..].iter().take_while(|c| c.is_ascii_digit()).count();
    let end = text.iter().take_while(|&&c| c.is_ascii_digit() || c == '.').count();
    match text[end..] {
        ['e' | 'E', '0'..='9', ..] => digits_end(end + 1),
        ['e' | 'E', '+' | '-', '0'..='9', ..] => digits_end(end + 2),
        _ => end,
    }
}

fn number(written: &str, at: usize) -> Result<Token, Mistake> {
    let value = written.parse::<f64>().ok().filter(|value| value.is_finite());
    let tex = match written.split_once(['e', 'E']) {
        Some((digits, exponent)) => format!("{{({digits} \\times 10^{{{exponent}}})}}"),
        None => written.to_owned(),
    };
    Ok(Token::Number(
        value.ok_or_else(|| Mistake::new(at, format!("{written} is not a number that can be used")))?,
        tex,
    ))
}

/// The length of `word`, if `text` begins with it in either case.
fn length_if_first(word: &str, text: &[char]) -> Option<usize> {
    let length = word.chars().count();
    text.iter().take(length).map(char::to_ascii_lowercase).eq(word.chars()).then_some(length)
}

/// The longest name that `text` begins with. Names need no space between them, as in `xy` and `πx`.
fn name(text: &[char]) -> Option<(usize, Token)> {
    let others = [
        ("x", Token::Variable(0)),
        ("y", Token::Variable(1)),
        ("e", Token::Constant(E, "e")),
        ("pi", Token::Constant(PI, "\\pi ")),
        ("π", Token::Constant(PI, "\\pi ")),
        ("min", Token::OfSeveral(Operator::Min)),
        ("max", Token::OfSeveral(Operator::Max)),
        ("pow", Token::OfSeveral(Operator::Power)),
    ];
    let functions = FUNCTIONS
        .iter()
        .flat_map(|function| function.names.iter().map(|&name| (name, Token::Function(function))));
    let found =
        functions.chain(others).filter_map(|(name, token)| Some((length_if_first(name, text)?, token)));
    found.max_by_key(|(length, _)| *length)
}

fn unknown(text: &[char], at: usize) -> Mistake {
    if !text[at].is_alphabetic() {
        return Mistake::new(at, format!("“{}” has no meaning here", text[at]));
    }
    let start = at - text[..at].iter().rev().take_while(|c| c.is_alphabetic()).count();
    let word: String = text[start..].iter().take_while(|c| c.is_alphabetic()).take(30).collect();
    let functions: Vec<_> = FUNCTIONS.iter().map(|function| function.names[0]).collect();
    let known = format!("x, y, e, pi, {}, min, max and pow", functions.join(", "));
    Mistake::new(start, format!("“{word}” is not known. The names are {known}"))
}
