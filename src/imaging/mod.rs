//! Images: all of the imaging crate, and what the labs add to make and to show their pictures.

mod noise;
pub mod paint;
pub mod samples;
mod wave;

pub use descent_lab_imaging::*;
pub use noise::{add_noise, autocorrelation, standardize};
pub use wave::Waves;
