//! Reads a formula by recursive descent, and writes its TeX on the way.
//!
//! From the loosest to the tightest: sums; products and quotients, from the left, with or without a sign;
//! a leading minus; powers, from the right. So `1/2x^2` is ½x², and `-x^2` is −(x²). Where readers differ on what
//! such rules give, as on `e^2x` and `sin x/2`, the formula is refused.

use super::expression::{Node, Operator};
use super::functions::MAGNITUDE;
use super::heading::Heading;
use super::tokens::{Kind, Token, VARIABLES, tokens};
use super::{Formula, Mistake, Names};
use std::f64::consts::PI;

/// The most characters in a formula.
pub const LONGEST_FORMULA: usize = 1000;

/// The most brackets, powers and calls that may lie inside each other. It bounds the stack.
const DEEPEST: usize = 50;

/// A part of the formula that has been read.
pub struct Part {
    pub node: usize,
    pub tex: String,
    /// Its TeX without its outer brackets, if it has any, for where a fraction or a root holds it together.
    pub bare: Option<String>,
}

impl Part {
    pub fn bare(&self) -> &str {
        self.bare.as_ref().unwrap_or(&self.tex)
    }

    /// Whether it is a number in plain digits, with or without a minus.
    fn is_digits(&self) -> bool {
        self.tex.trim_start_matches('-').chars().all(|c| c.is_ascii_digit() || c == '.')
    }
}

pub type Parsed = Result<Part, Mistake>;

pub struct Parser {
    pub tokens: Vec<Token>,
    pub next: usize,
    nodes: Vec<Node>,
    variables: Vec<String>,
    depth: usize,
    /// Whether the innermost open bracket is a bar, so that the next bar after a value closes it.
    pub is_in_bars: bool,
}

impl Formula {
    /// Parses a formula. Fails on the first mistake, and past [`LONGEST_FORMULA`] characters.
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        Self::parse_with(text, &Names::of(&VARIABLES))
    }

    /// Whether a parameter may have this name: a letter, then letters or digits, and no word that means something else.
    pub fn is_free_name(name: &str) -> bool {
        name.starts_with(char::is_alphabetic)
            && name.chars().all(char::is_alphanumeric)
            && Self::parse(name).ok().is_none_or(|formula| formula.nodes.len() > 1)
            && super::tokens::named(name).is_none()
    }

    /// As [`Formula::parse`], with other variables or with named parameters.
    pub fn parse_with(text: &str, names: &Names) -> Result<Self, Mistake> {
        let text: Vec<char> = text.chars().take(LONGEST_FORMULA + 1).collect();
        if text.len() > LONGEST_FORMULA {
            return Err(Mistake::new(
                LONGEST_FORMULA,
                format!("a formula has at most {LONGEST_FORMULA} characters"),
            ));
        }
        let heading = Heading::read(&text)?;
        let tokens = tokens(&text, heading.length, names)?;
        let mut parser = Parser {
            tokens,
            variables: names.variables.clone(),
            next: 0,
            nodes: Vec::new(),
            depth: 0,
            is_in_bars: false,
        };
        let whole = parser.sum()?;
        if *parser.peek() != Kind::End {
            return Err(parser.unexpected("an operator or the end"));
        }
        let has_y = heading.declares_y || parser.nodes.iter().any(|node| matches!(node, Node::Variable(1)));
        if has_y && heading.is_y {
            return Err(Heading::mistake(heading.length - 1));
        }
        Ok(Self {
            nodes: parser.nodes,
            result: whole.node,
            dimension: 1 + usize::from(has_y),
            tex: whole.tex,
        })
    }
}

impl Parser {
    pub fn token(&self) -> &Token {
        &self.tokens[self.next]
    }

    pub fn peek(&self) -> &Kind {
        &self.token().kind
    }

    /// The token after the next, or the end.
    pub fn peek_second(&self) -> &Kind {
        self.tokens.get(self.next + 1).map_or(&Kind::End, |token| &token.kind)
    }

    pub fn mistake(&self, reason: impl Into<String>) -> Mistake {
        Mistake::new(self.token().place, reason)
    }

    /// The mistake of a formula that has two readings from here on. `examples` show how to write each.
    pub fn ambiguity(&self, examples: &str) -> Mistake {
        self.mistake(format!("this could be read in two ways. Use brackets, as in {examples}"))
    }

    pub fn unexpected(&self, wanted: &str) -> Mistake {
        self.mistake(match self.peek() {
            Kind::Sign(',') => {
                "a comma only separates the values of min, max and pow. Write decimals with a point".into()
            }
            Kind::Sign('_') => "only log takes a subscript. The variables are x and y".into(),
            Kind::Number(..) => "a number cannot follow without a sign. Write 2x, x^2 or x*2".into(),
            _ => format!("{wanted} should come here"),
        })
    }

    /// Passes the next token if it is this one.
    pub fn takes(&mut self, kind: Kind) -> bool {
        let is_next = *self.peek() == kind;
        self.next += usize::from(is_next);
        is_next
    }

    pub fn constant(&self, node: usize) -> Option<f64> {
        if let Node::Number(number) = self.nodes[node] { Some(number) } else { None }
    }

