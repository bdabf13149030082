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
    use super::{
        align::{find_motion, fit_landmarks, map_points, warp},
        coursework::{RuleTest, compare_samples, compare_values, numeric_gradient},
        crf::Crf,
        files::{read_images, read_table, run_command, write_images, write_transform},
        graph::Graph,
        image::Notes,
        labelling::Segmenter,
        lesson::lesson_header,
        race::{Recording, study, time_after, tune},
        segment::segment,
        stack::Stack,
        stepping::Race,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
