//! Images, and what is done to one image at a time.

mod image;

pub use image::Image;