    /// Adds a node, or its value if its operands are constants.
    pub fn add(&mut self, node: Node, tex: String) -> Part {
        let node = match node {
            Node::Binary(Operator::Power, base, exponent) => {
                self.constant(exponent).map_or(node, |n| Node::Raise(base, n))
            }
            _ => node,
        };
        let is_constant = match node {
            Node::Number(_) | Node::Variable(_) => false,
            Node::Call(_, u) | Node::Raise(u, _) => self.constant(u).is_some(),
            Node::Binary(_, a, b) => self.constant(a).and(self.constant(b)).is_some(),
        };
        let value = || Node::Number(node.value(&[], |operand| self.constant(operand).unwrap_or(0.0)));
        self.nodes.push(if is_constant { value() } else { node });
        Part { node: self.nodes.len() - 1, tex, bare: None }
    }

    fn scaled(&mut self, factor: f64, part: &Part, tex: String) -> Part {
        let factor = self.add(Node::Number(factor), String::new());
        self.add(Node::Binary(Operator::Multiply, factor.node, part.node), tex)
    }

    /// The product of two parts that stand side by side.
    pub fn times(&mut self, left: &Part, right: &Part) -> Part {
        // Without a dot, 2 and ½ would look like two and a half.
        let is_fraction = self.constant(right.node).is_some() && right.tex.contains("frac");
        let is_numeric = is_fraction || right.tex.trim_start_matches('{').starts_with(char::is_numeric);
        let dot = if is_numeric { "\\cdot " } else { "" };
        self.add(
            Node::Binary(Operator::Multiply, left.node, right.node),
            format!("{} {dot}{}", left.tex, right.tex),
        )
    }

    fn quotient(&mut self, above: &Part, below: &Part) -> Part {
        let tex = format!("\\frac{{{}}}{{{}}}", above.bare(), below.bare());
        self.add(Node::Binary(Operator::Divide, above.node, below.node), tex)
    }

    pub fn raised(&mut self, base: &Part, exponent: &Part) -> Part {
        let is_fraction = base.tex.starts_with("\\frac") || base.tex.starts_with("\\tfrac");
        let [open, close] = if is_fraction { ["\\left(", "\\right)"] } else { ["{", "}"] };
        let tex = format!("{open}{}{close}^{{{}}}", base.tex, exponent.bare());
        self.add(Node::Binary(Operator::Power, base.node, exponent.node), tex)
    }

    pub fn sum(&mut self) -> Parsed {
        let mut left = self.product()?;
        while let Some(sign) = ['+', '-'].into_iter().find(|&sign| self.takes(Kind::Sign(sign))) {
            let (operator, right) =
                (if sign == '+' { Operator::Add } else { Operator::Subtract }, self.product()?);
            left = self.add(
                Node::Binary(operator, left.node, right.node),
                format!("{} {sign} {}", left.tex, right.tex),
            );
        }
        Ok(left)
    }

    /// Whether a factor follows with no sign before it.
    pub fn has_factor(&self) -> bool {
        match self.peek() {
            Kind::Bar => !self.is_in_bars,
            // In "x 2" a sign has been lost, but "x 2^y" is a product.
            Kind::Number(..) => self.token().is_spaced && *self.peek_second() == Kind::Sign('^'),
            Kind::Sign(_) | Kind::Close(_) | Kind::Superscript(_) | Kind::End => false,
            _ => true,
        }
    }

    /// Whether a factor follows with neither a sign nor a space before it.
    pub fn has_tight_factor(&self) -> bool {
        self.has_factor() && !self.token().is_spaced
    }

    fn product(&mut self) -> Parsed {
        let mut left = self.factor()?;
        let mut follows_digits = left.is_digits();
        loop {
            let sign = ['*', '/'].into_iter().find(|&sign| self.takes(Kind::Sign(sign)));
            if sign.is_none() && !self.has_factor() {
                return Ok(left);
            }
            if sign.is_none() && follows_digits && self.is_at_fraction_of_digits() {
                return Err(self.ambiguity("(2 + 1/2) or 2(1/2)"));
            }
            let right = self.factor()?;
            left = match sign {
                Some('/') => self.quotient(&left, &right),
                Some(_) => {
                    let tex = format!("{} \\cdot {}", left.tex, right.tex);
                    self.add(Node::Binary(Operator::Multiply, left.node, right.node), tex)
                }
                None => self.times(&left, &right),
            };
            follows_digits = right.is_digits();
        }
    }

    fn is_at_fraction_of_digits(&self) -> bool {
        use Kind::{Close, Fraction, Number, Open};
        let coming: Vec<_> = self.tokens[self.next..].iter().take(7).map(|token| &token.kind).collect();
        matches!(
            coming[..],
            [Fraction, Number(..), ..]
                | [Fraction, Open('}'), Number(..), Close('}'), Open('}'), Number(..), Close('}')]
        )
    }

    /// Reads a deeper part. Every way down passes through here.
    pub fn nested(&mut self, read: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.depth > DEEPEST {
            return Err(self.mistake(format!("a formula may nest at most {DEEPEST} deep")));
        }
        self.depth += 1;
        let part = read(self);
        self.depth -= 1;
        part
    }

