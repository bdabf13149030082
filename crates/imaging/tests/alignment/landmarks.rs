//! `fit_landmarks`, on points that are made by known motions.

use crate::scenes::{SIZE, error, error_of, motion, uniform};
use descent_lab_imaging::align::{Landmark, ModelChoice, fit_landmarks};
use descent_lab_imaging::geometry::{Matrix, Model, Point};

fn landmarks(count: i64, truth: impl Fn(Point) -> Point) -> Vec<Landmark> {
    let mark = |index: i64| {
        let [x, y] = [0, 1].map(|axis| SIZE[axis] as f64 * (0.5 + 0.5 * uniform(4, [index, axis as i64])));
        let [u, v] = truth([x, y]);
        [x, y, u, v]
    };
    (0..count).map(mark).collect()
}

#[test]
fn exact_points_give_their_motion_and_its_model() {
    let params = [5.0, -3.0, 140.0, 1.6, 0.2, 0.1, 1e-3, -1e-3];
    let mirror = Matrix([[-1.0, 0.0, 199.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    let truths = Model::NESTED.map(|model| (motion(&params[..model.parameter_count()]), model));
    for (truth, model) in truths.into_iter().chain([(mirror.then(&truths[2].0), Model::Similarity)]) {
        let fit = fit_landmarks(&landmarks(7, |point| truth.apply(point)), ModelChoice::Auto, SIZE).unwrap();
        assert!(error_of(&fit.alignment, &truth) < 1e-6 && fit.alignment.model == Some(model), "{model:?}");
    }
}

/// The others fit exactly, so the slip is the whole of its own error. It is a fifth of each other's.
#[test]
fn a_slip_shows_whole_in_its_own_error() {
    let mut marks = landmarks(6, |[x, y]| [x + 4.0, y]);
    marks[2][3] += 10.0;
    let errors = fit_landmarks(&marks, ModelChoice::Matrix(Model::Translation), SIZE).unwrap().errors;
    for (index, error) in errors.into_iter().enumerate() {
        assert!((error.unwrap() - if index == 2 { 10.0 } else { 2.0 }).abs() < 1e-9);
    }
}

#[test]
fn a_bend_passes_between_the_points() {
    let truth = |[x, y]: Point| [x + 5.0 * (y / 40.0).sin(), y + 4.0 * (x / 50.0).cos()];
    let fit = fit_landmarks(&landmarks(30, truth), ModelChoice::Deformable, SIZE).unwrap();
    assert!(error(|point| fit.alignment.transform().unwrap().map(point), truth) < 0.4);
}

#[test]
fn points_that_do_not_settle_the_model_are_refused() {
    let in_line: Vec<Landmark> = (0..5).map(f64::from).map(|t| [t, 2.0 * t, t, 2.0 * t]).collect();
    for marks in [&in_line[..], &in_line[..2], &[], &[[f64::NAN; 4]]] {
        assert!(fit_landmarks(marks, ModelChoice::Matrix(Model::Affine), SIZE).is_err());
    }
    assert_eq!(fit_landmarks(&in_line[..1], ModelChoice::Auto, SIZE).unwrap().errors, [None]);
}
