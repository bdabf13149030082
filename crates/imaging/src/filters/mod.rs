//! Convolution and correlation.

mod binomial;
mod blur;
pub mod fft;

pub use binomial::{box_sums, inpaint, smooth, smooth_extended, smooth_interior};
pub use blur::{blur, high_pass};
