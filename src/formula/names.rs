//! The names that a formula may use, besides the built-in functions and constants.

/// The variables and the named parameters of a formula.
#[derive(Clone, Debug)]
pub struct Names {
    /// The variables, in the order of a point's numbers.
    pub variables: Vec<String>,
    /// Each parameter's name and value.
    pub parameters: Vec<(String, f64)>,
}

const GREEK: [&str; 16] = [
    "alpha", "beta", "gamma", "delta", "epsilon", "eta", "theta", "kappa", "lambda", "mu", "nu", "rho",
    "sigma", "tau", "phi", "omega",
];

impl Names {
    /// These variables, and no parameters.
    pub fn of(variables: &[&str]) -> Self {
        Self { variables: variables.iter().map(|&name| name.into()).collect(), parameters: Vec::new() }
    }

    pub(super) fn tex(name: &str) -> String {
        match name {
            _ if GREEK.contains(&name) => format!("\\{name} "),
            _ if name.chars().count() == 1 => name.into(),
            _ => format!("\\mathit{{{name}}}"),
        }
    }
}
