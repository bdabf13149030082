//! Labels a photograph from a few painted strokes.
//!
//! The photograph is shrunk to a working size, where it becomes a grid CRF. A pixel's score for a label has
//! two parts: what its colour and texture say, which is learned from the painted pixels, and how near it is
//! to that label's strokes. Neighbours are coupled unless an edge separates them. Graph cuts find the labels,
//! which are then carried back to the full size.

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

pub use enlarge::Segmentation;
pub use problem::StrokesProblem;
pub use view::{StrokesScene, StrokesView};

use crate::Result;
use crate::imaging::Raster;
use crate::optim::minimize;
use model::{Priors, StrokeModel};

/// L-BFGS stops at this tolerance or this many passes. The labels stop changing well before.
const TOLERANCE: f64 = 1e-4;
const MOST_PASSES: u64 = 40;

/// Labels `image` from `strokes`, which has a label from 0 to 7 for each painted pixel and 255 elsewhere.
/// Fails if the strokes have another size or another value, or fewer than two labels.
pub fn segment<'a>(image: &'a dyn Raster, strokes: &'a dyn Raster) -> Result<Segmentation<'a>> {
    let model = StrokeModel::new(image, strokes, Priors::USUAL)?;
    model.check_label_count()?;
    let (mut weights, all): (_, Vec<_>) =
        (vec![0.0; model.weight_count()], (0..model.example_count()).collect());
    minimize(&mut weights, TOLERANCE, MOST_PASSES, |weights, gradient| {
        Some(model.loss(weights, &all, gradient).0)
    });
    Ok(Segmentation::new(&model, &weights, image, strokes))
}
