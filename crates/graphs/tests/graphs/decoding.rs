//! What theory promises of each decoder, against brute force.

use crate::support::*;

#[test]
fn no_decoder_passes_the_best_and_no_bound_is_under_it() {
    for seed in 0..150 {
        let (graph, evidence) = random(seed, Shape::Any, 0.2 * (seed % 2) as f64);
        let Some(truth) = brute_force(&graph, &evidence) else { continue };
        for method in ["icm", "greedy", "restarts", "blockIcm", "annealing", "maxProduct", "lp"] {
            let best =
                decode(&graph, &options(&graph, &evidence, method).with("sweeps", 120.into())).unwrap();
            assert!((product(&graph, &best.states).ln() - best.score).abs() < 1e-11, "{method}, seed {seed}");
            assert!(
                best.score <= truth.best_score + 1e-11
                    && best.bound.is_none_or(|bound| bound >= truth.best_score - 1e-8)
            );
        }
    }
}

#[test]
fn messages_and_blocks_are_exact_on_trees() {
    for seed in 0..100 {
        let (graph, evidence) = random(seed, Shape::Tree, 0.0);
        let truth = brute_force(&graph, &evidence).unwrap();
        for method in ["maxProduct", "lp", "blockIcm"] {
            let best = decode(&graph, &options(&graph, &evidence, method)).unwrap();
            assert!((best.score - truth.best_score).abs() < 1e-9, "{method}, seed {seed}");
        }
    }
}

/// With two states that prefer to agree, one cut is exact and the LP relaxation is tight.
#[test]
fn attractive_binary_grids_are_solved() {
    for seed in 0..10 {
        let (graph, evidence) = (grid(8, 2, seed), vec![None; 64]);
        let [exact, swap, lp] = ["exact", "swap", "lp"]
            .map(|method| decode(&graph, &options(&graph, &evidence, method)).unwrap());
        assert!(
            (swap.score - exact.score).abs() < 1e-9 && (lp.bound.unwrap() - exact.score).abs() < 1e-4,
            "seed {seed}"
        );
    }
}

#[test]
fn wider_searches_beat_plain_icm() {
    let total = |method| -> f64 {
        let score = |graph| decode(&graph, &options(&graph, &vec![None; 36], method)).unwrap().score;
        (0..20).map(|seed| score(grid(6, 3, seed))).sum()
    };
    for method in ["restarts", "annealing", "swap", "blockIcm"] {
        assert!(total(method) > total("icm") && total(method) <= total("exact") + 1e-9, "{method}");
    }
}
