//! Labels every pixel of an image with a trained conditional random field.
//!
//! [`Bands`] takes the exposure out of an image, [`Features`] describes each pixel at several scales, a [`Network`]
//! turns those features into a score for each label, and a [`Field`] couples like pixels. A [`Segmenter`] holds all
//! four, and works through a large image one [`Tile`] at a time. The crate `descent-lab` trains it.

mod bands;
mod cache;
mod exposure;
mod features;
mod field;
mod filters;
mod masks;
mod network;
mod planes;
mod saved;
mod segmenter;
mod shades;
mod tiles;

pub use bands::{Bands, LabelledPixel, band_count};
pub use cache::FeatureCache;
pub use descent_lab_imaging::{Error, Result};
pub use exposure::Exposure;
pub use features::{Features, Response, SCALES};
pub use field::{Field, Messages};
pub use masks::{Areas, COLOURS, LabelledFile, area_table, mask_image};
pub use network::{LANES, Lanes, Network, Pass, probabilities, softmax};
pub use planes::{Plane, Planes};
pub use segmenter::{Prediction, Run, Segmenter};
pub use tiles::{Tile, tiles};

/// Labels are numbered from 0 to one less than this.
pub const MOST_LABELS: usize = 16;

/// Marks a pixel that is not labelled, or that has no data.
pub const UNLABELLED: u8 = 255;
