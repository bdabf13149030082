//! Image registration: motions, measures of likeness, and the paper's problem.

mod mapping;
mod matrix;
mod measure;
mod model;
mod objective;
mod pair;
mod problem;
mod profile;
mod race;
mod spline;
mod steps;
mod view;

pub use matrix::Matrix;
pub use measure::Measure;
pub use model::{Model, Motion};
pub use pair::{Pair, Source};
pub use problem::RegistrationProblem;
pub use profile::{MeasureCurve, MeasureView};
pub use view::{Correlation, RegistrationScene, RegistrationView};
