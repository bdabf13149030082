//! Labels a photograph from a few painted strokes.
//!
//! The photograph is shrunk to a working size, where it becomes a grid CRF. A pixel's score for a label has
//! two parts: what its colour and texture say, which is learned from the painted pixels, and how near it is
//! to that label's strokes. Neighbours are coupled unless an edge separates them. Graph cuts find the labels,
//! which are then carried back to the full size.

mod bands;
mod corrections;
mod enlarge;
mod geodesic;
mod labelling;
mod model;
mod paint;
mod palette;
mod photo;
mod problem;
mod sample;
mod view;

pub use bands::InColour;
pub use enlarge::Segmentation;
pub use problem::StrokesProblem;
pub use view::{StrokesScene, StrokesView};

use crate::Result;
use crate::imaging::Raster;
use model::Priors;

/// Labels `image` from `strokes`, which has a label from 0 to 7 for each painted pixel and 255 elsewhere.
/// Every band of the image counts. Fails if the strokes have another size or another value, or fewer than two labels.
pub fn segment<'a>(image: &'a dyn Raster, strokes: &'a dyn Raster) -> Result<Segmentation<'a>> {
    let image = InColour::new(image);
    let model = corrections::stroke_model(&image, strokes, Priors::USUAL)?;
    model.check_label_count()?;
    Ok(Segmentation::new(&model, &model.trained(), image, strokes))
}
