//! The bindings in a real browser: `wasm-pack test --headless --chrome -- --test web`.
#![cfg(target_arch = "wasm32")]

use descent_lab::crf::{Budget, CrfProblem, Inference, Subject};
use descent_lab::random::{Purpose, generator};
use descent_lab::wasm::RaceHandle;
use descent_lab::{Race, Value, catalogue};
use js_sys::{JSON, eval};
use serde_json::Value as Json;
use std::any::Any;
use wasm_bindgen::JsValue;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

/// A race from the text of a JavaScript object.
fn race(config: &str) -> Result<RaceHandle, JsValue> {
    RaceHandle::new(&eval(&format!("({config})"))?)
}

fn json(value: &JsValue) -> Json {
    serde_json::from_str(&String::from(JSON::stringify(value).unwrap())).unwrap()
}

fn params(race: &RaceHandle, racer: usize) -> Vec<f64> {
    serde_json::from_value(json(&race.runs().unwrap()[racer].js_value())["params"].clone()).unwrap()
}

#[wasm_bindgen_test]
fn the_six_rules_follow_pytorch_on_a_javascript_function() {
    let file: Json = serde_json::from_str(include_str!("fixtures/rosenbrock.json")).unwrap();
    let problem = "{ kind: 'function', start: Float64Array.of(-1.2, 1), evaluate: ([x, y]) => ({
        value: (1 - x) ** 2 + 100 * (y - x * x) ** 2,
        gradient: [-2 * (1 - x) - 400 * x * (y - x * x), 200 * (y - x * x)] }) }";
    for run in file["runs"].as_array().unwrap() {
        let mut race =
            race(&format!("{{ problem: {problem}, optimizers: [{}] }}", run["optimizer"])).unwrap();
        for expected in run["path"].as_array().unwrap() {
            race.step(&1.into()).unwrap();
            for (i, found) in params(&race, 0).iter().enumerate() {
                assert!((found - expected[i].as_f64().unwrap()).abs() < 1e-9, "{}", run["optimizer"]);
            }
        }
    }
}

#[wasm_bindgen_test]
fn a_registration_finds_the_true_motion_and_rewinds_exactly() {
    let config =
        "{ seed: 1, problem: { kind: 'registration', sampleSize: 20 }, optimizers: [{ kind: 'adagrad' }] }";
    let mut race = race(config).unwrap();
    race.step(&77.into()).unwrap();
    let early = params(&race, 0);
    race.step(&1000.into()).unwrap();
    for (found, (truth, reach)) in
        params(&race, 0).iter().zip([(20.0, 1.0), (-15.0, 1.0), (17.0, 0.5), (0.9, 0.01)])
    {
        assert!((found - truth).abs() < reach, "{found} is not {truth}");
    }
    race.seek(&77.into()).unwrap();
    assert_eq!(params(&race, 0), early);
}

#[wasm_bindgen_test]
fn the_simd_kernel_matches_plain_belief_propagation() {
    let config = r#"{ "seed": 1, "problem": { "kind": "crf", "imageCount": 2, "width": 13, "height": 10 },
        "optimizers": [{ "kind": "sgd" }] }"#;
    let race = Race::new(&Value::from_json(config).unwrap(), &catalogue()).unwrap();
    let crf = (&*race.config().problem as &dyn Any).downcast_ref::<CrfProblem>().unwrap().crf();
    let (weights, image) = ([0.2, -1.8, 0.7, 0.1, -0.1], Subject::Index(1));
    let example = crf.example(&image).unwrap();
    let potentials = crf.model().potentials(&weights, &example).unwrap();
    let plain =
        Inference::Lbp.run(&potentials, Budget::PRECISE, &mut generator(0, Purpose::Chain, 0)).unwrap();
    for (budget, tolerance) in [(Budget::for_scores(Inference::Lbp), 1e-3), (Budget::PRECISE, 1e-7)] {
        let tuned = crf.infer(&weights, &image, Inference::Lbp, budget).unwrap();
        assert!((tuned.log_z - plain.log_z).abs() < tolerance);
        assert!(tuned.values.iter().zip(&plain.marginals.node).all(|(a, b)| (a - b).abs() < tolerance));
    }
}

#[wasm_bindgen_test]
fn a_custom_rule_runs_and_its_error_has_a_line() {
    let code = r"'function step({ x, t }) {\n  if (t > 3) oops();\n  return { x: x.map((x) => x / 2) };\n}'";
    let problem = "{ kind: 'surface', start: [8, -16] }";
    let mut race =
        race(&format!("{{ problem: {problem}, optimizers: [{{ kind: 'custom', code: {code} }}] }}")).unwrap();
    race.step(&10.into()).unwrap();
    assert_eq!(params(&race, 0), [1.0, -2.0]);
    assert_eq!(json(&race.runs().unwrap()[0].js_value())["error"], "line 2: oops is not defined");
}

#[wasm_bindgen_test]
fn a_bad_setting_throws_an_error_that_names_it() {
    let thrown =
        race("{ problem: { kind: 'surface' }, optimizers: [{ kind: 'adam', beta1: 2 }] }").err().unwrap();
    let message = js_sys::Error::from(thrown).message();
    assert_eq!(message, "optimizers[0].beta1 is 2, but must be a number from 0 to 0.999999");
}

#[wasm_bindgen_test]
fn a_missing_seed_is_drawn_from_the_browser() {
    let seed = || {
        let race = race("{ problem: { kind: 'surface' }, optimizers: [{ kind: 'sgd' }] }").unwrap();
        json(&race.info().unwrap().js_value())["config"]["seed"].as_u64().unwrap()
    };
    let first = seed();
    assert!((0..3).any(|_| seed() != first));
}
