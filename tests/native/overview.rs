//! The default window, start and bottom of typed formulas. The minima are the published ones of these test functions.

use crate::support::{Json, config, json, race, racers};
use descent_lab::{Race, Value};

fn race_on(formula: &str) -> (Race, Json) {
    let problem = json!({ "kind": "surface", "formula": formula });
    let race = race(&config(
        &problem,
        racers(&[
            "sgd",
            "momentum",
            "rmsprop",
            "adam",
            "backtracking",
            "conjugateGradient",
            "lbfgs",
            "newton",
        ]),
    ));
    let scene = json!(race.scene(&Value::object([])).unwrap());
    (race, scene)
}

#[test]
fn the_bottom_is_found_and_the_racers_end_on_the_map() {
    let mut wrong = Vec::new();
    for (formula, bottom) in [
        ("(1.5 - x + xy)^2 + (2.25 - x + xy^2)^2 + (2.625 - x + xy^3)^2", [3.0, 0.5]),
        ("(x + 2y - 7)^2 + (2x + y - 5)^2", [1.0, 3.0]),
        ("0.26(x^2 + y^2) - 0.48xy", [0.0, 0.0]),
        ("(1 - x)^2 + 100(y - x^2)^2", [1.0, 1.0]),
        ("2x^2 - 1.05x^4 + x^6/6 + xy + y^2", [0.0, 0.0]),
        ("(4 - 2.1x^2 + x^4/3)x^2 + xy + (4y^2 - 4)y^2", [0.0898, -0.7126]),
        ("20 + x^2 + y^2 - 10cos(2πx) - 10cos(2πy)", [0.0, 0.0]),
        ("-20exp(-0.2sqrt(0.5(x^2 + y^2))) - exp(0.5(cos 2πx + cos 2πy)) + e + 20", [0.0, 0.0]),
        ("-cos x cos y exp(-(x - π)^2 - (y - π)^2)", [std::f64::consts::PI; 2]),
        ("(x^4 - 16x^2 + 5x + y^4 - 16y^2 + 5y)/2", [-2.9035, -2.9035]),
        ("sin^2(3πx) + (x - 1)^2 (1 + sin^2(3πy)) + (y - 1)^2 (1 + sin^2(2πy))", [1.0, 1.0]),
        (
            "(1 + (x + y + 1)^2 (19 - 14x + 3x^2 - 14y + 6xy + 3y^2)) (30 + (2x - 3y)^2 (18 - 32x + 12x^2 + 48y - 36xy + 27y^2))",
            [0.0, -1.0],
        ),
        ("(y - 5.1x^2/(4π^2) + 5x/π - 6)^2 + 10(1 - 1/(8π)) cos x + 10", [std::f64::consts::PI, 2.275]),
        ("|x - y| + 0.1(x + y - 4)^2", [2.0, 2.0]),
        ("1e-12((x^2 - 1)^2 + 0.3x + y^2)", [-1.0356, 0.0]),
        ("x - ln x + y - ln y", [1.0, 1.0]),
    ] {
        let (mut race, scene) = race_on(formula);
        let minima: Vec<[f64; 2]> = serde_json::from_value(scene["minima"].clone()).unwrap();
        if !minima.iter().any(|[x, y]| (x - bottom[0]).hypot(y - bottom[1]) < 1e-3) {
            wrong.push(format!("{formula} has its bottom at {minima:?}"));
        }
        let ranges: [[f64; 2]; 2] = serde_json::from_value(scene["map"]["ranges"].clone()).unwrap();
        race.step(race.config().usual_length()).unwrap();
        let is_out =
            |params: &[f64]| params.iter().zip(ranges).any(|(x, [low, high])| !(low..=high).contains(x));
        let out = race.runs().into_iter().filter(|run| {
            is_out(&run.params) || run.error.as_ref().is_some_and(|error| error.contains("not defined"))
        });
        wrong.extend(out.map(|run| format!("{formula} ends at {run:?}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_function_with_no_minimum_has_no_bottom_and_is_shown_near_the_origin() {
    for formula in [
        "sin(x + y) + (x - y)^2 - 1.5x + 2.5y + 1",
        "x^3 - 3x",
        "x^3 + y^3 - 3xy",
        "x sin x",
        "sin x + 0.01x",
        "x^2 + y^2 - 0.001x^3",
        "-x sin(sqrt|x|) - y sin(sqrt|y|)",
        "x + 1/x",
        "ln(x^2 + y^2)",
        "exp(x) + y^2",
        "(xy - 1)^2 + x^2",
        "x^2 - y^2",
    ] {
        let (race, scene) = race_on(formula);
        assert_eq!((&scene["minima"], race.config().about.goal), (&json!([]), None), "{formula}");
        let [left, right]: [f64; 2] = serde_json::from_value(scene["map"]["ranges"][0].clone()).unwrap();
        assert!(-20.0 < left && right < 20.0, "{formula}: {left} to {right}");
    }
}
