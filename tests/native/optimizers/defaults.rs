//! Every rule's default step works on every built-in problem that it is offered on.

use crate::support::{Json, config, json, race, racers};
use descent_lab::race::Clock;

/// After a run of the usual length, no rule may be left with more than `share` of its first score.
fn assert_all_descend(problem: Json, share: f64) {
    let rules = race(&config(&problem, racers(&["sgd"]))).config().rules();
    let offered: Vec<_> = rules.iter().filter(|rule| rule.available).map(|rule| rule.key).collect();
    let mut race = race(&config(&problem, racers(&offered)));
    let (first, clock, length) =
        (race.measure().unwrap()[0][0], race.config().clock, race.config().usual_length());
    race.seek(clock, length).unwrap();
    let mut slow = Vec::new();
    for (kind, scores) in offered.iter().zip(race.measure().unwrap()) {
        // Coordinate descent needs several passes for each parameter, and a run by cost may hold only ten.
        let share = if *kind == "coordinate" && clock == Clock::Cost { 1.0 } else { share };
        if scores[0].is_nan() || scores[0] >= share * first {
            slow.push((kind, scores[0]));
        }
    }
    assert!(slow.is_empty(), "from {first} on {problem}: {slow:?}");
}

#[test]
fn on_surfaces() {
    // A rule may rightly end in a well that is not the lowest.
    for (shape, share) in [("valley", 0.02), ("rosenbrock", 0.02), ("saddle", 0.02), ("wells", 0.8)] {
        assert_all_descend(json!({ "kind": "surface", "shape": shape }), share);
    }
}

#[test]
fn on_a_quadratic() {
    assert_all_descend(json!({ "kind": "quadratic" }), 0.01);
}

#[test]
fn on_registration() {
    // The start is 40 pixels off, and the easiest goal is 6.
    for images in ["wave", "satellite", "twoDates", "brain"] {
        assert_all_descend(json!({ "kind": "registration", "images": images }), 0.15);
    }
}

#[test]
fn on_a_spline() {
    let problem = json!({ "kind": "registration", "model": "bspline", "images": "portrait", "cells": 4, "fullSize": 512 });
    assert_all_descend(problem, 0.3);
}

#[test]
fn on_a_crf() {
    assert_all_descend(json!({ "kind": "crf", "width": 16, "height": 16, "imageCount": 30 }), 0.4);
}

#[test]
fn on_fits() {
    // Noise leaves the line about 0.035 of its first loss, and the clusters' overlap about 0.2.
    assert_all_descend(json!({ "kind": "fit" }), 0.06);
    assert_all_descend(json!({ "kind": "fit", "standardize": false }), 0.06);
    assert_all_descend(json!({ "kind": "fit", "model": "logistic" }), 0.35);
    for data in ["wave", "circles", "xor", "moons"] {
        assert_all_descend(json!({ "kind": "fit", "data": data, "rows": 60, "hidden": 6 }), 0.5);
    }
}
