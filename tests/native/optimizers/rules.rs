//! One suite for every rule in the catalogue, and each against an outside reference where there is one.

use crate::support::{Json, answer, assert_close, config, differences, json, objective, race, racers};
use descent_lab::optim::{Batch, Family, KINDS, Status, minimize};

/// The bowl ½(x² + y²), whose gradient is the point itself.
fn bowl() -> Json {
    json!({ "kind": "surface", "condition": 1, "start": [1, 0] })
}

/// The first parameter after each of some iterations.
fn path(problem: &Json, racer: Json, iterations: usize) -> Vec<f64> {
    let mut race = race(&config(problem, json!([racer])));
    let step = |_| {
        race.step(1).unwrap();
        race.runs()[0].params[0]
    };
    (0..iterations).map(step).collect()
}

#[test]
fn the_rules_and_schedules_follow_pytorch() {
    for text in
        [include_str!("../../fixtures/rosenbrock.json"), include_str!("../../fixtures/course/rules.json")]
    {
        assert_follows(&serde_json::from_str(text).unwrap());
    }
}

fn assert_follows(file: &Json) {
    let problem = json!({ "kind": "surface", "shape": "rosenbrock", "start": file["start"] });
    let runs = file["runs"].as_array().unwrap();
    assert_eq!(runs.len(), 6);
    for run in runs {
        let mut race = race(&config(&problem, json!([run["optimizer"]])));
        for expected in serde_json::from_value::<Vec<Vec<f64>>>(run["path"].clone()).unwrap() {
            race.step(1).unwrap();
            assert_close(&race.runs()[0].params, &expected, 1e-10, &run["optimizer"].to_string());
        }
    }
}

#[test]
fn momentum_keeps_the_step_inside_under_a_schedule() {
    let schedule = json!({ "kind": "step", "after": 1, "factor": 0.1 });
    let racer = |kind| json!({ "kind": kind, "stepSize": 0.5, "momentum": 0.5, "schedule": schedule });
    // By hand: m = 0.5, then 0.25 + 0.05 · 0.5, then 0.1375 + 0.05 · 0.225. PyTorch's second x would be 0.45.
    assert_close(&path(&bowl(), racer("momentum"), 3), &[0.5, 0.225, 0.07625], 1e-15, "momentum");
    // The look-ahead points are 1, 0.25 and 0.10625.
    assert_close(&path(&bowl(), racer("nesterov"), 3), &[0.5, 0.2375, 0.1009375], 1e-15, "nesterov");
}

#[test]
fn schedules_scale_the_step() {
    // SGD multiplies x by 1 − λ at each step.
    for (schedule, expected) in [
        (json!({ "kind": "constant" }), [0.75, 0.5625, 0.421875]),
        (json!({ "kind": "inverse", "after": 1 }), [0.75, 0.75 * 0.875, 0.75 * 0.875 * 11.0 / 12.0]),
        (json!({ "kind": "step", "after": 2, "factor": 3 }), [0.75, 0.5625, 0.140625]),
    ] {
        let found = path(&bowl(), json!({ "kind": "sgd", "stepSize": 0.25, "schedule": schedule }), 3);
        assert_close(&found, &expected, 1e-15, &schedule.to_string());
    }
}

#[test]
fn meta_descent_follows_its_recurrence_on_a_bowl() {
    // With H = 1: η ← η (1 − μ g v), x ← x − λ η g, v ← d v − λ η (g + d v).
    let (mut x, mut gain, mut v, mut expected) = (1.0, 1.0, 0.0, Vec::new());
    for _ in 0..10 {
        gain *= 1.0 - 0.5 * x * v;
        (x, v) = (x - 0.1 * gain * x, 0.9 * v - 0.1 * gain * (x + 0.9 * v));
        expected.extend([x, x]);
    }
    let racer = json!({ "kind": "smd", "stepSize": 0.1, "metaStep": 0.5, "decay": 0.9 });
    assert_close(&path(&bowl(), racer, 20), &expected, 1e-10, "meta-descent");
}

#[test]
fn adaptive_sgd_shortens_its_step_only_while_it_overshoots() {
    // By hand, with g = x: it overshoots twice, and then the clock runs back. The steps are 1.5, 1.5, 0.75, 0.5, 0.6.
    let racer = json!({ "kind": "adaptiveSgd", "stepSize": 1.5, "patience": 1, "recovery": 0.5 });
    assert_close(&path(&bowl(), racer, 5), &[-0.5, 0.25, 0.0625, 0.03125, 0.0125], 1e-15, "recovering");
}

