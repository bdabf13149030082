//! The functions of one number that a formula may call.

use std::f64::consts::{LN_2, LN_10};

#[derive(Debug)]
pub struct Function {
    /// The usual name, and then any others.
    pub names: &'static [&'static str],
    pub value: fn(f64) -> f64,
    /// The first and the second derivative, from the argument u and the value f.
    pub slopes: fn(f64, f64) -> [f64; 2],
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.names == other.names
    }
}

/// A logarithm is not defined at 0, where floating point gives −∞.
fn positive(u: f64) -> f64 {
    if u > 0.0 { u } else { f64::NAN }
}

fn sigmoid(u: f64) -> f64 {
    1.0 / (1.0 + (-u).exp())
}

pub static FUNCTIONS: &[Function] = &[
    Function { names: &["sqrt"], value: f64::sqrt, slopes: |u, f| [0.5 / f, -0.25 / (u * f)] },
    Function {
        names: &["abs", "fabs"],
        value: f64::abs,
        slopes: |u, _| [f64::from(u > 0.0) - f64::from(u < 0.0), 0.0],
    },
    Function { names: &["exp"], value: f64::exp, slopes: |_, f| [f, f] },
    Function { names: &["ln", "log"], value: |u| positive(u).ln(), slopes: |u, _| [1.0 / u, -1.0 / (u * u)] },
    Function {
        names: &["cbrt"],
        value: f64::cbrt,
        slopes: |_, f| [1.0 / (3.0 * f * f), -2.0 / (9.0 * f.powi(5))],
    },
    Function { names: &["exp2"], value: f64::exp2, slopes: |_, f| [LN_2 * f, LN_2 * LN_2 * f] },
    Function { names: &["expm1"], value: f64::exp_m1, slopes: |u, _| [u.exp(); 2] },
    Function {
        names: &["log1p"],
        value: |u| if u > -1.0 { u.ln_1p() } else { f64::NAN },
        slopes: |u, _| [1.0 / (1.0 + u), -(1.0 + u).powi(-2)],
    },
    Function {
        names: &["log2"],
        value: |u| positive(u).log2(),
        slopes: |u, _| [1.0 / (u * LN_2), -1.0 / (u * u * LN_2)],
    },
    Function {
        names: &["log10"],
        value: |u| positive(u).log10(),
        slopes: |u, _| [1.0 / (u * LN_10), -1.0 / (u * u * LN_10)],
    },
    Function { names: &["sin"], value: f64::sin, slopes: |u, f| [u.cos(), -f] },
    Function { names: &["cos"], value: f64::cos, slopes: |u, f| [-u.sin(), -f] },
    Function { names: &["tan"], value: f64::tan, slopes: |_, f| [1.0 + f * f, 2.0 * f * (1.0 + f * f)] },
    Function {
        names: &["arcsin", "asin"],
        value: f64::asin,
        slopes: |u, _| [(1.0 - u * u).powf(-0.5), u * (1.0 - u * u).powf(-1.5)],
    },
    Function {
        names: &["arccos", "acos"],
        value: f64::acos,
        slopes: |u, _| [-(1.0 - u * u).powf(-0.5), -u * (1.0 - u * u).powf(-1.5)],
    },
    Function {
        names: &["arctan", "atan"],
        value: f64::atan,
        slopes: |u, _| [1.0 / (1.0 + u * u), -2.0 * u / (1.0 + u * u).powi(2)],
    },
    Function { names: &["sinh"], value: f64::sinh, slopes: |u, f| [u.cosh(), f] },
    Function { names: &["cosh"], value: f64::cosh, slopes: |u, f| [u.sinh(), f] },
    Function { names: &["tanh"], value: f64::tanh, slopes: |_, f| [1.0 - f * f, -2.0 * f * (1.0 - f * f)] },
    Function {
        names: &["sigmoid"],
        value: sigmoid,
        slopes: |_, f| [f * (1.0 - f), f * (1.0 - f) * (1.0 - 2.0 * f)],
    },
    Function {
        names: &["relu"],
        value: |u| if u < 0.0 { 0.0 } else { u },
        slopes: |u, _| [f64::from(u > 0.0), 0.0],
    },
];

/// The entries that have a notation of their own.
pub static ROOT: &Function = &FUNCTIONS[0];
pub static MAGNITUDE: &Function = &FUNCTIONS[1];
pub static LOGARITHM: &Function = &FUNCTIONS[3];
pub static CUBE_ROOT: &Function = &FUNCTIONS[4];
