//! Tells the scene from a fixed pattern: hot pixels, dust, uneven gain, a mask or a watermark.
//!
//! Such a pattern is in the same pixels of both images, so it matches at exactly no motion, and often better than the
//! scene matches at its own.

mod detect;
mod dust;
mod echo;
mod layers;
mod repair;
mod sharpness;
mod spread;
mod suppress;

pub use detect::{may_have_pattern, share_detail};
pub use echo::{find_faint_scene, has_moving_layer};
pub use layers::{Scene, is_unmoved, separate_layers};
pub use suppress::Filtered;
