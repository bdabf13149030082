//! Images, and what is done to one image at a time.

mod bilinear;
mod blur;
mod cubic;
pub mod fft;
mod grey;
mod image;
mod interpolation;
mod labels;
mod noise;
pub mod paint;
pub mod png;
mod pyramid;
mod raster;
pub mod samples;
mod shift;
mod shrink;
pub mod spline;
mod warp;
mod wave;

pub use bilinear::{Reading, Sloped, bilinear};
pub use blur::blur;
pub use grey::Grey;
pub use image::Image;
pub use interpolation::Interpolation;
pub use labels::is_label_map;
pub use noise::{add_noise, autocorrelation, standardize};
pub use pyramid::{Level, Pyramid};
pub use raster::{LONGEST_SIDE, Layout, MOST_PIXELS, Raster, RasterBuffer};
pub use shift::shifted;
pub use shrink::{shrink, shrink_grey};
pub use warp::{Mapping, Outside, Warp};
pub use wave::Waves;