    pub fn factor(&mut self) -> Parsed {
        self.nested(|parser| {
            if parser.takes(Kind::Sign('-')) {
                let positive = parser.factor()?;
                Ok(parser.scaled(-1.0, &positive, format!("-{}", positive.tex)))
            } else if parser.takes(Kind::Sign('+')) {
                parser.factor()
            } else {
                parser.power()
            }
        })
    }

    /// An exponent in raised digits, if one comes next.
    pub fn superscript(&mut self) -> Option<Part> {
        let Kind::Superscript(value) = *self.peek() else { return None };
        self.next += 1;
        Some(self.add(Node::Number(value), value.to_string()))
    }

    fn power(&mut self) -> Parsed {
        let mut base = self.atom()?;
        if self.takes(Kind::Sign('°')) {
            base = self.scaled(1_f64.to_radians(), &base, format!("{{{}^\\circ}}", base.tex));
        }
        if let Some(exponent) = self.superscript() {
            return Ok(self.raised(&base, &exponent));
        }
        if !self.takes(Kind::Sign('^')) {
            return Ok(base);
        }
        let exponent = self.factor()?;
        if !matches!(self.tokens[self.next - 1].kind, Kind::Close(_) | Kind::Bar) {
            self.check_end_of_exponent(&base, &exponent)?;
        }
        Ok(self.raised(&base, &exponent))
    }

    /// Refuses what may be meant as more of an exponent that has no brackets. `x^2y` is x²y, but `e^2x` is seldom e²x.
    fn check_end_of_exponent(&self, base: &Part, exponent: &Part) -> Result<(), Mistake> {
        if exponent.tex == "1" && *self.peek() == Kind::Sign('/') {
            return Err(self.ambiguity("x^(1/2)"));
        }
        let is_exponential = self.constant(base.node).is_some_and(|base| base != PI);
        let is_number = self.constant(exponent.node).is_some();
        let is_doubtful = match self.peek() {
            Kind::Variable(_) | Kind::Constant(..) => is_exponential || !is_number,
            _ => is_exponential && is_number,
        };
        match is_doubtful && self.has_tight_factor() {
            true => Err(self.ambiguity("e^(2x) or (e^2)x")),
            false => Ok(()),
        }
    }

    pub fn atom(&mut self) -> Parsed {
        let Token { kind, is_tex, .. } = self.token().clone();
        if matches!(kind, Kind::End | Kind::Sign(_) | Kind::Close(_) | Kind::Superscript(_)) {
            return Err(self.unexpected("a number, x, y or a bracket"));
        }
        self.next += 1;
        match kind {
            Kind::Number(value, written) => {
                let tex = match written.split_once(['e', 'E']) {
                    Some((digits, exponent)) => format!("{{({digits} \\times 10^{{{exponent}}})}}"),
                    None => written,
                };
                Ok(self.add(Node::Number(value), tex))
            }
            Kind::Constant(value, tex) => Ok(self.add(Node::Number(value), tex)),
            Kind::Variable(axis) => Ok(self.add(Node::Variable(axis), Names::tex(&self.variables[axis]))),
            Kind::Function(function) => self.call(function, is_tex),
            Kind::OfSeveral(operator) => self.call_of_several(operator),
            Kind::Fraction => {
                let (above, below) = (self.tex_argument()?, self.tex_argument()?);
                Ok(self.quotient(&above, &below))
            }
            Kind::Open('|') => self.enclosed(Kind::Close('|')).map(|inner| self.apply(MAGNITUDE, &inner)),
            Kind::Open(closing) => self.enclosed(Kind::Close(closing)),
            _ => self.enclosed(Kind::Bar).map(|inner| self.apply(MAGNITUDE, &inner)),
        }
    }

    /// What TeX takes as an argument: a group in braces, or else one character, as in `\frac12`.
    fn tex_argument(&mut self) -> Parsed {
        if let Kind::Number(_, written) = self.peek().clone()
            && let (Some(Ok(first)), Some(Ok(others))) =
                (written.get(..1).map(str::parse), written.get(1..).map(str::parse::<u64>))
        {
            let token = &mut self.tokens[self.next];
            (token.kind, token.place) = (Kind::Number(others as f64, written[1..].into()), token.place + 1);
            return Ok(self.add(Node::Number(first), written[..1].into()));
        }
        self.nested(Self::atom)
    }

    /// A sum, and the bracket that closes it.
    pub fn enclosed(&mut self, closing: Kind) -> Parsed {
        let was_in_bars = std::mem::replace(&mut self.is_in_bars, closing == Kind::Bar);
        let inner = self.sum()?;
        self.is_in_bars = was_in_bars;
        let sign = if let Kind::Close(sign) = closing { sign } else { '|' };
        if !self.takes(closing) {
            return Err(self.unexpected(&format!("“{sign}”")));
        }
        // Brackets around brackets, such as TeX's braces, are shown once.
        let bare = inner.bare().to_owned();
        Ok(Part { node: inner.node, tex: format!("\\left({bare}\\right)"), bare: Some(bare) })
    }
}
