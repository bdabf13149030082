//! Pixels, and the ways to hold them.

mod grey;
mod image;
mod labels;
mod layout;
mod plane;

pub use grey::Grey;
pub use image::Image;
pub use labels::is_label_map;
pub use layout::{LONGEST_SIDE, Layout, MOST_PIXELS, Raster, RasterBuffer};
pub use plane::{combine, count_known, four, larger, or_zero, sum_of_products, where_known};
