//! Images, the motions between them, and their automatic alignment.
//!
//! [`align`] finds the motion between two images, [`stack`] that of each frame of a movie, and [`Warp`] applies one.
//! All read their pixels through [`Raster`], a row at a time.

pub mod align;
mod filters;
mod fitting;
pub mod geometry;
mod linear;
mod raster;
mod resampling;
pub mod stack;
mod statistics;

pub use descent_lab_settings::{Error, Result};
pub use filters::{blur, fft, smooth_extended};
pub use raster::{Grey, Image, LONGEST_SIDE, Layout, MOST_PIXELS, Raster, RasterBuffer, is_label_map};
pub use resampling::{
    Canvas, Interpolation, Level, Mapping, Outside, Pyramid, Reading, Sloped, Warp, bilinear,
    resample_linear, shifted, shrink, shrink_grey, spline,
};
