//! Reads a formula by recursive descent, and writes its TeX on the way.
//!
//! From the loosest to the tightest: sums; products and quotients, from the left, with or without a sign;
//! a leading minus; powers, from the right. So `1/2x^2` is ½x², and `-x^2` is −(x²).

use super::expression::{Node, Operator};
use super::functions::{Function, MAGNITUDE, ROOT};
use super::tokens::{Placed, Token, tokens};
use super::{Formula, Mistake};

/// The most characters in a formula.
pub const LONGEST_FORMULA: usize = 1000;

/// The most brackets, powers and calls that may lie inside each other. It bounds the stack.
const DEEPEST: usize = 50;

/// A part of the formula that has been read.
struct Part {
    node: usize,
    tex: String,
    /// Its TeX without its outer brackets, if it has any, for where a fraction or a root holds it together.
    bare: Option<String>,
}

impl Part {
    fn bare(&self) -> &str {
        self.bare.as_ref().unwrap_or(&self.tex)
    }
}

type Parsed = Result<Part, Mistake>;

struct Parser {
    tokens: Vec<Placed>,
    next: usize,
    nodes: Vec<Node>,
    depth: usize,
    /// Whether the innermost open bracket is a bar, so that the next bar after a value closes it.
    is_in_bars: bool,
}

impl Formula {
    /// Parses a formula. Fails on the first mistake, and past [`LONGEST_FORMULA`] characters.
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let text: Vec<char> = text.chars().take(LONGEST_FORMULA + 1).collect();
        if text.len() > LONGEST_FORMULA {
            return Err(Mistake::new(
                LONGEST_FORMULA,
                format!("a formula has at most {LONGEST_FORMULA} characters"),
            ));
        }
        let (start, declares_y) = heading(&text)?;
        let mut parser =
            Parser { tokens: tokens(&text, start)?, next: 0, nodes: Vec::new(), depth: 0, is_in_bars: false };
        let whole = parser.sum()?;
        if !matches!(parser.peek(), Token::End) {
            return Err(parser.unexpected("an operator or the end"));
        }
        let has_y = declares_y || parser.nodes.iter().any(|node| matches!(node, Node::Variable(1)));
        Ok(Self {
            nodes: parser.nodes,
            result: whole.node,
            dimension: 1 + usize::from(has_y),
            tex: whole.tex,
        })
    }
}

/// Where the formula starts after any `z =` or `f(x, y) =`, and whether that names y as a variable.
fn heading(text: &[char]) -> Result<(usize, bool), Mistake> {
    let Some(equals) = text.iter().position(|&c| c == '=') else { return Ok((0, false)) };
    let left: String = text[..equals].iter().filter(|c| !c.is_whitespace()).collect();
    match left.to_ascii_lowercase().trim_start_matches(char::is_alphabetic) {
        "" | "(x)" => Ok((equals + 1, false)),
        "(x,y)" => Ok((equals + 1, true)),
        _ => Err(Mistake::new(equals, "only a name such as z, f(x) or f(x, y) may stand before “=”")),
    }
}

impl Parser {
    fn peek(&self) -> &Token {
        &self.tokens[self.next].1
    }

    fn mistake(&self, reason: impl Into<String>) -> Mistake {
        Mistake::new(self.tokens[self.next].0, reason)
    }

    fn unexpected(&self, wanted: &str) -> Mistake {
        self.mistake(match self.peek() {
            Token::Sign(',') => {
                "a comma only separates the values of min, max and pow. Write decimals with a point".into()
            }
            Token::Number(..) => "a number cannot follow without a sign. Write 2x, x^2 or x*2".into(),
            _ => format!("{wanted} should come here"),
        })
    }

    /// Passes the next token if it is this sign.
    fn takes(&mut self, sign: char) -> bool {
        let is_next = matches!(self.peek(), Token::Sign(next) if *next == sign);
        self.next += usize::from(is_next);
        is_next
    }

    fn constant(&self, node: usize) -> Option<f64> {
        if let Node::Number(number) = self.nodes[node] { Some(number) } else { None }
    }

    /// Adds a node, or its value if its operands are constants.
    fn add(&mut self, node: Node, tex: String) -> Part {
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
        let value = || Node::Number(node.value([0.0; 2], |operand| self.constant(operand).unwrap_or(0.0)));
        self.nodes.push(if is_constant { value() } else { node });
        Part { node: self.nodes.len() - 1, tex, bare: None }
    }

    fn scaled(&mut self, factor: f64, part: &Part, tex: String) -> Part {
        let factor = self.add(Node::Number(factor), String::new());
        self.add(Node::Binary(Operator::Multiply, factor.node, part.node), tex)
    }

