//! Improves a guess: by block matching to about a pixel, and then by Gauss-Newton on tiles to a small part of one.

mod block;
mod block_matching;
mod candidate;
mod cost_volume;
mod landmarks;
mod model_selection;
mod subpixel;
mod tile;

pub use block_matching::{BLOCK_SIDE, SEARCH_RADIUS};
pub use candidate::Candidate;
pub use cost_volume::{CostVolume, Support, TIGHT_SIGMA, thinned};
pub use landmarks::Landmark;
pub use model_selection::select_model;
pub use subpixel::{MATRIX_TILES, Tiles, mean_curvature, mean_residual};
