//! A study's statistics, against cases worked out by hand.

use crate::support::{assert_close, config, json, merged, race, racers, study, value};
use descent_lab::catalogue;
use descent_lab::optim::Status;
use descent_lab::race::{Config, Moment, Spread, Study, TrialResult};

fn planned(realizations: usize) -> Study {
    let config = Config::read(&value(&config(&json!({ "kind": "surface" }), racers(&["sgd"]))), &catalogue());
    Study::new(&config.unwrap(), &value(&json!({ "realizations": realizations, "length": 1 }))).unwrap()
}

fn finish(last: f64, status: Status, iterations: Option<u64>) -> Vec<TrialResult> {
    let converged_at = iterations.map(|count| Moment { iteration: count, cost: 5 * count });
    vec![TrialResult {
        curve: vec![10.0, last],
        scores: vec![last],
        status,
        reached_at: converged_at,
        converged_at,
    }]
}

fn five_runs() -> [Vec<TrialResult>; 5] {
    [
        finish(2.0, Status::Running, Some(30)),
        finish(40.0, Status::Lost, None),
        finish(1.0, Status::Running, Some(10)),
        finish(4.0, Status::Running, None),
        finish(3.0, Status::Converged, Some(20)),
    ]
}

#[test]
fn five_runs_with_two_failures() {
    let mut study = planned(5);
    five_runs().into_iter().enumerate().rev().for_each(|(k, trial)| study.record(k, trial).unwrap());
    let racer = &study.summary().racers[0];
    // The deviations from 10 are −9, −8, −7, −6 and 30, whose squares sum to 1130.
    let Spread { mean, sd, low, median, high } = racer.final_score.unwrap();
    assert_close(
        &[mean, sd, low, median, high],
        &[10.0, (1130.0_f64 / 4.0).sqrt(), 2.0, 3.0, 4.0],
        1e-14,
        "final",
    );
    assert_eq!((&racer.curve.mean[..], &racer.curve.median[..]), (&[10.0, 10.0][..], &[10.0, 3.0][..]));
    assert_eq!((racer.curve.low[1], racer.curve.high[1]), (2.0, 4.0));
    // 10, 20, 30, never, never.
    assert_eq!((racer.failed, racer.median_iterations, racer.median_cost), (2, Some(30.0), Some(150.0)));
    assert_eq!(
        racer.runs.iter().map(|run| run.failed).collect::<Vec<_>>(),
        [false, true, false, true, false]
    );
}

#[test]
fn a_study_in_progress_summarizes_what_it_has() {
    let mut study = planned(5);
    assert_eq!((study.summary().done, study.summary().racers[0].final_score), (0, None));
    five_runs().into_iter().take(4).enumerate().for_each(|(k, trial)| study.record(k, trial).unwrap());
    let summary = study.summary();
    // Quartiles of 1, 2, 4, 40 lie at places 0.75, 1.5 and 2.25. Half have failed, so there is no median time.
    let Spread { low, median, high, .. } = summary.racers[0].final_score.unwrap();
    assert_eq!(
        (summary.done, [low, median, high], summary.racers[0].median_iterations),
        (4, [1.75, 3.0, 13.0], None)
    );
    assert!(study.record(5, finish(1.0, Status::Running, None)).is_err());
}

#[test]
fn the_largest_numbers_have_a_finite_spread() {
    let Spread { mean, sd, median, .. } = Spread::of([f64::MAX, 0.0, f64::MAX, 0.0]).unwrap();
    assert_close(
        &[mean, sd, median].map(|n| n / f64::MAX),
        &[0.5, 3_f64.sqrt().recip(), 0.5],
        1e-15,
        "spread",
    );
}

#[test]
fn a_bowl_converges_when_theory_says() {
    let bowl = json!({ "kind": "surface", "condition": 1, "start": [1, 0] });
    let steps = [0.1, 0.001, 3.0].map(|step| json!({ "kind": "sgd", "stepSize": step }));
    let summary = study(&config(&bowl, json!(steps)), json!({ "realizations": 3, "length": 200 }));
    // The height is ½(1 − λ)²ᵗ. At λ = 0.1 it is first under 0.01 at t = 19.
    let expected: Vec<f64> = summary.times.iter().map(|&t| 0.5 * 0.81_f64.powi(t as i32)).collect();
    assert_close(&summary.racers[0].curve.median, &expected, 1e-12, "the curve");
    let found: Vec<_> =
        summary.racers.iter().map(|r| (r.median_iterations, r.failed, r.runs[0].status)).collect();
    assert_eq!(
        found,
        [(Some(19.0), 0, Status::Running), (None, 3, Status::Running), (None, 3, Status::Diverged)]
    );
}

