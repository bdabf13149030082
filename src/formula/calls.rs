//! Reads the call of a function, and finds where an argument with no brackets ends.

use super::Mistake;
use super::expression::{Node, Operator};
use super::functions::{CUBE_ROOT, Function, LOGARITHM, MAGNITUDE, ROOT};
use super::parser::{Parsed, Parser, Part};
use super::tokens::Kind;
use std::f64::consts::E;

impl Parser {
    pub fn apply(&mut self, function: &'static Function, argument: &Part) -> Part {
        let (name, inner) = (function.names[0], argument.bare());
        let tex = match name {
            _ if function == ROOT => format!("\\sqrt{{{inner}}}"),
            _ if function == CUBE_ROOT => format!("\\sqrt[3]{{{inner}}}"),
            _ if function == MAGNITUDE => format!("\\left|{inner}\\right|"),
            "log2" | "log10" => format!("\\log_{{{}}}\\left({inner}\\right)", &name[3..]),
            _ => format!("\\operatorname{{{name}}}\\left({inner}\\right)"),
        };
        self.add(Node::Call(function, argument.node), tex)
    }

    /// What follows a function's name, as in `sin(x)`, `Sin[x]`, `sin²x`, `log_3 x` and `\sqrt[3]{x}`.
    pub fn call(&mut self, function: &'static Function, is_tex: bool) -> Parsed {
        if function == ROOT && is_tex {
            return self.tex_root();
        }
        let base = (function == LOGARITHM && self.takes(Kind::Sign('_'))).then(|| self.base()).transpose()?;
        let exponent = self.exponent_of_function()?;
        let argument = match self.peek() {
            Kind::Open(')' | ']' | '}') => self.bracketed_argument(is_tex)?,
            Kind::Open(_) | Kind::Bar => self.factor()?,
            _ if function == ROOT || function == CUBE_ROOT => self.radicand()?,
            _ => self.open_argument(function)?,
        };
        let mut called = self.apply(function, &argument);
        if let Some(base) = base {
            let divisor = self.apply(LOGARITHM, &base);
            let tex = format!("\\log_{{{}}}\\left({}\\right)", base.bare(), argument.bare());
            called = self.add(Node::Binary(Operator::Divide, called.node, divisor.node), tex);
        }
        Ok(match exponent {
            Some(exponent) => self.raised(&called, &exponent),
            None => called,
        })
    }

    fn base(&mut self) -> Parsed {
        let mistake = self.mistake("the base of a logarithm must be a positive number other than 1");
        let base = self.nested(Self::atom)?;
        self.constant(base.node).filter(|&base| base > 0.0 && base != 1.0).map(|_| base).ok_or(mistake)
    }

    /// The 2 of sin²x.
    fn exponent_of_function(&mut self) -> Result<Option<Part>, Mistake> {
        let has_caret = self.takes(Kind::Sign('^'));
        let mistake =
            self.mistake("a power of a function must be a positive number. For an inverse, write arcsin");
        let exponent = match self.peek() {
            Kind::Number(..) | Kind::Open(_) if has_caret => Some(self.nested(Self::atom)?),
            _ if has_caret => return Err(mistake),
            _ => self.superscript(),
        };
        match exponent {
            Some(exponent) if !self.constant(exponent.node).is_some_and(|power| power > 0.0) => Err(mistake),
            exponent => Ok(exponent),
        }
    }

    /// A power after `sin(x)` is that of the sine. After `ln (x + 1)` or `\sin{x}` it may be that of the argument.
    fn bracketed_argument(&mut self, is_tex: bool) -> Parsed {
        let is_invisible =
            is_tex && *self.peek() == Kind::Open('}') && *self.peek_second() != Kind::Open(')');
        let is_loose = is_invisible || self.token().is_spaced;
        let argument = self.atom()?;
        match is_loose && matches!(self.peek(), Kind::Sign('^') | Kind::Superscript(_)) {
            true => Err(self.ambiguity("sin(x^2) or (sin x)^2")),
            false => Ok(argument),
        }
    }

    /// A root takes one factor. Text cannot show how far its bar reached, so `√2x` is refused.
    fn radicand(&mut self) -> Parsed {
        let radicand = self.factor()?;
        match self.has_tight_factor() && matches!(self.peek(), Kind::Variable(_) | Kind::Constant(..)) {
            true => Err(self.ambiguity("√(2x) or (√2)x")),
            false => Ok(radicand),
        }
    }

