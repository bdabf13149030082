//! The engine as the Python module `descent_lab._engine`. It only converts; `descent_lab` wraps it for users.

mod callbacks;
mod convert;
mod coursework;
mod crf;
mod graph;
mod lesson;
mod own_method;
mod race;
mod supervise;

use pyo3::prelude::*;

#[pymodule]
mod _engine {
    #[pymodule_export]
    use super::coursework::{RuleTest, compare_samples, compare_values, numeric_gradient};
    #[pymodule_export]
    use super::crf::Crf;
    #[pymodule_export]
    use super::graph::Graph;
    #[pymodule_export]
    use super::lesson::lesson_header;
    #[pymodule_export]
    use super::race::{Recording, study, time_after, tune};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
