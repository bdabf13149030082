//! Convolution and correlation.

mod blur;
pub mod fft;

pub use blur::blur;
