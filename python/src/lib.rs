//! The engine as the Python module `descent_lab._engine`. It only converts; `descent_lab` wraps it for users.

mod align;
mod callbacks;
mod convert;
mod coursework;
mod crf;
mod files;
mod graph;
mod image;
mod labelling;
mod lesson;
mod motion;
mod own_method;
mod race;
mod segment;
mod stack;
mod stepping;
mod supervise;

use pyo3::prelude::*;

#[pymodule]
mod _engine {
    #[pymodule_export]
    use super::align::{find_motion, fit_landmarks, map_points, warp};
    #[pymodule_export]
    use super::coursework::{RuleTest, compare_samples, compare_values, numeric_gradient};
    #[pymodule_export]
    use super::crf::Crf;
    #[pymodule_export]
    use super::files::{read_images, read_table, run_command, write_images, write_transform};
    #[pymodule_export]
    use super::graph::Graph;
    #[pymodule_export]
    use super::image::Notes;
    #[pymodule_export]
    use super::labelling::Segmenter;
    #[pymodule_export]
    use super::lesson::lesson_header;
    #[pymodule_export]
    use super::race::{Recording, study, time_after, tune};
    #[pymodule_export]
    use super::segment::segment;
    #[pymodule_export]
    use super::stack::Stack;
    #[pymodule_export]
    use super::stepping::Race;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
