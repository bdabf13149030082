//! Fits, against scikit-learn, finite differences and small cases worked out by hand.

use crate::support::{
    Json, answer, assert_close, assert_says, config, differences, json, merged, objective, race, racers,
    refusal,
};
use descent_lab::optim::{Batch, Status};
use descent_lab::race::Clock;

fn fit(settings: Json) -> Json {
    merged(&json!({ "kind": "fit" }), settings)
}

fn solved(problem: &Json, kind: &str) -> descent_lab::Race {
    let mut race = race(&config(problem, racers(&[kind])));
    race.step(300).unwrap();
    assert_eq!(race.runs()[0].status, Status::Converged, "{kind}");
    race
}

#[test]
fn the_weights_match_scikit_learn() {
    let file: Json = serde_json::from_str(include_str!("../fixtures/course/fits.json")).unwrap();
    for case in file["cases"].as_array().unwrap() {
        let problem = fit(
            json!({ "model": case["model"], "l2": case["l2"], "data": case["data"], "standardize": false }),
        );
        for kind in ["lbfgs", "newton", "conjugateGradient", "hybrid"] {
            let mut race = solved(&problem, kind);
            assert_close(
                &race.runs()[0].params,
                &serde_json::from_value::<Vec<f64>>(case["params"].clone()).unwrap(),
                1e-6,
                kind,
            );
            assert_close(
                &[race.measure().unwrap()[0]["loss"]],
                &[case["loss"].as_f64().unwrap()],
                1e-10,
                kind,
            );
        }
    }
}

#[test]
fn every_gradient_and_hessian_passes_a_finite_difference_test() {
    let features = json!([[1, 2], [0.5, -1], [3, 0], [-2, 1], [0, 0.3]]);
    for targets in [json!([1.5, -2, 0.1, 40, 3]), json!([0, 1, 1, 0, 1]), json!(["a", "b", "c", "a", "b"])] {
        let simple = if targets[0] == 1.5 { "linear" } else { "logistic" };
        for (model, activation) in
            [(simple, "tanh"), ("network", "tanh"), ("network", "relu"), ("network", "sigmoid")]
        {
            let data = json!({ "features": features, "targets": targets });
            let problem = fit(
                json!({ "model": model, "data": data, "l2": 0.1, "hidden": [3, 2], "activation": activation }),
            );
            let race = race(&config(&problem, racers(&["sgd"])));
            let (objective, name) = (&mut *objective(&race), problem.to_string());
            let point: Vec<f64> =
                (0..race.runs()[0].params.len()).map(|k| (1.0 + 3.0 * k as f64).sin()).collect();
            for batch in [Batch::All, Batch::Draw { number: 1, size: 2 }] {
                let expected = differences(&point, 1e-6, |x| answer(objective, x, batch).value.unwrap());
                assert_close(&answer(objective, &point, batch).gradient, &expected, 1e-6, &name);
            }
            if objective.offers().hessian {
                for (param, row) in objective.hessian(&point).unwrap().chunks(point.len()).enumerate() {
                    assert_close(
                        row,
                        &differences(&point, 1e-6, |x| answer(objective, x, Batch::All).gradient[param]),
                        1e-7,
                        &name,
                    );
                }
            }
        }
    }
}

#[test]
fn incomplete_rows_are_left_out_and_text_becomes_indicators() {
    // The complete rows obey y = 2x + 10 for "red", with 3 less for "blue".
    let features = json!([[0, "blue"], [1, "red"], [null, "red"], [2, "blue"], [5, "red"], [7, "blue"]]);
    let data =
        json!({ "features": features, "targets": [7, 12, 99, 11, 20, null], "names": ["size", "colour"] });
    let race = solved(&fit(json!({ "data": data, "standardize": false })), "newton");
    assert_eq!(race.config().about.params, ["weight on size", "weight on colour is red", "bias"]);
    assert_close(&race.runs()[0].params, &[2.0, 3.0, 7.0], 1e-10, "the weights");
    assert_eq!(json!(race.scene(&descent_lab::Value::object([])).unwrap())["leftOut"], 2);
}

#[test]
fn scaled_features_give_the_same_line_in_the_table_s_units() {
    let data = json!({ "features": [[1000, 5], [2000, 5], [4000, 5]], "targets": [3, 5, 9] });
    let view = solved(&fit(json!({ "data": data })), "newton").view(&descent_lab::Value::object([])).unwrap();
    assert_close(
        &serde_json::from_value::<Vec<f64>>(json!(view)["coefficients"].clone()).unwrap(),
        &[0.002, 0.0, 1.0],
        1e-10,
        "the line",
    );
}

#[test]
fn held_out_rows_are_scored_and_never_trained_on() {
    let data = json!({ "features": [[0], [1], [2]], "targets": [0, 0, 6] });
    for held_out in [0.34, 1.0] {
        let scores =
            solved(&fit(json!({ "data": data, "heldOut": held_out })), "newton").measure().unwrap().remove(0);
        // A line through any two of the points misses the third by 6, or by 3 if that is the middle one.
        assert!(
            scores["loss"] < 1e-20
                && [18.0, 4.5].iter().any(|loss| (scores["heldOutLoss"] - loss).abs() < 1e-9)
        );
    }
}

#[test]
fn the_default_network_learns_two_spirals() {
    for seed in 1..=3 {
        let mut race = race(&merged(
            &config(&fit(json!({ "model": "network", "heldOut": 0.2 })), racers(&["adam"])),
            json!({ "seed": seed }),
        ));
        race.seek(Clock::Cost, race.config().usual_length()).unwrap();
        let scores = race.measure().unwrap().remove(0);
        assert!(scores["error"] == 0.0 && scores["heldOutError"] <= 0.05, "{scores:?}");
    }
}

#[test]
fn a_table_that_cannot_be_fitted_is_refused_by_its_cause() {
    let data = |features: Json, targets: Json| json!({ "features": features, "targets": targets });
    let many = json!(Vec::from_iter((0..20).map(|k| [k])));
    for (model, data, parts) in [
        ("linear", data(json!([[1], [2, 3]]), json!([1, 2])), ["data.features[1]", "a list of 1 cells"]),
        ("linear", data(json!([[1], [2]]), json!([1])), ["data.targets", "a list of 2"]),
        (
            "linear",
            data(json!([[1], ["12 kg"]]), json!([1, 2])),
            ["\"12 kg\" in row 2", "also holds numbers"],
        ),
        ("linear", data(json!([[1], [null]]), json!([null, 2])), ["missing cell", "2 rows"]),
        ("linear", data(json!([[1], [2]]), json!(["a", "b"])), ["has text", "logistic"]),
        ("linear", data(json!([[1], [1e200]]), json!([1, 2])), ["row 2", "limit"]),
        ("linear", data(json!([vec![0; 1001]]), json!([1])), ["1001 features", "limits"]),
        ("logistic", data(many, json!(Vec::from_iter(0..20))), ["2 to 16 classes", "another target"]),
    ] {
        assert_says(
            &refusal(&config(&fit(json!({ "model": model, "data": data })), racers(&["sgd"]))),
            &parts,
        );
    }
}
