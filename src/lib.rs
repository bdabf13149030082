//! Stochastic optimizers that race on image registration and CRF training.

mod error;
pub mod imaging;
pub mod optim;
pub mod race;
pub mod random;
pub mod registration;
pub mod settings;

pub use error::{Error, Result};
