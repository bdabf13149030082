//! Contours and rates of convergence, against geometry and the textbook formulas.

use descent_lab::surface::{HeightGrid, LinearRule};

/// The points of each loop of a contour's path.
fn loops(path: &str) -> Vec<Vec<[f64; 2]>> {
    let point = |text: &str| text.split_once(' ').map(|(x, y)| [x, y].map(|at| at.parse().unwrap())).unwrap();
    path.split_terminator('Z').map(|ring| ring[1..].split('L').map(point).collect()).collect()
}

#[test]
fn the_contour_of_two_bowls_is_two_circles() {
    let nearest = |x: f64, y: f64| (x - 0.25).hypot(y - 0.5).min((x - 0.75).hypot(y - 0.5));
    let map = HeightGrid::sample([[0.0, 1.0]; 2], [81, 61], nearest).contours_at(&[0.2]);
    let rings = loops(&map.levels[0].path);
    assert_eq!(rings.len(), 2);
    for ring in rings {
        assert!(ring.iter().all(|&[x, y]| (nearest(x, y) - 0.2).abs() < 1e-3));
        // The shoelace formula gives a circle's area only if the points are in order.
        let next = ring.iter().cycle().skip(1);
        let area: f64 = ring.iter().zip(next).map(|([x, y], [u, v])| (x * v - y * u) / 2.0).sum();
        assert!((area.abs() - std::f64::consts::PI * 0.04).abs() < 1e-3);
    }
}

#[test]
fn where_a_function_has_no_value_it_lies_below_no_contour() {
    let map = HeightGrid::sample([[-1.0, 1.0]; 2], [41, 41], |x, y| x.sqrt() + y).contours();
    assert!(map.levels.len() > 5);
    let points = map.levels.iter().flat_map(|level| loops(&level.path)).flatten();
    assert!(points.map(|[x, _]| x).fold(1.0, f64::min) > 0.5 - 1.0 / 40.0);
}

#[test]
fn the_best_rates_are_those_of_the_textbooks() {
    // Polyak 1964: descent reaches (κ − 1) / (κ + 1), and the heavy ball (√κ − 1) / (√κ + 1).
    let (condition, root) = (25.0_f64, 5.0_f64);
    let curvatures = [condition.recip(), 1.0];
    let descent = LinearRule::Momentum.rate(2.0 / (1.0 + condition.recip()), 0.0, curvatures);
    assert!((descent - 24.0 / 26.0).abs() < 1e-12);
    let best = (root - 1.0) / (root + 1.0);
    let heavy = LinearRule::Momentum.rate(4.0 / (1.0 + root.recip()).powi(2), best * best, curvatures);
    assert!((heavy - best).abs() < 1e-6);
    // Nesterov 2004: with a step of 1 / L and this momentum, the rate is 1 − 1 / √κ.
    assert!((LinearRule::Nesterov.rate(1.0, best, curvatures) - 0.8).abs() < 1e-6);
}

#[test]
fn the_real_rules_show_the_predicted_rate() {
    for rule in [LinearRule::Momentum, LinearRule::Nesterov] {
        for (step, momentum) in
            (1..20).flat_map(|i| (0..10).map(move |j| (0.21 * f64::from(i), 0.1 * f64::from(j))))
        {
            let curvatures = [0.05, 1.0];
            let (predicted, measured) = (
                rule.rate(step, momentum, curvatures),
                rule.measured_rate(step, momentum, curvatures).unwrap(),
            );
            // Near a double root the error is t·ρᵗ, and doubling t over 60 steps looks like 2^(1/60) = 1.012.
            assert!(
                (measured / predicted - 1.0).abs() < 0.03,
                "{rule:?} at {step}, {momentum}: {measured} and {predicted}"
            );
        }
    }
}

#[test]
fn the_measured_edge_of_stability_lies_on_the_predicted_one() {
    for rule in [LinearRule::Momentum, LinearRule::Nesterov] {
        let map = rule.stability_map([0.05, 1.0]);
        let [[_, longest], [_, most]] = map.ranges;
        let edge =
            loops(&map.measured.levels[0].path).concat().into_iter().map(|[x, y]| [x * longest, y * most]);
        // Next to a momentum of 1, or a step of 0, a run is too slow for its rate to be measured in 180 steps.
        let edge: Vec<_> =
            edge.filter(|&[step, momentum]| step > 0.2 && (0.0..0.9).contains(&momentum)).collect();
        assert!(edge.len() > 40);
        for [step, momentum] in edge {
            let look_ahead = if rule == LinearRule::Nesterov { 1.0 + 2.0 * momentum } else { 1.0 };
            // The runs are 0.05 apart in step size.
            assert!(
                (step - 2.0 * (1.0 + momentum) / look_ahead).abs() < 0.05,
                "{rule:?} at {step}, {momentum}"
            );
        }
    }
}
