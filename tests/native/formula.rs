//! Typed formulas, against SymPy, finite differences and what the notation means.

use crate::support::{Json, assert_close, assert_says, config, differences, json, race, racers, refusal};
use descent_lab::formula::Formula;
use descent_lab::optim::Status;
use descent_lab::race::Trouble;
use descent_lab::random::{Purpose, generator};
use descent_lab::surface::{BuiltIn, Shape};
use rand::RngExt;
use rand::seq::IndexedRandom;

fn typed(formula: &str) -> Json {
    json!({ "kind": "surface", "formula": formula })
}

#[test]
fn values_and_gradients_match_sympy() {
    let file: Json = serde_json::from_str(include_str!("../fixtures/course/formulas.json")).unwrap();
    for case in file["cases"].as_array().unwrap() {
        let mut race = race(&config(
            &json!({ "kind": "surface", "formula": case["formula"], "start": case["at"] }),
            racers(&["sgd"]),
        ));
        let (name, gradient) = (
            case["formula"].to_string(),
            serde_json::from_value::<Vec<f64>>(case["gradient"].clone()).unwrap(),
        );
        assert_close(&race.measure().unwrap()[0], &[case["value"].as_f64().unwrap()], 1e-12, &name);
        assert_close(&race.inspect(0).unwrap().unwrap().full_gradient.unwrap(), &gradient, 1e-12, &name);
    }
}

#[test]
fn every_function_and_operator_passes_a_finite_difference_test() {
    let functions =
        "sqrt cbrt abs exp exp2 expm1 ln log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh sigmoid relu".split(' ');
    let others = [
        "x/y - y/x",
        "x^y",
        "2^(xy)",
        "(x - y)^-3",
        "x^2.5 y^0",
        "min(x^2, y^3, 2) max(xy, 0)",
        "pow(x + 1, y^2)",
    ];
    for text in functions.map(|name| format!("{name}(x^2 y + 0.1x)")).chain(others.map(String::from)) {
        let formula = Formula::parse(&text).unwrap();
        let (point, at) = ([0.7, 0.4], formula.derivatives([0.7, 0.4]));
        assert_close(&at.gradient, &differences(&point, 1e-6, |x| formula.value([x[0], x[1]])), 1e-7, &text);
        for axis in 0..2 {
            let expected = differences(&point, 1e-6, |x| formula.derivatives([x[0], x[1]]).gradient[axis]);
            assert_close(&at.hessian[axis], &expected, 1e-7, &text);
        }
    }
}

#[test]
fn notation_means_what_it_does_on_paper() {
    let (x, y) = (-1.5_f64, 2.0_f64);
    for (text, expected) in [
        ("-x^2", -2.25),
        ("2^3^2", 512.0),
        ("2^-y", 0.25),
        ("1/2x^2", 1.125),
        ("x^2y", 4.5),
        ("x⁻² + ½y", 1.0 / 2.25 + 1.0),
        ("8/2/2 - 1 - 1", 0.0),
        ("2e-1x + 2e-x", -0.3 + 2.0 * 1_f64.exp() + 1.5),
        ("sin 2x cos y", (2.0 * x).sin() * y.cos()),
        ("sin²x + cos^2(x) + sin(y)^2", 1.0 + y.sin().powi(2)),
        ("||x| - 2*|y|| + |x||y|", 5.5),
        ("z = √y × [x + 1]{y}", -y.sqrt()),
        ("np.exp(x) * Math.PI + cos(60°)", x.exp() * std::f64::consts::PI + 0.5),
        ("x^3 + x^(1 + 1)", -3.375 + 2.25),
    ] {
        assert_close(&[Formula::parse(text).unwrap().value([x, y])], &[expected], 1e-14, text);
    }
    let dimensions = ["x", "y = 3x", "f(x, y) = x", "y"].map(|text| Formula::parse(text).unwrap().dimension);
    assert_eq!(dimensions, [1, 1, 2, 2]);
}

#[test]
fn each_shape_s_formula_is_that_shape() {
    for (shape, angle) in [
        (Shape::Valley, 0.0),
        (Shape::Valley, -25.5),
        (Shape::Rosenbrock, 0.0),
        (Shape::Saddle, 0.0),
        (Shape::Wells, 0.0),
    ] {
        let built_in = BuiltIn::new(shape, 7.5, angle);
        let (at, (value, [across, up])) = (
            Formula::parse(&built_in.formula()).unwrap().derivatives([0.7, -1.3]),
            built_in.evaluate(0.7, -1.3),
        );
        assert_close(
            &[at.value, at.gradient[0], at.gradient[1]],
            &[value, across, up],
            1e-13,
            &built_in.formula(),
        );
    }
}

