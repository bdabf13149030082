//! Trains a CRF on a few labelled pixels, to label whole images.
//!
//! The model itself is the crate `descent-lab-labelling`, which this module re-exports. `docs/labelling.md` has
//! the method.
//!
//! ```
//! use descent_lab::imaging::{Layout, RasterBuffer};
//! use descent_lab::labelling::{Segmenter, train_segmenter};
//!
//! let plane = |value: fn(usize, usize) -> f32| RasterBuffer {
//!     layout: Layout { width: 32, height: 32, channels: 1 },
//!     samples: (0..32 * 32).map(|at| value(at % 32, at / 32)).collect(),
//! };
//! // The right half is bright, and one row is labelled.
//! let image = plane(|x, _| if x < 16 { 20.0 } else { 200.0 });
//! let strokes = plane(|x, y| if y == 9 { f32::from(x >= 16) } else { 255.0 });
//! let model = train_segmenter(&[&image], &[&strokes], 1)?;
//! let found = Segmenter::load(&model.save())?.predict(&image, false)?;
//! assert_eq!([found.labels[30 * 32 + 4], found.labels[30 * 32 + 28]], [0, 1]);
//! # Ok::<(), descent_lab::Error>(())
//! ```

mod couplings;
mod descent;
mod examples;
mod painting;
mod priors;
mod table;
#[cfg(test)]
mod tests;
mod training;
mod view;

pub use descent_lab_labelling::*;
pub use painting::{BrushStroke, Painting};
pub use training::{Training, TrainingProgress, train_segmenter};
pub use view::{Overlay, Viewed};
