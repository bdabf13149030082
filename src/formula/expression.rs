//! A formula as a list of operations, and its value and derivatives.

use super::functions::Function;
use super::jet::{self, Jet};

/// One operation. Its operands are earlier nodes.
#[derive(Clone, Copy, Debug)]
pub enum Node {
    Number(f64),
    Variable(usize),
    Call(&'static Function, usize),
    /// A power whose exponent is a constant, so that its base may be negative.
    Raise(usize, f64),
    Binary(Operator, usize, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
}

/// A parsed formula. It is data: evaluating it runs no code of the user's.
#[derive(Clone, Debug)]
pub struct Formula {
    pub(super) nodes: Vec<Node>,
    pub(super) result: usize,
    /// 1 for a formula in x, and 2 for one in x and y.
    pub dimension: usize,
    /// The formula as it was understood, in TeX.
    pub tex: String,
}

impl Formula {
    /// The value at a point. It is NaN where the formula is not defined.
    pub fn value(&self, point: [f64; 2]) -> f64 {
        self.value_of(&point)
    }

    /// The same, with a number for each of any count of variables.
    pub fn value_of(&self, point: &[f64]) -> f64 {
        let mut values = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            values.push(node.value(point, |operand| values[operand]));
        }
        values[self.result]
    }

    /// The value and the derivatives at a point. At a crease, they are those of one side, or 0.
    pub fn derivatives(&self, point: [f64; 2]) -> Jet {
        self.compose(
            &[0, 1].map(|axis| Jet {
                gradient: [0, 1].map(|i| f64::from(i == axis)),
                ..Jet::constant(point[axis])
            }),
        )
    }

    /// Whether it holds the variable with this index.
    pub fn uses(&self, variable: usize) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Variable(axis) if *axis == variable))
    }

    /// Whether it holds a magnitude, a minimum or a maximum.
    pub fn has_kinks(&self) -> bool {
        self.nodes.iter().any(|node| match node {
            Node::Call(function, _) => ["abs", "relu"].contains(&function.names[0]),
            Node::Binary(operator, ..) => matches!(operator, Operator::Min | Operator::Max),
            _ => false,
        })
    }

    /// Its degree, if it is written as a polynomial, and otherwise infinity.
    pub fn degree(&self) -> f64 {
        let mut of: Vec<f64> = Vec::new();
        for node in &self.nodes {
            of.push(match *node {
                Node::Number(_) => 0.0,
                Node::Variable(_) => 1.0,
                Node::Raise(base, n) if n > 0.0 && n.fract() == 0.0 => n * of[base],
                Node::Binary(Operator::Add | Operator::Subtract, a, b) => of[a].max(of[b]),
                Node::Binary(Operator::Multiply, a, b) => of[a] + of[b],
                Node::Binary(Operator::Divide, a, b) if of[b] == 0.0 => of[a],
                _ => f64::INFINITY,
            });
        }
        of[self.result]
    }

    /// The value and the derivatives, where each variable is itself a function of x and y.
    pub fn compose(&self, variables: &[Jet]) -> Jet {
        let mut jets: Vec<Jet> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            jets.push(match *node {
                Node::Variable(index) => variables[index],
                _ => node.jet(node.value(&[], |operand| jets[operand].value), &jets),
            });
        }
        jets[self.result]
    }
}

fn power(base: f64, exponent: f64) -> f64 {
    match exponent {
        _ if base.is_nan() || exponent.is_nan() || (base == 0.0 && exponent < 0.0) => f64::NAN,
        1.0 => base,
        2.0 => base * base,
        _ => base.powf(exponent),
    }
}

impl Node {
    pub fn value(self, point: &[f64], of: impl Fn(usize) -> f64) -> f64 {
        match self {
            Self::Number(number) => number,
            Self::Variable(axis) => point[axis],
            Self::Call(function, u) => (function.value)(of(u)),
            Self::Raise(base, exponent) => power(of(base), exponent),
            Self::Binary(operator, a, b) => match (operator, of(a), of(b)) {
                (_, a, b) if a.is_nan() || b.is_nan() => f64::NAN,
                (Operator::Add, a, b) => a + b,
                (Operator::Subtract, a, b) => a - b,
                (Operator::Multiply, a, b) => a * b,
                (Operator::Divide, _, 0.0) => f64::NAN,
                (Operator::Divide, a, b) => a / b,
                // A negative base has a real power only at whole exponents, so it has no slope in the exponent.
                (Operator::Power, a, _) if a < 0.0 => f64::NAN,
                (Operator::Power, a, b) => power(a, b),
                (Operator::Min, a, b) => a.min(b),
                (Operator::Max, a, b) => a.max(b),
            },
        }
    }

    /// The derivatives of this node, whose value is `f`, by the chain rule.
    fn jet(self, f: f64, jets: &[Jet]) -> Jet {
        match self {
            Self::Number(_) | Self::Variable(_) => Jet::constant(f),
            Self::Call(function, u) => Jet::of_one(f, &jets[u], (function.slopes)(jets[u].value, f)),
            Self::Raise(base, n) => {
                let term = |factor: f64, exponent| jet::times(factor, jets[base].value.powf(exponent));
                Jet::of_one(f, &jets[base], [term(n, n - 1.0), term(n * (n - 1.0), n - 2.0)])
            }
            Self::Binary(operator, first, second) => {
                let (a, b) = (jets[first].value, jets[second].value);
                let (slopes, curvatures) = match operator {
                    Operator::Add => ([1.0, 1.0], [0.0; 3]),
                    Operator::Subtract => ([1.0, -1.0], [0.0; 3]),
                    Operator::Multiply => ([b, a], [0.0, 1.0, 0.0]),
                    Operator::Divide => ([1.0 / b, -f / b], [0.0, -1.0 / (b * b), 2.0 * f / (b * b)]),
                    Operator::Power => {
                        let (lower, log) = (a.powf(b - 1.0), a.ln());
                        let by_base = jet::times(b * (b - 1.0), a.powf(b - 2.0));
                        let mixed = jet::times(lower, 1.0 + b * log);
                        ([b * lower, jet::times(f, log)], [by_base, mixed, jet::times(f, log * log)])
                    }
                    Operator::Min | Operator::Max => ([f64::from(f == a), f64::from(f != a)], [0.0; 3]),
                };
                Jet::of_two(f, [&jets[first], &jets[second]], slopes, curvatures)
            }
        }
    }
}
