//! Data that are not the noisy X: tiles of a real image, whose labels are bands of its smoothed shades.

use crate::support::{Json, assert_close, config, json, merged, race, racers};
use descent_lab::crf::{Budget, CrfProblem, Inference, Loss, Method, Subject};
use descent_lab::imaging::{blur, samples};
use std::any::Any;

const SIDE: usize = 32;

/// Six tiles of the brain slice in three labels, and the least error of any rule on a pixel's own shade.
fn tiles() -> (Json, f64) {
    let image = samples::brain().second;
    let smooth = blur(&image, 2.0);
    let places = |tile: usize| {
        (0..SIDE * SIDE).map(move |at| (20 + 32 * (tile % 3) + at % SIDE, 60 + 70 * (tile / 3) + at / SIDE))
    };
    let label = |(x, y)| usize::from(smooth.at(x, y) > 30.0) + usize::from(smooth.at(x, y) > 45.0);
    let mut counts = [[0; 3]; 256];
    (0..6).flat_map(places).for_each(|(x, y)| counts[image.at(x, y) as usize][label((x, y))] += 1);
    let right: usize = counts.iter().map(|counts| counts.iter().max().unwrap()).sum();
    let observed: Vec<Vec<_>> =
        (0..6).map(|tile| places(tile).map(|(x, y)| image.at(x, y)).collect()).collect();
    let labels: Vec<Vec<_>> = (0..6).map(|tile| places(tile).map(label).collect()).collect();
    let data = json!({ "width": SIDE, "height": SIDE, "observed": observed, "labels": labels });
    (json!({ "kind": "crf", "data": data }), 1.0 - right as f64 / (6 * SIDE * SIDE) as f64)
}

fn errors(problem: &Json, kinds: &[&str], cost: u64) -> Vec<f64> {
    let mut race = race(&config(problem, racers(kinds)));
    race.advance_to(cost).unwrap();
    race.measure().unwrap().iter().map(|scores| scores[1]).collect()
}

#[test]
fn every_trainer_beats_the_best_threshold_and_the_surroundings_help_further() {
    let (problem, threshold) = tiles();
    let plain = errors(&problem, &["lbfgs", "hybrid", "sgd"], 300);
    assert!(plain.iter().all(|&error| error < threshold), "{plain:?} against {threshold}");
    let photo = errors(&merged(&problem, json!({ "features": "photo" })), &["lbfgs"], 200);
    assert!(photo[0] < plain[0] / 2.0, "{photo:?} against {plain:?}");
}

#[test]
fn lbfgs_does_as_well_as_sgd_on_a_very_noisy_target() {
    let errors = errors(
        &json!({ "kind": "crf", "data": "target", "noise": 0.75, "imageCount": 8 }),
        &["lbfgs", "sgd"],
        300,
    );
    // Half a percent is the standard error of a share of these 8,192 pixels.
    assert!(errors[0] < errors[1] + 0.005, "{errors:?}");
}

#[test]
fn a_bethe_nll_that_is_negative_is_never_a_score() {
    // The left column leans to label 1 and all else to 0. The sweep starts there, and so sticks in label 1.
    let observed: Vec<_> = (0..64).map(|pixel| f64::from(pixel % 8 == 0)).collect();
    let data = json!({ "width": 8, "height": 8, "observed": [observed], "labels": [vec![0; 64]] });
    let start = [0.3, -0.6, 5.0, 0.0, 0.0];
    let problem = json!({ "kind": "crf", "data": data, "inference": "lbp", "start": start });
    let mut race = race(&config(&problem, racers(&["sgd"])));
    let nll = race.measure().unwrap()[0][0];
    let crf = (&*race.config().problem as &dyn Any).downcast_ref::<CrfProblem>().unwrap().crf();
    let [bethe, bound] = [Inference::Lbp, Inference::Trbp].map(|inference| {
        let method = Method { inference, ..Method::new(Loss::Likelihood, Budget::QUICK) };
        crf.evaluate(&start, &method, 0.0).unwrap().value.unwrap()
    });
    assert!(bethe < -1.0 && bound >= 0.0, "{bethe}, {bound}");
    assert_close(&[nll], &[bound], 1e-9, "the score");
}

#[test]
fn racers_share_one_nll_and_each_has_the_wrong_pixels_of_its_own_inference() {
    let (start, inferences) =
        ([-0.3, -1.4, 1.5, 0.0, 0.0], [Inference::Lbp, Inference::Trbp, Inference::MeanField]);
    let optimizers =
        ["lbp", "trbp", "meanField"].iter().map(|key| json!({ "kind": "sgd", "inference": key })).collect();
    let mut race = race(&config(&json!({ "kind": "crf", "imageCount": 1, "start": start }), optimizers));
    let scores = race.measure().unwrap();
    let crf = (&*race.config().problem as &dyn Any).downcast_ref::<CrfProblem>().unwrap().crf();
    for (inference, own) in inferences.into_iter().zip(&scores) {
        let marginals = crf.infer(&start, &Subject::Index(0), inference, Budget::PRECISE).unwrap().values;
        let wrong = marginals
            .chunks(2)
            .zip(crf.training()[0].labels())
            .filter(|(p, label)| p[usize::from(**label)] < 0.5);
        assert_eq!(**own, [scores[0][0], wrong.count() as f64 / 1024.0]);
    }
    assert!(scores[0][1] != scores[1][1] && scores[0][1] != scores[2][1], "{scores:?}");
}
