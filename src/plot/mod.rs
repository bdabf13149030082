//! What can be plotted of any race: a typed expression along each racer's path, and the objective along a line.

mod expression;
mod profile;

pub use expression::{Plot, PlotLine};
pub use profile::Profile;
