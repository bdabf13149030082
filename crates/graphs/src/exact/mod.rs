//! Exact inference: variable elimination, and the junction tree that it builds.

mod arithmetic;
mod backtrack;
mod block;
mod order;
mod passes;
mod stepwise;
mod tree;

pub use backtrack::Eliminated;
pub use block::Block;
pub use order::Order;
pub use stepwise::Propagation;
pub use tree::{Clique, JunctionTree};
