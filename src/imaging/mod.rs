//! Images, and what is done to one image at a time.

mod bilinear;
mod blur;
mod image;
mod noise;
pub mod paint;
pub mod samples;
mod wave;

pub use bilinear::{Reading, Sloped, bilinear};
pub use blur::blur;
pub use image::Image;
pub use noise::{add_noise, autocorrelation, standardize};
pub use wave::Waves;
