//! Runs that are set up to fail in a known way get that diagnosis, and its remedy helps.

use crate::support::{Json, SIX, config, json, merged, race, racers};
use descent_lab::race::{Diagnosis, Trouble};

/// The diagnosis after a run of the usual length, and the mean score over the last eighth of its curve.
fn run(problem: &Json, racer: &Json) -> (Option<Diagnosis>, f64) {
    let mut race = race(&config(problem, json!([racer])));
    race.step(race.config().usual_length()).unwrap();
    let scores = race.trace().unwrap().remove(0).scores.remove(0);
    let late = &scores[scores.len() * 7 / 8..];
    (race.diagnose().remove(0), late.iter().sum::<f64>() / late.len() as f64)
}

/// A racer whose step is `factor` times its default.
fn with_step_times(problem: &Json, kind: &str, factor: f64) -> Json {
    let full = json!(race(&config(problem, racers(&[kind]))).config().full());
    json!({ "kind": kind, "stepSize": factor * full["optimizers"][0]["stepSize"].as_f64().unwrap() })
}

#[track_caller]
fn assert_cured(problem: &Json, racer: Json, trouble: Trouble) {
    let (diagnosis, before) = run(problem, &racer);
    assert_eq!(diagnosis.as_ref().map(|found| found.trouble), Some(trouble), "{racer} on {problem}");
    let after = run(problem, &merged(&racer, json!(diagnosis.unwrap().remedy))).1;
    assert!(after < 0.6 * before, "{racer} on {problem}: from {before} to {after}");
}

fn waves() -> Json {
    json!({ "kind": "registration" })
}

fn small_crf() -> Json {
    json!({ "kind": "crf", "width": 16, "height": 16, "imageCount": 20 })
}

#[test]
fn a_racer_with_its_defaults_has_no_trouble() {
    let surfaces =
        ["valley", "rosenbrock", "saddle"].map(|shape| json!({ "kind": "surface", "shape": shape }));
    for problem in [waves(), small_crf()].iter().chain(&surfaces) {
        for kind in SIX {
            let diagnosis = run(problem, &json!({ "kind": kind })).0;
            assert!(diagnosis.is_none(), "{kind} on {problem}: {diagnosis:?}");
        }
    }
}

#[test]
fn a_tiny_step_crawls_even_under_noise() {
    for problem in [waves(), json!({ "kind": "surface", "gradientNoise": 0.5 }), small_crf()] {
        for kind in SIX {
            assert_cured(&problem, with_step_times(&problem, kind, 0.002), Trouble::Crawling);
        }
    }
}

#[test]
fn a_huge_step_leaves_the_image_or_blows_up() {
    for kind in SIX {
        assert_cured(&waves(), with_step_times(&waves(), kind, 100.0), Trouble::Lost);
    }
    let valley = json!({ "kind": "surface" });
    for kind in ["sgd", "momentum", "nesterov"] {
        assert_cured(&valley, with_step_times(&valley, kind, 100.0), Trouble::Diverged);
    }
}

#[test]
fn a_long_step_bounces_at_its_noise_floor() {
    for kind in ["momentum", "nesterov", "rmsprop", "adam"] {
        assert_cured(&waves(), with_step_times(&waves(), kind, 4.0), Trouble::Bouncing);
    }
}

#[test]
fn a_step_that_hops_between_wells_wanders() {
    let wells = json!({ "kind": "surface", "shape": "wells" });
    assert_cured(&wells, with_step_times(&wells, "momentum", 100.0), Trouble::Wandering);
}

#[test]
fn its_figures_are_those_of_the_run() {
    let (diagnosis, late) = run(&waves(), &with_step_times(&waves(), "sgd", 0.03));
    let Diagnosis { first, level, .. } = diagnosis.unwrap();
    assert!((first - 39.92).abs() < 0.01 && (late..1.05 * late).contains(&level));
}

#[test]
fn no_remedy_is_offered_where_no_step_could_help() {
    let flat = json!({ "width": 4, "height": 4, "data": vec![7; 16] });
    for (settings, trouble) in [
        (json!({ "images": { "fixed": flat, "moving": flat } }), Trouble::Stalled),
        (json!({ "start": [900, 0, 0, 1] }), Trouble::Lost),
    ] {
        let diagnosis = run(&merged(&waves(), settings), &json!({ "kind": "sgd" })).0.unwrap();
        assert_eq!((diagnosis.trouble, diagnosis.remedy), (trouble, None));
    }
}

#[test]
fn a_measure_that_does_not_suit_the_images_leads_astray() {
    let brain = merged(&waves(), json!({ "images": "brain", "measure": "correlation", "sampleSize": 200 }));
    let diagnosis = run(&brain, &json!({ "kind": "adam" })).0.unwrap();
    assert_eq!((diagnosis.trouble, diagnosis.remedy), (Trouble::Astray, None));
}

#[test]
fn a_racer_at_rest_in_a_false_minimum_is_told_so() {
    // From (−4.2, 4.2), a rule that takes short steps ends in the well near (−4, 4), whose floor is about 1.5.
    let wells = json!({ "kind": "surface", "shape": "wells", "start": [-4.2, 4.2] });
    for kind in ["sgd", "nesterov", "adagrad", "rmsprop", "adam", "newton", "backtracking"] {
        let Diagnosis { trouble, level, remedy, .. } = run(&wells, &json!({ "kind": kind })).0.unwrap();
        assert!(
            trouble == Trouble::Settled && remedy.is_none() && (level - 1.5).abs() < 0.1,
            "{kind}: {trouble:?}"
        );
    }
    let ridge = json!({ "kind": "surface", "shape": "saddle", "start": [-2, 0] });
    assert_eq!(run(&ridge, &json!({ "kind": "lbfgs" })).0.unwrap().trouble, Trouble::NotAMinimum);
    assert!(run(&json!({ "kind": "surface" }), &json!({ "kind": "lbfgs" })).0.is_none());
}

#[test]
fn the_remedy_for_a_huge_step_works_under_unbalanced_units() {
    let problem = merged(&waves(), json!({ "balance": 0.2 }));
    for (kind, step) in SIX.iter().zip([1000, 100, 100, 400, 25, 25]) {
        let racer = json!({ "kind": kind, "stepSize": step });
        let remedy = json!(run(&problem, &racer).0.unwrap().remedy);
        // The start is 40 pixels off.
        assert!(run(&problem, &merged(&racer, remedy)).1 < 4.0, "{kind}");
    }
}
