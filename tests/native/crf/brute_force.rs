//! Small random graphs with 2 to 4 labels. Expected values come from a sum over every labelling.

use super::fields::{TIGHT, assert_gradient, brute_force, for_random_fields, labellings, random_graph};
use super::{assert_close, normals, random_crf, seeded};
use descent_lab::crf::{
    Budget, Decoder, EdgeFeatures, Example, Graph, Inference, Loss, Method, Model, Potentials,
};
use descent_lab::random::Generator;
use ndarray::{Array2, Array3, Array4};
use rand::RngExt;
use std::sync::Arc;

fn assert_exact(inference: Inference, graph: &Graph, field: &Potentials, random: &mut Generator) {
    let (found, truth) = (inference.run(field, TIGHT, random).unwrap(), brute_force(graph, field));
    assert!(found.converged);
    assert_close(&[found.log_z], &[truth.log_z], 1e-10, "log Z");
    assert_close(&found.marginals.node, &truth.node, 1e-10, "node marginals");
    assert_close(&found.marginals.edge, &truth.edge, 1e-10, "edge marginals");
}

#[test]
fn belief_propagation_is_exact_on_trees() {
    for inference in [Inference::Lbp, Inference::Trbp] {
        for_random_fields(90, 0, 2.0, |graph, field, random| assert_exact(inference, graph, field, random));
    }
}

#[test]
fn exact_inference_is_exact_with_and_without_loops() {
    for (loops, strength) in [(0, 2.0), (5, 2.0), (0, 500.0), (5, 500.0)] {
        for_random_fields(45, loops, strength, |graph, field, random| {
            assert_exact(Inference::Exact, graph, field, random)
        });
    }
}

#[test]
fn mean_field_bounds_log_z_from_below_at_every_sweep() {
    for_random_fields(90, 4, 1.5, |graph, field, random| {
        let bounds = [1, 2, 1000].map(|max_sweeps| {
            Inference::MeanField.run(field, Budget { max_sweeps, ..TIGHT }, random).unwrap().log_z
        });
        let rising = [bounds[0], bounds[1], bounds[2], brute_force(graph, field).log_z];
        assert!(rising.is_sorted_by(|a, b| *a <= b + 1e-12), "{rising:?}");
    });
}

#[test]
fn gibbs_marginals_approach_the_exact_ones() {
    for_random_fields(15, 3, 0.6, |graph, field, random| {
        let truth = brute_force(graph, field);
        for (max_sweeps, error) in [(400, 0.15), (40_000, 0.015)] {
            let found = Inference::Gibbs.run(field, Budget { max_sweeps, ..TIGHT }, random).unwrap();
            assert_close(&found.marginals.node, &truth.node, error, "node marginals");
            assert_close(&found.marginals.edge, &truth.edge, error, "edge marginals");
            assert!(found.converged || max_sweeps == 400);
        }
    });
}

#[test]
fn gibbs_chains_that_are_stuck_apart_have_not_converged() {
    let edges: Vec<_> = (0..20).map(|pair| [2 * pair, 2 * pair + 1]).collect();
    let graph = Graph::new(40, &edges).unwrap();
    let field = Potentials::new(&graph, 2, vec![0.0; 80], [50.0, 0.0, 0.0, 50.0].repeat(20)).unwrap();
    assert!(!Inference::Gibbs.run(&field, Budget::PRECISE, &mut seeded(1)).unwrap().converged);
}

#[test]
fn graph_cut_is_optimal_on_any_submodular_table() {
    for seed in 0..400 {
        let random = &mut seeded(seed);
        let graph = random_graph(random, 8);
        // Every other field has whole scores, and so has ties.
        let round = |scores: Vec<f64>| {
            scores.iter().map(|s| if seed % 2 == 0 { s.round() } else { *s }).collect::<Vec<_>>()
        };
        let mut edge = round(normals(random, 4 * graph.edge_count(), 1.0));
        for table in edge.chunks_mut(4).filter(|t| t[0] + t[3] < t[1] + t[2]) {
            table.swap(0, 1);
            table.swap(2, 3);
        }
        let field =
            Potentials::new(&graph, 2, round(normals(random, 2 * graph.node_count(), 1.5)), edge).unwrap();
        let found = Decoder::GraphCut.run(&field, TIGHT).unwrap();
        assert_close(&[found.score], &[brute_force(&graph, &field).best_score], 1e-12, "the score");
    }
}

