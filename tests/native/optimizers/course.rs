//! The methods that courses teach, against PyTorch and against theory.

use crate::support::{Json, assert_close, config, json, race, racers};
use descent_lab::optim::{Batch, Status};
use descent_lab::race::ItemSampler;

fn valley(start: [f64; 2]) -> Json {
    json!({ "kind": "surface", "condition": 100, "angle": 30, "start": start })
}

fn small_sum() -> Json {
    json!({ "kind": "crf", "data": "stripes", "width": 6, "height": 1, "imageCount": 10, "inference": "exact" })
}

#[test]
fn newton_ends_a_quadratic_in_one_step_and_conjugate_gradient_in_two() {
    for (kind, steps) in [("newton", 1), ("conjugateGradient", 2)] {
        let mut race = race(&config(&valley([-4.0, 2.5]), racers(&[kind])));
        race.step(steps).unwrap();
        assert_close(&race.runs()[0].params, &[0.0, 0.0], 1e-8, kind);
    }
}

#[test]
fn newton_leaves_a_saddle_even_from_its_very_point() {
    for start in [[-2.0, 0.0], [0.0, 0.0], [0.0, 0.1]] {
        let mut race = race(&config(
            &json!({ "kind": "surface", "shape": "saddle", "start": start }),
            racers(&["newton"]),
        ));
        race.step(50).unwrap();
        let run = &race.runs()[0];
        assert_eq!(run.status, Status::Converged);
        assert_close(&[run.params[0], run.params[1].abs()], &[0.0, 1.0], 1e-7, "a minimum");
    }
}

#[test]
fn coordinate_descent_zeroes_one_slope_at_a_time() {
    let mut race = race(&config(&valley([-4.0, 2.5]), racers(&["coordinate"])));
    for axis in [0, 1, 0, 1] {
        let before = race.runs()[0].params[1 - axis];
        race.step(1).unwrap();
        assert_eq!(race.runs()[0].params[1 - axis], before);
        assert!(race.inspect(0).unwrap().unwrap().full_gradient.unwrap()[axis].abs() < 1e-9);
    }
}

#[test]
fn backtracking_pays_for_each_trial_and_never_passes_a_cost() {
    // On ½x², a step α gains enough if α < 2 (1 − 0.1). So 6 and 3 fail, and 1.5 takes x to −x/2.
    let bowl = json!({ "kind": "surface", "condition": 1, "start": [8, 0] });
    let mut race = race(&config(&bowl, json!([{ "kind": "backtracking", "stepSize": 6, "growth": 0 }])));
    // The first iteration also pays for its gradient. Later ones have it from their last trial.
    for (limit, cost, x, next) in [(3, 0, 8.0, 4), (4, 4, -4.0, 7), (9, 7, 2.0, 10)] {
        race.advance_to(limit).unwrap();
        assert_eq!((race.runs()[0].cost, race.runs()[0].params[0]), (cost, x));
        assert_eq!(race.next_cost().unwrap(), Some(next));
    }
}

#[test]
fn svrg_pays_for_two_gradients_a_step_and_a_pass_at_each_refresh() {
    let mut race = race(&config(&small_sum(), racers(&["svrg"])));
    race.step(21).unwrap();
    assert_eq!(race.runs()[0].cost, (1 + 10) + 19 * 2 + (1 + 10));
}

#[test]
fn sampling_without_replacement_takes_each_item_once_a_pass() {
    for (kind, sampling) in [("sgd", "shuffled"), ("sgd", "inOrder"), ("smd", "shuffled")] {
        let mut race =
            race(&config(&small_sum(), json!([{ "kind": kind, "batchSize": 4, "sampling": sampling }])));
        let mut next_batch = || {
            let items = race.inspect(0).unwrap().unwrap().items;
            // Meta-descent asks about each batch twice.
            race.step(if kind == "smd" { 2 } else { 1 }).unwrap();
            items
        };
        let passes = [0; 2].map(|_| [0; 3].map(|_| next_batch()));
        assert_eq!(passes[0] == passes[1], sampling == "inOrder");
        for pass in passes {
            assert_eq!(pass.each_ref().map(Vec::len), [4, 4, 2]);
            let mut items = pass.concat();
            items.sort_unstable();
            assert_eq!(items, Vec::from_iter(0..10));
        }
    }
}

#[test]
fn every_order_of_a_pass_is_as_likely() {
    let (sampler, mut counts) = (ItemSampler::new(1, 4), std::collections::BTreeMap::new());
    for pass in 0..24_000 {
        *counts
            .entry(sampler.items(Batch::Epoch { taken: 4 * pass, size: 4, shuffled: true }))
            .or_insert(0.0) += 1.0;
    }
    // With 23 degrees of freedom, χ² passes 49.7 once in a thousand times.
    let chi_squared: f64 = counts.values().map(|count: &f64| (count - 1000.0).powi(2) / 1000.0).sum();
    assert!(counts.len() == 24 && chi_squared < 49.7, "{chi_squared}");
}
