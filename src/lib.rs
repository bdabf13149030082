//! Stochastic optimizers that race on image registration and CRF training.
//!
//! One config describes a race. It is the same JSON that the npm package and the page take.
//!
//! ```
//! use descent_lab::{Race, Value, catalogue};
//!
//! let config = Value::from_json(
//!     r#"{
//!         "seed": 1,
//!         "problem": { "kind": "registration", "images": "wave", "sampleSize": 20 },
//!         "optimizers": [{ "kind": "sgd" }, { "kind": "adam", "stepSize": 0.25 }]
//!     }"#,
//! )?;
//! let mut race = Race::new(&config, &catalogue())?;
//! race.step(1000)?;
//! for scores in race.measure()? {
//!     assert!(scores[0] < 2.0, "both are within two pixels of the truth");
//! }
//! # Ok::<(), descent_lab::Error>(())
//! ```
//!
//! `examples/line_fit.rs` adds a problem of its own and races it.

pub mod align;
mod catalogue;
pub mod crf;
mod error;
pub mod imaging;
pub mod lab;
pub mod optim;
pub mod race;
pub mod random;
pub mod registration;
pub mod settings;
pub mod surface;
#[cfg(target_arch = "wasm32")]
pub mod wasm;

pub use catalogue::{Scene, View, catalogue, edit_problem};
pub use error::{Error, Result, SettingError};
pub use race::Race;
pub use settings::Value;
