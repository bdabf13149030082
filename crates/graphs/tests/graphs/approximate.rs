//! What theory promises of each approximate method, against brute force.

use crate::support::*;

#[test]
fn belief_propagation_is_exact_on_trees() {
    for seed in 0..150 {
        let (graph, evidence) = random(seed, Shape::Tree, 0.2 * (seed % 2) as f64);
        let Some(truth) = brute_force(&graph, &evidence) else { continue };
        for method in ["lbp", "trbp"] {
            let answer = infer(&graph, &options(&graph, &evidence, method)).unwrap();
            assert!(distance(&answer.marginals, &truth.marginals) < 1e-7, "{method}, seed {seed}");
            assert!((answer.log_z - truth.log_z).abs() < 1e-6, "{method}, seed {seed}");
        }
    }
}

#[test]
fn mean_field_and_tree_reweighting_bracket_log_z() {
    for seed in 0..150 {
        let (graph, evidence) = random(seed, Shape::Any, 0.1 * (seed % 2) as f64);
        let Some(truth) = brute_force(&graph, &evidence) else { continue };
        let [lower, upper] =
            ["meanField", "trbp"].map(|method| infer(&graph, &options(&graph, &evidence, method)).unwrap());
        assert!(lower.log_z <= truth.log_z + 1e-9 && lower.log_z > truth.log_z - 10.0, "seed {seed}");
        assert!(upper.converged == Some(true) || seed % 2 == 1, "seed {seed}");
        assert!(upper.converged == Some(false) || upper.log_z >= truth.log_z - 1e-6, "seed {seed}");
    }
}

/// 8000 independent draws have a standard error of at most 0.006. Chains, weights and rejections widen it.
#[test]
fn samplers_find_the_marginals_even_across_zeros() {
    for seed in 0..24 {
        let shape = if seed % 2 == 0 { Shape::Directed } else { Shape::Any };
        let (graph, evidence) = random(seed, shape, 0.3 * (seed / 2 % 2) as f64);
        let Some(truth) = brute_force(&graph, &evidence) else { continue };
        let weighted = ["exactSamples", "importance"]
            .into_iter()
            .chain((shape == Shape::Directed).then_some("rejection"));
        for method in ["gibbs", "blockGibbs", "metropolis"].into_iter().chain(weighted) {
            let answer =
                infer(&graph, &options(&graph, &evidence, method).with("sweeps", 8000.into())).unwrap();
            let allowed = answer.effective_samples.map_or(0.05, |count| 2.5 / count.sqrt());
            assert!(distance(&answer.marginals, &truth.marginals) < allowed, "{method}, seed {seed}");
            assert!(
                answer.effective_samples.is_none() || (answer.log_z - truth.log_z).abs() < 2.0 * allowed,
                "{method}, seed {seed}"
            );
        }
    }
}

#[test]
fn samples_agree_with_the_evidence_and_repeat_by_seed() {
    for seed in 0..20 {
        let (graph, evidence) = random(seed, Shape::Directed, 0.2);
        let Some(truth) = brute_force(&graph, &evidence) else { continue };
        let draw = || {
            graph
                .sample(&options(&graph, &evidence, "exact").with("count", 4000.into()), &|_| Ok(()))
                .unwrap()
        };
        let (samples, mut shares) =
            (draw(), truth.marginals.iter().map(|marginal| vec![0.0; marginal.len()]).collect::<Vec<_>>());
        for states in &samples {
            assert!(product(&graph, states) > 0.0);
            shares.iter_mut().zip(states).for_each(|(share, &state)| share[state] += 1.0 / 4000.0);
        }
        assert!(distance(&shares, &truth.marginals) < 0.035, "seed {seed}");
        assert_eq!(samples, draw());
    }
}

#[test]
fn forward_sampling_refuses_evidence_that_it_would_ignore() {
    let graph = descent_lab_graphs::Example::Late.graph().unwrap();
    let error =
        infer(&graph, &json(r#"{ "method": "forward", "evidence": { "Late": "yes" } }"#)).unwrap_err();
    assert!(error.to_string().contains(r#"cannot heed evidence on "Late""#), "{error}");
}
