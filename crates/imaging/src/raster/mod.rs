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
pub use plane::{
    LANES, are_finite, combine, count_known, four, is_known, kept_if, larger, or_zero, sum_of_products,
    sum_terms, where_known,
};
