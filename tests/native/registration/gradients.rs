//! Gradients against finite differences, and the mismatch against its definition.

use crate::support::{answer, assert_close, config, differences, json, objective, race, racers};
use descent_lab::imaging::{Image, Sloped};
use descent_lab::optim::Batch;
use descent_lab::optim::vector::{dot, largest};
use descent_lab::random::{Purpose, generator, normal};
use descent_lab::registration::{Measure, Model, Motion};
use descent_lab::settings::Choice;

#[test]
fn every_model_and_measure_has_the_gradient_of_its_value() {
    for (_, model, _) in Model::ALL {
        for (_, measure, _) in Measure::ALL {
            let problem = json!({ "kind": "registration", "model": model, "measure": measure, "size": 48,
                "radius": 10, "sampleSize": 30, "derivative": "exact", "balance": 0.7, "fullSize": 200 });
            let race = race(&config(&problem, racers(&["sgd"])));
            let (objective, mut random) = (&mut *objective(&race), generator(1, Purpose::Rule, 0));
            let x: Vec<f64> = race.config().problem.start().iter().map(|x| x + normal(&mut random)).collect();
            for batch in [Batch::All, Batch::Draw { number: 5, size: 1 }, Batch::Draw { number: 6, size: 3 }]
            {
                let expected = differences(&x, 1e-6, |x| answer(objective, x, batch).value.unwrap());
                assert!(largest(&expected) > 1e-3);
                let found = answer(objective, &x, batch).gradient;
                assert_close(&found, &expected, 1e-8, &format!("{model}, {measure}, {batch:?}"));
            }
        }
    }
}

#[test]
fn a_spline_has_the_gradient_of_its_value_with_its_penalty() {
    for (_, measure, _) in Measure::ALL {
        let problem = json!({ "kind": "registration", "model": "bspline", "measure": measure, "size": 48, "cells": 2,
            "radius": 10, "sampleSize": 30, "derivative": "exact", "stiffness": 3000, "fullSize": 200 });
        let race = race(&config(&problem, racers(&["sgd"])));
        let (objective, mut random) = (&mut *objective(&race), generator(1, Purpose::Rule, 0));
        let x: Vec<f64> = race.config().problem.start().iter().map(|x| x + normal(&mut random)).collect();
        for batch in [Batch::All, Batch::Draw { number: 6, size: 3 }] {
            let expected = differences(&x, 1e-6, |x| answer(objective, x, batch).value.unwrap());
            assert!(largest(&expected) > 1e-3);
            assert_close(
                &answer(objective, &x, batch).gradient,
                &expected,
                1e-8,
                &format!("{measure}, {batch:?}"),
            );
        }
    }
}

#[test]
fn a_spline_starts_as_far_off_as_the_true_bend_is_large() {
    let problem = json!({ "kind": "registration", "model": "bspline", "size": 64, "bend": 2.5 });
    let mut race = race(&config(&problem, racers(&["sgd"])));
    assert_close(&race.measure().unwrap()[0], &[2.5], 1e-12, "the first mismatch");
}

#[test]
fn the_wide_difference_points_where_the_exact_slope_does_on_smooth_images() {
    for (_, model, _) in Model::ALL {
        let gradient = |derivative| {
            let problem = json!({ "kind": "registration", "model": model, "size": 96, "radius": 16, "snr": null,
                "sampleSize": 500, "derivative": derivative, "reach": 1 });
            let race = race(&config(&problem, racers(&["sgd"])));
            let x: Vec<f64> = race.config().problem.start().iter().map(|x| x + 0.37).collect();
            answer(&mut *objective(&race), &x, Batch::Draw { number: 0, size: 1 }).gradient
        };
        let (wide, exact) = (gradient("wide"), gradient("exact"));
        assert_close(
            &[dot(&wide, &exact), dot(&wide, &wide)].map(|d| d / dot(&exact, &exact)),
            &[1.0; 2],
            0.02,
            model,
        );
    }
}

#[test]
fn wide_differences_of_a_plane_are_its_slopes_even_at_edges_and_holes() {
    let plane =
        Image::from_fn(
            20,
            12,
            |x, y| if (x, y) == (9, 5) { f32::NAN } else { 2.0 * x as f32 - 3.0 * y as f32 },
        );
    let sloped = Sloped::new(&plane, 4);
    for [x, y] in [[0.0, 0.0], [19.0, 11.0], [5.25, 5.5], [13.0, 4.5], [9.5, 9.0]] {
        assert_close(&sloped.read([x, y]).unwrap(), &[2.0 * x - 3.0 * y, 2.0, -3.0], 1e-6, "the plane");
    }
    assert!(
        [[8.5, 4.5], [-0.01, 3.0], [3.0, 11.01], [f64::NAN, 0.0]].iter().all(|&at| sloped.read(at).is_none())
    );
}

#[test]
fn measures_have_their_textbook_values() {
    let (a, b) = ([1.0, 2.0, 3.0, 4.0], [2.0, 1.0, 4.0, 3.0]);
    // S_ab = 3 and S_aa = S_bb = 5.
    assert_close(&[Measure::Correlation.evaluate(&a, &b, &mut [0.0; 4]).unwrap()], &[0.4], 1e-15, "1 − r");
    assert_eq!(Measure::MeanSquares.evaluate(&a, &b, &mut [0.0; 4]), Some(1.0));
    assert_eq!(Measure::Correlation.evaluate(&a, &[3.0; 4], &mut [0.0; 4]), None);
    // Two far-apart levels share one bit when each tells the other, and none when independent.
    let information =
        |b| -Measure::MutualInformation.evaluate(&[-2.0, -2.0, 2.0, 2.0], b, &mut [0.0; 4]).unwrap();
    let found = [information(&[2.0, 2.0, -2.0, -2.0]), information(&[2.0, -2.0, 2.0, -2.0])];
    assert_close(&found, &[2_f64.ln(), 0.0], 1e-12, "mutual information");
}

#[test]
fn the_mismatch_is_the_rms_distance_over_the_pixels() {
    let params = [3.0, -2.0, 20.0, 1.1, 0.05, -0.02, 1e-3, -2e-3];
    for &(model, key, _) in Model::ALL {
        let (motion, still) = (Motion::new(params[..model.names().len()].iter().copied()), Motion::new([]));
        let squares = (0..40 * 30).map(|k| {
            let [x, y] = [f64::from(k % 40) - 19.5, f64::from(k / 40) - 14.5];
            let [u, v] = motion.centred.apply([x, y]);
            (u - x).powi(2) + (v - y).powi(2)
        });
        let expected = (squares.sum::<f64>() / 1200.0).sqrt();
        let tolerance = if model == Model::Projective { 1e-3 } else { 1e-12 };
        assert_close(&[motion.mismatch(&still, 40, 30)], &[expected], tolerance, key);
    }
}

#[test]
fn the_paper_s_race_starts_39_92_pixels_off_and_turns_clockwise() {
    let mut race = race(&config(&json!({ "kind": "registration" }), racers(&["sgd"])));
    // E² = 20² + 15² + (256² − 1) / 6 · |1 − 0.9 e^(17°i)|².
    assert!((race.measure().unwrap()[0][0] - 39.92).abs() < 0.005);
    assert_eq!(race.runs()[0].params, [0.0, 0.0, 0.0, 1.0]);
    // With y down, a clockwise quarter turn takes right to down.
    assert_close(&Motion::new([0.0, 0.0, 90.0]).centred.apply([1.0, 0.0]), &[0.0, 1.0], 1e-15, "the turn");
}
