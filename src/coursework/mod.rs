//! Checks of students' work. Each is split in two, so that the code under test need never run where it is judged:
//! one part gives what the code did, and the other compares that with what was expected.

mod archive;
mod function;
mod hidden;
mod rule;

pub use archive::{MOST_UNPACKED_BYTES, Member, unzip, zip};
pub use function::{compare_samples, compare_values, numeric_gradient};
pub use rule::{Departure, RulePath, RuleTest, compare_paths};

use serde::Serialize;

/// Whether some work is right.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Check {
    /// Whether it is.
    pub correct: bool,
    /// What was found, for the student.
    pub message: String,
    /// For a wrong rule, where it first leaves the reference's path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub departure: Option<Departure>,
}

impl Check {
    fn passed(message: String) -> Self {
        Self { correct: true, message, departure: None }
    }

    fn failed(message: String) -> Self {
        Self { correct: false, message, departure: None }
    }
}

/// A number with the seven digits that show a difference which matters.
fn quoted(number: f64) -> String {
    crate::Value::from(format!("{number:.6e}").parse().unwrap_or(number)).to_string()
}
