//! Images, and what is done to one image at a time.

mod blur;
mod image;

pub use blur::blur;
pub use image::Image;
