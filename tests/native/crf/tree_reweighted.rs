//! Tree-reweighted belief propagation, against brute force, and its SIMD kernel against its plain twin.

use super::fields::{TIGHT, brute_force, for_random_fields};
use super::{assert_close, normals, random_crf, seeded};
use descent_lab::crf::{Budget, EdgeFeatures, GridCrf, Inference, Loss, Method, Subject};

#[test]
fn it_bounds_log_z_from_above_and_no_sweep_raises_the_bound() {
    for strength in [0.5, 3.0, 100.0] {
        for_random_fields(60, 6, strength, |graph, field, random| {
            let bounds = [1, 2, 3, 200].map(|max_sweeps| {
                Inference::Trbp.run(field, Budget { max_sweeps, ..TIGHT }, random).unwrap().log_z
            });
            let falling = [&bounds[..], &[brute_force(graph, field).log_z]].concat();
            assert!(falling.is_sorted_by(|a, b| *a >= b - 1e-10), "{falling:?}");
        });
    }
}

/// What the general model, which has no kernel, says of the first image.
fn plain(crf: &GridCrf, weights: &[f64], inference: Inference) -> (f64, Vec<f64>) {
    let example = crf.example(&Subject::Index(0)).unwrap();
    let found =
        inference.run(&crf.model().potentials(weights, &example).unwrap(), TIGHT, &mut seeded(0)).unwrap();
    (found.log_z, found.marginals.node)
}

#[test]
fn the_kernel_finds_the_plain_twin_s_bound_in_both_precisions() {
    let random = &mut seeded(1);
    for size in [[2, 2], [3, 4], [2, 13], [13, 3], [7, 9]] {
        for (labels, features) in
            [(2, EdgeFeatures::Intensities), (3, EdgeFeatures::Contrast), (8, EdgeFeatures::Gaussian)]
        {
            let crf = random_crf(random, size, labels, features);
            let weights = normals(random, crf.weight_names().len(), 0.6);
            let (log_z, marginals) = plain(&crf, &weights, Inference::Trbp);
            for (tolerance, error) in [(1e-11, 1e-8), (1e-5, 1e-4)] {
                let budget = Budget { tolerance, max_sweeps: 999 };
                let found = crf.infer(&weights, &Subject::Index(0), Inference::Trbp, budget).unwrap();
                assert!(found.converged, "{size:?}, {labels} labels");
                assert_close(&[found.log_z], &[log_z], error, "log Z");
                assert_close(&found.values, &marginals, error, "the marginals");
            }
        }
    }
}

/// The scales pass the range of single precision, and then that of double.
#[test]
fn the_kernel_s_bound_holds_at_any_weights_and_after_any_sweep() {
    let random = &mut seeded(2);
    for (round, scale) in (0..120).zip([0.3, 1.0, 3.0, 20.0, 200.0, 1e5].into_iter().cycle()) {
        let (size, labels) = [([3, 4], 2), ([2, 5], 2), ([3, 2], 4), ([2, 2], 7)][round / 6 % 4];
        let crf = random_crf(random, size, labels, EdgeFeatures::Intensities);
        let weights = normals(random, crf.weight_names().len(), scale);
        let (exact, _) = plain(&crf, &weights, Inference::Exact);
        for budget in [1, 2, 100].map(|max_sweeps| Budget { max_sweeps, ..Budget::QUICK }) {
            let found = crf.infer(&weights, &Subject::Index(0), Inference::Trbp, budget).unwrap().log_z;
            assert!(found >= exact - 1e-5 * (1.0 + exact.abs()), "{found} < {exact} at {weights:?}");
            let method = Method { inference: Inference::Trbp, ..Method::new(Loss::Likelihood, budget) };
            assert!(crf.evaluate(&weights, &method, 0.0).unwrap().value.unwrap() >= 0.0);
        }
    }
}
