//! Pixels, and the ways to hold them.

mod grey;
mod image;
mod labels;
mod layout;

pub use grey::Grey;
pub use image::Image;
pub use labels::is_label_map;
pub use layout::{LONGEST_SIDE, Layout, MOST_PIXELS, Raster, RasterBuffer};
