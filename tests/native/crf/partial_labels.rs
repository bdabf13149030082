//! Pixels that are not labelled. Expected values come from a sum over every labelling.

use super::fields::{TIGHT, assert_gradient, brute_force, for_random_fields, labellings};
use super::{assert_close, normals, seeded};
use crate::support::{config, json, race, racers, value};
use descent_lab::crf::{Inference, Loss, Method, Query, UNLABELLED};
use rand::RngExt;

#[test]
fn the_likelihood_sums_over_the_labels_that_are_not_known() {
    for_random_fields(60, 4, 1.0, |graph, field, random| {
        let k = field.label_count();
        let mut label = || if random.random_bool(0.4) { UNLABELLED } else { random.random_range(0..k as u8) };
        let truth: Vec<_> = (0..graph.node_count()).map(|_| label()).collect();
        let fits = |nodes: &[usize]| {
            nodes.iter().zip(&truth).all(|(at, &label)| label == UNLABELLED || at % k == usize::from(label))
        };
        let sum: f64 =
            labellings(graph, field).iter().filter(|one| fits(&one.0)).map(|one| one.2.exp()).sum();
        let method = Method { inference: Inference::Exact, ..Method::new(Loss::Likelihood, TIGHT) };
        let found = method.slope(field, &truth, &mut Vec::new(), random).unwrap().value.unwrap();
        assert_close(&[found], &[brute_force(graph, field).log_z - sum.ln()], 1e-10, "the NLL");
    });
}

#[test]
fn gradients_match_finite_differences_on_a_partly_labelled_colour_image() {
    let random = &mut seeded(3);
    let labels = [0, 255, 1, 2, 255, 255, 1, 1, 0];
    let data = json!({ "width": 3, "height": 3, "channels": 3, "observed": [normals(random, 27, 1.0)], "labels": [labels] });
    let Query(crf) = Query::new(&value(&data), &value(&json!({}))).unwrap();
    let weights = normals(random, crf.weight_names().len(), 0.3);
    let likelihood = |inference| Method { inference, ..Method::new(Loss::Likelihood, TIGHT) };
    for method in [likelihood(Inference::Trbp), likelihood(Inference::Lbp), Method::new(Loss::Pseudo, TIGHT)]
    {
        let loss = |weights: &[f64]| {
            crf.evaluate(weights, &method, 0.0).map(|e| (e.value.unwrap(), e.gradient)).unwrap()
        };
        assert_gradient(&weights, loss, &format!("{method:?}"));
    }
}

#[test]
fn only_labelled_pixels_are_scored_and_a_two_valued_mask_is_whole() {
    let scores = |labels: [u8; 4]| {
        let data = json!({ "width": 2, "height": 2, "observed": [[0, 1, 2, 3]], "labels": [labels] });
        race(&config(&json!({ "kind": "crf", "data": data }), racers(&["sgd"]))).measure().unwrap().remove(0)
    };
    // At zero weights each label is a coin toss, and a tie goes to label 0.
    assert_close(&scores([0, 255, 1, 1]), &[3.0 * 2_f64.ln(), 2.0 / 3.0], 1e-5, "three labelled pixels");
    assert_close(&scores([0, 255, 255, 255]), &[4.0 * 2_f64.ln(), 0.75], 1e-5, "0 and 255");
}

#[test]
fn every_loss_learns_from_masks_with_an_unlabelled_band() {
    let random = &mut seeded(4);
    let truth = || (0..256).map(|pixel| u8::from(pixel % 16 >= 8));
    let mut noisy =
        || truth().zip(normals(random, 256, 0.5)).map(|(label, noise)| f64::from(label) + noise).collect();
    let observed: Vec<Vec<f64>> = (0..6).map(|_| noisy()).collect();
    let labels: Vec<_> = truth()
        .zip(0..)
        .map(|(label, pixel)| if [7, 8].contains(&(pixel % 16)) { 255 } else { label })
        .collect();
    let data = json!({ "width": 16, "height": 16, "observed": observed, "labels": vec![labels; 6] });
    let losses = ["likelihood", "pseudo", "maxMargin", "contrastive", "persistent"];
    let optimizers = losses.iter().map(|loss| json!({ "kind": "sgd", "loss": loss })).collect();
    let mut race = race(&config(&json!({ "kind": "crf", "data": data }), optimizers));
    race.step(200).unwrap();
    // A threshold gets Φ(−1) = 15.9% wrong.
    for (loss, scores) in losses.iter().zip(race.measure().unwrap()) {
        assert!(scores[0] >= 0.0 && scores[1] < 0.08, "{loss}: {scores:?}");
    }
}
