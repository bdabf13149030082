//! Update rules, one a file. They know vectors, and nothing of images.
//!
//! A [`Rule`] asks for a point and a [`Batch`], and is told an [`Answer`]. One iteration is one such
//! exchange, so a look-ahead and a growing batch need no special cases. A rule that needs more than one
//! answer for a step gets the others from an [`Evaluator`], and pays for them.

mod adadelta;
mod adagrad;
mod adam;
mod adamw;
mod adaptive_sgd;
mod amsgrad;
mod answer;
mod backtracking;
mod conjugate_gradient;
mod coordinate;
mod curvature;
mod eigen;
mod epsilon;
mod evaluator;
mod hybrid;
mod kind;
mod lbfgs;
mod momentum;
mod nesterov;
mod newton;
mod pytorch;
pub mod recorded;
mod rmsprop;
mod rule;
mod sag;
mod schedule;
mod sgd;
mod smd;
mod stopping;
mod svrg;
pub mod vector;
mod verdict;
mod whole_search;
mod wolfe;

pub use answer::{Answer, Batch};
pub(crate) use eigen::{eigenpairs, scaled_eigenpairs};
pub use evaluator::{EvaluatedPoint, Evaluator};
pub(crate) use kind::MOMENTUM_DIVISOR;
pub use kind::{Family, Kind, Needs};
pub use lbfgs::minimize;
pub use newton::MOST_NEWTON_PARAMS;
pub use pytorch::as_pytorch;
pub use rule::{ProblemSize, Rule, Status, Term, Turn};
pub use schedule::Schedule;
pub use verdict::{Examination, Oracle, StopReason};

/// Every built-in rule, in the order that the page offers them.
pub const KINDS: &[Kind] = &[
    sgd::KIND,
    momentum::KIND,
    nesterov::KIND,
    adagrad::KIND,
    rmsprop::KIND,
    adadelta::KIND,
    adam::KIND,
    adamw::KIND,
    amsgrad::KIND,
    adaptive_sgd::KIND,
    smd::KIND,
    sag::KIND,
    svrg::KIND,
    backtracking::KIND,
    coordinate::KIND,
    conjugate_gradient::KIND,
    lbfgs::KIND,
    hybrid::KIND,
    newton::KIND,
];
