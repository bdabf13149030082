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
mod backtracking;
mod conjugate_gradient;
mod coordinate;
mod curvature;
mod eigen;
mod evaluator;
mod hybrid;
mod kind;
mod lbfgs;
mod momentum;
mod nesterov;
mod newton;
mod pytorch;
mod rmsprop;
mod rule;
mod sag;
mod schedule;
mod sgd;
mod smd;
mod stopping;
mod svrg;
pub mod vector;
mod whole_search;
mod wolfe;

pub use evaluator::{Evaluator, Place};
pub use kind::{Family, Kind, Needs, ProblemSize};
pub use lbfgs::minimize;
pub use newton::MOST_NEWTON_PARAMS;
pub use pytorch::as_pytorch;
pub use rule::{Answer, Batch, Rule, Status, Term, Turn};
pub use schedule::Schedule;

use crate::Result;
use crate::settings::Form;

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

/// The usual ε.
const EPSILON: f64 = 1e-8;

/// Reads the ε that keeps an adaptive rule from dividing by zero. Except in Adadelta it stands outside the
/// root, as in the methods' own papers. Voronov and others print it inside, which makes no visible difference.
fn read_epsilon(form: &mut Form, default: f64) -> Result<f64> {
    form.field("epsilon", "Guard ε", "What is added to the divisor, so that it is never zero.")
        .log_slider(1e-10, 1.0)
        .number(1e-300..=1e6, default)
}