#[test]
fn graph_cut_says_why_it_cannot_run() {
    let graph = Graph::new(2, &[[0, 1]]).unwrap();
    let reason = |k: usize, edge| {
        Decoder::GraphCut
            .run(&Potentials::new(&graph, k, vec![0.0; 2 * k], edge).unwrap(), TIGHT)
            .unwrap_err()
            .to_string()
    };
    assert!(reason(2, vec![0.0, 1.0, 1.0, 0.0]).contains("submodular"));
    assert!(reason(3, vec![0.0; 9]).contains("2 labels"));
}

/// The factor is that of Boykov, Veksler and Zabih (2001), theorem 6.1, for costs that are not negative.
#[test]
fn alpha_expansion_is_within_twice_the_least_cost_and_no_move_improves_it() {
    for seed in 0..200 {
        let random = &mut seeded(seed);
        let (graph, k) = (random_graph(random, 8), 2 + seed as usize % 3);
        let node = (0..graph.node_count() * k).map(|_| -random.random_range(0.0..3.0)).collect();
        let mut edge = Vec::new();
        for cost in (0..graph.edge_count()).map(|_| random.random_range(0.0..2.0)) {
            edge.extend((0..k * k).map(|at| if at / k == at % k { 0.0 } else { -cost }));
        }
        let field = Potentials::new(&graph, k, node, edge).unwrap();
        let (found, best) =
            (Decoder::AlphaExpansion.run(&field, TIGHT).unwrap(), brute_force(&graph, &field));
        assert!(-found.score <= 2.0 * -best.best_score + 1e-12, "seed {seed}");
        for (nodes, _, score) in labellings(&graph, &field) {
            let switched =
                nodes.iter().zip(&found.labels).filter(|&(at, &label)| at % k != usize::from(label));
            let targets: Vec<_> = switched.map(|(at, _)| at % k).collect();
            let is_one_move = targets.iter().all(|&target| target == targets[0]);
            assert!(!is_one_move || score <= found.score + 1e-12, "seed {seed}");
        }
        assert!(k == 2 || Decoder::Auto.run(&field, TIGHT).unwrap().labels == found.labels);
    }
}

#[test]
fn exact_decoding_is_optimal_and_so_is_max_product_on_trees() {
    for (decoder, loops) in
        [(Decoder::Exact, 0), (Decoder::Exact, 5), (Decoder::MaxProduct, 0), (Decoder::Auto, 0)]
    {
        for_random_fields(60, loops, 1.0, |graph, field, _| {
            // Whole scores make ties, which a decoder must break consistently.
            let [node, edge] =
                [&field.scores().node, &field.scores().edge].map(|s| s.iter().map(|s| s.round()).collect());
            for field in [field, &Potentials::new(graph, field.label_count(), node, edge).unwrap()] {
                let found = decoder.run(field, TIGHT).unwrap();
                assert_close(&[found.score], &[brute_force(graph, field).best_score], 1e-12, "the score");
            }
        });
    }
}

#[test]
fn no_single_change_improves_on_icm() {
    for_random_fields(60, 5, 1.0, |graph, field, _| {
        let found = Decoder::Icm.run(field, TIGHT).unwrap();
        for (node, label) in
            (0..graph.node_count()).flat_map(|i| (0..field.label_count() as u8).map(move |l| (i, l)))
        {
            let mut changed = found.labels.clone();
            changed[node] = label;
            assert!(field.score(&changed).unwrap() <= found.score + 1e-12);
        }
    });
}

#[test]
fn the_max_margin_loss_is_the_worst_violation() {
    for_random_fields(60, 4, 1.0, |graph, field, random| {
        let (k, truth) = (field.label_count(), vec![1; graph.node_count()]);
        let violations = labellings(graph, field).into_iter().map(|(nodes, _, score)| {
            score + nodes.iter().filter(|&at| at % k != 1).count() as f64 - field.score(&truth).unwrap()
        });
        let method = Method { decoder: Decoder::Exact, ..Method::new(Loss::MaxMargin, TIGHT) };
        let found = method.slope(field, &truth, &mut Vec::new(), random).unwrap();
        assert_close(&[found.value.unwrap()], &[violations.fold(0.0, f64::max)], 1e-12, "the loss");
    });
}

