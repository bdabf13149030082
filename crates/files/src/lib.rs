//! Image files, and the work that goes from file to file.
//!
//! [`ImageFile`] reads a file a page at a time, [`warp`] moves an image with all that its file held, and
//! [`write_image`] saves it. [`Stack`] does the same for a movie or a folder, of which it holds one page at a time.
//! [`write_transform`] saves a motion for other programs, and [`move_points`] applies one to a table.
//!
//! A host gives its files as [`Input`]s and takes results through a [`Sink`]. `examples/align.rs` is a whole program.

mod animation;
mod bits;
mod bmp;
mod calibration;
mod error;
mod format;
mod image;
mod input;
mod jpeg;
mod metadata;
mod names;
mod orientation;
mod palette;
mod png;
mod points;
mod read;
mod samples;
mod series;
mod shape;
mod sink;
mod stack;
mod stored;
pub mod table;
mod threads;
mod tiff;
mod transform;
mod warp;
mod write;

pub use calibration::{Calibration, GeoTag, ItkFrame};
pub use error::{Error, Result};
pub use format::Format;
pub use image::{Image, MOST_BANDS, Matched, Shown, usual_alpha};
pub use input::{Input, Source};
pub use metadata::{Metadata, WhiteIsZero};
pub use names::{is_frame, natural_order, stem_of};
pub use palette::Colours;
pub use points::{PointCell, PointTable, move_points};
pub use read::ImageFile;
pub use samples::{Allocator, HEAP, Sample, SampleType, Samples, Store};
pub use series::{Axes, CHANNEL, Contents, SLICE, Series, TIME};
pub use shape::Shape;
pub use sink::Sink;
pub use stack::{
    Frame, FramePlan, FrameReport, Frames, Stack, StackOptions, common_interpolation, find_motions,
    motion_table, warp_pages,
};
pub use tiff::Scan;
pub use transform::{ImageName, Notes, TransformFormat, write_transform};
pub use warp::{Motion, WarpOptions, warp};
pub use write::{write_image, write_images};
