//! Stochastic optimizers that race on image registration and CRF training.
//!
//! One config describes a race. Build it from Rust values, or give [`Race::new`] the same JSON that the npm
//! package and the page take, by [`Value::from_json`].
//!
//! ```
//! use descent_lab::race::{RaceSettings, Settings};
//!
//! let mut race = RaceSettings::new(Settings::of("registration").with("sampleSize", 20))
//!     .racer(Settings::of("sgd"))
//!     .racer(Settings::of("adam").step_size(0.25))
//!     .seed(1)
//!     .build()?;
//! race.step(1000)?;
//! for scores in race.measure()? {
//!     assert!(scores["mismatch"] < 2.0, "both are within two pixels of the truth");
//! }
//! # Ok::<(), descent_lab::Error>(())
//! ```
//!
//! [`race::Study::run`] repeats a race on many seeds, and [`race::Tuning::run`] finds its step sizes.
//! `examples/line_fit.rs` adds a problem of its own and races it.

pub mod align;
mod catalogue;
pub mod compare;
pub mod coursework;
pub mod crf;
pub mod fit;
pub mod formula;
pub mod function;
pub mod imaging;
pub mod inference;
pub mod lab;
pub mod labelling;
pub mod optim;
pub mod plot;
pub mod quadratic;
pub mod race;
pub mod random;
pub mod registration;
pub mod surface;
pub mod table;
mod threads;
#[cfg(target_arch = "wasm32")]
pub mod wasm;

pub use catalogue::{Scene, View, catalogue, edit_problem};
pub use descent_lab_files as files;
pub use descent_lab_graphs as graphs;
pub use descent_lab_imaging::stack;
pub use descent_lab_settings as settings;
pub use race::Race;
pub use settings::{Error, Result, SettingError, Value};
pub use threads::{Progress, UNWATCHED, calls_back};

/// Makes doctests of the manual's examples in Rust.
#[cfg(doctest)]
#[doc = include_str!("../docs/api.md")]
#[doc = include_str!("../docs/architecture.md")]
struct Manual;
