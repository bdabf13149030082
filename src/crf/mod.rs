//! Conditional random fields: the model, inference, decoding, losses, and the race to train one.
//!
//! A [`Model`] turns weights and an [`Example`] into [`Potentials`] over any pairwise [`Graph`].
//! [`Inference`], [`Decoder`] and [`Method`] work on potentials alone. [`GridCrf`] is a model over a data
//! set of images, and [`CrfProblem`] races its trainers. [`segment`] labels a photograph from strokes, and
//! [`StrokesProblem`] races that. [`InferenceProblem`] and [`DecodingProblem`] race the methods themselves.
//!
//! ```
//! use descent_lab::crf::{Budget, Graph, Inference, Potentials};
//! use descent_lab::random::{Purpose, generator};
//!
//! // Two nodes, twice as likely to agree as to differ: Z = 2 + 1 + 1 + 2.
//! let graph = Graph::new(2, &[[0, 1]])?;
//! let agree = 2f64.ln();
//! let potentials = Potentials::new(&graph, 2, vec![0.0; 4], vec![agree, 0.0, 0.0, agree])?;
//! let beliefs = Inference::Exact.run(&potentials, Budget::PRECISE, &mut generator(1, Purpose::Chain, 0))?;
//! assert!((beliefs.log_z - 6f64.ln()).abs() < 1e-12);
//! # Ok::<(), descent_lab::Error>(())
//! ```

mod decoding;
mod draw;
mod grid;
mod inference;
mod lab;
mod loss;
mod model;
mod patterns;
mod potentials;
mod strokes;
mod sweeps;

pub use crate::graphs::pairwise::Graph;
pub use decoding::{Decoded, Decoder};
pub use grid::{
    EdgeFeatures, Evaluation, Features, GridCrf, LabelledImage, MOST_DATA_PIXELS, Marginals, NodeFeatures,
    Query, Subject,
};
pub use inference::{Beliefs, Budget, Inference};
pub use lab::{
    Colour, CrfLabels, CrfProblem, CrfScene, CrfTile, CrfView, Masks, has_colour, training_pixels,
};
pub use loss::{Loss, Method, Slope};
pub use model::{Example, Model};
pub(crate) use potentials::softmax_with_log_sum;
pub use potentials::{MOST_LABELS, Potentials, Table, UNLABELLED};
pub use strokes::{InColour, Segmentation, StrokesProblem, StrokesScene, StrokesView, segment};
pub use sweeps::{
    DecodingProblem, DecodingScene, DecodingView, InferenceProblem, InferenceScene, InferenceView,
};
