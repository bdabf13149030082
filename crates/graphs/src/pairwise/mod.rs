//! Graphs whose factors join two nodes each, and their minimum cuts.

mod cut;
mod graph;

pub use cut::{Network, coupling, is_submodular};
pub use graph::{Graph, Link, grid_edges};