    fn sum(&mut self) -> Parsed {
        let mut left = self.product()?;
        while let Some(sign) = ['+', '-'].into_iter().find(|&sign| self.takes(sign)) {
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
    fn has_factor(&self) -> bool {
        match self.peek() {
            Token::Sign('|') => !self.is_in_bars,
            Token::Sign(sign) => "([{".contains(*sign),
            Token::Number(..) | Token::End => false,
            _ => true,
        }
    }

    fn product(&mut self) -> Parsed {
        let mut left = self.factor()?;
        loop {
            let sign = ['*', '/'].into_iter().find(|&sign| self.takes(sign));
            if sign.is_none() && !self.has_factor() {
                return Ok(left);
            }
            let right = self.factor()?;
            let (operator, tex) = match sign {
                Some('/') => (Operator::Divide, format!("\\frac{{{}}}{{{}}}", left.bare(), right.bare())),
                Some(_) => (Operator::Multiply, format!("{} \\cdot {}", left.tex, right.tex)),
                None => (Operator::Multiply, format!("{} {}", left.tex, right.tex)),
            };
            left = self.add(Node::Binary(operator, left.node, right.node), tex);
        }
    }

    /// Every way down to a deeper part passes through here.
    fn factor(&mut self) -> Parsed {
        if self.depth > DEEPEST {
            return Err(self.mistake(format!("a formula may nest at most {DEEPEST} deep")));
        }
        self.depth += 1;
        let part = if self.takes('-') {
            let positive = self.factor()?;
            self.scaled(-1.0, &positive, format!("-{}", positive.tex))
        } else if self.takes('+') {
            self.factor()?
        } else {
            self.power()?
        };
        self.depth -= 1;
        Ok(part)
    }

    fn power(&mut self) -> Parsed {
        let mut base = self.atom()?;
        if self.takes('°') {
            base = self.scaled(1_f64.to_radians(), &base, format!("{{{}^\\circ}}", base.tex));
        }
        if !self.takes('^') {
            return Ok(base);
        }
        let exponent = self.factor()?;
        Ok(self.add(
            Node::Binary(Operator::Power, base.node, exponent.node),
            format!("{{{}}}^{{{}}}", base.tex, exponent.bare()),
        ))
    }

    fn atom(&mut self) -> Parsed {
        let token = self.peek().clone();
        if matches!(token, Token::End) || matches!(token, Token::Sign(sign) if !"([{|".contains(sign)) {
            return Err(self.unexpected("a number, x, y or a bracket"));
        }
        self.next += 1;
        match token {
            Token::Number(value, tex) => Ok(self.add(Node::Number(value), tex)),
            Token::Constant(value, tex) => Ok(self.add(Node::Number(value), tex.into())),
            Token::Variable(axis) => Ok(self.add(Node::Variable(axis), ["x", "y"][axis].into())),
            Token::Function(function) => self.call(function),
            Token::OfSeveral(operator) => self.call_of_several(operator),
            Token::Sign('|') => self.enclosed('|').map(|inner| self.apply(MAGNITUDE, &inner)),
            Token::Sign('[') => self.enclosed(']'),
            Token::Sign('{') => self.enclosed('}'),
            _ => self.enclosed(')'),
        }
    }

    /// A sum, and the sign that closes it.
    fn enclosed(&mut self, closing: char) -> Parsed {
        let was_in_bars = std::mem::replace(&mut self.is_in_bars, closing == '|');
        let Part { node, tex, .. } = self.sum()?;
        self.is_in_bars = was_in_bars;
        match self.takes(closing) {
            true => Ok(Part { node, tex: format!("\\left({tex}\\right)"), bare: Some(tex) }),
            false => Err(self.unexpected(&format!("“{closing}”"))),
        }
    }

    fn apply(&mut self, function: &'static Function, argument: &Part) -> Part {
        let (name, inner) = (function.names[0], argument.bare());
        let tex = match function {
            _ if std::ptr::eq(function, ROOT) => format!("\\sqrt{{{inner}}}"),
            _ if std::ptr::eq(function, MAGNITUDE) => format!("\\left|{inner}\\right|"),
            _ => format!("\\operatorname{{{name}}}\\left({inner}\\right)"),
        };
        self.add(Node::Call(function, argument.node), tex)
    }

    /// `sin(x)`, `sin²(x)`, or with no brackets `sin 2x`, whose argument runs to the next sign or function.
    fn call(&mut self, function: &'static Function) -> Parsed {
        let exponent = match (self.takes('^'), self.peek()) {
            (false, _) => None,
            (true, Token::Number(n, _)) if *n > 0.0 => Some(self.atom()?),
            _ => {
                return Err(self.mistake(
                    "a power of a function must be a positive number. For an inverse, write arcsin",
                ));
            }
        };
        let argument = if self.takes('(') { self.enclosed(')')? } else { self.open_argument(function)? };
        let called = self.apply(function, &argument);
        let Some(exponent) = exponent else { return Ok(called) };
        Ok(self.add(
            Node::Binary(Operator::Power, called.node, exponent.node),
            format!("{{{}}}^{{{}}}", called.tex, exponent.tex),
        ))
    }

    fn open_argument(&mut self, function: &Function) -> Parsed {
        let mut argument = self.factor()?;
        // A root takes one factor, as in √2x.
        while !std::ptr::eq(function, ROOT) && matches!(self.peek(), Token::Variable(_) | Token::Constant(..))
        {
            let next = self.factor()?;
            argument = self.add(
                Node::Binary(Operator::Multiply, argument.node, next.node),
                format!("{} {}", argument.tex, next.tex),
            );
        }
        Ok(argument)
    }

    fn call_of_several(&mut self, operator: Operator) -> Parsed {
        if !self.takes('(') {
            return Err(self.mistake("“(” should come here"));
        }
        let was_in_bars = std::mem::replace(&mut self.is_in_bars, false);
        let (mut all, mut count) = (self.sum()?, 1);
        while (count < 2 || operator != Operator::Power) && self.takes(',') {
            let next = self.sum()?;
            all = self.add(Node::Binary(operator, all.node, next.node), format!("{}, {}", all.tex, next.tex));
            count += 1;
        }
        self.is_in_bars = was_in_bars;
        if count < 2 || !self.takes(')') {
            return Err(self.mistake(if count < 2 {
                "a comma and a second value should come here"
            } else {
                "“)” should come here"
            }));
        }
        let name = match operator {
            Operator::Min => "min",
            Operator::Max => "max",
            _ => "pow",
        };
        Ok(Part { tex: format!("\\operatorname{{{name}}}\\left({}\\right)", all.tex), ..all })
    }
}
