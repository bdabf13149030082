//! The problems and rules that come with the crate.

use crate::lab::{Edit, Lab};
use crate::race::{Catalogue, RaceSettings};
use crate::settings::{Form, Value};
use crate::{Error, Race, Result};
use serde::Serialize;
use std::any::Any;

/// Builds the catalogue, and the calls that go to the right lab, from one list.
macro_rules! labs {
    ($($module:ident: $problem:ident => $scene:ident, $view:ident;)*) => {
        $(use crate::$module::{$problem, $scene, $view};)*

        /// Every built-in problem and rule. Push your own onto its lists to race them too.
        pub fn catalogue() -> Catalogue {
            Catalogue { problems: vec![$($problem::KIND),*], rules: crate::optim::KINDS.to_vec(), own_code: None }
        }

        /// What a lab draws that does not change during a run.
        #[derive(Serialize)]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        #[serde(untagged)]
        #[allow(missing_docs, reason = "each variant is the scene of the problem that names it")]
        pub enum Scene {
            $($problem(Box<$scene>),)*
        }

        /// What a lab draws of the racers as they stand.
        #[derive(Serialize)]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        #[serde(untagged)]
        #[allow(missing_docs, reason = "each variant is the view of the problem that names it")]
        pub enum View {
            $($problem(Box<$view>),)*
        }

        impl Race {
            /// The [`Lab::scene`] of the race's problem. Fails on a bad option, or if the problem has no lab.
            pub fn scene(&self, options: &Value) -> Result<Scene> {
                let (problem, mut form) = (&*self.config().problem as &dyn Any, Form::new("options", options)?);
                $(if let Some(problem) = problem.downcast_ref::<$problem>() {
                    return Ok(Scene::$problem(Box::new(Lab::scene(problem, &mut form)?)));
                })*
                Err(no_lab())
            }

            /// The [`Lab::view`] of the race's problem. Fails as [`Race::scene`] does.
            pub fn view(&self, options: &Value) -> Result<View> {
                let (problem, mut form) = (&*self.config().problem as &dyn Any, Form::new("options", options)?);
                $(if let Some(problem) = problem.downcast_ref::<$problem>() {
                    return Ok(View::$problem(Box::new(Lab::view(problem, self, &mut form)?)));
                })*
                Err(no_lab())
            }
        }

        /// The further edits that keep the settings of `problem` consistent once those in `set` replace its own.
        pub fn edit_problem(problem: &Value, set: &Value) -> Vec<Edit> {
            let mut edits = Vec::new();
            $(if problem.get("kind") == Some(&$problem::KIND.key.into()) {
                edits = $problem::follow_edit(problem, set);
            })*
            edits.retain(|edit| set.get(edit.key).is_none());
            edits
        }
    };
}

labs! {
    registration: RegistrationProblem => RegistrationScene, RegistrationView;
    crf: CrfProblem => CrfScene, CrfView;
    crf: StrokesProblem => StrokesScene, StrokesView;
    crf: InferenceProblem => InferenceScene, InferenceView;
    crf: DecodingProblem => DecodingScene, DecodingView;
    inference: GraphProblem => GraphScene, GraphView;
    inference: LearningProblem => LearningScene, LearningView;
    surface: SurfaceProblem => SurfaceScene, SurfaceView;
    fit: FitProblem => FitScene, FitView;
    quadratic: QuadraticProblem => QuadraticScene, QuadraticView;
}

impl RaceSettings {
    /// The race, with the built-in problems and rules. Fails as [`Race::new`] does.
    pub fn build(self) -> Result<Race> {
        Race::new(&self.into(), &catalogue())
    }
}

fn no_lab() -> Error {
    Error::refused("this kind of problem has no pictures")
}
