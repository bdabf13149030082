//! The setting that the adaptive rules share.

use crate::Result;
use crate::settings::Form;

/// The usual ε.
pub const EPSILON: f64 = 1e-8;

/// Reads the ε that keeps an adaptive rule from dividing by zero. Except in Adadelta it stands outside the
/// root, as in the methods' own papers. Voronov and others print it inside, which makes no visible difference.
pub fn read_epsilon(form: &mut Form, default: f64) -> Result<f64> {
    form.field("epsilon", "Guard ε", "What is added to the divisor, so that it is never zero.")
        .log_slider(1e-10, 1.0)
        .number(1e-300..=1e6, default)
}