#[test]
fn a_persistent_chain_s_mean_slope_is_the_likelihood_s() {
    for_random_fields(6, 3, 0.5, |graph, field, random| {
        let (truth, mut chain, steps) = (vec![0; graph.node_count()], Vec::new(), 20_000);
        let exact = Method { inference: Inference::Exact, ..Method::new(Loss::Likelihood, TIGHT) };
        let expected = exact.slope(field, &truth, &mut Vec::new(), random).unwrap().table.edge;
        let mut mean = vec![0.0; expected.len()];
        for _ in 0..steps {
            let slope =
                Method::new(Loss::Persistent, TIGHT).slope(field, &truth, &mut chain, random).unwrap();
            mean.iter_mut().zip(slope.table.edge).for_each(|(mean, slope)| *mean += slope / f64::from(steps));
        }
        assert_close(&mean, &expected, 0.025, "the mean slope");
    });
}

fn methods_with_a_value() -> [Method; 6] {
    let likelihood = |inference| Method { inference, ..Method::new(Loss::Likelihood, TIGHT) };
    let margin = Method { decoder: Decoder::Exact, ..Method::new(Loss::MaxMargin, TIGHT) };
    let [exact, lbp, trbp, mean_field] =
        [Inference::Exact, Inference::Lbp, Inference::Trbp, Inference::MeanField].map(likelihood);
    [exact, lbp, trbp, mean_field, Method::new(Loss::Pseudo, TIGHT), margin]
}

#[test]
fn gradients_match_finite_differences_under_any_tying() {
    for seed in 0..24 {
        let random = &mut seeded(seed);
        let (graph, k) = (Arc::new(random_graph(random, 3)), 2 + seed as usize % 3);
        let (nodes, edges) = (graph.node_count(), graph.edge_count());
        let (node_rows, edge_rows) = if seed % 2 == 0 { (1, 1) } else { (nodes, edges) };
        let mut entry = || random.random_bool(0.8).then(|| random.random_range(0..6));
        let node_map = Array3::from_shape_simple_fn((node_rows, k, 3), &mut entry);
        let model =
            Model::new(&node_map, &Array4::from_shape_simple_fn((edge_rows, k, k, 2), entry)).unwrap();
        let example = Example {
            graph,
            node_features: Array2::from_shape_vec((nodes, 3), normals(random, nodes * 3, 1.0)).unwrap(),
            edge_features: Array2::from_shape_vec((edges, 2), normals(random, edges * 2, 1.0)).unwrap(),
        };
        let truth: Vec<_> = (0..nodes).map(|_| random.random_range(0..k as u8)).collect();
        let weights = normals(random, model.weight_count(), 0.3);
        for method in methods_with_a_value() {
            let loss = |weights: &[f64]| {
                let field = model.potentials(weights, &example).unwrap();
                let slope = method.slope(&field, &truth, &mut Vec::new(), &mut seeded(0)).unwrap();
                (slope.value.unwrap(), model.gradient(&example, &slope.table).unwrap())
            };
            assert_gradient(&weights, loss, &format!("seed {seed}, {method:?}"));
        }
    }
}

#[test]
fn gradients_on_grids_match_finite_differences_with_l2() {
    let random = &mut seeded(7);
    for (labels, features) in
        [(2, EdgeFeatures::Intensities), (3, EdgeFeatures::Contrast), (4, EdgeFeatures::Intensities)]
    {
        let crf = random_crf(random, [3, 2], labels, features);
        let weights = normals(random, crf.weight_names().len(), 0.4);
        for method in methods_with_a_value() {
            let loss = |weights: &[f64]| {
                crf.evaluate(weights, &method, 1.5).map(|e| (e.value.unwrap(), e.gradient)).unwrap()
            };
            assert_gradient(&weights, loss, &format!("{labels} labels, {method:?}"));
        }
    }
}
