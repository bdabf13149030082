//! Fitting a model to the rows of a table: least squares, logistic regression and a small network.
//!
//! ```
//! use descent_lab::race::{RaceSettings, Settings};
//! use descent_lab::Value;
//!
//! let data = Value::from_json(r#"{ "features": [[0], [1], [2]], "targets": [1, 3, 5] }"#)?;
//! let problem = Settings::of("fit").with("data", data).with("standardize", false);
//! let mut race = RaceSettings::new(problem).racer(Settings::of("newton")).build()?;
//! race.step(1)?;
//! let line = &race.runs()[0].params;
//! assert!((line[0] - 2.0).abs() < 1e-12 && (line[1] - 1.0).abs() < 1e-12);
//! # Ok::<(), descent_lab::Error>(())
//! ```

mod basis;
mod categories;
mod columns;
mod convex;
mod curvature;
mod model;
pub(crate) mod network;
mod objective;
mod points;
mod problem;
mod regions;
mod row_loss;
mod separation;
mod settings;
mod steps;
mod table;
mod view;

pub use crate::table::{MOST_FEATURES, MOST_ROWS};
pub use columns::{ColumnContent, FitColumns};
pub use model::{Prediction, predict};
pub use network::Activation;
pub use points::DataSet;
pub use problem::FitProblem;
pub use settings::FitModel;
pub use view::{FitAxis, FitInput, FitLayout, FitPoints, FitScene, FitView, LossSurface};
