//! Aligning the frames of a movie, or a folder of images, to one of them.
//!
//! Each frame is compared with a *template*, the running mean of those before it, which has less noise than any one
//! frame. The first few had little to be compared with, so they are held, and aligned again to the mean of one another.
//! After that only the last few are kept, so memory does not grow with the stack. `docs/stacks.md` has the method.
//!
//! | File | Job |
//! |---|---|
//! | `aligner` | The order of the frames, and when their outcomes are final |
//! | `follower`, `first_frames` | Keeps the template up to date, and undoes its drift |
//! | `scenes` | Tells apart the scenes among very noisy frames |
//! | `bending` | Adds a smooth bend to each matrix |
//! | `volume` | Projects volumes, and follows their drift in depth |
//! | `fixed_pattern` | Checks that a pattern on the sensor is not holding the frames in place |
//! | `tracker` | Finds one frame's motion against the template, by `cross_correlation`, `refine` and `lucas_kanade` |

mod aligner;
mod bending;
mod cross_correlation;
mod first_frames;
mod fixed_pattern;
mod follower;
mod frame;
mod lucas_kanade;
mod options;
mod outline;
mod refine;
mod scenes;
mod template;
mod tracker;
mod volume;

pub use aligner::{MOST_FRAMES, Outcome, Prepared, Preparer, StackAligner};
pub use options::Motions;
pub use volume::{Depth, DepthTracker, Projection, SliceDetail, Volume};
