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
mod admm;
mod amsgrad;
mod answer;
mod backtracking;
mod barrier;
mod cholesky;
mod conjugate_gradient;
mod coordinate;
mod curvature;
mod eigen;
mod epsilon;
mod evaluator;
pub mod external;
mod fista;
mod frank_wolfe;
mod hybrid;
mod kind;
mod lbfgs;
mod mirror;
mod momentum;
mod nesterov;
mod newton;
mod proximal;
mod proximal_coordinate;
mod pytorch;
pub mod recorded;
mod rmsprop;
mod rule;
mod sag;
mod schedule;
mod sets;
mod sgd;
mod smd;
mod split;
mod stopping;
mod subgradient;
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
pub use sets::Set;
pub(crate) use split::sign;
pub use split::{Curvature, FeasibleSet, LogBarrier, Split};
pub use verdict::{Examination, Oracle, StopReason};

/// The rule that runs for `kind` on an objective. Coordinate descent has a form of its own for one with a proximal part.
pub(crate) fn form_of(kind: Kind, split: Option<&Split>) -> Kind {
    let is_proximal = kind.key == coordinate::KIND.key && split.is_some_and(Split::has_proximal_part);
    if is_proximal { proximal_coordinate::KIND } else { kind }
}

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
    subgradient::KIND,
    proximal::KIND,
    fista::KIND,
    frank_wolfe::KIND,
    mirror::KIND,
    admm::KIND,
    barrier::KIND,
];
