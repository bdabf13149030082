//! How a rule is entered in the catalogue, and what it needs of a problem.

use super::{ProblemSize, Rule};

/// A momentum of 0.9 makes a step ten times as long. Divided by this, it still goes twice as far as a plain one.
pub const MOMENTUM_DIVISOR: f64 = 5.0;

/// Rules whose good step sizes are alike. A problem gives a default step for each family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Moves by λ times the gradient.
    Plain,
    /// Sums past steps, so it moves about ten times as far.
    Momentum,
    /// Divides by the root of all squared gradients so far.
    Accumulated,
    /// Divides by the recent size of the gradient, so it moves about λ.
    Normalized,
    /// Moves by λ times a mean of stored gradients.
    Averaged,
    /// Starts from λ, and adapts it.
    Adapted,
    /// Searches for its step; λ scales the first trial, and is 1 by default.
    Searched,
}

impl Family {
    /// Whether the rule's success depends on a step size, which tuning and diagnosis can then mend.
    pub fn has_step(self) -> bool {
        self != Self::Searched
    }
}

/// What a rule needs of an objective, or what an objective offers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// A value that the gradient is the slope of.
    pub value: bool,
    /// A sum over items.
    pub items: bool,
    /// A gradient that changes smoothly with the parameters.
    pub smooth: bool,
    /// Parameters that nothing projects between steps.
    pub unconstrained: bool,
    /// Second derivatives.
    pub hessian: bool,
    /// A [`Split`](super::Split) into two parts. Such a rule is told of the smooth one alone, on all of the data.
    pub split: bool,
}

impl Needs {
    /// Nothing but a gradient.
    pub const GRADIENT: Self = Self {
        value: false,
        items: false,
        smooth: false,
        unconstrained: false,
        hessian: false,
        split: false,
    };
    /// An objective in two parts.
    pub const SPLIT: Self = Self { split: true, ..Self::GRADIENT };
    /// A smooth function with a value, whose parameters are free.
    pub const SMOOTH: Self = Self { value: true, smooth: true, unconstrained: true, ..Self::GRADIENT };
}

/// The entry of one rule in the catalogue.
#[derive(Clone, Copy)]
pub struct Kind {
    /// Its `kind` in a config.
    pub key: &'static str,
    /// Its name on the page.
    pub label: &'static str,
    /// What it does, in a sentence.
    pub help: &'static str,
    /// Which default step it takes.
    pub family: Family,
    /// What it cannot work without.
    pub needs: Needs,
    /// Makes one at rest. [`Rule::configure`] is called next.
    pub new: fn(ProblemSize) -> Box<dyn Rule>,
}

impl Kind {
    /// The heading under which a menu lists the rule.
    pub fn heading(&self) -> &'static str {
        match self.family {
            _ if self.needs.split => "Constraints and kinks",
            Family::Searched => "Line search and curvature",
            _ if self.needs.items => "Variance reduction",
            Family::Accumulated | Family::Normalized | Family::Adapted => "Adaptive steps",
            _ => "Gradient and momentum",
        }
    }
}