    fn tex_root(&mut self) -> Parsed {
        let mistake = self.mistake("a root must be the third or an even one. Write any other as a power");
        let index = (*self.peek() == Kind::Open(']')).then(|| self.nested(Self::atom)).transpose()?;
        let radicand = self.nested(Self::atom)?;
        match index.map_or(Some(2.0), |index| self.constant(index.node)) {
            Some(2.0) => Ok(self.apply(ROOT, &radicand)),
            Some(3.0) => Ok(self.apply(CUBE_ROOT, &radicand)),
            // An odd root of a negative number is real, but a power of one is not.
            Some(index) if index > 0.0 && index % 2.0 == 0.0 => {
                let tex = format!("\\sqrt[{index}]{{{}}}", radicand.bare());
                Ok(self.add(Node::Raise(radicand.node, index.recip()), tex))
            }
            _ => Err(mistake),
        }
    }

    /// An argument with no brackets: a coefficient, and then variables that are written together.
    /// So `sin 2πxy cos y` has the argument 2πxy, and `cos 2π(x + y)` takes in the bracket.
    fn open_argument(&mut self, function: &Function) -> Parsed {
        let first = self.next;
        let mut argument = self.factor()?;
        while self.has_factor() && self.tokens[self.next - 1].kind != Kind::Sign('°') {
            let (is_coefficient, is_spaced) =
                (self.constant(argument.node).is_some(), self.token().is_spaced);
            let is_closed =
                matches!(self.tokens[self.next - 1].kind, Kind::Close(')' | ']' | '|') | Kind::Bar);
            let is_exponential = matches!(self.peek(), Kind::Constant(value, _) if *value == E);
            let goes_on = match self.peek() {
                Kind::Function(next) => is_coefficient && *next == ROOT,
                Kind::OfSeveral(_) => false,
                // The logarithm of a number is a common coefficient, as in "ln 2 x".
                _ if is_coefficient
                    && (is_exponential || (is_spaced && function.names[0].starts_with('l'))) =>
                {
                    return Err(self.ambiguity("ln(2x) or ln(2)x"));
                }
                _ if is_coefficient => true,
                Kind::Variable(_) | Kind::Constant(..) if !is_spaced && !is_exponential && !is_closed => true,
                Kind::Open(_) | Kind::Bar | Kind::Number(..) if is_spaced => false,
                _ if is_spaced && is_exponential => false,
                _ => return Err(self.ambiguity("sin(xy) or sin(x)y")),
            };
            if !goes_on {
                break;
            }
            let next = self.factor()?;
            argument = self.times(&argument, &next);
        }
        let is_angle = self.tokens[self.next - 1].kind == Kind::Sign('°');
        let is_coefficient = self.constant(argument.node).is_some() && !is_angle;
        let is_doubtful = match (self.peek(), self.peek_second()) {
            (_, Kind::Function(_)) => false,
            (Kind::Sign('*'), _) => is_coefficient,
            // "sin x / x" and "ln x / (1 + x)" are quotients of the function. "sin x/2" and "sin 1/x" may not be.
            (Kind::Sign('/'), divisor @ Kind::Variable(_)) => {
                !self.tokens[first..self.next].iter().any(|token| token.kind == *divisor)
            }
            (Kind::Sign('/'), Kind::Open(_)) => is_coefficient,
            (Kind::Sign('/'), _) => !is_angle,
            _ => false,
        };
        if is_doubtful { Err(self.ambiguity("sin(x/2) or sin(x)/2")) } else { Ok(argument) }
    }

    pub fn call_of_several(&mut self, operator: Operator) -> Parsed {
        let Kind::Open(closing @ (')' | ']' | '}')) = *self.peek() else {
            return Err(self.mistake("“(” should come here"));
        };
        self.next += 1;
        let was_in_bars = std::mem::replace(&mut self.is_in_bars, false);
        let (mut all, mut count) = (self.sum()?, 1);
        while (count < 2 || operator != Operator::Power) && self.takes(Kind::Sign(',')) {
            let next = self.sum()?;
            all = self.add(Node::Binary(operator, all.node, next.node), format!("{}, {}", all.tex, next.tex));
            count += 1;
        }
        self.is_in_bars = was_in_bars;
        if count < 2 {
            return Err(self.unexpected("a comma and a second value"));
        }
        if !self.takes(Kind::Close(closing)) {
            return Err(self.unexpected(&format!("“{closing}”")));
        }
        let name = match operator {
            Operator::Min => "min",
            Operator::Max => "max",
            _ => "pow",
        };
        Ok(Part { tex: format!("\\operatorname{{{name}}}\\left({}\\right)", all.tex), ..all })
    }
}
