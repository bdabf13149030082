//! Update rules, one a file. They know vectors, and nothing of images.
//!
//! A [`Rule`] asks for a point and a [`Batch`], and is told an [`Answer`]. One iteration is one such
//! exchange, so a look-ahead, a line search and a growing batch need no special cases.

mod adagrad;
mod adam;
mod curvature;
mod hybrid;
mod lbfgs;
mod momentum;
mod nesterov;
mod rmsprop;
mod rule;
mod sag;
mod schedule;
mod sgd;
mod smd;
pub mod vector;
mod wolfe;

pub use lbfgs::minimize;
pub use rule::{Answer, Batch, Family, Kind, Needs, ProblemSize, Rule, Status, Term, Turn};
pub use schedule::Schedule;

/// Every built-in rule, in the order that the page offers them.
pub const KINDS: &[Kind] = &[
    sgd::KIND,
    momentum::KIND,
    nesterov::KIND,
    adagrad::KIND,
    rmsprop::KIND,
    adam::KIND,
    lbfgs::KIND,
    hybrid::KIND,
    sag::KIND,
    smd::KIND,
];

/// Keeps the adaptive rules from dividing by zero. It stands outside the root, as in the methods' own
/// papers; Voronov and others print it inside, which makes no visible difference.
const EPSILON: f64 = 1e-8;
