//! Graphical models as races: methods of inference and decoding on a graph, and optimizers that learn its tables.
//! The models and the methods themselves are in [`graphs`](crate::graphs).

mod learning;
mod methods;
mod own;
mod problem;
mod samples;
mod source;
mod view;

pub use learning::{LearningProblem, LearningScene, LearningView};
pub use methods::method_keys;
pub(crate) use methods::{GRAPH_CUTS, OWN_DECODER, OWN_SAMPLER, decoder_info, estimator_info, start_decoder};
pub(crate) use own::Own;
pub use problem::GraphProblem;
pub use samples::{learn, read_samples};
pub use source::read_graph;
pub use view::{GraphScene, GraphView};
