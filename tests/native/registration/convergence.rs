//! How fast the six rules converge, against an independent prototype of the same problem.

use crate::support::{Json, SIX, config, json, merged, race, racers, study};
use descent_lab::optim::Status;

/// Each rule's step, and the range of its median iterations over blocks of 50 seeds in the prototype.
///
/// A median would hide a rule that fails nearly half of the time, so `least_converged` of 150 runs must converge.
fn assert_medians(settings: Json, expected: [(f64, f64, f64); 6], least_converged: usize) {
    let optimizers =
        SIX.iter().zip(expected).map(|(kind, (step, ..))| json!({ "kind": kind, "stepSize": step }));
    let problem = merged(&json!({ "kind": "registration" }), settings);
    let summary = study(&config(&problem, optimizers.collect()), json!({ "realizations": 150 }));
    for (racer, (_, low, high)) in summary.racers.iter().zip(expected) {
        // A sign test. If our median lies in the prototype's range, about half of our runs or more are no slower
        // than its top, and no faster than its bottom. A share of 150 runs has a standard error of ½ / √150.
        let times =
            || racer.runs.iter().map(|run| run.iterations.map_or(f64::INFINITY, |count| count as f64));
        let shares = [times().filter(|&t| t <= high).count(), times().filter(|&t| t >= low).count()]
            .map(|n| n as f64 / 150.0);
        let least = 0.5 - 3.0 * 0.5 / 150_f64.sqrt();
        assert!(
            shares.iter().all(|&share| share >= least),
            "{}: {shares:?} for {low} to {high}",
            racer.label
        );
        assert!(150 - racer.failed >= least_converged);
    }
}

#[test]
fn five_pixels() {
    let expected = [
        (22.6, 200., 300.),
        (2., 200., 260.),
        (2., 185., 225.),
        (4., 135., 200.),
        (0.25, 290., 325.),
        (0.25, 315., 370.),
    ];
    assert_medians(json!({}), expected, 114);
}

#[test]
fn twenty_pixels() {
    let expected = [
        (90.5, 35., 45.),
        (11.3, 65., 70.),
        (16., 50., 55.),
        (5.66, 25., 30.),
        (0.354, 105., 110.),
        (1., 65., 70.),
    ];
    assert_medians(json!({ "sampleSize": 20 }), expected, 138);
}

#[test]
fn heavy_noise() {
    let expected = [
        (5.66, 710., 845.),
        (0.707, 585., 715.),
        (0.707, 605., 740.),
        (5.66, 375., 455.),
        (0.25, 555., 680.),
        (0.25, 565., 695.),
    ];
    assert_medians(json!({ "snr": 2 }), expected, 114);
}

#[test]
fn all_six_align_each_real_pair_with_their_defaults() {
    for (images, realizations, most_failed) in
        [("satellite", 20, 0), ("portrait", 3, 0), ("twoDates", 6, 0), ("brain", 3, 1)]
    {
        let problem = json!({ "kind": "registration", "images": images });
        for racer in study(&config(&problem, racers(&SIX)), json!({ "realizations": realizations })).racers {
            println!("{images}, {}: {:?}, and {} failed", racer.label, racer.median_iterations, racer.failed);
            assert!(racer.failed <= most_failed);
        }
    }
}

#[test]
fn lbfgs_aligns_clean_waves_to_a_fraction_of_a_pixel() {
    let mut race = race(&config(&json!({ "kind": "registration", "snr": null }), racers(&["lbfgs"])));
    race.step(200).unwrap();
    assert_ne!(race.runs()[0].status, Status::Running);
    assert!(race.measure().unwrap()[0][0] < 0.05);
}

#[test]
fn lbfgs_leaves_the_start_on_real_images() {
    let problem = json!({ "kind": "registration", "images": "satellite" });
    let summary = study(&config(&problem, racers(&["lbfgs"])), json!({ "realizations": 10, "length": 200 }));
    assert_eq!(summary.racers[0].failed, 0, "{:?}", summary.racers[0].runs);
}

#[test]
fn a_racer_off_the_image_is_lost_after_fifty_steps() {
    let mut race =
        race(&config(&json!({ "kind": "registration", "start": [900, 0, 0, 1] }), racers(&["adam"])));
    race.step(100).unwrap();
    let run = &race.runs()[0];
    assert_eq!((run.status, run.iteration, run.params[0]), (Status::Lost, 50, 900.0));
}

#[test]
fn the_whole_objective_is_least_at_the_true_motion() {
    for (settings, realizations) in [
        (json!({ "model": "translation" }), 50),
        (json!({ "snr": 2 }), 10),
        (json!({ "images": "brain" }), 6),
    ] {
        let problem = merged(&json!({ "kind": "registration" }), settings);
        let options = json!({ "realizations": realizations, "length": 200, "goal": 2 });
        assert_eq!(study(&config(&problem, racers(&["lbfgs"])), options).racers[0].failed, 0, "{problem}");
    }
}

#[test]
fn all_six_align_the_two_dates_with_stretch_and_tilt() {
    for model in ["affine", "projective"] {
        let problem = json!({ "kind": "registration", "images": "twoDates", "model": model });
        for racer in study(&config(&problem, racers(&SIX)), json!({ "realizations": 5 })).racers {
            assert_eq!(racer.failed, 0, "{} with {model}", racer.label);
        }
    }
}
