//! Fits, against scikit-learn, finite differences and small cases worked out by hand.

use crate::support::{
    Json, answer, assert_close, assert_says, config, differences, json, merged, objective, race, racers,
    refusal, value,
};
use descent_lab::fit::{FitColumns, predict};
use descent_lab::optim::{Batch, Status};
use descent_lab::race::Clock;
use descent_lab::{Value, table};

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
fn weights_and_predictions_are_in_the_table_s_units() {
    // Least squares by hand: Sxy = 100 and Sxx = 17.5, about the means 3.5 and 65.
    let data = json!({ "features": [[1], [2], [3], [4], [5], [6]], "targets": [52, 55, 61, 70, 72, 80], "names": ["Hours"] });
    let mut race = solved(&fit(json!({ "data": data })), "newton");
    let (slope, run, about) = (100.0 / 17.5, race.runs().remove(0), race.config().about.clone());
    assert_close(&run.weights.unwrap(), &[slope, 45.0], 1e-12, "the weights");
    assert_close(&run.params, &[slope * (17.5_f64 / 6.0).sqrt(), 65.0], 1e-12, "the parameters");
    assert_eq!(
        [about.weights, about.params],
        [["weight on Hours", "bias"], ["scaled weight 1", "scaled bias"]]
    );
    let trace = race.trace().unwrap().remove(0);
    assert_close(&[trace.weights[0][1], trace.weights[1][1]], &[slope, 45.0], 1e-12, "the trace");
    let predicted = json!(predict(&race, 0, &value(&json!([[7], [null]]))).unwrap());
    assert_close(&[predicted[0]["value"].as_f64().unwrap()], &[85.0], 1e-12, "seven hours");
    assert!(predicted[1].is_null());
    let map = json!(race.scene(&Value::object([])).unwrap())["surface"].clone();
    assert_eq!(map["labels"], json!(["weight on Hours", "target at the mean Hours"]));
    assert_close(&[map["units"][0].as_f64().unwrap() * run.params[0]], &[slope], 1e-12, "the map");
}

#[test]
fn a_network_s_weights_give_its_predictions_from_unscaled_features() {
    let data = json!({ "features": [[1000, 5], [2000, 7], [4000, 6]], "targets": [30, 50.5, 90] });
    let race =
        race(&config(&fit(json!({ "model": "network", "hidden": [1], "data": data })), racers(&["sgd"])));
    let [a, b, bias, weight, last] = race.runs()[0].weights.clone().unwrap()[..] else { panic!() };
    let predicted = predict(&race, 0, &value(&json!([[3000, 4]]))).unwrap().remove(0).unwrap();
    let by_hand = weight * (a * 3000.0 + b * 4.0 + bias).tanh() + last;
    assert_close(&[predicted.value.as_number().unwrap()], &[by_hand], 1e-12, "the prediction");
}

#[test]
fn the_digits_that_are_shown_give_the_same_line() {
    for first in [0.0, 2015.0, 1.7e9] {
        let xs = [0.0, 1.0, 2.0, 4.0, 7.0].map(|step| [first + step]);
        let race = solved(
            &fit(json!({ "data": { "features": xs, "targets": [12.1, 13.4, 14.2, 17.3, 20.6] } })),
            "newton",
        );
        let digits = json!(race.view(&Value::object([])).unwrap())["digits"][0].as_u64().unwrap() as usize;
        let exact = race.runs()[0].weights.clone().unwrap();
        let shown = Vec::from_iter(
            exact.iter().map(|weight| format!("{weight:.*e}", digits - 1).parse::<f64>().unwrap()),
        );
        let gap = (shown[0] - exact[0]) * xs[4][0] + shown[1] - exact[1];
        assert!(gap.abs() < 0.003 && (first > 0.0 || digits <= 5), "{digits} digits are {gap} off");
    }
}

#[test]
fn spellings_of_a_class_are_one_class_and_genotypes_are_not() {
    let features = ["AA", "Aa", "aa", "AA", "Aa", "aa", "aa", "AA", "Aa"].map(|gene| [gene]);
    let targets = ["Yes", "no", "yes ", "No", "ＹＥＳ", "no", "Yes.", "no", "no"];
    let race = solved(
        &fit(json!({ "data": { "features": features, "targets": targets, "names": ["gene"] } })),
        "newton",
    );
    let scene = json!(race.scene(&Value::object([])).unwrap());
    assert_eq!(
        [&scene["classes"], &scene["features"]],
        [&json!(["no", "Yes"]), &json!(["gene is Aa", "gene is aa"])]
    );
    // With a weight for each category, the probability is that category's share: two of the three aa are yes.
    let predicted = json!(predict(&race, 0, &value(&json!([["aa"]]))).unwrap());
    assert_eq!(predicted[0]["value"], "Yes");
    assert_close(&[predicted[0]["probabilities"]["Yes"].as_f64().unwrap()], &[2.0 / 3.0], 1e-9, "the chance");
    for (rows, words) in [(json!([["Bb"]]), "AA, Aa, aa"), (json!([["aa", 1]]), "a cell for each of gene")] {
        assert_says(&predict(&race, 0, &value(&rows)).unwrap_err().to_string(), &["rows[0]", words]);
    }
}

#[test]
fn the_usual_columns_and_model_suit_the_table() {
    for (text, features, model) in [
        ("Hours,Sleep,Score\n1,8,52\n2,6,55\n3,7,61", &[0, 1][..], "linear"),
        ("1,8,52\n2,6,55\n3,7,61", &[0, 1], "linear"),
        (",Sleep,Score\n0,8,52\n1,6,55\n2,7,61", &[1], "linear"),
        (
            "PassengerId,name,age,sex,lived\n1,Ann,30,f,yes\n2,Bo,4,m,no\n3,Cy,51,M,No\n4,Di,22,f,Yes",
            &[2, 3],
            "logistic",
        ),
        ("x,y\n1,3\n2,7", &[0], "linear"),
        ("x,y\n1,0\n2,1", &[0], "linear"),
        ("x,y\n1,10\n2,10\n3,20", &[0], "linear"),
        ("x,y\n1,0\n2,1\n3,1", &[0], "logistic"),
    ] {
        let table = table::read(text.as_bytes(), &table::Options::default()).unwrap();
        let columns = FitColumns::usual(&table).unwrap();
        assert_eq!((columns.target + 1, &columns.features[..]), (table.columns().len(), features), "{text}");
        assert_eq!(
            Value::from(columns.settings(&table).unwrap()).get("model"),
            Some(&model.into()),
            "{text}"
        );
    }
}

#[test]
fn each_row_lies_in_the_region_of_the_class_that_is_predicted_for_it() {
    // Only the third feature, which is not drawn, tells the classes apart.
    let features = [[0, 0, 0], [4, 0, 9], [0, 4, 9], [4, 4, 0], [2, 2, 0]];
    let data = json!({ "features": features, "targets": ["a", "b", "b", "a", "a"] });
    let view =
        json!(solved(&fit(json!({ "data": data, "l2": 0.01 })), "newton").view(&Value::object([])).unwrap());
    let outlines =
        |class: usize| view["regions"][class]["levels"][0]["path"].as_str().unwrap().matches('M').count();
    // With the third feature at its mean, one class would fill the plot. Here b has its two corners.
    assert_eq!((outlines(1), &view["missed"]["x"]), (2, &json!([])));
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
