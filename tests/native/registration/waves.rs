//! Wave images against the theory of the model, and the tuned renderer against the plain one.

use crate::support::{config, json, race, racers};
use descent_lab::Race;
use descent_lab::imaging::{Image, Waves};
use descent_lab::registration::RegistrationProblem;
use std::any::Any;

fn problem_of(race: &Race) -> &RegistrationProblem {
    (&*race.config().problem as &dyn Any).downcast_ref().unwrap()
}

/// The mean product of pixels that lie `[dx, dy]` apart.
fn covariance(images: &[Image], [dx, dy]: [usize; 2]) -> f64 {
    let size = images[0].width();
    let places = || (0..size - dy).flat_map(|y| (0..size - dx).map(move |x| (x, y)));
    let products =
        images.iter().flat_map(|z| places().map(|(x, y)| f64::from(z.at(x, y) * z.at(x + dx, y + dy))));
    products.sum::<f64>() / (images.len() * (size - dx) * (size - dy)) as f64
}

fn mean_square_difference(a: &Image, b: &Image) -> f64 {
    let squares: Vec<f64> = a
        .data()
        .iter()
        .zip(b.data())
        .map(|(a, b)| f64::from(a - b).powi(2))
        .filter(|d| !d.is_nan())
        .collect();
    squares.iter().sum::<f64>() / squares.len() as f64
}

#[test]
fn the_variance_is_one_and_the_correlation_is_gaussian() {
    for (radius, size) in [(4, 64), (16, 256)] {
        let render = |seed| Waves { seed, radius: radius as f64 }.render_similar(size, [0.0; 2], [1.0, 0.0]);
        let images: Vec<_> = (0..60).map(render).collect();
        // About 10,000 independent patches give a standard error near 0.015.
        for lag in [[0, 0], [radius / 2, 0], [0, radius], [radius / 2, radius / 2], [2 * radius, 0]] {
            let expected = (-((lag[0] * lag[0] + lag[1] * lag[1]) as f64) / (radius * radius) as f64).exp();
            let found = covariance(&images, lag);
            assert!((found - expected).abs() < 0.04, "R = {radius}, lag {lag:?}: {found}, not {expected}");
        }
    }
}

#[test]
fn the_tuned_renderer_matches_the_plain_one() {
    for (seed, (radius, size)) in (0..).zip([(2.0, 24), (7.5, 41), (16.0, 50), (32.0, 90), (500.0, 33)]) {
        for [a, b] in [[1.0, 0.0], [1.06, -0.32], [-0.1, 0.3], [0.0, 3.0]] {
            let waves = Waves { seed, radius };
            let plain = waves.render(size, |x, y| [-20.5 + a * x - b * y, 7.0 + b * x + a * y]);
            let tuned = waves.render_similar(size, [-20.5, 7.0], [a, b]);
            let worst = plain.data().iter().zip(tuned.data()).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
            assert!(worst < 3e-4, "R = {radius}, [{a}, {b}]: {worst}");
        }
    }
}

#[test]
fn the_true_motion_lays_the_moving_image_on_the_fixed_one() {
    for model in ["translation", "rigid", "similarity", "affine", "projective"] {
        let problem =
            json!({ "kind": "registration", "model": model, "size": 64, "radius": 16, "snr": null });
        let race = race(&config(&problem, racers(&["sgd"])));
        let problem = problem_of(&race);
        let laid = problem.warped(&problem.pair.truth.unwrap());
        assert!(mean_square_difference(&laid, &problem.pair.fixed) < 1e-4, "{model}");
        assert!(mean_square_difference(&problem.pair.moving, &problem.pair.fixed) > 0.05, "{model}");
    }
}

#[test]
fn each_image_has_its_own_noise_of_variance_one_over_q() {
    let [clean, noisy] = [json!(null), json!(2)].map(|snr| {
        race(&config(&json!({ "kind": "registration", "snr": snr, "truth": [0, 0, 0, 1] }), racers(&["sgd"])))
    });
    let (clean, noisy) = (&problem_of(&clean).pair, &problem_of(&noisy).pair);
    for (a, b, expected) in [
        (&clean.fixed, &noisy.fixed, 0.5),
        (&clean.moving, &noisy.moving, 0.5),
        (&noisy.fixed, &noisy.moving, 1.0),
    ] {
        assert!((mean_square_difference(a, b) / expected - 1.0).abs() < 0.02);
    }
}
