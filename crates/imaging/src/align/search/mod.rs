//! Proposes, refines and verifies motions, cheapest method first, until the verdict is beyond doubt.

mod beam;
mod by_shades;
mod methods;
mod strategy;

pub use methods::Method;
pub use strategy::{Search, search_pair};
