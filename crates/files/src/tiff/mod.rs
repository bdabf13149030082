//! TIFF and BigTIFF.
//!
//! Libraries undo each compression. The container is read here, because the `tiff` crate refuses colour tables, samples
//! of odd widths, reversed bits and old LZW, and its ZSTD is C. Its writer needs to seek, and does not
//! keep a stack's pixels in one run, as ImageJ needs.

mod blocks;
mod colour;
mod decompress;
mod description;
mod directory;
mod fax;
mod plan;
mod read;
mod scan;
mod tags;
mod write;

pub use colour::inverted;
pub use directory::exif_orientation;
pub use plan::SeriesPlan;
pub use read::Tiff;
pub use scan::{Scan, check_page_count};
pub use write::TiffWriter;