#[test]
fn every_rule_nears_the_minimum_of_a_convex_sum() {
    // Exact inference on chains makes the likelihood convex, so a point with no gradient is the minimum.
    let problem = json!({ "kind": "crf", "data": "stripes", "width": 30, "height": 1, "imageCount": 8,
        "inference": "exact", "l2": 2 });
    for kind in KINDS.iter().filter(|kind| !kind.needs.hessian && !kind.needs.split) {
        let shrinks = kind.family.has_step()
            && !kind.needs.items
            && !matches!(kind.family, Family::Accumulated | Family::Adapted);
        let schedule = json!({ "kind": if shrinks { "inverse" } else { "constant" }, "after": 1000 });
        let mut race = race(&config(&problem, json!([{ "kind": kind.key, "schedule": schedule }])));
        race.step(4000).unwrap();
        let steepness = |x: &[f64]| {
            answer(&mut *objective(&race), x, Batch::All).gradient.iter().map(|g| g * g).sum::<f64>().sqrt()
        };
        let share = steepness(&race.runs()[0].params) / steepness(&[0.0; 5]);
        // These leave no sampling noise.
        let is_exact = matches!(kind.family, Family::Searched | Family::Averaged);
        assert!(share < if is_exact { 1e-5 } else { 0.1 }, "{}: {share}", kind.key);
    }
}

#[test]
fn every_rule_keeps_finite_parameters_under_a_huge_step_and_the_rest_go_on() {
    let problems =
        [json!({ "kind": "surface" }), json!({ "kind": "crf", "width": 6, "height": 6, "imageCount": 4 })];
    for kind in KINDS.iter().filter(|kind| !kind.needs.split) {
        let optimizers = json!([{ "kind": kind.key, "stepSize": 1e30 }, { "kind": "sgd" }]);
        let mut race = race(&config(&problems[usize::from(kind.needs.items)], optimizers));
        race.step(200).unwrap();
        let runs = race.runs();
        assert!(runs[0].params.iter().all(|x| x.is_finite()), "{}", kind.key);
        assert!(kind.family == Family::Searched || runs[0].status == Status::Diverged, "{}", kind.key);
        assert_eq!((runs[1].status, runs[1].iteration), (Status::Running, 200));
    }
}

#[test]
fn sgd_is_stable_just_below_two_over_the_curvature() {
    let mut race = race(&config(
        &bowl(),
        json!([{ "kind": "sgd", "stepSize": 1.95 }, { "kind": "sgd", "stepSize": 2.05 }]),
    ));
    race.step(1000).unwrap();
    assert!(race.runs()[0].params[0].abs() < 1e-20);
    assert_eq!(race.runs()[1].status, Status::Diverged);
}

#[test]
fn lbfgs_solves_rosenbrock_and_never_reports_a_worse_point() {
    let mut race = race(&config(&json!({ "kind": "surface", "shape": "rosenbrock" }), racers(&["lbfgs"])));
    race.step(70).unwrap();
    assert_eq!(race.runs()[0].status, Status::Converged);
    assert_close(&race.runs()[0].params, &[1.0, 1.0], 1e-6, "the minimum");
    assert!(race.trace().unwrap()[0].scores[0].is_sorted_by(|a, b| a >= b));
}

#[test]
fn a_line_search_backs_out_of_where_the_function_is_not_defined() {
    let mut x = [0.3];
    // 20x − ln x is least at 1/20, and the first trial lands below 0.
    let status = minimize(&mut x, 1e-9, 60, |x, gradient| {
        gradient[0] = 20.0 - 1.0 / x[0];
        (x[0] > 0.0).then(|| 20.0 * x[0] - x[0].ln())
    });
    assert_eq!(status, Status::Converged);
    assert_close(&x, &[0.05], 1e-7, "the minimum");
}

#[test]
fn surface_gradients_match_finite_differences() {
    for shape in ["valley", "rosenbrock", "saddle", "wells"] {
        let problem = json!({ "kind": "surface", "shape": shape, "angle": 25, "gradientNoise": 0.5 });
        let objective = &mut *objective(&race(&config(&problem, racers(&["sgd"]))));
        for batch in [Batch::All, Batch::Draw { number: 3, size: 2 }] {
            let expected = differences(&[0.7, -1.3], 1e-6, |x| answer(objective, x, batch).value.unwrap());
            assert_close(&answer(objective, &[0.7, -1.3], batch).gradient, &expected, 1e-8, shape);
        }
    }
}
