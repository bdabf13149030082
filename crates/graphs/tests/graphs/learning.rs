//! Learning, against finite differences, brute force and counts made by hand.

use crate::support::*;
use descent_lab_graphs::{Example, Graph, Likelihood, Samples};

fn drawn(graph: &Graph, count: i32, hides: impl Fn(usize, usize) -> bool) -> Samples {
    let samples = graph.sample(&json(r#"{ "seed": 1 }"#).with("count", count.into()), &|_| Ok(())).unwrap();
    let hide = |(row, states): (usize, Vec<usize>)| {
        states.into_iter().enumerate().map(|(node, state)| (!hides(row, node)).then_some(state)).collect()
    };
    Samples(samples.into_iter().enumerate().map(hide).collect())
}

#[test]
fn the_loss_is_the_likelihood_and_the_gradient_its_slope() {
    for seed in 0..24 {
        let graph = random(seed, if seed % 2 == 0 { Shape::Directed } else { Shape::Any }, 0.0).0;
        let samples = drawn(&graph, 12, |row, node| (row + node) % 3 == 0);
        let likelihood = Likelihood::new(&graph, samples.clone(), seed % 4 < 2).unwrap();
        let weights = likelihood.start(seed);
        let mut gradient = vec![0.0; weights.len()];
        let loss = likelihood.evaluate(&weights, None, &mut gradient);
        let model = graph.with_tables(likelihood.tables(&weights)).unwrap();
        let log_z = |evidence| brute_force(&model, evidence).unwrap().log_z;
        let nothing = vec![None; graph.nodes().len()];
        assert!(
            (loss - log_z(&nothing) + samples.0.iter().map(log_z).sum::<f64>() / 12.0).abs() < 1e-10,
            "seed {seed}"
        );
        for (index, slope) in gradient.iter().enumerate().take(30) {
            let at = |shift: f64| {
                let mut moved = weights.clone();
                moved[index] += shift;
                likelihood.evaluate(&moved, None, &mut vec![0.0; weights.len()])
            };
            assert!(((at(1e-5) - at(-1e-5)) / 2e-5 - slope).abs() < 1e-7, "seed {seed}");
        }
    }
}

#[test]
fn counting_ends_where_the_gradient_is_zero() {
    for (example, tied, has_gaps) in [
        (Example::Weather, true, false),
        (Example::Weather, false, true),
        (Example::Friends, false, false),
        (Example::Friends, true, true),
    ] {
        let graph = example.graph().unwrap();
        let likelihood =
            Likelihood::new(&graph, drawn(&graph, 300, |row, node| has_gaps && row % 20 == node), tied)
                .unwrap();
        let weights = likelihood.count(0.0, 1, 2000, &|_| Ok(())).unwrap();
        let mut gradient = vec![0.0; weights.len()];
        likelihood.evaluate(&weights, None, &mut gradient);
        assert!(gradient.iter().all(|slope| slope.abs() < 1e-5), "{example:?}: {gradient:?}");
        // The friends' tables differ, so tied ones cannot come near them.
        assert_eq!(
            likelihood.true_loss(&weights).unwrap()[1] < 0.1,
            (example, tied) != (Example::Friends, true)
        );
    }
}

#[test]
fn cells_are_counted_with_the_pseudo_count() {
    let graph = Example::NewDirected.graph().unwrap();
    let rows = |cells: &[&'static str]| {
        cells
            .iter()
            .enumerate()
            .map(|(row, &cell)| (format!("line {}", row + 2), vec!["7", cell]))
            .collect::<Vec<_>>()
    };
    let samples = Samples::from_cells(&graph, &["", "A"], rows(&["yes", " YES", "no", "yes"])).unwrap();
    let likelihood = Likelihood::new(&graph, samples, false).unwrap();
    let table = &likelihood.tables(&likelihood.count(1.0, 0, 1, &|_| Ok(())).unwrap())[0];
    assert!((table[1] - 4.0 / 6.0).abs() < 1e-12);
    let error = Samples::from_cells(&graph, &["", "A"], rows(&["yes", "maybe"])).unwrap_err();
    assert!(error.to_string().starts_with(r#"line 3 gives "A" the state "maybe""#));
}
