//! Wrong input gets an error that names the field, and extreme input a finite answer.

use super::seeded;
use crate::support::{Json, assert_close, assert_says, json, merged, value};
use descent_lab::crf::Query;
use descent_lab::{Result, Value};
use rand::RngExt;
use rand::seq::IndexedRandom;

fn small() -> Json {
    json!({ "width": 2, "height": 2, "observed": [[0.1, 0.9, 1.2, -0.3]], "labels": [[0, 1, 1, 0]] })
}

fn query(data: &Json, options: Json) -> Result<Query> {
    Query::new(&value(data), &value(&options))
}

fn numbers(numbers: &[f64]) -> Value {
    Value::Numbers(numbers.into())
}

fn message<T>(result: Result<T>) -> String {
    result.err().expect("it should be refused").to_string()
}

#[test]
fn bad_data_is_refused_by_name() {
    for (wrong, name) in [
        (json!({ "observed": [[1, 2, 3]] }), "data.observed[0] is a list of 3"),
        (json!({ "observed": [[1, 2, "x", 4]] }), "data.observed[0][2]"),
        (json!({ "observed": [] }), "data.observed"),
        (json!({ "labels": [[0, 1, 1]] }), "data.labels[0] is a list of 3"),
        (json!({ "labels": [[0, 1, 1, 0], [0, 1, 1, 0]] }), "data.labels"),
        (json!({ "labels": [[0, 1, -1, 0]] }), "data.labels[0][2] is -1"),
        (json!({ "labels": [[0, 1, 0.5, 0]] }), "data.labels[0][2] is 0.5"),
        (json!({ "labels": [[0, 1, 1, 8]] }), "data.labels[0][3] is 8"),
        (json!({ "labels": [[255, 255, 255, 255]] }), "no labelled pixel"),
        (json!({ "channels": 3 }), "2 × 2 × 3"),
        (json!({ "width": 0 }), "data.width is 0"),
        (json!({ "height": 1e12 }), "data.height"),
        (json!({ "lables": 1 }), "data.lables"),
    ] {
        assert_says(&message(query(&merged(&small(), wrong), json!({}))), &[name]);
    }
    let three = merged(&small(), json!({ "labels": [[0, 2, 1, 0]] }));
    assert_says(&message(query(&three, json!({ "labelCount": 2 }))), &["data.labels[0][1] is 2", "0 to 1"]);
    for bad in [f64::NAN, f64::INFINITY] {
        let data = value(&small()).with("observed", Value::List(vec![numbers(&[0.0, bad, 0.0, 0.0])]));
        assert_says(&message(Query::new(&data, &Value::object([]))), &["data.observed[0][1]", "finite"]);
    }
}

#[test]
fn bad_weights_images_and_options_are_refused_by_name() {
    let (crf, none, zeros) = (query(&small(), json!({})).unwrap(), Value::object([]), numbers(&[0.0; 5]));
    assert_says(&message(crf.evaluate(&numbers(&[0.0; 4]), &none)), &["weights is a list of 4", "5 numbers"]);
    assert_says(
        &message(crf.evaluate(&numbers(&[0.0, f64::NAN, 0.0, 0.0, 0.0]), &none)),
        &["weights[1] is NaN"],
    );
    assert_says(&message(crf.evaluate(&zeros, &value(&json!({ "l2": -1 })))), &["options.l2 is -1"]);
    assert_says(&message(crf.evaluate(&zeros, &value(&json!({ "loss": "persistent" })))), &["only a race"]);
    assert_says(&message(crf.infer(&zeros, &1.0.into(), &none)), &["image is 1", "from 0 to 0"]);
    let short = value(&json!({ "width": 2, "height": 2, "data": [1] }));
    assert_says(&message(crf.decode(&zeros, &short, &none)), &["image.data is a list of 1"]);
}

/// Every method must give finite numbers, or refuse for a reason of its own.
fn assert_finite(crf: &Query, weights: &[f64], what: &str) {
    let (k, given, image) = (crf.0.label_count(), numbers(weights), Value::from(0.0));
    let options = |key: &str, choice: &str| value(&json!({ key: choice, "maxSweeps": 20 }));
    let losses = ["pseudo", "maxMargin", "contrastive"].map(|loss| options("loss", loss));
    let inferences = ["lbp", "trbp", "meanField", "exact", "gibbs"].map(|name| options("inference", name));
    let loose = ["lbp", "trbp"].map(|name| options("inference", name).with("tolerance", 1e-3.into()));
    for options in losses.iter().chain(&inferences).chain(&loose) {
        let found = crf.evaluate(&given, options).unwrap();
        assert!(found.value.iter().chain(&found.gradient).all(|n| n.is_finite()), "{what} {options:?}");
    }
    for options in inferences.iter().chain(&loose) {
        let found = crf.infer(&given, &image, options).unwrap();
        assert!(found.log_z.is_finite() && found.values.iter().all(|&p| p >= 0.0), "{what} {options:?}");
        found.values.chunks(k).for_each(|p| assert_close(&[p.iter().sum()], &[1.0], 1e-5, what));
    }
    for method in ["auto", "graphCut", "alphaExpansion", "icm", "maxProduct", "marginals", "exact"] {
        match crf.decode(&given, &image, &options("method", method)) {
            Ok(found) => assert!(found.score.is_finite() && found.labels.iter().all(|&l| usize::from(l) < k)),
            Err(reason) => assert_says(&reason.to_string(), &["needs a"]),
        }
    }
}

#[test]
fn constant_images_a_missing_label_and_weights_of_fifty_give_finite_results() {
    for odd in [json!({}), json!({ "observed": [[7, 7, 7, 7]] }), json!({ "labels": [[1, 1, 1, 1]] })] {
        let crf = query(&merged(&small(), odd.clone()), json!({})).unwrap();
        for signs in 0..32 {
            let weights: Vec<f64> =
                (0..5).map(|bit| if signs >> bit & 1 == 1 { 50.0 } else { -50.0 }).collect();
            assert_finite(&crf, &weights, &format!("{odd} {weights:?}"));
        }
    }
}

#[test]
fn any_data_and_weights_give_finite_results() {
    for seed in 0..300 {
        let random = &mut seeded(seed);
        let k = random.random_range(2..=8_usize);
        let shapes: &[[usize; 2]] = if k > 3 { &[[1, 1], [9, 1], [2, 2]] } else { &[[1, 1], [1, 9], [3, 2]] };
        let [width, height] = *shapes.choose(random).unwrap();
        let scale = *[0.0, 1e-300, 1.0, 1e99].choose(random).unwrap();
        let observed: Vec<f64> =
            (0..width * height).map(|_| scale * random.random_range(-1.0..1.0)).collect();
        let labels: Vec<usize> = (0..width * height).map(|_| random.random_range(0..k)).collect();
        let features = ["intensities", "contrast", "gaussian"].choose(random);
        let node = ["pixel", "photo"].choose(random);
        let data = json!({ "width": width, "height": height, "observed": [observed], "labels": [labels] });
        let crf =
            query(&data, json!({ "labelCount": k, "features": node, "edgeFeatures": features })).unwrap();
        let size = *[1e-300, 1.0, 8.0, 60.0, 1e4, 1e9].choose(random).unwrap();
        let weights: Vec<f64> =
            crf.0.weight_names().iter().map(|_| size * random.random_range(-1.0..1.0)).collect();
        assert_finite(&crf, &weights, &format!("seed {seed}"));
    }
}
