//! Inference and decoding as races. Expected values come from sums over every labelling, and from theory.

use crate::support::{Json, assert_close, assert_says, config, json, merged, race, racers, refusal};
use descent_lab::race::Clock;
use descent_lab::{Race, Value};

const METHODS: [&str; 4] = ["lbp", "meanField", "trbp", "gibbs"];

fn scene(race: &Race) -> Json {
    serde_json::to_value(race.scene(&Value::object([])).unwrap()).unwrap()
}

fn numbers(list: &Json) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

#[test]
fn the_exact_marginals_are_those_of_a_sum_over_every_labelling() {
    for (width, height, coupling) in [(3, 3, 1.2_f64), (2, 5, -0.8), (5, 2, 3.0), (6, 1, 1.0)] {
        let n = width * height;
        let fixed: Vec<_> = (0..n).map(|pixel| if pixel == 4 { 1 } else { 255 }).collect();
        let problem = json!({ "kind": "inference", "width": width, "height": height, "coupling": coupling, "fixed": fixed });
        let diagram = &scene(&race(&config(&problem, racers(&["lbp"]))))["diagram"];
        let (mut total, mut ones) = (0.0, vec![0.0; n]);
        for labelling in 0..1_usize << n {
            let label = |pixel: usize| labelling >> pixel & 1;
            let right = (0..n).filter(|&i| (i + 1) % width > 0 && label(i) == label(i + 1)).count();
            let down = (0..n - width).filter(|&i| label(i) == label(i + width)).count();
            let own: f64 = (0..n).map(|i| diagram["evidence"][i][label(i)].as_f64().unwrap()).product();
            let weight = own * (coupling * (right + down) as f64).exp();
            total += weight;
            (0..n).for_each(|i| ones[i] += weight * label(i) as f64);
        }
        let found: Vec<_> = (0..n).map(|i| numbers(&diagram["exact"][i])[1]).collect();
        assert_close(&found, &ones.iter().map(|one| one / total).collect::<Vec<_>>(), 1e-10, "the marginals");
    }
}

#[test]
fn mean_field_and_the_tree_reweighted_bound_bracket_log_z_at_every_sweep() {
    for set in [
        json!({ "coupling": 0.0 }),
        json!({ "coupling": 2.5 }),
        json!({ "data": "target", "width": 5, "coupling": -1 }),
    ] {
        let mut race =
            race(&config(&merged(&json!({ "kind": "inference" }), set), racers(&["meanField", "trbp"])));
        race.step(15).unwrap();
        let traces = race.trace().unwrap();
        assert!(traces[0].scores[1].iter().all(|&error| error <= 1e-9), "{:?}", traces[0].scores[1]);
        assert!(traces[1].scores[1].iter().all(|&error| error >= -1e-9), "{:?}", traces[1].scores[1]);
    }
}

#[test]
fn each_worked_message_is_the_one_that_the_next_sweep_sends() {
    let problem = json!({ "kind": "inference", "width": 3, "height": 3 });
    let mut race = race(&config(&problem, json!([{ "kind": "lbp", "together": true }])));
    let all = |race: &Race, key: &str| -> Vec<f64> {
        let view = serde_json::to_value(race.view(&Value::object([])).unwrap()).unwrap();
        view["answers"][0]["messages"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|message| numbers(&message[key]))
            .collect()
    };
    for _ in 0..5 {
        let promised = all(&race, "next");
        race.step(1).unwrap();
        assert_eq!(promised.len(), 2 * 24);
        assert_close(&all(&race, "now"), &promised, 1e-12, "the messages");
    }
}

#[test]
fn rewinding_gives_the_same_pictures_and_scores() {
    let decoders = ["icm", "maxProduct", "graphCut", "alphaExpansion"];
    for (kind, methods) in [("inference", METHODS), ("decoding", decoders)] {
        let mut race = race(&config(&json!({ "kind": kind, "width": 9, "height": 8 }), racers(&methods)));
        let mut state_at = |time| {
            race.seek(Clock::Iteration, time).unwrap();
            (race.measure().unwrap(), serde_json::to_string(&race.view(&Value::object([])).unwrap()).unwrap())
        };
        let (start, early, late) = (state_at(0), state_at(2), state_at(30));
        assert!(start != early && state_at(2) == early && state_at(30) == late && state_at(0) == start);
    }
}

#[test]
fn a_decoder_that_cannot_run_and_a_bad_fixed_label_are_refused() {
    let refused = |set, kind| refusal(&config(&merged(&json!({ "kind": "decoding" }), set), racers(&[kind])));
    assert_says(&refused(json!({ "labelCount": 3 }), "graphCut"), &["only two labels"]);
    assert_says(&refused(json!({ "coupling": -1 }), "alphaExpansion"), &["must not be negative"]);
    assert_says(
        &refused(json!({ "width": 2, "height": 1, "fixed": [255, 2] }), "icm"),
        &["problem.fixed[1] is 2"],
    );
    assert_says(&refused(json!({ "width": 1000 }), "icm"), &["problem.width"]);
}
