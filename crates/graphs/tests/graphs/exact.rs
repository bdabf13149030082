//! Exact inference against brute force and closed forms.

use crate::support::*;
use descent_lab_graphs::{Factor, Graph};
use descent_lab_settings::Value;

#[test]
fn random_graphs_match_brute_force() {
    for (seed, shape) in (0..400).flat_map(|seed| [(seed, Shape::Any), (seed, Shape::Directed)]) {
        let (graph, evidence) = random(seed, shape, 0.25 * (seed % 3) as f64);
        let truth = brute_force(&graph, &evidence);
        let orders = ["minFill", "minWeight", "listed"]
            .map(|order| options(&graph, &evidence, "elimination").with("order", order.into()));
        for options in
            ["exact", "junctionTree"].map(|method| options(&graph, &evidence, method)).iter().chain(&orders)
        {
            match (infer(&graph, options), &truth) {
                (Ok(answer), Some(truth)) => {
                    assert!((answer.log_z - truth.log_z).abs() < 1e-11, "seed {seed}");
                    assert!(distance(&answer.marginals, &truth.marginals) < 1e-12, "seed {seed}");
                }
                (Err(error), None) => assert!(error.to_string().contains("rule out"), "{error}"),
                (answer, _) => panic!("seed {seed}: {answer:?}"),
            }
        }
        let best = decode(&graph, &options(&graph, &evidence, "exact"));
        assert_eq!(best.is_ok(), truth.is_some());
        if let (Ok(best), Some(truth)) = (best, truth) {
            assert!(
                (best.score - truth.best_score).abs() < 1e-11
                    && (product(&graph, &best.states).ln() - best.score).abs() < 1e-11
            );
        }
    }
}

/// Each row of the table adds up to 3e-200, so Z = 2 (3e-200)ⁿ⁻¹.
#[test]
fn a_long_chain_does_not_underflow() {
    let count = 20_000;
    let link = |node| Factor { nodes: vec![node - 1, node], table: vec![2e-200, 1e-200, 1e-200, 2e-200] };
    let graph = Graph::new(nodes(&vec![2; count]), (1..count).map(link).collect(), None).unwrap();
    let answer = infer(&graph, &json(r#"{ "evidence": { "n0": "s1" } }"#)).unwrap();
    assert!((answer.log_z / (count - 1) as f64 - 3e-200f64.ln()).abs() < 1e-9);
    assert!((answer.marginals[2][1] - 5.0 / 9.0).abs() < 1e-12);
}

/// A thousand witnesses for each side leave the prior as it was, though either side alone is beyond a float's range.
#[test]
fn strong_evidence_on_both_sides_cancels() {
    let mut factors = vec![Factor { nodes: vec![0], table: vec![0.25, 0.75] }];
    factors.extend((1..=2000).map(|node| Factor { nodes: vec![0, node], table: vec![0.9, 0.1, 0.1, 0.9] }));
    let graph = Graph::new(nodes(&[2; 2001]), factors, None).unwrap();
    let evidence = (0..=2000).map(|node| (node > 0).then_some(usize::from(node > 1000))).collect();
    let answer = infer(&graph, &options(&graph, &evidence, "exact")).unwrap();
    assert!((answer.marginals[0][1] - 0.75).abs() < 1e-9);
    assert!((answer.log_z - 1000.0 * 0.09f64.ln()).abs() < 1e-8);
}

#[test]
fn a_wide_graph_is_refused_with_its_width_and_can_be_approximated() {
    let graph = grid(40, 2, 1);
    let refusal = infer(&graph, &Value::object([])).unwrap_err().to_string();
    assert!(refusal.contains("the width of its elimination is 40"), "{refusal}");
    assert_eq!(infer(&graph, &json(r#"{ "method": "lbp" }"#)).unwrap().converged, Some(true));
}

#[test]
fn bad_input_is_named() {
    let with = |factors: &str| {
        format!(
            r#"{{ "nodes": [{{ "name": "a", "states": ["no", "yes"] }}, {{ "name": "b", "states": 3 }}], {factors} }}"#
        )
    };
    for (factors, message) in [
        (
            r#""factors": [{ "nodes": ["a", "b"], "table": [1, 2] }]"#,
            r#"the table over "a", "b" has 2 entries, but must have 2 × 3 = 6"#,
        ),
        (r#""factors": [{ "nodes": ["a"], "table": [1, -2] }]"#, "has -2 at a = yes"),
        (r#""factors": [{ "nodes": ["c"], "table": [1] }]"#, r#"names "c", which is not a node"#),
        (
            r#""factors": [{ "nodes": ["a", "b"], "table": [[1, 2], [1, 2], [1, 2]] }]"#,
            "rows of the shape [2, 3]",
        ),
        (
            r#""directed": true, "factors": [{ "nodes": ["a", "b"], "table": [1, 0, 0, 1, 0, 0] }, { "nodes": ["b", "a"], "table": [1, 0, 1, 0, 1, 0] }]"#,
            "a → b → a",
        ),
        (
            r#""directed": true, "factors": [{ "nodes": ["a"], "table": [1, 0] }, { "nodes": ["a", "b"], "table": [1, 0, 0, 1, 1, 0] }]"#,
            r#"of "b", given a = yes, add up to 2"#,
        ),
    ] {
        let error = graph(&with(factors)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let graph = graph(&with(r#""factors": [{ "nodes": ["a"], "table": [1, 0] }]"#)).unwrap();
    for method in ["exact", "lbp", "gibbs"] {
        let options = json(r#"{ "evidence": { "a": "yes", "b": 1 } }"#).with("method", method.into());
        assert_eq!(
            infer(&graph, &options).unwrap_err().to_string(),
            "the evidence is impossible: the tables rule out a = yes"
        );
    }
}
