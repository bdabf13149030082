//! Guesses motions. A guess need only be right to a few pixels of a coarse level, and most may be wrong.

mod by_keypoints;
mod consensus;
mod constellation;
mod correspondences;
mod guess;
mod mutual_information;
mod sweep;

pub use by_keypoints::{guess_by_keypoints, guess_by_tilted_views, rules_out_repeats};
pub use constellation::guess_by_constellation;
pub use guess::Guess;
pub use mutual_information::best_by_mutual_information;
pub use sweep::Sweep;
