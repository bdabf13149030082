//! Each trainer, with its defaults, on the noisy X. The margins are those of UGM's own runs, with room.

use super::fixture;
use crate::support::{Json, assert_close, assert_says, config, json, merged, race, racers, refusal};
use descent_lab::crf::{Budget, CrfProblem, GridCrf, Inference, Loss, Method, Subject};
use descent_lab::optim::Status;
use descent_lab::optim::vector::largest;
use descent_lab::race::Clock;
use descent_lab::{Race, Value};
use std::any::Any;
use std::sync::LazyLock;

const PASS: u64 = 100;

fn noisy_x(optimizers: Json) -> Race {
    race(&config(&json!({ "kind": "crf" }), optimizers))
}

fn crf_of(race: &Race) -> &GridCrf {
    (&*race.config().problem as &dyn Any).downcast_ref::<CrfProblem>().unwrap().crf()
}

fn gradient_at(race: &Race, weights: &[f64], l2: f64) -> Vec<f64> {
    crf_of(race).evaluate(weights, &Method::new(Loss::Likelihood, Budget::PRECISE), l2).unwrap().gradient
}

/// The least NLL. What shows it to be the least is that the gradient vanishes there.
static OPTIMUM: LazyLock<f64> = LazyLock::new(|| {
    let mut race = noisy_x(json!([{ "kind": "lbfgs", "sweepTolerance": 1e-6 }]));
    race.step(60).unwrap();
    let [first, last] = [vec![0.0; 5], race.runs()[0].params.clone()].map(|w| gradient_at(&race, &w, 0.0));
    assert!(largest(&last) < 2e-4 * largest(&first), "{last:?}");
    race.measure().unwrap()[0][0]
});

/// How far each racer's NLL is above the optimum after some passes, as a share of it.
fn gaps(race: &mut Race, passes: u64) -> Vec<f64> {
    race.seek(Clock::Cost, passes * PASS).unwrap();
    race.measure().unwrap().iter().map(|scores| scores[0] / *OPTIMUM - 1.0).collect()
}

fn on_fixture(name: &str, optimizers: Json) -> Race {
    let data = serde_json::to_value(fixture(name).1).unwrap();
    race(&config(&json!({ "kind": "crf", "data": data, "l2": 1, "inference": "lbp" }), optimizers))
}

#[test]
fn zero_weights_score_as_a_coin_toss() {
    let scores = noisy_x(racers(&["sgd"])).measure().unwrap();
    assert_close(&[scores[0]["nll"]], &[100.0 * 1024.0 * 2_f64.ln()], 1e-6, "NLL");
}

#[test]
fn sgd_leads_after_three_passes_and_lbfgs_has_arrived_by_twenty_five() {
    let mut race = noisy_x(racers(&["sgd", "lbfgs"]));
    race.advance_to(3 * PASS).unwrap();
    let scores = race.measure().unwrap();
    assert!(scores[0][0] < scores[1][0] && scores[0][1] < scores[1][1], "{scores:?}");
    assert!(gaps(&mut race, 25)[1] < 0.001);
}

#[test]
fn the_hybrid_is_within_one_percent_after_four_passes() {
    assert!(gaps(&mut noisy_x(racers(&["hybrid"])), 4)[0] < 0.01);
}

#[test]
fn the_hybrid_s_batch_grows_by_its_recurrence() {
    let mut race = noisy_x(racers(&["hybrid"]));
    let mut sizes = Vec::new();
    while sizes.last() != Some(&100.0) {
        race.step(1).unwrap();
        let terms = race.inspect(0).unwrap().unwrap().before;
        sizes.push(terms.iter().find(|term| term.symbol == "b").unwrap().values[0]);
    }
    sizes.dedup();
    // b ← min(100, ⌈1.1 b + 1⌉), worked by hand.
    let expected = [1, 3, 5, 7, 9, 11, 14, 17, 20, 23, 27, 31, 36, 41, 47, 53, 60, 67, 75, 84, 94, 100];
    assert_eq!(sizes, expected.map(f64::from));
}

#[test]
fn sag_meta_descent_and_adam_are_close_after_ten_passes() {
    let gaps = gaps(&mut noisy_x(racers(&["sag", "smd", "adam"])), 10);
    assert!(gaps[0] < 0.01 && gaps[1] < 0.01 && gaps[2] < 0.03, "{gaps:?}");
}

#[test]
fn meta_descent_keeps_up_with_sgd_where_the_gradient_jumps() {
    let mut race = race(&config(&json!({ "kind": "crf", "noise": 1 }), racers(&["sgd", "smd"])));
    race.advance_to(10 * PASS).unwrap();
    let scores = race.measure().unwrap();
    assert!(scores[1][0] < 1.05 * scores[0][0], "{scores:?}");
}

#[test]
fn sgd_on_each_other_loss_gets_under_six_percent_wrong() {
    let losses = ["pseudo", "maxMargin", "contrastive", "persistent"];
    let mut race = noisy_x(losses.iter().map(|loss| json!({ "kind": "sgd", "loss": loss })).collect());
    race.advance_to(10 * PASS).unwrap();
    for (loss, scores) in losses.iter().zip(race.measure().unwrap()) {
        assert!(scores[1] < 0.06, "{loss}: {scores:?}");
    }
}

