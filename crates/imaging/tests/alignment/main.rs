//! Alignment from end to end. Every scene is a formula, so the true motions are exact.

mod distortion;
mod faint;
mod landmarks;
mod pairs;
mod scenes;
mod stacks;
