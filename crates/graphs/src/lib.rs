//! Discrete graphical models: Bayesian networks and Markov random fields.
//!
//! A [`Graph`] has named nodes, and factors over them. With evidence it becomes a [`Field`], on which every method
//! works. A method is an [`Estimator`] of probabilities or a [`Decoder`] of the most probable state, and moves one
//! sweep at a time. [`Graph::infer`], [`Graph::decode`] and [`Graph::sample`] run one to its end.
//!
//! ```
//! use descent_lab_graphs::Graph;
//! use descent_lab_settings::Value;
//!
//! let graph = Graph::read("graph", &Value::from_json(r#"{
//!     "nodes": [{ "name": "a", "states": ["no", "yes"] }],
//!     "factors": [{ "nodes": ["a"], "table": [1, 3] }]
//! }"#)?)?;
//! let answer = graph.infer(&Value::object([]), &|_| Ok(()))?;
//! assert!((answer.marginals[0][1] - 0.75).abs() < 1e-15);
//! # Ok::<(), descent_lab_settings::Error>(())
//! ```

mod approximate;
mod decoding;
mod estimator;
mod exact;
mod field;
mod files;
mod learning;
mod methods;
mod model;
pub mod pairwise;
mod query;
mod sampling;
mod search;
mod tables;

pub use decoding::{Decoder, DecoderKind};
pub use estimator::{Estimate, Estimator};
pub use exact::{Clique, JunctionTree, Order, Propagation};
pub use field::Field;
pub use files::MOST_FILE_BYTES;
pub use learning::{Likelihood, Samples};
pub use methods::{EstimatorKind, Question};
pub use model::{Edit, Evidence, Example, Factor, Graph, MOST_STATES, Node};
pub use query::{Answer, Best, Progress};
pub use sampling::{Chain, Counting, Move, Sampler};

/// The source of random numbers. It is a named algorithm, so a seed gives the same run in every release.
pub type Generator = rand::rngs::Xoshiro256PlusPlus;
