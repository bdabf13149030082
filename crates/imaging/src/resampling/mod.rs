//! An image between its pixels, and on other pixels.

mod bilinear;
mod canvas;
mod cubic;
mod grey;
mod interpolation;
mod pyramid;
mod shift;
mod shrink;
pub mod spline;
mod warp;

pub use bilinear::{Reading, Sloped, bilinear, bilinear_of_four};
pub use canvas::Canvas;
pub use grey::{resample_cubic, resample_linear};
pub use interpolation::Interpolation;
pub use pyramid::{Level, Pyramid};
pub use shift::shifted;
pub use shrink::{shrink, shrink_grey};
pub use warp::{Mapping, Outside, Warp};
