//! Expected values are UGM's, run to 1e-11 on the fixtures' data.

use super::{assert_close, fixture, seeded};
use descent_lab::crf::{Budget, Inference, Query, Subject};
use descent_lab::settings::Value;

/// Every fixture that has weights, with the CRF of its data.
fn cases() -> Vec<(String, Value, Query)> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/crf")).unwrap();
    let names = folder.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let cases: Vec<_> = names
        .filter(|name| name != "training-discontinuous.json")
        .map(|name| {
            let (file, data) = fixture(&name);
            (name, file, Query::new(&data, &Value::object([])).unwrap())
        })
        .collect();
    assert_eq!(cases.len(), 14);
    cases
}

fn numbers(value: &Value, key: &str) -> Vec<f64> {
    let member = value.get(key).unwrap();
    member.as_number().map_or_else(|| member.as_numbers().unwrap().into_owned(), |number| vec![number])
}

fn row(value: &Value, key: &str, image: usize) -> Vec<f64> {
    value.get(key).unwrap().as_list().unwrap()[image].as_numbers().unwrap().into_owned()
}

fn tight(key: &str, choice: &str) -> Value {
    Value::object([(key, choice.into()), ("tolerance", 1e-12.into()), ("maxSweeps", 5000.0.into())])
}

/// The sweep order is UGM's, so this holds even for the files with several fixed points.
#[test]
fn inference_and_the_likelihood_match() {
    for (name, file, crf) in cases() {
        let weights = file.get("weights").unwrap();
        for inference in ["lbp", "meanField", "exact"] {
            let Some(expected) = file.get(inference) else { continue };
            let (options, what) = (tight("inference", inference), format!("{name}, {inference}"));
            let found = crf.evaluate(weights, &options).unwrap();
            assert_close(&[found.value.unwrap()], &numbers(expected, "nll"), 1e-9, &what);
            assert_close(&found.gradient, &numbers(expected, "gradient"), 1e-7, &what);
            for (image, log_z) in numbers(expected, "logZ").into_iter().enumerate() {
                let found = crf.infer(weights, &(image as f64).into(), &options).unwrap();
                let first_label: Vec<_> = found.values.iter().copied().step_by(2).collect();
                assert!(found.converged, "{what}");
                assert_close(&[found.log_z], &[log_z], 1e-10, &what);
                assert_close(&first_label, &row(expected, "marginals", image), 1e-8, &what);
            }
        }
    }
}

#[test]
fn the_plain_twin_matches_too() {
    for (name, file, Query(crf)) in cases() {
        let example = crf.example(&Subject::Index(0)).unwrap();
        let potentials = crf.model().potentials(&numbers(&file, "weights"), &example).unwrap();
        let budget = Budget { tolerance: 1e-12, max_sweeps: 5000 };
        let found = Inference::Lbp.run(&potentials, budget, &mut seeded(0)).unwrap();
        assert_close(&[found.log_z], &numbers(file.get("lbp").unwrap(), "logZ")[..1], 1e-10, &name);
    }
}

#[test]
fn the_default_tolerance_gives_five_digits() {
    for (name, file, crf) in cases() {
        let found = crf
            .evaluate(file.get("weights").unwrap(), &Value::object([("inference", "lbp".into())]))
            .unwrap();
        let expected = file.get("lbp").unwrap();
        assert_close(&[found.value.unwrap()], &numbers(expected, "nll"), 1e-8, &name);
        assert_close(&found.gradient, &numbers(expected, "gradient"), 1e-5, &name);
    }
}

#[test]
fn pseudo_likelihood_matches() {
    for (name, file, crf) in cases() {
        let found = crf.evaluate(file.get("weights").unwrap(), &tight("loss", "pseudo")).unwrap();
        let expected = file.get("pseudo").unwrap();
        assert_close(&[found.value.unwrap()], &numbers(expected, "nll"), 1e-10, &name);
        assert_close(&found.gradient, &numbers(expected, "gradient"), 1e-9, &name);
    }
}

#[test]
fn the_best_labelling_matches() {
    for (name, file, crf) in cases() {
        let Some(expected) = file.get("map") else { continue };
        let method = if expected.get("method") == Some(&"graphCut".into()) { "graphCut" } else { "exact" };
        for (image, score) in numbers(expected, "logPotential").into_iter().enumerate() {
            let found = crf
                .decode(file.get("weights").unwrap(), &(image as f64).into(), &tight("method", method))
                .unwrap();
            let labels: Vec<f64> = found.labels.into_iter().map(f64::from).collect();
            assert_eq!(labels, row(expected, "labels", image), "{name}");
            assert_close(&[found.score], &[score], 1e-10, &name);
        }
    }
}

#[test]
fn the_bethe_loss_jumps_where_ugm_s_does() {
    let (file, data) = fixture("training-discontinuous.json");
    let crf = Query::new(&data, &Value::object([])).unwrap();
    for probe in file.get("probes").unwrap().as_list().unwrap() {
        let found = crf.evaluate(probe.get("weights").unwrap(), &tight("inference", "lbp")).unwrap();
        assert_close(&[found.value.unwrap()], &numbers(probe, "nll"), 1e-9, "a probe");
    }
}