#[test]
fn a_mistake_is_refused_with_its_place() {
    for (text, parts) in [
        ("x^2 + ", ["character 7", "“x^2 + ▸”"]),
        ("(x + y]", ["character 7", "“)” should come"]),
        ("x + sec(y)", ["character 5", "“sec” is not known"]),
        ("0,5x", ["character 2", "decimals with a point"]),
        ("x2", ["character 2", "x^2"]),
        ("x + y = 1", ["character 7", "before “=”"]),
        ("sin^-1(x)", ["character 5", "arcsin"]),
        ("1.2.3", ["character 1", "not a number"]),
        (&"(".repeat(999), ["character 52", "at most 50 deep"]),
        (&"x".repeat(1001), ["problem.formula", "at most 1000 characters"]),
        ("sqrt(-1 - x^2)", ["problem.formula", "not defined at any point"]),
    ] {
        assert_says(&refusal(&config(&typed(text), racers(&["sgd"]))), &parts);
    }
}

#[test]
fn no_text_makes_the_parser_or_a_race_panic() {
    let pieces: Vec<_> = "x y x y 2 0 1e30 .5 e pi + - * / ^ ² ⁻ ( ( ) ) | , = ° √ sin ln max exp é _ 1e"
        .split(' ')
        .chain([" "])
        .collect();
    let mut raced = 0;
    for seed in 0..20_000 {
        let random = &mut generator(seed, Purpose::Rule, 0);
        let text: String = (0..random.random_range(1..10)).map(|_| *pieces.choose(random).unwrap()).collect();
        match Formula::parse(&text) {
            Err(mistake) => {
                assert!(mistake.place <= text.chars().count() && mistake.describe(&text).contains('▸'))
            }
            Ok(_) if raced >= 400 => {}
            Ok(_) => {
                let given = crate::support::value(&config(
                    &typed(&text),
                    racers(&["sgd", "adadelta", "newton", "lbfgs"]),
                ));
                match descent_lab::Race::new(&given, &descent_lab::catalogue()) {
                    Err(error) => {
                        assert_says(&format!("{text}: {error}"), &["problem.formula is not defined"])
                    }
                    Ok(mut race) => {
                        race.step(10).unwrap();
                        race.scene(&descent_lab::Value::object([])).unwrap();
                        assert!(race.measure().unwrap().iter().all(|scores| !scores[0].is_nan()), "{text}");
                        raced += 1;
                    }
                }
            }
        }
    }
    assert_eq!(raced, 400);
}

#[test]
fn a_racer_that_steps_to_where_the_formula_is_undefined_stops_with_that_reason() {
    let problem = json!({ "kind": "surface", "formula": "x - ln x", "start": [3] });
    let mut race = race(&config(&problem, json!([{ "kind": "sgd", "stepSize": 6 }, { "kind": "newton" }])));
    race.step(20).unwrap();
    race.trace().unwrap();
    // Both first head for a negative x: SGD for 3 − 6 · ⅔, and Newton for 2 · 3 − 3². A line search backs out.
    let runs = race.runs();
    assert_eq!(
        (runs[0].status, runs[0].params[0], runs[0].error.as_deref()),
        (Status::Lost, 3.0, Some("the formula is not defined at x = -1"))
    );
    assert_eq!(race.diagnose()[0].as_ref().unwrap().trouble, Trouble::Undefined);
    assert_close(&runs[1].params, &[1.0], 1e-7, "the minimum");
}

#[test]
fn with_no_other_setting_the_usual_rules_reach_a_formula_s_lowest_point() {
    for (text, lowest) in [
        ("0.1x^2 + 2y^2", 0.0),
        ("(x - 100)^2 + (y + 40)^2 - 7", -7.0),
        ("1e6 x^2", 0.0),
        ("1e-6 (x^2 + 3y^2)", 0.0),
        ("-exp(-x^2 - y^2)", -1.0),
        ("(x^2 + y - 11)^2 + (x + y^2 - 7)^2", 0.0),
        ("x ln x", -1.0 / std::f64::consts::E),
        ("x^4", 0.0),
        ("|x| + |y - 1|", 0.0),
    ] {
        let kinds = ["sgd", "momentum", "adagrad", "adam", "lbfgs"];
        let mut race = race(&config(&typed(text), racers(&kinds)));
        let (first, goal) = (race.measure().unwrap()[0][0], race.config().about.goal.unwrap());
        assert!(lowest < goal && goal <= lowest + 0.0101, "{text}: {goal}");
        race.step(race.config().usual_length()).unwrap();
        for (kind, scores) in kinds.iter().zip(race.measure().unwrap()) {
            assert!(
                scores[0] - lowest < 0.02 * (first - lowest),
                "{kind} on {text}: from {first} to {}",
                scores[0]
            );
        }
    }
}