#[test]
fn each_realization_is_the_race_of_its_seed() {
    let problem = json!({ "kind": "registration", "size": 64, "radius": 8 });
    let given = config(&problem, json!([{ "kind": "sgd", "stepSize": 5 }]));
    let runs = &study(&given, json!({ "realizations": 20, "length": 600, "goal": 0.5 })).racers[0].runs;
    assert!(runs.iter().any(|run| run.failed) && runs.iter().any(|run| !run.failed));
    for run in runs {
        let mut race = race(&merged(&given, json!({ "seed": 1 + run.realization })));
        race.step(600).unwrap();
        // The definition, straight from the curve.
        let curve = &race.trace().unwrap()[0].scores[0];
        let ends_well = curve.len() == 601 && curve[501..].iter().sum::<f64>() < 50.0;
        let first = curve.windows(100).position(|stretch| stretch.iter().all(|&e| e < 0.5));
        let to_the_end = curve.iter().rposition(|&e| e >= 0.5).map(|t| t + 1).filter(|&t| t <= 600);
        assert_eq!(run.iterations, first.filter(|_| ends_well).or(to_the_end).map(|t| t as u64));
        assert_eq!(run.reached, curve.iter().position(|&e| e < 0.5).map(|t| t as u64));
        assert_eq!(run.scores[0], curve[curve.len() - 1]);
    }
}

#[test]
fn a_run_that_ends_under_the_goal_has_converged_however_short_its_stay() {
    // Along this valley the height is 0.4 (1 − 0.2 / 20)²ᵗ, which is first under 0.01 at t = 184.
    let valley = config(&json!({ "kind": "surface" }), json!([{ "kind": "sgd", "stepSize": 0.2 }]));
    for (length, expected) in [(200, Some(184.0)), (184, Some(184.0)), (183, None)] {
        let racer = &study(&valley, json!({ "realizations": 2, "length": length })).racers[0];
        assert_eq!((racer.median_iterations, racer.median_reached), (expected, expected));
        assert_eq!(racer.failed, if expected.is_some() { 0 } else { 2 });
    }
    let bowl =
        config(&json!({ "kind": "surface", "condition": 1 }), json!([{ "kind": "sgd", "stepSize": 1 }]));
    assert_eq!(study(&bowl, json!({ "length": 5 })).racers[0].median_iterations, Some(1.0));
}

#[test]
fn the_time_to_reach_the_goal_is_where_the_median_curve_crosses_it() {
    // With this much noise every run dips under the goal by luck, though the typical run is never there.
    let noisy = json!({ "kind": "surface", "condition": 4, "gradientNoise": 0.5 });
    let steps = json!([
        { "kind": "sgd", "stepSize": 0.5 },
        { "kind": "sgd", "stepSize": 0.5, "schedule": { "kind": "inverse", "after": 10 } },
    ]);
    let summary = study(&config(&noisy, steps), json!({ "length": 1000 }));
    let [constant, shrinking] = &summary.racers[..] else { panic!("there are two racers") };
    assert!(constant.runs.iter().all(|run| run.reached.is_some()));
    assert_eq!(constant.median_reached, None);
    let time_of = |point: Option<usize>| point.map(|at| summary.times[at] as f64);
    let lines = [
        (&shrinking.curve.median, shrinking.crossings.median),
        (&shrinking.curve.mean, shrinking.crossings.mean),
    ];
    for (line, crossing) in lines {
        assert_eq!(crossing.reached, time_of(line.iter().position(|&score| score < 0.01)));
        assert_eq!(crossing.settled, time_of(line.iter().rposition(|&score| score >= 0.01).map(|at| at + 1)));
    }
    assert_eq!(shrinking.median_reached, shrinking.crossings.median.reached);
}

#[test]
fn an_early_crossing_of_a_long_run_is_read_exactly() {
    // The height is ½ · 0.81ᵗ, which is first under 0.01 at t = 19.
    let bowl = json!({ "kind": "surface", "condition": 1, "start": [1, 0] });
    let given = config(&bowl, json!([{ "kind": "sgd", "stepSize": 0.1 }]));
    let summary = study(&given, json!({ "realizations": 1, "length": 100_000 }));
    assert_eq!(summary.racers[0].median_reached, Some(19.0));
    assert!(summary.times.len() < 600);
}

#[test]
fn an_infinite_or_undefined_score_is_the_worst() {
    let Spread { mean, sd, low, median, high } =
        Spread::of([1.0, f64::NAN, 2.0, f64::INFINITY, 3.0]).unwrap();
    assert_eq!([mean, sd, low, median, high], [f64::INFINITY, f64::INFINITY, 2.0, 3.0, f64::INFINITY]);
}
