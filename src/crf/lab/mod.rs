//! CRF training as a problem to race on.

mod masks;
mod objective;
mod pixels;
mod problem;
mod race;
mod settings;
mod steps;
mod view;

pub use masks::{Colour, Masks};
pub use pixels::{has_colour, training_pixels};
pub use problem::CrfProblem;
pub use view::{CrfLabels, CrfScene, CrfTile, CrfView};
