//! The SIMD kernel against plain belief propagation on the general model.

use super::{assert_close, normals, random_crf, seeded};
use descent_lab::crf::{Budget, EdgeFeatures, GridCrf, Inference, Loss, Method, Subject};

const SIZES: [[usize; 2]; 9] = [[1, 1], [1, 9], [9, 1], [2, 2], [3, 4], [4, 5], [2, 13], [13, 3], [7, 8]];

/// Compares marginals on the first image, and the loss with its gradient on both.
fn compare(crf: &GridCrf, weights: &[f64], budget: Budget, tolerance: f64, what: &str) {
    let plain_budget = Budget { tolerance: budget.tolerance.min(1e-10), ..budget };
    let (mut value, mut gradient) = (0.0, vec![0.0; weights.len()]);
    for (index, picture) in crf.training().iter().enumerate() {
        let example = crf.example(&Subject::Index(index)).unwrap();
        let potentials = crf.model().potentials(weights, &example).unwrap();
        let plain = Inference::Lbp.run(&potentials, plain_budget, &mut seeded(0)).unwrap();
        let tuned = crf.infer(weights, &Subject::Index(index), Inference::Lbp, budget).unwrap();
        assert!(plain.converged && tuned.converged, "{what}");
        assert_close(&tuned.values, &plain.marginals.node, tolerance, what);
        assert_close(&[tuned.log_z], &[plain.log_z], tolerance, what);

        let method = Method::new(Loss::Likelihood, plain_budget);
        let slope = method.slope(&potentials, picture.labels(), &mut Vec::new(), &mut seeded(0)).unwrap();
        value += slope.value.unwrap();
        gradient
            .iter_mut()
            .zip(crf.model().gradient(&example, &slope.table).unwrap())
            .for_each(|(a, b)| *a += b);
    }
    let tuned = crf.evaluate(weights, &Method::new(Loss::Likelihood, budget), 0.0).unwrap();
    assert_close(&[tuned.value.unwrap()], &[value], tolerance, what);
    assert_close(&tuned.gradient, &gradient, 10.0 * tolerance, what);
}

fn for_every_shape(test: impl Fn(&GridCrf, Vec<f64>, &str)) {
    let mut random = seeded(1);
    for size in SIZES {
        for labels in [2, 3, 5, 8] {
            for features in [EdgeFeatures::Intensities, EdgeFeatures::Contrast] {
                let crf = random_crf(&mut random, size, labels, features);
                let weights = normals(&mut random, crf.weight_names().len(), 0.35);
                test(&crf, weights, &format!("{size:?}, {labels} labels, {features:?}"));
            }
        }
    }
}

#[test]
fn double_precision_matches() {
    for_every_shape(|crf, weights, what| {
        compare(crf, &weights, Budget { tolerance: 1e-11, max_sweeps: 999 }, 1e-8, what)
    });
}

#[test]
fn single_precision_matches() {
    for_every_shape(|crf, weights, what| {
        compare(crf, &weights, Budget { tolerance: 1e-5, max_sweeps: 999 }, 1e-4, what)
    });
}

/// The scales pass the range of single precision, and then that of double.
#[test]
fn large_weights_match() {
    for scale in [30.0, 100.0, 1000.0] {
        for_every_shape(|crf, mut weights, what| {
            weights[..2 * (crf.label_count() - 1)].iter_mut().for_each(|weight| *weight *= scale);
            compare(crf, &weights, Budget { tolerance: 1e-5, max_sweeps: 999 }, 3e-4, what);
        });
    }
}

#[test]
fn huge_couplings_match_on_chains() {
    let mut random = seeded(2);
    for (size, labels) in [([1, 20], 2), ([20, 1], 2), ([1, 20], 4), ([20, 1], 4)] {
        for scale in [3.0, 20.0, 200.0] {
            let crf = random_crf(&mut random, size, labels, EdgeFeatures::Intensities);
            let weights = normals(&mut random, crf.weight_names().len(), scale);
            compare(&crf, &weights, Budget { tolerance: 1e-5, max_sweeps: 999 }, 1e-3, "a chain");
        }
    }
}

#[test]
fn each_sweep_sends_the_plain_twin_s_messages() {
    for_every_shape(|crf, weights, what| {
        let example = crf.example(&Subject::Index(0)).unwrap();
        let potentials = crf.model().potentials(&weights, &example).unwrap();
        for max_sweeps in [1, 2, 3] {
            let budget = Budget { tolerance: 0.0, max_sweeps };
            let plain = Inference::Lbp.run(&potentials, budget, &mut seeded(0)).unwrap();
            let tuned = crf.infer(&weights, &Subject::Index(0), Inference::Lbp, budget).unwrap();
            assert_close(&tuned.values, &plain.marginals.node, 1e-12, what);
        }
    });
}

#[test]
fn it_says_when_it_ran_out_of_sweeps() {
    let crf = random_crf(&mut seeded(3), [8, 8], 2, EdgeFeatures::Intensities);
    let (weights, budget) = ([0.1, -1.0, 0.8, 0.0, 0.0], Budget { tolerance: 1e-4, max_sweeps: 2 });
    for inference in [Inference::Lbp, Inference::MeanField] {
        assert!(!crf.infer(&weights, &Subject::Index(0), inference, budget).unwrap().converged);
        let method = Method { inference, ..Method::new(Loss::Likelihood, budget) };
        assert_eq!(crf.evaluate(&weights, &method, 0.0).unwrap().unconverged, 2);
    }
}

/// A tolerance that single precision cannot meet sends the same job to the plain twin. Gibbs sampling draws the same
/// numbers in both, and ignores the tolerance.
#[test]
fn mean_field_and_gibbs_sampling_match_their_plain_twins() {
    let mut random = seeded(7);
    for size in SIZES {
        for features in [EdgeFeatures::Intensities, EdgeFeatures::Contrast, EdgeFeatures::Gaussian] {
            let crf = random_crf(&mut random, size, 2, features);
            let weights = normals(&mut random, crf.weight_names().len(), 0.4);
            for (inference, max_sweeps) in
                [(Inference::MeanField, 999), (Inference::Gibbs, 1), (Inference::Gibbs, 9)]
            {
                let what = format!("{size:?}, {features:?}, {inference:?}");
                let [tuned, plain] = [1e-5, 1e-10].map(|tolerance| {
                    let budget = Budget { tolerance, max_sweeps };
                    let method = Method { inference, ..Method::new(Loss::Likelihood, budget) };
                    let marginals = crf.infer(&weights, &Subject::Index(0), inference, budget).unwrap();
                    (marginals, crf.evaluate(&weights, &method, 0.0).unwrap())
                });
                assert_eq!(
                    (tuned.0.converged, tuned.1.unconverged),
                    (plain.0.converged, plain.1.unconverged),
                    "{what}"
                );
                assert_close(&tuned.0.values, &plain.0.values, 1e-4, &what);
                assert_close(
                    &[tuned.0.log_z, tuned.1.value.unwrap()],
                    &[plain.0.log_z, plain.1.value.unwrap()],
                    1e-4,
                    &what,
                );
                assert_close(&tuned.1.gradient, &plain.1.gradient, 1e-3, &what);
            }
        }
    }
}