#[test]
fn three_labels_train_to_far_fewer_errors_than_thresholds() {
    let problem = json!({ "kind": "crf", "data": "target", "imageCount": 30 });
    let mut race = race(&config(&problem, racers(&["lbfgs", "hybrid", "sgd"])));
    race.advance_to(1000).unwrap();
    // Thresholds halfway between labels get at least Φ(−1) = 15.9% wrong.
    assert!(race.measure().unwrap().iter().all(|scores| scores[1] < 0.1), "{:?}", race.measure());
}

#[test]
fn both_line_searches_reach_ugm_s_optimum() {
    let training = fixture("training.json").0.get("training").cloned().unwrap();
    for (loss, key) in [("likelihood", "lbp"), ("pseudo", "pseudo")] {
        let racer = json!({ "loss": loss, "sweepTolerance": 1e-9, "maxSweeps": 1000 });
        let both = ["lbfgs", "hybrid"].map(|kind| merged(&racer, json!({ "kind": kind })));
        let mut race = on_fixture("training.json", json!(both));
        race.step(100).unwrap();
        let expected = training.get(key).and_then(|found| found.get("weights")).and_then(Value::as_numbers);
        for run in race.runs() {
            assert_eq!(run.status, Status::Converged, "{loss}");
            assert_close(&run.params, expected.as_ref().unwrap(), 1e-4, loss);
        }
    }
}

#[test]
fn a_line_search_stalls_promptly_at_a_jump() {
    for budget in [json!({}), json!({ "sweepTolerance": 1e-9, "maxSweeps": 1000 })] {
        let both = ["lbfgs", "hybrid"].map(|kind| merged(&budget, json!({ "kind": kind })));
        let mut race = on_fixture("training-discontinuous.json", json!(both));
        // UGM's search took 210 evaluations to give up, at an objective of 224.9.
        race.step(50).unwrap();
        for (run, scores) in race.runs().iter().zip(race.measure().unwrap()) {
            assert_eq!(run.status, Status::Stalled);
            assert!(largest(&gradient_at(&race, &run.params, 1.0)) > 1.0, "so it has not converged");
            assert!(scores[0] + run.params.iter().map(|w| w * w).sum::<f64>() < 225.5);
        }
    }
}

#[test]
fn projected_training_is_submodular_at_every_step() {
    for features in ["intensities", "contrast"] {
        // Neighbours in a fine chessboard differ, so training pulls every coupling below zero.
        let problem = json!({ "kind": "crf", "data": "checkers", "width": 5, "height": 4, "imageCount": 3,
            "edgeFeatures": features, "project": true });
        let optimizers = json!([{ "kind": "sgd", "project": false }, { "kind": "sgd" }, { "kind": "nesterov" },
            { "kind": "adam", "loss": "maxMargin", "decoder": "graphCut" }, { "kind": "sag" }, { "kind": "smd" }]);
        let mut race = race(&config(&problem, optimizers));
        let least_coupling = |race: &Race, racer: usize| {
            let (crf, weights) = (crf_of(race), &race.runs()[racer].params);
            let of_image = |image| {
                let example = crf.example(&Subject::Index(image)).unwrap();
                let potentials = crf.model().potentials(weights, &example).unwrap();
                potentials.scores().edge.chunks(4).map(|s| s[0] + s[3] - s[1] - s[2]).fold(0.0, f64::min)
            };
            (0..3).map(of_image).fold(0.0, f64::min)
        };
        for _ in 0..100 {
            race.step(1).unwrap();
            assert!((1..6).all(|racer| least_coupling(&race, racer) > -1e-12), "{features}");
        }
        assert!(least_coupling(&race, 0) < -0.1, "the constraint binds with {features}");
    }
}

#[test]
fn a_pairing_that_cannot_work_is_refused_with_the_reason() {
    for (racer, reason) in [
        (json!({ "kind": "lbfgs", "loss": "contrastive" }), "no value"),
        (json!({ "kind": "hybrid", "inference": "gibbs" }), "no value"),
        (json!({ "kind": "lbfgs", "project": true }), "projection"),
        (json!({ "kind": "smd", "loss": "maxMargin" }), "smooth"),
        (json!({ "kind": "sgd", "loss": "maxMargin", "decoder": "graphCut" }), "submodular"),
        (json!({ "kind": "sgd", "inference": "exact" }), "too long"),
    ] {
        assert_says(&refusal(&config(&json!({ "kind": "crf", "imageCount": 2 }), json!([racer]))), &[reason]);
    }
    assert_says(&refusal(&config(&json!({ "kind": "surface" }), racers(&["sag"]))), &["sum over items"]);
}

#[test]
fn a_race_counts_the_runs_of_belief_propagation_that_did_not_converge() {
    let mut race = noisy_x(json!([{ "kind": "sgd", "maxSweeps": 1 }, { "kind": "sgd", "loss": "pseudo" }]));
    race.step(20).unwrap();
    // At zero weights the first sweep changes nothing. After that, one sweep is too few.
    assert_eq!(race.solves(), [Some(descent_lab::race::Solves { count: 20, unconverged: 19 }), None]);
    let beliefs =
        crf_of(&race).infer(&race.runs()[0].params, &Subject::Index(0), Inference::Lbp, Budget::PRECISE);
    assert!(beliefs.unwrap().converged);
}
