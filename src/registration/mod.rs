//! Image registration: measures of likeness, and the paper's problem.

mod mapping;
mod measure;
mod objective;
mod pair;
mod problem;
mod profile;
mod race;
mod spline;
mod steps;
mod view;

pub use descent_lab_imaging::geometry::{Matrix, Model, Motion};
pub use measure::Measure;
pub use pair::{Pair, Source};
pub use problem::RegistrationProblem;
pub use profile::{MeasureCurve, MeasureView};
pub use view::{Correlation, RegistrationScene, RegistrationView};
